"""Search for a proof, and decide what the failures add up to."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from reformal.certificate.checker import accept
from reformal.certificate.pair import OTHER
from reformal.certificate.steps import Implied
from reformal.deadline import Deadline, OutOfTime
from reformal.maps.candidates import Candidates
from reformal.maps.views import TINY, Views
from reformal.pipeline.attempt import Attempt
from reformal.pipeline.nearness import (
    is_closest_of_all,
    is_near,
    is_plainly_near,
    leaves_little_doubt,
    may_be_a_missed_reformulation,
)
from reformal.pipeline.posing import Posed
from reformal.pipeline.trials import Proved, Trials
from reformal.prove.facts import Contrast
from reformal.prove.outcome import Excluded
from reformal.prove.renamings import rule_out_renamings
from reformal.prove.rounding import Rounding

__all__ = ["Proved", "Search"]

_MOST_NONZEROS_TO_UNROUND = 50_000
_SECONDS_TO_DOUBT = 2.0


def _may_lean_on_rounding(proved: Proved) -> bool:
    """A rounded row can imply far more than the exact one, and so hide a real difference."""
    pair, accepted = proved.accepted.pair, proved.accepted
    if pair is None or not accepted.rounding:
        return False
    steps = (*pair.a.steps, *pair.b.steps)
    return bool(accepted.stated) or any(isinstance(step, Implied) for step in steps)


class Search:
    """After `run`, the attributes tell what was found, even if time ran out."""

    def __init__(self, question: Posed, deadline: Deadline) -> None:
        self.statement, self.deadline = question.statement, deadline
        self.rounding = Rounding(question.statement)
        self.trials = Trials(Views(question.statement, deadline), question.guesses, self.rounding)
        self.facts = self.trials.facts
        self._without_rounding: list[Attempt] = []

    def run(self) -> Proved | Attempt | Contrast | None:
        """A proof, the attempt whose failure refutes, a refutation of all maps, or nothing."""
        try:
            with self.deadline.attempt(0.9):
                proved = self.trials.prove()
                if proved is None or _may_lean_on_rounding(proved):
                    proved = self._unrounded(proved)
                if proved:
                    return proved
            return self._refutation()
        except OutOfTime:
            self.deadline.interrupted = self.deadline.interrupted or self.deadline.step
            return None

    def _unrounded(self, as_written: Proved | None) -> Proved | None:
        """Rounding can cost an integer model whole points, and make equalities contradict."""
        size = sum(len(model.rows.matrix.rows) for model in self.statement[:2])
        if size > _MOST_NONZEROS_TO_UNROUND or not self.rounding.noise:
            return as_written
        if (
            not as_written
            and self.statement.claim != "optimum"
            and any(
                isinstance(one.failure, Excluded) and leaves_little_doubt(one)
                for one in self.trials.attempts
            )
        ):
            return None
        views = Views(self.statement, self.deadline, unrounded=True)
        trials = Trials(views, self.trials.proposer.guesses, self.rounding)
        self._without_rounding = trials.attempts
        with self.deadline.attempt(0.5):
            return trials.prove()
        return None

    def _refutation(self) -> Proved | Attempt | Contrast | None:
        statement, facts, trials = self.statement, self.facts, self.trials
        refuting = self._refuting_attempt(partial(is_near, facts=facts))
        if any(one.prover.dismissed for one in self._undecided()):
            # Under some map the models differ only by what rounding explains.
            return refuting if refuting and trials.proposer.finished else None
        if refuting is not None and statement.claim == "equivalent":
            return refuting
        with self.deadline.attempt(0.5 if refuting else 1.0):
            if certificate := facts.agreement(statement.claim):
                return Proved(certificate, accept(statement, certificate, self.deadline))
            if found := facts.different_statuses() or self._other_contrast():
                return found
        if refuting is None and trials.exhausted:
            return self._refuting_attempt(is_closest_of_all)
        return refuting

    def _other_contrast(self) -> Proved | Contrast | None:
        statement = self.statement
        if statement.claim == "reformulation":
            return self.facts.one_constant_objective()
        if statement.claim == "equivalent" and statement.decisions is None and not statement.links:
            self.deadline.step = "ruling out every pairing of the variables"
            return self._every_renaming()
        return None

    def _every_renaming(self) -> Proved | Contrast | None:
        sizes = {len(model.variables.names) for model in self.statement[:2]}
        tried = (
            self.trials.exhausted
            and (len(sizes) == 1 or max(sizes) <= TINY)
            and not self.rounding.noise
        )
        contrast, survivors = rule_out_renamings(self.facts, all_failed=tried)
        view = self.trials.proposer.views.as_written(self.statement.bound)
        for pairing, units in survivors:
            for candidate in Candidates(self.trials.proposer.views).in_units(view, pairing, units):
                if attempt := self.trials.admit(candidate):
                    if proved := self.trials.settle(attempt, 0.5):
                        return proved
                    if attempt.failure is None:
                        return None
        return contrast

    def _undecided(self) -> list[Attempt]:
        tried = (one for one in self.trials.attempts if one.settled and not one.failure)
        return [one for one in tried if not self._unrounded_failures(one)]

    def _unrounded_failures(self, attempt: Attempt) -> list[Attempt]:
        failed = (one for one in self._without_rounding if one.failure)
        return [one for one in failed if one.equations == attempt.equations]

    def _fragile(self, attempt: Attempt) -> bool:
        """Whether the failure, or the choice of its map, may be owed to rounding."""
        sure = attempt.candidate.basis == "forced" or leaves_little_doubt(attempt)
        sure = sure or any(map(is_plainly_near, self._unrounded_failures(attempt)))
        if self.rounding.noise and (self.statement.claim == "optimum" or not sure):
            with self.deadline.attempt(0.2, _SECONDS_TO_DOUBT):
                return not all(map(self.facts.steady, OTHER))
        return False

    def _refuting_attempt(self, near: Callable[[Attempt], bool]) -> Attempt | None:
        failed = sorted(
            (one for one in self.trials.attempts if one.failure), key=lambda one: one.rank
        )
        statement = self.statement
        if failed and self._fragile(failed[0]):
            return None
        for attempt in failed:
            basis = attempt.candidate.basis
            if statement.claim == "reformulation" and not (
                statement.map_given and basis == "forced"
            ):
                return None
            if basis == "trial" or (basis == "found" and self.trials.proposer.gave_up):
                continue
            if self.trials.proposer.finished and basis == "forced":
                return attempt
            if any(
                one.candidate.basis != "trial" and one.rank[1] <= attempt.rank[1]
                for one in self._undecided()
            ):
                return None
            if basis == "found" and may_be_a_missed_reformulation(attempt, self.facts):
                continue
            aligned = len(attempt.candidate.pair.comparison.alignment.rows_a)
            grounded = aligned or not attempt.candidate.arbitrary or self.trials.exhausted
            if basis == "forced" or (is_plainly_near(attempt) and grounded):
                return attempt
            if self.trials.every_map_tried and near(attempt):
                return attempt
        return None
