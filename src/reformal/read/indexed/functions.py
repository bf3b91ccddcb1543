"""Translate a function whose arguments, or whose data file, are the data."""

from __future__ import annotations

import ast
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from typing import Any, NamedTuple, cast

from reformal.deadline import Deadline
from reformal.errors import InputError
from reformal.model.indexed.expressions import (
    Apply,
    Constant,
    Entry,
    Expression,
    Fold,
    For,
    Name,
    element_of,
    rewritten,
    substituted,
)
from reformal.model.indexed.flatten import by_position
from reformal.model.indexed.form import Axis, Definition, Formulation, Parameter, ParameterKind
from reformal.model.indexed.text import show
from reformal.read.indexed import effects, switches
from reformal.read.indexed.gleaning import Gleaner
from reformal.read.indexed.iterators import unlike_a_list
from reformal.read.indexed.shapes import Shapes, values_at
from reformal.read.indexed.things import DATA, Special, Thing, Untranslatable
from reformal.read.indexed.translate import Translator, Untranslated
from reformal.read.indexed.usage import Level, Usage
from reformal.read.scripts.child.pairs import paired
from reformal.read.scripts.child.tuples import tupled

_ROUNDS = 4
_PARTS = "uvwpqr"
_BUILDING = ("addVar", "addConstr", "addLConstr", "addQConstr", "addGenConstr", "setObjective")
_KINDS: dict[str, ParameterKind] = {"int": "integer", "bool": "binary", "str": "label"}
_LISTS, _TABLES = ("list", "sequence", "tuple", "iterable"), ("dict", "mapping")


class Inference(NamedTuple):
    """What it takes to tell whether the inferred shapes and types leave data out."""

    written: Formulation  # with each `len` and each loop over a list as the code has it
    integers: frozenset[str]  # the parameters that no annotation makes so
    kept: frozenset[str]  # the arguments that are read for one value only


class Translation(NamedTuple):
    formulation: Formulation  # only its schema counts, if there is something untranslated
    untranslated: Untranslated | None
    notes: list[str]
    fixed: dict[str, Any]  # arguments that the data gives, and that are not numbers
    inference: Inference


def _is_regular(level: list[Any]) -> bool:
    kinds = {type(one) if isinstance(one, list | dict) else None for one in level}
    return len(kinds) <= 1 and (not level or _is_regular(values_at(level, 2)))


def _annotated(name: str, line: int, node: ast.expr | None) -> Parameter:
    """The axes here say only how many there are, and which are dictionaries."""
    axes: list[Axis] = []
    while True:
        head = node.value if isinstance(node, ast.Subscript) else node
        word = str(getattr(head, "id", getattr(head, "attr", ""))).lower()
        if word not in (*_LISTS, *_TABLES):
            return Parameter(name, _KINDS.get(word, "continuous"), tuple(axes), line)
        axes.append(Axis("", Constant(0), Constant(0) if word in _TABLES else None))
        node = node.slice if isinstance(node, ast.Subscript) else None
        if isinstance(node, ast.Tuple) and node.elts:
            if word in _TABLES and getattr(node.elts[0], "id", "") != "str":
                return Parameter(name, "continuous", (), line)
            node = node.elts[-1 if word in _TABLES else 0]


