"""A pair of programs, and the search for points that show that they differ."""

from __future__ import annotations

from collections.abc import Callable
from random import Random
from typing import Any, NamedTuple

from gmpy2 import mpfr

from benchmarks.nonlinear.programs import BITS, Point, Program, precise, value

ZERO = 1e-40  # what is left of an equality at this precision
CLEAR = 1e-9  # well above the default tolerance
_REACH, _HALVINGS = 12, 45


class Pair(NamedTuple):
    a: Program
    b: Program
    backward: dict[str, str]  # each variable of B in those of A; one preimage, or undefined
    anchor: dict[str, float]  # feasible in A
    solved: tuple[str, str] | None = None  # A's equality, solved for one variable
    forward: dict[str, str] | None = None  # each variable of A in one of B, where that is so

    def between(self, start: Point, end: Point, share: Any) -> Point:
        """On the segment, but for the variable that the equality determines."""
        with precise():
            point = {x: mpfr(start[x]) + share * (end[x] - mpfr(start[x])) for x in start}
        if self.solved:
            point[self.solved[0]] = value(self.solved[1], point)
        return point

    def nearby(self, rng: Random, reach: float) -> Point:
        moved = {
            x: at if self.a.variables[x].integer else at + rng.uniform(-reach, reach)
            for x, at in self.anchor.items()
        }
        return self.between(self.anchor, moved, 1)

    def in_b(self, point: Point) -> Point:
        return {u: value(text, point) for u, text in self.backward.items()}

    def violations(self, point: Point) -> tuple[Any, Any]:
        return self.a.violation(point), self.b.violation(self.in_b(point))

    def costs(self, point: Point) -> tuple[Any, Any]:
        return self.a.cost(point), self.b.cost(self.in_b(point))


def find_difference(pair: Pair, rng: Random, tries: int = 12) -> list[Point]:
    """A point that only one side allows, or two that the sides order differently, or nothing."""
    for _ in range(tries):
        if found := _only_in_one(pair, rng) or _ordered_differently(pair, rng):
            return found
    return []


def _parting(pair: Pair, start: Point, end: Point, holds: Callable[[Point, int], bool]) -> Point:
    """The middle between the places on a segment where something stops holding on each side."""
    shares = []
    for side in 0, 1:
        low, high = 0.0, 1.0
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            inside = holds(pair.between(start, end, middle), side)
            low, high = (middle, high) if inside else (low, middle)
        shares.append(low)
    return pair.between(start, end, mpfr(sum(shares) / 2, BITS))


def _only_in_one(pair: Pair, rng: Random) -> list[Point]:
    def feasible(point: Point, side: int) -> bool:
        return (pair.b.violation(pair.in_b(point)) if side else pair.a.violation(point)) < ZERO

    point = _parting(pair, pair.anchor, pair.nearby(rng, _REACH), feasible)
    least, most = sorted(pair.violations(point))
    return [point] if least < ZERO and most > CLEAR else []


def _ordered_differently(pair: Pair, rng: Random) -> list[Point]:
    points = [pair.nearby(rng, 0.5) for _ in range(6)]
    points = sorted((p for p in points if max(pair.violations(p)) < ZERO), key=pair.a.cost)
    if len(points) < 3:
        return []
    first = points[len(points) // 2]
    level = pair.costs(first)
    second = _parting(pair, points[0], points[-1], lambda p, k: pair.costs(p)[k] < level[k])
    gaps = [(x - y) / max(abs(y), 1) for x, y in zip(pair.costs(second), level, strict=True)]
    opposite = min(gaps) < -CLEAR and max(gaps) > CLEAR
    return [first, second] if opposite and max(pair.violations(second)) < ZERO else []
