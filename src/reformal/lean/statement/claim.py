"""The claim about two formulations: the parameter map, the decisions, and the maps to try."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple

from reformal.deadline import Deadline
from reformal.lean.statement import Unstatable
from reformal.lean.statement.collections import START, meets
from reformal.lean.statement.formulation import Clause, Stated, declared, stated
from reformal.lean.statement.names import Names, at_line
from reformal.lean.statement.values import Label, Value, as_number, as_whole, space_of
from reformal.lean.terms import (
    ONE,
    ZERO,
    Function,
    Term,
    apply,
    choice,
    equal,
    index,
    less,
    number,
    over,
    real,
    walk,
)
from reformal.lean.text import identifier
from reformal.maps.families.indices import key
from reformal.maps.families.pair import Pair
from reformal.maps.families.types import FamilyMap, Link, Rule
from reformal.model.indexed.expressions import Expression, Name, substituted
from reformal.model.indexed.form import Formulation, Parameter

Functions = Mapping[str, Function]  # by entry, such as `q.demand` or `w.flow`


class Phi(NamedTuple):
    """From A's cost t to `scale * t + offset`."""

    scale: Term = ONE
    offset: Term = ZERO


@dataclass(frozen=True)
class Claim:
    kind: str  # "reformulation" or "equivalent"
    a: Stated
    b: Stated
    data: Functions
    links: Sequence[Clause] = ()
    phi: Phi | None = None  # None if any will do
    floor: bool = False  # whether the field is one that has a floor

    def with_floor_for(self, *terms: Term) -> Claim:
        found = any(one.op == "floor" for term in terms for one in walk(term))
        return replace(self, floor=self.floor or found)


class Maps(NamedTuple):
    forward: Functions
    backward: Functions
    phi: Phi


