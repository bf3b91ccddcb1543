"""Branch and prune over boxes. An answer of False means only that nothing was shown."""

from __future__ import annotations

import heapq
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import count

from gmpy2 import mpq

from reformal.certificate.nonlinear.arithmetic import simplest
from reformal.deadline import Deadline
from reformal.model.nonlinear import interval
from reformal.model.nonlinear.derivative import derivative
from reformal.model.nonlinear.expression import Expr, linked, terms, variable, weighted
from reformal.model.nonlinear.interval import INFINITY, Empty, Interval, finite
from reformal.model.nonlinear.problem import Condition, domain, integers_of
from reformal.model.nonlinear.ranges import Ranges
from reformal.model.system import ZERO

Box = Mapping[int, Interval]
_MOST_HALVINGS, _NARROW, _SHAVINGS = 250, 1e-13, 14


def _centre(ends: Interval) -> mpq:
    """A short number near the middle, so that ends stay short and simple points are tried."""
    low, high = ends
    if not (finite(low) and finite(high)):
        return interval.middle(ends)
    return simplest((9 * low + 7 * high) / 16, (7 * low + 9 * high) / 16)


def _width(ends: Interval) -> mpq:
    """Smaller where the numbers are large, so that far ends do not take all the turns."""
    low, high = ends
    near = max(low, -high, ZERO)
    return min(high - low, 100 * (1 + near)) / (1 + near) ** 2 * (1 + min(near, mpq(1000)))


def is_empty(
    conditions: Sequence[Condition],
    start: Ranges,
    budget: int,
    deadline: Deadline,
    delta: mpq = ZERO,
) -> bool:
    """Whether no point meets the conditions. A box narrower than `delta` is not split."""
    variables = frozenset().union(*(c.expr.variables for c in conditions))
    integers = integers_of(conditions)
    pending = [start.known]
    for _ in range(budget):
        deadline.check()
        ranges = Ranges(pending.pop(), start.blur)
        try:
            ranges.narrow(conditions)
            unsure = [c.expr.variables for c in conditions if ranges.decides(c) is not True]
            box = ranges.box(variables.intersection(frozenset().union(*unsure)) or variables)
            index = max(box, key=lambda j: _width(box[j]), default=None)
            if index is None or box[index][1] - box[index][0] <= delta:
                return False
            (low, high), at = box[index], _centre(box[index])
            halves = [(at, high), (low, at)]
            if index in integers:
                below = mpq(interval.whole((-INFINITY, (low + high) / 2 if at == high else at))[1])
                halves = [(below + 1, high), (low, below)]
            pending += [{**ranges.known, variable(index): h} for h in halves if h[0] <= h[1]]
        except Empty:
            pass
        if not pending:
            return True
    return False


def pieces_of(conditions: Sequence[Condition], index: int, blur: float) -> list[Interval]:
    """Narrow intervals that hold every value of one variable which meets the conditions."""
    pending, kept = [interval.EVERYTHING], list[Interval]()
    for _ in range(_MOST_HALVINGS):
        if not pending:
            break
        ranges = Ranges.on({index: pending.pop()}, blur)
        with suppress(Empty):
            ranges.narrow(conditions, 1)
            low, high = ends = ranges.box([index])[index]
            if high - low <= mpq(max(_NARROW, 10 * blur)) * (1 + max(low, -high, ZERO)):
                kept.append(ends)
            else:
                pending += [(_centre(ends), high), (low, _centre(ends))]
    merged: list[Interval] = []
    for low, high in sorted(kept + pending):
        touching = merged and low - merged[-1][1] <= high - low
        merged.append(interval.hull([merged.pop(), (low, high)]) if touching else (low, high))
    return merged


def shaved(conditions: Sequence[Condition], index: int, ends: Interval) -> Interval:
    """The ends, less outer slices in which no value of one variable meets the conditions."""
    for side in (0, 1):
        doubtful = ends
        for _ in range(_SHAVINGS):
            at = _centre(doubtful)
            outer, inner = ((doubtful[0], at), (at, doubtful[1]))[:: -1 if side else 1]
            try:
                Ranges.on({index: outer}).narrow(conditions, 1)
                doubtful = outer
            except Empty:
                doubtful, ends = inner, (ends[0], at) if side else (at, ends[1])
    return ends


class _Minimum:
    """Ever better bounds on the least value of an expression over a box."""

    def __init__(self, expr: Expr, box: Box) -> None:
        self.expr, self.turn = expr, count()
        self.slopes = {index: derivative(expr, index) for index in box}
        self.smooth = domain(expr, *self.slopes.values())
        self.defined = domain(expr)
        self.upper = INFINITY
        self.boxes: list[tuple[mpq, int, Box]] = []
        self._add(box)

    @property
    def lower(self) -> mpq:
        return self.boxes[0][0] if self.boxes else INFINITY

    def _add(self, box: Box) -> None:
        try:
            lower, box = self._bound(box)
        except Empty:
            return
        heapq.heappush(self.boxes, (lower, next(self.turn), box))

    def _bound(self, box: Box) -> tuple[mpq, Box]:
        ranges = Ranges.on(box)
        lower = ranges.of(self.expr)[0]
        smooth = all(map(ranges.decides, self.smooth))
        slopes = {j: ranges.of(slope) for j, slope in self.slopes.items()} if smooth else {}
        box = dict(box)
        for index, (least, most) in slopes.items():
            end = box[index][most <= 0]
            if (least >= 0 or most <= 0) and finite(end):
                box[index] = end, end
        centre = {index: _centre(ends) for index, ends in box.items()}
        there = Ranges.at(centre)
        if all(map(there.decides, self.defined)):
            value = there.of(self.expr)
            self.upper = min(self.upper, value[1])
            for index, slope in slopes.items():
                steps = interval.add(box[index], (-centre[index],) * 2)
                value = interval.add(value, interval.multiply(slope, steps))
            lower = max(lower, value[0]) if smooth else lower
        return lower, box

    def refine(self, delta: mpq) -> bool:
        box = self.boxes[0][2]
        index = max(box, key=lambda j: _width(box[j]), default=None)
        if index is None or box[index][1] - box[index][0] <= delta:
            return False
        heapq.heappop(self.boxes)
        (low, high), at = box[index], _centre(box[index])
        for half in ((low, at), (at, high)):
            self._add({**box, index: half})
        return True


def stays_above_zero(
    expr: Expr, ranges: Ranges, strictly: bool, budget: int, deadline: Deadline, delta: mpq = ZERO
) -> bool:
    """Over the variables' ranges. Parts with no variable in common are minimised one by one."""
    weights, offset = terms(expr)
    parts = list(weights)
    pieces = []
    for group in linked([part.variables for part in parts]):
        deadline.check()
        piece = weighted({parts[place]: weights[parts[place]] for place in group})
        pieces.append(_Minimum(piece, ranges.box(piece.variables)))
    unsettled = list(pieces)
    for _ in range(budget * max(1, len(pieces) // 4)):
        deadline.check()
        if not all(piece.boxes for piece in pieces):
            return True
        lower = sum((piece.lower for piece in pieces), offset)
        if lower > 0 or (lower == 0 and not strictly):
            return True
        if not unsettled or sum((piece.upper for piece in pieces), offset) < 0:
            break
        worst = max(unsettled, key=lambda piece: piece.upper - piece.lower)
        if not worst.refine(delta):
            unsettled.remove(worst)
    return False
