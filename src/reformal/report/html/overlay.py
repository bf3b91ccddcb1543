"""One model (the guest) in the variables of the other (the home), as far as the map says."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

from gmpy2 import mpq

from reformal.certificate.pair import OTHER
from reformal.certificate.statement import Side
from reformal.deadline import Deadline
from reformal.maps.parser import BadExpression, Parser
from reformal.model.model import Model
from reformal.model.nonlinear.expression import (
    Expr,
    Substitution,
    isolated,
    number,
    replaced,
    terms,
    weighted,
)
from reformal.model.nonlinear.interval import Empty
from reformal.model.nonlinear.problem import Condition, Problem, domain, problem_of
from reformal.model.nonlinear.ranges import Ranges
from reformal.simplify.solving import peeled

_LARGEST_MODEL = 30_000  # variables, rows, nonzeros and nodes together


class Pair(NamedTuple):
    """A's variables are numbered first, then B's."""

    names: list[str]
    problems: Mapping[Side, Problem]
    links: list[Expr]  # zero under the map


class Overlay(NamedTuple):
    pair: Pair
    home: Side
    images: Mapping[int, Expr]  # the guest's variables that the home's determine

    @property
    def guest(self) -> Side:
        return OTHER[self.home]

    @property
    def complete(self) -> bool:
        variables = self.pair.problems[self.guest].variables
        return bool(self.pair.links) and len(self.images) == len(variables)

    def guest_conditions(self) -> list[Condition]:
        """With the map's own: it may be undefined at a point, or ask more than was solved for."""
        links, restate = self.pair.links, Substitution.of(self.images)
        asked = [*domain(*links), *(Condition(link, "=") for link in links)]
        return [one.under(restate) for one in [*asked, *self.pair.problems[self.guest].conditions]]


def _size(model: Model) -> int:
    nodes = len(model.formulas.nodes) if model.formulas else 0
    return len(model.variables.names) + len(model.rows.names) + len(model.rows.matrix.rows) + nodes


def pair_of(a: Model, b: Model, equations: Mapping[str, str], deadline: Deadline) -> Pair | None:
    """None if the models are too large to evaluate as expressions."""
    if max(_size(a), _size(b)) > _LARGEST_MODEL:
        return None
    first = len(a.variables.names)
    ours, theirs = Parser(a, 0), Parser(b, first)
    try:
        links = [ours.parse(left) - theirs.parse(right) for left, right in equations.items()]
    except BadExpression:
        links = []
    problems: dict[Side, Problem] = {
        "a": problem_of(a, 0, deadline),
        "b": problem_of(b, first, deadline),
    }
    return Pair([*a.variables.names, *b.variables.names], problems, links)


def collected(expr: Expr) -> Expr:
    """With like terms gathered, exactly, so that what cancels is gone."""
    weights, constant = terms(expr)
    return weighted({part: weight for part, weight in weights.items() if weight}, constant)


def equalities(problem: Problem) -> list[Expr]:
    return [expr for expr, relation in problem.conditions if relation == "="]


class Elimination:
    """Variables that equations determine, each in terms of the variables that are left."""

    def __init__(self, deadline: Deadline) -> None:
        self.deadline = deadline
        self.values: dict[int, Expr] = {}
        self.mentioned: set[int] = set()

    def reduced(self, expr: Expr) -> Expr:
        self.deadline.check()
        known = {index: self.values[index] for index in expr.variables if index in self.values}
        return collected(Substitution.of(known)(expr))

    def define(self, index: int, value: Expr) -> None:
        for other, old in self.values.items() if index in self.mentioned else ():
            if index in old.variables:
                self.deadline.check()
                self.values[other] = collected(replaced(old, index, value))
        self.values[index] = value
        self.mentioned |= value.variables

    def solve(
        self, equation: Expr, allowed: Callable[[int], bool], rank: Callable[[int], int] = int
    ) -> bool:
        """For the last in rank of the allowed variables that are plain terms, if there is one."""
        equation = self.reduced(equation)
        for index in sorted(filter(allowed, equation.variables), key=rank, reverse=True):
            self.deadline.check()
            for _, _, value in isolated(equation, index):
                self.define(index, value)
                return True
        return False


def overlay_of(pair: Pair, home: Side, deadline: Deadline) -> Overlay:
    if not pair.links:
        return Overlay(pair, home, {})
    guest, found = pair.problems[OTHER[home]], Elimination(deadline)
    unknown = frozenset(guest.variables)
    curved = [link for link in pair.links if not found.solve(link, unknown.__contains__)]
    signs = narrowed(one for one in guest.conditions if len(one.expr.variables) == 1)
    for link in map(found.reduced, curved):
        if signs and len(left := link.variables & unknown) == 1:
            value = peeled(link, min(left), number(0), signs, choosing=False)
            if value is not None:
                found.define(min(left), value)
    for equality in equalities(guest):
        if len(found.values) < len(unknown):
            found.solve(equality, unknown.__contains__)
    images = {j: value for j, value in found.values.items() if unknown.isdisjoint(value.variables)}
    return Overlay(pair, home, images)


def narrowed(conditions: Iterable[Condition]) -> Ranges | None:
    """What the conditions tell of each variable's range; None if they cannot all hold."""
    ranges = Ranges()
    with suppress(Empty):
        ranges.narrow([one for one in conditions if one.relation != "integer"])
        return ranges
    return None


def values_of(pair: Pair, side: Side, point: Mapping[str, str]) -> dict[int, mpq]:
    return {j: mpq(point.get(pair.names[j], 0)) for j in pair.problems[side].variables}
