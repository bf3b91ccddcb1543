"""Points and rays that show whether a model has an optimum, and where."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, islice, product
from math import ceil
from typing import NamedTuple

import numpy as np
from gmpy2 import mpq

from reformal.certificate.nonlinear.arithmetic import Exact, Rounded, simplest
from reformal.certificate.nonlinear.existence import Spot
from reformal.certificate.nonlinear.fates import Ray, is_compact, is_unbounded
from reformal.deadline import Deadline
from reformal.model.nonlinear.floats import Program
from reformal.model.nonlinear.interval import Empty, finite
from reformal.model.nonlinear.problem import Problem
from reformal.model.nonlinear.ranges import Ranges
from reformal.prove.nonlinear.numeric import Region
from reformal.prove.nonlinear.spots import PLACES, Spotter

_TRIES = 5
_MOST_DIRECTIONS, _MOST_RAYS = 200, 6
_TIMES = np.array([0.0, 1, 10, 100, 1e4])


class Allowed(NamedTuple):
    spot: Spot
    ranges: Ranges


def points(problem: Problem, blur: float, deadline: Deadline) -> Iterator[Allowed]:
    spotter = Spotter(problem.conditions, blur, deadline)
    for point in Region(problem.conditions, problem.variables, deadline).inner_points(3):
        found = (Allowed(*one) for places in PLACES for one in spotter.near(point, places))
        yield from islice(found, 1)


def near_optimum(problem: Problem, blur: float, deadline: Deadline) -> Allowed | None:
    spotter, integers = Spotter(problem.conditions, blur, deadline), problem.integers
    for room in (mpq(1, 10**7), mpq(0)):
        # A solver's optimum may lie just outside, where it cannot be shown to be allowed.
        inner = [
            c._replace(expr=c.expr - room)
            if c.relation in (">=", ">") and not c.expr.variables <= integers
            else c
            for c in problem.conditions
        ]
        found = Region(inner, problem.variables, deadline).least(problem.objective, _TRIES)
        for spot, ranges in spotter.near(found[0], 12) if found else ():
            if all(map(finite, ranges.of(problem.objective))):
                return Allowed(spot, ranges)
    return None


def level_above(value: mpq) -> mpq:
    """A short number, so that two equal objectives get the same one."""
    step = (1 + abs(value)) / 10**9
    return simplest(value + step, value + 2 * step)


def has_optimum(problem: Problem, point: Allowed, deadline: Deadline) -> bool:
    with suppress(Empty, OverflowError):
        value = point.ranges.of(problem.objective)[1]
        numbers = Rounded(point.ranges.blur) if point.ranges.blur else Exact()
        return finite(value) and is_compact(problem.below(mpq(ceil(value)) + 1), numbers, deadline)
    return False


def falling_ray(problem: Problem, blur: float, deadline: Deadline) -> Ray | None:
    """Along one variable, two, or all that have no end."""
    region = Region(problem.conditions, problem.variables, deadline)
    ways = [
        [(index, way) for way, end in zip((-1, 1), span, strict=True) if np.isinf(end)]
        for index, span in zip(region.variables, region.spans, strict=True)
    ]
    ways = [one for one in ways if one]
    if not ways or len(region.variables) < len(problem.variables):
        return None
    groups = (group for size in (1, len(ways), 2) for group in combinations(ways, size))
    moves = list(islice((dict(m) for group in groups for m in product(*group)), _MOST_DIRECTIONS))
    objective = Program([problem.objective])

    def likely() -> Iterator[Ray]:
        for (spot, _), move, later in product(points(problem, blur, deadline), moves, (0, 10)):
            direction = {index: mpq(move.get(index, 0)) for index in problem.variables}
            start = {index: spot.values[index] + later * way for index, way in direction.items()}
            along = np.array([float(start[j]) + _TIMES * float(direction[j]) for j in start])
            falls = (np.diff(region.values(along, objective)[0]) < 0).all()
            if falls and region.holds(along, 1e-9).all():
                yield Ray(start, direction)

    rays = islice(likely(), _MOST_RAYS)
    return next((ray for ray in rays if is_unbounded(problem, ray, blur, deadline)), None)
