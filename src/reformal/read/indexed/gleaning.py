"""Gather how code uses its arguments, also where it cannot be translated."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from contextlib import suppress

from reformal.deadline import Deadline
from reformal.model.indexed.expressions import Constant, Expression, Fold
from reformal.model.indexed.form import Parameter
from reformal.read.indexed.things import Thing, Untranslatable
from reformal.read.indexed.translate import Translator
from reformal.read.indexed.usage import Usage


class Gleaner(Translator):
    """Goes on past whatever cannot be translated, and keeps every expression that it meets."""

    def __init__(self, parameters: Sequence[Parameter], deadline: Deadline, folder: str) -> None:
        super().__init__(parameters, deadline, folder)
        self.scraps: list[Expression] = []

    def thing(self, node: ast.expr) -> Thing:
        try:
            return super().thing(node)
        except Untranslatable:
            for part in ast.iter_child_nodes(node) if not hasattr(node, "generators") else ():
                part = part.value if isinstance(part, ast.keyword) else part
                if isinstance(part, ast.expr):
                    self.visit()
                    if isinstance(found := self.thing(part), Expression):
                        self.scraps.append(Fold("list", tuple(self.context), found))
            return Constant(None)

    def statement(self, node: ast.stmt) -> None:
        try:
            super().statement(node)
        except Untranslatable:
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                return
            for part in ast.iter_child_nodes(node):
                with suppress(Untranslatable):
                    if isinstance(part, ast.stmt):
                        self.statement(part)
                    elif isinstance(part, ast.expr) and isinstance(
                        found := self.thing(part), Expression
                    ):
                        self.scraps.append(Fold("list", tuple(self.context), found))

    def report(self, usage: Usage) -> None:
        for definition in self.derived:
            usage.define(definition)
        for assumption in self.assumptions:
            usage.assume(assumption.condition, usage.top)
        usage.visit((*self.families, *self.changes, *self.rows, *self.scraps, self.goal), usage.top)
