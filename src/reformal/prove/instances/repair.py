"""Make data meet its assumptions, by changing entries that a failed condition reads."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from random import Random
from typing import Any, NamedTuple, TypeVar

from gmpy2 import mpq

from reformal.deadline import Deadline
from reformal.model.indexed.data import entries, size_parameters, violation
from reformal.model.indexed.evaluate import evaluate
from reformal.model.indexed.expressions import (
    Apply,
    Entry,
    Expression,
    Fold,
    For,
    Name,
    When,
    apply,
    free_names,
    names_in,
    substituted,
    walk,
)
from reformal.model.indexed.form import Data, Schema
from reformal.model.indexed.values import NUMBERS, TooLarge, Undefined, exact
from reformal.prove.instances.draft import Draft, Number, Place

T = TypeVar("T")
_ROUNDS, _ROUNDS_FOR_ONE = 40, 8  # in all, and for one assumption
_FAULTS_A_ROUND = 40
_LARGEST_INLINED = 500  # terms
_ENTRIES_TRIED = 4
_COMPARISONS = ("<", "<=", "==", "!=", ">=", ">")
_GRIDS = (1, 4, 64, 1024)


class Fault(NamedTuple):
    """A condition that should hold at these indices."""

    condition: Expression
    indices: Mapping[str, Any]


def inlined(node: T, schema: Schema) -> T:
    """The node over parameters alone, unless it grows so large that it must go unmended."""
    for one in reversed(schema.derived):
        if sum(1 for _ in walk(node)) <= _LARGEST_INLINED:
            node = substituted(node, {one.name: one.value})
    return node


class Repair:
    def __init__(self, schema: Schema, chance: Random, deadline: Deadline) -> None:
        self.schema, self.chance, self.deadline = schema, chance, deadline
        self.parameters = {one.name: one for one in schema.parameters}
        self.sizes = size_parameters(schema)
        self._conditions = {id(one): inlined(one.condition, schema) for one in schema.assumptions}

    def of(self, draft: Draft) -> Data | None:
        """Valid data near the draft, if some is found soon."""
        failures: Counter[int] = Counter()
        with suppress(Undefined, TooLarge):
            for _ in range(_ROUNDS):
                self.deadline.check()
                data = draft.data()
                broken = violation(self.schema, data, self.deadline)
                if broken is None:
                    return data
                failures[id(broken.assumption)] += 1
                if broken.assumption is None or failures[id(broken.assumption)] > _ROUNDS_FOR_ONE:
                    return None
                faults = self._faults(self._conditions[id(broken.assumption)], {}, data)
                self.mend(list(islice(faults, _FAULTS_A_ROUND)), draft, data)
        return None

    def mend(
        self, faults: Sequence[Fault], draft: Draft, data: Data, keep: Container[str] = ()
    ) -> None:
        """Change the draft and its data in turn for each fault, until a size changes."""
        for fault in faults:
            self.deadline.check()
            if not _holds(fault, data) and self._mend(fault, draft, data, keep) in self.sizes:
                break

    def _faults(
        self, condition: Expression, indices: Mapping[str, Any], data: Data
    ) -> Iterator[Fault]:
        whole = Fault(condition, indices)
        if isinstance(condition, Fold) and condition.kind == "all":
            loops = [one for one in condition.clauses if isinstance(one, For)]
            names = [name for loop in loops for name in names_in(loop.target)]
            passes = Fold("list", condition.clauses, apply("tuple", *map(Name, names)))
            guards = [one.condition for one in condition.clauses if isinstance(one, When)]
            # A pass is as well mended by making one of its guards false.
            body = condition.body
            body = apply("or", body, *(apply("not", one) for one in guards)) if guards else body
            try:
                found = evaluate(passes, {**data, **indices})
            except Undefined:
                yield whole
                return
            for values in found:
                yield from self._faults(
                    body, {**indices, **dict(zip(names, values, strict=True))}, data
                )
        elif isinstance(condition, Apply) and condition.operator == "and":
            for operand in condition.operands:
                yield from self._faults(operand, indices, data)
        elif not _holds(whole, data):
            yield whole

    def _mend(self, fault: Fault, draft: Draft, data: Data, keep: Container[str]) -> str | None:
        """Returns the parameter that was changed last."""
        places = [place for place in self._read_by(fault, data) if place[0] not in keep]
        self.chance.shuffle(places)
        if self.chance.random() < 0.7:
            places.sort(key=lambda place: place[0] in self.sizes)

        def put(place: Place, value: Number) -> None:
            draft.values[place] = _put(data, place, value)

        for place in places[:_ENTRIES_TRIED]:
            old = draft.values[place]
            for value in self._candidates(fault, place, draft, data):
                put(place, value)
                if _holds(fault, data):
                    return place[0]
            put(place, old)
        # No one entry will do. Permutations and partitions are the usual reason.
        whole = [
            place for place in places if place[1] and self.parameters[place[0]].kind == "integer"
        ]
        if len(whole) > 1 and self.chance.random() < 0.7:
            for value, place in enumerate(whole, self.chance.random() < 0.2):
                put(place, value)
            return whole[-1][0]
        for place in places[:1]:
            put(place, draft.make_up(self.parameters[place[0]]))
            return place[0]
        return None

    def _read_by(self, fault: Fault, data: Data) -> list[Place]:
        """Where an index is not settled, all the entries that it may stand for."""
        values, inner, found = {**data, **fault.indices}, set(), dict[Place, None]()
        for node in walk(fault.condition):
            if id(node) in inner or not isinstance(node, Entry | Name):
                continue
            path: list[Expression] = []
            while isinstance(node, Entry):
                path.insert(0, node.index)
                node = node.base
                inner.add(id(node))
            if isinstance(node, Name) and node.name in self.parameters:
                index, part = _followed(data[node.name], path, values)
                found.update(((node.name, place), None) for place, _ in entries(part, index))
        return list(found)

    def _candidates(self, fault: Fault, place: Place, draft: Draft, data: Data) -> list[Number]:
        parameter, old = self.parameters[place[0]], draft.values[place]
        if parameter.kind == "binary":
            return [1 - old]
        grids = _GRIDS if parameter.kind == "continuous" else _GRIDS[:1]
        near: list[Number] = []
        for edge in _edges(fault, place, old, data):
            for steps in grids:
                below, above = math.floor(edge * steps), math.ceil(edge * steps)
                near += [exact(mpq(k, steps)) for k in (below, above, below - 1, above + 1)]
        drawn = [draft.make_up(parameter) for _ in range(3)]
        either = [*near, *drawn] if self.chance.random() < 0.5 else [*drawn, *near]
        return list(dict.fromkeys([*either, *range(8)]))


def _holds(fault: Fault, data: Data) -> bool:
    try:
        return bool(evaluate(fault.condition, {**data, **fault.indices}))
    except Undefined:
        return False


def _followed(
    part: Any, path: Sequence[Expression], values: Mapping[str, Any]
) -> tuple[tuple[int, ...], Any]:
    """The positions of as many indices as have a value, and what lies there."""
    index: tuple[int, ...] = ()
    for step in path:
        if not free_names(step) <= values.keys():
            break
        try:
            key = evaluate(step, values)
            inner = part[key]
        except (Undefined, LookupError, TypeError):
            break
        index += (list(part).index(key) if isinstance(part, dict) else key % len(part),)
        part = inner
    return index, part


def _put(data: Data, place: Place, value: Number) -> Number:
    holder: Any = data
    key: Any = place[0]
    for position in place[1]:
        holder = holder[key]
        key = list(holder)[position] if isinstance(holder, dict) else position
    holder[key] = value
    return value


def _edges(fault: Fault, place: Place, old: Number, data: Data) -> Iterator[mpq]:
    """The values of an entry that would balance each comparison, were it linear in the entry."""
    for node in walk(fault.condition):
        if not isinstance(node, Apply) or node.operator not in _COMPARISONS:
            continue
        gaps = []
        for value in (old + 1, old):
            _put(data, place, value)
            with suppress(Undefined, TooLarge):
                left, right = (evaluate(one, {**data, **fault.indices}) for one in node.operands)
                if type(left) in NUMBERS and type(right) in NUMBERS:
                    gaps.append(mpq(left - right))
        if len(gaps) == 2 and gaps[0] != gaps[1]:
            yield old - gaps[1] / (gaps[0] - gaps[1])