class Stater:
    """Restates what is written over A's data: B's parameters, links and maps."""

    def __init__(self, kind: str, a: Formulation, b: Formulation, pair: Pair, deadline: Deadline):
        with _in(a):
            ours = stated(a, "A", deadline)
        with _in(b):
            theirs = stated(b, "B", deadline)
            assumed = {key(one.condition) for one in pair.a.schema.assumptions}
            for one in theirs.left_out:
                if key(substituted(one.condition, pair.meanings)) not in assumed:
                    with at_line(one.line):
                        raise Unstatable(f"A does not assume `{one.text}`, which cannot be stated")
            shared = {Name(one.name) for one in a.schema.derived}
            for unread in theirs.unstated:
                if pair.meanings[unread.name] not in shared:
                    with at_line(unread.line):
                        raise Unstatable(f"`{unread.name}` might raise, and cannot be stated")
        self.pair, self.names = pair, Names(pair.b.schema, "p", deadline)
        self.names.naming, self.names.assumed = False, [one.term for one in ours.assumptions]
        fields = Names(b.schema, "q", deadline).fields
        with self._total("the parameter map"):
            mapped = {f"q.{fields[one.name]}": self._mapped(one) for one in b.schema.parameters}
        data = {name: function for name, function in mapped.items() if function}
        with _in(b):
            self.families = {
                side: declared(self.names, pair.side(side), side.upper()) for side in ("a", "b")
            }
        self.claim = Claim(kind, ours, theirs, data).with_floor_for(
            *(one.body for one in data.values()),
            *(one.term for side in (ours, theirs) for one in (*side.assumptions, *side.feasible)),
            *(term for side in (ours, theirs) for term in (side.objective, *side.definitions)),
        )

    @contextmanager
    def _total(self, what: str) -> Iterator[None]:
        """A part of the claim may not speak of entries that do not exist."""
        self.names.needs = {}
        with self.names.at_top():
            try:
                yield
            except Unstatable as error:
                raise Unstatable(f"in {what}, {error}") from error
        if self.names.needs.keys() - set(self.names.assumed):
            raise Unstatable(f"{what} may read an entry that does not exist, or divide by zero")

    def _mapped(self, parameter: Parameter) -> Function | None:
        names, meanings = self.names, self.pair.meanings
        value, symbols = names.value(meanings[parameter.name], {}), list[Term]()
        scope: dict[str, Value] = {}
        with names.at_top():
            for axis in parameter.shape:
                others = {name: one for name, one in meanings.items() if name not in scope}
                wanted = names.keys(substituted(axis, others), scope)
                given = names.collection(value)
                sizes = [self._plain(one.size) for one in (wanted, given) if one.size]
                fits = len(sizes) == 2 and names.evident(equal(*sizes))
                if not (fits and given.is_list == (axis.keys is None) and given.entry):
                    raise Unstatable(f"{parameter.name} does not evidently get its shape")
                symbols.append(index(axis.index))
                scope[axis.index] = place = _key(names.nests(wanted)[0][1], symbols[-1])
                keys = names.span(START, sizes[1]) if given.is_list else wanted
                names.steps = [*names.steps, names.contains(keys, place)]
                value = given.entry(place)
        if parameter.kind == "label":
            if not isinstance(value, Label) or symbols != [value.position]:
                raise Unstatable(f"{parameter.name} is not one of A's lists of labels")
            return None
        body = real(as_number(value)) if parameter.kind == "continuous" else as_whole(value)
        return Function(tuple(symbols), body)

    def _plain(self, size: Term) -> Term:
        """A size here, where one below zero is as good as zero."""
        if size.op == "if" and self.names.evident(size.parts[0]):
            return self._plain(size.parts[1])
        return size.parts[1] if size.op == "larger" and size.parts[0] == START else size

    def linked(self, links: Sequence[Link], phi: FamilyMap | None) -> Claim:
        """The claim with these decisions, and with this map's φ."""
        clauses, names = list[Clause](), self.names
        with self._total("the map between the variables"):
            fixed = self._phi(phi) if phi else None
            for link in links:
                for scope in names.passes(link.clauses, {}):
                    sides = [
                        self._over(side, e, scope) for side, e in (("a", link.a), ("b", link.b))
                    ]
                    term = over("forall", names.steps, equal(*sides))
                    clauses.append(Clause(identifier(f"decision_{len(clauses) + 1}"), term))
        claim = replace(self.claim, links=clauses, phi=fixed)
        return claim.with_floor_for(*(one.term for one in clauses), *(fixed or ()))

    def _over(self, side: str, node: Expression, scope: Mapping[str, Value]) -> Term:
        self.names.families = self.families[side]
        return real(self.names.number(node, scope))

    def _phi(self, found: FamilyMap) -> Phi:
        factor, offset = (real(self.names.number(x, {})) for x in (found.factor, found.offset))
        scale = number(found.scale)
        if factor != ONE:  # φ must increase even on data that breaks the assumptions
            scale = apply("*", scale, choice(less(ZERO, factor), factor, ONE))
        return Phi(scale, offset)

    def maps(self, found: FamilyMap) -> Maps:
        """These are part of the proof, so nothing depends on their being translated well."""
        forward = dict(self._rule(rule, "b", "a") for rule in found.forward)
        backward = dict(self._rule(rule, "a", "b") for rule in found.backward)
        return Maps(forward, backward, self._phi(found))

    def _rule(self, rule: Rule, side: str, other: str) -> tuple[str, Function]:
        members, symbols = self.families[side][rule.family], tuple(map(index, rule.index))
        if len(symbols) != len(members.index):
            raise Unstatable(f"{rule.family} has a tuple for an index")
        places = tuple(map(_key, members.index, symbols))
        with self.names.at_top():
            self.names.steps = [meets(members.steps, members.index, places)]
            body = self._over(other, rule.value, dict(zip(rule.index, places, strict=True)))
        return members.entry, Function(symbols, body)


def _key(like: Value, symbol: Term) -> Value:
    return Label(space, symbol) if (space := space_of(like)) else symbol


@contextmanager
def _in(formulation: Formulation) -> Iterator[None]:
    try:
        yield
    except Unstatable as error:
        place = f"{formulation.source}, line {error.line}" if error.line else formulation.source
        raise Unstatable(f"{place}: {error}") from error
