"""A model as exact sparse rows: the form that is reasoned about one constraint at a time."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from types import MappingProxyType
from typing import NamedTuple, TypeVar

from gmpy2 import mpq

from reformal.model.model import Guard
from reformal.model.special import General, Special, placed

ZERO, ONE = mpq(0), mpq(1)
Key = TypeVar("Key")
Limit = mpq | None  # None is no limit
Terms = Mapping[int, mpq]
Products = Mapping[tuple[int, int], mpq]
Point = list[mpq]
NO_PRODUCTS: Products = MappingProxyType({})


def add_multiple(total: dict[Key, mpq], factor: mpq, terms: Mapping[Key, mpq]) -> None:
    """total += factor * terms, keeping no zeros."""
    for key, coefficient in terms.items() if factor else ():
        if key not in total:
            total[key] = factor * coefficient
        elif value := total[key] + factor * coefficient:
            total[key] = value
        else:
            del total[key]


def within(value: mpq, lower: Limit, upper: Limit) -> bool:
    return (lower is None or lower <= value) and (upper is None or value <= upper)


def empty(lower: Limit, upper: Limit) -> bool:
    return lower is not None and upper is not None and lower > upper


def nearest(value: mpq, lower: Limit, upper: Limit) -> mpq:
    if lower is not None and value < lower:
        return lower
    return upper if upper is not None and value > upper else value


def transformed(lower: Limit, upper: Limit, scale: mpq, shift: mpq = ZERO) -> tuple[Limit, Limit]:
    """The image of an interval under `scale * x + shift`."""
    first = None if lower is None else scale * lower + shift
    second = None if upper is None else scale * upper + shift
    return (first, second) if scale > 0 else (second, first)


def intersected(first: tuple[Limit, Limit], second: tuple[Limit, Limit]) -> tuple[Limit, Limit]:
    (lower, upper), (other_lower, other_upper) = first, second
    if lower is None or (other_lower is not None and other_lower > lower):
        lower = other_lower
    if upper is None or (other_upper is not None and other_upper < upper):
        upper = other_upper
    return lower, upper


def whole(lower: Limit, upper: Limit) -> tuple[Limit, Limit]:
    """The first and last integers of an interval."""
    return (
        lower if lower is None or lower.denominator == 1 else mpq(math.ceil(lower)),
        upper if upper is None or upper.denominator == 1 else mpq(math.floor(upper)),
    )


def _evaluate(terms: Terms, products: Products, point: Sequence[mpq], total: mpq) -> mpq:
    for variable, coefficient in terms.items():
        if value := point[variable]:
            total += coefficient * value
    for (first, second), coefficient in products.items():
        total += coefficient * point[first] * point[second]
    return total


class Form(NamedTuple):
    """A polynomial of degree two at most, with no zero coefficient."""

    terms: Terms
    constant: mpq = ZERO
    products: Products = NO_PRODUCTS

    def value(self, point: Sequence[mpq]) -> mpq:
        return _evaluate(self.terms, self.products, point, self.constant)

    def plus(self, factor: mpq, other: Form) -> Form:
        terms, products = dict(self.terms), dict(self.products)
        add_multiple(terms, factor, other.terms)
        add_multiple(products, factor, other.products)
        return Form(terms, self.constant + factor * other.constant, products)

    def times(self, factor: mpq) -> Form:
        if not factor:
            return Form({})
        terms = {key: factor * value for key, value in self.terms.items()}
        products = {key: factor * value for key, value in self.products.items()}
        return Form(terms, factor * self.constant, products)

    def variables(self) -> set[int]:
        return set(self.terms).union(*self.products)

    def between(self, lower: Limit, upper: Limit) -> Row:
        return Row(self.terms, *transformed(lower, upper, ONE, -self.constant), self.products)


class Row(NamedTuple):
    terms: Terms
    lower: Limit
    upper: Limit
    products: Products = NO_PRODUCTS
    guard: Guard | None = None

    @property
    def plain(self) -> bool:
        return self.guard is None and not self.products

    @property
    def equality(self) -> bool:
        return self.lower is not None and self.lower == self.upper

    @property
    def form(self) -> Form:
        return Form(self.terms, ZERO, self.products)

    def value(self, point: Sequence[mpq]) -> mpq:
        return _evaluate(self.terms, self.products, point, ZERO)

    def holds(self, point: Sequence[mpq]) -> bool:
        if self.guard is not None and point[self.guard.variable] != self.guard.value:
            return True
        return within(self.value(point), self.lower, self.upper)

    def variables(self) -> set[int]:
        found = set(self.terms).union(*self.products)
        return found if self.guard is None else found | {self.guard.variable}

    def as_upper_limits(self) -> Iterator[Row]:
        """The row as at most two rows of the form `expression <= upper`."""
        if self.upper is not None:
            yield self if self.lower is None else self._replace(lower=None)
        if self.lower is not None:
            negated = self.form.times(-ONE)
            yield Row(negated.terms, None, -self.lower, negated.products, self.guard)


class Domain(NamedTuple):
    """The values that one variable may take."""

    variable: int
    lower: Limit = None
    upper: Limit = None
    integer: bool = False
    semi: bool = False  # zero is allowed too

    def holds(self, point: Sequence[mpq]) -> bool:
        value = point[self.variable]
        if self.integer and value.denominator != 1:
            return False
        return within(value, self.lower, self.upper) or (self.semi and not value)

    def variables(self) -> set[int]:
        return {self.variable}

    def hull(self) -> tuple[Limit, Limit]:
        lower, upper = whole(self.lower, self.upper) if self.integer else (self.lower, self.upper)
        if self.semi:
            return lower and min(lower, ZERO), upper and max(upper, ZERO)
        return lower, upper


Constraint = Row | Domain | Special


@dataclass(frozen=True)
class System:
    """Minimise `objective` over the points that meet every constraint."""

    domains: Sequence[Domain]
    rows: Sequence[Row]
    special: Sequence[Special]
    objective: Form

    def constraints(self) -> list[Constraint]:
        return [*self.domains, *self.rows, *self.special]

    def allows(self, point: Sequence[mpq]) -> bool:
        if len(point) != len(self.domains):
            return False
        return all(constraint.holds(point) for constraint in self.constraints())

    def with_rows(self, *rows: Row) -> System:
        return replace(self, rows=[*self.rows, *rows])

    def rows_near(self, variables: Iterable[int]) -> set[int]:
        return set().union(*(self.occurrences[variable] for variable in variables))

    @cached_property
    def occurrences(self) -> list[list[int]]:
        """For each variable, the rows that mention it."""
        found: list[list[int]] = [[] for _ in self.domains]
        for index, row in enumerate(self.rows):
            for variable in row.terms if row.plain else row.variables():
                found[variable].append(index)
        return found

    @cached_property
    def box(self) -> list[tuple[Limit, Limit]]:
        return [domain.hull() for domain in self.domains]

    @cached_property
    def has_empty_domain(self) -> bool:
        return any(empty(*limits) for limits in self.box)

    @cached_property
    def origin(self) -> Sequence[mpq]:
        """The point within the bounds that is nearest to zero."""
        return [nearest(ZERO, *limits) for limits in self.box]

    @cached_property
    def broken_at_origin(self) -> Sequence[int]:
        return [index for index, row in enumerate(self.rows) if not row.holds(self.origin)]

    @cached_property
    def linear(self) -> bool:
        """Whether no constraint has a product or a function."""
        return not any(row.products for row in self.rows) and not any(
            isinstance(one, General) for one in self.special
        )

    @cached_property
    def integers(self) -> set[int]:
        """The integer variables, and those that equalities make whole multiples of them."""
        found = {domain.variable for domain in self.domains if domain.integer}
        others = {
            index: row.terms.keys() - found
            for index, row in enumerate(self.rows)
            if row.plain and row.equality
        }
        ready = [index for index, left in others.items() if len(left) == 1]
        for index in ready:
            for variable in list(others[index]):
                row = self.rows[index]
                numbers = (row.upper or ZERO, *row.terms.values())
                if all((number / row.terms[variable]).denominator == 1 for number in numbers):
                    found.add(variable)
                    for near in filter(others.__contains__, self.occurrences[variable]):
                        others[near].remove(variable)
                        ready += [near] * (len(others[near]) == 1)
        return found

    def undetermined(self, variables: Iterable[int]) -> set[int]:
        """Those of the variables that equalities and functions do not fix, given all the others."""
        left = set(variables)
        rules = [
            (row.variables(), row.terms.keys() - row._replace(terms={}).variables())
            for row in map(self.rows.__getitem__, self.rows_near(left))
            if row.equality and row.guard is None
        ]
        rules += [
            (one.variables(), {one.members[0]}.difference(one.members[1:]))
            for one in self.special
            if isinstance(one, General) and one.single_valued
        ]
        while found := {
            variable
            for used, solvable in rules
            if len(unknown := used & left) == 1
            for variable in unknown & solvable
        }:
            left -= found
        return left

    def recession_cone(self) -> System:
        """Directions along which any allowed point stays allowed, at ever longer steps."""
        held = {member for one in self.special for member in one.members}
        held.update(*self.objective.products)
        for row in self.rows:
            if not row.plain:
                held |= row._replace(terms={}).variables()
        domains = [
            Domain(index, ZERO, ZERO)
            if domain.semi or index in held
            else Domain(index, *_directions(domain.lower, domain.upper))
            for index, domain in enumerate(self.domains)
        ]
        rows = [Row(row.terms, *_directions(row.lower, row.upper)) for row in self.rows]
        return System(domains, rows, (), Form(self.objective.terms))


def _directions(lower: Limit, upper: Limit) -> tuple[Limit, Limit]:
    return None if lower is None else ZERO, None if upper is None else ZERO


def renumbered(system: System, place: Mapping[int, int] | Sequence[int], size: int) -> System:
    """The system with variable j called `place[j]`, among `size` variables that are else free."""

    def form(old: Form) -> Form:
        products = {ordered(place[i], place[j]): c for (i, j), c in old.products.items()}
        return Form({place[j]: c for j, c in old.terms.items()}, old.constant, products)

    domains = [Domain(index) for index in range(size)]
    for domain in system.domains:
        domains[place[domain.variable]] = Domain(place[domain.variable], *domain[1:])
    rows = []
    for row in system.rows:
        terms, _, products = form(row.form)
        guard = row.guard and Guard(place[row.guard.variable], row.guard.value)
        rows.append(Row(terms, row.lower, row.upper, products, guard))
    return System(domains, rows, placed(system.special, place), form(system.objective))


def ordered(first: int, second: int) -> tuple[int, int]:
    return (first, second) if first <= second else (second, first)
