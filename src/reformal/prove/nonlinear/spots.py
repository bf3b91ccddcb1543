"""From a floating-point point to the shortest nearby one that a model is shown to allow."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

import numpy as np
from gmpy2 import mpq

from reformal.certificate.nonlinear.existence import Spot, allowed
from reformal.deadline import Deadline
from reformal.model.linear_algebra import solve
from reformal.model.nonlinear import interval
from reformal.model.nonlinear.derivative import derivative
from reformal.model.nonlinear.expression import isolated, variable
from reformal.model.nonlinear.floats import Program
from reformal.model.nonlinear.interval import Empty
from reformal.model.nonlinear.problem import Condition, integers_of
from reformal.model.nonlinear.ranges import Ranges
from reformal.model.numbers import approximate, shortest_decimal
from reformal.prove.nonlinear.chain import Chain

PLACES = (0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, None)  # None keeps every digit
_NEWTON_STEPS = 7
_GRAIN = 10**30


class Spotter:
    def __init__(self, conditions: Sequence[Condition], blur: float, deadline: Deadline) -> None:
        self.chain, self.blur, self.deadline = Chain(conditions), blur, deadline
        self.conditions = conditions = self.chain.conditions
        self.equalities = [c.expr for c in conditions if c.relation == "=" and c.expr.variables]
        self.integers = integers_of(conditions)
        self.program = Program([c.expr for c in conditions if c.relation in (">=", ">")])

    def near(self, point: Mapping[int, float], places: int | None) -> Iterator[tuple[Spot, Ranges]]:
        """The point rounded to so many places and put back on the equalities, if it is allowed."""
        self.deadline.check()
        rounded = {j: v if places is None else round(v, places) for j, v in point.items()}
        values = {
            index: shortest_decimal(value)
            for index, value in rounded.items()
            if index not in self.chain.values
        }
        moving: list[int] = []
        with suppress(Empty):
            if not all(Ranges.at(values).decides(Condition(e, "=")) for e in self.equalities):
                moving = self._moving(values)
                self._project(values, moving)
            floats = {index: approximate(value) for index, value in values.items()}
            if (self.program(floats, 1) >= -1e-9).all():
                for spot in (Spot(values, ()), Spot(values, moving or self._moving(values))):
                    if ranges := allowed(self.conditions, spot, self.blur):
                        for index, value in self.chain.values.items():
                            ranges.known[variable(index)] = ranges.of(value)
                        yield spot, ranges
                        return

    def around(self, point: Mapping[int, float]) -> Iterator[Ranges]:
        """Each rounding of the point that is allowed, the shortest first."""
        return (ranges for places in PLACES for _, ranges in self.near(point, places))

    def _moving(self, values: Mapping[int, mpq]) -> list[int]:
        """A variable for each equality, by elimination; one that occurs plainly stays rational."""
        here = Ranges.at(values)
        moving: list[int] = []
        rows: list[dict[int, float]] = []
        for expr in self.equalities:
            self.deadline.check()
            free = sorted(expr.variables - self.integers)
            free = free if len(free) <= 50 else free[:: len(free) // 25]
            row = {
                j: approximate(interval.middle(here.of(derivative(expr, j))))
                for j in {*free, *expr.variables.intersection(moving)}
            }
            for pivot, earlier in zip(moving, rows, strict=True):
                if ratio := row.get(pivot, 0.0) / earlier[pivot]:
                    row.update({j: row.get(j, 0.0) - ratio * value for j, value in earlier.items()})
            plain = {index for index, _, _ in isolated(expr)} if len(free) <= 50 else set()
            sizes = {
                j: abs(v) * (1e3 if j in plain else 1) for j, v in row.items() if j not in moving
            }
            if sizes and np.isfinite(largest := max(sizes.values())) and largest > 1e-9:
                moving.append(max(sizes, key=sizes.__getitem__))
                rows.append(row)
        return moving

    def _project(self, values: dict[int, mpq], moving: Sequence[int]) -> None:
        """Newton's method in fractions, whose first step is exact on linear equalities."""
        slopes = [
            {j: derivative(e, j) for j in e.variables.intersection(moving)} for e in self.equalities
        ]
        for turn in range(_NEWTON_STEPS):
            here = Ranges.at(values)
            errors = [interval.middle(here.of(expr)) for expr in self.equalities]
            if all(abs(error) * _GRAIN < 1000 for error in errors):
                return
            rows = [
                {j: v for j, s in row.items() if (v := interval.middle(here.of(s)))}
                for row in slopes
            ]
            steps, _ = solve(list(zip(rows, errors, strict=True)), self.deadline)
            for index, step in steps.items():
                value = values[index] - step
                if abs(value) > _GRAIN:
                    raise Empty
                short = turn == 0 and value.denominator < _GRAIN
                values[index] = value if short else mpq(round(value * _GRAIN), _GRAIN)
