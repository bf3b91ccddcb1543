"""Undo the rounding of a row that was scaled in floating point."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

from gmpy2 import mpq

from reformal.certificate import require
from reformal.certificate.rewriter import Rewriter
from reformal.certificate.statement import is_long

_LARGEST_DENOMINATOR = 10**4


def snapped(value: mpq, tolerance: float | mpq) -> mpq:
    """The simple fraction that a ratio of rounded numbers stands for, or else the ratio itself."""
    exact = Fraction(int(value.numerator), int(value.denominator))
    simple = mpq(*exact.limit_denominator(_LARGEST_DENOMINATOR).as_integer_ratio())
    return simple if abs(simple - value) <= mpq(tolerance) * abs(value) else value


class Round(NamedTuple):
    """A row's long fractions become simple multiples of one of its numbers."""

    row: int
    tolerance: mpq

    def apply(self, state: Rewriter) -> None:
        row = state.written_row(self.row)
        require(mpq(1, 10**300) < self.tolerance < 1, "the tolerance is out of range")
        tolerance = float(self.tolerance)
        numbers = [
            value for value in (*row.terms.values(), row.lower, row.upper) if value is not None
        ]
        unit = min((abs(n) for n in numbers if n), key=lambda n: (is_long(n, tolerance), n))
        ratios = {
            value: (
                snapped(value / unit, self.tolerance) if is_long(value, tolerance) else value / unit
            )
            for value in numbers
        }
        change = max(abs(new * unit / old - 1) for old, new in ratios.items() if old)
        require(change, "there is nothing to round")
        state.note_rounding(self.row, self.row, max(float(change), 1e-300), self.tolerance)
        # Short numbers stay as written: two integers, once divided, could pass for rounding.
        scale = 1 if is_long(unit, tolerance) else unit
        lower, upper = (None if side is None else scale * ratios[side] for side in row[1:3])
        terms = {variable: scale * ratios[value] for variable, value in row.terms.items()}
        state.set_row(self.row, row._replace(terms=terms, lower=lower, upper=upper))
