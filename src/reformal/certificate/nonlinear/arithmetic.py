"""The arithmetic of coefficients: exact, or forgiving the rounding of a model's long numbers."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Mapping

from gmpy2 import mpq

from reformal.certificate.statement import LARGE
from reformal.model.nonlinear.expression import limited
from reformal.model.nonlinear.ranges import may_be_rounded
from reformal.model.numbers import approximate
from reformal.model.system import ZERO

_Doubt = Mapping[int, float]  # how far each source of rounding may move a number
_NO_DOUBT: _Doubt = {}
FLOAT_NOISE = 1e-15
_WIDEST = 1e140  # doubts are floats, so their products must neither overflow nor vanish
_MOST_SOURCES = 50
_CHANCE = 1e-5  # that a number is this close to so simple a fraction by accident


def simplest(low: mpq, high: mpq) -> mpq:
    """The fraction with the least denominator in an interval, by continued fractions."""
    if low <= 0 <= high:
        return ZERO
    if high < 0:
        return -simplest(-high, -low)
    wholes = []
    while (first := -(-low.numerator // low.denominator)) > high:
        wholes.append(first - 1)
        low, high = 1 / (high - first + 1), 1 / (low - first + 1)
    value = mpq(first)
    for whole in reversed(wholes):
        value = whole + 1 / value
    return value


class Exact:
    tolerance = largest = 0.0

    def read(self, value: mpq) -> mpq:
        return value

    def add(self, a: mpq, b: mpq) -> mpq:
        return a + b

    def multiply(self, a: mpq, b: mpq) -> mpq:
        return limited(a * b)

    def divide(self, a: mpq, b: mpq) -> mpq:
        return a / b

    def doubt(self, value: mpq) -> float:
        """How far rounding may have moved the number."""
        return 0.0

    def settle(self, value: mpq, doubt: float) -> mpq:
        return value


def _combined(first: float, a: _Doubt, second: float, b: _Doubt) -> _Doubt:
    found = {source: first * share for source, share in a.items()}
    for source, share in b.items():
        found[source] = found.get(source, 0.0) + second * share
    return found


def _size(doubt: _Doubt) -> float:
    return sum(map(abs, doubt.values()))


class Rounded(Exact):
    """Each long number of a model is in doubt by the tolerance, and so is what comes of it.

    A number becomes zero, a simple fraction or a number seen before, if the doubts cover the gap.
    Doubts that come from one long number cancel, so `c^2 - 100` never passes for `c^2 - 400`.
    """

    def __init__(self, tolerance: float) -> None:
        self.tolerance = tolerance
        self.largest = 0.0  # the relative change to the model's numbers that the worst gap needs
        self.doubts: dict[mpq, _Doubt] = {}  # of positive numbers
        self.sizes: list[float] = []
        self.seen: list[mpq] = []  # in the order of `sizes`

    def _of(self, value: mpq) -> _Doubt:
        return self.doubts.get(abs(value), _NO_DOUBT)

    def doubt(self, value: mpq) -> float:
        return _size(self._of(value))

    def read(self, value: mpq) -> mpq:
        long = may_be_rounded(value, self.tolerance)
        return self.settle(value, self.tolerance * abs(approximate(value)) if long else 0.0)

    def settle(self, value: mpq, doubt: float) -> mpq:
        sources = {len(self.seen): doubt} if doubt else _NO_DOUBT
        return self._settled(value, self._capped(value, sources))

    def _capped(self, value: mpq, doubt: _Doubt) -> _Doubt:
        """A large number, whether written or worked out, must not hide a small one added to it."""
        most = max(self.tolerance * LARGE, FLOAT_NOISE * abs(approximate(value)))
        return doubt if _size(doubt) <= most else _combined(most / _size(doubt), doubt, 0, {})

    def add(self, a: mpq, b: mpq) -> mpq:
        value = a + b
        first, second = (1.0 if (one > 0) == (value > 0) else -1.0 for one in (a, b))
        return self._settled(value, _combined(first, self._of(a), second, self._of(b)))

    def multiply(self, a: mpq, b: mpq) -> mpq:
        return self._scaled(a * b, a, b, 1)

    def divide(self, a: mpq, b: mpq) -> mpq:
        return self._scaled(a / b, a, b, -1)

    def _scaled(self, value: mpq, a: mpq, b: mpq, exponent: int) -> mpq:
        ours, theirs = self._of(a), self._of(b)
        if not value or not (ours or theirs) or abs(value) in self.doubts:
            return self._settled(value, _NO_DOUBT)
        first, second = (abs(approximate(value / one)) for one in (a, b))
        doubt = _combined(first, ours, exponent * second, theirs)
        return self._settled(value, self._capped(value, doubt)) or value

    def _settled(self, value: mpq, doubt: _Doubt) -> mpq:
        size = abs(value)
        if not size or size in self.doubts:
            return value
        nearest, radius = approximate(size), _size(doubt)
        if not (1 / _WIDEST < nearest < _WIDEST and radius < _WIDEST):
            raise OverflowError
        if radius >= nearest:
            return self._moved(value, ZERO, radius)
        if radius:
            simple = simplest(size - mpq(radius), size + mpq(radius))
            if simple.numerator * simple.denominator < max(100, _CHANCE * nearest / radius):
                return self._moved(value, simple, radius)
        place = bisect_left(self.sizes, nearest)
        for other in self.seen[max(0, place - 1) : place + 1] if radius or size % 1 else ():
            apart = _size(_combined(1.0, doubt, -1.0, self.doubts[other]))
            if abs(other - size) <= apart:
                return self._moved(value, other, apart)
        self.doubts[size] = doubt if len(doubt) <= _MOST_SOURCES else {len(self.seen): radius}
        self.sizes.insert(place, nearest)
        self.seen.insert(place, size)
        return value

    def _moved(self, value: mpq, size: mpq, doubt: float) -> mpq:
        gap = approximate(abs(abs(value) - size))
        self.largest = max(self.largest, self.tolerance * gap / doubt)
        return size if value > 0 else -size
