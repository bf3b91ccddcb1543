"""What an expression stands for while it is translated."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from reformal.lean.statement import Unstatable
from reformal.lean.terms import (
    FALSE,
    TRUE,
    Term,
    both,
    choice,
    either,
    equal,
    less,
    number,
    real,
    walk,
)


@dataclass(frozen=True)
class Label:
    """The strings in a list of labels are distinct, so each is stated as its position."""

    space: str
    position: Term


@dataclass(frozen=True)
class Collection:
    """`passes` yields one member for each nest of loops, while that nest is in the context."""

    passes: Callable[[], Iterator[Value]]
    entry: Callable[[Value], Value] | None = None
    size: Term | None = None
    is_list: bool = False
    repeats: bool = False  # the passes may meet a member twice, where a Python set has it once
    distinct: bool = False  # they never do
    ordered: bool = False  # they come in Python's order


@dataclass(frozen=True)
class Place:
    """A position in a filtered or nested list, stated as the indices that make its member."""

    listing: object
    indices: tuple[Value, ...]
    member: Value


Value = Term | Label | Place | Collection | tuple["Value", ...]


def as_number(value: Value) -> Term:
    if not isinstance(value, Term):
        raise Unstatable("something other than a number is used in arithmetic")
    return choice(value, number(1, "int"), number(0, "int")) if value.sort == "prop" else value


def as_whole(value: Value) -> Term:
    found = as_number(value)
    if found.sort != "int":
        raise Unstatable("an index or a size need not be whole; annotate its argument as `int`")
    return found


def leaves(value: Value) -> list[Value]:
    return [one for part in value for one in leaves(part)] if isinstance(value, tuple) else [value]


def space_of(value: Value) -> str:
    return value.space if isinstance(value, Label) else ""


def position(value: Value, space: str) -> Term:
    """A key as an integer, if it comes from the expected list of labels, or from none."""
    if space_of(value) != space:
        raise Unstatable("labels from different lists, or labels and numbers, are mixed")
    return value.position if isinstance(value, Label) else as_whole(value)


def same(first: Value, second: Value) -> Term:
    if isinstance(first, tuple) and isinstance(second, tuple) and len(first) == len(second):
        return both(*map(same, first, second))
    if isinstance(first, Label):
        return equal(first.position, position(second, first.space))
    return equal(as_number(first), as_number(second))


def nonzero(value: Term) -> Term:
    return less(value, number(0, value.sort), "≠")


def before(first: Value, second: Value, op: str) -> Term:
    """`<` or `≤`. Labels have no order that their positions would tell."""
    if isinstance(first, tuple) and isinstance(second, tuple) and len(first) == len(second):
        found = TRUE if op == "≤" else FALSE
        for ours, theirs in reversed([p for p in zip(first, second, strict=True) if p[0] != p[1]]):
            tied = [] if found == FALSE else [both(same(ours, theirs), found)]
            found = either(before(ours, theirs, "<"), *tied)
        return found
    left, right = as_number(first), as_number(second)
    if any(one.op in ("sum", "maximum", "minimum") for side in (left, right) for one in walk(side)):
        left = real(left)  # the lemmas on sums are for the field
    return less(left, right, op)
