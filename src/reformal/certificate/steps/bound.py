"""A row of one variable as bounds."""

from __future__ import annotations

from typing import NamedTuple

from reformal.certificate import require
from reformal.certificate.rewriter import Rewriter
from reformal.model.system import (
    ZERO,
    Domain,
    intersected,
    transformed,
    whole,
)


class Bound(NamedTuple):
    """A row of one variable becomes bounds."""

    row: int

    def apply(self, state: Rewriter) -> None:
        row = state.plain_row(self.row)
        require(len(row.terms) == 1, "a bound has one variable")
        ((variable, coefficient),) = row.terms.items()
        domain = state.domains[variable]
        require(not domain.semi, "a semi-continuous variable's bounds do not apply to zero")
        limits = transformed(row.lower, row.upper, 1 / coefficient)
        if domain.integer and all((n or ZERO).denominator == 1 for n in (coefficient, *row[1:3])):
            limits = whole(*limits)  # a quotient of integers must not pass for a rounded number
        lower, upper = intersected((domain.lower, domain.upper), limits)
        state.domains[variable] = Domain(variable, lower, upper, domain.integer)
        if (lower, upper) != (domain.lower, domain.upper):
            state.variables[variable] = state.variables[variable][0], state.row_labels[self.row][1]
        state.remove_row(self.row)
