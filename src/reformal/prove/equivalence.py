"""Prove or refute that two models allow the same decisions and rank them alike, under one map."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from reformal.certificate import obligations, rules
from reformal.certificate.checker import Proof
from reformal.certificate.pair import IDENTITY, OTHER, Phi
from reformal.model.system import ONE, Point
from reformal.prove.decide import samples
from reformal.prove.order import Valued, changed_costs, point_against, reversal, reversal_nearby
from reformal.prove.outcome import Misvalued, Outcome
from reformal.prove.prover import Missed, Prover

_FITS, _MOST_KNOTS = 6, 20


def settle_equivalence(prover: Prover) -> Outcome:
    pair = prover.pair
    phi = pair.written_phi
    if phi is None or rules.objective_fault(pair, phi):
        phi = IDENTITY
    as_written = pair.objective_rounding(phi) is not None
    if not as_written and pair.has_own_costs():
        if outcome := _Objectives(prover).with_costed_auxiliaries():
            return outcome
        missed = prover.meet(obligations.feasibility(pair))
        return prover.excluded(missed) if isinstance(missed, Missed) else None
    proofs = prover.meet(obligations.feasibility(pair))
    if not isinstance(proofs, list):
        return proofs and prover.excluded(proofs)
    return prover.certificate(phi, proofs) if as_written else _Objectives(prover).related(proofs)


class _Objectives:
    """Guess how the objectives are related, and guess again at each point that disagrees."""

    def __init__(self, prover: Prover) -> None:
        self.prover, self.pair, self.deadline = prover, prover.pair, prover.deadline
        self.pool: list[Valued] = []
        self.any_order = rules.objective_fault(self.pair, None) is None

    def related(self, proofs: list[Proof]) -> Outcome:
        """The models allow the same decisions, and only decisions have costs."""
        prover, pair, phi = self.prover, self.pair, IDENTITY
        system, theirs = pair.system("a"), pair.system("b").objective
        for _ in range(_FITS):
            answer = None
            with self.deadline.attempt(0.5):
                answer = prover.meet(obligations.values(pair, phi))
            if isinstance(answer, list):
                if rules.objective_fault(pair, phi):
                    break
                return prover.certificate(phi, proofs + answer)
            if answer is not None and (failure := self._add(answer.point)):
                return failure
            if answer is not None and self.any_order and len(self.pool) in (1, 2):
                # Later guesses involve every cost, which is slow in a large system.
                point = point_against(system, theirs, self.pool[-1], self.deadline)
                if point and (failure := self._add(point)):
                    return failure
            if answer is None or (fitted := _fit(self.pool)) is None:
                break
            phi = fitted
        if not self.any_order:
            return self._different_values()
        changed = sorted(changed_costs(system.objective, theirs).variables())
        with self.deadline.attempt(0.3):
            for point in samples(system, changed, self.deadline):
                if failure := self._add(point):
                    return failure
        answer = prover.meet(obligations.ordering(pair))
        if isinstance(answer, Missed):
            self.pool.clear()
            return self._add(answer.point[: pair.size]) or self._add(answer.point[pair.size :])
        return None if answer is None else prover.certificate(None, proofs + answer)

    def with_costed_auxiliaries(self) -> Outcome:
        prover, pair, knots = self.prover, self.pair, list[obligations.Knot]()
        phi: Phi | None = IDENTITY
        for _ in range(_MOST_KNOTS):
            stated = (
                obligations.equivalence(pair, phi) if phi else obligations.piecewise(pair, knots)
            )
            answer = prover.meet(stated)
            if not isinstance(answer, Missed):
                return None if answer is None else prover.certificate(phi, answer, knots=knots)
            other = OTHER[answer.obligation.source]
            if failure := prover.excluded_from(other, answer.point) or self._add(answer.point):
                return failure
            if not self.any_order:
                return self._different_values() or self._unmatched(answer)
            tried, phi = (phi, knots), _fit(self.pool)
            knots = [] if phi else sorted({(one.a, one.b) for one in self.pool})
            rising = all(p[0] < q[0] and p[1] < q[1] for p, q in pairwise(knots))
            if (phi, knots) == tried or not (rising and self.pool):
                return None
        return None

    def _add(self, point: Point) -> Misvalued | None:
        """Keep a point, and look for a change of order with the earlier ones."""
        valued, rounding = self._valued(point), self.prover.rounding
        if valued is None:
            return None
        self.pool.append(valued)
        system, points = self.pair.system("a"), None
        if not self.pair.has_own_costs():
            theirs = self.pair.system("b").objective
            points = reversal_nearby(system, theirs, valued, rounding, self.deadline)
        points = points or reversal(self.pool, self._valued, system.allows, rounding, self.deadline)
        return points and Misvalued(points, self.prover.by_smt)

    def _valued(self, point: Point) -> Valued | None:
        if self.pair.has_own_costs():
            return self.prover.valued(point)
        return Valued(point, *(self.pair.system(side).objective.value(point) for side in OTHER))

    def _unmatched(self, missed: Missed) -> Misvalued | None:
        """Even where a model has no best completion, this one is better than all the other's."""
        source = missed.obligation.source
        value = self.pair.system(source).objective.value(missed.point)
        best = self.prover.best(OTHER[source], missed.point)
        if best.status != "optimal" or best.point is None or value >= best.value:
            return None
        values = (value, best.value) if source == "a" else (best.value, value)
        clear = self.prover.rounding.separates(*values)
        return Misvalued([Valued(best.point, *values)], self.prover.by_smt) if clear else None

    def _different_values(self) -> Misvalued | None:
        apart = [one for one in self.pool if self.prover.rounding.separates(one.a, one.b)]
        # Between a maximum and a minimum, opposite values would look equal in the report.
        found = min(apart, key=lambda one: one.a == -one.b, default=None)
        self.prover.dismissed |= found is None and any(one.a != one.b for one in self.pool)
        return found and Misvalued([found], self.prover.by_smt)


def _fit(pool: Sequence[Valued]) -> Phi | None:
    """The increasing affine function through the points' values, if there is one."""
    if not pool:
        return None
    first = pool[0]
    other = next((one for one in pool if one.a != first.a), None)
    scale = ONE if other is None else (other.b - first.b) / (other.a - first.a)
    phi = Phi(scale, first.b - scale * first.a)
    return phi if scale > 0 and all(scale * one.a + phi.offset == one.b for one in pool) else None
