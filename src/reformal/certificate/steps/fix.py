"""Replace a fixed variable by its value."""

from __future__ import annotations

from typing import NamedTuple

from reformal.certificate import require
from reformal.certificate.rewriter import Rewriter
from reformal.model.system import (
    ZERO,
    Form,
)


class Fix(NamedTuple):
    """A variable with one possible value becomes that number."""

    variable: int

    def apply(self, state: Rewriter) -> None:
        lower, upper = state.linear_domain(self.variable).hull()
        require(lower is not None and lower == upper, "a variable is not fixed")
        state.replace(self.variable, Form({}, lower or ZERO))
        del state.variables[self.variable]
