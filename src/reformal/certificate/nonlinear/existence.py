"""That a model allows a point: exactly, or within a tiny box where equalities are irrational."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
from gmpy2 import mpq

from reformal.model.nonlinear import interval
from reformal.model.nonlinear.derivative import derivative
from reformal.model.nonlinear.expression import Expr
from reformal.model.nonlinear.interval import Empty, Interval, finite
from reformal.model.nonlinear.problem import Condition, domain
from reformal.model.nonlinear.ranges import Ranges
from reformal.model.numbers import approximate
from reformal.model.system import ZERO

_MOST_EQUALITIES = 80


class Spot(NamedTuple):
    """These values, but for the `moving` variables, which equalities fix close to theirs."""

    values: Mapping[int, mpq]
    moving: Sequence[int]


def allowed(conditions: Sequence[Condition], spot: Spot, blur: float = 0.0) -> Ranges | None:
    """Ranges that hold a point which meets the conditions, however long numbers were rounded."""
    ranges, moving = Ranges.at(spot.values, blur), set(spot.moving)
    if moving:
        held = [c for c in conditions if c.relation == "=" and c.expr.variables & moving]
        try:
            box = _root([c.expr for c in held], spot, ranges)
        except (Empty, np.linalg.LinAlgError):
            return None
        if box is None:
            return None
        ranges, conditions = box, [c for c in conditions if c not in held]
    return ranges if all(map(ranges.decides, conditions)) else None


def _dot(weights: Sequence[mpq], ranges: Sequence[Interval]) -> Interval:
    pairs = zip(weights, ranges, strict=True)
    parts = (interval.multiply((w, w), ends) for w, ends in pairs if any(ends))
    return reduce(interval.add, parts, (ZERO, ZERO))


def _root(equalities: Sequence[Expr], spot: Spot, centre: Ranges) -> Ranges | None:
    """Krawczyk's test: a Newton step that maps a box into itself has a fixed point there."""
    moving = spot.moving
    if not len(equalities) == len(set(moving)) == len(moving) <= _MOST_EQUALITIES:
        return None
    slopes = [[derivative(expr, index) for index in moving] for expr in equalities]
    smooth = domain(*equalities, *(slope for row in slopes for slope in row))
    if not all(map(centre.decides, smooth)):
        return None
    inverse = np.linalg.inv(
        [[approximate(interval.middle(centre.of(s))) for s in row] for row in slopes]
    )
    if not np.isfinite(inverse).all():
        return None
    weights = [list(map(mpq, row)) for row in inverse.tolist()]
    steps = [_dot(row, list(map(centre.of, equalities))) for row in weights]
    radius = 4 * max(interval.magnitude(step)[1] for step in steps) + mpq(1, 10**40)
    if not finite(radius):
        return None
    ranges = Ranges(centre.known, centre.blur)
    ranges.known.update(
        Ranges.on({j: (spot.values[j] - radius, spot.values[j] + radius) for j in moving}).known
    )
    if not all(map(ranges.decides, smooth)):
        return None
    columns = [list(map(ranges.of, column)) for column in zip(*slopes, strict=True)]
    for place, row in enumerate(weights):
        products = [_dot(row, column) for column in columns]
        products[place] = interval.add(products[place], (mpq(-1), mpq(-1)))
        if not sum(interval.magnitude(ends)[1] for ends in products) < mpq(1, 2):
            return None
    return ranges
