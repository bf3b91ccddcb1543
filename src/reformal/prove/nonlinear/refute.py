"""Counterexamples to a map, found in floating point and confirmed with rigorous intervals."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Literal, NamedTuple

import numpy as np

from reformal.certificate.nonlinear.checker import Check, Goal
from reformal.certificate.nonlinear.goals import violations
from reformal.certificate.nonlinear.polynomials import is_constant
from reformal.model.nonlinear.expression import Expr, Substitution, variable
from reformal.model.nonlinear.floats import Program
from reformal.model.nonlinear.interval import Interval
from reformal.model.nonlinear.problem import Condition, domain
from reformal.model.nonlinear.ranges import Ranges
from reformal.model.system import ZERO
from reformal.prove.nonlinear import smt
from reformal.prove.nonlinear.numeric import Point, Region
from reformal.prove.nonlinear.preimages import Preimages, value_of
from reformal.prove.nonlinear.spots import PLACES, Spotter

_MOST_GOALS = 6
_MOST_COMPARED = 8


class Witness(NamedTuple):
    """Each of `points` holds a point that the source allows, or the target if `in_target`.

    For `optimum` there is one of the source and one of the target, and the map links no two points
    that are as good as these.
    """

    kind: Literal["feasibility", "order", "value", "optimum"]
    in_target: bool
    points: Sequence[Ranges]
    violated: Mapping[int, Interval | None] = {}  # the other model's constraints, and their values


class Refuter:
    """A counterexample must hold however the models' long numbers were rounded."""

    def __init__(self, check: Check) -> None:
        self.check, self.deadline = check, check.deadline
        self.blur = check.question.statement.tolerance
        self.forward = check.plan.forward
        self.needs = domain(*self.forward.values())
        self.preimages = Preimages(check)
        self.ours = Spotter(check.source.conditions, self.blur, self.deadline)
        self.theirs = Spotter(check.target.conditions, self.blur, self.deadline)

    def witness(self, thorough: bool) -> Witness | None:
        check = self.check
        goals = sorted(check.open, key=lambda goal: len(goal.condition.expr.variables))
        for goal in goals[:_MOST_GOALS]:
            for point in self._breaking(goal, thorough):
                in_source = goal.space == "source"
                found = self._outside_target(point) if in_source else self._uncovered(goal, point)
                if found:
                    return found
        if not check.covered:
            region = Region(check.target.conditions, check.target.variables, self.deadline)
            for point in region.inner_points(4):
                if found := self._without_preimage(point, None):
                    return found
        if check.order is None and (found := self._misordered(thorough)):
            return found
        return (
            self._misvalued()
            if check.order != "equal" and check.question.statement.same_objective
            else None
        )

    def _breaking(self, goal: Goal, thorough: bool) -> Iterator[Point]:
        check, own = self.check, goal.condition.expr.variables
        known = check.assumed[goal.space]
        variables = check.source.variables if goal.space == "source" else check.target.variables
        if goal.space == "pairs":
            described = (check.pairs_of_target(variable(j)).variables for j in variables)
            variables = sorted(frozenset().union(*described))
        for violation in [[one] for one in violations(goal.condition)] or [[]]:
            region = Region([*known, *violation], variables, self.deadline)
            yield from region.inner_points(12 if thorough else 3, sorted(own)[:10])
            if thorough:
                yield from smt.points([*known, *violation], variables, self.deadline)

    def _outside_target(self, point: Point) -> Witness | None:
        constraints = self.check.mapped.constraints
        for ranges in self.ours.around(point):
            if not all(map(ranges.decides, self.needs)):
                continue
            violated = {
                place: value_of(ranges, one.body)
                for place, one in enumerate(constraints)
                if any(ranges.decides(condition) is False for condition in one.conditions)
            }
            if violated:
                return Witness("feasibility", False, [ranges], violated)
        return None

    def _uncovered(self, goal: Goal, point: Point) -> Witness | None:
        variables = self.check.target.variables
        if goal.space == "pairs":
            images = Program([self.check.pairs_of_target(variable(j)) for j in variables])
            point = dict(zip(variables, images(point, 1)[:, 0].tolist(), strict=True))
        if not np.isfinite(list(point.values())).all():
            return None
        return self._without_preimage(point, goal.constraint)

    def _without_preimage(self, point: Point, likely: int | None) -> Witness | None:
        """The point with all its digits is tried first, and then shorter ones by bisection."""
        found, low, high = None, 0, len(PLACES)
        place = high - 1
        while low < high:
            witness = None
            for _, ranges in self.theirs.near(point, PLACES[place]):
                box = {index: ranges.of(variable(index)) for index in self.forward}
                if (violated := self.preimages.ruled_out(box, likely)) is not None:
                    witness = Witness("feasibility", True, [ranges], violated)
            found, low, high = (witness, low, place) if witness else (found, place + 1, high)
            if not found and place == len(PLACES) - 1:
                low, high = 0, 4  # a point on a bound may be allowed only once it is rounded
            place = (2 * low + high) // 3
        return found

    def _misordered(self, thorough: bool) -> Witness | None:
        source, theirs = self.check.source, self.check.mapped.objective
        conditions = [*source.conditions, *self.needs, *domain(theirs)]
        moved = self._telling(Region(conditions, source.variables, self.deadline))
        twins = {index: -10 - place for place, index in enumerate(moved)}
        put = Substitution.of({index: variable(twin) for index, twin in twins.items()})
        both = list(dict.fromkeys([*conditions, *(c.under(put) for c in conditions)]))
        both += [
            Condition(put(source.objective) - source.objective, ">="),
            Condition(theirs - put(theirs), ">="),
        ]
        variables = [*source.variables, *twins.values()]
        apart = Condition(both[-2].expr + both[-1].expr, ">")
        whole = [apart] if source.integers.issuperset(moved) else []
        points = Region([*both, *whole], variables, self.deadline).inner_points(
            12 if thorough else 3, [*twins.values(), *moved]
        )
        strict = [*both[:-2], *(Condition(c.expr, ">") for c in both[-2:])]
        for point in chain(
            points, smt.points(strict, variables, self.deadline) if thorough else ()
        ):
            first = {index: point[index] for index in source.variables}
            second = {**first, **{index: point[twin] for index, twin in twins.items()}}
            for places in PLACES:
                for _, better in self.ours.near(first, places):
                    for _, worse in self.ours.near(second, places):
                        if self._reversed(better, worse):
                            return Witness("order", False, [better, worse])
        return None

    def _telling(self, region: Region) -> list[int]:
        """The variables along which the objectives' slopes agree least, and some others."""
        variables = region.variables
        if len(variables) <= _MOST_COMPARED:
            return variables
        objectives = Program([self.check.source.objective, self.check.mapped.objective])
        ours, theirs = region.jacobian(region.samples()[:, 0], range(len(variables)), objectives)
        with np.errstate(all="ignore"):
            order = np.argsort(-np.abs(ours - theirs * np.nanmedian(ours / theirs)))
        return [variables[place] for place in order[:_MOST_COMPARED].tolist()]

    def _reversed(self, better: Ranges, worse: Ranges) -> bool:
        """The source prefers the first and the target does not, or the reverse."""
        ours, theirs = self.check.source.objective, self.check.mapped.objective
        needs = [*self.needs, *domain(theirs)]
        if not all(ranges.decides(need) for ranges in (better, worse) for need in needs):
            return False
        ceiling = better.of(ours)[1]
        gaps = worse.of(ours)[0] - ceiling, better.of(theirs)[0] - worse.of(theirs)[1]
        ours_flat, theirs_flat = map(self._is_constant, (ours, theirs))
        gaps = ZERO if ours_flat else gaps[0], ZERO if theirs_flat else gaps[1]
        if min(gaps) < 0 or max(gaps) <= 0:
            return False
        if self._renames() or ours_flat:
            return True
        # A decision is worth its best completion, and other points may have the same image.
        relation: Literal[">=", ">"] = ">=" if gaps[0] > 0 else ">"
        rival = Condition(-ours + ceiling, relation)
        box = {index: worse.of(function) for index, function in self.forward.items()}
        return self.preimages.none(box, [rival, *self.check.source.conditions])

    def _is_constant(self, objective: Expr) -> bool:
        exact = not self.check.plan.rounded and not self.check.open
        return exact and is_constant(self.check.contexts["source"].algebra.form(objective))

    def _renames(self) -> bool:
        return {variable(j) for j in self.check.source.variables} <= set(self.forward.values())

    def _misvalued(self) -> Witness | None:
        source, theirs = self.check.source, self.check.mapped.objective
        gap, needs = source.objective - theirs, [*self.needs, *domain(theirs)]
        # Where the source's value is the lower, its best completion's is lower still.
        for side in (-gap, gap) if self._renames() or self.check.order else (-gap,):
            region = Region(
                [*source.conditions, Condition(side, ">")], source.variables, self.deadline
            )
            for point in region.inner_points(3):
                for ranges in self.ours.around(point):
                    if all(map(ranges.decides, [*needs, Condition(side, ">")])):
                        return Witness("value", False, [ranges])
        return None
