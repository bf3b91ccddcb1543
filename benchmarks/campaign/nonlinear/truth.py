"""What is true of a pair, and whether a result contradicts it, with values to 60 digits."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import pairwise
from random import Random
from typing import Any, NamedTuple

import gmpy2

from benchmarks.nonlinear.labels import CLEAR, ZERO
from benchmarks.nonlinear.programs import BITS, Point, Program, precise, value

CLAIMS = ("equivalent", "equivalent", "equivalent", "reformulation", "optimum")
_TIE = 1e-45


class Case(NamedTuple):
    kind: str
    a: Program
    b: Program
    options: dict[str, Any]
    holds: bool | None  # under the map that was meant; None if only the evidence can be judged
    points: Sequence[tuple[Point, Point]] = ()  # of A and of B, paired by that map
    other_maps: bool = False  # whether another map may be right where that one is not

    def turned(self, rng: Random) -> Case:
        """With the models exchanged, half of the time. Its label must not depend on the order."""
        if rng.random() < 0.5:
            return self
        given = {"map": {v: k for k, v in self.options["map"].items()}} if self.given else {}
        points = [pair[::-1] for pair in self.points]
        return self._replace(a=self.b, b=self.a, options=self.options | given, points=points)

    @property
    def given(self) -> bool:
        return "map" in self.options


def allows(program: Program, point: Point, slack: float = ZERO) -> bool:
    return bool(program.violation(point) < slack)


def compared(first: Any, second: Any, tie: float = _TIE) -> int:
    with precise():
        gap = first - second
        return 0 if abs(gap) <= tie * max(abs(first), abs(second)) else gmpy2.sign(gap)


def ordered_alike(costs: Iterable[tuple[Any, Any]]) -> bool:
    steps = pairwise(sorted(costs))
    return all(compared(a, c) == compared(b, d) for (a, b), (c, d) in steps)


def holds_at(a: Program, b: Program, points: Sequence[tuple[Point, Point]], claim: str) -> bool:
    """The claim, if these are all the points that either model allows."""
    costs = [
        [model.cost(at) if allows(model, at) else None for model, at in ((a, ours), (b, theirs))]
        for ours, theirs in points
    ]
    if claim != "optimum":
        both = [(x, y) for x, y in costs if x is not None or y is not None]
        return all(None not in pair for pair in both) and ordered_alike(both)
    least = [min((c[k] for c in costs if c[k] is not None), default=None) for k in (0, 1)]
    if None in least:
        return least == [None, None]
    best = [x for x, y in costs if y is not None and not compared(y, least[1])]
    return all(x is not None and not compared(x, least[0]) for x in best)


def fault_of(case: Case, result: Any) -> str | None:
    if result.verdict == "error":
        return f"error: {result.message}"
    if result.verdict == "refuted":
        return "a true claim is refuted" if case.holds else _of_counterexample(case, result)
    if result and case.holds is False and not case.other_maps:
        return f"a false claim is {result.verdict}"
    return _of_map(case, result) if result and result.claim != "optimum" else None


def _functions(case: Case, result: Any, side: int) -> dict[str, str] | None:
    """The other model's variables in those of this side, if the reported map gives them all."""
    found = {pair[1 - side]: pair[side].replace("^", "**") for pair in (result.map or {}).items()}
    target = (case.b, case.a)[side]
    return found if found.keys() == target.variables.keys() else None


def _image(functions: Mapping[str, str], point: Point) -> Point:
    return {name: value(text, point) for name, text in functions.items()}


def _projects(result: Any) -> bool:
    return any("rows bound" in line or "projects" in line for line in result.changes)


def _of_map(case: Case, result: Any) -> str | None:
    for side, (source, target) in enumerate(((case.a, case.b), (case.b, case.a))):
        if functions := _functions(case, result, side):
            points = [pair[side] for pair in case.points if allows(source, pair[side])]
            images = [_image(functions, point) for point in points]
            if not all(allows(target, image, CLEAR) for image in images):
                return "the reported map takes an allowed point to one that is not"
            costs = sorted(zip(map(source.cost, points), map(target.cost, images), strict=True))
            for (a, b), (c, d) in () if _projects(result) else pairwise(costs):
                if compared(a, c, CLEAR) * compared(b, d, CLEAR) < 0:
                    return "the reported map reverses the order of two points"
    return None


def _point(program: Program, texts: Mapping[str, str]) -> Point:
    return {name: gmpy2.mpfr(Fraction(texts.get(name, "0")), BITS) for name in program.variables}


def _of_counterexample(case: Case, result: Any) -> str | None:
    found = result.counterexample
    side = "ab".index(found["feasible_in"])
    own, other = (case.a, case.b)[:: -1 if side else 1]
    points = [_point(own, point) for point in found.get("points") or [found["point"]]]
    if not all(allows(own, point, _slack(own, found)) for point in points):
        return "the counterexample is not allowed by its own model"
    if found["kind"] == "infeasible":
        allowed = any(allows(other, pair[1 - side]) for pair in case.points)
        return "a model is said to be infeasible, and is not" if allowed else None
    if functions := _functions(case, result, side):
        images = [_image(functions, point) for point in points]
    elif functions := _functions(case, result, 1 - side):
        known = (pair[1 - side] for pair in case.points)
        images = [at for at in known if _image(functions, at) == points[0]][:1]
    else:
        return None
    if found["kind"] == "feasibility" and not found.get("within"):
        return "both models allow the point" if any(allows(other, at) for at in images) else None
    if found["kind"] == "optimum" and images and not (found.get("within") or _projects(result)):
        better = _point(other, found["better_in_a"])
        fine = allows(other, images[0]) and other.cost(images[0]) <= other.cost(better)
        return "B's optimum is as good in A as the better point" if fine else None
    if found["kind"] == "order" and len(images) == 2 and not _projects(result):
        orders = compared(*map(own.cost, points)), compared(*map(other.cost, images))
        return "both models order the points alike" if orders[0] == orders[1] else None
    return None


def _slack(program: Program, found: Mapping[str, Any]) -> float:
    """A nearby fraction misses an equality by its distance times a slope, which may be steep."""
    radius = max(map(Fraction, found.get("within", {}).values()), default=0)
    steep = any("e+" in row.body for row in program.rows)
    return ZERO + float(radius) * (1e18 if steep else 1e6)
