"""Turn what the nonlinear search found into a result."""

from __future__ import annotations

import json

from reformal.certificate.nonlinear.checker import Check
from reformal.certificate.nonlinear.elimination import Eliminator
from reformal.certificate.nonlinear.plan import Question
from reformal.model import text
from reformal.pipeline.explain import BOTH_INFEASIBLE, FAILS, HOLDS, reader_notes
from reformal.pipeline.nonlinear.fates import Alike, Contrast
from reformal.pipeline.nonlinear.search import Attempt, Outcome, Search
from reformal.report import nonlinear as report
from reformal.result import Evidence, Result

_MOST_SHOWN = 12
_BOTH_UNBOUNDED = "the models agree only because both are unbounded"
_NEAR_OPTIMA = (
    "the two points are the best that were found; no point of B as good as B's"
    " maps to a point of A as good as A's"
)


def explain(search: Search, found: Outcome) -> Result:
    if isinstance(found, Check):
        return of_proof(found)
    if isinstance(found, Alike):
        return of_fate(search.question, found)
    if isinstance(found, Contrast):
        return _of_contrast(search, found)
    return _unknown(search) if found is None else _of_failure(found)


def of_proof(check: Check) -> Result:
    statement, leeway = check.question.statement, check.leeway
    summary, said = HOLDS[statement.claim], report.changes(check)
    hints = check.goals.hints.values()
    evidence: Evidence = "interval" if hints or leeway else "symbolic"
    if any(hint.multipliers is None for hint in hints):
        evidence = "smt"
    if leeway:
        epsilon, delta, margin = map(text.number, leeway)
        summary += f" within epsilon {epsilon}, margin {margin} and delta {delta}"
        said.append(f"no allowed point breaks a row of the other model by more than {margin}")
        said.append(f"each model's minimisers are within {epsilon} of the other's optimum")
    if check.plan.cutoff and check.plan.cutoff.target is not None:
        said.append("compares only the points that are about as good as the best one found")
    if check.plan.rounded:
        change = check.numbers.largest
        summary += f" after rounding; the largest relative change is {change:.2g}"
        said.append(f"rounds numbers by a relative {change:.2g} at most")
    return Result(
        "within-tolerance" if leeway or check.plan.rounded else "proved",
        statement.claim,
        summary,
        "instance",
        evidence,
        report.equations(check),
        tuple(said),
        tuple(report.differences(check)),
        notes=tuple(reader_notes(statement)),
    )


def of_fate(question: Question, fate: Alike) -> Result:
    said = _BOTH_UNBOUNDED if fate.rays else BOTH_INFEASIBLE
    claim, notes = question.statement.claim, (said, *reader_notes(question.statement))
    return Result(
        "proved", claim, HOLDS[claim], "instance", "interval", changes=notes[:1], notes=notes
    )


def _of_contrast(search: Search, found: Contrast) -> Result:
    question, claim = search.question, search.question.statement.claim
    problem, other = (question.a, "B") if found.side == "a" else (question.b, "A")
    witness: dict[str, object] = {
        "rules_out": "any-map",
        "kind": "unbounded" if found.ray else "infeasible",
        "feasible_in": found.side,
        "violates": [],
    }
    where = report.located(found.point, Eliminator(problem, search.deadline), question.names)
    how = f"{other} is infeasible and {found.side.upper()} is not"
    if found.ray:
        moves = found.ray.direction.items()
        where["direction"] = {question.names[j]: text.number(way) for j, way in moves if way}
        how = f"{found.side.upper()} is unbounded and {other} has an optimum"
    return Result(
        "refuted",
        claim,
        f"{FAILS[claim]}: {how}",
        "instance",
        "interval",
        counterexample={**witness, **where},
        notes=tuple(reader_notes(question.statement)),
    )


def _of_failure(attempt: Attempt) -> Result:
    assert attempt.witness is not None
    check, statement = attempt.check, attempt.check.question.statement
    how = "the closest map"
    if attempt.candidate.view.forced:
        how = "the given map" if statement.map_given else "the map that their names give"
    return Result(
        "refuted",
        statement.claim,
        f"{FAILS[statement.claim]} under {how}",
        "instance",
        "interval",
        report.equations(check),
        tuple(report.changes(check)),
        tuple(report.differences(check)),
        report.counterexample(check, attempt.witness),
        (*[_NEAR_OPTIMA] * (attempt.witness.kind == "optimum"), *reader_notes(statement)),
    )


def _unknown(search: Search) -> Result:
    statement, closest = search.question.statement, search.closest
    summary, advice = _left_open(closest)
    notes = [advice, *reader_notes(statement)]
    if step := search.deadline.interrupted:
        notes.insert(0, f"time ran out while {step}; a longer --timeout may help")
    if closest is None:
        return Result("unknown", statement.claim, summary, notes=tuple(notes))
    return Result(
        "unknown",
        statement.claim,
        summary,
        map=report.equations(closest.check),
        changes=tuple(report.changes(closest.check)),
        differences=tuple(report.differences(closest.check)),
        notes=tuple(notes),
    )


def shown_map(check: Check) -> str:
    return json.dumps(dict(list(report.equations(check).items())[:_MOST_SHOWN]), ensure_ascii=False)


def _left_open(closest: Attempt | None) -> tuple[str, str]:
    """What is open, and what would help."""
    if closest is None or (closest.witness and not closest.near):
        return "no map between the variables was found", "give a map with --map"
    check = closest.check
    if closest.witness:
        return (
            "the models are not equivalent under this map, which does not settle the claim",
            "--claim equivalent with --map compares them under one map",
        )
    if not check.covered:
        return (
            "a map was found, but no way back from the other model",
            "add the inverse of the map to --map",
        )
    if not check.open and check.order and check.need and check.order != "equal":
        advice = f"if it is meant, pass it with --map: {shown_map(check)}"
        return f"only a forbidden map matches: {check.need}", advice
    if not check.open and check.order:
        return (
            "the models are equivalent, but neither was shown to have an optimum",
            "finite bounds on the variables would help; or use --claim equivalent",
        )
    return (
        "a map was found, but its differences were neither proved harmless nor refuted",
        "--epsilon accepts small differences; --emit-smt writes the questions for dReal",
    )
