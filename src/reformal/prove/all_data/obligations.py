"""What a map must be shown to do, less what holds because both models say the very same."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from reformal.certificate.pair import OTHER
from reformal.certificate.statement import Side
from reformal.deadline import Deadline
from reformal.maps.families.indices import Scoped, families_in, key, members_key
from reformal.maps.families.pair import SIDES, Pair
from reformal.maps.families.request import Request
from reformal.maps.families.types import NOUGHT, FamilyMap, Link, replaced
from reformal.model.indexed.data import size_parameters
from reformal.model.indexed.expressions import (
    Apply,
    Constant,
    Expression,
    Name,
    apply,
    free_names,
)
from reformal.model.indexed.form import (
    Assumption,
    Change,
    Definition,
    Family,
    Formulation,
    Goal,
    RowFamily,
    Schema,
)
from reformal.model.indexed.values import NUMBERS, exact
from reformal.model.system import ZERO
from reformal.prove.all_data.slices import Needs, part_of, positions

# A `Family` stands for its bounds and kind, and a `Definition` for B's code not raising there.
Target = Assumption | Definition | Family | RowFamily | Link | Goal


@dataclass(frozen=True)
class Obligation:
    """Each point of the source, once mapped to the other side, meets the targets."""

    source: Side
    targets: tuple[Target, ...]
    a: Formulation  # as far as needed; the schema is that of all the data that is needed
    b: Formulation

    def side(self, side: Side) -> Formulation:
        return self.a if side == "a" else self.b

    @cached_property
    def derived_in(self) -> Mapping[Side, list[str]]:
        """The derived quantities that each model mentions."""
        used = {side: free_names(replace(self.side(side), schema=Schema(()))) for side in SIDES}
        names = [one.name for one in self.b.schema.derived]
        return {side: [name for name in names if name in used[side]] for side in SIDES}


def _changes(model: Formulation, name: str) -> tuple[Change, ...]:
    return tuple(one for one in model.changes if one.variable.family == name)


def _summands(node: Expression, sign: int) -> Iterator[tuple[int, Expression]]:
    match node:
        case Apply("+" | "-" as operator, (first, second)):
            yield from _summands(first, sign)
            yield from _summands(second, sign if operator == "+" else -sign)
        case Apply("neg", (operand,)):
            yield from _summands(operand, -sign)
        case _:
            yield sign, node


def _row_key(row: RowFamily) -> Hashable:
    """Equal for rows that only order their terms differently, or move them across.

    Nothing cancels or is multiplied out, so such rows also raise on the same data.
    """
    lower, upper = (row.right, row.left) if row.relation == ">=" else (row.left, row.right)
    counts, constant = Counter[tuple[int, Hashable]](), ZERO
    for sign, term in _summands(apply("-", lower, upper), 1):
        if isinstance(term, Constant) and type(term.value) in NUMBERS:
            constant += sign * exact(term.value)
        else:
            counts[sign, key(Scoped(row.clauses, (term,)))] += 1
    ways = frozenset(
        (way * constant, frozenset((way * sign, term, n) for (sign, term), n in counts.items()))
        for way in ((1, -1) if row.relation == "==" else (1,))
    )
    return key(Scoped(row.clauses, (row.indicator,))), row.relation == "==", ways


def targets(pair: Pair, request: Request, found: FamilyMap, source: Side) -> Iterator[Target]:
    side = OTHER[source]
    known, wanted, rules = pair.side(source), pair.side(side), found.rules(side)
    if side == "b":
        assumed = {key(one) for one in known.schema.assumptions}
        yield from (one for one in wanted.schema.assumptions if key(one) not in assumed)
        yield from wanted.schema.derived[len(known.schema.derived) :]
    originals = {one.name: one for one in known.families}
    twins = {}
    for family in wanted.families:
        twin = originals.get(rules[family.name].renames or "")
        if twin and (members_key(twin), twin.wraps) == (members_key(family), family.wraps):
            twins[family.name] = rules[family.name]
            declared = family, replaced(_changes(wanted, family.name), twins)
            if key(declared) == key((twin, _changes(known, twin.name))):
                continue
        yield family

    def as_source(node: Any, keyed: Callable[[Any], Hashable] = key) -> Hashable:
        return keyed(replaced(node, twins)) if families_in(node) <= twins.keys() else None

    stated = set(map(_row_key, known.rows))
    yield from (row for row in wanted.rows if as_source(row, _row_key) not in stated)
    for link in found.links if request.names_decisions else ():
        ours, theirs = (Scoped(link.clauses, (getattr(link, one),)) for one in (source, side))
        if as_source(theirs) != key(ours):
            yield link
    if not found.keeps_values or as_source(wanted.objective) != key(known.objective):
        yield wanted.objective


def whole(pair: Pair, source: Side, wanted: Sequence[Target]) -> Obligation:
    """With everything that is known, and all of A, so that it is clear where A's code raises."""
    b = pair.b
    if source == "a":
        b = replace(b, rows=tuple(one for one in wanted if isinstance(one, RowFamily)))
    return Obligation(source, tuple(wanted), pair.a, b)


