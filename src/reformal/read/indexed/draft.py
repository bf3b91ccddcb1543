"""The formulation so far, the loops and guards around the present line, and the names in use."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import Any

from reformal.deadline import Deadline
from reformal.model.indexed.expressions import (
    Apply,
    Clause,
    Constant,
    Entry,
    Expression,
    Fold,
    For,
    Name,
    Target,
    apply,
    bound_by,
    element_of,
    has_variable,
    names_in,
    substituted,
    unused,
    walk,
)
from reformal.model.indexed.form import (
    Assumption,
    Change,
    Definition,
    Family,
    Goal,
    Parameter,
    RowFamily,
)
from reformal.read.indexed.things import Frame, Thing, Untranslatable, View

MOST_NODES = 20_000
MOST_VISITS = 300_000
_CONDITIONS = {"<", "<=", "==", "!=", ">=", ">", "in", "and", "or", "not", "truth"}
_CONDITIONS |= {".issubset", ".issuperset", ".isdisjoint"}
_SETS = {"set", "to_set", "|", "&", ".union", ".intersection", ".difference"}
_LISTS = {"range", "list", "tuple", "to_list", "to_tuple", "slice", "sorted", "reversed", "zip"}
_LISTS |= {"product", "combinations", "combinations_with_replacement", "permutations", "chain"}
_LISTS |= {"enumerate", "pairwise", ".keys", ".values", ".items"}


def is_data(thing: Thing) -> bool:
    return isinstance(thing, Expression) and not has_variable(thing)


def is_condition(node: Expression) -> bool:
    if isinstance(node, Fold):
        return node.kind in ("all", "any")
    if isinstance(node, Constant):
        return isinstance(node.value, bool)
    return isinstance(node, Apply) and node.operator in _CONDITIONS


def is_empty(thing: Thing) -> bool:
    return thing in (apply("list"), apply("set"), apply("to_dict", apply("list")))


def total(terms: Sequence[Expression]) -> Expression:
    """A long sum is a balanced tree, so that it is not deep."""
    if len(terms) <= 1:
        return terms[0] if terms else Constant(0)
    split = len(terms) - 1 if len(terms) <= 8 else len(terms) // 2
    return apply("+", total(terms[:split]), total(terms[split:]))


def folded_sum(clauses: tuple[Clause, ...], body: Expression) -> Expression:
    return Fold("sum", clauses, body) if clauses else body


class Draft:
    def __init__(self, parameters: Sequence[Parameter], deadline: Deadline) -> None:
        self.parameters, self.deadline = {one.name: one for one in parameters}, deadline
        self.derived: list[Definition] = []
        self.assumptions: list[Assumption] = []
        self.families: list[Family] = []
        self.changes: list[Change] = []
        self.rows: list[RowFamily] = []
        self.goal = Goal(False, Constant(0))
        self.has_model = False
        self.solved_at: int | None = None  # the line of the first solve
        self.frame = Frame()
        self.modules: dict[str, Frame] = {}  # the user's own, by name
        self.attached: dict[str, Thing] = {}  # as by `model._x = x`
        self.context: list[Clause] = []
        self.line = self.visits = 0
        self.taken = set(self.parameters)
        self.reserved: set[str] = set()  # for quantities and families that are yet to come
        self.indices: set[str] = set()
        self.tupled: set[str] = set()  # nested parameters that the code reads by tuples
        self.locals: set[str] | None = None  # within a procedure

    def visit(self) -> None:
        self.visits += 1
        self.deadline.check()
        if self.visits > MOST_VISITS:
            raise Untranslatable(f"the code unfolds into more than {MOST_VISITS:,} steps")

    @contextmanager
    def tentatively(self) -> Iterator[None]:
        """Leave no trace of a block that cannot be translated."""
        lists: list[list[Any]] = [self.derived, self.assumptions, self.families]
        lists += [self.changes, self.rows]
        lengths, names, taken = list(map(len, lists)), dict(self.frame.names), set(self.taken)
        try:
            yield
        except Untranslatable as error:
            error.line = error.line or self.line
            for one, length in zip(lists, lengths, strict=True):
                del one[length:]
            self.frame.names, self.taken = names, taken
            raise

    @contextmanager
    def inside(self, frame: Frame | None = None) -> Iterator[int]:
        """The clauses that a block adds to the context, from the depth given, end with it."""
        outer, depth = self.frame, len(self.context)
        self.frame = frame or outer
        try:
            yield depth
        finally:
            self.frame = outer
            del self.context[depth:]

    def bound(self) -> list[str]:
        return bound_by(self.context)

    def fresh(self, target: Target) -> Target:
        taken = self.taken | self.reserved | set(self.bound()) | (self.locals or set())

        def rename(part: Target) -> Target:
            if not isinstance(part, str):
                return tuple(map(rename, part))
            name = unused("k" if part == "_" else part, taken.__contains__)
            taken.add(name)
            self.indices.add(name)
            return name

        return rename(target)

    def loop_over(self, target: Target, domain: Expression) -> Expression:
        """Add a loop to the context, and give its element."""
        target = self.fresh(target)
        self.context.append(For(target, domain, self.line))
        return element_of(target)

    def opened(self, view: View) -> View:
        """Add a view's clauses to the context. What is left is one key and its element."""
        while view.clauses:
            first, view = view.clauses[0], replace(view, clauses=view.clauses[1:])
            if isinstance(first, For):
                self.loop_over(first.target, first.domain)
                new = self.bound()[-len(names_in(first.target)) :]
                view = substituted(
                    view, dict(zip(names_in(first.target), map(Name, new), strict=True))
                )
            else:
                self.context.append(first)
        return view

    def claim(self, name: str) -> str:
        name = unused(name, (self.taken | self.indices).__contains__)
        self.taken.add(name)
        return name

    def named(self, name: str, thing: Thing) -> Thing:
        """Outside all loops and guards, a value of the data becomes a derived quantity."""
        if next(islice(walk(thing), MOST_NODES, None), None) is not None:
            raise Untranslatable(f"`{name}` unfolds into more than {MOST_NODES:,} terms")
        if self.context or not is_data(thing) or isinstance(thing, Constant | Name):
            return thing
        if is_empty(thing) or thing == apply("infinity"):
            return thing
        assert isinstance(thing, Expression)
        self.derived.append(Definition(self.claim(name), thing, self.line))
        return Name(self.derived[-1].name)

    def resolved(self, node: Expression) -> Expression:
        values = {one.name: one.value for one in self.derived}
        while isinstance(node, Name) and node.name in values:
            node = values[node.name]
        return node

    def container(self, node: Expression, seen: set[int] | None = None) -> str | None:
        """`list`, `set` or `dict`, where the form or the parameter's shape shows it."""
        node, depth = self.resolved(node), 0
        while isinstance(node, Entry):
            node, depth = self.resolved(node.base), depth + 1
            if isinstance(node, Fold) and node.kind in ("list", "dict"):
                pair = node.body if node.kind == "dict" else None
                node = pair.operands[1] if isinstance(pair, Apply) else node.body
                depth -= 1
        if isinstance(node, Name) and node.name in self.parameters:
            axes = self.parameters[node.name].shape[depth:]
            is_table = axes and (axes[0].keys or node.name in self.tupled)
            return "dict" if is_table else "list" if axes else None
        if depth:
            return None
        if isinstance(node, Fold):
            return node.kind if node.kind in ("list", "set", "dict") else None
        if not isinstance(node, Apply):
            return None
        if node.operator in ("+", "-", "*", "if", ".copy"):
            seen = seen or set()  # Definitions share their parts.
            if id(node) in seen:
                return None
            seen.add(id(node))
            return next(filter(None, (self.container(one, seen) for one in node.operands)), None)
        kinds = ("list", _LISTS), ("set", _SETS), ("dict", {"to_dict"})
        return next((kind for kind, operators in kinds if node.operator in operators), None)
