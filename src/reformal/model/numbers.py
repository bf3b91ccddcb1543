"""Arrays of exact numbers that cost no more than floats."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain

import numpy as np
from gmpy2 import mpq

from reformal.model.arrays import Bools, Floats, Indices, Objects

# No two decimals of this many digits round to the same float.
FLOAT_DIGITS = 15
_MOST_PLACES = 22  # 1e22 is the largest power of ten that a float holds exactly
_POWERS = np.array([float(10**k) for k in range(_MOST_PLACES + 1)])
_EXACT_POWERS = np.array([10**k for k in range(_MOST_PLACES + 1)], dtype=object)
_FLOAT_LIMIT = 10**FLOAT_DIGITS
_SHORT_SCALE, _SHORT_LIMIT = 10**7, mpq(10**8)  # together, decimals of at most 15 digits
_FEW = 500
_LARGEST, _SMALLEST = 1e305, 1e-305


def decimal_ratio(text: str) -> tuple[int, int]:
    """The numerator and denominator, not reduced, of a valid decimal such as `-1.5e3`."""
    whole, _, fraction = text.partition(".")
    if fraction.isdigit():
        return int(whole + fraction), _power_of_ten(len(fraction))
    digits, _, exponent = text.lower().partition("e")
    whole, _, fraction = digits.partition(".")
    numerator = int(whole + fraction)
    power = (int(exponent) if exponent and numerator else 0) - len(fraction)
    return (numerator * 10**power, 1) if power > 0 else (numerator, 10**-power)


@cache
def _power_of_ten(exponent: int) -> int:
    return int(10**exponent)


@lru_cache(maxsize=1 << 14)
def shortest_decimal(value: float) -> mpq:
    """The number that a finite float stands for."""
    return mpq(*decimal_ratio(repr(value)))


def approximate(value: mpq) -> float:
    """The nearest float, kept finite, and nonzero if the number is."""
    try:
        nearest = float(value)
    except OverflowError:
        nearest = _LARGEST
    if _SMALLEST < abs(nearest) < _LARGEST or not value:
        return nearest
    return math.copysign(_LARGEST if abs(nearest) > 1 else _SMALLEST, 1 if value > 0 else -1)


def _value(nearest: float, exact: str | mpq | None) -> mpq:
    if exact is None:
        return shortest_decimal(nearest)
    return mpq(*decimal_ratio(exact)) if isinstance(exact, str) else exact


def negated(exact: str | mpq | None) -> str | mpq | None:
    if isinstance(exact, str):
        return exact[1:] if exact[0] == "-" else "-" + exact.lstrip("+")
    return None if exact is None else -exact


class Numbers:
    """Exact rationals and infinities.

    Each is the shortest decimal of its entry in `floats`, unless `exact` holds its decimal text
    or its value. A float is zero or infinite only if the number is. Never changed once shared.
    """

    __slots__ = ("exact", "floats")

    def __init__(self, floats: Floats, exact: Objects | None = None) -> None:
        self.floats = floats
        self.exact = exact

    @staticmethod
    def full(count: int, value: float) -> Numbers:
        floats = np.empty(count)
        floats.fill(value)
        return Numbers(floats)

    @staticmethod
    def of(values: Sequence[mpq | None], missing: float = math.inf) -> Numbers:
        """From rationals; None becomes the infinity `missing`."""
        if len(values) > _FEW:
            # Rows share their number objects, so there are few distinct ones to convert.
            identities = np.fromiter(map(id, values), np.intp, len(values))
            _, firsts, places = np.unique(identities, return_index=True, return_inverse=True)
            if len(firsts) < len(values):
                return Numbers.of([values[index] for index in firsts.tolist()], missing)[places]
        floats = []
        exact = None
        for value in values:
            if value is None:
                floats.append(missing)
            elif _SHORT_SCALE % value.denominator or not -_SHORT_LIMIT < value < _SHORT_LIMIT:
                if exact is None:
                    exact = np.empty(len(values), object)
                exact[len(floats)] = value
                floats.append(approximate(value))
            else:
                floats.append(float(value))
        return Numbers(np.array(floats, np.float64), exact)

    @staticmethod
    def join(parts: Sequence[Numbers]) -> Numbers:
        floats = np.concatenate([part.floats for part in parts])
        if all(part.exact is None for part in parts):
            return Numbers(floats)
        return Numbers(floats, np.concatenate([part._exact_entries() for part in parts]))

    def __len__(self) -> int:
        return len(self.floats)

    def __getitem__(self, which: Indices | Bools | slice) -> Numbers:
        return Numbers(self.floats[which], None if self.exact is None else self.exact[which])

    def __setitem__(self, which: Indices | Bools | slice, values: Numbers) -> None:
        self.floats[which] = values.floats
        if self.exact is not None or values.exact is not None:
            self.exact = self._exact_entries()
            self.exact[which] = values.exact

    def __neg__(self) -> Numbers:
        if self.exact is None:
            return Numbers(0.0 - self.floats)
        exact = np.fromiter(map(negated, self.exact.tolist()), object, len(self))
        return Numbers(0.0 - self.floats, exact)

    def _exact_entries(self) -> Objects:
        return np.empty(len(self.floats), object) if self.exact is None else self.exact

    def alike(self, mine: Indices | slice, other: Numbers, theirs: Indices | slice) -> Bools:
        """Where some of these numbers and of the other's are written alike, and so are equal."""
        same: Bools = self.floats[mine] == other.floats[theirs]
        if self.exact is not None or other.exact is not None:
            doubtful = same.nonzero()[0]
            first, second = self._exact_at(mine, doubtful), other._exact_at(theirs, doubtful)
            long = first.astype(bool)
            agree = long == second.astype(bool)
            long &= agree
            agree[long] = first[long] == second[long]
            same[doubtful] = agree
        return same

    def _exact_at(self, which: Indices | slice, among: Indices) -> Objects:
        if self.exact is None:
            return np.empty(len(among), object)
        return self.exact[which][among] if isinstance(which, slice) else self.exact[which[among]]

    def at(self, index: int) -> mpq:
        """One finite number."""
        return _value(self.floats.item(index), None if self.exact is None else self.exact[index])

    def values(self) -> list[mpq]:
        """All the numbers, which must be finite."""
        if self.exact is None and len(self) > _FEW:
            distinct, places = np.unique(self.floats, return_inverse=True)
            table = list(map(mpq, *Numbers(distinct).ratios()))
            return list(map(table.__getitem__, places.tolist()))
        if self.exact is None:
            return list(map(shortest_decimal, self.floats.tolist()))
        if len(self) > _FEW:
            return list(map(mpq, *self.ratios()))
        return list(map(_value, self.floats.tolist(), self.exact.tolist()))

    def limits(self) -> list[mpq | None]:
        """All the numbers, with None for an infinity."""
        pairs = zip(self.floats.tolist(), self._exact_entries().tolist(), strict=True)
        return [None if math.isinf(near) else _value(near, exact) for near, exact in pairs]

    def ratios(self) -> tuple[Objects, Objects]:
        """Numerators and positive denominators as Python integers, for finite numbers."""
        floats = self.floats
        magnitude = np.log10(np.abs(floats) + 1e-300)
        places = np.minimum(np.maximum(FLOAT_DIGITS - magnitude, 0), _MOST_PLACES).astype(np.intp)
        powers = _POWERS[places]
        digits = np.rint(floats * powers)
        # A short decimal that rounds to the float is its shortest decimal.
        others = (digits / powers != floats) | (np.abs(digits) > _FLOAT_LIMIT)
        if self.exact is not None:
            others |= self.exact.astype(bool)
        digits[others] = 0
        numerators, denominators = digits.astype(np.int64).astype(object), _EXACT_POWERS[places]
        if len(long := others.nonzero()[0]):
            numerators[long], denominators[long] = self[long]._long_ratios()
        return numerators, denominators

    def _long_ratios(self) -> tuple[Objects, Objects]:
        entries = zip(self.floats.tolist(), self._exact_entries().tolist(), strict=True)
        written = [repr(nearest) if exact is None else exact for nearest, exact in entries]
        ratios = [
            decimal_ratio(one)
            if isinstance(one, str)
            else (int(one.numerator), int(one.denominator))
            for one in written
        ]
        table = np.fromiter(chain.from_iterable(ratios), object, 2 * len(ratios))
        return table[::2], table[1::2]
