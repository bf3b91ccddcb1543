"""What a model says about each variable on its own: its span, and the expressions in it alone."""

from __future__ import annotations

import math
from contextlib import suppress
from functools import cached_property
from itertools import islice

import numpy as np
from gmpy2 import mpq

from reformal.certificate.nonlinear.context import repeats, simplified
from reformal.certificate.nonlinear.order import layers
from reformal.certificate.nonlinear.polynomials import TooLarge
from reformal.deadline import Deadline
from reformal.model.arrays import Floats
from reformal.model.nonlinear.expression import Expr, product, terms, total, variable, walk
from reformal.model.nonlinear.floats import Program, as_floats, holding, spread
from reformal.model.nonlinear.interval import Empty
from reformal.model.nonlinear.problem import Condition, Problem
from reformal.model.nonlinear.ranges import Ranges
from reformal.model.system import ONE, ZERO
from reformal.simplify.solving import tidied

_GRID = np.linspace(0, 1, 129)
_ZOOMS = 8
_MOST_PARTS = 40
_WIDE = 100


def _factors(root: Expr) -> dict[Expr, mpq]:
    """The exponent of each factor, whatever its sign."""
    found: dict[Expr, mpq] = {}
    pending = [(root, ONE)]
    for expr, exponent in islice(pending, 10_000):
        op, operands = expr.op if len(expr.variables) > 1 else "", expr.operands
        if op in ("*", "/"):
            pending += [
                (one, -exponent if place and op == "/" else exponent)
                for place, one in enumerate(operands)
            ]
        elif op == "^" and operands[1].op == "number":
            pending.append((operands[0], exponent * operands[1].value))
        else:
            found[expr] = found.get(expr, ZERO) + exponent
    return found if root not in found else dict.fromkeys(root.operands, ONE)


class Outline:
    def __init__(self, problem: Problem, deadline: Deadline) -> None:
        self.problem, self.deadline = problem, deadline
        self.own: dict[int, list[Condition]] = {index: [] for index in problem.variables}
        for condition in problem.conditions:
            if len(condition.expr.variables) == 1:
                self.own[min(condition.expr.variables)].append(condition)
        self.rows = [
            limit
            for one in problem.constraints
            for limit in one.limits
            if len(limit.expr.variables) > 1
        ]
        self.integers = problem.integers
        self.ranges = Ranges()
        single = [condition for own in self.own.values() for condition in own]
        with suppress(Empty, TooLarge):
            self.ranges.narrow(single, 1)
            self.ranges.narrow([*simplified(single, self.ranges, deadline), *single], 1)
        self.ranges = Ranges(self.ranges.known)

    @cached_property
    def spans(self) -> dict[int, tuple[float, float]]:
        """The longest stretch of values that each variable's own conditions allow."""
        return {index: self._span(index) for index in self.problem.variables}

    def _span(self, index: int) -> tuple[float, float]:
        self.deadline.check()
        span = as_floats(self.ranges.box([index])[index])
        own = [c for c in self.own[index] if c.relation in (">=", ">")]
        if all(set(terms(c.expr)[0]) == {variable(index)} for c in own) or span[0] == span[1]:
            return span
        program = Program([c.expr for c in own])

        def allowed(points: Floats) -> list[bool]:
            values = program({index: points}, points.shape)
            return list(np.all(holding(own, values), axis=0).flat)

        points = spread(span, _GRID)
        marks = np.array([False, *allowed(points), False])
        marks[[1, -2]] |= marks[[2, -3]] & (not any(repeats(c.expr) for c in own))  # only noise
        edges = (marks[1:] != marks[:-1]).nonzero()[0].reshape(-1, 2)
        if not len(edges):
            return span
        first, last = edges[np.diff(edges).argmax()] - (0, 1)
        ends = list(span)
        for side, inside, outside in ((0, first, first - 1), (1, last, last + 1)):
            if 0 <= outside < len(points):
                good, bad = points[inside], points[outside]
                for _ in range(_ZOOMS):
                    steps = good + (bad - good) * _GRID
                    stop = max(1, [*allowed(steps[:-1]), False].index(False))
                    good, bad = steps[stop - 1], steps[stop]
                ends[side] = float(good)
        return ends[0], ends[1]

    @cached_property
    def core(self) -> Expr:
        """The objective without the functions that wrap the whole of it."""
        objective = self.problem.objective
        inner = [core for core, _ in layers(objective)] if len(objective.variables) > 1 else []
        if not inner or len(terms(objective)[0]) > 1:
            return objective
        return inner[-1]

    @cached_property
    def pieces(self) -> dict[int, list[Expr]]:
        """The largest expressions in one variable, taking a sum's or product's parts together."""
        found: dict[int, dict[Expr, None]] = {index: {} for index in self.problem.variables}
        pending = [self.problem.objective, *(row.expr for row in self.rows)]
        seen = set(pending)
        for expr in pending:
            weights = terms(expr)[0]
            summed = expr not in weights
            multiplied = expr.op in ("*", "/") or (expr.op == "^" and not expr.operands[1].operands)
            if not summed:
                weights = (
                    _factors(expr) if multiplied else dict.fromkeys(expr.operands or (expr,), ONE)
                )
            groups: dict[int, list[Expr]] = {}
            for part, weight in weights.items():
                if len(part.variables) == 1:
                    own = part * weight if summed else part**weight
                    groups.setdefault(min(part.variables), []).append(own)
                elif part.variables and part not in seen:
                    seen.add(part)
                    pending.append(part)
            for index, parts in groups.items():
                whole = [total(parts)] if summed else [product(parts)] if multiplied else parts
                found[index].update(dict.fromkeys(whole))
        return {index: list(pieces)[:_MOST_PARTS] for index, pieces in found.items()}

    @cached_property
    def parts(self) -> dict[int, list[Expr]]:
        """For each variable, every expression in it alone, the simplest first."""
        found = {index: [variable(index)] for index in self.problem.variables}
        pieces = (piece for own in self.pieces.values() for piece in own)
        bodies = (one.body for one in self.problem.constraints)
        for expr in walk([*bodies, *pieces]):
            if len(expr.variables) == 1 and expr.operands:
                found[min(expr.variables)].append(expr)
        return {
            j: sorted(own, key=lambda e: e.depth)[: 3 * _MOST_PARTS] for j, own in found.items()
        }

    def tidy(self, expr: Expr) -> Expr:
        return tidied(expr, self.ranges, self.deadline)

    def samples(self, count: int) -> dict[int, Floats]:
        """Points within the spans. Rows count only where they give an endless span an end."""
        generator = np.random.default_rng(0)
        return {
            j: spread(span, generator.uniform(0.02, 0.98, count), math.e)
            for j, span in self._ended.items()
        }

    @cached_property
    def _ended(self) -> dict[int, tuple[float, float]]:
        spans = dict(self.spans)
        endless = [index for index, span in spans.items() if np.isinf(span).any()]
        with suppress(Empty):
            ranges = Ranges(self.ranges.known)
            ranges.narrow(
                [row for row in self.rows if not row.expr.variables.isdisjoint(endless)], 1
            )
            for index, ends in ranges.box(endless).items():
                own = spans[index]
                low, high = np.where(np.isinf(own), as_floats(ends), own).tolist()
                spans[index] = (low, high) if 0 < high - low < _WIDE else own
        return spans
