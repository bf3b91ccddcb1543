"""One instance of a formulation, on data whose numbers may be symbolic."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from types import SimpleNamespace
from typing import Any, NamedTuple, cast

from gmpy2 import mpq

from reformal.deadline import Deadline
from reformal.model.convert import to_model
from reformal.model.indexed.arithmetic import Truth
from reformal.model.indexed.evaluate import Evaluator, at_line
from reformal.model.indexed.expressions import (
    Apply,
    Expression,
    Fold,
    Variable,
    When,
    bound_by,
    has_variable,
)
from reformal.model.indexed.form import Change, Data, Family, Formulation, RowFamily
from reformal.model.indexed.values import (
    NUMBERS,
    Condition,
    Scope,
    Symbols,
    TooLarge,
    Undefined,
    Unsupported,
    is_symbolic,
)
from reformal.model.model import Guard, Model, Objective
from reformal.model.numbers import Numbers
from reformal.model.system import Domain, Form, Row, System

Index = tuple[Any, ...]
Polynomial = dict[tuple[int, ...], Any]  # from sorted columns to their product's coefficient
MOST_MEMBERS = 200_000
NO_BOUND = 10**20  # as for Gurobi


class Column(NamedTuple):
    family: str
    index: Index  # type: ignore[assignment]
    name: str


class Origin(NamedTuple):
    """The index has the values of the names that the family's clauses bind."""

    family: int
    index: Index  # type: ignore[assignment]


@dataclass(frozen=True)
class Unrolled:
    formulation: Formulation
    system: System
    variables: Sequence[Column]
    rows: Sequence[Origin]
    conditions: Mapping[int, Any]
    guards: frozenset[tuple[When, bool]]

    @property
    def maximize(self) -> bool:
        return self.formulation.objective.maximize

    def model(self) -> Model:
        """For concrete data only."""
        formulation, goal = self.formulation, self.formulation.objective
        lines = {family.name: family.line for family in formulation.families}
        uses = Counter(one.name for one in self.variables)
        variables = {
            j: (
                one.name if uses[one.name] == 1 else _named(one.family, one.index),
                lines[one.family],
            )
            for j, one in enumerate(self.variables)
        }
        families = [(formulation.rows[family], index) for family, index in self.rows]
        rows = [(one.name and _named(one.name, index), one.line) for one, index in families]
        sense = Objective(goal.maximize, Numbers.full(0, 0), mpq(0), goal.line)
        # Of this model only the source and the sense are read.
        like = cast(Model, SimpleNamespace(source=formulation.source, objective=sense))
        return to_model(self.system, like, variables, rows)


def _named(family: str, index: Index) -> str:
    return f"{family}[{','.join(map(str, index))}]" if index else family


def unroll(
    formulation: Formulation,
    data: Data,
    symbols: Symbols | None = None,
    deadline: Deadline | None = None,
) -> Unrolled:
    """Columns and rows come family by family. The assumptions are not checked.

    On symbolic data a derived quantity is computed only if it is used, so as to split less.
    """
    return _Unroller(formulation, data, symbols, deadline).unrolled()


@dataclass(frozen=True)
class _Member:
    kind: str
    lower: Any
    upper: Any


