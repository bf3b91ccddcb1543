"""Leave out a row that the bounds imply."""

from __future__ import annotations

from typing import NamedTuple

from reformal.certificate import require
from reformal.certificate.rewriter import Rewriter
from reformal.certificate.steps.shared import stays_within


class Drop(NamedTuple):
    """A row that the bounds alone imply is left out."""

    row: int

    def apply(self, state: Rewriter) -> None:
        row = state.unguarded_row(self.row)
        require(
            stays_within(state, row.form, row.lower, row.upper), "the bounds do not imply a row"
        )
        state.remove_row(self.row)
