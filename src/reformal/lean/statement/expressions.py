"""Translate an expression into a term that has its value wherever Python computes one."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import cast

from gmpy2 import mpq

from reformal.lean.statement import Unstatable
from reformal.lean.statement.collections import START, are_distinct
from reformal.lean.statement.operators import Operators
from reformal.lean.statement.values import (
    Collection,
    Place,
    Value,
    as_number,
    as_whole,
    leaves,
)
from reformal.lean.terms import (
    Term,
    both,
    choice,
    either,
    negation,
    number,
    over,
    real,
)
from reformal.model.indexed.expressions import (
    Apply,
    Clause,
    Constant,
    Entry,
    Expression,
    Fold,
    For,
    Name,
    Procedure,
    Target,
    Variable,
    free_names,
    names_in,
    walk,
)

Indices = Mapping[str, Value]
_PARTIAL = frozenset({"/", "//", "%", "**", "slice", ".index"})


class Expressions(Operators):
    """A subclass says what the names of parameters and variables stand for."""

    def look_up(self, name: str) -> Value:
        raise NotImplementedError

    def variable(self, family: str, index: tuple[Value, ...]) -> Term:
        raise NotImplementedError

    def value(self, node: Expression, scope: Indices) -> Value:
        self.deadline.check()
        match node:
            case Constant(int(whole)):
                return number(int(whole), "int")
            case Constant(mpq() as fraction):
                return number(fraction)
            case Name(name):
                return scope[name] if name in scope else self.look_up(name)
            case Entry(base, key):
                return self._entry(base, self.value(key, scope), scope)
            case Apply("range", (start, Apply("len", (whole,)))) if self._filtered(whole, scope):
                return self._places(whole, start, scope)
            case Apply("slice", (whole, start, stop, Constant(None))):
                return self._slice(whole, start, stop, scope)
            case Apply("==", (Apply("len", (Apply("to_set", (whole,)),)), size)) | Apply(
                "==", (size, Apply("len", (Apply("to_set", (whole,)),)))
            ) if self._is_length(size, whole, scope):
                return self.all_differ(self.collection(self.value(whole, scope)))
            case Variable(family, index):
                return self.variable(family, self.index(index, scope))
            case Apply("and" | "or" | "if"):
                return self._lazy(node, scope)
            case Apply("sorted", (whole, *order)):  # rows and sums take the members in any order
                for one in filter(may_raise, order):
                    self.value(one, scope)
                return self.unordered(self.collection(self.value(whole, scope)))
            case Apply(operator, operands):
                return self.applied(operator, [self.value(one, scope) for one in operands])
            case Fold():
                return self._fold(node, scope)
        what = "a string or `None`" if isinstance(node, Constant) else "step-by-step code"
        raise Unstatable(f"a value comes from {what}")

    def number(self, node: Expression, scope: Indices) -> Term:
        return as_number(self.value(node, scope))

    def index(self, nodes: Sequence[Expression], scope: Indices) -> tuple[Value, ...]:
        return tuple(leaves(tuple(self.value(node, scope) for node in nodes)))

    def condition(self, node: Expression, scope: Indices) -> Term:
        return self.truth(self.value(node, scope))

    def passes(self, clauses: Sequence[Clause], scope: Indices) -> Iterator[Indices]:
        if not clauses:
            yield scope
        elif isinstance(first := clauses[0], For):
            domain = self.collection(self.value(first.domain, scope))
            self.hint = names_in(first.target)[0]
            for member in domain.passes():
                yield from self.passes(clauses[1:], {**scope, **_unpacked(first.target, member)})
        else:
            with self.within(self.condition(first.condition, scope)):
                yield from self.passes(clauses[1:], scope)

    def _domains(self, clauses: Sequence[Clause], scope: Indices) -> list[Collection]:
        return [
            self.collection(self.value(clause.domain, inner))
            for place, clause in enumerate(clauses)
            if isinstance(clause, For)
            for inner in self.passes(clauses[:place], scope)
        ]

    def _entry(self, base: Expression, key: Value, scope: Indices) -> Value:
        if isinstance(key, Place) and key.listing == _identity(base, scope):
            return key.member
        entry = self.collection(self.value(base, scope)).entry
        if entry is None:
            raise Unstatable("a sorted, filtered or nested list is read by position")
        return entry(key)

    def _filtered(self, whole: Expression, scope: Indices) -> bool:
        found = self.collection(self.value(whole, scope))
        return found.ordered and found.entry is None

    def _is_length(self, size: Expression, whole: Expression, scope: Indices) -> bool:
        found = self.collection(self.value(whole, scope))
        return not found.repeats and self.value(size, scope) == self.length(found)

    def _places(self, whole: Expression, start: Expression, scope: Indices) -> Collection:
        after = None
        if isinstance(start, Apply) and (start.operator, start.operands[1:]) == (
            "+",
            (Constant(1),),
        ):
            after = self.value(start.operands[0], scope)
        if not isinstance(after, Place) and start != Constant(0):
            raise Unstatable("a filtered or nested list is read from some position on")
        assert after is None or isinstance(after, Place)
        return self.places(
            self.collection(self.value(whole, scope)), _identity(whole, scope), after
        )

    def _slice(
        self, whole: Expression, start: Expression, stop: Expression, scope: Indices
    ) -> Value:
        if stop == Constant(None) and self._filtered(whole, scope):
            places = self._places(whole, start, scope)
            return replace(places, passes=lambda: (cast(Place, p).member for p in places.passes()))
        ends = (
            None if e == Constant(None) else as_whole(self.value(e, scope)) for e in (start, stop)
        )
        return self.sliced(self.collection(self.value(whole, scope)), *ends)

    def _lazy(self, node: Apply, scope: Indices) -> Term:
        first, *rest = node.operands
        condition = self.condition(first, scope)
        if node.operator == "if":
            with self.within(condition):
                if_so = self.number(rest[0], scope)
            with self.within(negation(condition)):
                return choice(condition, if_so, self.number(rest[1], scope))
        if not rest:
            return condition
        with self.within(condition if node.operator == "and" else negation(condition)):
            others = self._lazy(replace(node, operands=tuple(rest)), scope)
        return (both if node.operator == "and" else either)(condition, others)

    def _fold(self, node: Fold, scope: Indices) -> Value:
        members = Collection(
            lambda: (self.value(node.body, inner) for inner in self.passes(node.clauses, scope))
        )
        if node.kind in ("all", "any"):
            with self.within(certain=False):  # Python stops once it knows the answer
                depth, op = len(self.steps), "forall" if node.kind == "all" else "exists"
                parts = [over(op, self.steps[depth:], self.truth(one)) for one in members.passes()]
            return (both if node.kind == "all" else either)(*parts)
        if node.kind in ("min", "max"):
            return self._extreme(node, members, scope)
        if node.kind != "sum" and may_raise(node):
            self.nests(members)  # Python computes every member, even one that is never read
        if node.kind == "set":
            unique = [are_distinct(*nest) for nest in self.nests(members)] == [True]
            return replace(members, repeats=not unique, distinct=unique)
        domains = self._domains(node.clauses, scope)
        repeats, ordered = any(d.repeats for d in domains), all(d.ordered for d in domains)
        members = replace(members, repeats=repeats, ordered=ordered)
        if node.kind == "sum":
            return self.total(members)
        return self._table(node, scope) if node.kind == "dict" else self._list(node, members, scope)

    def _list(self, node: Fold, members: Collection, scope: Indices) -> Collection:
        loop = node.clauses[0] if len(node.clauses) == 1 else None
        if isinstance(loop, For):
            domain = self.collection(self.value(loop.domain, scope))
            if domain.is_list and (entry := domain.entry):

                def at(key: Value) -> Value:
                    return self.value(node.body, {**scope, **_unpacked(loop.target, entry(key))})

                return replace(members, entry=at, size=domain.size, is_list=True)
        return members

    def _table(self, node: Fold, scope: Indices) -> Collection:
        """A dictionary whose keys are its own indices."""
        assert isinstance(node.body, Apply)
        key, value = node.body.operands
        names = [n for one in node.clauses if isinstance(one, For) for n in names_in(one.target)]
        parts = key.operands if isinstance(key, Apply) and key.operator == "tuple" else (key,)
        if sorted(getattr(part, "name", "") for part in parts) != sorted(names):
            raise Unstatable("a dictionary is built whose keys are not its indices")
        target = tuple(getattr(part, "name", "") for part in parts)
        keys = self.collection(self._fold(replace(node, kind="set", body=key), scope))

        def entry(wanted: Value) -> Value:
            self.need(self.contains(keys, wanted))
            found = _unpacked(target[0] if parts[0] is key else target, wanted)
            return self.value(value, {**scope, **found})

        return replace(keys, entry=entry)

    def _extreme(self, node: Fold, members: Collection, scope: Indices) -> Term:
        nests = [(steps, as_number(member)) for steps, member in self.nests(members)]
        if node.default is None:
            self.need(self.occupied([steps for steps, _ in nests]))
        empty = START if node.default is None else self.number(node.default, scope)
        lists = [over("each", steps, Term("list", "list", (one,))) for steps, one in nests]
        values = reduce(lambda a, b: Term("++", "list", (a, b)), lists or [Term("list", "list")])
        found = Term(f"{node.kind}imum", "int", (values, empty))
        whole = empty.sort == "int" and all(one.sort == "int" for _, one in nests)
        return found if whole else real(found)


def _identity(node: Expression, scope: Indices) -> object:
    """Equal for two expressions only if they have the same value."""
    return node, {name: scope[name] for name in free_names(node) if name in scope}


def may_raise(node: Expression) -> bool:
    """False if no data can make its own code raise, whatever the names in it stand for."""
    return any(
        isinstance(one, Entry | Procedure)
        or (isinstance(one, Apply) and one.operator in _PARTIAL)
        or (isinstance(one, Apply) and one.operator == "range" and len(one.operands) > 2)
        or (isinstance(one, Fold) and one.kind in ("min", "max"))
        for one in walk(node)
    )


def _unpacked(target: Target, value: Value) -> dict[str, Value]:
    if isinstance(target, str):
        return {target: value}
    if not isinstance(value, tuple) or len(value) != len(target):
        raise Unstatable("something other than a tuple is unpacked")
    return {k: v for pair in zip(target, value, strict=True) for k, v in _unpacked(*pair).items()}
