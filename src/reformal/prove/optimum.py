"""A system's exact optimum."""

from __future__ import annotations

from contextlib import suppress
from typing import Literal, NamedTuple

from gmpy2 import mpq

from reformal.certificate.checker import Proof
from reformal.certificate.obligations import at_least
from reformal.certificate.rays import directions_from
from reformal.deadline import Deadline
from reformal.model.system import ONE, ZERO, Point, Row, System
from reformal.prove.branch import branch_and_bound, is_small
from reformal.prove.decide import any_point, decide
from reformal.prove.heuristic import discrete_point, is_discrete
from reformal.prove.relaxation import Stuck

_NODES = 20_000
_IMPROVEMENTS = 40


class Optimum(NamedTuple):
    """`feasible` means only that a point is known, and `unknown` not even that."""

    status: Literal["optimal", "infeasible", "unbounded", "feasible", "unknown"]
    point: Point | None = None
    value: mpq = ZERO  # of the minimised objective at the point
    proof: Proof | None = None  # that there is no point, or no better one
    ray: Point | None = None

    @property
    def by_smt(self) -> bool:
        return self.proof is not None and self.proof.tree is None


UNKNOWN = Optimum("unknown")


def optimum(system: System, deadline: Deadline) -> Optimum:
    objective, point = system.objective, None
    if system.linear and not objective.products:
        rows, goal = range(len(system.rows)), Row(objective.times(-ONE).terms, None, None)
        if is_discrete(system) and not is_small(system, rows):
            with deadline.attempt(0.3):
                point = discrete_point(system, goal, deadline, first=False)
        if point is not None:
            goal = goal._replace(upper=goal.value(point))
        with deadline.attempt(0.7), suppress(Stuck):
            found = branch_and_bound(system, rows, goal, deadline, nodes=_NODES, optimize=True)
            point = point if found.point is None else found.point
            if found.tree is not None:
                if point is None:
                    return Optimum("infeasible", proof=Proof(found.tree))
                return Optimum("optimal", point, objective.value(point), Proof(found.tree))
    return _by_improvement(system, point, deadline)


def _by_improvement(system: System, start: Point | None, deadline: Deadline) -> Optimum:
    point = any_point(system, deadline) if start is None else start
    if not isinstance(point, list):
        return UNKNOWN if point is None else Optimum("infeasible", proof=point)
    objective, tried = system.objective, None
    with deadline.attempt(0.9):
        for _ in range(_IMPROVEMENTS):
            if (cone := directions_from(system, point)) != tried:
                tried, ray = cone, decide(cone, at_least(cone.objective, ZERO), deadline)
                if isinstance(ray, list):
                    return Optimum("unbounded", point, objective.value(point), ray=ray)
            answer = decide(system, at_least(objective, objective.value(point)), deadline)
            if isinstance(answer, Proof):
                return Optimum("optimal", point, objective.value(point), answer)
            if answer is None:
                break
            point = answer
    return Optimum("feasible", point, objective.value(point))
