"""Name a linear form."""

from __future__ import annotations

from typing import NamedTuple

from gmpy2 import mpq

from reformal.certificate import require
from reformal.certificate.rewriter import Rewriter
from reformal.certificate.steps.shared import integral, reinterpret
from reformal.model.system import (
    ONE,
    ZERO,
    Form,
    Terms,
)


class Define(NamedTuple):
    """A new variable equals a linear form."""

    terms: Terms
    constant: mpq

    def apply(self, state: Rewriter) -> None:
        require(self.terms and all(self.terms.values()), "a definition needs nonzero terms")
        require(self.terms.keys() <= state.variables.keys(), "a definition names a lost variable")
        form, meaning = Form(self.terms, self.constant), Form({}, self.constant)
        for variable, coefficient in self.terms.items():
            meaning = meaning.plus(coefficient, state.meaning(variable))
        variable = state.add_variable("", integral(state, form), meaning)
        reinterpret(state, variable, meaning)
        row = form.plus(-ONE, Form({variable: ONE})).between(ZERO, ZERO)
        state.add_row(row, state.variables[variable])
        liberties, ((source, scale), *others) = state.liberties, self.terms.items()
        if not others and source not in liberties.units and source not in liberties.defined:
            liberties.units[variable] = scale, self.constant
        # Only a plain sum, or a part of the objective, brings no number of its own.
        plain = all(abs(c) == 1 or c == state.costs.get(j) for j, c in self.terms.items())
        plain &= not self.constant and liberties.defined.isdisjoint(self.terms)
        liberties.moved |= not plain or variable in liberties.units
        liberties.defined.add(variable)
