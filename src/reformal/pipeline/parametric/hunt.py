"""The search for data that breaks the claim, and for the plainest such data."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count, islice
from statistics import fmean
from typing import NamedTuple

from reformal.deadline import Deadline
from reformal.model.indexed.form import Data
from reformal.pipeline.options import Options
from reformal.pipeline.parametric.judge import Finding, Judge
from reformal.pipeline.parametric.sources import Pairing
from reformal.prove.instances.coverage import Coverage
from reformal.prove.instances.draft import on_grid
from reformal.prove.instances.instance import Instance, Refusal
from reformal.prove.instances.plant import Planter
from reformal.prove.instances.shrink import Shrinker, weight

_FINE_GRID = 1024  # floats hold its multiples exactly
_DECIMAL_GRID = 10**12  # for a fault that lies between those
_PLANTED, _NEAR_SUSPECTS = 0.2, 0.3  # shares of the draws
_RETRIED = 3
_REAL_BATCH = 24  # instances for each process that runs untranslated code
_SECONDS_TO_SHRINK, _SHRINKING_ROUNDS = 2.5, 4


class Effort(NamedTuple):
    draws: int
    seconds: float
    sizes: tuple[int, int]  # the least and the most that a dimension is drawn as
    seconds_each: float  # to solve one instance


class Hunt:
    def __init__(self, pairing: Pairing, options: Options, deadline: Deadline) -> None:
        self.pairing, self.deadline = pairing, deadline
        self.generator = pairing.generator("search")
        self.limit = options.max_size if options.scope == "all-data" else None
        self.judge = Judge(pairing, options, deadline)
        self.coverage = Coverage(self.generator.roles.dimensions, self.generator.chance)
        self.instances: list[Instance] = []
        self.refusals: dict[str, Refusal] = {}  # the simplest of each side
        self.unsolved: list[Instance] = []
        self._tried: set[str] = set()
        self._suspects: list[Data] = []
        self._fresh_was_valid = [True]
        self._planters: dict[str, Planter] = {}

    def run(self, effort: Effort) -> Finding | None:
        self.deadline.step = "searching for data that breaks the claim"
        self.generator.smallest, largest = effort.sizes
        self.generator.largest = min(largest, self.limit or largest)
        # Work on a batch is lost if time runs out, so batches start small.
        batches = (1 if self.pairing.translated else min(4 * k, _REAL_BATCH) for k in count(1))
        with self.deadline.attempt(0.6, effort.seconds):
            draws = self._draws(effort.draws)
            while some := list(islice(draws, next(batches))):
                if finding := self.on(some, effort.seconds_each):
                    return finding
        return None

    def _draws(self, number: int) -> Iterator[Data]:
        generator, chance = self.generator, self.generator.chance
        for _ in range(number):
            # Where fresh data can rarely be repaired, mutation is the better use of the time.
            share = (0.25 if self.coverage.feasible else 0.6) * fmean(self._fresh_was_valid)
            parent = None if chance.random() < share else self.coverage.parent()
            if self._suspects and chance.random() < _NEAR_SUSPECTS:
                parent = chance.choice(self._suspects)
            draft = generator.fresh() if parent is None else generator.mutated(parent)
            data = generator.repair.of(draft)
            if parent is None:
                self._fresh_was_valid.append(data is not None)
            if data is not None and chance.random() < _PLANTED:
                data = self._planted(data, chance.choice(("a", "b"))) or data
            if data is not None:
                yield data

    def _planted(self, data: Data, side: str) -> Data | None:
        if side not in self._planters:
            formulation = self.pairing.a.formulation
            if side == "b" and self.pairing.translated:
                formulation = self.judge.variables.pair.b
            if formulation is None:
                return None
            self._planters[side] = Planter(formulation, self.generator, self.deadline)
        return self._planters[side].planted(data)

    def near(self, suspects: Iterable[Data], seconds: float) -> Finding | None:
        """Try data on which a map failed, and from now on mutate it too."""
        for suspect in suspects:
            for steps in _FINE_GRID, _DECIMAL_GRID:
                draft = self.generator.draft_of(suspect)
                draft.values = {place: on_grid(one, steps) for place, one in draft.values.items()}
                data = self.generator.repair.of(draft)
                if data is not None and data not in self._suspects:
                    self._suspects.append(data)
        return self.on(self._suspects, seconds)

    def again(self, seconds: float) -> Finding | None:
        """Give more time to a few instances left open: suspects first, then the plainest."""

        def rank(instance: Instance) -> tuple[bool, float]:
            return instance.data not in self._suspects, weight(instance.data)

        with self.deadline.attempt(0.5, seconds):
            for instance in sorted(self.judge.undecided.values(), key=rank)[:_RETRIED]:
                if finding := self.judge.of(instance, seconds, thorough=True):
                    return finding
            for instance in sorted(self.unsolved, key=rank)[:_RETRIED]:
                self.unsolved.remove(instance)
                if finding := self._judged(instance, seconds / _RETRIED / 2):
                    return finding
        return None

    def on(self, instances: Iterable[Data], seconds: float) -> Finding | None:
        """Try this data, unless it has been tried or is beyond the sizes asked for."""
        new = {repr(data): data for data in instances if self._within_limit(data)}
        built = self.pairing.build([data for key, data in new.items() if key not in self._tried])
        for one in built:
            if one is not None:
                self._tried.add(repr(one.data))
            if isinstance(one, Refusal):
                rivals = one, self.refusals.get(one.side, one)
                if one.side == "b" or not one.asserted:
                    self.refusals[one.side] = min(rivals, key=lambda it: weight(it.data))
            elif one is not None and (finding := self._judged(one, seconds)):
                return finding
        return None

    def _judged(self, instance: Instance, seconds: float) -> Finding | None:
        self.deadline.check()
        if not instance.solve(seconds, self.deadline):
            self.unsolved.append(instance)
            return None
        self.coverage.add(instance)
        self.instances.append(instance)
        return self.judge.of(instance, 2 * seconds)

    def _within_limit(self, data: Data) -> bool:
        limit = self.limit
        return limit is None or all(data[name] <= limit for name in self.coverage.dimensions)

    def shrunk(self, finding: Finding, seconds: float) -> Sequence[Finding]:
        """Ever plainer findings, starting with this one."""
        findings = [finding]

        def improves(built: Instance | Refusal | None) -> bool:
            if isinstance(built, Instance) and built.solve(seconds, self.deadline):
                thorough = findings[-1].kind in ("constant", "map")
                found = self.judge.of(built, 2 * seconds, thorough=thorough)
                if found and found.weight < findings[-1].weight:
                    findings.append(found)
                    return True
            return False

        with self.deadline.attempt(0.5, _SECONDS_TO_SHRINK):
            for _ in range(_SHRINKING_ROUNDS):
                before = findings[-1]
                for instance in before.instances:
                    self._shrink(instance.data, improves)
                if findings[-1] is before:
                    break
        return findings

    def shrunk_refusal(self, refusal: Refusal) -> Refusal:
        refusals = [refusal]

        def improves(built: Instance | Refusal | None) -> bool:
            if isinstance(built, Refusal) and (built.side, built.line) == (
                refusal.side,
                refusal.line,
            ):
                refusals.append(built)
            return refusals[-1] is built

        with self.deadline.attempt(0.3, _SECONDS_TO_SHRINK / 2):
            self._shrink(refusal.data, improves)
        return refusals[-1]

    def _shrink(self, start: Data, improves: Callable[[Instance | Refusal | None], bool]) -> None:
        self.deadline.step = "shrinking the data"
        shrinker = Shrinker(start, self.generator)
        for draft in shrinker.proposals():
            data = self.generator.repair.of(draft)
            plainer = data is not None and weight(data) < weight(shrinker.data)
            if data is not None and plainer and improves(self.pairing.build([data])[0]):
                shrinker.data = data
