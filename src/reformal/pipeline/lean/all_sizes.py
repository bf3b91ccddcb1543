"""Prove a claim for all sizes, recheck such a proof, or start one."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from reformal.certificate import Rejected
from reformal.deadline import Deadline
from reformal.errors import InputError
from reformal.lean import project, toolchain
from reformal.lean.problem import Draft, Problem
from reformal.lean.statement import Unstatable
from reformal.lean.workspace import PROOF, Broken
from reformal.maps.families import words
from reformal.pipeline.explain import HOLDS
from reformal.pipeline.lean.judging import accepted, has_statement, judged
from reformal.pipeline.options import Options, Outputs, as_path
from reformal.pipeline.parametric import Settled, settle
from reformal.pipeline.parametric.variables import Variables
from reformal.report.changes import counted
from reformal.result import Result


class Written(Result):
    """`lean init` has done its job once the project is written, whatever is left open."""

    @property
    def exit_code(self) -> int:
        return 0

    def __bool__(self) -> bool:
        return self.verdict == "proved"


def problem_of(settled: Settled, options: Options, deadline: Deadline) -> Problem:
    if settled.obstacles:
        raise Unstatable("; ".join(settled.obstacles))
    if not settled.compared:  # A proof might be vacuous, and no translation has been checked.
        raise Unstatable("no data was found on which both models can be built")
    assert settled.a is not None and settled.b is not None
    variables = Variables(settled.pairing, options, deadline)
    return Problem(settled.a, settled.b, variables.pair, variables.request, deadline)


def _result(problem: Problem, draft: Draft, notes: Sequence[str] = (), ours: bool = True) -> Result:
    """Another's proof may use other maps than ours, unless the claim names the decisions."""
    claim, pair = problem.request.claim, problem.pair
    found = draft.found if ours or problem.request.names_decisions else None
    return Result(
        "proved",
        claim,
        f"{HOLDS[claim]}, for all data and all sizes",
        "all-sizes",
        "lean",
        words.equations(pair, found) if found else None,
        tuple(words.changes(pair, found)) if found else (f"the maps are those in {PROOF}",),
        notes=tuple(notes),
    )


def _checked(draft: Draft, deadline: Deadline) -> tuple[Draft, str | None]:
    """The draft less what Lean rejects, and why it is no proof."""
    found = judged(draft.statement, draft.proof, deadline)
    return draft.without(found.complaints), found.reason


def prove(settled: Settled, options: Options, outputs: Outputs, deadline: Deadline) -> Result:
    """`proved`, or `unknown` with the reason as its note."""

    def unproved(reason: object) -> Result:
        note = f"no proof for all sizes: {reason}"
        return Result("unknown", options.claim, note, notes=(note,))

    folder = Path(as_path(outputs.certificate, "an output")) if outputs.certificate else None
    if folder:
        project.guard(folder)
    if toolchain.find() is None:
        return unproved(toolchain.MISSING)
    try:
        problem = problem_of(settled, options, deadline)
        draft, reason, deadline.interrupted = None, None, None
        with deadline.attempt(0.5):  # Lean needs its time too, and so does the proof for all data
            draft = problem.best(thorough=False)
        if draft is None:
            return unproved(f"time ran out while {deadline.interrupted}")
        if draft.complete:
            draft, reason = _checked(draft, deadline)
    except (Unstatable, Broken) as error:
        return unproved(error)
    if not draft.complete:
        first = (
            f"no proof was found that {draft.stuck.described()}"
            if draft.stuck
            else "no map was found"
        )
        first += ", and a longer --timeout may help" * bool(deadline.interrupted)
        return unproved(f"{first}; `reformal lean init` writes a project to finish")
    if reason is not None:
        return unproved(f"the generated proof fails its audit: {reason}")
    if folder:
        project.write(folder, project.lake_files(draft.statement, draft.proof))
    return _result(problem, draft)


def recheck(
    a: object, b: object, folder: Path, proof: str, options: Options, deadline: Deadline
) -> Result:
    settled = settle(a, b, options, deadline)
    try:
        settled, problem, draft = _meant(folder, settled, options, deadline)
    except Unstatable as error:
        raise Rejected(f"the claim cannot be stated: {error}") from error
    notes = accepted(folder, draft.statement, proof, deadline)
    return settled.reported(_result(problem, draft, notes, ours=False))


def _meant(
    folder: Path, settled: Settled, options: Options, deadline: Deadline
) -> tuple[Settled, Problem, Draft]:
    """Where a map is found and not given, the folder's statement picks among ours."""
    problem = problem_of(settled, options, deadline)
    first = next(problem.drafts())
    for draft in problem.drafts():
        if has_statement(folder, draft.statement):
            return settled, problem, draft
    assert settled.choice is not None
    with deadline.attempt(0.3):
        for choice in settled.choice.rivals() if settled.choice.others else ():
            with suppress(Unstatable):
                other = problem_of(rival := replace(settled, choice=choice), options, deadline)
                for draft in other.drafts():
                    if has_statement(folder, draft.statement):
                        return rival, other, draft
    return settled, problem, first


def init(a: object, b: object, folder: str, options: Options, deadline: Deadline) -> Result:
    """Write the project, with `sorry` for each obligation that is open. Those are the notes."""
    options, path = options._replace(scope="all-sizes"), Path(folder)
    options.validate()
    project.guard(path)
    settled = settle(a, b, options, deadline)
    try:
        problem = problem_of(settled, options, deadline)
        draft = next(problem.drafts())
        with deadline.attempt(0.6):
            draft = problem.best(thorough=True)
        unchecked: str | None = toolchain.MISSING
        reason: str | None = None
        if toolchain.find() is not None:
            unchecked = "time ran out; a longer --timeout may help"
            with deadline.attempt(1.0):
                (draft, reason), unchecked = _checked(draft, deadline), None
    except (Unstatable, Broken) as error:
        raise InputError(f"the claim cannot be stated in Lean: {error}") from error
    project.write(path, project.lake_files(draft.statement, draft.proof))
    if not reason and not unchecked:
        return settled.reported(_result(problem, draft, [f"the proof is in {path / PROOF}"]))
    notes = [f"{one.name}: {one.described()}" for one in draft.open]
    summary = f"{path / PROOF} has {counted(len(notes), 'open obligation')}"
    if draft.maps is None:
        summary = f"no map was found, so {path / PROOF} leaves the whole claim open"
    if unchecked:
        notes.append(f"Lean has not checked the project, as {unchecked}")
    elif draft.complete:
        notes.append(f"the generated proof fails its audit: {reason}")
    found = words.equations(problem.pair, draft.found) if draft.found else None
    return settled.reported(
        Written("unknown", options.claim, summary, map=found, notes=tuple(notes))
    )
