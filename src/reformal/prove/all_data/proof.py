"""From candidate maps to a proof for all data, or to what is left open."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from reformal.deadline import Deadline, OutOfTime
from reformal.maps.families.find import candidates
from reformal.maps.families.pair import SIDES, Pair
from reformal.maps.families.request import Request
from reformal.maps.families.types import FamilyMap
from reformal.model.indexed.data import size_parameters
from reformal.model.indexed.form import Change, Data, Family
from reformal.model.indexed.values import TooLarge
from reformal.prove.all_data.discharge import Discharger, Failed, brief
from reformal.prove.all_data.obligations import Slicer, Target, targets, whole
from reformal.prove.all_data.restate import restated
from reformal.prove.all_data.sizes import DEFAULT_SIZE, Limits, Span
from reformal.prove.all_data.slices import Needs, beyond_numbers, positions
from reformal.prove.all_data.survey import Part, Survey, survey
from reformal.prove.relaxation import Stuck

Queries = dict[str, str]
_MOST_CANDIDATES = 12
_SIZES_THAT_NEED_NO_TRIAL = 2
_FILES = {"a": "forward.smt2", "b": "backward.smt2"}
_HEADER = "; Each question asks for data and a point that break the claim: `unsat` means none.\n"


@dataclass(frozen=True)
class Proved:
    """The claim holds for all data that meets A's assumptions and has these sizes."""

    found: FamilyMap
    sizes: Mapping[str, Span]  # none if the models have only one size
    sizes_text: str  # such as "n ≤ 3, m ≤ 3"
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Open:
    reason: str  # a sentence without its capital and full stop
    found: FamilyMap | None = None  # the likeliest map
    data: Sequence[Data] = ()  # for A, on which some map fails; it may miss A's assumptions


def prove(
    pair: Pair,
    request: Request,
    deadline: Deadline,
    max_size: int | None = None,
    queries: Queries | None = None,
) -> Proved | Open:
    maps = itertools.islice(candidates(pair, request, deadline, factors=True), _MOST_CANDIDATES)
    return first_proof(pair, request, maps, deadline, max_size, {}, queries)


def first_proof(
    pair: Pair,
    request: Request,
    maps: Iterable[FamilyMap],
    deadline: Deadline,
    max_size: int | None,
    raised: Mapping[str, int],
    queries: Queries | None,
) -> Proved | Open:
    likeliest, reasons, data = None, list[str](), list[Data]()
    try:
        pair = restated(pair)
        for found in maps:
            likeliest = likeliest or found
            attempt = _Attempt(pair, request, found, deadline, queries is not None)
            outcome = attempt.outcome(max_size, raised)
            if queries is not None and (isinstance(outcome, Proved) or not reasons):
                queries.update(attempt.queries)
            if isinstance(outcome, Proved):
                return outcome
            reasons.append(outcome.reason)
            data += [one for one in outcome.data if one not in data]
            if attempt.final:
                return Open(outcome.reason, found, data)
    except RecursionError:
        reasons.append("an expression is nested too deeply to unroll on symbolic data")
    except OutOfTime:
        reasons.append(
            "the proof ran out of time; a longer --timeout or a lower --max-size may help"
        )
    reasons.append("no map between the variable families was found; --map can give one")
    return Open(reasons[0], likeliest, data)


class _Attempt:
    def __init__(
        self, pair: Pair, request: Request, found: FamilyMap, deadline: Deadline, keep_queries: bool
    ) -> None:
        self.pair, self.found, self.deadline = pair, found, deadline
        self.equal_values, self.keep_queries = request.claim == "reformulation", keep_queries
        self.targets = {side: list(targets(pair, request, found, side)) for side in SIDES}
        self.queries: Queries = {}
        self.final = False  # whether no other map can do better

    def outcome(self, max_size: int | None, raised: Mapping[str, int]) -> Proved | Open:
        schema, default = self.pair.a.schema, max_size or DEFAULT_SIZE
        try:
            while True:
                limits = Limits(schema, default, raised)
                had_data = self._discharge_all(limits)
                if idle := sorted(limits.spans.keys() - self._shaping()):
                    return Open(f"the map holds only for small values of {idle[0]}")
                seen = survey(self.pair, limits, self.deadline, max_size is None)
                if all(most <= limits.most(name) for name, most in seen.raised.items()):
                    self.final, seen = True, seen._replace(valid=seen.valid and had_data)
                    return self._reported(limits, seen, max_size is None)
                raised = seen.raised
        except Failed as failure:
            return Open(failure.reason, self.found, [failure.data])
        except TooLarge as error:
            return Open(f"the models cannot be unrolled on symbolic data: {error}")
        except Stuck:
            return Open("Z3 could not decide a question about the data")

    def _shaping(self) -> set[str]:
        """The parameters that the models may need limits for. A map must bring no others."""
        models = self.pair.a, self.pair.b
        needs = Needs(self.pair.b.schema)
        return size_parameters(self.pair.a.schema) | needs(
            positions(models) + beyond_numbers(models)
        )

    def _discharge_all(self, limits: Limits) -> bool:
        """First with only the rows that add no cases, and what that leaves with all of them.

        False if an obligation holds only because it has no data.
        """
        dischargers = {
            side: Discharger(
                self.found, self.equal_values, limits, self.deadline, self.keep_queries
            )
            for side in SIDES
        }
        had_data = True
        try:
            for side, discharger in dischargers.items():
                if self.targets[side] and len(limits.spans) > _SIZES_THAT_NEED_NO_TRIAL:
                    discharger.try_out(whole(self.pair, side, self.targets[side]))
            for side, discharger in dischargers.items():
                left: list[Target] = []
                for obligation in Slicer(self.pair, self.found, side, self.deadline).obligations(
                    self.targets[side]
                ):
                    asked = len(discharger.queries)
                    try:
                        had_data &= discharger.discharge(obligation)
                    except (Failed, TooLarge):
                        left += obligation.targets
                        del discharger.queries[asked:]
                if left:
                    had_data &= discharger.discharge(whole(self.pair, side, left))
        finally:
            for side, discharger in dischargers.items():
                self.queries[_FILES[side]] = (
                    _HEADER + "(set-logic ALL)\n" + "".join(discharger.queries)
                )
        return had_data

    def _reported(self, limits: Limits, seen: Survey, by_default: bool) -> Proved | Open:
        within = f" with {limits.text()}" if limits.spans else ""
        if not seen.valid:
            return Open(f"no data{within} was found that meets A's assumptions")
        full = min(limits.default, DEFAULT_SIZE)
        notes = [f"No valid data was found in which {name} reaches {full}." for name in seen.small]
        if not seen.feasible:
            notes.append(
                f"No data{within} was found on which A is feasible, so the models may agree only "
                "because both are infeasible."
            )
        for side, part in seen.empty:
            text = f"data{within} was found for which {side.upper()} has {brief(part)}"
            if by_default and self._differs(side, part):
                return Open(f"no {text}; --max-size sets the sizes to cover")
            notes.append(f"No {text}.")
        return Proved(self.found, limits.spans, limits.text(), notes)

    def _differs(self, side: str, part: Part) -> bool:
        wanted = self.targets["a" if side == "b" else "b"]
        if isinstance(part, Change):
            return any(isinstance(x, Family) and x.name == part.variable.family for x in wanted)
        return part in wanted
