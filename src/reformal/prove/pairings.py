"""Try every pairing of a few variables, whatever the rows look like.

A map has to carry each variable's range, over all points and over the optimal ones, to its
partner's. That leaves few pairings and few changes of units, and an optimum tests each cheaply.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from itertools import count, islice, product

import numpy as np
from gmpy2 import mpq

from reformal.certificate.pair import OTHER
from reformal.certificate.rules import power_of_ten
from reformal.certificate.statement import Side
from reformal.maps.units import Units
from reformal.maps.views import View
from reformal.model.arrays import Indices
from reformal.model.numbers import approximate
from reformal.model.system import ONE, ZERO, Form, Limit, Point
from reformal.prove.completion import pinned
from reformal.prove.facts import Facts
from reformal.prove.optimum import optimum
from reformal.prove.relaxation import Stuck

Change = tuple[mpq, mpq]  # A's variable is scale * B's + shift
Match = dict[int, tuple[int, Change]]  # from B's variables to A's

_SAME: Change = (ONE, ZERO)
_FEW_VARIABLES, _MOST_VARIABLES = 6, 12  # without a partner by name
_MOST_STEPS, _MOST_SURVIVORS = 3000, 120


def within_reach(view: View, *, in_units: bool) -> bool:
    size = max(len(view.a.kept), len(view.b.kept)) - len(view.anchors.pairs)
    return size <= (_MOST_VARIABLES if in_units else _FEW_VARIABLES)


class Pairings:
    """The maps of one view that may be right. Without `in_units`, only plain renamings."""

    def __init__(self, view: View, facts: Facts, *, in_units: bool) -> None:
        self.view, self.facts, self.in_units = view, facts, in_units
        self.systems = dict(zip(OTHER, view.systems(facts.deadline), strict=True))
        self.reduced = dict(zip(OTHER, (view.a, view.b), strict=True))
        self.best = {side: facts.optimum(side) for side in OTHER}
        self.solved = all(best.status == "optimal" for best in self.best.values())
        self.values_differ = self.solved and self.best["a"].value != self.best["b"].value
        # From the larger model, so that the other needs no completing, if the claim allows that.
        from_b = view.statement.claim == "optimum" or len(view.b.kept) >= len(view.a.kept)
        self.source: Side = "b" if from_b else "a"
        self.target, reduced = self.systems[OTHER[self.source]], self.reduced[self.source]
        point = self.best[self.source].point
        places = () if point is None else range(len(reduced.kept))
        self.start = [reduced.meaning(place).value(point or ()) for place in places]
        self._guessed = False
        self.complete = False  # whether every map has been listed
        self._changes, self._steps = cache(self._possible_changes), count()

    def __iter__(self) -> Iterator[tuple[Indices, Units]]:
        if any(best.point is None for best in self.best.values()):
            return
        anchored = {j: (i, _SAME) for i, j in self.view.anchors.pairs.items()}
        survivors = filter(
            self._keeps_neighbours, filter(self._keeps_optimum, self._matches(anchored))
        )
        with suppress(Stuck):
            for match in islice(survivors, _MOST_SURVIVORS):
                partners = np.full(len(self.view.b.kept), -1)
                partners[list(match)] = [i for i, _ in match.values()]
                yield partners, {j: change for j, (_, change) in match.items() if change != _SAME}
            self.complete = next(survivors, None) is None and not self._guessed

    def _matches(self, match: Match) -> Iterator[Match]:
        self.facts.deadline.check()
        if next(self._steps) > _MOST_STEPS:
            raise Stuck
        taken = {i for i, _ in match.values()}
        ours = [i for i in range(len(self.view.a.kept)) if i not in taken]
        theirs = [j for j in range(len(self.view.b.kept)) if j not in match]
        if not ours or not theirs:
            yield match
            return
        ours, theirs = (ours[:1], theirs) if len(ours) <= len(theirs) else (ours, theirs[:1])
        for i in ours:
            for j in theirs:
                for change in self._changes(i, j):
                    yield from self._matches({**match, j: (i, change)})

    def _possible_changes(self, i: int, j: int) -> list[Change]:
        domains = self.systems["a"].domains[i], self.systems["b"].domains[j]
        # Other values leave only powers of ten, which integers seldom allow.
        fitting = self.in_units and not (self.values_differ and all(d.integer for d in domains))
        changes = [] if fitting and self.view.statement.claim != "optimum" else [_SAME]
        a, b = self.view.a, self.view.b
        signless = a.kept[i] in a.liberties.unsigned or b.kept[j] in b.liberties.unsigned
        changes += [(-ONE, ZERO)] if changes and signless else []
        for scale, shift in self._fitted(i, j) if fitting else ():
            tens = not shift and power_of_ten(abs(scale) if signless else scale)
            changes += [(scale, shift)] if tens or not self.values_differ else []
        point = [ZERO] * len(self.target.domains)
        domain = domains[self.source == "a"]

        def lands(change: Change) -> bool:
            point[domain.variable] = self._image(self.start, i, j, change)
            return domain.holds(point)

        return list(filter(lands, sorted(dict.fromkeys(changes), key=_SAME.__ne__)))

    def _fitted(self, i: int, j: int) -> Iterator[Change]:
        """The changes that carry the ends of one variable's ranges to the other's."""
        ours, theirs = self._landmarks("a", i), self._landmarks("b", j)
        for sign, marks in ((ONE, theirs), (-ONE, theirs[::-1])):
            if [x is None for x in ours] != [y is None for y in marks]:
                continue
            ends = [
                (x, y) for x, y in zip(ours, marks, strict=True) if x is not None and y is not None
            ]
            (low, start), (high, stop) = (ends[0], ends[-1]) if ends else [(ZERO, ZERO)] * 2
            if start != stop:
                scales = [(high - low) / (stop - start)]
            elif len(ends) == len(ours):
                scales = [ONE]
            else:
                scales = [sign * size for size in self._guessed_sizes(i, j)]
                scales += [low / start] if low * start * sign > 0 else []
            for scale in filter(None, scales):
                if all(x - low == scale * (y - start) for x, y in ends):
                    yield scale, low - scale * start

    def _guessed_sizes(self, i: int, j: int) -> list[mpq]:
        """Where the ranges leave the scale open, only the costs suggest one."""
        a, b = self.systems.values()
        costed = i in a.objective.terms and j in b.objective.terms
        used = a.occurrences[i] or b.occurrences[j]
        by_tens = self.values_differ or not self.solved
        self._guessed |= by_tens if costed else bool(used)
        if not costed:
            return [ONE]
        ratio = abs(b.objective.terms[j] / a.objective.terms[i])
        below = mpq(10) ** math.floor(math.log10(approximate(ratio)))
        return [ONE, ratio, below, 10 * below] if by_tens else [ONE, ratio]

    def _landmarks(self, side: Side, place: int) -> list[Limit]:
        quantity = side, self.reduced[side].meaning(place), self.systems[side], Form({place: ONE})
        lower, upper = self.facts.extent(*quantity, optimal=False)
        return [lower, *(self.facts.extent(*quantity, optimal=True) if self.solved else ()), upper]

    def _image(self, point: Point, i: int, j: int, change: Change) -> mpq:
        scale, shift = change
        return scale * point[j] + shift if self.source == "b" else (point[i] - shift) / scale

    def _carried(self, point: Point, match: Match) -> Point:
        image = [ZERO] * len(self.target.domains)
        for j, (i, change) in match.items():
            image[i if self.source == "b" else j] = self._image(point, i, j, change)
        return image

    def _keeps_optimum(self, match: Match) -> bool:
        system, best = self.target, self.best[OTHER[self.source]]
        point = self._carried(self.start, match)
        paired = [i for i, _ in match.values()] if self.source == "b" else match
        if own := set(range(len(point))).difference(paired):
            found = optimum(pinned(system, point, own), self.facts.deadline)
            if found.status == "optimal" and self.solved:
                return found.value == best.value
            return found.status != "infeasible"
        optimal = not self.solved or system.objective.value(point) == best.value
        return optimal and system.allows(point)

    def _keeps_neighbours(self, match: Match) -> bool:
        """An optimum with many zeros tells few pairings apart, and the points next to it do."""
        if self.view.statement.claim == "optimum":
            return True
        last = None
        for value, point in self._neighbours:
            image = self._carried(point, match)
            theirs = self.target.objective.value(image)
            if (
                last
                and self.view.even
                and (theirs < last[1] or (theirs > last[1]) != (value > last[0]))
            ):
                return False
            if not self.target.allows(image):
                return False
            last = value, theirs
        return True

    @cached_property
    def _neighbours(self) -> list[tuple[mpq, Point]]:
        system = self.systems[self.source]
        points = (
            [*base[:j], base[j] + step, *base[j + 1 :]]
            for base in (self.start, system.origin)
            for j, step in product(range(len(base)), (1, -1))
        )
        return sorted((system.objective.value(one), one) for one in points if system.allows(one))
