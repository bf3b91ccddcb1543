"""Project out a variable."""

from __future__ import annotations

from collections.abc import Container, Iterator
from typing import NamedTuple

from reformal.certificate import require
from reformal.certificate.rewriter import Choose, Rewriter, Step
from reformal.certificate.steps.shared import solved
from reformal.model.system import (
    ONE,
    ZERO,
    Form,
    Row,
)

_MOST_GROWTH = 1000  # so that a short certificate cannot fill the memory


class Project(NamedTuple):
    """Fourier-Motzkin elimination of a variable that has no cost."""

    variable: int

    def apply(self, state: Rewriter) -> None:
        domain = state.linear_domain(self.variable)
        require(self.variable not in state.costs, "a projected variable has a cost")
        indices = sorted(state.occurrences[self.variable])
        rows = [state.plain_row(index) for index in indices]
        labels = [*(state.row_labels[index] for index in indices), state.variables[self.variable]]
        ends: dict[bool, list[tuple[Form, int]]] = {False: [], True: []}
        for place, row in enumerate([*rows, Row({self.variable: ONE}, *domain.hull())]):
            for side, upper in ((row.lower, False), (row.upper, True)):
                if side is not None:
                    end = solved(state, self.variable, row, side)
                    ends[upper == (row.terms[self.variable] > 0)].append((end, place))
        growth = len(ends[False]) * len(ends[True]) - len(ends[False]) - len(ends[True])
        require(growth <= _MOST_GROWTH, "a projection makes too many rows")
        for index in indices:
            state.remove_row(index)
        for floor, first in ends[False]:
            state.deadline.check()
            for ceiling, second in ends[True]:
                row = floor.plus(-ONE, ceiling).between(None, ZERO)
                if row.terms or not row.holds([]):
                    state.add_row(row, labels[min(first, second)])
        state.way_back.append(Choose(domain, rows))
        del state.variables[self.variable]
        state.liberties.projected = True


def projections(state: Rewriter, kept: Container[int], most_rows: int = 0) -> Iterator[Step]:
    """Variables without a cost whose elimination makes at most `most_rows` more rows."""
    for variable in list(state.variables):
        if variable in state.variables and not (variable in kept or variable in state.costs):
            lower, upper = state.domains[variable].hull()
            ends = [int(lower is not None), int(upper is not None)]
            for row in map(state.rows.__getitem__, state.occurrences[variable]):
                positive = row.terms.get(variable, 0) > 0
                ends[positive] += row.upper is not None
                ends[not positive] += row.lower is not None
            if ends[0] * ends[1] <= sum(ends) + most_rows:
                yield Project(variable)
