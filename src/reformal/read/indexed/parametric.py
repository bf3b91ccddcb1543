"""A source of models, one for each data: its translation, and the way to the real library's."""

from __future__ import annotations

import ast
import os
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from reformal.deadline import Deadline
from reformal.errors import InputError
from reformal.model.indexed.data import entries, fill, from_json, size_parameters, to_json
from reformal.model.indexed.form import Data, Formulation, Schema
from reformal.model.indexed.values import NUMBERS, TooLarge, Undefined
from reformal.model.model import Model
from reformal.read import live
from reformal.read.indexed import effects, pyomo
from reformal.read.indexed.declared import declared_parameters
from reformal.read.indexed.documents import read_object
from reformal.read.indexed.functions import FunctionReader, Inference
from reformal.read.indexed.translate import Untranslated, parsed
from reformal.read.scripts.batch import Failure, build_each
from reformal.read.scripts.program import PARAMETERS, Program, is_code, is_generated, locate
from reformal.read.scripts.running import read_data

__all__ = ["Failure", "Parametric", "Untranslated", "load_parametric"]

Builder = Callable[[list[dict[str, Any]], Deadline], list[Model | Failure]]
DEEPEST_DATA = 12
_NEEDS_DATA = (
    "this model takes no data; name a function (script.py:build), a FormulationBench folder,"
    " or a Pyomo model with mutable parameters"
)


@dataclass(frozen=True)
class Parametric:
    label: str
    schema: Schema
    formulation: Formulation | None
    untranslated: Untranslated | None
    sample: Data | None
    notes: Sequence[str]
    builder: Builder
    inference: Inference | None = None  # for a function

    def build(
        self, instances: Sequence[Data], deadline: Deadline | None = None
    ) -> list[Model | Failure]:
        """Raises `OutOfTime` if the code does not finish them all."""
        values = [to_json(self.schema, data) for data in instances]
        return self.builder(values, deadline or Deadline()) if values else []


def load_parametric(
    source: object,
    deadline: Deadline | None = None,
    *,
    data: Any = None,
    python: str | None = None,
    like: Parametric | None = None,
    wide: Collection[tuple[str, int]] = (),
) -> Parametric:
    """`like` is the other model, whose shapes guide those of arguments of the same name.

    `wide` has arguments, each with the depth at which no size or type is to be inferred.
    """
    deadline = deadline or Deadline()
    values = read_data(data, deadline) or {}
    if _depth(values) > DEEPEST_DATA:
        name = os.fspath(data) if isinstance(data, str | os.PathLike) else None
        raise InputError(f"the data is nested more than {DEEPEST_DATA} deep", name)
    if not isinstance(source, str | os.PathLike):
        if live.adapter_for(source) != "pyomo":
            raise InputError(_NEEDS_DATA, "a live model")
        return _of_pyomo(pyomo.read_live(source), values)
    path = os.fsdecode(source)
    if not is_code(path):
        raise InputError(_NEEDS_DATA, path)
    deadline.step = f"translating {path}"
    program = locate(path, deadline)
    module = parsed(program.code, program.label)
    function = _function(program, module)
    takes_data = function and (is_generated(program) or effects.arguments(function))
    if _imports(module, "pyomo") and (not takes_data or values):
        given = replace(program, data=values if takes_data else None)
        if (
            read := pyomo.read_script(given, python, deadline)
        ).formulation.schema.parameters or not takes_data:
            return _of_pyomo(read, values)
    if function is None or not takes_data:
        raise InputError(_NEEDS_DATA, path)
    return _of_function(program, module, function, values, python, like, wide, deadline)


def _depth(value: Any) -> int:
    level, depth = [value], 0
    while level := [
        part
        for one in level
        if isinstance(one, list | dict)
        for part in (one.values() if isinstance(one, dict) else one)
    ]:
        depth += 1
    return depth


def _imports(module: ast.Module, package: str) -> bool:
    names = [one.module or "" for one in ast.walk(module) if isinstance(one, ast.ImportFrom)]
    names += [one.name for one in ast.walk(module) if isinstance(one, ast.alias)]
    return any(name.split(".")[0] == package for name in names)


