"""Settle candidate maps between nonlinear models, and say when a failure refutes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from reformal.certificate import Rejected
from reformal.certificate.nonlinear.checker import Check
from reformal.certificate.nonlinear.goals import Goals, no_advice
from reformal.certificate.nonlinear.plan import Cutoff, Plan, Question
from reformal.deadline import Deadline
from reformal.maps.nonlinear.propose import FITTING, Candidate, candidates
from reformal.model.nonlinear.expression import walk
from reformal.model.nonlinear.interval import Empty
from reformal.model.nonlinear.ranges import may_be_rounded
from reformal.pipeline.nonlinear.fates import Alike, Contrast, by_fates
from reformal.prove.nonlinear.advice import advice, quick_advice, quick_oracle
from reformal.prove.nonlinear.cutoffs import Optima
from reformal.prove.nonlinear.leeway import approximate_plans
from reformal.prove.nonlinear.refute import Refuter, Witness
from reformal.prove.nonlinear.sampling import is_contradicted
from reformal.simplify.definitions import reductions

_MOST_CANDIDATES = 24
_MOST_PURSUED = 6
_SECONDS_FOR_EXACTNESS = 1.0


@dataclass
class Attempt:
    candidate: Candidate
    check: Check  # by the fixed rules alone
    witness: Witness | None = None

    @cached_property
    def faults(self) -> int:
        """Unexplained constraints, where one of each model counts once, and the objective."""
        check = self.check
        sides = [
            {goal.constraint for goal in check.open if (goal.space == "source") == first}
            for first in (True, False)
        ]
        everything = len(check.source.constraints)
        lost = not check.covered or any(
            g.constraint is None and g.space == "source" for g in check.open
        )
        return max(map(len, sides)) + (check.order is None) + everything * lost

    def rank(self) -> tuple[bool, bool, int]:
        return not self.near, not self.plausible, self.faults

    @property
    def plausible(self) -> bool:
        """Whether it could be the right map, so that it too must fail before another refutes."""
        return self.near or self.candidate.guess.misfit < FITTING

    @property
    def near(self) -> bool:
        """Whether so little is left unexplained that this must be the map that was meant."""
        if self.candidate.view.forced:
            return True
        check, rows = self.check, len(self.check.target.constraints)
        allowed = 1 if rows < 6 else max(2, rows // 10)
        return (
            self.candidate.guess.supported
            and self.faults <= min(allowed, rows - 1)
            and not (
                check.order == "same" and check.need and not check.question.statement.same_objective
            )
        )


Outcome = Check | Attempt | Contrast | Alike | None


class Search:
    def __init__(self, question: Question, guesses: Mapping[int, int], deadline: Deadline) -> None:
        self.question, self.guesses, self.deadline = question, guesses, deadline
        self.attempts: list[Attempt] = []
        self.every_fit_tried = False  # if not, the right map may be among those left
        problems = question.a, question.b
        roots = [e for p in problems for e in (p.objective, *(c.expr for c in p.conditions))]
        roots += [side for equation in question.equations for side in equation]
        tolerance = question.statement.tolerance
        self.has_long_numbers = any(may_be_rounded(e.value, tolerance) for e in walk(roots))

    @property
    def closest(self) -> Attempt | None:
        return min(self.attempts, key=Attempt.rank, default=None)

    def run(self) -> Outcome:
        return self.by_fixed_rules() or self.by_further_means()

    def _check(self, plan: Plan, goals: Goals, patient: bool = True) -> Check | None:
        with suppress(Rejected, OverflowError):
            check = Check(self.question, plan, goals, self.deadline).run(patient)
            doubtful = plan.rounded and not plan.approximate and check.holds
            return None if doubtful and is_contradicted(check) else check
        return None

    def _attempts(self, candidate: Candidate) -> Iterator[Attempt]:
        adviser = quick_advice if candidate.guess.misfit < 1 else no_advice

        def checked(plan: Plan, patient: bool = True) -> Check | None:
            return self._check(plan, Goals(adviser, quick_oracle, sparing=True), patient)

        for plan in candidate.plans():
            check = checked(plan, patient=not self.has_long_numbers)
            if self.has_long_numbers and not (check and check.holds):
                check = checked(plan._replace(rounded=True)) or checked(plan)
            if check:
                yield Attempt(candidate, check)
            # Another cover cannot mend what is wrong at the source's own points.
            if check and (check.order is None or any(g.space == "source" for g in check.open)):
                return

    def by_fixed_rules(self) -> Check | None:
        deadline = self.deadline
        with deadline.attempt(0.6), suppress(Empty, OverflowError):
            deadline.step = "looking for a map"
            tried = True
            found = candidates(
                self.question, reductions(self.question, deadline), self.guesses, deadline
            )
            for candidate in islice(found, _MOST_CANDIDATES):
                best = self.closest
                if best and candidate.guess.misfit > best.candidate.guess.misfit + (
                    0.3 if best.plausible else 1.0
                ):
                    break
                attempts = []
                for attempt in self._attempts(candidate):
                    if attempt.check.holds:
                        return attempt.check
                    attempts.append(attempt)
                tried &= bool(attempts) or candidate.guess.misfit >= FITTING
                self.attempts += sorted(attempts, key=lambda one: one.faults)[:1]
            self.every_fit_tried = tried
        return None

    def by_further_means(self) -> Outcome:
        deadline, leeway = self.deadline, self.question.leeway
        pursued: list[Attempt] = []
        for attempt in sorted(self.attempts, key=Attempt.rank):
            if any(
                other.witness and other.candidate.is_same(attempt.candidate) for other in pursued
            ):
                continue
            if len(pursued) < _MOST_PURSUED and (not pursued or attempt.plausible):
                pursued.append(attempt)
                with deadline.attempt(0.7), suppress(Empty, OverflowError):
                    if found := self._pursue(attempt):
                        return found
        best = pursued[0] if pursued else None
        if best and leeway:
            with deadline.attempt(0.9):
                deadline.step = "branching and pruning"
                for plan in approximate_plans(best.check, leeway):
                    if (
                        check := self._check(plan, Goals(advice, quick_oracle, leeway.delta))
                    ) and check.holds:
                        return check
        refuted = [one for one in pursued if one.witness]
        if all(any(one.candidate.is_same(other.candidate) for other in refuted) for one in pursued):
            for attempt in filter(self._refutes, refuted[:2]):
                return attempt
        with deadline.attempt(0.9):
            return by_fates(self.question, deadline)
        return None

    def _pursue(self, attempt: Attempt) -> Check | None:
        if self.question.statement.claim == "optimum":
            return self._pursue_optima(attempt)
        for thorough in (False, True):
            self.deadline.step = "looking for a counterexample"
            attempt.witness = Refuter(attempt.check).witness(thorough)
            if attempt.witness or thorough:
                break
            self.deadline.step = "proving what the fixed rules leave open"
            with self.deadline.attempt(0.6):
                if found := self._advised(attempt):
                    return found
        return None

    def _pursue_optima(self, attempt: Attempt) -> Check | None:
        self.deadline.step = "comparing the optima"
        if not attempt.plausible:
            return None
        optima = Optima(attempt.check)
        if not Refuter(attempt.check).witness(False):
            for cutoff in (None, optima.cutoff) if optima.cutoff else (None,):
                if found := self._advised(attempt, cutoff):
                    return found
        # Near its optimum almost any model looks like another, so the map must fit elsewhere.
        both = optima.cutting_both() if attempt.near else None
        if both and (found := self._advised(attempt, both)):
            return found
        # Where the objectives differ, a pairing that fits the samples worse may be the right one.
        if attempt.candidate.view.forced or attempt.check.order or not optima.may_be_mispaired():
            attempt.witness = optima.witness()
        return None

    def _advised(self, attempt: Attempt, cutoff: Cutoff | None = None) -> Check | None:
        if not attempt.check.covered:
            return None
        for plan in (one._replace(cutoff=cutoff) for one in attempt.candidate.plans()):
            rounded = plan._replace(rounded=attempt.check.plan.rounded)
            check = self._check(rounded, Goals(advice, quick_oracle), patient=not cutoff)
            if check and check.holds:
                return (check.plan.rounded and self._exactly(plan)) or check
            fewer = check and not cutoff and Attempt(attempt.candidate, check)
            if fewer and fewer.faults < attempt.faults:
                attempt.check, attempt.faults = fewer.check, fewer.faults
        return None

    def _exactly(self, plan: Plan) -> Check | None:
        with self.deadline.attempt(0.3, _SECONDS_FOR_EXACTNESS):
            check = self._check(plan, Goals(advice, quick_oracle), patient=False)
            return check if check and check.holds else None
        return None

    def _refutes(self, attempt: Attempt) -> bool:
        question, statement = self.question, self.question.statement
        if not attempt.witness or not attempt.candidate.view.certain:
            return False
        if statement.decisions is not None and not question.decisions >= set(
            attempt.check.target.variables
        ):
            return False
        if statement.claim == "reformulation":
            return statement.map_given and attempt.candidate.view.forced
        if not (self.every_fit_tried or attempt.candidate.view.forced):
            return False
        if not attempt.near and attempt.candidate.guess.supported:
            # Rows that the other model implies count as explained.
            with self.deadline.attempt(0.3, 5.0):
                self._advised(attempt)
        return attempt.near
