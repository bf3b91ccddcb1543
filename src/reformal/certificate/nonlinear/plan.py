"""A nonlinear claim, and the plan of its proof."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gmpy2 import mpq

from reformal.certificate.nonlinear.cover import Part
from reformal.certificate.nonlinear.elimination import Step
from reformal.certificate.nonlinear.existence import Spot
from reformal.certificate.statement import Side, Statement
from reformal.model.nonlinear.expression import Expr
from reformal.model.nonlinear.problem import Problem


class Leeway(NamedTuple):
    """What the user's `--epsilon`, `--delta` and `--margin` allow."""

    epsilon: mpq
    delta: mpq
    margin: mpq


class Question(NamedTuple):
    """A's variables are numbered from 0, and B's after them."""

    statement: Statement
    a: Problem
    b: Problem
    equations: Sequence[tuple[Expr, Expr]]  # the given map, from A to B
    leeway: Leeway | None

    @property
    def names(self) -> list[str]:
        return [*self.statement.a.variables.names, *self.statement.b.variables.names]

    @property
    def bound(self) -> dict[int, int]:
        return {i: j + len(self.a.variables) for i, j in self.statement.bound.items()}

    @property
    def decisions(self) -> set[int]:
        """The variables that names, the given map or `--on` put in the comparison."""
        ours, theirs = self.statement.decisions or ((), ())
        given = (j for equation in self.equations for side in equation for j in side.variables)
        named = (j + len(self.a.variables) for j in theirs)
        return {*ours, *named, *given, *self.bound, *self.bound.values()}


class Hint(NamedTuple):
    """How to reach a goal that the fixed rules do not: by Z3, or else by boxes."""

    multipliers: Mapping[int, mpq] | None  # of the assumptions to subtract first; None for Z3


class Optimum(NamedTuple):
    """A point that one model allows, and a number that the other's objective never falls below."""

    spot: Spot
    floor: mpq


class Cutoff(NamedTuple):
    """For `optimum`: a point of the source, and levels that no optimum's objective exceeds."""

    spot: Spot
    source: mpq
    target: mpq | None  # if given, the models are compared only below the two levels


class Plan(NamedTuple):
    """The map runs from the source's variables to those of the other model, the target."""

    steps_a: Sequence[Step]
    steps_b: Sequence[Step]
    source: Side
    forward: Mapping[int, Expr]
    cover: Sequence[Part]
    rounded: bool = False
    hints: Mapping[int, Hint] = {}  # by the goal's number
    approximate: bool = False
    gap: mpq | None = None  # about the difference between the objectives, or else:
    optima: Sequence[Optimum] = ()  # from the source and from the target
    cutoff: Cutoff | None = None
