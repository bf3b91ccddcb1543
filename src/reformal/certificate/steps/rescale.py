"""Change the units or the origin of a variable."""

from __future__ import annotations

from typing import NamedTuple

from gmpy2 import mpq

from reformal.certificate import require
from reformal.certificate.rewriter import Rewriter
from reformal.certificate.steps.shared import reinterpret
from reformal.model.system import (
    Form,
    transformed,
)


class Rescale(NamedTuple):
    """A variable is replaced by `scale * variable + shift`."""

    variable: int
    scale: mpq
    shift: mpq

    def apply(self, state: Rewriter) -> None:
        domain = state.linear_domain(self.variable)
        changed = self.variable in state.liberties.units or self.variable in state.liberties.defined
        require(self.scale and not changed, "a bad change of units")
        if domain.integer:
            require(abs(self.scale) == 1 and self.shift.denominator == 1, "integers must stay so")
        state.replace(
            self.variable, Form({self.variable: 1 / self.scale}, -self.shift / self.scale)
        )
        lower, upper = transformed(domain.lower, domain.upper, self.scale, self.shift)
        state.domains[self.variable] = domain._replace(lower=lower, upper=upper)
        meaning = Form({}, self.shift).plus(self.scale, state.meaning(self.variable))
        reinterpret(state, self.variable, meaning)
        state.liberties.units[self.variable] = self.scale, self.shift
        state.liberties.moved = True
