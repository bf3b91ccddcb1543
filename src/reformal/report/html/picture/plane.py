"""The plane to draw: two variables, with the rest held or following from equalities."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gmpy2 import mpq

from reformal.certificate.statement import Side
from reformal.deadline import Deadline
from reformal.model.nonlinear.expression import Substitution, number
from reformal.model.nonlinear.problem import Condition
from reformal.model.numbers import approximate
from reformal.report.html.overlay import Elimination, Overlay, collected, equalities

_MOST_EQUALITIES = 200  # solving more takes seconds


class Plane(NamedTuple):
    axes: tuple[int, int]
    conditions: Mapping[Side, list[Condition]]  # on the axes alone
    marks: list[tuple[float, float]]  # the leading points, as far as they lie in the plane
    held: list[int]  # at the first point's values
    following: list[int]


def mapped_variables(overlay: Overlay) -> set[int]:
    return set().union(*(link.variables for link in overlay.pair.links))


def plane_of(
    overlay: Overlay,
    points: Sequence[Mapping[int, mpq]],
    telling: set[int],
    deadline: Deadline,
    *,
    both: bool,
) -> Plane | None:
    """`telling` variables make the best axes. Only a plane with both models may be a slice."""
    problem = overlay.pair.problems[overlay.home]
    if len(stated_equalities := equalities(problem)) > _MOST_EQUALITIES:
        return None
    mapped = mapped_variables(overlay) if both else set(problem.variables)

    def dullness(j: int) -> tuple[bool, ...]:
        values = {point[j] for point in points}
        return j not in mapped, len(values) < 2, j not in telling, not any(values)

    order = sorted(problem.variables, key=dullness)
    # A variable at 0 is probably at a bound, and would pin the axes if it had to follow them.
    followers = sorted(
        order[2:], key=lambda j: (j not in mapped, any(point[j] for point in points))
    )
    rank = {j: place for place, j in enumerate([*order[:2], *followers])}
    found = Elimination(deadline)
    for equality in stated_equalities:
        if len(order) - len(found.values) > 2:
            found.solve(equality, rank.__contains__, rank.__getitem__)
    free = [j for j in order if j not in found.values]
    if len(free) < 2 or free[1] not in mapped or (free[2:] and not (both and points)):
        return None
    (x, y), held = sorted(free[:2]), sorted(free[2:])
    hold = Substitution.of({j: number(points[0][j]) for j in held})
    restrict = Substitution.of(
        {j: collected(hold(found.reduced(value))) for j, value in found.values.items()}
        | {j: number(points[0][j]) for j in held}
    )

    def restricted(condition: Condition) -> Condition:
        deadline.check()
        return Condition(collected(restrict(condition.expr)), condition.relation)

    stated = {overlay.home: problem.conditions}
    if both:
        stated[overlay.guest] = overlay.guest_conditions()
    conditions = {
        side: list(dict.fromkeys(map(restricted, stated[side]))) for side in sorted(stated)
    }
    inside = [point for point in points if all(point[j] == points[0][j] for j in held)]
    marks = [(approximate(point[x]), approximate(point[y])) for point in inside]
    return Plane((x, y), conditions, marks, held, sorted(found.values))
