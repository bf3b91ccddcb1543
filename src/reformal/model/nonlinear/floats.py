"""Expressions at many points at once, in floating point. This only ever guides a search."""

from __future__ import annotations

import operator
from collections.abc import Callable, Container, Mapping, Sequence
from functools import reduce
from itertools import compress
from typing import Any

import numpy as np

from reformal.model.arrays import Bools, Floats
from reformal.model.formulas import FUNCTIONS
from reformal.model.nonlinear.expression import Expr, walk
from reformal.model.nonlinear.interval import Interval, finite
from reformal.model.nonlinear.problem import Condition
from reformal.model.numbers import approximate

_COMBINED: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "*": operator.mul,
    "/": operator.truediv,
    "^": np.power,
    "min": np.minimum,
    "max": np.maximum,
}
_FUNCTIONS = {name: getattr(np, name) for name in FUNCTIONS}
_FAR = 1e100


class Program:
    """Where an expression is undefined, its value is usually not finite."""

    def __init__(self, roots: Sequence[Expr]) -> None:
        order = list(walk(roots))
        places = {expr: place for place, expr in enumerate(order)}
        self.start: list[Any] = [np.float64(approximate(expr.value)) for expr in order]
        self.inputs = [(places[expr], expr.index) for expr in order if expr.op == "variable"]
        self.steps = [
            (places[expr], expr.op, [places[one] for one in expr.operands])
            for expr in order
            if expr.operands
        ]
        self.outputs = [places[root] for root in roots]

    def __call__(self, point: Mapping[int, Any], shape: int | tuple[int, ...]) -> Floats:
        """One row for each root. Each variable has an array of this shape, or one number."""
        values = self._run(point)
        found = np.empty((len(self.outputs), *np.atleast_1d(shape)))
        for row, place in enumerate(self.outputs):
            found[row] = values[place]
        return found

    def _run(self, point: Mapping[int, Any]) -> list[Any]:
        values = self.start.copy()
        for place, index in self.inputs:
            values[place] = np.float64(point[index])
        with np.errstate(all="ignore"):
            for place, op, operands in self.steps:
                if op in _COMBINED:
                    values[place] = reduce(_COMBINED[op], map(values.__getitem__, operands))
                else:
                    values[place] = _FUNCTIONS[op](values[operands[0]])
        return values

    def around(self, point: Mapping[int, float], moving: Container[int], roots: Bools) -> Program:
        """Some of the roots, with all that does not depend on the moving variables worked out."""
        made = Program(())
        made.start = values = self._run(point)
        made.inputs = [(place, index) for place, index in self.inputs if index in moving]
        made.outputs = list(compress(self.outputs, roots))
        changing = {place for place, _ in made.inputs}
        for place, op, operands in self.steps:
            if inner := [one for one in operands if one in changing]:
                changing.add(place)
                if op == "+" and len(operands) > len(inner) + 1:
                    values.append(sum(values[one] for one in operands if one not in changing))
                    operands = [*inner, len(values) - 1]
                made.steps.append((place, op, operands))
        return made


def values_along(roots: Sequence[Expr], index: int, points: Floats) -> Floats:
    return Program(roots)({index: points}, points.shape)


def holding(conditions: Sequence[Condition], values: Floats) -> Bools:
    """Whether each inequality holds, given a row of values for each."""
    strict = np.array([condition.relation == ">" for condition in conditions])[:, None]
    found: Bools = np.where(strict, values > 0, values >= 0)
    return found


def as_floats(ends: Interval) -> tuple[float, float]:
    low, high = (approximate(end) if finite(end) else float(end) for end in ends)
    return low, high


def spread(span: tuple[float, float], parts: Floats, reach: float = 1e4) -> Floats:
    """Points at these fractions of a span. An infinite end is taken to be about `reach` away."""
    low, high = span
    if abs(low) < _FAR and abs(high) < _FAR:
        return low + (high - low) * parts
    if abs(low) < _FAR or abs(high) < _FAR:
        end, way = (low, 1) if abs(low) < _FAR else (high, -1)
        away = np.sinh(np.arcsinh(10 * reach) * (parts if way > 0 else 1 - parts)) / 10
        return np.asarray(end + way * away * max(1, abs(end) / reach))
    return np.asarray(np.sinh(np.arcsinh(reach) * (2 * parts - 1)))
