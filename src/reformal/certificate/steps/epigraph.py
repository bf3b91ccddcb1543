"""Remove a variable that the objective presses against a row or a bound."""

from __future__ import annotations

from collections.abc import Container, Iterator
from typing import NamedTuple

from reformal.certificate import require
from reformal.certificate.rewriter import Rewriter, Step
from reformal.certificate.steps.shared import eliminate, solved, stays_within
from reformal.model.system import (
    ZERO,
    Form,
    empty,
)


class Epigraph(NamedTuple):
    """The objective presses a variable against its only row, which so acts as an equality."""

    variable: int
    row: int

    def apply(self, state: Rewriter) -> None:
        row, cost = state.unguarded_row(self.row), state.costs.get(self.variable, ZERO)
        domain = state.linear_domain(self.variable)
        require(cost and state.occurrences[self.variable] == {self.row}, "not an epigraph")
        require(row.lower is None or row.upper is None, "an epigraph's row has one side")
        side = row.lower if (cost > 0) == (row.terms[self.variable] > 0) else row.upper
        form = solved(state, self.variable, row, side)

        own = (domain.lower, None) if cost > 0 else (None, domain.upper)
        require(stays_within(state, form, *own), "a bound may stop the variable before its row")
        eliminate(state, self.variable, self.row, form)
        state.liberties.projected = state.liberties.costed = True


class Settle(NamedTuple):
    """The objective presses a variable that is in no row against its bound."""

    variable: int

    def apply(self, state: Rewriter) -> None:
        limits, cost = state.linear_domain(self.variable).hull(), state.costs.get(self.variable)
        require(cost and not state.occurrences[self.variable] and not empty(*limits), "not pressed")
        best = limits[(cost or ZERO) < 0]
        require(best is not None, "the variable has no best value")
        state.replace(self.variable, Form({}, best or ZERO))
        del state.variables[self.variable]
        state.liberties.projected = state.liberties.costed = True


def epigraphs(state: Rewriter, kept: Container[int]) -> Iterator[Step]:
    for variable in list(state.costs):
        if variable not in kept and len(state.occurrences[variable]) == 1:
            yield Epigraph(variable, *state.occurrences[variable])
        elif variable not in kept and not state.occurrences[variable]:
            yield Settle(variable)
