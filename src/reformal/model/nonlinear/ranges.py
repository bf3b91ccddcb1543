"""What is known of the ranges of expressions, and how conditions narrow them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import accumulate

from gmpy2 import mpq, remove

from reformal.model.nonlinear import interval
from reformal.model.nonlinear.expression import Expr, variable, walk
from reformal.model.nonlinear.interval import EVERYTHING, INFINITY, NOT_NEGATIVE, Empty, Interval
from reformal.model.nonlinear.problem import Condition
from reformal.model.system import ONE, ZERO

INVERSES = {"exp": "log", "log": "exp", "sinh": "asinh", "asinh": "sinh"}
INVERSES |= {"tanh": "atanh", "atanh": "tanh", "asin": "sin", "acos": "cos", "atan": "tan"}
INVERSES |= {"acosh": "cosh"}
_DUST = 1e-18, 1e-14


def may_be_rounded(value: mpq, tolerance: float) -> bool:
    """Whether a fraction has so many digits that the tolerance covers only its last ones."""
    if not tolerance or value.denominator == 1:
        return False
    return bool(abs(value.numerator) >= 10 ** max(1, round(-math.log10(tolerance)) - 2))


def blurred(value: mpq, tolerance: float) -> mpq:
    """How far off a number may be. Large floats are whole, and `cos(pi / 2)` is not quite 0."""
    size = abs(value)
    if may_be_rounded(value, tolerance):
        return size if _DUST[0] < size < _DUST[1] else size * mpq(tolerance)
    return size * mpq(tolerance) if size > 2**53 and remove(size.numerator, 10)[0] > 10**9 else ZERO


class Ranges:
    """Enclosures over the points that meet `known`, and where the expression is defined.

    With a `blur`, they hold for every rounding of long numbers within that relative tolerance.
    """

    def __init__(self, known: Mapping[Expr, Interval] | None = None, blur: float = 0.0) -> None:
        self.known, self.blur = dict(known or {}), blur
        self.found: dict[Expr, Interval] = {}

    @staticmethod
    def on(box: Mapping[int, Interval], blur: float = 0.0) -> Ranges:
        return Ranges({variable(index): ends for index, ends in box.items()}, blur)

    @staticmethod
    def at(point: Mapping[int, mpq], blur: float = 0.0) -> Ranges:
        return Ranges.on({index: (value, value) for index, value in point.items()}, blur)

    def box(self, variables: Iterable[int]) -> dict[int, Interval]:
        return {index: self.known.get(variable(index), EVERYTHING) for index in sorted(variables)}

    def of(self, root: Expr) -> Interval:
        found, known = self.found, self.known
        for expr in () if root in found else walk((root,), found):
            if expr.operands:
                ends = interval.operation(expr.op, [found[one] for one in expr.operands])
            elif expr.variables:
                ends = EVERYTHING
            else:
                radius = blurred(expr.value, self.blur)
                ends = (expr.value - radius, expr.value + radius) if radius else (expr.value,) * 2
            found[expr] = interval.meet(ends, known[expr]) if expr in known else ends
        return found[root]

    def decides(self, condition: Condition) -> bool | None:
        """True if it holds wherever it is defined, and False if it holds nowhere."""
        try:
            low, high = ends = self.of(condition.expr)
            if condition.relation == "integer":
                return True if interval.whole(ends) == (high, low) else None
        except Empty:
            return False
        if condition.relation == ">=":
            return True if low >= 0 else False if high < 0 else None
        if condition.relation == ">":
            return True if low > 0 else False if high <= 0 else None
        zero = True if low == high == 0 else False if low > 0 or high < 0 else None
        return zero if zero is None or condition.relation == "=" else not zero

    def narrow(
        self, conditions: Sequence[Condition], passes: int = 2, refresh: bool = True
    ) -> None:
        """Learn from the conditions, or raise `Empty` if they cannot all hold."""
        for _ in range(passes):
            for condition in conditions:
                decided = self.decides(condition)
                if decided is False:
                    raise Empty
                if decided is None and condition.relation != "!=":
                    self._impose(condition)
            if refresh:
                self.found = {}

    def _impose(self, condition: Condition) -> None:
        root, relation = condition
        if relation == "integer":
            wanted = interval.whole(self.of(root))
        else:
            wanted = (ZERO, ZERO) if relation == "=" else NOT_NEGATIVE
        pending = [(root, wanted)]
        steps = 0
        while pending and (steps := steps + 1) < 100_000:
            expr, wanted = pending.pop()
            old = self.found[expr]
            if expr.variables and (wanted[0] > old[0] or wanted[1] < old[1]):
                new = self.found[expr] = self.known[expr] = interval.meet(old, wanted)
                operands = [self.found[one] for one in expr.operands]
                pending += zip(expr.operands, _preimages(expr, new, operands), strict=False)


def _preimages(expr: Expr, result: Interval, operands: list[Interval]) -> list[Interval]:
    """Ranges for the first operands, given the range of the result."""
    op = expr.op
    if op == "+":
        others = _all_but_each(operands, op, (ZERO, ZERO))
        return [interval.add(result, interval.negate(rest)) for rest in others]
    if op == "*":
        others = _all_but_each(operands, op, (ONE, ONE))
        return [_quotient(result, *pair) for pair in zip(others, operands, strict=True)]
    if op == "/":
        return [interval.multiply(result, operands[1]), _quotient(operands[0], result, operands[1])]
    if op == "^" and operands[1][0] == operands[1][1] != 0:
        exponent = operands[1][0]
        if exponent < 0:
            result = _quotient((ONE, ONE), result, interval.power(operands[0], (-exponent,) * 2))
        if exponent.denominator > 1:
            result = interval.meet(result, NOT_NEGATIVE)
        root = interval.odd_power(result, 1 / abs(exponent))
        return [root if exponent.numerator % 2 else _either_sign(root, operands[0])]
    if op in ("abs", "cosh"):
        size = result if op == "abs" else interval.function("acosh", result)
        return [_either_sign(size, operands[0])]
    if op in ("min", "max"):
        return [(result[0], INFINITY) if op == "min" else (-INFINITY, result[1])] * len(operands)
    return [interval.function(INVERSES[op], result)] if op in INVERSES else []


def _all_but_each(operands: list[Interval], op: str, unit: Interval) -> list[Interval]:
    combine = interval.add if op == "+" else interval.multiply
    if len(operands) == 2:
        return operands[::-1]
    before = accumulate(operands[:-1], combine, initial=unit)
    after = list(accumulate(operands[:0:-1], combine, initial=unit))[::-1]
    return list(map(combine, before, after))


def _quotient(result: Interval, factor: Interval, old: Interval) -> Interval:
    """The part of `old` that gives the result when multiplied by the factor."""
    if factor[0] > 0 or factor[1] < 0:
        return interval.multiply(result, interval.reciprocal(factor))
    if result[0] <= 0 <= result[1]:
        return old
    halves = [half for half in ((factor[0], ZERO), (ZERO, factor[1])) if any(half)]
    return _within([interval.multiply(result, interval.reciprocal(half)) for half in halves], old)


def _either_sign(size: Interval, old: Interval) -> Interval:
    size = interval.meet(size, NOT_NEGATIVE)
    return _within([size, interval.negate(size)], old)


def _within(parts: list[Interval], old: Interval) -> Interval:
    kept = []
    for part in parts:
        with suppress(Empty):
            kept.append(interval.meet(part, old))
    return interval.hull(kept)
