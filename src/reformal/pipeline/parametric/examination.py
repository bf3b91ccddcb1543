"""One pair under one parameter map: a quick search, the proofs, then a long search."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from time import monotonic

from reformal.certificate import Rejected
from reformal.deadline import Deadline
from reformal.model.indexed.form import Data
from reformal.pipeline.options import Options, Outputs
from reformal.pipeline.parametric import proof
from reformal.pipeline.parametric.hunt import Effort, Hunt
from reformal.pipeline.parametric.judge import Finding
from reformal.pipeline.parametric.refutation import refutation
from reformal.pipeline.parametric.settling import Settled
from reformal.pipeline.parametric.survival import coverage_of, left_out, survived
from reformal.prove.instances.shrink import weight
from reformal.result import Result

_QUICK = Effort(80, 3.5, (1, 3), 0.15), Effort(12, 0.25, (1, 4), 0.1)
_LONG = Effort(1500, 4.0, (1, 3), 0.5), Effort(500, 2.0, (0, 5), 0.5)
_SECONDS_FOR_THE_SAMPLE, _SECONDS_FOR_GIVEN_DATA = 0.1, 5.0
_USUAL_SECONDS = 26.0  # a longer --timeout than the default buys more
_LONGEST_TIMEOUT = 86_400.0
_SHARE_FOR_THE_PROOF, _SHARE_TO_RETRY = 0.8, 0.4
_MOST_UNCONFIRMED = 3


class _Refuted(Exception):
    """Ends the examination at whichever step finds a counterexample."""

    def __init__(self, result: Result) -> None:
        self.result = result


class Examination:
    """After `run`, `breaking` holds the data that broke the claim, if any did."""

    def __init__(
        self, settled: Settled, options: Options, outputs: Outputs, deadline: Deadline
    ) -> None:
        self.settled, self.options, self.outputs = settled, options, outputs
        self.deadline = deadline
        self.breaking: list[Data] = []
        self.start = settled.start
        whole = min(deadline.left() + monotonic() - self.start, _LONGEST_TIMEOUT)
        self.allowance = max(min(0.85 * whole, _USUAL_SECONDS), 0.43 * whole)

    def fails_quickly(self, breaking: list[Data]) -> bool:
        """For a rival parameter map. Data that breaks it joins the list, to try on the next."""
        hunt = Hunt(self.settled.pairing, self.options, self.deadline)
        hunt.judge.needs_map = False  # most rivals fail on their statuses, which is far quicker
        finding = hunt.on(breaking, _QUICK[0].seconds_each)
        if finding is None and "b" not in hunt.refusals:
            finding = hunt.run(_QUICK[0])
            breaking[:0] = [one.data for one in finding.instances] if finding else []
        if finding is None:
            return "b" in hunt.refusals
        return hunt.pairing.translated or refutation(finding, hunt.judge) is not None

    def run(self) -> Result:
        translations = self.settled.a, self.settled.b
        self.hunt = Hunt(self.settled.pairing, self.options, self.deadline)
        self.unconfirmed = 0
        try:
            result = self._unless_refuted()
        except _Refuted as refuted:
            return refuted.result
        if result is not None and translations == (self.settled.a, self.settled.b):
            return result
        # A translation has proved faulty, so all that was learnt from it is void.
        return self.run()

    def _unless_refuted(self) -> Result | None:
        """None if a translation turns out to differ from the real code."""
        hunt, settled, scope = self.hunt, self.settled, self.options.scope
        self._search(self._on_the_sample)
        self._search(self._on_the_drawn)
        for effort in _QUICK:
            self._search(partial(hunt.run, effort))
        if not settled.cross_check(hunt.instances):
            return None
        notes, proved = settled.obstacles, None
        if not notes and not self.unconfirmed and "b" not in hunt.refusals:
            for prove in [self._in_lean] * (scope == "all-sizes") + [self._for_all_data]:
                result = prove()
                if result.verdict != "proved":
                    notes += result.notes
                elif result.scope == scope:
                    remarks = *result.notes, *left_out(hunt)
                    return replace(result, notes=remarks, coverage=coverage_of(hunt))
                else:
                    proved = result
        # A near match refutes only once the maps between whole families have failed too.
        hunt.judge.trusts_near_matches = proved is None
        if proved is None and (instance := hunt.judge.near_miss):
            self._confirm(Finding("map", [instance]))
        if proved is None:
            self._search(partial(hunt.again, _SHARE_TO_RETRY * self._spare()))
        for effort in self._in_the_time_left(_LONG if proved is None else _LONG[1:]):
            self._search(partial(hunt.run, effort))
        return self._survived(notes, proved)

    def _on_the_sample(self) -> Finding | None:
        sample, given = self.settled.sources[0].parametric.sample, self.options.data is not None
        seconds = _SECONDS_FOR_GIVEN_DATA if given else _SECONDS_FOR_THE_SAMPLE
        # Untranslated code runs in a process that takes longer than this to start.
        with self.deadline.attempt(0.2, seconds if self.hunt.pairing.translated else 20 * seconds):
            return self.hunt.on([sample] if sample else [], seconds)
        return None

    def _on_the_drawn(self) -> Finding | None:
        with self.deadline.attempt(0.1, _QUICK[0].seconds / 3):
            return self.hunt.on(sorted(self.settled.drawn, key=weight), _QUICK[0].seconds_each)
        return None

    def _in_lean(self) -> Result:
        from reformal.pipeline import lean

        with self.deadline.attempt(0.7):
            return lean.prove(self.settled, self.options, self.outputs, self.deadline)
        note = "time ran out in the proof for all sizes; a longer --timeout may help"
        return Result("unknown", self.options.claim, note, notes=(note,))

    def _for_all_data(self) -> Result:
        hunt, outputs = self.hunt, self.outputs
        if self.options.scope == "all-sizes":
            outputs = outputs._replace(certificate=None)
        seconds = _SHARE_FOR_THE_PROOF * self.allowance
        result, suspects = proof.for_all_data(self.settled, hunt.judge.variables, outputs, seconds)
        self._search(partial(hunt.near, suspects, _LONG[0].seconds_each))
        return result

    def _spare(self) -> float:
        return max(0.0, self.allowance - (monotonic() - self.start))

    def _in_the_time_left(self, efforts: Sequence[Effort]) -> list[Effort]:
        spare = self._spare() / sum(one.seconds for one in _LONG)
        scale = min(max(1.0, self.allowance / _USUAL_SECONDS), max(0.3, spare))
        return [
            one._replace(draws=int(scale * one.draws), seconds=scale * one.seconds)
            for one in efforts
        ]

    def _search(self, find: Callable[[], Finding | None]) -> None:
        while self.unconfirmed < _MOST_UNCONFIRMED and (finding := find()):
            self._confirm(finding)

    def _confirm(self, finding: Finding) -> None:
        hunt = self.hunt
        findings = hunt.shrunk(finding, _QUICK[0].seconds_each)
        for one in [findings[-1], finding][: len(findings)]:
            with self.deadline.attempt(0.7), suppress(Rejected):
                if (result := refutation(one, hunt.judge)) is not None:
                    self.breaking = [instance.data for instance in one.instances]
                    raise _Refuted(replace(result, coverage=coverage_of(hunt)))
        self.unconfirmed += 1
        self.settled.cross_check((), [instance.data for instance in finding.instances])

    def _survived(self, notes: Sequence[str], proved: Result | None) -> Result:
        """`proved` is a proof at a narrower scope than was asked for."""
        result = survived(self.hunt, notes, doubtful=self.unconfirmed > 0)
        if proved is None or "b" in self.hunt.refusals or self.unconfirmed:
            return result
        return replace(
            proved,
            verdict="tested",
            summary=f"no proof for all sizes, but {proved.summary}",
            notes=(*proved.notes, *notes, *left_out(self.hunt)),
            coverage=result.coverage,
        )
