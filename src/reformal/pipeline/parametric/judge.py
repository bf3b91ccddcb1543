"""Whether one instance, alone or beside an earlier one, breaks the claim."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from time import monotonic
from typing import Literal, NamedTuple

from reformal.certificate import Rejected
from reformal.deadline import Deadline
from reformal.errors import InputError
from reformal.model.model import Model
from reformal.pipeline.attempt import Attempt
from reformal.pipeline.options import Options
from reformal.pipeline.parametric.mapped import check_instance
from reformal.pipeline.parametric.sources import Pairing
from reformal.pipeline.parametric.variables import Variables
from reformal.pipeline.posing import pose
from reformal.pipeline.search import Proved, Search
from reformal.prove.facts import Contrast
from reformal.prove.instances.instance import Instance
from reformal.prove.instances.optima import Optima, apart, is_constant
from reformal.prove.instances.shrink import weight

_SECONDS_FREE = 0.02  # for each check under a map
_RANGE_EVERY = 5  # instances between looks at the worst points, which double the solving


class Finding(NamedTuple):
    """`optima` are those that no single φ relates, and `map` is a check of one instance."""

    kind: Literal["status", "constant", "optima", "map"]
    instances: Sequence[Instance]

    @property
    def weight(self) -> tuple[int, float]:
        return len(self.instances), sum(weight(one.data) for one in self.instances)


class Judge:
    def __init__(self, pairing: Pairing, options: Options, deadline: Deadline) -> None:
        self.pairing, self.options, self.deadline = pairing, options, deadline
        self.variables = Variables(pairing, options, deadline)
        self.optima = Optima(options.tolerance)
        self.needs_map = options.claim != "reformulation" or options.map is not None
        self.trusts_near_matches = False
        self.near_miss: Instance | None = None  # refuted by a near match that is not yet trusted
        self.proved = self.unmatched = 0  # feasible instances that a map was sought for
        self.unusable: InputError | None = None
        self.undecided: dict[int, Instance] = {}  # those for which time ran out
        self._optimal, self._seconds_lost, self._start = 0, 0.0, monotonic()

    def of(self, instance: Instance, seconds: float, *, thorough: bool = False) -> Finding | None:
        """For an instance that has been solved. Unless `thorough`, slow steps may be skipped."""
        ours, theirs = instance.a.best, instance.b.best
        if ours.status != theirs.status:
            return Finding("status", [instance]) if self._beyond_rounding(instance) else None
        if ours.status == "infeasible":
            return None
        if ours.status == "optimal" and self.options.claim == "reformulation":
            with self.deadline.attempt(1.0, seconds):
                if finding := self._by_values(instance, thorough):
                    return finding
        if not self.needs_map:
            return None
        self.undecided[id(instance.a)] = instance
        # Where maps are slow to find, half the time is still left for comparing statuses.
        if thorough or 2 * self._seconds_lost <= monotonic() - self._start:
            start = monotonic()
            with self.deadline.attempt(1.0, seconds), suppress(Rejected):
                if self._fails_under_a_map(instance):
                    return Finding("map", [instance])
            self._seconds_lost += max(0.0, monotonic() - start - _SECONDS_FREE)
        return None

    def _by_values(self, instance: Instance, thorough: bool) -> Finding | None:
        a, b, options = instance.a, instance.b, self.options
        if options.same_objective and apart(a.best.value, b.best.value, options.tolerance):
            return Finding("optima", [instance])
        if rival := self.optima.add(instance):
            return Finding("optima", sorted([instance, rival], key=_innocence))
        self._optimal += 1
        costless = bool(a.system.objective.variables()) != bool(b.system.objective.variables())
        if a.system == b.system or (self._optimal % _RANGE_EVERY and not thorough and not costless):
            return None
        constant = {is_constant(one, options.tolerance, self.deadline) for one in (a, b)}
        return Finding("constant", [instance]) if constant == {True, False} else None

    def unmapped(self, a: Model, b: Model) -> Search:
        """For the facts about two models that hold whatever the map."""
        options = self.options._replace(map=None, on=None)
        return Search(pose(a, b, options, self.deadline), self.deadline)

    def _beyond_rounding(self, instance: Instance) -> bool:
        search = self.unmapped(instance.a.model(), instance.b.model())
        return not search.rounding.noise or search.facts.different_statuses() is not None

    def _fails_under_a_map(self, instance: Instance) -> bool:
        deadline = self.deadline
        interrupted, deadline.interrupted = deadline.interrupted, None
        try:
            a, b = instance.a.model(), instance.b.model()
            _, found, near = check_instance(self.variables, instance.data, a, b)
        except InputError as error:
            # At this size a family that the options name may have no member.
            self.unusable = error
            return False
        finally:
            timed_out, deadline.interrupted = deadline.interrupted, interrupted
        if found is not None or not timed_out:
            del self.undecided[id(instance.a)]
            self.proved += isinstance(found, Proved)
            self.unmatched += not isinstance(found, Proved)
        if near:
            self.near_miss = self.near_miss or instance
            return self.trusts_near_matches
        return isinstance(found, Attempt | Contrast)


def _innocence(instance: Instance) -> tuple[bool, float]:
    """Of two instances in conflict, the fault usually lies with unequal optima, or larger data."""
    return instance.a.best.value == instance.b.best.value, -weight(instance.data)
