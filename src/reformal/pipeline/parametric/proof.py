"""The proof for all data: its result, its certificate and its queries."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from time import process_time
from typing import Any, NamedTuple

from reformal.certificate import Rejected, require
from reformal.certificate.format import FORMAT, Subject, document_text, require_made_for
from reformal.deadline import Deadline, OutOfTime
from reformal.maps.families import words
from reformal.model.indexed.form import Data
from reformal.model.indexed.text import show
from reformal.pipeline import files
from reformal.pipeline.explain import HOLDS
from reformal.pipeline.files import parsed
from reformal.pipeline.options import Options, Outputs
from reformal.pipeline.parametric.settling import Settled, settle
from reformal.pipeline.parametric.variables import Variables
from reformal.prove.all_data import payload
from reformal.prove.all_data.proof import Open, Proved, prove
from reformal.result import Result

_KIND = "all-data"
_SHARE = 0.85  # of the time left
_QUERY_START = f"{files.QUERY_START}: what the proof for all data asks.\n"


class Tried(NamedTuple):
    result: Result  # `proved`, or `unknown` with the reason as its note
    suspects: Sequence[Data] = ()  # data on which a map failed


class _Rationed(Deadline):
    """Also ends after some seconds of the processor's time, which a busy machine does not spend."""

    def __init__(self, seconds: float, work: float) -> None:
        super().__init__(seconds)
        self.spent_at = process_time() + work

    def left(self) -> float:
        return max(0.0, min(super().left(), self.spent_at - process_time()))

    def check(self) -> None:
        if not self.left():
            raise OutOfTime


def for_all_data(settled: Settled, variables: Variables, outputs: Outputs, seconds: float) -> Tried:
    options, deadline = variables.options, variables.deadline
    queries = None if outputs.emit_smt is None else dict[str, str]()
    deadline.step = "proving the claim for all data"
    limit = _Rationed(_SHARE * deadline.left(), seconds)
    outcome = prove(variables.pair, variables.request, limit, options.max_size, queries)
    for name, text in (queries or {}).items():
        path = os.path.join(str(outputs.emit_smt), name)
        files.guard_output(path, lambda found: found.startswith(files.QUERY_START))
        files.write(path, _QUERY_START + text)
    if isinstance(outcome, Open):
        note = f"no proof for all data: {outcome.reason}"
        return Tried(Result("unknown", options.claim, note, notes=(note,)), outcome.data)
    if outputs.certificate:
        assert settled.choice is not None
        fields = {"parameter_map": settled.choice.shown(), "proof": payload.written(outcome)}
        files.write(
            str(outputs.certificate), document_text(_subject(settled, options), _KIND, fields)
        )
    return Tried(_result(outcome, variables))


def _result(proved: Proved, variables: Variables) -> Result:
    claim, pair = variables.options.claim, variables.pair
    sizes = f" with {proved.sizes_text}" if proved.sizes_text else ""
    return Result(
        "proved",
        claim,
        f"{HOLDS[claim]}, for all data{sizes}",
        "all-data",
        "smt",
        words.equations(pair, proved.found),
        tuple(words.changes(pair, proved.found)),
        notes=tuple(proved.notes),
        sizes={name: list(span) for name, span in proved.sizes.items()},
    )


def _subject(settled: Settled, options: Options) -> Subject:
    digests = [hashlib.sha256(show(one).encode()).hexdigest() for one in (settled.a, settled.b)]
    return Subject(options.claim, digests, [one.parametric.label for one in settled.sources])


def again(a: object, b: object, text: str, options: Options, deadline: Deadline) -> Result:
    """Prove the claim anew under the certificate's map, with no search. Raises `Rejected`."""
    settled = settle(a, b, options, deadline)
    document: Any = parsed(text)
    settled = _as_certified(settled, document, options)
    variables = Variables(settled.pairing, options, deadline)
    deadline.step = "checking the certificate"
    pair, request = variables.pair, variables.request
    outcome = payload.replay(pair, request, document.get("proof"), deadline, options.max_size)
    if isinstance(outcome, Open):
        deadline.check()
        raise Rejected(outcome.reason)
    return settled.reported(_result(outcome, variables))


def _as_certified(settled: Settled, document: Any, options: Options) -> Settled:
    """Only where the parameter map is a guess may the certificate choose another."""
    require(isinstance(document, dict) and document.get("format") == FORMAT, "not a certificate")
    require(options.scope == _KIND, "only a Lean project proves a claim for all sizes")
    require(document.get("kind") == _KIND, "it is for one instance")
    require(not settled.obstacles, "; ".join(settled.obstacles))
    assert settled.choice is not None
    choices = chain([settled.choice], settled.choice.rivals())
    choice = next((one for one in choices if one.shown() == document.get("parameter_map")), None)
    require(choice is not None, "it was made for another parameter map")
    settled = replace(settled, choice=choice)
    require_made_for(document, _subject(settled, options))
    return settled
