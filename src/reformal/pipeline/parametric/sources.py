"""Models for any data: from the translation where that can be trusted, else from the real code."""

from __future__ import annotations

import ast
import math
import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from gmpy2 import mpq

from reformal.certificate.statement import Side
from reformal.deadline import Deadline
from reformal.errors import InputError
from reformal.model.indexed.data import mapped, violation
from reformal.model.indexed.form import Data, Formulation, ParameterMap, Schema
from reformal.model.indexed.unroll import unroll
from reformal.model.indexed.values import TooLarge, Undefined, Unsupported, exact
from reformal.model.model import Model
from reformal.prove.instances.generate import Generator
from reformal.prove.instances.instance import Built, Instance, Refusal
from reformal.prove.instances.roles import roles_of
from reformal.read.indexed.crosscheck import cross_check
from reformal.read.indexed.parametric import Parametric
from reformal.read.scripts.program import locate

_TOO_LARGE = 3  # instances past a limit, and none within, before a source is refused
Outcome = Built | Refusal | None  # None if the model is too large to build


class Source:
    def __init__(self, side: Side, parametric: Parametric, deadline: Deadline) -> None:
        self.side, self.parametric, self.deadline = side, parametric, deadline
        self.schema: Schema = parametric.schema
        self.formulation: Formulation | None = parametric.formulation
        self.obstacle: str | None = None  # why there is no formulation
        self._built: dict[str, Outcome] = {}
        if (gap := parametric.untranslated) is not None:
            self._distrust("cannot be translated", gap.line, gap.reason)

    @property
    def mistranslated(self) -> bool:
        """Whether there was a translation, which proved faulty."""
        return self.formulation is None and self.parametric.formulation is not None

    def place(self, line: int) -> str:
        return self.parametric.label + (f", line {line}" if line else "")

    @cached_property
    def numbers(self) -> set[mpq]:
        """Those written anywhere in the code, also where the translation does not reach."""
        try:
            tree = ast.parse(locate(self.parametric.label, self.deadline).code)
        except (InputError, SyntaxError, ValueError, RecursionError):
            return set()
        values = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant))
        return {
            mpq(exact(one)) for one in values if isinstance(one, int | float) and one < math.inf
        }

    def _distrust(self, fault: str, line: int, cause: str) -> None:
        self.formulation, self._built = None, {}
        self.obstacle = f"{self.side.upper()} ({self.place(line)}) {fault}: {cause}"

    def cross_check(self, instances: Sequence[Data]) -> bool:
        """Whether the source is still read as before."""
        if self.formulation is None or not instances:
            return True
        self.deadline.step = f"comparing the translation of {self.side.upper()} with its real model"
        mismatch = cross_check(self.parametric, instances, self.deadline)
        if mismatch is not None:
            self._distrust("differs from its translation", mismatch.line, mismatch.cause)
        return mismatch is None

    def real(self, instances: Sequence[Data]) -> list[Model | Refusal]:
        step = self.deadline.step
        self.deadline.step = f"running {self.parametric.label} on drawn data"
        built = self.parametric.build(instances, self.deadline)
        self.deadline.step = step
        if any(isinstance(one, Model) and one.formulas for one in built):
            cause = "a model that is more than quadratic can be checked only with --scope instance"
            raise InputError(cause, self.parametric.label)
        return [
            one
            if isinstance(one, Model)
            else Refusal(self.side, data, one.asserted, one.cause, one.line)
            for data, one in zip(instances, built, strict=True)
        ]

    def build(self, instances: Sequence[Data]) -> list[Outcome]:
        keys = list(map(repr, instances))
        waiting = {}
        for key, data in zip(keys, instances, strict=True):
            try:
                if key not in self._built:
                    if (outcome := self._in_process(data)) is None:
                        waiting[key] = data
                    else:
                        self._built[key] = outcome
            except Unsupported as error:
                self._distrust("cannot be evaluated exactly", error.line, str(error))
                return self.build(instances)
            except TooLarge as error:
                self._built[key] = None
                outcomes = [one for one in self._built.values() if not isinstance(one, Refusal)]
                if outcomes == [None] * _TOO_LARGE:
                    cause = f"even on small data, {error}"
                    raise InputError(cause, self.parametric.label, error.line or None) from error
        for key, one in zip(waiting, self.real(list(waiting.values())), strict=True):
            self._built[key] = Built.real(one, self.deadline) if isinstance(one, Model) else one
        return [self._built[key] for key in keys]

    def _in_process(self, data: Data) -> Outcome:
        """None if only the real code can tell."""
        schema = self.schema if self.formulation else replace(self.schema, assumptions=())
        broken = violation(schema, data, self.deadline)
        # Shapes that were read off the code say nothing of what else it accepts.
        if broken and (broken.assumption or not schema.inferred):
            return Refusal(self.side, data, True, broken.text, broken.line)
        if broken or self.formulation is None:
            return None
        try:
            return Built.unrolled(unroll(self.formulation, data, deadline=self.deadline))
        except Undefined as error:
            return Refusal(self.side, data, False, error.cause, error.line)


class Pairing:
    """Both sources under one parameter map."""

    def __init__(self, a: Source, b: Source, parameter_map: ParameterMap) -> None:
        self.a, self.b, self.parameter_map = a, b, parameter_map

    @property
    def translated(self) -> bool:
        return self.a.formulation is not None and self.b.formulation is not None

    def generator(self, purpose: str, *, seeded: bool = True) -> Generator:
        """Each purpose has its own sequence of data."""
        seed = purpose + os.environ.get("REFORMAL_SEED", "0") * seeded
        a, b = self.a, self.b
        roles = roles_of(
            a.formulation or a.schema,
            b.formulation or b.schema,
            self.parameter_map,
            a.numbers | b.numbers,
        )
        return Generator(a.schema, roles, a.parametric.sample, seed, a.deadline)

    def for_b(self, data: Data) -> Data | Refusal | None:
        try:
            return mapped(self.parameter_map, self.b.schema, data, deadline=self.b.deadline)
        except Undefined as error:
            return Refusal("b", data, False, f"the parameter map fails: {error.cause}", 0)
        except TooLarge:
            return None

    def build(self, instances: Sequence[Data]) -> list[Instance | Refusal | None]:
        """A refusal holds A's data, whichever side refuses."""
        ours = self.a.build(instances)
        images = [
            self.for_b(data) if isinstance(one, Built) else one
            for data, one in zip(instances, ours, strict=True)
        ]
        theirs = iter(self.b.build([image for image in images if isinstance(image, dict)]))
        found: list[Instance | Refusal | None] = []
        for data, a, image in zip(instances, ours, images, strict=True):
            b = next(theirs) if isinstance(image, dict) else image
            if isinstance(b, Built):
                assert isinstance(a, Built) and isinstance(image, dict)
                found.append(Instance(data, image, a, b))
            else:
                found.append(b and b._replace(data=data))
        return found
