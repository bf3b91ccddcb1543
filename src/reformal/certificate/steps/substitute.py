"""Solve an equality for a variable."""

from __future__ import annotations

from collections.abc import Container, Iterator
from typing import NamedTuple

from reformal.certificate import require
from reformal.certificate.rewriter import Rewriter, Step
from reformal.certificate.steps.shared import eliminate, solved


class Substitute(NamedTuple):
    """An equality is solved for a variable, whose bounds then become a row."""

    variable: int
    row: int

    def apply(self, state: Rewriter) -> None:
        row = state.unguarded_row(self.row)
        require(row.equality, "only an equality can be substituted")
        eliminate(state, self.variable, self.row, solved(state, self.variable, row, row.lower))


def substitutions(state: Rewriter, kept: Container[int]) -> Iterator[Step]:
    """Within each equality, free and rarely used variables come first."""
    for index in list(state.rows):
        row = state.rows.get(index)
        if row is not None and row.equality:
            ranked = sorted(
                (state.domains[j].hull() != (None, None), len(state.occurrences[j]), abs(c) != 1, j)
                for j, c in row.terms.items()
                if j not in kept
            )
            yield from (Substitute(entry[-1], index) for entry in ranked)
