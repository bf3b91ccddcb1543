"""How code uses its arguments: the evidence from which their shapes and types are inferred."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any, NamedTuple

from reformal.model.indexed.expressions import (
    Apply,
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
    substituted,
    walk,
)
from reformal.model.indexed.form import Definition, Family, RowFamily
from reformal.model.indexed.statements import Assign, Define, Loop

_LARGEST_SIZE = 50  # terms, as each definition may double them
_PASSING = {"+", "-", "*", "neg", "min", "max", "abs", "%"}  # whole only if the operands are
_NUMERIC = {*_PASSING, "/", "//", "**", "floor", "ceil", "int", "round", "<", "<=", ">", ">="}
_REORDERING = {"to_list", "to_set", "to_tuple", "sorted", "reversed", "slice", "|", "&", ".copy"}


class Level(NamedTuple):
    """An argument or family after so many subscripts; also the axis that comes next."""

    name: str
    depth: int

    @property
    def inner(self) -> Level:
        return Level(self.name, self.depth + 1)


@dataclass(frozen=True)
class Part:
    level: Level
    index: tuple[Expression | None, ...] = ()


@dataclass(frozen=True)
class Position:
    """An index that stays below `size + offset`. A size is an expression or an axis's length."""

    size: Expression | Part
    offset: int = 0


@dataclass(frozen=True)
class Length:
    of: Part


@dataclass(frozen=True)
class Key:
    axis: Level


@dataclass(frozen=True)
class Members:
    member: Any


@dataclass(frozen=True)
class Mixed:
    """A number computed from the entries at these levels."""

    levels: frozenset[Level]


def _levels(*values: Any) -> frozenset[Level]:
    direct = frozenset(one.level for one in values if isinstance(one, Part))
    return direct.union(*(one.levels for one in values if isinstance(one, Mixed)))


@dataclass
class AxisUse:
    sizes: list[tuple[Position, tuple[Expression | None, ...]]] = field(default_factory=list)
    keys: list[Level | Key] = field(default_factory=list)  # whose values are its subscripts
    constants: list[Any] = field(default_factory=list)
    equals: list[Expression | Part] = field(default_factory=list)  # by `assert`
    measured: bool = False  # `len` is taken
    ragged: bool = False  # it is measured or looped over for each entry of the axis above
    partial: bool = False  # the code asks whether a key is there
    width: int = 0  # its entries are unpacked into so many names


