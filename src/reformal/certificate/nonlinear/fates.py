"""That a model is infeasible, has an optimum or is unbounded, however its numbers were rounded."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from gmpy2 import mpq

from reformal.certificate.nonlinear.arithmetic import Exact
from reformal.certificate.nonlinear.boxes import is_empty
from reformal.certificate.nonlinear.context import Context
from reformal.certificate.nonlinear.existence import Spot, allowed
from reformal.certificate.nonlinear.goals import by_rules
from reformal.certificate.nonlinear.monotone import defined
from reformal.certificate.nonlinear.polynomials import TooLarge
from reformal.deadline import Deadline
from reformal.model.nonlinear.derivative import derivative
from reformal.model.nonlinear.expression import Substitution, variable
from reformal.model.nonlinear.interval import Empty, finite
from reformal.model.nonlinear.problem import Condition, Problem, domain
from reformal.model.nonlinear.ranges import Ranges

_BOXES = 2000
_TIME = -1
_LEAST_FALL, _FAR = mpq(1, 10**9), 1000


class Ray(NamedTuple):
    """The points `start + t * direction`, for every whole t from 0."""

    start: Mapping[int, mpq]
    direction: Mapping[int, mpq]


def is_infeasible(problem: Problem, tolerance: float, deadline: Deadline) -> bool:
    return is_empty(problem.conditions, Ranges(blur=tolerance), _BOXES, deadline)


def is_compact(problem: Problem, numbers: Exact, deadline: Deadline) -> bool:
    """Then the objective, which is continuous, has an optimum unless no point is allowed.

    A strict condition leaves the set closed if it is of integers, has room, or follows from others.
    """
    closed, conditions = (">=", "=", "integer"), problem.conditions
    ranges = Context(conditions, numbers, deadline).ranges
    ranges.narrow(conditions)
    plain = [c for c in conditions if c.relation in closed and not domain(c.expr)]
    context = Context(plain, numbers, deadline)
    for condition in conditions:
        shut = condition.relation in closed or condition.expr.variables <= context.integers
        if not (shut or ranges.decides(condition) or context.holds(condition)):
            return False
        context.assume(condition)
    used = problem.objective.variables.union(*(c.expr.variables for c in conditions))
    return all(finite(end) for ends in ranges.box(used).values() for end in ends)


def is_unbounded(problem: Problem, ray: Ray, tolerance: float, deadline: Deadline) -> bool:
    """The objective falls along the ray at least as fast as a logarithm."""
    start, direction = ray
    if not start.keys() == direction.keys() == set(problem.variables):
        return False
    if any(start[j].denominator > 1 or direction[j].denominator > 1 for j in problem.integers):
        return False
    time = variable(_TIME)
    put = Substitution.of({j: time * way + start[j] for j, way in direction.items()})
    slope = derivative(put(problem.objective), _TIME)
    falls = Condition(-slope * (time + 1) - _LEAST_FALL, ">=")
    far = Spot({_TIME: mpq(_FAR)}, ())
    goals = [c.under(put) for c in problem.conditions if c.relation != "integer"]
    with suppress(Empty, TooLarge):
        context = Context([Condition(time, ">=")], Exact(), deadline)
        return (
            allowed([*goals, falls], far, tolerance) is not None
            and all(by_rules(context, goal) for goal in goals)
            and defined(context, slope)
            and by_rules(context, falls)
        )
    return False
