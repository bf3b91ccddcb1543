"""Make a counterexample simple."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator

from gmpy2 import mpq

from reformal.certificate.obligations import Completion
from reformal.certificate.pair import OTHER
from reformal.deadline import Deadline
from reformal.model.system import (
    ONE,
    ZERO,
    Constraint,
    Limit,
    Point,
    System,
    intersected,
    nearest,
    transformed,
    within,
)
from reformal.prove.order import Valued, reversed_by
from reformal.prove.outcome import Excluded, Failure, Suboptimal
from reformal.prove.prover import Prover

_PLACES = (0, 1, 2, 3, 4, 6, 9, 12)
_SECONDS = 1.0
_PASSES = 3
_MOST_VALUES = 1000  # that are simplified one by one


def simplified(
    system: System, point: Point, still_fails: Callable[[Point], bool], deadline: Deadline
) -> Point:
    """A point of the system that fails too, with as many zeros and as few digits as are found."""
    point = list(point)
    with deadline.attempt(0.2, _SECONDS):
        for places in _PLACES:
            deadline.check()
            rounded = [_rounded(value, places) for value in point]
            if rounded == point or (still_fails(rounded) and system.allows(rounded)):
                point = rounded
                break
        if sum(map(bool, point)) > _MOST_VALUES:
            return point
        activities = [row.value(point) for row in system.rows]
        for _ in range(_PASSES):
            moved = [
                _simplify(system, point, activities, variable, still_fails, deadline)
                for variable in range(len(point))
                if point[variable]
            ]
            if not any(moved):
                break
    return point


def _simplify(
    system: System,
    point: Point,
    activities: list[mpq],
    variable: int,
    still_fails: Callable[[Point], bool],
    deadline: Deadline,
) -> bool:
    deadline.check()
    old, limits = point[variable], system.box[variable]
    rows = [(index, system.rows[index]) for index in system.occurrences[variable]]
    for index, row in rows:
        if row.plain:
            rate = 1 / row.terms[variable]
            room = transformed(row.lower, row.upper, rate, old - rate * activities[index])
            limits = intersected(limits, room)
    if limits[0] == limits[1] == old:
        return False
    others: list[Constraint] = [system.domains[variable], *system.special]
    others += (row for _, row in rows if not row.plain)
    for value in _simpler_values(old, *limits):
        point[variable] = value
        if all(other.holds(point) for other in others) and still_fails(point):
            for index, row in rows:
                activities[index] += row.terms.get(variable, ZERO) * (value - old)
            return True
    point[variable] = old
    return False


def _simpler_values(value: mpq, lower: Limit, upper: Limit) -> Iterator[mpq]:
    least = nearest(ZERO, lower, upper)
    outwards = math.ceil if value > 0 else math.floor
    candidates = [mpq(outwards(least)), ONE if value > 0 else -ONE]
    for places in _PLACES:
        unit = mpq(1, 10**places)
        candidates += [math.floor(value / unit) * unit, math.ceil(value / unit) * unit]
        if value.denominator <= 10**places:
            break
    for candidate in candidates:
        simpler = (candidate.denominator, abs(candidate)) < (value.denominator, abs(value))
        if simpler and within(candidate, lower, upper):
            yield candidate


def _rounded(value: mpq, places: int) -> mpq:
    return value if value.denominator == 1 else mpq(round(value * 10**places), 10**places)


def polished(failure: Failure, prover: Prover) -> Failure:
    """The same failure, at simpler points."""
    pair, deadline = prover.pair, prover.deadline
    if isinstance(failure, Excluded):
        source, point, target, _ = failure
        if target is None:
            return failure

        def still_excluded(other: Point) -> bool:
            if isinstance(target, Completion):
                found = prover.without_completion(source, target, other)
                return found is not None and found.by_smt <= failure.by_smt
            return prover.misses(target, other) and (
                not pair.comparison.rounding or prover.misses_as_written(OTHER[source], other)
            )

        return failure._replace(
            point=simplified(pair.system(source), point, still_excluded, deadline)
        )
    if (
        isinstance(failure, Suboptimal)
        or pair.statement.claim == "optimum"
        or any(pair.own.values())
    ):
        return failure

    system, theirs = pair.system("a"), pair.system("b").objective

    def valued(point: Point) -> Valued:
        return Valued(point, system.objective.value(point), theirs.value(point))

    def simplest(moving: Valued, other: Valued | None) -> Valued:
        def still_fails(point: Point) -> bool:
            if other is None:
                _, a, b = valued(point)
                return prover.rounding.separates(a, b) and (a != -b or moving.a == -moving.b)
            return reversed_by(valued(point), other, prover.rounding)

        return valued(simplified(system, moving.point, still_fails, deadline))

    first, *others = failure.points
    first = simplest(first, others[0] if others else None)
    return failure._replace(points=[first, *(simplest(other, first) for other in others)])
