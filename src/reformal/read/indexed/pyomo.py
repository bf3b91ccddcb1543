"""A Pyomo model in terms of its mutable parameters, at its own size."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from gmpy2 import mpq

from reformal.deadline import Deadline
from reformal.errors import InputError
from reformal.model.indexed.expressions import (
    Constant,
    Expression,
    For,
    Name,
    Variable,
    apply,
    element_of,
    unused,
)
from reformal.model.indexed.form import (
    Assumption,
    Change,
    Family,
    Formulation,
    Goal,
    Parameter,
    ParameterKind,
    RowFamily,
    Schema,
    VariableKind,
)
from reformal.model.indexed.text import show
from reformal.model.indexed.values import exact
from reformal.model.model import Model
from reformal.read.described import read_live as read_instance
from reformal.read.indexed.containers import key_of, parts_of
from reformal.read.indexed.draft import total
from reformal.read.indexed.terms import RELATIONS
from reformal.read.indexed.translate import Untranslated
from reformal.read.live.description import no_lines
from reformal.read.scripts.batch import Failure, outcomes
from reformal.read.scripts.child.job import unframed
from reformal.read.scripts.program import Program
from reformal.read.scripts.running import UNREADABLE, run

_OPERANDS = dict.fromkeys(("*", "/", "**", "min", "max"), 2)
_OPERANDS |= dict.fromkeys(("neg", "abs", "floor", "ceil"), 1)
_ATTRIBUTES: tuple[Literal["kind", "lower", "upper"], ...] = ("kind", "lower", "upper")
_OWN_SIZE = "a Pyomo model keeps its own size; only its mutable parameters vary"
Built = list[Model | Failure]


class Read(NamedTuple):
    formulation: Formulation
    untranslated: Untranslated | None
    values: dict[str, Any]
    notes: list[str]
    builder: Callable[[list[dict[str, Any]], Deadline], Built]


def read_live(model: Any) -> Read:
    from reformal.read.scripts.child import mutable

    label = read_instance(model).source

    def build(settings: list[dict[str, Any]], _: Deadline) -> Built:
        return outcomes(mutable.replies(model, settings, no_lines), len(settings), label)

    return Read(*_read(mutable.outline(model, no_lines), label), [_OWN_SIZE], build)


def read_script(program: Program, python: str | None, deadline: Deadline) -> Read:
    def build(settings: list[dict[str, Any]], limit: Deadline) -> Built:
        body = run(program, python, limit, settings=settings)[1]
        return outcomes(unframed(body), len(settings), program.label)

    _, body, notes = run(program, python, deadline, outline=True)
    try:
        return Read(*_read(json.loads(body), program.label), [*notes, _OWN_SIZE], build)
    except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError) as error:
        raise InputError(UNREADABLE, program.label) from error


def _read(outline: Any, source: str) -> tuple[Formulation, Untranslated | None, dict[str, Any]]:
    parameters, assumptions, values = [], [], {}
    for name, integer, lower, upper, value, line in outline["parameters"]:
        kind: ParameterKind = "binary" if (lower, upper) == ([">=", 0], ["<=", 1]) else "integer"
        parameters.append(Parameter(str(name), kind if integer else "continuous", (), int(line)))
        values[str(name)] = value
        for sign, limit in filter(None, (lower, upper)):
            condition = apply(str(sign), Name(str(name)), Constant(exact(limit)))
            assumptions.append(Assumption(condition, int(line), show(condition)))
    schema = Schema(tuple(parameters), (), tuple(assumptions))
    if outline["untranslated"]:
        line, reason = outline["untranslated"]
        blank = Formulation(source, schema, (), (), Goal(False, Constant(0)))
        return blank, Untranslated(int(line), str(reason)), values
    families, changes = [], []
    taken = {*values, *(one[0] for one in outline["families"])}
    for name, line, members in outline["families"]:
        family, exceptions = _family(str(name), int(line), members, taken)
        families.append(family)
        changes += exceptions
    rows = [
        RowFamily(str(name), (), _term(left), RELATIONS[relation], _term(right), int(line))
        for name, left, relation, right, line in outline["rows"]
    ]
    maximize, value, line = outline["objective"]
    goal = Goal(bool(maximize), _term(value), int(line))
    return (
        Formulation(source, schema, tuple(families), tuple(rows), goal, tuple(changes)),
        None,
        values,
    )


def _family(
    name: str, line: int, members: list[Any], taken: set[str]
) -> tuple[Family, list[Change]]:
    """The first member's type and bounds are the family's, and the others' are changes."""
    indices = [tuple(map(_term, index)) for index, *_ in members]
    facts = [
        (Constant("integer" if integer else "continuous"), *(one and _term(one) for one in bounds))
        for _, integer, *bounds in members
    ]
    changes = [
        Change((), Variable(name, index), attribute, value, line)
        for index, fact in zip(indices, facts, strict=True)
        for attribute, value, usual in zip(_ATTRIBUTES, fact, facts[0], strict=True)
        if value != usual
    ]
    names = tuple(unused(f"i{place}", taken.__contains__) for place in range(len(indices[0])))
    target = names[0] if len(names) == 1 else names
    clauses = (For(target, apply("list", *map(key_of, indices)), line),) if names else ()
    index = parts_of(element_of(target))
    kind: VariableKind = "integer" if members[0][1] else "continuous"
    return Family(name, clauses, index, kind, facts[0][1], facts[0][2], line), changes


def _term(node: Any) -> Expression:
    kind, *parts = node
    if kind in ("number", "text"):
        return Constant(exact(mpq(parts[0])) if kind == "number" else str(parts[0]))
    if kind == "parameter":
        return Name(str(parts[0]))
    if kind == "variable":
        return Variable(str(parts[0]), tuple(map(_term, parts[1:])))
    if kind == "+":
        return total(list(map(_term, parts)))
    if len(parts) != _OPERANDS[kind]:
        raise ValueError(kind)
    return apply(kind, *map(_term, parts))
