"""Meet the obligations of one pair of models, or find a point that misses one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from reformal.certificate.checker import Mapped, Proof, may_round_values, most_slack
from reformal.certificate.obligations import Completion, Knot, Obligation, Optima
from reformal.certificate.pair import OTHER, Pair, Phi
from reformal.certificate.statement import Side
from reformal.deadline import Deadline
from reformal.model.convert import to_system
from reformal.model.system import ONE, Constraint, Form, Point, Row, System, nearest
from reformal.prove.completion import best_completion, decide_completion, pinned
from reformal.prove.decide import Answer, decide, decide_quickly, decide_thoroughly
from reformal.prove.optimum import Optimum, optimum
from reformal.prove.order import Valued
from reformal.prove.outcome import Excluded
from reformal.prove.rounding import Rounding
from reformal.simplify.way_back import original_point


class Missed(NamedTuple):
    obligation: Obligation
    point: Point


class Prover:
    def __init__(self, pair: Pair, rounding: Rounding) -> None:
        self.pair, self.rounding, self.deadline = pair, rounding, pair.deadline
        self.by_smt = False  # whether a best completion has rested on Z3's word
        self.dismissed = False  # whether a point has been put down to rounding

    def certificate(
        self,
        phi: Phi | None,
        proofs: list[Proof],
        optima: Optima | None = None,
        knots: Sequence[Knot] = (),
    ) -> Mapped | None:
        pair = self.pair
        may_round = pair.tolerance and may_round_values(pair, phi) and not knots
        if not may_round and any(proof.slack for proof in proofs):
            return None
        alignment = pair.comparison.alignment
        return Mapped(pair.a.steps, pair.b.steps, alignment, phi, optima, proofs, knots)

    def meet(self, stated: Sequence[Obligation]) -> list[Proof] | Missed | None:
        """Try everything cheaply first, so that a hard proof cannot hide an easy counterexample."""
        proofs: dict[int, Proof] = {}
        for thorough in (False, True):
            waiting = [index for index in range(len(stated)) if index not in proofs]
            for done, index in enumerate(waiting, 1):
                self.deadline.step = f"deciding what differs ({done} of {len(waiting)})"
                answer = None
                with self.deadline.attempt(0.98 if thorough and done == len(waiting) else 0.6):
                    answer = self._answer(stated[index], thorough)
                self.deadline.check()
                if isinstance(answer, list):
                    return Missed(stated[index], answer)
                if answer is not None:
                    proofs[index] = answer
        return [proofs[k] for k in range(len(stated))] if len(proofs) == len(stated) else None

    def _answer(self, obligation: Obligation, thorough: bool) -> Answer:
        source, system = obligation[:2]
        answer = self._ask(obligation, thorough)
        rounded = source == "b" and self.pair.comparison.rounding and system is self.pair.rounded_b
        if isinstance(answer, list) and rounded and not self.pair.system("b").allows(answer):
            # A counterexample has to be a point of B as it is written.
            answer = self._ask(obligation._replace(system=self.pair.system("b")), thorough)
            return answer if isinstance(answer, list) else None
        return answer

    def _ask(self, obligation: Obligation, thorough: bool) -> Answer:
        source, system, target, _ = obligation
        if isinstance(target, Completion):
            cost = self.pair.system(OTHER[source]).objective
            return decide_completion(system, target, cost, self.deadline) if thorough else None
        return self.ask(system, target, decide_thoroughly if thorough else decide_quickly)

    def ask(
        self,
        system: System,
        target: Constraint,
        method: Callable[[System, Constraint, Deadline], Answer] = decide,
    ) -> Answer:
        """As `method`, but a point that misses only by rounding is no counterexample."""
        answer = method(system, target, self.deadline)
        if isinstance(answer, list) and not self.misses(target, answer):
            assert isinstance(target, Row)
            return self._beyond_rounding(system, target)
        return answer

    def _beyond_rounding(self, system: System, target: Row) -> Answer:
        """The target fails by a hair. Either that is all, or it also fails clearly."""
        assert target.upper is not None
        self.dismissed = True
        slack = most_slack(target, self.rounding.noise)
        answer = decide(system, target._replace(upper=target.upper + slack), self.deadline)
        if isinstance(answer, Proof):
            return answer._replace(slack=slack)
        if answer is not None and not self.misses(target, answer):
            eased = self.rounding.eased(target, 10 * max(ONE, *map(abs, answer)))
            answer = decide(system, eased, self.deadline)
        return answer if isinstance(answer, list) and self.misses(target, answer) else None

    def misses(self, target: Constraint, point: Point) -> bool:
        if isinstance(target, Row):
            return self.rounding.violates(target, point)
        return not target.holds(point)

    def excluded(self, missed: Missed) -> Excluded | None:
        """The point as a counterexample, unless rounding may be all that keeps it out."""
        (source, _, target, _), point = missed
        if isinstance(target, Completion):
            return self.without_completion(source, target, point)
        return (
            Excluded(source, point, target)
            if self.misses_as_written(OTHER[source], point)
            else None
        )

    def misses_as_written(self, side: Side, point: Point) -> bool:
        """Rewrites can cancel a row down to its rounding, which then looks large."""
        reduced = self.pair.reduced(side)
        if not reduced.way_back or self.pair.own[side] or not self.rounding.noise:
            return True
        lifted = original_point(reduced, [point[place] for place in self.pair.place(side)])
        system = to_system(reduced.original, self.deadline)
        for variable in set(range(len(lifted))).difference(reduced.kept):
            lifted[variable] = nearest(lifted[variable], *system.box[variable])
        missed = any(self.misses(constraint, lifted) for constraint in system.constraints())
        self.dismissed |= not missed
        return missed

    def without_completion(self, source: Side, target: Completion, point: Point) -> Excluded | None:
        size = max(ONE, *map(abs, point))
        eased = [
            self.rounding.eased(one, size) if isinstance(one, Row) else one
            for one in target.constraints
        ]
        found = best_completion(target._replace(constraints=eased), Form({}), point, self.deadline)
        return (
            Excluded(source, point, target, found.by_smt) if found.status == "infeasible" else None
        )

    def excluded_from(self, side: Side, point: Point) -> Excluded | None:
        """A counterexample, if this model cannot complete the other's point."""
        whole = Completion(sorted(self.pair.own[side]), self.pair.system(side).constraints())
        broken = (c for c in whole.constraints if c.variables().isdisjoint(whole.auxiliaries))
        if target := next((one for one in broken if self.misses(one, point)), None):
            return (
                Excluded(OTHER[side], point, target)
                if self.misses_as_written(side, point)
                else None
            )
        return self.without_completion(OTHER[side], whole, point) if whole.auxiliaries else None

    def best(self, side: Side, point: Point) -> Optimum:
        """The best completion of a point's decisions in one model."""
        system, own = self.pair.system(side), self.pair.own[side]
        if not own:
            allowed, value = system.allows(point), system.objective.value(point)
            return Optimum("optimal", point, value) if allowed else Optimum("infeasible")
        if not all(domain.holds(point) for domain in system.domains if domain.variable not in own):
            return Optimum("infeasible")
        found = optimum(pinned(system, point, own), self.deadline)
        self.by_smt |= found.by_smt
        return found

    def valued(self, point: Point) -> Valued | None:
        """The point's best value in each model, if both allow it."""
        ours = self.best("a", point)
        if ours.status != "optimal" or ours.point is None:
            return None
        theirs = self.best("b", ours.point)
        if theirs.status != "optimal" or theirs.point is None:
            return None
        return Valued(theirs.point, ours.value, theirs.value)
