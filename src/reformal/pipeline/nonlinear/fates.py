"""Verdicts that need no map: from whether each model is infeasible, unbounded or has an optimum."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from reformal.certificate.nonlinear.fates import Ray, is_infeasible
from reformal.certificate.nonlinear.plan import Question
from reformal.certificate.pair import OTHER
from reformal.certificate.statement import Side
from reformal.deadline import Deadline
from reformal.model.nonlinear.problem import Problem
from reformal.model.nonlinear.ranges import Ranges
from reformal.prove.nonlinear.optima import falling_ray, has_optimum, points


class Contrast(NamedTuple):
    """This side allows the point. The other is infeasible, or has an optimum if there is a ray."""

    side: Side
    point: Ranges
    ray: Ray | None = None


class Alike(NamedTuple):
    """Both are unbounded along these rays, or infeasible if there are none."""

    rays: Sequence[Ray] = ()


def by_fates(question: Question, deadline: Deadline) -> Contrast | Alike | None:
    deadline.step = "asking whether each model has an optimum"
    sides: dict[Side, Problem] = {"a": question.a, "b": question.b}
    blur = question.statement.tolerance
    found = {s: one for s, p in sides.items() if (one := next(points(p, blur, deadline), None))}
    if others := [problem for side, problem in sides.items() if side not in found]:
        if not all(is_infeasible(one, blur, deadline) for one in others):
            return None
        return next((Contrast(side, one.ranges) for side, one in found.items()), Alike())
    rays = {side: ray for side, one in sides.items() if (ray := falling_ray(one, blur, deadline))}
    if len(rays) == len(sides):
        return Alike(list(rays.values())) if question.statement.claim == "optimum" else None
    for side, ray in rays.items():
        if has_optimum(sides[OTHER[side]], found[OTHER[side]], deadline):
            return Contrast(side, Ranges.at(ray.start), ray)
    return None
