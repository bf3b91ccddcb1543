"""Values on any pass through some loops and guards, as SMT-LIB terms in the loops' indices."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from reformal.deadline import Deadline


@dataclass(frozen=True)
class Term:
    """A number or a label. In Python it is an `int` only if all its `sources` are."""

    text: str
    sources: tuple[Part, ...] = ()
    plain: bool = True  # it has one source, and is whole in value only if that is


@dataclass(frozen=True)
class Part:
    """A parameter after some subscripts."""

    name: str
    index: tuple[str, ...] = ()


@dataclass(frozen=True)
class Collection:
    """`member` adds a loop to the context. Only a plain list has `at`."""

    member: Callable[[], Any]
    length: str | None = None
    at: Callable[[str], Any] | None = None


def every(parts: Sequence[str]) -> str:
    return f"(and true {' '.join(parts)})"


class Passes:
    def __init__(self, deadline: Deadline) -> None:
        self.deadline = deadline
        self.functions: dict[str, str] = {}  # their declarations
        self.context: list[tuple[str | None, str]] = []  # a loop's index, and what holds of it
        self.labels: dict[object, Term] = {}
        self.certain = True  # whether the code gets here wherever the context holds
        self.quiet = False  # the expression was visited before, or is none of the models'

    def function(self, name: str, arguments: Sequence[str], sort: str) -> str:
        self.functions[name] = f"(declare-fun {name} ({' Int' * len(arguments)}) {sort})"
        return f"({name} {' '.join(arguments)})" if arguments else name

    def unknown(self, sort: str = "Real") -> str:
        indices = [index for index, _ in self.context if index]
        return self.function(f"u{len(self.functions)}", indices, sort)

    def closed(self, truth: str, depth: int = 0) -> str:
        """That it holds on every pass through the context, from this depth on."""
        context = self.context[depth:]
        body = f"(=> {every([condition for _, condition in context])} {truth})"
        indices = "".join(f"({index} Int)" for index, _ in context if index)
        return f"(forall ({indices}) {body})" if indices else body

    @contextmanager
    def inside(self, *conditions: str, quiet: bool = False, certain: bool = True) -> Iterator[int]:
        depth, before = len(self.context), (self.quiet, self.certain)
        self.context += [(None, one) for one in conditions]
        self.quiet, self.certain = self.quiet or quiet, self.certain and certain
        yield depth
        del self.context[depth:]
        self.quiet, self.certain = before

    def loop(self, length: str, start: str = "0") -> str:
        index = f"i{len(self.context)}"
        self.context.append((index, f"(and (<= {start} {index}) (< {index} {length}))"))
        return index

    def listing(self, length: str, at: Callable[[str], Any]) -> Collection:
        return Collection(lambda: at(self.loop(length)), length, at)

    def some_of(self, member: Callable[[], Any]) -> Collection:
        def chosen() -> Any:
            found = member()
            self.context.append((None, self.unknown("Bool")))
            return found

        return Collection(chosen)
