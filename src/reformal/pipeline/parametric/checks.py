"""A check or a recheck at a scope wider than one instance."""

from __future__ import annotations

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from reformal.deadline import Deadline
from reformal.pipeline import files
from reformal.pipeline.options import Options, Outputs
from reformal.pipeline.parametric import proof
from reformal.pipeline.parametric.examination import Examination
from reformal.pipeline.parametric.settling import Settled, settle
from reformal.report.changes import counted
from reformal.result import Result

_SHARE_FOR_RIVALS = 0.35
_ENOUGH_INSTANCES = 100


@contextmanager
def _collecting() -> Iterator[None]:
    """Unlike one large model, thousands of small ones leave garbage in cycles."""
    was_enabled = gc.isenabled()
    gc.enable()
    try:
        yield
    finally:
        if not was_enabled:
            gc.disable()


def check(a: object, b: object, options: Options, outputs: Outputs, deadline: Deadline) -> Result:
    files.prepare(options, outputs, project=options.scope == "all-sizes")
    outputs = Outputs(*files.paths_of(outputs), outputs.html)
    with _collecting():
        settled = settle(a, b, options, deadline)
        if settled.choice is None:
            summary = "no map between the parameters was found"
            return settled.reported(
                Result("unknown", options.claim, summary, notes=settled.obstacles)
            )
        examination = Examination(settled, options, outputs, deadline)
        result = examination.run()
        if settled.choice.guessed and _fails(result):
            settled, result = _among_rivals(examination, result)
    notes = list(result.notes)
    if outputs.save_map and result.map is not None and result.verdict != "refuted":
        files.write_map(str(outputs.save_map), result.map)
    elif outputs.save_map:
        notes.append("without a proof there is no map between the families to save")
    if outputs.emit_smt and not os.listdir(outputs.emit_smt):
        notes.append("no proof for all data was begun, so there are no queries to write")
    return settled.reported(replace(result, notes=tuple(notes)))


def _fails(result: Result) -> bool:
    return result.verdict == "refuted" or bool(result.coverage and result.coverage["refused"])


def _among_rivals(first: Examination, failure: Result) -> tuple[Settled, Result]:
    """A guessed parameter map refutes only if every other type-compatible one fails too."""
    settled, options, deadline = first.settled, first.options, first.deadline
    assert settled.choice is not None
    failed, breaking = 0, list(first.breaking)
    with deadline.attempt(_SHARE_FOR_RIVALS if settled.choice.others else 0.0):
        deadline.check()
        for choice in settled.choice.rivals():
            rival = Examination(replace(settled, choice=choice), options, first.outputs, deadline)
            if not rival.fails_quickly(breaking):
                result = rival.run()
                if result.verdict == "proved" or _well_tested(result):
                    return rival.settled, result
                if not _fails(result):
                    return settled, _undecided(failure)
                breaking[:0] = rival.breaking
            failed += 1
        others = (
            f"so does each of the {counted(failed, 'other')}" if failed else "there is no other"
        )
        note = f"this type-compatible parameter map fails, and {others}"
        return settled, replace(failure, notes=(note, *failure.notes))
    return settled, _undecided(failure)


def _well_tested(result: Result) -> bool:
    """A rival that survives only because time ran short must not pass for the intended map."""
    return result.verdict == "tested" and (result.coverage or {})["feasible"] >= _ENOUGH_INSTANCES


def _undecided(failure: Result) -> Result:
    summary = "the guessed parameter map fails, but another might serve"
    notes = f"under the guess, {failure.summary}", "--parameter-map would settle the claim"
    coverage = {**(failure.coverage or {}), "refused": None, "suspect": True}
    return Result("unknown", failure.claim, summary, notes=notes, coverage=coverage)


def recheck(a: object, b: object, text: str, options: Options, deadline: Deadline) -> Result:
    with _collecting():
        return proof.again(a, b, text, options, deadline)
