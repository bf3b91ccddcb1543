"""Turn what the search found into a result."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from reformal.certificate.checker import Accepted, Certificate, Infeasible, Mapped, Proof
from reformal.certificate.compare import Part
from reformal.certificate.pair import OTHER, Pair
from reformal.certificate.statement import Side, Statement
from reformal.model import text
from reformal.pipeline.attempt import Attempt
from reformal.pipeline.diagnosis import diagnose, match_without_names, optima
from reformal.pipeline.differences import Differences
from reformal.pipeline.search import Proved, Search
from reformal.prove.decide import any_point
from reformal.prove.facts import Contrast
from reformal.prove.witness import polished
from reformal.report import counterexample
from reformal.report.changes import changes, counted, equations
from reformal.report.reasons import may_rest_on_infeasibility, reasons
from reformal.result import Result

BOTH_INFEASIBLE = "the models agree only because both are infeasible"
HOLDS = {
    "equivalent": "B is equivalent to A",
    "reformulation": "B is a reformulation of A",
    "optimum": "each optimum of B is an optimum of A",
}
FAILS = {
    "equivalent": "B is not equivalent to A",
    "reformulation": "B is not a reformulation of A",
    "optimum": "B does not keep A's optimum",
}
_MOST_SHOWN_OF_A_MAP = 12


def explain(search: Search, found: Proved | Attempt | Contrast | None) -> Result:
    if isinstance(found, Proved):
        infeasible = _rests_on_infeasibility(search, found)
        return of_proof(search.statement, *found, infeasible=infeasible)
    if isinstance(found, Attempt):
        return _of_failure(search, found)
    return _unknown(search) if found is None else _of_contrast(search, found)


def of_proof(
    statement: Statement, certificate: Certificate, accepted: Accepted, *, infeasible: bool = False
) -> Result:
    pair, summary = accepted.pair, HOLDS[statement.claim]
    found, said, differences = None, [], []
    notes = reader_notes(statement)
    if infeasible or isinstance(certificate, Infeasible):
        said.append(BOTH_INFEASIBLE)
        notes.insert(0, BOTH_INFEASIBLE)
    if pair is not None and isinstance(certificate, Mapped):
        found = equations(pair)
        phi, optimal = certificate.phi, certificate.optima
        said += changes(
            pair, found, phi or pair.written_phi, ordered=phi is None and optimal is None
        )
        if optimal is not None:
            theirs = pair.system("b").objective.value(optimal.point)
            ours, theirs = map(counterexample.as_written, statement[:2], (optimal.value, theirs))
            first, second = text.brief(ours), text.brief(theirs)
            both = f"both optima are {first}" if ours == theirs else None
            notes.insert(0, both or f"the optimum is {first} in A and {second} in B")
        if pair.comparison.open_parts:
            why = reasons(pair, accepted.stated, certificate.proofs)
            differences = _differences(Differences(pair), why)
    elif not said:
        summary = "both models are unbounded"
    if accepted.rounding:
        summary += f" after rounding; the largest relative change is {accepted.rounding:.2g}"
        said.append(f"rounds numbers by a relative {accepted.rounding:.2g} at most")
    return Result(
        "within-tolerance" if accepted.rounding else "proved",
        statement.claim,
        summary,
        "instance",
        "smt" if accepted.for_smt else "certificate",
        found,
        tuple(said),
        tuple(differences),
        notes=tuple(notes),
    )


def reader_notes(statement: Statement) -> list[str]:
    return [
        f"{side}: {note}"
        for side, m in (("A", statement.a), ("B", statement.b))
        for note in m.notes
    ]


def _rests_on_infeasibility(search: Search, proved: Proved) -> bool:
    certificate, (_, stated, _, pair) = proved
    if (
        pair
        and isinstance(certificate, Mapped)
        and may_rest_on_infeasibility(stated, certificate.proofs)
    ):
        with search.deadline.attempt(0.5, 3.0):
            return isinstance(any_point(pair.system("a"), search.deadline), Proof)
    return False


def _of_failure(search: Search, attempt: Attempt) -> Result:
    assert attempt.failure is not None
    statement, pair = search.statement, attempt.candidate.pair
    search.deadline.step = "simplifying the counterexample"
    failure = polished(attempt.failure, attempt.prover)
    with search.deadline.waived():
        witness = counterexample.of_failure(failure, attempt.prover, search.facts.system)
    how = "the closest map"
    if attempt.candidate.basis == "forced":
        how = "the given map" if statement.map_given else "the map that their names give"
    found = equations(pair)
    return Result(
        "refuted",
        statement.claim,
        f"{FAILS[statement.claim]} under {how}",
        "instance",
        "smt" if failure.by_smt else "certificate",
        found,
        tuple(changes(pair, found, pair.written_phi)),
        tuple(_differences(attempt.differences, {})),
        witness,
        (*diagnose(search, attempt), *_forbidden(search), *reader_notes(statement)),
    )


def _of_contrast(search: Search, contrast: Contrast) -> Result:
    statement = search.statement
    witness = counterexample.of_contrast(contrast, statement, search.facts.system)
    ours, theirs = search.facts.optimum("a"), search.facts.optimum("b")
    notes = []
    if ours.status == theirs.status == "optimal":
        values = map(counterexample.as_written, statement[:2], (ours.value, theirs.value))
        witness["optima"] = dict(zip(OTHER, map(text.number, values), strict=True))
        notes = optima(search.facts, search)
    closest = search.trials.closest()
    near = closest is not None and len(closest.candidate.pair.comparison.alignment.rows_a) > 0
    found = equations(closest.candidate.pair) if closest and near else None
    return Result(
        "refuted",
        statement.claim,
        f"{FAILS[statement.claim]}: {contrast.reason}",
        "instance",
        "smt" if contrast.by_smt else "certificate",
        found,
        tuple(changes(closest.candidate.pair, found, None)) if closest and found else (),
        tuple(_differences(closest.differences, {})) if closest and near else (),
        witness,
        (*notes, *_forbidden(search), *reader_notes(statement)),
    )


def _unknown(search: Search) -> Result:
    statement, closest = search.statement, search.trials.closest()
    a, b = (len(model.variables.names) for model in statement[:2])
    if closest is None or (closest.failure and closest.candidate.basis != "forced"):
        summary = "no map between the variables was found"
        sizes = f"A has {counted(a, 'variable')} and B has {b:,}; " if a != b else ""
        advice = f"{sizes}give a map with --map, or name the decisions with --on"
    elif closest.failure:
        summary = "the models are not equivalent under their names, but another map might serve"
        advice = "--map would settle the claim for one map"
    elif statement.claim == "reformulation" and closest.candidate.pair.has_own_costs():
        summary = "no map was found that keeps the objective's value at every point"
        advice = "an auxiliary has a cost; --claim equivalent compares only its best value"
    else:
        summary = "a map was found, but its differences were neither proved harmless nor refuted"
        advice = "--emit-smt writes the open questions for another solver"
    forbidden = _forbidden(search)
    notes = [*forbidden, advice]
    if closest and closest.failure and closest.candidate.basis != "forced":
        # What differs under a poor guess would only mislead.
        closest = None if forbidden or closest.poor else closest
        summary += "; the closest guess fails" if closest else ""
    if step := search.deadline.interrupted:
        notes.insert(0, f"time ran out while {step}; a longer --timeout may help")
    found, said, differences = None, [], []
    if closest is not None:
        found = equations(closest.candidate.pair)
        said = changes(closest.candidate.pair, found, closest.candidate.pair.written_phi)
        differences = _differences(closest.differences, {})
    return Result(
        "unknown",
        statement.claim,
        summary,
        map=found,
        changes=tuple(said),
        differences=tuple(differences),
        notes=(*notes, *reader_notes(statement)),
    )


def _forbidden(search: Search) -> list[str]:
    """A map that matches every row, but that only the user may choose."""
    pair: Pair | None
    if search.trials.forbidden is not None:
        pair, rule = search.trials.forbidden
        how = "pass it with --map if it is meant"
    else:
        pair, rule = match_without_names(search), "shared names bind"
        how = "pass --ignore-names if it is meant"
    if pair is None:
        return []
    moved = [entry for entry in equations(pair).items() if entry[0] != entry[1]]
    if not moved:
        return []
    shown = json.dumps(dict(moved[:_MOST_SHOWN_OF_A_MAP]), ensure_ascii=False)
    more = f" (and {len(moved) - _MOST_SHOWN_OF_A_MAP:,} more)" * (
        len(moved) > _MOST_SHOWN_OF_A_MAP
    )
    verb = "swapping variables as in" if search.trials.forbidden is None else "the map"
    return [f"{verb} {shown}{more} would match, but {rule}; {how}"]


def _differences(
    differences: Differences, why: Mapping[tuple[Side, Part], list[str]]
) -> list[dict[str, Any]]:
    entries = []
    for difference in differences.all():
        entry: dict[str, Any] = {"a": None, "b": None, "edits": difference.edits, "reasons": []}
        for side, item in zip(OTHER, difference[:2], strict=True):
            if item is not None:
                shown = differences.shown(side, difference)
                entry[side] = {"name": item.name, "line": item.line or None, "text": shown}
                said = (reason for part in item.parts for reason in why.get((side, part), ()))
                entry["reasons"] += [
                    f"{side.upper()}'s {item.name}: {r}" for r in dict.fromkeys(said)
                ]
        entries.append(entry)
    return entries
