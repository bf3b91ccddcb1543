"""What a proof within epsilon needs to be told: a gap between the objectives, or their optima."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from gmpy2 import mpq

from reformal.certificate.nonlinear.arithmetic import simplest
from reformal.certificate.nonlinear.checker import Check, Space
from reformal.certificate.nonlinear.existence import Spot
from reformal.certificate.nonlinear.plan import Leeway, Optimum, Plan
from reformal.model.nonlinear.floats import Program
from reformal.model.nonlinear.problem import Constraint, Problem
from reformal.prove.nonlinear.numeric import Region
from reformal.prove.nonlinear.optima import near_optimum


def approximate_plans(check: Check, leeway: Leeway) -> Iterator[Plan]:
    """`check` is an exact attempt that failed."""
    if "pairs" not in check.assumed:
        return
    plan, epsilon = check.plan._replace(approximate=True), leeway.epsilon
    region = Region(check.assumed["source"], check.source.variables, check.deadline)
    ours, theirs = region.values(region.samples(), Program(check.objectives("source")))
    low, high = map(mpq, np.percentile(ours - theirs, [0, 100]).tolist())
    if high - low < epsilon:
        middle = (low + high) / 2
        yield plan._replace(gap=simplest(middle - epsilon / 100, middle + epsilon / 100))
    found = [_optimum(check, space, epsilon) for space in ("source", "pairs")]
    if found[0] and found[1]:
        yield plan._replace(
            optima=[Optimum(found[0][0], found[1][1]), Optimum(found[1][0], found[0][1])]
        )


def _optimum(check: Check, space: Space, epsilon: mpq) -> tuple[Spot, mpq] | None:
    """A nearly optimal point that is shown to be allowed, and a number just below its value."""
    conditions, (objective, _) = check.assumed[space], check.objectives(space)
    variables = sorted(objective.variables.union(*(c.expr.variables for c in conditions)))
    problem = Problem(variables, [Constraint("", 0, "", objective, conditions, ())], objective)
    if not (found := near_optimum(problem, 0.0, check.deadline)):
        return None
    value = found.ranges.of(objective)[0]
    return found.spot, simplest(value - epsilon * 3 / 10, value - epsilon / 4)