def _function(program: Program, module: ast.Module) -> ast.FunctionDef | None:
    """The function named, or else the only one that the file does not call itself."""
    functions = {one.name: one for one in module.body if isinstance(one, ast.FunctionDef)}
    if program.name or is_generated(program):
        return functions.get(program.name or "main")
    used = {one.id for one in ast.walk(module) if isinstance(one, ast.Name)}
    unused = [one for name, one in functions.items() if name not in used]
    return unused[0] if len(unused) == 1 else None


def _sample(schema: Schema, *candidates: Mapping[str, Any]) -> Data | None:
    for values in candidates:
        data = from_json(schema, values)
        if all(one.name in data or one.implied for one in schema.parameters):
            for name, value in data.items():
                for index, entry in entries(value):
                    if type(entry) not in NUMBERS:
                        place = name + "".join(f"[{position}]" for position in index)
                        raise InputError(
                            f"{place} in the data must be a finite number, not {entry}"
                        )
            return data
    return None


def _of_pyomo(read: pyomo.Read, values: Mapping[str, Any]) -> Parametric:
    formulation, schema = read.formulation, read.formulation.schema
    if not schema.parameters:
        cause = "the model has no mutable parameters; declare them with Param(mutable=True)"
        raise InputError(cause, formulation.source)
    sample = _sample(schema, {**read.values, **values})
    translated = None if read.untranslated else formulation
    return Parametric(
        formulation.source, schema, translated, read.untranslated, sample, read.notes, read.builder
    )


def _hints(like: Parametric | None) -> dict[str, Any]:
    """Data of the other model's shapes. Its sizes all differ, so none is taken for another."""
    if like is None:
        return {}
    sizes, numbers = size_parameters(like.schema), count(2)
    with suppress(Undefined, TooLarge):
        made = fill(like.schema, lambda one, _: next(numbers) if one.name in sizes else 1)
        return to_json(like.schema, made)
    return {}


def _of_function(
    program: Program,
    module: ast.Module,
    function: ast.FunctionDef,
    values: dict[str, Any],
    python: str | None,
    like: Parametric | None,
    wide: Collection[tuple[str, int]],
    deadline: Deadline,
) -> Parametric:
    generated, folder = is_generated(program), os.path.dirname(program.path)
    own, declared = {}, None
    if generated and os.path.isfile(path := os.path.join(folder, PARAMETERS)):
        own = read_object(path, deadline)
    if generated and os.path.isfile(path := os.path.join(folder, "formulation.json")):
        declared = declared_parameters(path, deadline)
    if not generated:
        program = replace(program, name=function.name)
    label = program.label if generated else f"{program.label}:{function.name}"
    reader = FunctionReader(module, function, generated, folder, deadline)
    reader.hints = {} if declared else _hints(like)
    reader.kept_by_other = like.inference.kept if like and like.inference else ()
    reader.wide = wide
    formulation, untranslated, notes, fixed, inference = reader.translate(
        program.label, declared, values | own
    )
    if program.turn:
        untranslated = Untranslated(function.lineno, "a solve is chosen by its turn")
    if not formulation.schema.parameters:
        raise InputError(_NEEDS_DATA, label)

    def build(instances: list[dict[str, Any]], limit: Deadline) -> list[Model | Failure]:
        whole = [{**fixed, **one} for one in instances]
        return build_each(program, whole, python, limit, isolated=untranslated is not None)

    schema, translated = formulation.schema, None if untranslated else formulation
    flags = {name: int(one) for name, one in values.items() if isinstance(one, bool)}
    sample = _sample(schema, values | flags if schema.inferred else values, own)
    needed = [one.name for one in schema.parameters if not one.implied and not one.default]
    if values and (lacking := [name for name in needed if name not in values]):
        notes.append(f"--data lacks {', '.join(lacking)}, so it is not an instance of {label}")
    return Parametric(
        label,
        schema,
        translated,
        untranslated,
        sample,
        [*program.notes, *notes],
        build,
        inference,
    )
