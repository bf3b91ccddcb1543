"""Infer the shapes and types of a function's arguments from their uses and from sample data.

A list takes the size that its subscripts run up to. Where that is in doubt it has a length of its
own, which is an implied parameter. So has a list that is also read to its end, unless an assumption
fixes its size. These are guesses: `wide` has the levels at which one proved too narrow.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from reformal.model.indexed.evaluate import evaluate
from reformal.model.indexed.expressions import (
    Constant,
    Entry,
    Expression,
    Fold,
    For,
    Name,
    apply,
    free_names,
    substituted,
    unused,
    walk,
)
from reformal.model.indexed.form import Axis, Parameter, ParameterKind, in_order
from reformal.model.indexed.values import TooLarge, Undefined
from reformal.read.indexed.usage import AxisUse, Key, Level, Part, Usage


def values_at(value: Any, depth: int) -> list[Any]:
    if not depth:
        return [value]
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [one for part in parts for one in values_at(part, depth - 1)]


class Shapes:
    """`doubt` says why the parameters do not describe all the data that the code takes."""

    def __init__(
        self,
        usage: Usage,
        stated: Mapping[str, Parameter],
        sample: Mapping[str, Any],
        taken: set[str],
        wide: Collection[tuple[str, int]],
    ) -> None:
        self.wide = wide
        self.usage, self.stated, self.sample, self.taken = usage, stated, sample, set(taken)
        self.doubt: str | None = None
        self.implied: dict[str, Parameter] = {}
        self.axes: dict[Level, Axis] = {}
        self.pending: list[Level] = []
        self.among: dict[str, Expression] = {}
        self.labels = {
            Level(n, self.rank(n)) for n in stated if self._is_label(Level(n, self.rank(n)))
        }

    def seen(self, level: Level) -> list[Any]:
        return values_at(self.sample[level.name], level.depth) if level.name in self.sample else []

    def rank(self, name: str) -> int:
        depth = len(self.stated[name].shape)
        while Level(name, depth) in self.usage.axes or self._holds(
            Level(name, depth), (list, dict)
        ):
            depth += 1
        return depth

    def _holds(self, level: Level, kinds: type | tuple[type, ...]) -> bool:
        return any(isinstance(one, kinds) for one in self.seen(level))

    def _is_label(self, level: Level) -> bool:
        if self.seen(level) or self.stated[level.name].kind != "continuous":
            return self._holds(level, str) or self.stated[level.name].kind == "label"
        uses = [use for use in self.usage.axes.values() if level in use.keys]
        positional = any(use.sizes or (use.measured and not level.depth) for use in uses)
        # The ends of arcs are taken for numbers, and so is what they are matched with.
        for pair in self.usage.compared:
            levels = [one.level for one in pair if isinstance(one, Part)]
            positional |= level in levels and any(one.depth > 1 for one in levels)
        return (
            level.depth == 1 and bool(uses) and not positional and level not in self.usage.numeric
        )

    def tables(self) -> set[Level]:
        found = set(self.usage.tables)
        for name, stated in self.stated.items():
            for level in (Level(name, depth) for depth in range(self.rank(name))):
                use = self.usage.axes.get(level, AxisUse())
                by_label = any(isinstance(key, Key) or key in self.labels for key in use.keys)
                by_text = any(isinstance(one, str) for one in use.constants)
                by_own = level.inner in use.keys and not use.sizes and not stated.shape
                annotated = stated.shape[level.depth :] and stated.shape[level.depth].keys
                if (
                    self._holds(level, dict)
                    if self.seen(level)
                    else by_label or by_text or by_own or annotated
                ):
                    found.add(level)
        return found

    def parameters(self) -> tuple[Parameter, ...]:
        shapes = {
            n: tuple(self.axis(Level(n, d)) for d in range(self.rank(n))) for n in self.stated
        }
        self._check_labels()
        found = [
            replace(one, kind=self._kind(name), shape=shapes[name], among=self.among.get(name))
            for name, one in self.stated.items()
        ]
        return in_order([*self.implied.values(), *found])

    def _kind(self, name: str) -> ParameterKind:
        level = Level(name, self.rank(name))
        if level in self.labels:
            return "label"
        if level in self.wide:
            return self.stated[name].kind
        indexed = [axis for axis, use in self.usage.axes.items() if level in use.keys]
        whole = bool(indexed) or level in self.usage.whole
        forced = level in self.usage.whole or self.stated[name].kind != "continuous"
        if indexed and not forced and level in self.usage.numeric and self._only_names(level):
            self.doubt = self.doubt or f"`{name}` serves as keys and as numbers; annotate it as int"
        return "integer" if whole and self.stated[name].kind != "binary" else self.stated[name].kind

    def _only_names(self, level: Level) -> bool:
        """Whether its values are subscripts only of the variables that are made from them."""
        return all(
            axis in self.usage.made.get(level, ())
            for axis, use in self.usage.axes.items()
            if level in use.keys
        )

    def _keys_of(self, source: Any) -> Expression | None:
        """The list of labels that a subscript or an operand comes from."""
        source = source.level if isinstance(source, Part) else source
        if isinstance(source, Key):
            return self.axis(source.axis).keys
        return Name(source.name) if source in self.labels else None

    def _check_labels(self) -> None:
        """Made-up labels stand for all others only while each list is used apart from the rest."""
        for level, use in list(self.usage.axes.items()):
            lists = [keys for one in use.keys if (keys := self._keys_of(one))]
            own = self.axes[level].keys if level in self.axes else next(iter(lists), None)
            for other in lists:
                if other != own and own:
                    self._repeats(other, own)
            if self.axes.get(level) and own and use.constants and lists:
                self.doubt = f"`{level.name}` is read both by a fixed key and in a loop"
        for one, other in self.usage.compared:
            first, second = self._keys_of(one), self._keys_of(other)
            if first != second:
                self.doubt = "labels are sorted, or compared with other labels"
        for level in self.labels:
            if level.depth != 1 or level in self.usage.numeric:
                self.doubt = self.doubt or f"`{level.name}` holds text that is not a list of keys"

    def _repeats(self, labels: Expression, others: Expression) -> None:
        self.doubt = "one list of labels is used as part of another"
        cyclic = any(name in self.among for name in free_names(others))
        if isinstance(labels, Name) and labels.name in self.stated and not cyclic:
            self.among[labels.name] = others

    def axis(self, level: Level) -> Axis:
        if level not in self.axes:
            self.pending.append(level)
            use = self.usage.axes.get(level, AxisUse())
            index = self._index(level.depth)
            if level in self.usage.tables:
                size, keys = self._table(level, use)
                self.axes[level] = Axis(index, size, keys)
            else:
                self.axes[level] = Axis(index, self._tied(level, use) or self._own(level, use))
            self.pending.pop()
        return self.axes[level]

    def _index(self, depth: int) -> str:
        return unused("ijkl"[depth % 4] * (depth // 4 + 1), self.taken.__contains__)

    def _usable(self, source: Level, level: Level) -> bool:
        """Whether this axis may take its size from that one, without going in a circle."""
        if source.name == level.name:
            return source.depth < level.depth
        return all(one.name != source.name for one in self.pending)

    def _table(self, level: Level, use: AxisUse) -> tuple[Expression, Expression]:
        if use.partial:
            self.doubt = f"`{level.name}` may lack some keys"
        for source in use.keys:
            owner = source.axis if isinstance(source, Key) else Level(source.name, 0)
            listed = isinstance(source, Key) or (source in self.labels and source.depth == 1)
            keys = self._keys_of(source) if listed and self._usable(owner, level) else None
            if keys and self._fits(level, keys):
                return self.axis(owner).size, keys
        if use.constants and not use.keys:
            fixed = dict.fromkeys(
                [
                    *(key for one in self.seen(level) if isinstance(one, dict) for key in one),
                    *use.constants,
                ]
            )
            return Constant(len(fixed)), apply("list", *map(Constant, fixed))
        if level.depth or use.sizes:
            self.doubt = f"the keys of `{level.name}` cannot be told from the code"
        first = self._first(level)
        size = self._imply(f"len_{level.name}", "integer", (), apply("len", first))
        shape = (Axis(self._index(0), size),)
        return size, self._imply(f"keys_{level.name}", "label", shape, apply(".keys", first))

    def _first(self, level: Level) -> Expression:
        found: Expression = Name(level.name)
        for depth in range(level.depth):
            is_table = Level(level.name, depth) in self.usage.tables
            found = Entry(apply(".values", found) if is_table else found, Constant(0))
        return found

    def _imply(
        self, name: str, kind: ParameterKind, shape: tuple[Axis, ...], value: Expression
    ) -> Name:
        name = unused(name, self.taken.__contains__)
        self.taken.add(name)
        self.implied[name] = Parameter(name, kind, shape, implied=value)
        return Name(name)

    def _own(self, level: Level, use: AxisUse) -> Expression:
        name = f"len_{level.name}" + (f"_{level.depth}" if level.depth else "")
        uneven = len(set(map(len, filter(_is_sized, self.seen(level))))) > 1
        entire = use.ragged and (not use.sizes or level in self.usage.entire)
        if level.depth == 1 and (uneven or entire or level in self.wide):
            above = self.axis(Level(level.name, 0))
            index, table = Name(above.index), Name(level.name)
            length = apply("len", Entry(table, index))
            loop = (
                For(
                    above.index,
                    table if above.keys else apply("range", Constant(0), apply("len", table)),
                ),
            )
            lengths = (
                Fold("dict", loop, apply("tuple", index, length))
                if above.keys
                else Fold("list", loop, length)
            )
            return Entry(self._imply(name, "integer", (above,), lengths), index)
        first = self._first(level)
        length = apply("len", first)
        for depth in reversed(range(level.depth)):
            above_it = apply("truth", self._first(Level(level.name, depth)))
            length = apply("if", above_it, length, Constant(0))
        return self._imply(name, "integer", (), length)

    def _tied(self, level: Level, use: AxisUse) -> Expression | None:
        if level in self.wide:
            return None
        if use.width:
            return Constant(use.width)
        for other in sorted(use.equals, key=lambda one: isinstance(one, Part)):
            keyed = isinstance(other, Part) and other.level in self.usage.tables
            size = None if keyed else self._expressed(other, (), level)
            if size and self._fits(level, size):
                return size
        return None if level in self.usage.entire else self._read_up_to(level, use)

    def _read_up_to(self, level: Level, use: AxisUse) -> Expression | None:
        offsets: dict[Expression, set[int]] = {}
        for position, index in use.sizes:
            own = isinstance(position.size, Part) and position.size.level == level
            if size := None if own else self._expressed(position.size, index, level):
                offsets.setdefault(size, {0}).add(position.offset)
        options = [
            _shifted(size, offset)
            for size in offsets
            for offset in sorted(offsets[size], reverse=True)
        ]
        if len(offsets) > 1 or (use.measured and not self.seen(level)):
            return None
        if not options and not use.sizes and not use.keys and not use.measured and not use.ragged:
            places = [one for one in use.constants if isinstance(one, int)]
            if level.depth and places and min(places) >= 0:
                options = [Constant(max(places) + 1)]
        return next((size for size in options if self._fits(level, size)), None)

    def _expressed(
        self, size: Expression | Part, index: tuple[Expression | None, ...], level: Level
    ) -> Expression | None:
        """A size in terms of other parameters, and of the indices of the axes above."""
        if isinstance(size, Part):
            if not self._usable(size.level, level):
                return None
            found = self.axis(size.level).size
            ragged = free_names(found) - self.taken
            return found if not ragged or (size.index == index and level.depth == 1) else None
        above = {
            one.name: Name(self._index(depth))
            for depth, one in enumerate(index)
            if isinstance(one, Name)
        }
        names = free_names(size) - above.keys()
        if not names <= self.stated.keys() or any(one.name in names for one in self.pending):
            return None
        if any((name, self.rank(name)) in self.wide for name in names):
            return None
        for name in names:
            for depth in range(self.rank(name)):
                self.axis(Level(name, depth))
        simple = not any(isinstance(one, Fold) for one in walk(size))
        return substituted(size, above) if simple else None

    def _fits(self, level: Level, wanted: Expression) -> bool:
        """Whether the sample has this size, or these keys, wherever it has this axis."""
        values = dict(self.sample)
        with suppress(Undefined, TooLarge, TypeError):
            for name, one in self.implied.items():
                with suppress(Undefined, TooLarge):
                    values[name] = evaluate(one.implied or Constant(0), values)
            for index, part in _parts(values.get(level.name), level.depth):
                here = {self._index(depth): place for depth, place in enumerate(index)}
                expected = evaluate(wanted, values | here)
                if level not in self.usage.tables:
                    fits = len(part) == expected
                else:
                    fits = len(part) == len(expected) and all(key in expected for key in part)
                if not fits:
                    return False
        return True


def _is_sized(value: Any) -> bool:
    return isinstance(value, list | dict)


def _parts(value: Any, depth: int, index: tuple[Any, ...] = ()) -> Iterator[tuple[Any, Any]]:
    if _is_sized(value) and not depth:
        yield index, value
    elif _is_sized(value):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _parts(part, depth - 1, (*index, key))


def _shifted(size: Expression, offset: int) -> Expression:
    return apply("+" if offset > 0 else "-", size, Constant(abs(offset))) if offset else size
