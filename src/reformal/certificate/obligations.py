"""What is left to prove once two models have been compared."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from gmpy2 import mpq

from reformal.certificate import require
from reformal.certificate.compare import Part
from reformal.certificate.pair import OTHER, Pair, Phi
from reformal.certificate.statement import Side
from reformal.model.groups import connected
from reformal.model.system import (
    ONE,
    ZERO,
    Constraint,
    Domain,
    Form,
    Point,
    Row,
    System,
    renumbered,
)

Knot = tuple[mpq, mpq]  # a value of A's objective, and B's there
Piece = Mapping[int, Form]  # a forward map: a value for each auxiliary variable


class Completion(NamedTuple):
    """Some values of the auxiliaries meet the constraints: those of a piece, if any are listed."""

    auxiliaries: Sequence[int]
    constraints: Sequence[Constraint]
    pieces: Sequence[Piece] | None = None


Target = Constraint | Completion


class Obligation(NamedTuple):
    """Every point of the system meets the target. A row as a target has only an upper side."""

    source: Side
    system: System
    target: Target
    part: Part | None = None  # of the other model


class Optima(NamedTuple):
    """An optimal point of B, and A's least objective value."""

    point: Point
    value: mpq


def feasibility(pair: Pair) -> list[Obligation]:
    """Each model's decisions are allowed in the other."""
    return [*_transfer(pair, "a"), *_transfer(pair, "b")]


def equivalence(pair: Pair, phi: Phi | None) -> list[Obligation]:
    """The models allow the same decisions, with values related by phi, or else in one order."""
    if pair.objective_rounding(phi) is not None:
        return feasibility(pair)
    if not pair.has_own_costs():
        return feasibility(pair) + (ordering(pair) if phi is None else values(pair, phi))
    require(phi is not None, "auxiliaries with costs need an affine relation between objectives")
    assert phi is not None
    return _matched(pair, phi, None, None)


def piecewise(pair: Pair, knots: Sequence[Knot]) -> list[Obligation]:
    """As `equivalence`, where phi is linear between the knots, and beyond the first and last."""
    require(len(knots) > 1, "a function needs two knots")
    stated = []
    for place, (low, high) in enumerate(pairwise(knots), 2):
        require(low[0] < high[0] and low[1] < high[1], "the objectives must improve together")
        scale = (high[1] - low[1]) / (high[0] - low[0])
        ours, theirs = (
            system.with_rows(
                system.objective.between(
                    None if place == 2 else x, None if place == len(knots) else y
                )
            )
            for system, x, y in zip((pair.system("a"), pair.rounded_b), low, high, strict=True)
        )
        stated += _matched(pair, Phi(scale, low[1] - scale * low[0]), ours, theirs)
    return stated


def _matched(pair: Pair, phi: Phi, ours: System | None, theirs: System | None) -> list[Obligation]:
    """Each point of either model has a completion in the other that is as good."""
    gap, exact = _gap(pair, phi), pair.statement.claim == "reformulation"
    return [
        *_transfer(pair, "a", gap.between(ZERO if exact else None, ZERO), ours),
        *_transfer(pair, "b", gap.between(ZERO, ZERO if exact else None), theirs),
    ]


def values(pair: Pair, phi: Phi) -> list[Obligation]:
    rows = _gap(pair, phi).between(ZERO, ZERO).as_upper_limits()
    return [Obligation("a", pair.system("a"), row) for row in rows]


def ordering(pair: Pair) -> list[Obligation]:
    """Of any two points of A, one objective prefers the second only if the other does."""
    first, size = pair.system("a"), pair.size
    second = renumbered(first, range(size, 2 * size), 2 * size)
    theirs = System((), (), (), pair.system("b").objective)
    ours_gain = first.objective.plus(-ONE, second.objective).between(None, ZERO)
    theirs_gain = theirs.objective.plus(
        -ONE, renumbered(theirs, range(size, 2 * size), 0).objective
    ).between(None, ZERO)
    both = System(
        [*first.domains, *second.domains[size:]],
        [*first.rows, *second.rows],
        [*first.special, *second.special],
        Form({}),
    )
    return [
        Obligation("a", both.with_rows(ours_gain), theirs_gain),
        Obligation("a", both.with_rows(theirs_gain), ours_gain),
    ]


def optimality(pair: Pair, optima: Optima) -> list[Obligation]:
    """Neither model can do better, and each optimum of B is allowed in A and as good there."""
    a, b = pair.system("a"), pair.system("b")
    require(b.allows(optima.point), "B does not allow its optimal point")
    best = b.objective.value(optima.point)
    optimal = b.with_rows(b.objective.between(None, best))
    return [
        Obligation("a", a, at_least(a.objective, optima.value)),
        Obligation("b", b, at_least(b.objective, best)),
        *_transfer(pair, "b", a.objective.between(None, optima.value), optimal),
    ]


def at_least(form: Form, value: mpq) -> Row:
    return form.times(-ONE).between(None, -value)


def _gap(pair: Pair, phi: Phi) -> Form:
    """B's objective less phi of A's."""
    gap = pair.system("b").objective.plus(-phi.scale, pair.system("a").objective)
    return gap._replace(constant=gap.constant - phi.offset)


def _transfer(
    pair: Pair, source: Side, objective: Row | None = None, system: System | None = None
) -> Iterator[Obligation]:
    """The source's points meet, or can be completed to meet, what only the other model asks."""
    other = OTHER[source]
    wanted: list[tuple[Constraint, Part | None]] = [
        (constraint, part) for part, constraint in pair.constraints(other).items()
    ]
    if objective is not None:
        wanted.append((objective, None))
    if not wanted:
        return
    system = system or (pair.system("a") if source == "a" else pair.rounded_b)
    own = pair.own[other]
    auxiliaries = [constraint.variables() & own if own else own for constraint, _ in wanted]
    for (constraint, part), used in zip(wanted, auxiliaries, strict=True):
        if not used:
            for target in targets_of(constraint, system):
                yield Obligation(source, system, target, part)
    for block in connected(auxiliaries):
        variables = sorted(set().union(*(auxiliaries[index] for index in block)))
        yield Obligation(source, system, Completion(variables, [wanted[i][0] for i in block]))


def targets_of(constraint: Constraint, system: System) -> Iterator[Constraint]:
    if isinstance(constraint, Row):
        yield from constraint.as_upper_limits()
    elif isinstance(constraint, Domain) and not constraint.semi:
        variable = constraint.variable
        yield from Row({variable: ONE}, constraint.lower, constraint.upper).as_upper_limits()
        if constraint.integer and not system.domains[variable].integer:
            yield Domain(variable, integer=True)
    else:
        yield constraint
