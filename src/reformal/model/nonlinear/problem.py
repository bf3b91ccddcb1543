"""A model as conditions on expressions, among them that each expression is defined."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from gmpy2 import mpq

from reformal.deadline import Deadline
from reformal.model import text
from reformal.model.convert import to_system
from reformal.model.formulas import OBJECTIVE
from reformal.model.model import Model, row_name
from reformal.model.nonlinear.expression import (
    Expr,
    Substitution,
    apply,
    number,
    total,
    variable,
    walk,
)
from reformal.model.nonlinear.text import written
from reformal.model.special import General, Sos, special_name
from reformal.model.system import ONE, ZERO, Form, Limit, Row, System

Relation = Literal[">=", ">", "=", "!=", "integer"]


class Condition(NamedTuple):
    """The expression stands in this relation to zero, or is an integer."""

    expr: Expr
    relation: Relation

    def under(self, substitution: Substitution) -> Condition:
        return Condition(substitution(self.expr), self.relation)


class Constraint(NamedTuple):
    name: str
    line: int
    text: str
    body: Expr  # whose value a report shows
    domain: Sequence[Condition]  # inner ones first: each is defined where the earlier ones hold
    limits: Sequence[Condition]

    @property
    def conditions(self) -> list[Condition]:
        return [*self.domain, *self.limits]

    def under(self, substitution: Substitution) -> Constraint:
        """The caller answers for the domain of what is put in."""
        domain, limits = ([c.under(substitution) for c in one] for one in self[4:])
        return self._replace(body=substitution(self.body), domain=domain, limits=limits)


class Problem(NamedTuple):
    """Bounds come first among the constraints, and the objective's domain last."""

    variables: Sequence[int]
    constraints: Sequence[Constraint]
    objective: Expr  # to be minimised

    @property
    def conditions(self) -> list[Condition]:
        return list(dict.fromkeys(c for one in self.constraints for c in one.conditions))

    @property
    def integers(self) -> set[int]:
        return integers_of(self.conditions)

    def below(self, level: mpq) -> Problem:
        """Only the points whose objective is at most this."""
        *rows, last = self.constraints
        limits = [Condition(-self.objective + level, ">=")]
        return self._replace(constraints=[*rows, last._replace(limits=limits)])

    def under(self, substitution: Substitution, variables: Sequence[int]) -> Problem:
        constraints = [one.under(substitution) for one in self.constraints]
        return Problem(variables, constraints, substitution(self.objective))


def integers_of(conditions: Iterable[Condition]) -> set[int]:
    return {e.index for e, relation in conditions if relation == "integer" and e.op == "variable"}


def domain(*roots: Expr) -> list[Condition]:
    """What makes the expressions defined, inner parts first."""
    return list(dict.fromkeys(c for expr in walk(roots) for c in _own_domain(expr)))


def _own_domain(expr: Expr) -> list[Condition]:
    if not expr.operands:
        return []
    op, first, last = expr.op, expr.operands[0], expr.operands[-1]
    if op == "^" and last.op == "number":
        if last.value.denominator == 1:
            return [Condition(first, "!=")] if last.value < 0 else []
        return [Condition(first, ">" if last.value < 0 else ">=")]
    if op in ("log", "^"):
        return [Condition(first, ">")]
    if op in ("/", "tan"):
        return [Condition(last if op == "/" else apply("cos", first), "!=")]
    if op in ("asin", "acos", "atanh"):
        return [Condition(side + 1, ">" if op == "atanh" else ">=") for side in (first, -first)]
    return [Condition(first - 1, ">=")] if op == "acosh" else []


def between(body: Expr, lower: Limit, upper: Limit) -> list[Condition]:
    if lower is not None and lower == upper:
        return [Condition(body - lower, "=")]
    sides = [None if lower is None else body - lower, None if upper is None else -body + upper]
    return [Condition(side, ">=") for side in sides if side is not None]


def _either(*cases: Sequence[Condition]) -> list[Condition]:
    """All the conditions of some case hold. Their relations are `>=` and `=`."""

    def least(case: Sequence[Condition]) -> Expr:
        sides = [s for e, relation in case for s in ((e, -e) if relation == "=" else (e,))]
        return apply("min", *sides)

    return [Condition(apply("max", *map(least, cases)), ">=")] if all(cases) else []


