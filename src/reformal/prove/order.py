"""Find two points that two objectives put in different orders."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import combinations, pairwise, permutations, product
from typing import NamedTuple

from gmpy2 import mpq

from reformal.deadline import Deadline
from reformal.model.system import ONE, ZERO, Form, Point, System, within
from reformal.prove.decide import decide_quickly
from reformal.prove.rounding import Rounding
from reformal.prove.vicinity import Vicinity

_BISECTIONS = 60
_MOST_SEGMENTS = 40
_VICINITIES, _SECONDS_NEARBY = (30, 300, 3000), 1.0


class Valued(NamedTuple):
    """A point with its value in A and in B, both minimised."""

    point: Point
    a: mpq
    b: mpq


def _sign(value: mpq) -> int:
    return (value > 0) - (value < 0)


def reversed_by(first: Valued, second: Valued, rounding: Rounding) -> bool:
    """Whether the objectives disagree about the two, by more than rounding could explain."""
    ours, theirs = first.a - second.a, first.b - second.b
    if _sign(ours) == _sign(theirs):
        return False
    pairs = ((first.a, second.a), (first.b, second.b))
    return all(x == y or rounding.separates(x, y) for x, y in pairs)


def reversal_nearby(
    system: System, theirs: Form, base: Valued, rounding: Rounding, deadline: Deadline
) -> tuple[Valued, Valued] | None:
    """Look among the allowed points that differ from this one by 1 in a single variable."""
    ours, point = system.objective, list(base.point)
    if ours.products or theirs.products or system.special:
        return None
    moves = [(base.a, base.b, 0, 0)]
    activities: dict[int, mpq] = {}

    def fits(index: int, variable: int, step: int) -> bool:
        row = system.rows[index]
        if index not in activities:
            activities[index] = row.value(base.point)
        return row.plain and within(
            activities[index] + step * row.terms[variable], row.lower, row.upper
        )

    for variable, step in product(ours.terms.keys() | theirs.terms.keys(), (1, -1)):
        deadline.check()
        point[variable] += step
        if system.domains[variable].holds(point) and all(
            fits(index, variable, step) for index in system.occurrences[variable]
        ):
            changes = (step * form.terms.get(variable, ZERO) for form in (ours, theirs))
            moves.append((base.a + next(changes), base.b + next(changes), variable, step))
        point[variable] -= step

    def valued(a: mpq, b: mpq, variable: int, step: int) -> Valued:
        return Valued([*point[:variable], point[variable] + step, *point[variable + 1 :]], a, b)

    for first, second in pairwise(sorted(moves)):
        if reversed_by(Valued([], *first[:2]), Valued([], *second[:2]), rounding):
            return valued(*first), valued(*second)
    return None


def point_against(system: System, theirs: Form, base: Valued, deadline: Deadline) -> Point | None:
    """In a large system, a point near the base that one objective prefers and the other not."""
    plain = not system.special and all(row.plain for row in system.rows)
    if system.objective.products or theirs.products or not plain:
        return None
    gap = changed_costs(system.objective, theirs)
    for size in (size for size in _VICINITIES if 2 * size < len(base.point)):
        near = Vicinity(system, base.point, gap.terms, size)
        for sign in (ONE, -ONE):
            against = near.system.with_rows(
                near.system.objective.times(sign).between(sign * base.a, None),
                near.form(theirs).times(sign).between(None, sign * base.b),
            )
            target = near.form(gap).times(-sign).between(None, -sign * gap.value(base.point))
            with deadline.attempt(0.1, _SECONDS_NEARBY):
                found = decide_quickly(against, target, deadline)
                if isinstance(found, list) and system.allows(point := near.lifted(found)):
                    return point
    return None


def changed_costs(ours: Form, theirs: Form) -> Form:
    """Their objective less the positive multiple of ours that cancels the most terms."""
    ratios = Counter(theirs.terms[j] / c for j, c in ours.terms.items() if j in theirs.terms)
    ratios.update(theirs.products[k] / c for k, c in ours.products.items() if k in theirs.products)
    return theirs.plus(-next((r for r, _ in ratios.most_common() if r > 0), ONE), ours)


def reversal(
    pool: Sequence[Valued],
    valued: Callable[[Point], Valued | None],
    allowed: Callable[[Point], bool],
    rounding: Rounding,
    deadline: Deadline,
) -> tuple[Valued, Valued] | None:
    """Look among the points, then between them. Only a point that counts has to be `allowed`."""
    for first, second in combinations(pool, 2):
        if reversed_by(first, second, rounding):
            return first, second
    triples = (t for t in permutations(pool, 3) if t[0].a < t[1].a < t[2].a)
    for _, (low, middle, high) in zip(range(_MOST_SEGMENTS), triples, strict=False):
        # On the way from low to high, one objective may pass middle's value before the other.
        start, end = ZERO, ONE
        for _ in range(_BISECTIONS):
            deadline.check()
            share = (start + end) / 2
            between = valued(
                [x + share * (y - x) for x, y in zip(low.point, high.point, strict=True)]
            )
            if between is None:
                break
            if reversed_by(between, middle, rounding):
                if allowed(between.point):
                    return between, middle
                break
            start, end = (share, end) if between.a < middle.a else (start, share)
    return None
