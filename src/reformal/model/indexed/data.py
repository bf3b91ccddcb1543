"""Data for a schema: making it, checking it, and mapping it to another schema's."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from gmpy2 import mpq

from reformal.deadline import Deadline
from reformal.model.indexed.evaluate import Evaluator, at_line
from reformal.model.indexed.expressions import free_names
from reformal.model.indexed.form import Assumption, Axis, Data, Parameter, ParameterMap, Schema
from reformal.model.indexed.values import (
    NUMBERS,
    Condition,
    Members,
    Scope,
    Symbols,
    TooLarge,
    Undefined,
    Unordered,
    exact,
)

Index = tuple[Any, ...]


class Violation(NamedTuple):
    text: str
    line: int
    assumption: Assumption | None = None  # None for a type or a shape


def size_parameters(schema: Schema) -> set[str]:
    sizes = tuple(axis.size for one in schema.parameters for axis in one.shape)
    return free_names(sizes) & {one.name for one in schema.parameters}


def _places(evaluator: Evaluator, axis: Axis, scope: Scope) -> Sequence[Any]:
    if axis.keys is None:
        if (size := evaluator.whole(evaluator.value(axis.size, scope))) < 0:
            raise Undefined("a size is negative")
        return evaluator.items(range(size))
    return [evaluator.settled(key) for key in evaluator.items(evaluator.value(axis.keys, scope))]


def fill(
    schema: Schema, entry: Callable[[Parameter, Index], Any], symbols: Symbols | None = None
) -> Data:
    """An index holds positions, also on an axis that has keys."""
    evaluator = Evaluator({}, symbols=symbols)

    def made(parameter: Parameter, index: Index, scope: Scope) -> Any:
        if len(index) == len(parameter.shape):
            if parameter.among is not None:
                labels = evaluator.value(parameter.among, evaluator.top)
                return evaluator.entry(labels, sum(index) % max(len(labels), 1))
            if parameter.kind == "label":
                return parameter.name.removeprefix("keys_") + "_".join(map(str, index))
            value = entry(parameter, index)
            return exact(value) if type(value) in NUMBERS else value
        axis, inner, parts = parameter.shape[len(index)], scope.nested(), {}
        for position, place in enumerate(_places(evaluator, axis, scope)):
            inner[axis.index] = place
            parts[place] = made(parameter, (*index, position), inner)
        return list(parts.values()) if axis.keys is None else parts

    for parameter in schema.parameters:
        evaluator.known[parameter.name] = made(parameter, (), evaluator.top)
    return evaluator.known


def entries(value: Any, index: Index = ()) -> Iterator[tuple[Index, Any]]:
    """An index holds positions, as for `fill`. Labels are left out."""
    if isinstance(value, list | dict):
        for position, part in enumerate(value.values() if isinstance(value, dict) else value):
            yield from entries(part, (*index, position))
    elif not isinstance(value, str):
        yield index, value


def _converted(value: Any, number: Callable[[Any], Any]) -> Any:
    if isinstance(value, Mapping):
        return {key: _converted(part, number) for key, part in value.items()}
    if isinstance(value, list | tuple | range | Members | Unordered):
        return [_converted(part, number) for part in value]
    is_number = type(value) in NUMBERS or (isinstance(value, float) and math.isfinite(value))
    return number(value) if is_number else value


def from_json(schema: Schema, values: Mapping[str, Any]) -> Data:
    """Values that are no parameter's are dropped. `violation` says if the rest is in order."""
    stated = [one.name for one in schema.parameters if one.implied is None]
    return _completed(schema, {n: _converted(values[n], exact) for n in stated if n in values})


def _completed(schema: Schema, data: Data) -> Data:
    evaluator = Evaluator(data)
    for one in sorted(schema.parameters, key=lambda one: one.implied is not None):
        if (value := one.implied or one.default) and one.name not in data:
            with suppress(Undefined, TooLarge), at_line(one.line):
                evaluator.known[one.name] = evaluator.value(value, evaluator.top)
    return evaluator.known


def to_json(schema: Schema, data: Data) -> dict[str, Any]:
    def plain(number: int | mpq) -> int | float:
        return int(number) if number.denominator == 1 else float(number)

    stated = [one.name for one in schema.parameters if one.implied is None]
    return {name: _converted(data[name], plain) for name in stated}


def _misfit(evaluator: Evaluator, one: Parameter, index: Index, value: Any, scope: Scope) -> str:
    name = one.name + "".join(f"[{place!r}]" for place in index)
    if len(index) == len(one.shape):
        if one.kind == "label":
            return "" if isinstance(value, str) else f"{name} must be a string"
        if type(value) not in NUMBERS:
            return f"{name} must be a number"
        if one.kind == "binary" and value not in (0, 1):
            return f"{name} must be 0 or 1"
        whole = one.kind == "continuous" or value.denominator == 1
        return "" if whole else f"{name} must be an integer"
    axis, inner = one.shape[len(index)], scope.nested()
    places = _places(evaluator, axis, scope)
    if axis.keys is None and (not isinstance(value, list) or len(value) != len(places)):
        return f"{name} must be a list of {len(places)}"
    if axis.keys is not None and (not isinstance(value, dict) or value.keys() != set(places)):
        return f"{name} must have the keys {', '.join(map(str, places))}"
    for place in places:
        inner[axis.index] = place
        if text := _misfit(evaluator, one, (*index, place), value[place], inner):
            return text
    if one.kind == "label" and not one.among and len(set(value)) < len(value):
        return f"{name} must not repeat a name"
    return ""


def violation(schema: Schema, data: Data, deadline: Deadline | None = None) -> Violation | None:
    evaluator = Evaluator(data, schema.derived, deadline=deadline)
    for one in sorted(schema.parameters, key=lambda one: one.implied is not None):
        if one.name not in data:
            return Violation(f"{one.name} has no value", one.line)
    for one in schema.parameters:
        try:
            with at_line(one.line):
                text = _misfit(evaluator, one, (), data[one.name], evaluator.top)
        except Undefined as error:
            text = f"the shape of {one.name} is undefined: {error.cause}"
        if text:
            return Violation(text, one.line)
    for assumption, truth in zip(schema.assumptions, _truths(schema, evaluator), strict=True):
        if not truth:
            return Violation(assumption.text, assumption.line, assumption)
    return None


def _truths(schema: Schema, evaluator: Evaluator) -> Iterator[Any]:
    for assumption in schema.assumptions:
        try:
            with at_line(assumption.line):
                truth = evaluator.holds(assumption.condition, evaluator.top)
        except Undefined:
            truth = False
        yield truth.term if isinstance(truth, Condition) else truth


def assumed(
    schema: Schema, data: Data, symbols: Symbols | None, deadline: Deadline | None = None
) -> Iterator[Any]:
    """An assumption that cannot be evaluated is false. Types and shapes are not included."""
    return _truths(schema, Evaluator(data, schema.derived, symbols, deadline))


def mapped(
    parameter_map: ParameterMap,
    b_schema: Schema,
    data: Data,
    symbols: Symbols | None = None,
    deadline: Deadline | None = None,
) -> Data:
    evaluator = Evaluator(data, parameter_map.derived, symbols, deadline)
    wanted, result = {one.name for one in b_schema.parameters if not one.implied}, {}
    for one in parameter_map.definitions:
        if one.name in wanted:
            with at_line(one.line):
                result[one.name] = _converted(evaluator.value(one.value, evaluator.top), exact)
    return _completed(b_schema, result)