def problem_of(model: Model, first: int, deadline: Deadline) -> Problem:
    """The model with its variables numbered from `first`."""
    exact, names = to_system(model, deadline), model.variables.names
    places = range(first, first + len(names))
    x, named = list(map(variable, places)), dict(zip(places, names, strict=True))
    added = _formulas(model, x, deadline)

    def body(form: Form, row: int) -> Expr:
        parts = [x[j] * value for j, value in form.terms.items()]
        parts += [(x[i] ** 2 if i == j else x[i] * x[j]) * v for (i, j), v in form.products.items()]
        return total([*added.get(row, ()), *parts, number(form.constant)])

    constraints = []
    for one, line in zip(exact.domains, model.variables.lines.tolist(), strict=True):
        own = x[one.variable]
        limits = between(own, one.lower, one.upper)
        limits = _either(limits, [Condition(own, "=")]) if one.semi else limits
        limits += [Condition(own, "integer")] * one.integer
        if limits:
            shown = text.constraint(one, names)
            constraints.append(Constraint(names[one.variable], line, shown, own, (), limits))
    for index, row in enumerate(exact.rows):
        deadline.check()
        value = body(row.form, index)
        limits = between(value, row.lower, row.upper)
        if not (row.guard or index in added) and (j := _made_binary(row, exact)) is not None:
            limits = [*between(x[j], ZERO, ONE), Condition(x[j], "integer")]
        shown = text.limited(written(value, named), row.lower, row.upper)
        if guard := row.guard:
            limits = _either(limits, [Condition(x[guard.variable] - (1 - guard.value), "=")])
            shown = f"{names[guard.variable]} = {guard.value} -> {shown}"
        name, line = row_name(model, index), model.rows.lines.item(index)
        constraints.append(Constraint(name, line, shown, value, domain(value), limits))
    for special in exact.special:
        name, shown = special_name(special), text.constraint(special, names)
        value, limits = x[special.members[0]], list(_special(special, x))
        constraints.append(Constraint(name, special.line, shown, value, (), limits))
    maximize = model.objective.maximize
    value = body(exact.objective.times(-ONE) if maximize else exact.objective, OBJECTIVE)
    shown = f"{'maximize' if maximize else 'minimize'} {written(value, named)}"
    constraints.append(
        Constraint("objective", model.objective.line, shown, value, domain(value), ())
    )
    return Problem(places, constraints, -value if maximize else value)


def _made_binary(row: Row, exact: System) -> int | None:
    """The variable b of a row `b (1 - b) = 0`, or of `b (1 - b) <= 0` with b from 0 to 1."""
    form = row.form
    for (i, j), weight in form.products.items() if len(form.products) == 1 else ():
        near, far = (row.lower, row.upper)[:: 1 if weight > 0 else -1]
        if i == j and form.terms == {j: -weight} and near == form.constant:
            own = exact.domains[j]
            return j if far == near or (far, own.lower, own.upper) == (None, ZERO, ONE) else None
    return None


def _formulas(model: Model, x: Sequence[Expr], deadline: Deadline) -> Mapping[int, list[Expr]]:
    if model.formulas is None:
        return {}
    built: list[Expr] = []
    for op, operands, value in model.formulas.nodes:
        deadline.check()
        if value is not None:
            built.append(number(value))
        elif op == "variable":
            built.append(x[operands[0]])
        else:
            built.append(apply(op, *(built[place] for place in operands)))
    return {row: [built[place]] for row, place in model.formulas.added.items()}


def _special(special: Sos | General, x: Sequence[Expr]) -> Iterator[Condition]:
    members = [x[j] for j in special.members]
    if isinstance(special, Sos):
        for place, member in enumerate(members[: -special.width]):
            later = apply("max", *(apply("abs", one) for one in members[place + special.width :]))
            yield Condition(-apply("min", apply("abs", member), later), ">=")
        return
    result, *operands = members
    if special.kind == "pwl":
        yield from _either(
            *(
                [Condition(result - operands[0] * slope - level, "="), *between(operands[0], *ends)]
                for slope, level, *ends in special.segments()
            )
        )
    else:
        op = "abs" if special.kind == "abs" else "min" if special.least else "max"
        yield Condition(result - apply(op, *operands, *map(number, special.constants)), "=")