class FunctionReader:
    """With `data_file`, the function reads its data by `json.load`, as FormulationBench's does."""

    def __init__(
        self,
        module: ast.Module,
        function: ast.FunctionDef,
        data_file: bool,
        folder: str,
        deadline: Deadline,
    ) -> None:
        self.module, self.function, self.data_file = module, function, data_file
        self.folder, self.deadline, self.tupled = folder, deadline, tupled(function)
        self.arguments: dict[str, Thing] = {}
        self.stated: dict[str, Parameter] = {}
        self.notes: list[str] = []
        self.fixed: dict[str, Any] = {}
        self.hints: Mapping[str, Any] = {}  # like sample data, but less certain
        self.kept_by_other: Collection[str] = ()
        self.wide: Collection[tuple[str, int]] = ()  # as for `Shapes`
        self.keyed = {} if data_file else paired(module, function)
        self.widths: dict[str, int] = {}  # of the arguments that are lists of tuples
        self.doubt: str | None = None

    def translate(
        self, source: str, declared: Sequence[Parameter] | None, sample: Mapping[str, Any]
    ) -> Translation:
        self._read_arguments(sample)
        self._read_widths(sample)
        for name in self.stated.keys() & sample.keys() if declared is None else ():
            if not _is_regular([sample[name]]):
                cause = f"the data for `{name}` mixes numbers, lists and objects at one level"
                raise InputError(f"{cause}; give each kind an argument of its own", source)
            members = sample[name] if isinstance(sample[name], list) else []
            if {isinstance(one, str) for one in members} == {True, False}:
                raise InputError(f"the data for `{name}` has text among its numbers", source)
        parameters, doubt = (declared, None) if declared is not None else self._inferred(sample)
        translator = self._run(Translator(parameters, self.deadline, self.folder))
        formulation = rewritten(translator.formulation(source), self._nested)
        whole = {one.name for one in parameters if one.kind == "integer"}
        plain = {name for name, one in self.stated.items() if one.kind == "continuous"}
        kept = self.arguments.keys() - self.stated.keys()
        inference = Inference(formulation, frozenset(whole & plain), frozenset(kept))
        schema = replace(formulation.schema, parameters=(), inferred=declared is None)
        formulation = by_position(replace(formulation, schema=schema), parameters, translator.taken)
        formulation = _with_parameters(formulation, tuple(parameters))
        untranslated = translator.untranslated
        if not translator.has_model:
            cause = "the function makes no gurobipy model of its own"
            untranslated = untranslated or Untranslated(self.function.lineno, cause)
        if use := next(filter(None, map(unlike_a_list, self._functions())), None):
            cause = f"the iterator `{use.id}` may be spent or out of date here; make it a list"
            untranslated = untranslated or Untranslated(use.lineno, cause)
        doubt = doubt or self.doubt or self._pair_doubt(parameters)
        if self.function.decorator_list:
            doubt = "the function has a decorator"
        if doubt:
            untranslated = untranslated or Untranslated(self.function.lineno, doubt)
        if line := _changed_after(self.function, translator.solved_at):
            self.notes.append(
                f"the model is taken at its first solve, so line {line} is no part of it"
            )
        if declared is None:
            stated = [one for one in formulation.schema.parameters if not one.implied]
            listed = "; ".join(show(one).removeprefix("given ") for one in stated)
            self.notes.append(f"the data of {source} was inferred from its code: {listed}")
        return Translation(formulation, untranslated, self.notes, self.fixed, inference)

    def _pair_doubt(self, parameters: Sequence[Parameter]) -> str | None:
        for one in parameters:
            if one.default and one.name in self.kept_by_other:
                return f"the other model is read for only one value of the argument `{one.name}`"
            listed = len(one.shape) == 2 and not any(axis.keys for axis in one.shape)
            bound = one.name in self.widths and one.name in self.arguments
            if listed and one.name in self.keyed.keys() - self.tupled and not bound:
                return f"the members of `{one.name}` are tuples whose form cannot be followed"
        return None

    def _read_widths(self, sample: Mapping[str, Any]) -> None:
        for name in (self.keyed.keys() & self.stated.keys()) - self.tupled:
            width, value = self.keyed[name], sample.get(name, self.hints.get(name))
            if value and (name in sample or not width):
                members = value if isinstance(value, list) else [None]
                widths = {len(one) if isinstance(one, list) else 0 for one in members}
                width = widths.pop() if len(widths) == 1 else 0
            if 1 < width <= len(_PARTS):
                self.widths[name] = width

    def _functions(self) -> list[ast.FunctionDef]:
        """This one, and those of the file that it reaches."""
        others = {one.name: one for one in self.module.body if isinstance(one, ast.FunctionDef)}
        found = [self.function]
        for function in found:
            called = {one.id for one in ast.walk(function) if isinstance(one, ast.Name)}
            found += [others.pop(name) for name in sorted(called & others.keys())]
        return found

    def _read_arguments(self, sample: Mapping[str, Any]) -> None:
        given, defaults = effects.arguments(self.function), effects.defaults(self.function)
        if self.data_file:
            self.arguments = {one.arg: Special("file") for one in given}
            self._read_keys("data")
            return
        needed = [one.arg for one in given if one.arg not in defaults]
        if len(needed) == 1 and needed[0] not in sample and self._read_keys(needed[0]):
            self.arguments[needed[0]] = DATA
        outside = Translator((), self.deadline, self.folder)
        outside.read_module(self.module)
        for one in (one for one in given if one.arg not in self.arguments):
            name, default = one.arg, None
            with suppress(Untranslatable):
                default = outside.data(defaults[name]) if name in defaults else None
            default = default and substituted(default, {d.name: d.value for d in outside.derived})
            value = Constant(sample[name]) if name in sample else default
            is_switch = isinstance(value, Constant) and isinstance(value.value, bool | str | None)
            matters = switches.matters(name, self.function)
            if (
                (matters or not switches.is_read(name, self.function))
                and isinstance(default, Constant)
                and isinstance(default.value, bool)
                and sample.get(name, 0) in (0, 1)
                and switches.is_like_a_number(name, self.function)
            ):
                self.arguments[name] = Name(name)
                number = Constant(int(default == Constant(True)))
                self.stated[name] = Parameter(name, "binary", (), one.lineno, default=number)
            elif name in defaults and is_switch and value:
                if matters:
                    self.doubt = f"only the value {show(value)} of the argument `{name}` is covered"
                self.arguments[name] = value
                self.fixed.update({name: sample[name]} if name in sample else {})
                self.notes.append(f"the argument `{name}` is kept at {show(value)}")
            else:
                self.arguments[name] = Name(name)
                self.stated[name] = replace(
                    _annotated(name, one.lineno, one.annotation), default=default
                )

    def _read_keys(self, name: str) -> bool:
        """Take the keys as parameters, if this name is only ever read as `name["key"]`."""
        nodes = list(ast.walk(self.function))
        uses = [one for one in nodes if isinstance(one, ast.Name) and one.id == name]
        keys = [
            (one.slice.value, one.lineno)
            for one in nodes
            if isinstance(one, ast.Subscript) and one.value in uses
            if isinstance(one.slice, ast.Constant) and isinstance(one.slice.value, str)
        ]
        if not self.data_file and (not keys or len(keys) < len(uses)):
            return False
        for key, line in sorted(keys, key=lambda pair: pair[1]):
            self.stated.setdefault(key, Parameter(key, "continuous", (), line))
        return True

    def _run(self, translator: Translator) -> Translator:
        translator.tupled = self.tupled
        translator.read_module(self.module)
        arguments = dict(self.arguments)
        for name in sorted(self.widths.keys() & arguments.keys()):
            target = translator.fresh(tuple(_PARTS[: self.widths[name]]))
            arguments[name] = Fold("list", (For(target, Name(name)),), element_of(target))
        translator.read_function(self.function.body, arguments, self.data_file)
        return translator

    def _inferred(self, sample: Mapping[str, Any]) -> tuple[Sequence[Parameter], str | None]:
        """What `addVars(items)` means depends on the shapes, so the two are refined in turn."""
        parameters: Sequence[Parameter] = list(self.stated.values())
        tables: set[Level] = set()
        for turn in range(_ROUNDS):
            gleaner = Gleaner(
                [one for one in parameters if not one.implied], self.deadline, self.folder
            )
            self._run(gleaner)
            usage, before = Usage(self.stated, tables), (parameters, set(tables))
            for name, width in self.widths.items():
                usage.axes[Level(name, 0)].measured = True
                usage.axes[Level(name, 1)].width = width
            gleaner.report(usage)
            # The other model may give the same name to something else, which shows from turn 1.
            fitting = {
                name: value
                for name, value in self.hints.items()
                if not any(
                    isinstance(part, list | dict)
                    for level in usage.numeric
                    if level.name == name and turn
                    for part in values_at(value, level.depth)
                )
            }
            taken = gleaner.taken | gleaner.indices
            shapes = Shapes(usage, self.stated, {**fitting, **sample}, taken, self.wide)
            tables |= shapes.tables()
            parameters = shapes.parameters()
            if turn and before == (parameters, tables):
                break
        return parameters, shapes.doubt

    def _nested(self, node: Any) -> Any:
        match node:
            case Entry(Name(name) as table, Apply("tuple", parts)) if name in self.tupled:
                return reduce(Entry, parts, cast(Expression, table))
        return node


def _changed_after(function: ast.FunctionDef, solved_at: int | None) -> int | None:
    """The first line after the solve that adds to the model."""
    if solved_at is None or solved_at < function.lineno:
        return None
    lines = (
        one.lineno
        for one in ast.walk(function)
        if isinstance(one, ast.Attribute) and one.attr.startswith(_BUILDING)
    )
    return min((line for line in lines if line > solved_at), default=None)


def _with_parameters(formulation: Formulation, parameters: tuple[Parameter, ...]) -> Formulation:
    """After `n = len(weights)`, the length takes the user's name for it."""
    implied = {Name(one.name) for one in parameters if one.implied}
    schema, names = formulation.schema, dict[str, Expression]()
    derived: list[Definition] = []
    for one in schema.derived:
        if isinstance(one.value, Name) and one.value in implied and one.value.name not in names:
            names[one.value.name] = Name(one.name)
        else:
            derived.append(one)
    renamed = tuple(
        replace(one, name=show(names.get(one.name, Name(one.name)))) for one in parameters
    )
    schema = replace(schema, parameters=renamed, derived=tuple(derived))
    return substituted(replace(formulation, schema=schema), names)