class Slicer:
    """Cuts an obligation down to the rows that multiply its cases no further."""

    def __init__(self, pair: Pair, found: FamilyMap, source: Side, deadline: Deadline) -> None:
        self.pair, self.found, self.source, self.deadline = pair, found, source, deadline
        self._has_cases = any(
            one.kind == "integer" or one.shape for one in pair.a.schema.parameters
        )
        self.needs, self.sizes = Needs(pair.b.schema), size_parameters(pair.a.schema)
        self.parameters = {one.name for one in pair.a.schema.parameters}

    def obligations(self, wanted: Sequence[Target]) -> Iterator[Obligation]:
        """Targets that have the same cases go together."""
        groups: dict[frozenset[str], list[Target]] = {}
        for target in wanted:
            self.deadline.check()
            cases = self._cases(self._parts([target], ())) if self._has_cases else frozenset()
            groups.setdefault(cases, []).append(target)
        known = self.pair.side(self.source)
        costs = [self._cases(self._cut(known, (row,), set(), False)) for row in known.rows]
        for cases, group in groups.items():
            rows = tuple(row for row, cost in zip(known.rows, costs, strict=True) if cost <= cases)
            parts = self._parts(group, rows)
            names = self.needs(parts)
            schemas = part_of(self.pair.a.schema, names), part_of(self.pair.b.schema, names)
            a, b = (replace(x, schema=y) for x, y in zip(parts[:2], schemas, strict=True))
            own = tuple(one for one in self.pair.b.schema.derived if one.name in names)
            b = replace(b, schema=replace(b.schema, derived=own))
            yield Obligation(self.source, tuple(group), a, b)

    def _cases(self, node: object) -> frozenset[str]:
        """The parameters that sizes, loops and indices depend on."""
        names = self.needs(positions(node)) | (self.needs(node) & self.sizes)
        return frozenset(names & self.parameters)

    def _cut(
        self, model: Formulation, rows: tuple[RowFamily, ...], used: set[str], goal: bool
    ) -> Formulation:
        objective = model.objective if goal else Goal(False, NOUGHT)
        used = used | families_in((rows, objective))
        return Formulation(
            model.source,
            replace(model.schema, parameters=(), derived=(), assumptions=()),
            tuple(one for one in model.families if one.name in used),
            rows,
            objective,
            tuple(one for one in model.changes if one.variable.family in used),
        )

    def _parts(
        self, wanted: Sequence[Target], known: tuple[RowFamily, ...]
    ) -> tuple[Formulation, Formulation, object]:
        """Of A, of B, and everything else that is evaluated."""
        source, side = self.source, OTHER[self.source]
        goal = any(isinstance(one, Goal) for one in wanted)
        links = [one for one in wanted if isinstance(one, Link)]
        used = {one.name for one in wanted if isinstance(one, Family)}
        used |= families_in(tuple(getattr(link, side) for link in links))
        rows = tuple(one for one in wanted if isinstance(one, RowFamily))
        there = self._cut(self.pair.side(side), rows, used, goal)
        rules = self.found.rules(side)
        values = tuple(
            Scoped(one.clauses, (rules[one.name].at(one.index),)) for one in there.families
        )
        used = families_in((values, *(getattr(link, source) for link in links)))
        here = self._cut(self.pair.side(source), known, used, goal)
        own = tuple(Name(one.name) for one in wanted if isinstance(one, Definition))
        rest = (
            values,
            own,
            tuple(wanted),
            (self.found.offset, self.found.factor) if goal else NOUGHT,
        )
        return (here, there, rest) if source == "a" else (there, here, rest)