class Usage:
    """`tables` are the axes that are known to be dictionaries; this may find more."""

    def __init__(self, names: Iterable[str], tables: set[Level]) -> None:
        self.names, self.tables = set(names), tables
        self.axes: dict[Level, AxisUse] = defaultdict(AxisUse)
        self.whole: set[Level] = set()
        self.numeric: set[Level] = set()
        self.entire: set[Level] = set()  # read to their end, wherever that is
        self.made: dict[Level, set[Level]] = defaultdict(set)  # the families' axes that each names
        self.compared: list[tuple[Any, Any]] = []
        self.top: dict[str, Any] = {name: Part(Level(name, 0)) for name in self.names}
        self.derived: dict[str, Expression] = {}
        self.calling: list[Define] = []

    def define(self, definition: Definition) -> None:
        self.top[definition.name] = self.visit(definition.value, self.top)
        self.derived[definition.name] = definition.value

    def assume(self, node: Expression, scope: dict[str, Any]) -> None:
        entire = set(self.entire)  # what an assumption reads does not reach the model
        self._assume(node, scope)
        self.entire = entire

    def _assume(self, node: Expression, scope: dict[str, Any]) -> None:
        match node:
            case Apply("and", parts):
                for part in parts:
                    self._assume(part, scope)
            case Fold("all", clauses, body) if all(isinstance(one, For) for one in clauses):
                self._assume(body, self._entered(clauses, scope))
            case Apply("==", (Apply("floor", (left,)), right)) if left == right:
                if isinstance(value := self.visit(left, scope), Part):
                    self.whole.add(value.level)
            case Apply("in", (left, Apply("tuple" | "list" | "set", (Constant(0), Constant(1))))):
                if isinstance(value := self.visit(left, scope), Part):
                    self.whole.add(value.level)
            case Apply("==", (left, right)):
                self._equate([self._size(left, scope), self._size(right, scope)])
        self.visit(node, scope)

    def _equate(self, sizes: Sequence[Expression | Part]) -> None:
        for one in sizes:
            if isinstance(one, Part):
                self.axes[one.level].equals += [other for other in sizes if other != one]

    def _size(self, node: Expression, scope: dict[str, Any]) -> Expression | Part:
        if isinstance(value := self.visit(node, scope), Length):
            return value.of
        while known := {n: self.derived[n] for n in free_names(node) if n in self.derived}:
            if sum(1 for _ in walk(node)) > _LARGEST_SIZE:
                break
            node = substituted(node, known)
        return node

    def visit(self, node: Any, scope: dict[str, Any]) -> Any:
        """Note the uses in any node, and give what is known of its value."""
        if hasattr(node, "clauses"):
            scope = self._entered(node.clauses, scope)
        match node:
            case Name(name):
                return scope.get(name)
            case Constant():
                return node
            case Entry(base, index):
                return self._entry(self.visit(base, scope), index, self.visit(index, scope))
            case Variable(name, index) | Family(name, _, index):
                for depth, part in enumerate(index):
                    if isinstance(value := self.visit(part, scope), Part | Key):
                        self.axes[Level(name, depth)].keys.append(
                            value.level if isinstance(value, Part) else value
                        )
                    elif isinstance(value, Position):
                        self.axes[Level(name, depth)].sizes.append((value, ()))
                    if isinstance(node, Family) and isinstance(value, Part):
                        self.made[value.level].add(Level(name, depth))
            case RowFamily(_, _, left, _, right):
                self.numeric.update(_levels(self.visit(left, scope), self.visit(right, scope)))
            case Apply():
                return self._applied(node, scope)
            case Fold(kind, _, body):
                value = self.visit(body, scope)
                if kind in ("sum", "min", "max"):
                    self.numeric |= _levels(value)
                    return Mixed(_levels(value))
                return Members(value) if kind in ("list", "set") else None
            case Procedure(inputs, body):
                self.visit(body, {name: self.visit(value, scope) for name, value in inputs})
                return None
            case Assign(str() | tuple() as target, value):
                self._bind(target, self.visit(value, scope), scope)
                return None
            case Loop(For(target, domain)):
                self._bind(target, self._member(self.visit(domain, scope)), scope)
            case Define(name):
                scope[name] = node
                return None
        own = [f.name for f in fields(node) if f.name != "clauses"] if is_dataclass(node) else []
        for part in node if isinstance(node, tuple) else [getattr(node, name) for name in own]:
            self.visit(part, scope)
        return None

    def _entered(self, clauses: Sequence[Any], scope: dict[str, Any]) -> dict[str, Any]:
        scope = dict(scope)
        for clause in clauses:
            if isinstance(clause, For):
                self._bind(clause.target, self._member(self.visit(clause.domain, scope)), scope)
            else:
                self.visit(clause.condition, scope)
        return scope

    def _bind(self, target: Target, value: Any, scope: dict[str, Any]) -> None:
        if isinstance(target, str):
            scope[target] = value
            return
        if isinstance(value, Part):
            self.axes[value.level].width = len(target)
            value = (Part(value.level.inner),) * len(target)
        fits = isinstance(value, tuple) and len(value) == len(target)
        for place, name in enumerate(target):
            self._bind(name, value[place] if fits else None, scope)

    def _member(self, collection: Any) -> Any:
        if not isinstance(collection, Part):
            return collection.member if isinstance(collection, Members) else None
        self._touch(collection)
        self.entire.add(collection.level)
        if collection.level in self.tables:
            return Key(collection.level)
        return Part(collection.level.inner, (*collection.index, None))

    def _touch(self, part: Part) -> AxisUse:
        use = self.axes[part.level]
        use.ragged |= any(not isinstance(one, Constant) for one in part.index)
        return use

    def _entry(self, base: Any, index: Expression | None, value: Any) -> Any:
        if isinstance(base, Part) and isinstance(value, tuple):
            written = index.operands if isinstance(index, Apply) else [None] * len(value)
            for node, part in zip(written, value, strict=False):
                base = self._entry(base, node, part)
            return base
        if not isinstance(base, Part):
            if isinstance(value, Mixed) or isinstance(base, Members):
                self.whole |= _levels(value)
            return base.member if isinstance(base, Members) else None
        use = self.axes[base.level]
        if isinstance(value, Position):
            use.sizes.append((value, base.index))
        elif isinstance(value, Constant):
            use.constants.append(value.value)
            if isinstance(value.value, int) and value.value < 0:
                self.entire.add(base.level)
        elif isinstance(value, Part | Key):
            use.keys.append(value.level if isinstance(value, Part) else value)
        else:
            self.whole |= _levels(value)
        return Part(base.level.inner, (*base.index, index))

    def _applied(self, node: Apply, scope: dict[str, Any]) -> Any:
        sign = node.operator
        values = [self.visit(one, scope) for one in node.operands]
        first = values[0] if values else None
        self.entire.update(one.level for one in values if isinstance(one, Part))
        if sign in _NUMERIC or sign == "augmented":
            self.numeric |= _levels(*values)
        if sign in ("range", "slice"):
            for levels in self.whole, self.numeric:
                levels.update(_levels(*values[sign == "slice" :]))
        match sign, values:
            case "range", _:
                stop = node.operands[1]
                offset = 0
                if isinstance(stop, Apply) and (shift := _shift(stop)) is not None:
                    stop, offset = stop.operands[0], shift
                return Members(Position(self._size(stop, scope), offset))
            case "+" | "-", [Position(size, offset), _] if (shift := _shift(node)) is not None:
                return Position(size, offset + shift)
            case "%", [_, _]:
                return Position(self._size(node.operands[1], scope))
            case "len", [Part() as part]:
                self._touch(part).measured = True
                return Length(part)
            case "tuple", _:
                return tuple(values)
            case "enumerate", _:
                start = getattr(values[1], "value", 0) if values[1:] else 0
                place = Position(first, start) if isinstance(first, Part) else None
                return Members((place, self._member(first)))
            case "zip" | "product", _:
                return Members(tuple(map(self._member, values)))
            case "combinations" | "permutations", [_, Constant(int() as count)] if count < 10:
                return Members((self._member(first),) * count)
            case ".keys" | ".values" | ".items" | ".get", [Part(level), *rest]:
                self.tables.add(level)
                self.axes[level].partial |= sign == ".get"
                entry = self._entry(first, None, rest[0] if rest else Key(level))
                listed = {".keys": Key(level), ".values": entry, ".items": (Key(level), entry)}
                return Members(listed[sign]) if sign in listed else entry
            case "in", [_, collection]:
                if isinstance(collection, Part):
                    self.axes[collection.level].partial = True
                self.compared.append((first, self._member(collection)))
            case "==" | "!=", [_, second]:
                self.compared.append((first, second))
            case "call", [Define() as function, *given] if function not in self.calling:
                self.calling.append(function)
                self.visit(
                    function.body, scope | dict(zip(function.parameters, given, strict=False))
                )
                self.calling.pop()
        if sign in _REORDERING:
            members = list(map(self._member, values if sign in "|&" else values[:1]))
            if sign == "sorted":
                self.compared.append((members[0], None))
            return Members(members[0])
        return Mixed(_levels(*values[sign == "if" :])) if sign in (*_PASSING, "if") else None


def _shift(node: Apply) -> int | None:
    match node:
        case Apply("+" | "-" as sign, (_, Constant(int() as step))):
            return step if sign == "+" else -step
    return None
