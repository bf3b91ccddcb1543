"""Find a way back for a map: sweeps between two ends, polar coordinates, and inverses."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress

import numpy as np
from gmpy2 import mpq

from reformal.certificate.nonlinear.arithmetic import simplest
from reformal.certificate.nonlinear.cover import Inverse, Part, Polar, Sweep, chosen, polar_parts
from reformal.certificate.nonlinear.rules import units
from reformal.maps.nonlinear.outline import Outline
from reformal.model.nonlinear.expression import Expr, number, variable, walk
from reformal.model.nonlinear.floats import as_floats, spread, values_along
from reformal.model.nonlinear.interval import Empty, finite
from reformal.model.nonlinear.problem import domain
from reformal.model.nonlinear.ranges import Ranges
from reformal.simplify.solving import solution

_GRID = np.linspace(0, 1, 257)
_QUARTER = math.pi / 2


def covers(
    forward: Mapping[int, Expr], backward: Mapping[int, Expr], source: Outline, target: Outline
) -> Iterator[list[Part]]:
    """`backward` holds the inverses that the user gave. A cover may leave variables out."""
    uses = Counter(index for function in forward.values() for index in function.variables)
    alone = {
        image: function
        for image, function in forward.items()
        if len(function.variables) == 1 == uses[min(function.variables)] and not units(function)
    }
    polar = list(_polar(forward, source))
    sweeps = [one for image, h in alone.items() if (one := _sweep(image, h, source, target))]
    first = _completed([*polar, *sweeps], forward, backward, source)
    yield first
    if sweeps:
        second = _completed(list(polar), forward, backward, source)
        done = chosen(second)
        second += [sweep for sweep in sweeps if sweep.variable not in done]
        if set(second) != set(first):
            yield second


def _completed(
    parts: list[Part], forward: Mapping[int, Expr], backward: Mapping[int, Expr], source: Outline
) -> list[Part]:
    parts += [Inverse(j, value) for j, value in backward.items() if j not in chosen(parts)]
    unknowns = set(source.problem.variables) - chosen(parts)
    equations = [(h, variable(image)) for image, h in forward.items() if h.variables & unknowns]
    if len(equations) < len(unknowns):
        equal = [c.expr for c in source.problem.conditions if c.relation == "="]
        equations += [(expr, number(0)) for expr in equal if expr.variables & unknowns]
    values = solution(equations, unknowns, source.ranges, source.deadline)
    return [
        *parts,
        *(Inverse(j, value) for j, value in values.items() if value.variables <= forward.keys()),
    ]


def _polar(forward: Mapping[int, Expr], source: Outline) -> Iterator[Polar]:
    found = {parts: image for image, h in forward.items() if (parts := polar_parts(h))}
    for (wave, radius, angle), x in found.items():
        if wave == "cos" and ("sin", radius, angle) in found:
            low, high = (end / _QUARTER for end in as_floats(source.ranges.box([angle])[angle]))
            if high - low < 2.5:
                first = round(low)
                last = first + max(1, min(2, round(high) - first))
            else:
                first = math.ceil(low - 0.3) if low > -1e6 else math.floor(min(high, 4) + 0.3) - 4
                last = first + 4
            yield Polar(radius, angle, x, found["sin", radius, angle], first, last)


def _sweep(image: int, function: Expr, source: Outline, target: Outline) -> Sweep | None:
    (index,) = function.variables
    span, wanted = source.spans[index], target.ranges.box([image])[image]
    points = spread(span, _GRID, 30)
    values = values_along([function], index, points)[0]
    points, values = points[np.isfinite(values)], values[np.isfinite(values)]
    if len(points) < 2 or values.min() == values.max():
        return None
    # Of several points with the extreme value, those nearest each other.
    lows, highs = ((values == extreme).nonzero()[0] for extreme in (values.min(), values.max()))
    low, high = min(
        ((a, b) for a in lows[[-1, 0]] for b in highs[[-1, 0]]), key=lambda p: abs(p[0] - p[1])
    )
    width = float(points[high] - points[low])
    polynomial = not domain(function) and _is_polynomial(function)
    ends = []
    for place, goal, way in ((low, wanted[0], -1), (high, wanted[1], 1)):
        end = (
            _reaching(function, float(points[place]), way * width, goal, way)
            if finite(goal)
            else None
        )
        if end is None and not (polynomial and not finite(goal)):
            return None
        ends.append(end)
    return Sweep(index, image, ends[0], ends[1], width > 0)


def _is_polynomial(function: Expr) -> bool:
    return all(one.op in ("number", "variable", "+", "*", "^") for one in walk((function,)))


def _reaching(function: Expr, start: float, outwards: float, goal: mpq, way: int) -> mpq | None:
    """A simple point at or beyond the start, where the function is at or beyond the goal."""
    (index,) = function.variables
    room = abs(outwards)
    options = [(start, 1e-9 * max(room, abs(start))), (start, room / 256)]
    options += [
        (start + outwards * 4.0**k, room * 4.0**k / 2) for k in (-3, -5, -8, -12, -2, -1, 0, 1, 3)
    ]
    for centre, slack in options:
        point = simplest(mpq(centre - slack), mpq(centre + slack))
        ranges = Ranges.at({index: point})
        with suppress(Empty):
            if all(map(ranges.decides, domain(function))):
                low, high = ranges.of(function)
                if low >= goal if way > 0 else high <= goal:
                    return point
    return None
