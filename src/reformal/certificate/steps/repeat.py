"""Leave out a row that repeats another but for rounding, which could make the two contradict."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from gmpy2 import mpq

from reformal.certificate import require
from reformal.certificate.proportion import relative_changes
from reformal.certificate.rewriter import Rewriter
from reformal.model.numbers import Numbers, approximate
from reformal.model.system import Row


class Repeat(NamedTuple):
    """The row is a multiple of the other, once each of its numbers has changed a little."""

    row: int
    other: int
    tolerance: mpq

    def apply(self, state: Rewriter) -> None:
        row, other = map(state.written_row, self[:2])
        require(self.row != self.other and row.terms.keys() == other.terms.keys(), "no repeat")
        order = sorted(row.terms)
        flipped = (row.terms[order[0]] > 0) != (other.terms[order[0]] > 0)
        sides = (other.upper, other.lower) if flipped else (other.lower, other.upper)
        require(
            (row.lower is None, row.upper is None) == tuple(s is None for s in sides), "no repeat"
        )

        def numbers(one: Row) -> Numbers:
            limits = row[1:3] if one is row else sides
            return Numbers.of([*map(one.terms.get, order), *(n for n in limits if n is not None)])

        ours, theirs = numbers(row), numbers(other)
        pivots = np.zeros(len(ours), np.intp)
        change = float(
            relative_changes(
                ours, theirs, pivots, approximate(self.tolerance), state.deadline
            ).max()
        )
        require(0 < change < 1, "no repeat")
        state.note_rounding(self.row, self.other, change, self.tolerance)
        state.remove_row(self.row)
