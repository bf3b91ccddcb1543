"""Ranges, lists, sets and dictionaries as nests of loops over integers."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from gmpy2 import mpq

from reformal.lean.algebra import constant, difference, expanded
from reformal.lean.statement import Unstatable
from reformal.lean.statement.context import Context
from reformal.lean.statement.values import (
    Collection,
    Label,
    Place,
    Value,
    as_number,
    as_whole,
    before,
    leaves,
    nonzero,
    position,
    same,
    space_of,
)
from reformal.lean.terms import (
    TRUE,
    Loop,
    Step,
    Term,
    apply,
    both,
    choice,
    conditions,
    either,
    equal,
    index,
    less,
    number,
    over,
    plus,
    substituted,
)

START = number(0, "int")


class Collections(Context):
    hint = "i"  # the user's name for the index of the next loop

    def loop(self, start: Term, stop: Term) -> Iterator[Term]:
        symbol = index(self.hint)
        with self.within(Loop(symbol, start, stop)):
            yield symbol

    def nests(self, collection: Collection) -> list[tuple[list[Step], Value]]:
        depth = len(self.steps)
        return [(self.steps[depth:], member) for member in collection.passes()]

    def collection(self, value: Value) -> Collection:
        if isinstance(value, tuple):
            return self.written_out(value)
        if not isinstance(value, Collection):
            raise Unstatable("a number or a label is used as a collection")
        return value

    def at_least_zero(self, size: Term) -> Term:
        return size if self.evident(less(START, size, "≤")) else apply("larger", START, size)

    def place(self, key: Value, size: Term) -> Term:
        """A position in a list."""
        found = as_whole(key)
        if not self.evident(less(START, found, "≤")):
            negative = self.evident(less(found, START))
            found = apply("+", size, found) if negative else apply("wrap", size, found)
        self.need(Loop(found, START, size).inside)
        return found

    def listed(self, size: Term, at: Callable[[Term], Value], distinct: bool = False) -> Collection:
        """`at` gives the member at a position that exists. A negative size is an empty list."""
        return Collection(
            lambda: (at(one) for one in self.loop(START, size)),
            lambda key: at(self.place(key, size)),
            size,
            is_list=True,
            distinct=distinct,
            ordered=True,
        )

    def span(self, start: Term, stop: Term, step: Term | None = None) -> Collection:
        stride = mpq(1) if step is None else constant(expanded(step))
        if not stride:
            raise Unstatable("a range has a step that is not a constant")
        if stride == 1 and start == START:
            return self.listed(stop, lambda at: at, distinct=True)
        if stride == 1:
            shifted = self.listed(apply("-", stop, start), lambda at: apply("+", start, at))
            return replace(shifted, passes=lambda: self.loop(start, stop), distinct=True)

        def passes() -> Iterator[Term]:
            ends = (start, stop) if stride > 0 else (plus(stop, 1), plus(start, 1))
            for one in self.loop(*ends):
                rest = apply("%", apply("-", one, start), number(abs(stride), "int"))
                with self.within(*[equal(rest, START)] * (stride != -1)):
                    yield one

        return Collection(passes, distinct=True, ordered=stride > 0)

    def sliced(self, whole: Collection, start: Term | None, stop: Term | None) -> Collection:
        if not (whole.is_list and (entry := whole.entry)):
            raise Unstatable("a sorted, filtered or nested list is sliced")
        size = self.length(whole)

        def end(given: Term) -> Term:
            if self.evident(less(given, START)):
                return self.at_least_zero(apply("+", size, given))
            if not self.evident(less(START, given, "≤")):
                raise Unstatable("the end of a slice may count from either end")
            return given if self.evident(less(given, size, "≤")) else apply("smaller", given, size)

        places = self.span(end(start) if start else START, end(stop) if stop else size)
        at = places.entry
        assert at is not None
        return replace(
            places,
            passes=lambda: (entry(one) for one in places.passes()),
            entry=lambda key: entry(at(key)),
            distinct=whole.distinct,
        )

    def places(self, whole: Collection, name: object, after: Place | None) -> Collection:
        """The positions in a list that has no `entry`, or those after one of them."""
        if not whole.ordered or len(self.nests(whole)) != 1 or (after and after.listing != name):
            raise Unstatable("a list is read by position, and its order cannot be stated")

        def passes() -> Iterator[Place]:
            depth = len(self.steps)
            for member in whole.passes():
                indices = tuple(one.symbol for one in self.steps[depth:] if isinstance(one, Loop))
                with self.within(*([before(after.indices, indices, "<")] if after else [])):
                    yield Place(name, indices, member)

        return Collection(passes, ordered=True)

    def written_out(self, members: Sequence[Value]) -> Collection:
        size = number(len(members), "int")

        def entry(key: Value) -> Value:
            place = self.place(key, size)
            known = constant(expanded(place))
            if known is not None and 0 <= known < len(members):
                return members[int(known)]
            found = START
            for count, member in reversed(list(enumerate(members))):
                found = choice(equal(place, number(count, "int")), as_number(member), found)
            return found

        return Collection(lambda: iter(members), entry, size, is_list=True)

    def as_set(self, *collections: Collection) -> Collection:
        distinct = len(collections) == 1 and collections[0].distinct
        return Collection(
            self.chained(*collections).passes, repeats=not distinct, distinct=distinct
        )

    def chained(self, *collections: Collection) -> Collection:
        return Collection(
            lambda: (member for one in collections for member in one.passes()),
            repeats=any(one.repeats for one in collections),
        )

    def product(self, *collections: Collection) -> Collection:
        def passes(rest: Sequence[Collection]) -> Iterator[tuple[Value, ...]]:
            if not rest:
                yield ()
                return
            for first in rest[0].passes():
                yield from ((first, *others) for others in passes(rest[1:]))

        return Collection(
            lambda: passes(collections),
            repeats=any(one.repeats for one in collections),
            distinct=all(one.distinct for one in collections),
        )

    def pairs(self, collection: Collection, order: str) -> Collection:
        """Two members whose positions compare in this way."""
        size, entry = self.length(collection), collection.entry
        if not (collection.is_list and entry):
            raise Unstatable("members are paired that have no positions")

        def passes() -> Iterator[Value]:
            for first in self.loop(START, size):
                for second in self.loop(START, size):
                    with self.within(less(first, second, order)):
                        yield entry(first), entry(second)

        return Collection(passes, distinct=collection.distinct)

    def unordered(self, collection: Collection) -> Collection:
        return Collection(collection.passes, repeats=collection.repeats)

    def backwards(self, collection: Collection) -> Collection:
        size, entry = collection.size, collection.entry
        if not (collection.is_list and size and entry):
            return self.unordered(collection)
        mirrored = self.listed(size, lambda at: entry(apply("-", plus(size, -1), at)))
        return replace(mirrored, passes=collection.passes, ordered=False)

    def neighbours(self, collection: Collection) -> Collection:
        return self.zipped(collection, self.sliced(collection, number(1, "int"), None))

    def zipped(self, *lists: Collection) -> Collection:
        entries = [one.entry for one in lists if one.is_list and one.entry]
        sizes = [one.size for one in lists if one.size]
        if not lists or len(entries) + len(sizes) < 2 * len(lists):
            raise Unstatable("members are numbered that have no positions")
        size = sizes[0]
        for other in sizes[1:]:
            size = size if self.evident(less(size, other, "≤")) else apply("smaller", size, other)
        return self.listed(size, lambda at: tuple(one(at) for one in entries))

    def total(self, collection: Collection, counting: bool = False) -> Term:
        if collection.repeats:
            raise Unstatable("a set is summed or counted whose members may coincide")
        parts = [
            over("sum", steps, number(1, "int") if counting else as_number(member))
            for steps, member in self.nests(collection)
        ]
        found = parts[0] if parts else START
        for part in parts[1:]:
            found = apply("+", found, part)
        return found

    def length(self, collection: Collection) -> Term:
        if collection.size is None:
            return self.total(collection, counting=True)
        return self.at_least_zero(collection.size)

    def truth(self, value: Value) -> Term:
        if isinstance(value, Term):
            return value if value.sort == "prop" else nonzero(value)
        return self.occupied([steps for steps, _ in self.nests(self.collection(value))])

    def occupied(self, nests: list[list[Step]]) -> Term:
        def one(steps: list[Step]) -> Term:
            ends = [step[1:] for step in steps if isinstance(step, Loop)]
            symbols = {step.symbol for step in steps if isinstance(step, Loop)}
            if len(ends) == len(steps) and not any(e.indices & symbols for p in ends for e in p):
                return both(*(less(*pair) for pair in ends))
            return over("exists", steps, both())

        return either(*map(one, nests))

    def all_differ(self, collection: Collection) -> Term:
        """That no two passes have the same member."""
        ours, theirs = self.nests(collection), self.nests(collection)
        if len(ours) != 1:
            raise Unstatable("the members of several lists must differ")
        (steps, member), (others, other) = *ours, *theirs
        if are_distinct(steps, member):
            return TRUE
        indices = (tuple(s.symbol for s in one if isinstance(s, Loop)) for one in (steps, others))
        return over("forall", [*steps, *others, same(member, other)], same(*indices))

    def contains(self, collection: Collection, value: Value) -> Term:
        return either(*(meets(steps, member, value) for steps, member in self.nests(collection)))


def are_distinct(steps: Sequence[Step], member: Value) -> bool:
    """Whether each loop's index can be read off the member, so that no two passes share one."""
    unknown = {step.symbol for step in steps if isinstance(step, Loop)}
    parts = [one.position if isinstance(one, Label) else one for one in leaves(member)]
    sums = [expanded(one) for one in parts if isinstance(one, Term)]
    sums += [difference(*one.parts) for one in steps if isinstance(one, Term) and one.op == "="]
    for polynomial in sums * len(unknown):
        tied = [one for one in polynomial if one.term("int").indices & unknown]
        if len(tied) == 1 and len(tied[0].factors) == 1 and not tied[0].guards:
            unknown.discard(tied[0].factors[0])
    return not unknown


def meets(steps: Sequence[Step], member: Value, value: Value) -> Term:
    """That some pass has this value as its member."""
    symbols = [step.symbol for step in steps if isinstance(step, Loop)]
    equation, at = same(member, value), {}
    for ours, theirs in zip(leaves(member), leaves(value), strict=True):
        if not any(isinstance(one, Term) and one.sort == "real" for one in (ours, theirs)):
            at[position(ours, space_of(ours))] = position(theirs, space_of(ours))
    if len(symbols) == len(leaves(member)) and at.keys() == set(symbols):
        return substituted(both(*conditions(steps)), at)
    return over("exists", steps, equation)
