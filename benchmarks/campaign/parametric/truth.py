"""What the claims say of two small models, by listing their points.

Integers with few values are listed. No row has two other variables, so each of those then ranges
over an interval, of which the ends and one inner point are listed.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from itertools import pairwise, product

from benchmarks.campaign.parametric.library import Model

Number = float | Fraction
Point = Mapping[str, Number]
Intervals = dict[str, tuple[Number, Number]]
_FEW = 3


def _exact(number: Number) -> Number:
    return int(number) if number % 1 == 0 else number if math.isinf(number) else Fraction(number)


class Listing:
    def __init__(self, model: Model) -> None:
        self.variables, self.sense = model.variables, model.sense
        self.costs = {name: _exact(cost) for name, cost in model.costs.items() if cost}
        self.rows = [
            ([(name, _exact(weight)) for name, weight in terms.items()], _exact(limit))
            for terms, limit in model.rows
        ]

    def cells(self, fixed: Point) -> Iterator[Intervals]:
        """Boxes that together hold just the feasible points with these values."""
        few: dict[str, Iterable[Number]] = {}
        for name, (lower, upper, whole) in self.variables.items():
            if name in fixed:
                allowed = lower <= fixed[name] <= upper and not (whole and fixed[name] % 1)
                few[name] = [fixed[name]] * allowed
            elif whole and upper - lower <= _FEW:
                few[name] = range(math.ceil(lower), math.floor(upper) + 1)
        for values in product(*few.values()):
            if (cell := self._cell(dict(zip(few, values, strict=True)))) is not None:
                yield cell

    def _cell(self, point: Point) -> Intervals | None:
        cell: Intervals = {
            name: (_exact(lower), _exact(upper))
            for name, (lower, upper, _) in self.variables.items()
            if name not in point
        }
        for terms, limit in self.rows:
            room = limit - sum(weight * point[name] for name, weight in terms if name in point)
            if others := [term for term in terms if term[0] not in point]:
                ((name, weight),) = others
                (lower, upper), end = cell[name], Fraction(room) / weight
                cell[name] = (lower, min(upper, end)) if weight > 0 else (max(lower, end), upper)
            elif room < 0:
                return None
        for name, (lower, upper) in cell.items():
            if self.variables[name].whole:
                lower = lower if math.isinf(lower) else math.ceil(lower)
                upper = upper if math.isinf(upper) else math.floor(upper)
            if lower > upper:
                return None
            cell[name] = lower, upper
        return cell | {name: (value, value) for name, value in point.items()}

    @cached_property
    def whole(self) -> list[Intervals]:
        return list(self.cells({}))

    def _extreme(self, cell: Intervals, worst: bool = False) -> Number:
        terms = ((cost, cell.get(name, (1, 1))) for name, cost in self.costs.items())
        return sum(cost * ends[(cost > 0) == worst] for cost, ends in terms)

    def worth(self, fixed: Point) -> Number:
        """The best completion's cost, which is infinite if there is none."""
        return min(map(self._extreme, self.cells(fixed)), default=math.inf)

    @cached_property
    def best(self) -> Number:
        return min(map(self._extreme, self.whole), default=math.inf)

    @cached_property
    def worst(self) -> Number:
        return max((self._extreme(cell, True) for cell in self.whole), default=-math.inf)

    @property
    def status(self) -> str:
        return {math.inf: "infeasible", -math.inf: "unbounded"}.get(self.best, "optimal")  # type: ignore[arg-type]

    def levels(self) -> list[Number] | None:
        """The objective's values, if they are few."""
        few = all(self._extreme(cell) == self._extreme(cell, True) for cell in self.whole)
        return sorted(set(map(self._extreme, self.whole))) if few else None

    def decisions(self, names: list[str]) -> set[tuple[Number, ...]]:
        return {one for cell in self.whole for one in product(*(_some(*cell[n]) for n in names))}


def _some(lower: Number, upper: Number) -> set[Number]:
    ends = [end for end in (lower, upper) if not math.isinf(end)] or [0]
    further = ends[0] - 10**6, ends[0] + 1, ends[-1] + 10**6
    return {*ends, *(one for one in further if lower <= one <= upper)}


def increasing(pairs: Iterable[tuple[Number, Number]]) -> bool:
    """Whether one strictly increasing function takes each first number to the second."""
    return all(a < c and b < d for (a, b), (c, d) in pairwise(sorted(set(pairs))))


def related(a: Listing, b: Listing) -> list[tuple[Number, Number]]:
    """Values that the φ of any reformulation must relate."""
    ours, theirs = a.levels(), b.levels()
    if ours is None or theirs is None:
        ours, theirs = [a.best, a.worst], [b.best, b.worst]
    return [pair for pair in zip(ours, theirs, strict=True) if not any(map(math.isinf, pair))]


def difference(a: Listing, b: Listing, claim: str) -> str | None:
    """Why the claim fails on one instance, where variables of one name are the decisions."""
    if a.status != b.status:
        return f"A is {a.status} and B is {b.status}"
    if claim == "reformulation":
        counts = {len(one.levels() or ()) for one in (a, b)}
        listed = a.levels() is not None and b.levels() is not None
        differ = len(counts) > 1 and (listed or 1 in counts)
        return "one objective takes more values than the other" if differ else None
    names = sorted(a.variables.keys() & b.variables.keys())
    points = (dict(zip(names, one, strict=True)) for one in a.decisions(names) | b.decisions(names))
    worths = {(a.worth(point), b.worth(point)) for point in points}
    if claim == "optimum":
        lost = a.status == "optimal" and any(x > a.best for x, y in worths if y == b.best)
        return "an optimum of B is none of A" if lost else None
    if any((x == math.inf) != (y == math.inf) for x, y in worths):
        return "only one model allows some decision"
    return None if increasing(worths) else "they rank decisions differently"
