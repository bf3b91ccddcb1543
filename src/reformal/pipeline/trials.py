"""Try maps, the cheapest first, until one proves the claim."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import takewhile
from time import monotonic
from typing import NamedTuple

from reformal.certificate import rules
from reformal.certificate.checker import Accepted, Certificate, Mapped, accept_pair
from reformal.certificate.pair import Pair
from reformal.maps.candidates import Candidate, Candidates
from reformal.maps.propose import Proposer
from reformal.maps.units import Units
from reformal.maps.views import Pairs, View, Views
from reformal.model.arrays import Indices
from reformal.model.system import ONE, ZERO
from reformal.pipeline.attempt import Attempt
from reformal.pipeline.nearness import (
    is_plainly_near,
    leaves_little_doubt,
    rules_out_other_units,
    suits_a_shift,
)
from reformal.prove.equivalence import settle_equivalence
from reformal.prove.facts import Facts
from reformal.prove.optimality import settle_optimality
from reformal.prove.outcome import Outcome
from reformal.prove.pairings import Pairings, within_reach
from reformal.prove.prover import Prover
from reformal.prove.redundancy import without_implied_rows
from reformal.prove.rounding import Rounding

_SETTLED_A_ROUND = 4

_SECONDS_FOR_RIVALS = 3.0  # once a plain slip has been refuted; more if reading took longer


class Proved(NamedTuple):
    certificate: Certificate
    accepted: Accepted


Stage = Callable[[], Proved | None]


class Trials:
    """The attributes tell what was found, even if time ran out."""

    def __init__(self, views: Views, guesses: Pairs, rounding: Rounding) -> None:
        self.statement, self.deadline, self.rounding = views.statement, views.deadline, rounding
        self.proposer = Proposer(views, guesses)
        self.facts = Facts(views, rounding, self.deadline)
        self.attempts: list[Attempt] = []
        self.forbidden: tuple[Pair, str] | None = None  # a matching map, and the rule against it
        self.every_map_tried = False  # of those that are proposed
        self.exhausted = False  # and of all pairings, in all units
        self._waiting: list[Attempt] = []

    def closest(self) -> Attempt | None:
        real = (attempt for attempt in self.attempts if attempt.candidate.basis != "trial")
        return min(real, key=lambda attempt: attempt.rank, default=None)

    def likeliest(self) -> Attempt | None:
        """The map that explains the most, found without proving anything."""
        proposer = self.proposer
        for propose in (
            proposer.as_written,
            proposer.near,
            proposer.by_names,
            proposer.simplified,
            proposer.near,
            proposer.extended,
        ):
            for candidate in propose():
                self.admit(candidate)
            closest = self.closest()
            if closest and (proposer.finished or not closest.candidate.pair.comparison.only_a):
                break
        return self.closest()

    def prove(self) -> Proved | None:
        started, hurry = monotonic(), math.inf
        for stage in self._stages(self.proposer):
            with self.deadline.attempt(1.0, max(0.0, hurry - monotonic())):
                self.deadline.step = "looking for a map"
                if proved := stage():
                    return proved
            self.deadline.check()
            if self.proposer.finished:
                break
            if hurry == math.inf and any(map(is_plainly_near, self.attempts)):
                hurry = monotonic() + max(_SECONDS_FOR_RIVALS, monotonic() - started)
        self.every_map_tried = True
        return None

    def _stages(self, proposer: Proposer) -> Iterator[Stage]:
        in_doubt = self._in_doubt
        for propose in takewhile(in_doubt, proposer.likely_rounds()):
            yield partial(self._round, propose(), patient=True)
        if not any(map(rules_out_other_units, self.attempts)):
            yield partial(self._round, self._rationed(proposer.in_other_units(thorough=in_doubt())))
        for propose in takewhile(in_doubt, proposer.further_rounds() if in_doubt() else ()):
            yield partial(self._round, propose())
        if proposer is self.proposer:
            if in_doubt():
                yield self._without_implied_rows
            yield self._exhaustively

    def _rationed(self, candidates: Iterator[Candidate]) -> Iterator[Candidate]:
        """Stop proposing while there is still time to settle the maps that are waiting."""
        reserve = 0.5 * self.deadline.left()
        for candidate in candidates:
            yield candidate
            if self.deadline.left() < reserve:
                return

    def _without_implied_rows(self) -> Proved | None:
        views = self.proposer.views.after(partial(without_implied_rows, deadline=self.deadline))
        stages = () if views is None else self._stages(Proposer(views, self.proposer.guesses))
        return next(filter(None, (stage() for stage in stages)), None)

    def _round(self, candidates: Iterable[Candidate], *, patient: bool = False) -> Proved | None:
        """With `patient`, poor maps wait for a later round, which may well bring a better one."""
        for attempt in filter(None, map(self.admit, candidates)):
            if attempt.rank[1] and not attempt.promising:
                self._waiting.append(attempt)
            elif (not attempt.rank[1] or self._is_a_rival(attempt)) and (
                proved := self.settle(attempt, 0.9)
            ):
                return proved
        waiting = sorted(self._waiting, key=lambda attempt: attempt.rank[1:])
        forced = [one for one in waiting if one.candidate.basis == "forced"]
        others = [one for one in waiting if one.candidate.basis != "forced"]
        self._waiting = [one for one in others if patient and not forced and one.poor]
        for attempt in [one for one in others if one not in self._waiting][:_SETTLED_A_ROUND]:
            share = 0.1 if attempt.candidate.basis == "trial" else 0.8
            if self._is_a_rival(attempt) and (proved := self.settle(attempt, share)):
                return proved
        share = 1.0 if self.proposer.finished else 0.8
        return next(filter(None, (self.settle(attempt, share) for attempt in forced)), None)

    def admit(self, candidate: Candidate) -> Attempt | None:
        pair = candidate.pair
        fault = rules.map_fault(pair)
        if fault is None and rules.found_units(pair) and pair.written_phi is not None:
            scale, offset = pair.written_phi
            kept = not self.rounding.separates(scale, ONE, ZERO) and not self.rounding.separates(
                offset, ZERO
            )
            fault = None if kept else rules.objective_fault(pair, pair.written_phi)
        if fault is not None:
            if not pair.comparison.open_parts and self.forbidden is None:
                self.forbidden = pair, fault
            return None
        if candidate.basis == "found" and not suits_a_shift(pair):
            candidate = candidate._replace(basis="trial")
        self.attempts.append(Attempt(candidate, Prover(pair, self.rounding)))
        return self.attempts[-1]

    def _is_a_rival(self, attempt: Attempt) -> bool:
        """A map that explains far less than one already tried is not worth a solver's time."""
        failed = [one for one in self.attempts if one.failure]
        fewest = min((one.rank[1] for one in failed), default=attempt.rank[1])
        if attempt.rank[1] > 2 * fewest + 4:
            return False
        return self._is_new(attempt)

    def _is_new(self, attempt: Attempt) -> bool:
        return not any(is_plainly_near(one) and attempt.repeats(one) for one in self.attempts)

    def settle(self, attempt: Attempt, share: float) -> Proved | None:
        settle = settle_optimality if self.statement.claim == "optimum" else settle_equivalence
        attempt.settled = True
        outcome: Outcome = None
        with self.deadline.attempt(share):
            outcome = settle(attempt.prover)
        if isinstance(outcome, Mapped):
            return Proved(outcome, accept_pair(attempt.candidate.pair, outcome))
        attempt.failure = outcome
        return None

    def _exhaustively(self) -> Proved | None:
        doubt, listed, seen = self._in_doubt() or self._other_units_might_serve(), [], set()
        before = len(self.attempts)
        for view in self.proposer.to_permute(thorough=doubt):
            # Plain renamings come first, since units can make too many maps to list.
            for in_units in (False, True) if doubt else (False,):
                if not within_reach(view, in_units=in_units):
                    listed.append(not in_units)
                    continue
                pairings = Pairings(view, self.facts, in_units=in_units)
                for partners, units in pairings:
                    key = view.meanings(partners, units)
                    if key not in seen and (proved := self._try(view, partners, units)):
                        return proved
                    seen.add(key)
                listed.append(pairings.complete or not in_units)
        undecided = any(one.settled and not one.failure for one in self.attempts[before:])
        self.exhausted = doubt and all(listed) and not undecided
        return None

    def _try(self, view: View, partners: Indices, units: Units) -> Proved | None:
        # The proposer may have made this candidate before, and it was never settled.
        for candidate in Candidates(self.proposer.views).as_decisions(view, partners, units):
            failed = [one.equations for one in self.attempts if one.failure]
            if (attempt := self.admit(candidate)) and attempt.equations not in failed:
                return self.settle(attempt, 0.3)
        return None

    def _other_units_might_serve(self) -> bool:
        """They have to keep the optimal value, so a slip that changes it rules them out."""
        view = self.proposer.views.as_written(self.statement.bound)
        if any(map(rules_out_other_units, self.attempts)) or not within_reach(view, in_units=False):
            return False
        return self.facts.optimum("a").value == self.facts.optimum("b").value

    def _in_doubt(self, _: object = None) -> bool:
        return not any(map(leaves_little_doubt, self.attempts))
