"""Leave out a row that the other rows imply."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from reformal.certificate import require
from reformal.certificate.implication import Tree, implies
from reformal.certificate.rewriter import Rewriter


class Implied(NamedTuple):
    """A row that the others imply is left out. Each side has a tree, which counts only those."""

    row: int
    trees: Sequence[Tree]

    def apply(self, state: Rewriter) -> None:
        sides, others = (
            list(state.plain_row(self.row).as_upper_limits()),
            state.system(without=self.row),
        )
        require(len(sides) == len(self.trees), "a side of a row has no proof")
        for side, tree in zip(sides, self.trees, strict=True):
            require(
                implies(others, side, tree, state.deadline), "the other rows do not imply a row"
            )
        state.remove_row(self.row)
