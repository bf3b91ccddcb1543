"""Settling `optimum` under a map, by looking only at points as good as the best one known."""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property

import numpy as np

from reformal.certificate.nonlinear.arithmetic import Exact
from reformal.certificate.nonlinear.boxes import is_empty
from reformal.certificate.nonlinear.checker import Check
from reformal.certificate.nonlinear.context import Context
from reformal.certificate.nonlinear.goals import Goals
from reformal.certificate.nonlinear.plan import Cutoff
from reformal.model.nonlinear.expression import Expr, variable, walk
from reformal.model.nonlinear.interval import Empty, finite, middle
from reformal.model.nonlinear.problem import Condition, domain
from reformal.model.nonlinear.ranges import Ranges, blurred
from reformal.model.numbers import approximate
from reformal.prove.nonlinear.advice import advice
from reformal.prove.nonlinear.optima import Allowed, has_optimum, level_above, near_optimum
from reformal.prove.nonlinear.refute import Witness

_BOXES = 150
_ROUGHLY = 0.05  # of the spread of the values, as a flat optimum is found only roughly


class Optima:
    def __init__(self, check: Check) -> None:
        self.check, self.blur = check, check.question.statement.tolerance
        self.needs = domain(*check.plan.forward.values())
        self.ours = near_optimum(check.source, self.blur, check.deadline)

    @cached_property
    def theirs(self) -> Allowed | None:
        return near_optimum(self.check.target, self.blur, self.check.deadline)

    @cached_property
    def cutoff(self) -> Cutoff | None:
        """For equivalent models, to show that they have an optimum."""
        if not self.ours:
            return None
        value = self.ours.ranges.of(self.check.source.objective)[1]
        return Cutoff(self.ours.spot, level_above(value), None)

    def cutting_both(self) -> Cutoff | None:
        """For models that differ only away from the optimum."""
        if not (self.ours and self.cutoff):
            return None
        ranges, mapped = self.ours.ranges, self.check.mapped
        if not all(map(ranges.decides, [*self.needs, *mapped.conditions])):
            return None
        value = ranges.of(mapped.objective)[1]
        return self.cutoff._replace(target=level_above(value)) if finite(value) else None

    def may_be_mispaired(self) -> bool:
        """Whether the best points have the same values, but under another pairing of variables."""
        forward = self.check.plan.forward
        if not (self.ours and self.theirs and forward):
            return False
        ends = [
            (self.ours.ranges.of(h), self.theirs.ranges.of(variable(j))) for j, h in forward.items()
        ]
        ours, theirs = np.array([[approximate(middle(one)) for one in pair] for pair in ends]).T
        gap, least = np.abs(ours - theirs).max(), np.abs(np.sort(ours) - np.sort(theirs)).max()
        return bool(least < _ROUGHLY * np.ptp(theirs) < gap)

    def witness(self) -> Witness | None:
        """Where one model has an optimum, the claim needs an optimum of each that the map links."""
        check, deadline = self.check, self.check.deadline
        if not (self.ours and self.theirs):
            return None
        sides = (check.source, self.ours), (check.target, self.theirs)
        if not any(has_optimum(problem, best, deadline) for problem, best in sides):
            return None
        linked = [*check.source.conditions, *self.needs, *check.mapped.conditions]
        excesses = [
            one.objective - level_above(best.ranges.of(problem.objective)[1])
            for one, (problem, best) in zip((check.source, check.mapped), sides, strict=True)
        ]
        with suppress(OverflowError):
            if any(self._exceeds(linked, *both) for both in (excesses, excesses[::-1])):
                return Witness("optimum", False, [self.ours.ranges, self.theirs.ranges])
        return None

    def _exceeds(self, linked: list[Condition], first: Expr, second: Expr) -> bool:
        """Whether the first is positive wherever the second is not, for every rounding."""
        known, deadline = [*linked, Condition(-second, ">=")], self.check.deadline
        roots = [
            self.check.source.objective,
            self.check.mapped.objective,
            *(c.expr for c in linked),
        ]
        if any(blurred(one.value, self.blur) for one in walk(roots)):
            known.append(Condition(-first, ">="))
            return is_empty(known, Ranges(blur=self.blur), _BOXES, deadline)
        try:
            context = Context(known, Exact(), deadline)
            return Goals(advice, lambda *_: False).reach(context, Condition(first, ">"))
        except Empty:
            return True
