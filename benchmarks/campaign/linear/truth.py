"""What a tiny model allows: every point where they can be listed, else a union of polyhedra."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise, product
from math import ceil, floor, inf, prod
from typing import NamedTuple

from gmpy2 import mpq

from benchmarks.campaign.linear.polyhedra import (
    Face,
    Polyhedron,
    Union,
    between,
    extent,
    inhabited,
    inside,
    minus,
    renamed,
    shadows,
)
from benchmarks.exact import Limit, Model, Number, Point, Row, Terms, evaluate, plus, times

_MOST_POINTS, _MOST_PIECES = 3000, 16


class TooLarge(Exception):
    """The integers take too many values to go through."""


class Form(NamedTuple):
    terms: Terms
    constant: Number = 0

    def at(self, point: Point) -> Number:
        return self.constant + evaluate(self.terms, point)


Decisions = Sequence[Form]


class Space:
    """A model's feasible set. Costs are minimised."""

    def __init__(self, model: Model) -> None:
        self.model, sign = model, -1 if model.maximize else 1
        self.cost = Form(times(model.objective, sign), sign * model.constant)

    @cached_property
    def _relaxation(self) -> Polyhedron:
        rows = [row[1:4] for row in self.model.rows if not row.guard]
        rows += [({x: 1}, *var[:2]) for x, var in self.model.variables.items() if not var.semi]
        linear = (row for row in rows if all(isinstance(term, str) for term in row[0]))
        return [face for row in linear for face in between(*row)]

    def _values(self, name: str) -> Sequence[int]:
        lower, upper, _, semi = self.model.variables[name]
        if None in (lower, upper):
            lower, upper = extent([self._relaxation], name) or (1, 0)
        if None in (lower, upper) or upper - lower > _MOST_POINTS:
            raise TooLarge
        return sorted({*range(ceil(lower), floor(upper) + 1), *[0] * semi})

    def _grid(self) -> Iterator[dict[str, Number]]:
        values = {x: self._values(x) for x, var in self.model.variables.items() if var.integer}
        if prod(map(len, values.values())) > _MOST_POINTS:
            raise TooLarge
        return (dict(zip(values, point, strict=True)) for point in product(*values.values()))

    @cached_property
    def points(self) -> list[Point] | None:
        """All of them, if equalities give the continuous variables one after another."""
        variables = self.model.variables
        left = {name for name, var in variables.items() if not var.integer}
        rows = self.model.rows + [
            Row("", {x: 1}, *v[:2]) for x, v in variables.items() if not v.semi
        ]
        rows, solving = [row for row in rows if row.is_equality and not row.guard], []
        while row := next((row for row in rows if len(left & row.terms.keys()) == 1), None):
            solving.append((*left & row.terms.keys(), row))
            left -= row.terms.keys()
        if left:
            return None
        points = list(self._grid())
        for point, (name, row) in product(points, solving):
            point[name] = (row.lower - evaluate(row.terms, point)) / mpq(row.terms[name])
        return [point for point in points if not self.model.violations(point)]

    @cached_property
    def pieces(self) -> Union:
        model, zero = self.model, lambda name: Face({name: 1}, "=", 0)
        choices = [
            [[zero(name)], between({name: 1}, *var[:2])]
            for name, var in model.variables.items()
            if var.semi
        ]
        for _, width, members in model.sos:
            windows = (members[k : k + width] for k in range(max(1, len(members) - width + 1)))
            choices.append([[zero(x) for x in members if x not in window] for window in windows])
        found = []
        for point, chosen in product(self._grid(), product(*choices)):
            piece = [Face({name: 1}, "=", value) for name, value in point.items()]
            piece += self._relaxation + [face for faces in chosen for face in faces]
            for row in model.rows:
                if row.guard and point[row.guard[0]] == row.guard[1]:
                    piece += between(*row[1:4])
            found += [piece] * inhabited([piece])
            if len(found) > _MOST_PIECES:
                raise TooLarge
        return found

    @cached_property
    def feasible(self) -> bool:
        return bool(self.pieces if self.points is None else self.points)

    def extent(
        self, form: Form, where: Sequence[tuple[Form, Number]] = ()
    ) -> tuple[Limit, Limit] | None:
        """The least and greatest values of a form, where some others take given values."""
        if self.points is not None:
            met = (p for p in self.points if all(one.at(p) == value for one, value in where))
            values = list(map(form.at, met))
            return (min(values), max(values)) if values else None
        faces = [Face(one.terms, "=", value - one.constant) for one, value in where]
        return extent((piece + faces + [_naming("@", form)] for piece in self.pieces), "@")

    def best(self, decisions: Decisions = (), values: Sequence[Number] = ()) -> Number | float:
        """The least cost with these decisions: infinite if they are not allowed."""
        found = self.extent(self.cost, list(zip(decisions, values, strict=True)))
        return inf if found is None else -inf if found[0] is None else found[0]

    @cached_property
    def least(self) -> Number | float:
        return self.best()

    @property
    def constant(self) -> bool:
        return self.extent(self.cost) == (self.least, self.least)

    def table(self, decisions: Decisions, sign: int = 1) -> dict[tuple[Number, ...], Number]:
        best: dict[tuple[Number, ...], Number] = {}
        for point in self.points:
            key, cost = tuple(form.at(point) for form in decisions), sign * self.cost.at(point)
            best[key] = min(cost, best.get(key, cost))
        return best

    def above(self, decisions: Decisions, sign: int, strictly: bool = False) -> Union:
        """The decisions `@0`, `@1` and so on, with each `@` that is at least their best cost."""
        faces = [_naming(f"@{place}", form) for place, form in enumerate(decisions)]
        cost = Form(times(self.cost.terms, sign), sign * self.cost.constant)
        faces.append(_naming("@", cost)._replace(sign="<" if strictly else "<="))
        names = ["@", *(f"@{place}" for place in range(len(decisions)))]
        return shadows((piece + faces for piece in self.pieces), names)


