"""Hold what a result asserts against the truth."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import permutations, product
from math import inf
from typing import Any

from gmpy2 import mpq, remove

from benchmarks.campaign.linear.cases import Case
from benchmarks.campaign.linear.truth import Form, Mapped, Space
from benchmarks.exact import Limit, Point, evaluate

_TERM = re.compile(r"([+-]?) *([\d./]*) *([A-Za-z]\w*)?(?: / \((-?\d+)\))?")


def form_of(text: str) -> Form:
    terms = {}
    for sign, number, name, divisor in _TERM.findall(text):
        if number or name:
            terms[name] = mpq(sign.strip("+") + (number or "1")) / int(divisor or 1)
    constant = terms.pop("", 0)
    return Form(terms, constant)


def point_of(written: Mapping[str, str]) -> Point:
    return {name: mpq(value) for name, value in written.items()}


def _status(space: Space) -> object:
    return space.least if abs(space.least) == inf else "optimal"


def _keeps_units(mapped: Mapped) -> bool:
    """Or changes them by powers of ten. Sums, differences and digits keep them."""
    for ours, theirs in zip(mapped.ours, mapped.theirs, strict=True):
        ratios = [mpq(x) / y for x in ours.terms.values() for y in theirs.terms.values()]
        ratios += [-ratio for ratio in ratios if len(ratios) > 1]
        tens = any({remove(n, 10)[0] for n in (r.numerator, r.denominator)} == {1} for r in ratios)
        if ours.constant != theirs.constant or not tens:
            return False
    return True


class Judge:
    """The methods that find faults return None if there is none."""

    def __init__(self, case: Case) -> None:
        self.a, self.b, self.options = Space(case.a), Space(case.b), case.options
        self.claim, self.same = case.options["claim"], case.options["same_objective"]
        shared = case.options.get("on") or [x for x in case.a.variables if x in case.b.variables]
        self.bound = case.options.get("map") or {name: name for name in shared}
        self.named = "on" in case.options or "map" in case.options
        self.forced = self.named or len(self.bound) == min(len(m.variables) for m in case[1:3])

    def under(self, entries: Mapping[str, str]) -> Mapped:
        return Mapped(self.a, self.b, [*map(form_of, entries)], [*map(form_of, entries.values())])

    def _reported(self, report: dict[str, Any]) -> Mapped:
        """What the user's names or map say always counts, whatever else the report has."""
        return self.under(self.bound if self.named else {**(report["map"] or {}), **self.bound})

    def proof_fault(self, report: dict[str, Any]) -> str | None:
        a, b, mapped = self.a, self.b, self._reported(report)
        if not a.feasible and not b.feasible:
            return None
        same = self.same or not (self.named or _keeps_units(mapped))
        if not self.named and a.least != -inf and None not in (a.points, b.points):
            sides = (a, mapped.ours), (b, mapped.theirs)
            if all(len(space.table(forms)) < len(space.points) for space, forms in sides):
                return "proved, but the decisions are not all of either model's variables"
            for space, forms in sides:
                worst = space.table(forms, -1)
                same |= any(cost != -worst[key] for key, cost in space.table(forms).items())
        if not mapped.holds(self.claim, same):
            return f"proved, but it fails under {report['map']}"
        return None

    def refutation_fault(self, report: dict[str, Any]) -> str | None:
        a, b, witness = self.a, self.b, report["counterexample"]
        rules_out = witness["rules_out"]
        if rules_out == "any-map":
            return None if self.no_map_can_serve else "some map might serve"
        if rules_out == "renamings":
            if self.claim != "equivalent" or (a.least == b.least and a.constant == b.constant):
                return "no reason to rule out renamings"
        elif self.claim == "reformulation" and "map" not in self.options:
            return "only a given map can refute a reformulation"
        elif not self._shows(witness, self._reported(report)):
            return "the counterexample shows nothing"
        return "refuted, but an allowed map serves" if self.some_map_serves else None

    @property
    def no_map_can_serve(self) -> bool:
        a, b = self.a, self.b
        constancy = self.claim == "reformulation" and a.feasible and a.constant != b.constant
        return _status(a) != _status(b) or constancy

    def _shows(self, witness: dict[str, Any], mapped: Mapped) -> bool:
        a, b, ours, theirs = mapped
        forms = ours if witness["feasible_in"] == "a" else theirs
        points = map(point_of, witness.get("points") or [witness["point"]])
        keys = [[form.at(point) for form in forms] for point in points]
        (first_a, first_b), (last_a, last_b) = (
            (a.best(ours, key), b.best(theirs, key)) for key in (keys[0], keys[-1])
        )
        match witness["kind"]:
            case "feasibility":
                optimal = self.claim != "optimum" or first_b == b.least
                return inf in (first_a, first_b) and optimal and bool(witness["violates"])
            case "order":
                return (first_a < last_a, first_a > last_a) != (first_b < last_b, first_b > last_b)
            case "value" if self.claim == "reformulation":
                sides = (a, ours), (b, theirs)
                return (
                    len({s.extent(s.cost, [*zip(f, keys[0], strict=True)]) for s, f in sides}) > 1
                )
            case "value":
                return first_a != first_b
        return first_b == b.least and first_a > a.least

    @cached_property
    def some_map_serves(self) -> bool:
        """Of the forced map, or else of all pairings in the units that the ranges allow."""
        a, b = self.a, self.b
        if not a.feasible or not b.feasible:
            return a.feasible == b.feasible
        if self.named:
            return self.under(self.bound).holds(self.claim, self.same)
        ours, theirs = ([x for x in s.model.variables if x not in self.bound] for s in (a, b))
        ranges = [
            {x: s.extent(Form({x: 1})) for x in names} for s, names in ((a, ours), (b, theirs))
        ]
        size, bound = min(len(ours), len(theirs)), self.under(self.bound)
        choices = (
            permutations(x, size) if x is max(ours, theirs, key=len) else [x]
            for x in (ours, theirs)
        )
        for left, right in product(*choices):
            own = (
                ({*ours} - {*left}) & a.cost.terms.keys(),
                ({*theirs} - {*right}) & b.cost.terms.keys(),
            )
            plain = [Form({y: 1}) for y in right]
            options = [
                self._units(x, y, ranges[0][x], ranges[1][y])
                for x, y in zip(left, right, strict=True)
            ]
            forms = [*bound.ours, *(Form({x: 1}) for x in left)]
            for chosen in product(*options):
                kept = list(chosen) == plain
                claim = self.claim if kept or self.claim != "optimum" else "equivalent"
                same = self.same or any(own) or not kept
                if Mapped(a, b, forms, [*bound.theirs, *chosen]).holds(claim, same):
                    return True
        return False

    def _units(
        self, x: str, y: str, ours: tuple[Limit, Limit], theirs: tuple[Limit, Limit]
    ) -> Iterator[Form]:
        """The forms in y that have x's range."""
        if ours == theirs or self.claim == "optimum":
            yield Form({y: 1})
        if self.a.least != self.b.least:
            return
        (lower, upper), costs = ours, (self.a.cost.terms.get(x), self.b.cost.terms.get(y))
        size = abs(mpq(costs[1]) / costs[0]) if all(costs) else 1
        if None not in (*ours, *theirs):
            if (lower == upper) != (theirs[0] == theirs[1]):
                return
            size = mpq(upper - lower) / (theirs[1] - theirs[0]) if lower < upper else 1
        for scale, ends in ((size, theirs), (-size, theirs[::-1])):
            if [end is None for end in ends] == [lower is None, upper is None]:
                shifts = [p - scale * q for p, q in zip(ours, ends, strict=True) if p is not None]
                if (form := Form({y: scale}, shifts[0] if shifts else 0)) != Form({y: 1}):
                    yield form


def witness_fault(witness: dict[str, Any], case: Case) -> str | None:
    """What can be checked whatever the models' size."""
    model = case.a if witness["feasible_in"] == "a" else case.b
    points = list(map(point_of, witness.get("points") or [witness["point"]]))
    if any(map(model.violations, points)):
        return "the counterexample is not feasible"
    if "direction" in witness:
        ray = point_of(witness["direction"])
        far = {x: points[0].get(x, 0) + 10**40 * ray.get(x, 0) for x in model.variables}
        gain = evaluate(model.objective, ray) * (1 if model.maximize else -1)
        loose = {x: var._replace(integer=False) for x, var in model.variables.items()}
        if gain <= 0 or model.copy(variables=loose).violations(far):
            return "the direction does not improve for ever"
    return None
