"""Linearise a product with a binary."""

from __future__ import annotations

from typing import NamedTuple

from reformal.certificate import require
from reformal.certificate.rewriter import Rewriter
from reformal.certificate.steps.shared import reinterpret
from reformal.model.system import (
    ONE,
    ZERO,
    Form,
    add_multiple,
)


class Linearise(NamedTuple):
    """A binary times a bounded variable becomes a new variable, held by McCormick's rows."""

    binary: int
    other: int

    def apply(self, state: Rewriter) -> None:
        require({*self} <= state.variables.keys() - state.meanings.keys(), "not a product")
        switch, (lower, upper) = state.domains[self.binary], state.domains[self.other].hull()
        require(switch.integer and switch.hull() == (ZERO, ONE), "a factor is not binary")
        require(lower is not None and upper is not None, "a factor is not bounded")
        assert lower is not None and upper is not None
        pair = (min(self), max(self))
        product = Form({self.binary: ONE})
        if self.binary != self.other:
            meaning = Form({}, ZERO, {pair: ONE})
            variable = state.add_variable("", state.domains[self.other].integer, meaning)
            reinterpret(state, variable, meaning)
            product, binary, other = (Form({j: ONE}) for j in (variable, *self))
            rest = Form({}, ONE).plus(-ONE, binary)
            for part, weight in ((product, binary), (other.plus(-ONE, product), rest)):
                state.add_row(
                    part.plus(-lower, weight).between(ZERO, None), state.variables[variable]
                )
                state.add_row(
                    part.plus(-upper, weight).between(None, ZERO), state.variables[variable]
                )
        for index in state.occurrences[self.binary] & state.occurrences[self.other]:
            row = state.rows[index]
            if pair in row.products:
                form = row.form.plus(
                    row.products[pair], product.plus(-ONE, Form({}, ZERO, {pair: ONE}))
                )
                state.set_row(index, row._replace(terms=form.terms, products=form.products))
        if cost := state.cost_products.pop(pair, None):
            add_multiple(state.costs, cost, product.terms)