def _naming(name: str, form: Form) -> Face:
    return Face(plus(form.terms, {name: -1}), "=", -form.constant)


class Mapped(NamedTuple):
    """Two models, and the quantities that a map makes the same."""

    a: Space
    b: Space
    ours: Decisions
    theirs: Decisions

    def holds(self, claim: str, same_values: bool) -> bool:
        a, b = self.a, self.b
        if not a.feasible or not b.feasible:
            return a.feasible == b.feasible
        if claim == "optimum":
            if -inf in (a.least, b.least):
                return a.least == b.least
            return self._keeps_optima() and (a.least == b.least or not same_values)
        # A reformulation keeps the value of every point, and so of the worst completions too.
        signs = (1, -1) if claim == "reformulation" else (1,)
        return (self._same_tables if self._listed else self._same_polyhedra)(signs, same_values)

    @property
    def _listed(self) -> bool:
        return self.a.points is not None and self.b.points is not None

    def _keeps_optima(self) -> bool:
        a, b = self.a, self.b
        if self._listed:
            ours, theirs = a.table(self.ours), b.table(self.theirs)
            return all(ours.get(key) == a.least for key, cost in theirs.items() if cost == b.least)
        ours, theirs = (
            self._allowed([[*p, Face({"@": 1}, "=", one.least)] for p in one.above(forms, 1)])
            for one, forms in ((a, self.ours), (b, self.theirs))
        )
        return inside(theirs, ours)

    def _allowed(self, pieces: Union) -> Union:
        return shadows(pieces, [f"@{place}" for place in range(len(self.ours))])

    def _same_tables(self, signs: Sequence[int], same_values: bool) -> bool:
        values = set()
        for sign in signs:
            ours, theirs = self.a.table(self.ours, sign), self.b.table(self.theirs, sign)
            if ours.keys() != theirs.keys():
                return False
            values.update((sign * ours[key], sign * theirs[key]) for key in ours)
        if same_values:
            return all(x == y for x, y in values)
        return all(p[0] < q[0] and p[1] < q[1] for p, q in pairwise(sorted(values)))

    def _same_polyhedra(self, signs: Sequence[int], same_values: bool) -> bool:
        sets = [(self.a.above(self.ours, sign), self.b.above(self.theirs, sign)) for sign in signs]
        if (equal := all(_equal(*both) for both in sets)) or same_values:
            return equal
        if not _equal(*map(self._allowed, sets[0])):
            return False
        values: Union = []
        for sign, (ours, theirs) in zip(signs, sets, strict=True):
            ours = list(minus(ours, self.a.above(self.ours, sign, strictly=True)))
            theirs = list(minus(theirs, self.b.above(self.theirs, sign, strictly=True)))
            # A decision whose cost has no limit is in neither list of best values.
            if not _equal(self._allowed(ours), self._allowed(theirs)):
                return False
            signed = [Face({"a": 1, "p": -sign}, "=", 0), Face({"b": 1, "q": -sign}, "=", 0)]
            both = (renamed(p, {"@": "p"}) + renamed(q, {"@": "q"}) for p in ours for q in theirs)
            values += shadows((faces + signed for faces in both), ["a", "b"])
        disagreements = [
            [Face({x: 1, x.upper(): -1}, "<=", 0), Face({y: -1, y.upper(): 1}, "<", 0)]
            for x, y in ("ab", "ba")
        ]
        return not inhabited(
            p + renamed(q, {"a": "A", "b": "B"}) + faces
            for p, q, faces in product(values, values, disagreements)
        )


def _equal(first: Union, second: Union) -> bool:
    return inside(first, second) and inside(second, first)
