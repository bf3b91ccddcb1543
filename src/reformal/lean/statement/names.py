"""What the parameters, derived quantities and variable families of a model are in Lean."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple

from reformal.deadline import Deadline
from reformal.lean.statement import Unstatable
from reformal.lean.statement.collections import START, meets
from reformal.lean.statement.expressions import Expressions, Indices
from reformal.lean.statement.values import (
    Collection,
    Label,
    Value,
    as_whole,
    leaves,
    position,
    space_of,
)
from reformal.lean.terms import Loop, Sort, Step, Term, conditions, conjuncts, substituted
from reformal.lean.text import identifier
from reformal.model.indexed.form import Axis, Family, Parameter, Schema


class Field(NamedTuple):
    """A parameter or a family, as a function of integers."""

    name: str
    arity: int
    sort: Sort = "real"


@dataclass(frozen=True)
class Members:
    """A family's name in Lean, and the loops that make its members."""

    family: Family
    entry: str
    steps: Sequence[Step]
    index: tuple[Value, ...]
    scope: Indices

    def at(self, index: Sequence[Value]) -> Term:
        if len(index) != len(self.index):
            raise Unstatable(f"{self.family.name} is given the wrong number of indices")
        parts = (position(one, space_of(own)) for one, own in zip(index, self.index, strict=True))
        return Term("entry", "real", tuple(parts), self.entry)


@contextmanager
def at_line(line: int) -> Iterator[None]:
    try:
        yield
    except Unstatable as error:
        error.line = error.line or line
        raise


class Names(Expressions):
    """A parameter is called `<data>.<field>`, after the Lean variable that holds it."""

    naming = True  # whether a derived number keeps its name, or is written out

    def __init__(self, schema: Schema, data: str, deadline: Deadline) -> None:
        super().__init__(deadline)
        self.schema, self.data = schema, data
        self.parameters = {one.name: one for one in schema.parameters}
        self.derived = {one.name: one for one in schema.derived}
        self.fields: dict[str, str] = {}
        for name in (*self.parameters, *self.derived):
            self.fields[name] = identifier(name, self.fields.values(), is_field=True)
        self.families: Mapping[str, Members] = {}
        self.values: dict[str, Value] = {}
        self.definitions: list[Term] = []

    def field(self, parameter: Parameter) -> Field:
        sort: Sort = "real" if parameter.kind == "continuous" else "int"
        return Field(self.fields[parameter.name], len(parameter.shape), sort)

    def look_up(self, name: str) -> Value:
        if name in self.parameters:
            return self.parameter(self.parameters[name], {}, ())
        if name not in self.values:
            if name not in self.derived:
                raise Unstatable(f"`{name}` has no value")
            with self.at_top(), at_line(self.derived[name].line):
                value = self.value(self.derived[name].value, {})
            if isinstance(value, Term) and value.sort == "real" and value.parts and self.naming:
                value = Term("defined", "real", (value,), f"{self.data}.{self.fields[name]}")
                self.definitions.append(value)
            self.values[name] = value
        return self.values[name]

    def parameter(self, one: Parameter, scope: Indices, index: tuple[Term, ...]) -> Value:
        """What is left of a parameter once its first axes are fixed."""
        if len(index) == len(one.shape):
            if one.kind == "label":
                return Label(one.name, index[0])
            field = self.field(one)
            return Term("entry", field.sort, index, f"{self.data}.{field.name}")
        if one.kind == "label" and (len(one.shape) > 1 or one.shape[0].keys):
            raise Unstatable(f"the labels in {one.name} may repeat")
        axis = one.shape[len(index)]

        def at(key: Value) -> Value:
            place = position(key, space_of(key))
            return self.parameter(one, {**scope, axis.index: key}, (*index, place))

        keys = self.keys(axis, scope)
        if axis.keys is None and keys.size:
            return self.listed(keys.size, at, distinct=one.kind == "label")

        def entry(key: Value) -> Value:
            self.need(self.contains(keys, key))  # which also refuses another list's labels
            return at(key)

        return replace(self.as_set(keys), entry=entry, size=keys.size if keys.distinct else None)

    def keys(self, axis: Axis, scope: Indices) -> Collection:
        if axis.keys is None:
            return self.span(START, as_whole(self.value(axis.size, scope)))
        return self.collection(self.value(axis.keys, scope))

    def members(self, family: Family, entry: str) -> Members:
        found = [
            Members(family, entry, self.steps, self.index(family.index, scope), scope)
            for scope in self.passes(family.clauses, {})
        ]
        if len(found) != 1:
            raise Unstatable(f"{family.name} is made over a list that the code writes out")
        return found[0]

    def variable(self, family: str, index: tuple[Value, ...]) -> Term:
        members = self.families[family]
        if members.family.wraps and len(index) == len(members.index):
            index = self._wrapped(members, index)
        found = members.at(index)
        if not self._repeats_a_pass(members, found):
            self.need(meets(members.steps, members.index, index))
        return found

    def _repeats_a_pass(self, members: Members, entry: Term) -> bool:
        """Whether the entry is evidently the member that was made for some indices in scope."""
        own, around = (
            [step.symbol for step in steps if isinstance(step, Loop)]
            for steps in (members.steps, self.steps)
        )
        used = [symbol for symbol in around if symbol in entry.indices]
        at = dict(zip(own, used, strict=False))
        return (
            len(own) == len(used)
            and substituted(members.at(members.index), at) == entry
            and all(
                self.evident(part)
                for one in conditions(members.steps)
                for part in conjuncts(substituted(one, at))
            )
        )

    def _wrapped(self, members: Members, index: tuple[Value, ...]) -> tuple[Value, ...]:
        loops = {step.symbol: step for step in members.steps if isinstance(step, Loop)}
        found: list[Value] = []
        earlier: dict[Term, Term] = {}
        for own, one in zip(leaves(members.index), index, strict=True):
            place = position(one, space_of(own))
            loop = loops.get(position(own, space_of(own)))
            if not self.evident(Term("≤", "prop", (START, place))):
                if loop is None or loop.start != START or len(loops) < len(members.steps):
                    raise Unstatable(f"an index of {members.family.name} may count from the end")
                one = place = self.place(place, substituted(loop.stop, earlier))
            earlier |= {loop.symbol: place} if loop else {}
            found.append(one)
        return tuple(found)
