"""The part of a formulation that one question needs. Leaving out what is known is always sound."""

from __future__ import annotations

from collections.abc import Collection

from reformal.model.indexed.expressions import (
    Apply,
    Entry,
    For,
    Procedure,
    Variable,
    free_names,
    walk,
)
from reformal.model.indexed.form import Schema

_OF_NUMBERS = {"+", "-", "*", "/", "//", "%", "neg", "abs", "floor", "ceil", "min", "max", "if"}
_OF_NUMBERS |= {"<", "<=", "==", "!=", ">=", ">", "and", "or", "not", "truth", "int", "round"}


class Needs:
    """Which parameters and derived quantities an expression reads, directly or not."""

    def __init__(self, schema: Schema) -> None:
        self._of: dict[str, set[str]] = {}
        for parameter in schema.parameters:
            self._of[parameter.name] = {parameter.name} | self(parameter.shape)
        for definition in schema.derived:
            self._of[definition.name] = {definition.name} | self(definition.value)

    def __call__(self, node: object) -> set[str]:
        return set().union(*(self._of.get(name, ()) for name in free_names(node)))


def positions(node: object) -> tuple[object, ...]:
    """The domains of its loops, and its subscripts."""
    loops = (one.domain for one in walk(node) if isinstance(one, For))
    return (*loops, *(one.index for one in walk(node) if isinstance(one, Variable | Entry)))


def beyond_numbers(node: object) -> tuple[object, ...]:
    """Its parts that do more than arithmetic, and so may take a number as a position."""
    return tuple(
        one
        for one in walk(node)
        if isinstance(one, Procedure)
        or (isinstance(one, Apply) and one.operator not in _OF_NUMBERS)
    )


def part_of(schema: Schema, names: Collection[str]) -> Schema:
    """These parameters, the assumptions about them alone, and the derived quantities needed."""
    needs = Needs(schema)
    parameters = tuple(one for one in schema.parameters if one.name in names)
    absent = {one.name for one in schema.parameters}.difference(names)
    assumptions = tuple(one for one in schema.assumptions if absent.isdisjoint(needs(one)))
    used = needs(assumptions).union(names)
    return Schema(parameters, tuple(one for one in schema.derived if one.name in used), assumptions)


def scalar_part(schema: Schema) -> Schema:
    return part_of(schema, {one.name for one in schema.parameters if not one.shape})
