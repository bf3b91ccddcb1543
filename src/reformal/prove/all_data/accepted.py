"""Whether inferred shapes and types stand for all the data that the code accepts, at every size.

Real data may have longer lists than its shapes say, and fractions where an integer was inferred.
Such data builds the same models as some data of those shapes, if no list is read past its size or
from its end, and if each such number is a position wherever it also counts as a quantity. Z3 must
show that, from A's assumptions and from the code not raising.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection as Container
from dataclasses import replace
from typing import Any, NamedTuple

from reformal.certificate.statement import Side
from reformal.deadline import Deadline
from reformal.maps.families.indices import pinned
from reformal.model.indexed.expressions import (
    Apply,
    Clause,
    Constant,
    Entry,
    Expression,
    Fold,
    For,
    Name,
    Variable,
    When,
    free_names,
)
from reformal.model.indexed.form import Family, Formulation, ParameterMap, Schema
from reformal.prove.all_data.passes import Collection, Part, Term, every
from reformal.prove.all_data.sketch import Names, Sketch
from reformal.prove.all_data.solver import Solver


class Gap(NamedTuple):
    """An axis of a parameter of A, or after the last axis its type, which one side sees beyond."""

    name: str
    depth: int
    side: Side


def gaps(
    a: Formulation,
    guessed: Container[str],
    b: Formulation | None,
    parameter_map: ParameterMap,
    deadline: Deadline,
) -> list[Gap]:
    """The models must be as written, with no size in place of a `len`. `guessed` are integers."""
    audit = _Audit(a.schema, guessed, deadline)
    try:
        audit.both(a, b, parameter_map)
    except RecursionError:
        return [Gap(one.name, 0, "b") for one in a.schema.parameters]
    if not audit.goals:
        return []
    solver = Solver(deadline)
    solver.solver.from_string("\n".join([*audit.functions.values(), *audit.facts]))
    return [gap for gap, goals in audit.goals.items() if not all(map(solver.shows, goals))]


class _Audit(Sketch):
    def __init__(self, schema: Schema, guessed: Container[str], deadline: Deadline) -> None:
        super().__init__(deadline)
        self.stated = {one.name: one for one in schema.parameters}
        self.numbers = {name: number for number, name in enumerate(self.stated)}
        self.guessed = guessed
        self.side: Side = "a"
        self.facts: dict[str, None] = {}
        self.goals: defaultdict[Gap, dict[str, None]] = defaultdict(dict)
        self.top: dict[str, Any] = {}
        self.limited: set[str] = set()  # within limits there are more fractions than integers
        self.ranged: dict[str, Family] = {}  # the families whose indices are positions

    def both(self, a: Formulation, b: Formulation | None, parameter_map: ParameterMap) -> None:
        names = self._model(a, self._parameters())
        with self.inside(quiet=True):
            for one in parameter_map.derived:
                names[one.name] = self.value(one.value, names)
            theirs = {one.name: self.value(one.value, names) for one in parameter_map.definitions}
        if b is not None:
            self.side = "b"
            self._model(b, theirs)

    def _parameters(self) -> dict[str, Any]:
        for name, one in self.stated.items():
            if not one.implied:
                self.top[name] = self._leaf(Part(name))
        with self.inside(quiet=True):
            implied = {
                n: self.value(p.implied, self.top) for n, p in self.stated.items() if p.implied
            }
        self.top |= implied
        for name, one in self.stated.items():
            with self.inside():
                part = Part(name)
                for axis in () if one.implied else one.shape:
                    self.know(f"(<= 0 {self._length(part)})")
                    if isinstance(axis.size, Apply):
                        self.require(part, f"(<= 0 {self._size(part)})")
                    else:
                        self.know(f"(<= 0 {self._size(part)})")
                    part = Part(name, (*part.index, self.loop(self._length(part))))
        return dict(self.top)

    def _model(self, model: Formulation, names: dict[str, Any]) -> dict[str, Any]:
        for definition in model.schema.derived:
            names[definition.name] = self.value(definition.value, names)
        for assumption in model.schema.assumptions:
            self._assume(assumption.condition, names)
        self.ranged = {one.name: one for one in model.families if _is_ranged(one, model.schema)}
        for family in model.families:
            with self.inside():
                inner = self.enter(family.clauses, names)
                self.consume(tuple(self.value(one, inner) for one in family.index), "name")
                for bound in filter(None, (family.lower, family.upper)):
                    self.number(bound, inner)
        parts: list[tuple[tuple[Clause, ...], tuple[Expression | None, ...]]]
        parts = [(one.clauses, (one.variable, one.value)) for one in model.changes]
        for row in model.rows:
            parts.append((row.clauses, (row.left, row.right, row.indicator and row.indicator[0])))
        for clauses, nodes in [*parts, ((), (model.objective.value,))]:
            with self.inside():
                inner = self.enter(clauses, names)
                for node in filter(None, nodes):
                    self.number(node, inner)
        return names

    def know(self, truth: str) -> None:
        if self.certain and not self.quiet:
            self.facts[f"(assert {self.closed(truth)})"] = None

    def require(self, part: Part, truth: str) -> None:
        if not self.quiet:
            self.goals[Gap(part.name, len(part.index), self.side)][self.closed(truth)] = None

    def _assume(self, condition: Expression, names: Names) -> None:
        """B may read what it likes in an assumption that follows from A's."""
        if self.side == "a":
            self._state(condition, names)
            return
        goals, self.goals = self.goals, defaultdict(dict)
        with self.inside(certain=False):
            truth = self.truth(condition, names)
        for gap, own in self.goals.items():
            goals[gap][f"(or {truth} {every(list(own))})"] = None
        self.goals = goals

    def _state(self, condition: Expression, names: Names) -> None:
        """Some assumptions still hold once lists are cut short and fractions are rounded."""
        match condition:
            case Apply("and", parts):
                for part in parts:
                    self._state(part, names)
                return
            case Fold("all", (For(_, domain) as loop, *rest), body):
                of_table = isinstance(domain, Apply) and domain.operator in (".values", ".items")
                with self.inside():
                    inner = domain.operands[0] if of_table else domain  # type: ignore[union-attr]
                    quiet, self.quiet = self.quiet, isinstance(self.value(inner, names), Part)
                    names, self.quiet = self.enter([loop], names), quiet
                    self._state(Fold("all", tuple(rest), body), names)
                return
            case Fold("all", (When() as guard, *rest), body):
                with self.inside():
                    self._state(Fold("all", tuple(rest), body), self.enter([guard], names))
                return
            case Fold("all", (), body):
                self._state(body, names)
                return
            case Apply("==", (Apply("len" | "floor"), other) | (other, Apply("len" | "floor"))):
                self.number(other, names, "whole")
            case Apply("in", (member, Apply("tuple" | "list" | "set", (Constant(0), Constant(1))))):
                self.number(member, names, "whole")
            case Apply("<" | "<=" | ">=" | ">" as sign, sides) if all(map(self._is_whole, sides)):
                self.know(f"({sign} {' '.join(self.number(x, names, 'limited') for x in sides)})")
                return
        self.know(self.truth(condition, names))

    def truth(self, node: Expression, names: Names) -> str:
        match node:
            case Apply("==", (Apply("to_set" | ".keys"), Apply("to_set" | ".keys")) as sides):
                parts = [self.value(_keyed(one), names) for one in sides]
                if all(isinstance(x, Part) and not x.index and self._has_labels(x) for x in parts):
                    lengths = [str(self.collection(one, False).length) for one in parts]
                    same = self.function("_".join(["same", *sorted(lengths)]), (), "Bool")
                    return f"(and {same} (= {' '.join(lengths)}))"
        return super().truth(node, names)

    def _has_labels(self, part: Part) -> bool:
        return self._is_table(part) or self.stated[part.name].kind == "label"

    def _is_whole(self, node: Expression) -> bool:
        """As far as a glance shows. An index is taken to be whole."""
        match node:
            case Constant(value):
                return isinstance(value, int)
            case Name(name) | Entry(Name(name)) | Entry(Entry(Name(name))):
                return name not in self.stated or self.stated[name].kind == "integer"
        return isinstance(node, Apply) and node.operator in ("+", "-", "len")

    def _of(self, word: str, part: Part, sort: str) -> str:
        name = f"{word}{self.numbers[part.name]}_{len(part.index)}"
        return self.function(name, part.index, sort)

    def _length(self, part: Part) -> str:
        """In the real data."""
        return self._of("length", part, "Int")

    def _size(self, part: Part) -> str:
        shape = self.stated[part.name].shape
        size = shape[len(part.index)].size
        if isinstance(size, Entry) and self._is_own(part, size.base):
            return self._length(part)
        above = {axis.index: Term(place) for axis, place in zip(shape, part.index, strict=False)}
        with self.inside(quiet=True):
            return self.number(size, self.top | above)

    def _is_own(self, part: Part, node: Expression | None) -> bool:
        """Whether these lengths or keys are read off the parameter itself."""
        return isinstance(node, Name) and free_names(self.stated[node.name].implied) == {part.name}

    def _leaf(self, part: Part) -> Part | Term:
        parameter = self.stated[part.name]
        if len(part.index) < len(parameter.shape):
            return part
        text = self._of("entry", part, "Real" if parameter.kind == "continuous" else "Int")
        return Term(text, (part,) if part.name in self.guessed else ())

    def _is_table(self, part: Part) -> bool:
        return self.stated[part.name].shape[len(part.index)].keys is not None

    def used(self, term: Term, how: str) -> None:
        for source in term.sources:
            if how == "position" or (how == "whole" and term.plain):
                self.know(self._of("whole", source, "Bool"))
            elif how == "limited" and term.plain:
                self.limited.add(source.name)
            elif how == "quantity" or not term.plain or source.name in self.limited:
                self.require(source, self._of("whole", source, "Bool"))

    def subscripted(self, part: Part, index: Any) -> Any:
        place = self.consume(index, "name" if self._is_table(part) else "position")
        if not self._is_table(part):
            size, length = self._size(part), self._length(part)
            self.know(f"(< {place} {length})")
            # That B does not raise within the sizes is part of the proof itself.
            below = f"(< {place} {size})" if self.side == "a" else "true"
            self.require(part, f"(or (= {length} {size}) (and (<= 0 {place}) {below}))")
        return self._leaf(replace(part, index=(*part.index, place)))

    def opened(self, part: Part, method: str, ordered: bool = True) -> Collection:
        length = self._length(part)
        self.require(part, f"(= {length} {self._size(part)})")
        if not self._is_table(part):
            return self.listing(length, lambda i: self._leaf(Part(part.name, (*part.index, i))))
        if ordered and not self._is_own(part, self.stated[part.name].shape[len(part.index)].keys):
            self.require(part, "false")  # Its keys need not come in the order of the other's.

        def member() -> Any:
            key = self._of("key", Part(part.name, (*part.index, self.loop(length))), "Int")
            value = self._leaf(Part(part.name, (*part.index, key)))
            return {".keys": Term(key), ".values": value}.get(method, (Term(key), value))

        return Collection(member, length)

    def unpacked(self, part: Part, count: int) -> tuple[Any, ...]:
        self.know(f"(= {self._length(part)} {count})")
        return tuple(self.subscripted(part, Term(str(place))) for place in range(count))

    def variable(self, node: Variable, names: Names) -> None:
        index, family = tuple(self.value(one, names) for one in node.index), None
        if any(isinstance(one, Term) and one.sources for one in index):
            family = self.ranged.get(node.family)
        self.consume(index, "name")
        if family is not None and len(family.index) == len(index):
            for one in index:
                self.consume(one, "whole")
            for clause in (
                () if family.wraps else pinned(family.clauses, family.index, node.index).clauses
            ):
                if isinstance(clause, For):
                    break
                with self.inside(quiet=True):
                    truth = self.truth(clause.condition, names)
                self.know(truth)


def _keyed(node: Expression) -> Expression:
    while isinstance(node, Apply) and node.operator in ("to_set", ".keys"):
        node = node.operands[0]
    return node


def _is_ranged(family: Family, schema: Schema) -> bool:
    derived: dict[Expression, Expression] = {Name(one.name): one.value for one in schema.derived}
    domains = (derived.get(x.domain, x.domain) for x in family.clauses if isinstance(x, For))
    ranges = all(isinstance(one, Apply) and one.operator == "range" for one in domains)
    return ranges and all(isinstance(one, Name) for one in family.index)