class _Unroller(Evaluator):
    def __init__(
        self,
        formulation: Formulation,
        data: Data,
        symbols: Symbols | None,
        deadline: Deadline | None,
    ) -> None:
        super().__init__(data, formulation.schema.derived, symbols, deadline)
        self.formulation = formulation
        self.columns: list[Column] = []
        self.domains: list[_Member] = []
        self.places: dict[tuple[str, Index], int] = {}
        self.fractional: set[str] = set()  # the families that have a fraction in some index
        self.wrapping = {family.name for family in formulation.families if family.wraps}

    def unrolled(self) -> Unrolled:
        formulation, goal = self.formulation, self.formulation.objective
        if self._symbols is None:
            self.everything()
        for family in formulation.families:
            with at_line(family.line):
                for _ in self.passes(family.clauses, self.top, partial(self.declare, family)):
                    self.limit(len(self.columns))
        for change in formulation.changes:
            with at_line(change.line):
                list(self.passes(change.clauses, self.top, partial(self.change, change)))
        rows, origins, conditions = list[Row](), list[Origin](), {}
        for number, one in enumerate(formulation.rows):
            with at_line(one.line):
                made = self.passes(one.clauses, self.top, partial(self.row, one), keep=True)
                for under, (index, row) in made:
                    if isinstance(under, Condition):
                        conditions[len(rows)] = under.term
                    if under is not False:
                        rows.append(row)
                        origins.append(Origin(number, index))
                    self.limit(len(rows))
        with at_line(goal.line):
            objective: Polynomial = {}
            self.expand(goal.value, self.top, -1 if goal.maximize else 1, objective)
            domains = [self.domain(column) for column in range(len(self.columns))]
        system = System(domains, rows, (), _form(objective))
        guards = frozenset((guard, outcome) for (_, outcome), guard in self.guards.items())
        return Unrolled(formulation, system, self.columns, origins, conditions, guards)

    def limit(self, count: int) -> None:
        if count > MOST_MEMBERS:
            raise TooLarge(f"an instance has more than {MOST_MEMBERS:,} variables or rows")

    def index(self, parts: Sequence[Expression], scope: Scope, whole: bool = False) -> Index:
        """`x[(1, 2), 3]` is `x[1, 2, 3]`, as in gurobipy."""
        index: list[Any] = []
        for part in parts:
            value = self.value(part, scope)
            if type(value) is not int:
                value = self.whole(value) if whole and is_symbolic(value) else self.settled(value)
            index += value if type(value) is tuple else [value]
        return tuple(index)

    def bound(self, node: Expression | None, scope: Scope, side: int) -> Any:
        value = None if node is None else self.value(node, scope)
        if value is None or is_symbolic(value):
            return value
        infinite = not isinstance(value, Condition) and value * side >= NO_BOUND
        return None if infinite else self.number(value)

    def declare(self, family: Family, scope: Scope) -> None:
        index = self.index(family.index, scope)
        if self.places.setdefault((family.name, index), len(self.columns)) != len(self.columns):
            raise Unsupported(f"{_named(family.name, index)} is made twice")
        if mpq in map(type, index):
            self.fractional.add(family.name)
        label = family.label and self.value(family.label, scope)
        self.columns.append(Column(family.name, index, label or _named(family.name, index)))
        lower, upper = self.bound(family.lower, scope, -1), self.bound(family.upper, scope, 1)
        self.domains.append(_Member(family.kind, lower, upper))

    def change(self, change: Change, scope: Scope) -> None:
        column = self.column(change.variable, scope)
        if change.attribute == "kind":
            value = change.value and self.value(change.value, scope)
        else:
            value = self.bound(change.value, scope, 1 if change.attribute == "upper" else -1)
        changed: dict[str, Any] = {change.attribute: value}
        self.domains[column] = replace(self.domains[column], **changed)

    def domain(self, column: int) -> Domain:
        one = self.domains[column]
        lower, upper = one.lower, one.upper
        if one.kind == "binary":
            lower = 0 if lower is None else self.extreme("max", [lower, 0])
            upper = 1 if upper is None else self.extreme("min", [upper, 1])
        return Domain(column, _rational(lower), _rational(upper), one.kind != "continuous")

    def column(self, variable: Variable, scope: Scope) -> int:
        whole = variable.family not in self.fractional
        key = variable.family, self.index(variable.index, scope, whole)
        if key not in self.places and variable.family in self.wrapping:
            key = variable.family, self.from_the_end(*key)
        if key not in self.places:
            raise Undefined(f"there is no variable {_named(*key)}")
        return self.places[key]

    def from_the_end(self, family: str, index: Index) -> Index:
        siblings = [one.index for one in self.columns if one.family == family]
        for depth, place in enumerate(index):
            siblings = [one for one in siblings if one[:depth] == index[:depth]]
            if place < 0 and siblings:
                size = max(one[depth] for one in siblings) + 1
                index = (*index[:depth], place + size, *index[depth + 1 :])
        return index

    def row(self, family: RowFamily, scope: Scope) -> tuple[Index, Row]:
        difference: Polynomial = {}
        self.expand(family.left, scope, 1, difference)
        self.expand(family.right, scope, -1, difference)
        limit = _rational(self.negated(difference.pop((), 0)))
        terms, _, products = _form(difference)
        lower = None if family.relation == "<=" else limit
        upper = None if family.relation == ">=" else limit
        guard = None
        if family.indicator:
            guard = Guard(self.column(family.indicator[0], scope), family.indicator[1])
            if self.domains[guard.variable].kind != "binary":
                raise Unsupported("the variable of an indicator constraint is not binary")
        index = tuple(scope[name] for name in bound_by(family.clauses))
        return index, Row(terms, lower, upper, products, guard)

    def add(self, total: Polynomial, columns: tuple[int, ...], value: Any) -> None:
        total[columns] = self.calculate("+", total[columns], value) if columns in total else value

    def expanded(self, node: Expression, scope: Scope) -> Polynomial:
        total: Polynomial = {}
        self.expand(node, scope, 1, total)
        return total

    def expand(self, node: Expression, scope: Scope, factor: Any, total: Polynomial) -> None:
        """total += factor * node"""
        if type(node) is Variable:
            self.add(total, (self.column(node, scope),), factor)
        elif not has_variable(node):
            self.add(total, (), self.calculate("*", factor, self.value(node, scope)))
        elif type(node) is Fold and node.kind == "sum":
            body = partial(self.expanded, node.body)
            for under, term in self.passes(node.clauses, scope, body, keep=True):
                self.add_all(total, factor, term if under is True else self.merged(under, term, {}))
        elif type(node) is Apply:
            self.expand_operator(node, scope, factor, total)
        else:
            raise Unsupported("a variable is used as data")

    def expand_operator(self, node: Apply, scope: Scope, factor: Any, total: Polynomial) -> None:
        sign, first, last = node.operator, node.operands[0], node.operands[-1]
        if sign in ("+", "-", "neg"):
            if sign != "neg":
                self.expand(first, scope, factor, total)
            self.expand(last, scope, factor if sign == "+" else self.negated(factor), total)
        elif sign in ("*", "/") and not has_variable(last):
            self.expand(first, scope, self.calculate(sign, factor, self.value(last, scope)), total)
        elif sign == "*" and not has_variable(first):
            self.expand(last, scope, self.calculate(sign, factor, self.value(first, scope)), total)
        elif sign == "*" or (sign == "**" and self.value(last, scope) == 2):
            second = self.expanded(last if sign == "*" else first, scope)
            for columns, value in self.expanded(first, scope).items():
                self.spend(len(second))
                product = {tuple(sorted(columns + key)): one for key, one in second.items()}
                self.add_all(total, self.calculate("*", factor, value), product)
        elif sign == "if":
            self.add_all(total, factor, self.branch(node, scope, self.expanded, self.merged))
        else:
            raise Unsupported(f"`{sign}` is applied to a variable")

    def add_all(self, total: Polynomial, factor: Any, term: Polynomial) -> None:
        for columns, value in term.items():
            self.add(total, columns, self.calculate("*", factor, value))

    def merged(self, truth: Truth, if_so: Polynomial, if_not: Polynomial) -> Polynomial:
        return {k: self.either(truth, if_so.get(k, 0), if_not.get(k, 0)) for k in if_so | if_not}


def _rational(value: Any) -> Any:
    return mpq(value) if type(value) in NUMBERS else value


def _form(polynomial: Polynomial) -> Form:
    kept = {key: _rational(one) for key, one in polynomial.items() if is_symbolic(one) or one}
    if any(len(key) > 2 for key in kept):
        raise Unsupported("more than two variables are multiplied")
    terms = {key[0]: value for key, value in kept.items() if len(key) == 1}
    products = {(key[0], key[1]): value for key, value in kept.items() if len(key) == 2}
    return Form(terms, kept.get((), mpq(0)), products)
