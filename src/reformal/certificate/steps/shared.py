"""What several rewrites need."""

from __future__ import annotations

from reformal.certificate import require
from reformal.certificate.reach import reach
from reformal.certificate.rewriter import Rewriter
from reformal.model.system import (
    ZERO,
    Form,
    Limit,
    Row,
    intersected,
    transformed,
)
from reformal.model.text import expression


def stays_within(state: Rewriter, form: Form, lower: Limit, upper: Limit) -> bool:
    if lower is None and upper is None:
        return True
    limits = reach(form, state.domains, state.deadline)
    return intersected(limits, (lower, upper)) == limits


def integral(state: Rewriter, form: Form) -> bool:
    return (
        not form.products
        and form.constant.denominator == 1
        and all(
            value.denominator == 1 and state.domains[variable].integer
            for variable, value in form.terms.items()
        )
    )


def solved(state: Rewriter, variable: int, row: Row, side: Limit) -> Form:
    """The variable's value when the row is at this side."""
    domain = state.linear_domain(variable)
    require(side is not None and variable in row.terms, "the row does not hold the variable")
    factor = -1 / row.terms[variable]
    terms = {other: factor * value for other, value in row.terms.items() if other != variable}
    form = Form(terms, -factor * (side or ZERO))
    if row.products:
        require(len(state.occurrences[variable]) == 1, "products may move only to the objective")
        form = form._replace(
            products={pair: factor * value for pair, value in row.products.items()}
        )
    require(not domain.integer or integral(state, form), "the value might not be an integer")
    return form


def eliminate(state: Rewriter, variable: int, index: int, form: Form) -> None:
    lower, upper = state.domains[variable].hull()
    if lower is None and upper is None:
        state.remove_row(index)
    else:
        # The row keeps its other terms, so a slack's row becomes the inequality it stood for.
        row = state.rows[index]
        terms = dict(row.terms)
        factor = -terms.pop(variable)
        limits = transformed(lower, upper, factor, -factor * form.constant)
        state.rows[index] = Row(terms, *limits, row.products)
        state.occurrences[variable].discard(index)
    state.replace(variable, form)
    del state.variables[variable]


def reinterpret(state: Rewriter, variable: int, meaning: Form) -> None:
    state.meanings[variable] = meaning
    name = f"({expression(meaning, state.original.variables.names)})"
    state.variables[variable] = name, state.variables[variable][1]
