"""The distinct numbers of a file. The parser passes their indices, and each is converted once."""

from __future__ import annotations

import math
from array import array

import numpy as np
from gmpy2 import mpq

from reformal.model.numbers import Numbers, approximate, decimal_ratio, negated, shortest_decimal
from reformal.read.numbers import INFINITE

# Small whole numbers are most of a small model's, so every table starts with them, in order.
PRESET = 101
ZERO, ONE = 0, 1
MINUS_ONE, PLUS_INFINITY, MINUS_INFINITY = range(PRESET, PRESET + 3)
_FIRST_FLOATS = array("d", [*range(PRESET), -1, math.inf, -math.inf])
INFINITIES = (PLUS_INFINITY, MINUS_INFINITY)


class NumberTable:
    """As in `Numbers`, each is the shortest decimal of its float unless `exact` has it."""

    def __init__(self) -> None:
        self.floats = _FIRST_FLOATS[:]
        self.exact: dict[int, str | mpq] = {}
        self.exponents: dict[int, str] = {}  # the text of those written like 3e1
        self.has_huge = False  # whether any, as a limit, would be infinite
        self._negatives = {ONE: MINUS_ONE, PLUS_INFINITY: MINUS_INFINITY}
        self._negatives[MINUS_INFINITY] = PLUS_INFINITY
        self._halves: dict[int, int] = {}

    def add(self, nearest: float, exact: str | mpq | None) -> int:
        number = len(self.floats)
        self.floats.append(nearest + 0.0)  # no negative zero
        if exact is not None and nearest:
            self.exact[number] = exact
        if abs(nearest) >= INFINITE:
            self.has_huge = True
        return number

    def extend(self, numbers: Numbers) -> int:
        """Add finite numbers, and return the index of the first."""
        first = len(self.floats)
        self.floats.frombytes(numbers.floats.tobytes())
        if numbers.exact is not None:
            long = numbers.exact.nonzero()[0]
            self.exact.update(zip((long + first).tolist(), numbers.exact[long], strict=True))
        self.has_huge |= bool((np.abs(numbers.floats) >= INFINITE).any())
        return first

    def add_value(self, value: mpq) -> int:
        nearest = approximate(value)
        return self.add(nearest, None if shortest_decimal(nearest) == value else value)

    def value(self, number: int) -> mpq:
        """A finite number."""
        exact = self.exact.get(number)
        if exact is None:
            return shortest_decimal(self.floats[number])
        return mpq(*decimal_ratio(exact)) if isinstance(exact, str) else exact

    def compare(self, number: int, integer: int) -> int:
        """The sign of a number less a small integer."""
        value = self.value(number) if number in self.exact else self.floats[number]
        return (value > integer) - (value < integer)

    def negative(self, number: int) -> int:
        result = self._negatives.get(number)
        if result is None:
            exact = negated(self.exact.get(number))
            result = self._negatives[number] = self.add(-self.floats[number], exact)
            if number in self.exponents:
                self.exponents[result] = self.exponents[number]
        return result

    def half(self, number: int) -> int:
        if number not in self._halves:
            self._halves[number] = self.add_value(self.value(number) / 2)
        return self._halves[number]

    def finish(self) -> Numbers:
        floats = np.frombuffer(self.floats)
        if not self.exact:
            return Numbers(floats)
        exact, count = np.empty(len(floats), object), len(self.exact)
        values = np.fromiter(self.exact.values(), object, count)
        exact[np.fromiter(self.exact, np.intp, count)] = values
        return Numbers(floats, exact)
