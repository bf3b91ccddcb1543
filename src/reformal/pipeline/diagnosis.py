"""What more can be said, in a little time, about models that are not equivalent."""

from __future__ import annotations

from reformal.certificate import obligations
from reformal.certificate.pair import OTHER, Pair
from reformal.maps.propose import Proposer
from reformal.maps.views import Views
from reformal.model import text
from reformal.pipeline.attempt import Attempt
from reformal.pipeline.search import Search
from reformal.prove.facts import Facts
from reformal.prove.outcome import Excluded, Misvalued
from reformal.prove.prover import Missed
from reformal.report.counterexample import as_written

_SECONDS = 1.0
_MOST_NONZEROS, _MOST_WITH_INTEGERS = 40_000, 10_000  # beyond these, no exact optimum comes in time


def diagnose(search: Search, attempt: Attempt) -> list[str]:
    deadline, notes = search.deadline, []
    deadline.step = "describing the difference"
    if isinstance(attempt.failure, Excluded) and search.statement.claim == "equivalent":
        with deadline.attempt(0.2, _SECONDS):
            notes += _tighter_or_looser(attempt, attempt.failure)
    a = search.statement.a
    most = _MOST_WITH_INTEGERS if a.variables.integer.any() else _MOST_NONZEROS
    if len(a.rows.matrix.rows) <= most:
        with deadline.attempt(0.3, _SECONDS):
            same_values = not isinstance(attempt.failure, Misvalued)
            notes += optima(search.facts, search, attempt.candidate.pair if same_values else None)
    return notes


def _tighter_or_looser(attempt: Attempt, failure: Excluded) -> list[str]:
    prover, other = attempt.prover, OTHER[failure.source]
    answer = prover.meet(
        [one for one in obligations.feasibility(prover.pair) if one.source == other]
    )
    if isinstance(answer, Missed) and prover.excluded(answer):
        return ["B is neither tighter nor looser: each model allows points that the other does not"]
    if not isinstance(answer, list):
        return []
    if failure.source == "a":
        return ["B is tighter: it loses points of A and adds none"]
    return ["B is looser: it allows every point of A, and more"]


def optima(facts: Facts, search: Search, pair: Pair | None = None) -> list[str]:
    ours, theirs = facts.optimum("a"), facts.optimum("b")
    statuses = {
        "infeasible": "is infeasible",
        "unbounded": "is unbounded",
        "optimal": "has an optimum",
    }
    if ours.status not in statuses or theirs.status not in statuses:
        return []
    if ours.status != theirs.status:
        return [f"A {statuses[ours.status]} and B {statuses[theirs.status]}"]
    if ours.status != "optimal":
        return [f"both models are {ours.status}"]
    a, b = search.statement[:2]
    first, second = text.brief(as_written(a, ours.value)), text.brief(as_written(b, theirs.value))
    phi = pair.written_phi if pair else None
    if phi is None:
        return [
            f"both optima are {first}"
            if first == second
            else f"the optimum is {first} in A and {second} in B"
        ]
    if facts.rounding.separates(phi.scale * ours.value + phi.offset, theirs.value):
        return [f"the optimum does not survive: it is {first} in A and {second} in B"]
    same = f"both optima are {first}" if first == second else f"{first} in A is {second} in B"
    return [f"the optimal value survives: {same}"]


def match_without_names(search: Search) -> Pair | None:
    """A map that would match every row if shared names did not bind."""
    statement, deadline = search.statement, search.deadline
    if (
        statement.map_given
        or statement.decisions is not None
        or not (statement.bound or statement.stems)
    ):
        return None
    proposer = Proposer(Views(statement._replace(bound={}, stems=set()), deadline), {})
    with deadline.attempt(0.2, _SECONDS):
        for candidate in proposer.as_written():
            if not candidate.pair.comparison.open_parts:
                return candidate.pair
    return None
