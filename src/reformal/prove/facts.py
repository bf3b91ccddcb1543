"""What holds of each model by itself, and what that rules out whatever the map."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Literal, NamedTuple

from gmpy2 import mpq

from reformal.certificate.checker import Infeasible, Proof, Unbounded
from reformal.certificate.obligations import at_least
from reformal.certificate.pair import OTHER
from reformal.certificate.rewriter import Reduced, Rewriter
from reformal.certificate.statement import Side
from reformal.certificate.steps import merges
from reformal.deadline import Deadline
from reformal.maps.views import Views
from reformal.model.convert import to_system
from reformal.model.system import ONE, ZERO, Domain, Form, Limit, Point, System, intersected
from reformal.prove.decide import any_point, decide
from reformal.prove.optimum import UNKNOWN, Optimum, optimum
from reformal.prove.relaxation import Stuck
from reformal.prove.rounding import Rounding
from reformal.prove.witness import simplified
from reformal.simplify.surplus import reduce_greedily
from reformal.simplify.way_back import original_point


class Contrast(NamedTuple):
    """The models differ in a way that no map of the stated kind can change."""

    rules_out: Literal["any-map", "renamings"]
    kind: Literal["infeasible", "unbounded", "constant", "optima"]
    reason: str
    source: Side
    points: Sequence[Point]  # in that model's own variables
    by_smt: bool
    ray: Point | None = None


class Facts:
    def __init__(self, views: Views, rounding: Rounding, deadline: Deadline) -> None:
        self.views, self.rounding, self.deadline = views, rounding, deadline
        self.system = cache(views.start)
        self._merged: dict[Side, tuple[Reduced, System]] = {}
        self._optima: dict[Side, Optimum] = {}
        self._extents: dict[object, tuple[Limit, Limit]] = {}
        self.extents_by_smt = False

    def optimum(self, side: Side) -> Optimum:
        if self._optima.get(side, UNKNOWN).status == "unknown":
            self.deadline.step = f"solving {side.upper()} exactly"
            self._optima[side] = UNKNOWN
            with self.deadline.attempt(0.45 if side == "a" else 0.8):
                self._optima[side] = self._solve(side)
        return self._optima[side]

    def merged(self, side: Side) -> tuple[Reduced, System]:
        """The model with its digits merged, which would otherwise be slow to branch on."""
        if side not in self._merged:
            model, system = self.views.model(side), self.system(side)
            self._merged[side] = Reduced.unchanged(model), system
            if any(domain.integer for domain in system.domains):
                state = Rewriter(model, system, self.deadline)
                reduce_greedily(state, (), (merges,), 0, self.deadline)
                if state.steps:
                    reduced = state.finish()
                    self._merged[side] = reduced, to_system(reduced.model, self.deadline)
        return self._merged[side]

    def _solve(self, side: Side) -> Optimum:
        reduced, system = self.merged(side)
        found = optimum(system, self.deadline)
        if not reduced.steps:
            return found
        if found.status == "optimal" and found.point is not None:
            return found._replace(point=original_point(reduced, found.point))
        return optimum(self.system(side), self.deadline)

    def extent(
        self, side: Side, meaning: Form, system: System, form: Form, *, optimal: bool
    ) -> tuple[Limit, Limit]:
        """The range of a quantity, which is `form` in this rewritten system. Raises `Stuck`."""
        key = side, repr(meaning), optimal
        if key not in self._extents:
            if optimal:
                system = system.with_rows(system.objective.between(None, self.optimum(side).value))
            low, high = (self.solved(replace(system, objective=form.times(k))) for k in (ONE, -ONE))
            self._extents[key] = (
                low.value if low.status == "optimal" else None,
                -high.value if high.status == "optimal" else None,
            )
        return self._extents[key]

    def solved(self, system: System) -> Optimum:
        found = optimum(system, self.deadline)
        if found.status not in ("optimal", "unbounded"):
            raise Stuck
        self.extents_by_smt |= found.by_smt
        return found

    def steady(self, side: Side, sense: int = 1) -> bool:
        """Whether the model's optimum, or its lack of points, owes nothing to rounding.

        With the sense -1, whether the worst value is still the optimal one.
        """
        if not (noise := self.rounding.noise):
            return True
        best = self.optimum(side)
        if best.status != "optimal" or best.point is None:
            return best.status != "infeasible" or self._clearly_infeasible(side)
        system, size = self.system(side), max([ONE, *map(abs, best.point)])
        rows = [self.rounding.eased(row, size) for row in system.rows]
        eased = replace(system, rows=rows, objective=system.objective.times(mpq(sense)))
        reach = size * sum(map(abs, system.objective.terms.values()), ZERO)
        limit = at_least(eased.objective, sense * best.value - reach * mpq(noise**0.5))
        return isinstance(decide(eased, limit, self.deadline), Proof)

    def agreement(self, claim: str) -> Infeasible | Unbounded | None:
        ours, theirs = self.optimum("a"), self.optimum("b")
        if ours.status == theirs.status == "infeasible" and ours.proof and theirs.proof:
            return Infeasible([ours.proof, theirs.proof])
        if claim == "optimum" and ours.ray and theirs.ray and ours.point and theirs.point:
            return Unbounded([ours.point, theirs.point], [ours.ray, theirs.ray])
        return None

    def different_statuses(self) -> Contrast | None:
        for side, other in OTHER.items():
            ours, theirs = self.optimum(side), self.optimum(other)
            names = side.upper(), other.upper()
            if ours.point is None:
                continue
            if theirs.status == "infeasible" and self._clearly_infeasible(other):
                point = simplified(self.system(side), ours.point, lambda _: True, self.deadline)
                reason = "{} is feasible and {} is infeasible".format(*names)
                return Contrast("any-map", "infeasible", reason, side, [point], theirs.by_smt)
            if (
                ours.status == "unbounded"
                and theirs.status == "optimal"
                and self._clearly_bounded(other)
            ):
                reason = "{} is unbounded and {} has an optimum".format(*names)
                return Contrast(
                    "any-map", "unbounded", reason, side, [ours.point], theirs.by_smt, ours.ray
                )
        return None

    def _clearly_infeasible(self, side: Side) -> bool:
        """Rounding alone can make redundant equalities contradict each other."""
        if not self.rounding.noise:
            return True
        system = self.system(side)
        eased = replace(system, rows=[self.rounding.eased(row, ONE) for row in system.rows])
        return isinstance(any_point(eased, self.deadline), Proof)

    def _clearly_bounded(self, side: Side) -> bool:
        """Rounding alone can tilt a row so that it stops a ray, very far out."""
        if not self.rounding.noise:
            return True
        cone = self.system(side).recession_cone()
        domains = [
            Domain(j, *intersected(limits, (-ONE, ONE))) for j, limits in enumerate(cone.box)
        ]
        eased = replace(
            cone, domains=domains, rows=[self.rounding.eased(row, ONE) for row in cone.rows]
        )
        gain = sum(map(abs, cone.objective.terms.values()), ZERO) * mpq(self.rounding.noise**0.5)
        return isinstance(decide(eased, at_least(cone.objective, -gain), self.deadline), Proof)

    def one_constant_objective(self) -> Contrast | None:
        """Two points of different value in one model, where the other has only one value."""
        worse = {side: self._worse_point(side) for side in OTHER}
        for side, other in OTHER.items():
            point, proof, best = worse[side], worse[other], self.optimum(side).point
            if not (isinstance(point, list) and isinstance(proof, Proof) and best is not None):
                continue
            if self.steady(other) and self.steady(other, -1):
                reason = f"only {other.upper()}'s objective is constant on its feasible set"
                by_smt = proof.tree is None or self.optimum(other).by_smt
                return Contrast("any-map", "constant", reason, side, [best, point], by_smt)
        return None

    def _worse_point(self, side: Side) -> Proof | Point | None:
        best, (reduced, system) = self.optimum(side), self.merged(side)
        if best.status != "optimal":
            return None
        answer = decide(system, system.objective.between(None, best.value), self.deadline)
        if isinstance(answer, list):
            clear = self.rounding.separates(system.objective.value(answer), best.value)
            return original_point(reduced, answer) if clear else None
        return answer
