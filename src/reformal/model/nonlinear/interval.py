"""Rigorous interval arithmetic: exact in rationals, and rounded outwards by MPFR elsewhere.

Each operation encloses its values at the points where it is defined, and raises `Empty` if there
are none. A lower end is never plus infinity, nor an upper end minus infinity.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, reduce
from typing import Any, cast

from gmpy2 import RoundDown, RoundUp, context, iroot, mpfr, mpq

from reformal.model.system import ONE, ZERO

Interval = tuple[mpq, mpq]
INFINITY = cast(mpq, mpfr("inf"))
EVERYTHING: Interval = -INFINITY, INFINITY
NOT_NEGATIVE: Interval = ZERO, INFINITY
_UNIT: Interval = -ONE, ONE
_BITS, _LONGEST_BITS, _LARGEST_EXACT_POWER = 120, 600, 64
_REMEMBERED = 4096  # splitting a box leaves most ends as they were
_DOWN, _UP = (
    context(precision=_BITS, round=way, emax=4096, emin=-4096) for way in (RoundDown, RoundUp)
)
PI: Interval = mpq(_DOWN.const_pi()), mpq(_UP.const_pi())
_INCREASING: dict[str, Interval] = {
    **dict.fromkeys(("exp", "atan", "sinh", "tanh", "asinh"), EVERYTHING),
    "log": NOT_NEGATIVE,
    "asin": _UNIT,
    "atanh": _UNIT,
    "acosh": (ONE, INFINITY),
}


class Empty(Exception):
    """There is no such point."""


def finite(end: mpq) -> bool:
    return type(end) is mpq


def _end(value: Any) -> mpq:
    return mpq(value) if value.is_finite() else cast(mpq, value)


def _rounded(name: str, end: mpq, way: Any) -> mpq:
    """An increasing function, rounded one way."""
    return _end(getattr(way, name)(mpfr(end, _BITS, way)))


def _trimmed(low: mpq, high: mpq) -> Interval:
    """Repeated products would otherwise double in length each time."""
    if finite(low) and (low.numerator * low.denominator).bit_length() > _LONGEST_BITS:
        low = _rounded("plus", low, _DOWN)
    if finite(high) and (high.numerator * high.denominator).bit_length() > _LONGEST_BITS:
        high = _rounded("plus", high, _UP)
    return low, high


def meet(a: Interval, b: Interval) -> Interval:
    low, high = max(a[0], b[0]), min(a[1], b[1])
    if low > high:
        raise Empty
    return low, high


def hull(parts: Iterable[Interval]) -> Interval:
    found = list(parts)
    if not found:
        raise Empty
    return min(low for low, _ in found), max(high for _, high in found)


def whole(a: Interval) -> Interval:
    low = mpq(math.ceil(a[0])) if finite(a[0]) else a[0]
    return meet((low, INFINITY), (-INFINITY, mpq(math.floor(a[1])) if finite(a[1]) else a[1]))


def middle(a: Interval) -> mpq:
    low, high = a
    if finite(low) and finite(high):
        return (low + high) / 2
    if low < 0 < high:
        return ZERO
    return 4 * low + 1 if finite(low) else 4 * high - 1


def add(a: Interval, b: Interval) -> Interval:
    return a[0] + b[0], a[1] + b[1]


def negate(a: Interval) -> Interval:
    return -a[1], -a[0]


def multiply(a: Interval, b: Interval) -> Interval:
    if a[0] > 0 and b[0] > 0:
        return _trimmed(a[0] * b[0], a[1] * b[1])
    corners = [x * y if x and y else ZERO for x in a for y in b]
    return _trimmed(min(corners), max(corners))


def reciprocal(a: Interval) -> Interval:
    low, high = a
    if low < 0 < high:
        return EVERYTHING
    if not low and not high:
        raise Empty
    least = (1 / high if finite(high) else ZERO) if high else -INFINITY
    return least, (1 / low if finite(low) else ZERO) if low else INFINITY


def magnitude(a: Interval) -> Interval:
    return max(a[0], -a[1], ZERO), max(-a[0], a[1])


def power(a: Interval, b: Interval) -> Interval:
    exponent = b[0]
    if exponent != b[1]:
        a = meet(a, NOT_NEGATIVE)
        if not a[1]:
            return ZERO, ONE if exponent <= 0 else ZERO
        return function("exp", multiply(b, function("log", a)))
    if exponent < 0:
        return reciprocal(power(a, negate(b)))
    if not exponent:
        return ONE, ONE
    if exponent.denominator > 1:
        a = meet(a, NOT_NEGATIVE)
    return odd_power(a if exponent.numerator % 2 else magnitude(a), exponent)


def odd_power(a: Interval, exponent: mpq) -> Interval:
    """A positive power of the magnitude, with the sign kept."""
    low = _raised(a[0], exponent)[0] if a[0] >= 0 else -_raised(-a[0], exponent)[1]
    high = _raised(a[1], exponent)[1] if a[1] >= 0 else -_raised(-a[1], exponent)[0]
    return _trimmed(low, high)


@lru_cache(_REMEMBERED)
def _raised(base: mpq, exponent: mpq) -> Interval:
    if not base or not finite(base):
        return base, base
    if max(exponent.numerator, exponent.denominator) <= _LARGEST_EXACT_POWER:
        top, exact = iroot(base.numerator, exponent.denominator)
        bottom, exact = iroot(base.denominator, exponent.denominator) if exact else (1, False)
        if exact:
            value = mpq(top, bottom) ** exponent.numerator
            return value, value
    return function("exp", multiply((exponent, exponent), function("log", (base, base))))


@lru_cache(_REMEMBERED)
def function(name: str, a: Interval) -> Interval:
    if name in _INCREASING:
        low, high = meet(a, _INCREASING[name])
        low, high = _rounded(name, low, _DOWN), _rounded(name, high, _UP)
        if low == INFINITY or high == -INFINITY:
            raise Empty
        return low, high
    if name == "abs":
        return magnitude(a)
    if name == "cosh":
        low, high = magnitude(a)
        return _rounded(name, low, _DOWN), _rounded(name, high, _UP)
    if name == "acos":
        low, high = meet(a, _UNIT)
        return _end(_DOWN.acos(mpfr(high, _BITS, _UP))), _end(_UP.acos(mpfr(low, _BITS, _DOWN)))
    if name == "tan":
        return multiply(_wave("sin", a), reciprocal(_wave("cos", a)))
    return _wave(name, a)


def _wave(name: str, a: Interval) -> Interval:
    """The values at the ends, and at each multiple of pi / 2 that may lie between them."""
    if a[1] - a[0] > 7:
        return _UNIT
    ends = mpfr(a[0], _BITS, _DOWN), mpfr(a[1], _BITS, _UP)
    first, last = multiply((_end(ends[0]), _end(ends[1])), reciprocal((PI[0] / 2, PI[1] / 2)))
    if last - first > 5:
        return _UNIT
    values = [mpq(getattr(way, name)(end)) for end in ends for way in (_DOWN, _UP)]
    peaks = (ZERO, ONE, ZERO, -ONE) if name == "sin" else (ONE, ZERO, -ONE, ZERO)
    values += [peaks[k % 4] for k in range(math.ceil(first), math.floor(last) + 1)]
    return min(values), max(values)


_COMBINED: dict[str, Callable[[Interval, Interval], Interval]] = {
    "+": add,
    "*": multiply,
    "/": lambda a, b: multiply(a, reciprocal(b)),
    "^": power,
    "min": lambda a, b: (min(a[0], b[0]), min(a[1], b[1])),
    "max": lambda a, b: (max(a[0], b[0]), max(a[1], b[1])),
}


def operation(op: str, operands: Sequence[Interval]) -> Interval:
    return reduce(_COMBINED[op], operands) if op in _COMBINED else function(op, operands[0])
