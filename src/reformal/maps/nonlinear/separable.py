"""Maps in which each variable of the target is a function of one of the source."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import permutations
from typing import NamedTuple

import numpy as np

from reformal.maps.nonlinear.outline import Outline
from reformal.maps.nonlinear.shapes import Shape, Variable, shapes
from reformal.maps.nonlinear.skeleton import pairings
from reformal.model.arrays import Floats
from reformal.model.model import Model
from reformal.model.nonlinear.expression import Expr, variable
from reformal.model.nonlinear.floats import Program

_MOST_FOR_ALL_PAIRS = 10
_MOST_TO_MEND = 25
_BEAM = 150
_SAMPLES = 48
_MOST_TO_PERMUTE = 4


class Guess(NamedTuple):
    forward: dict[int, Expr]
    misfit: float  # about how many rows disagree at sample points
    supported: bool  # each function rests on the models' own expressions


def _ranks(values: Floats) -> Floats:
    ranks = (
        np.nan_to_num(values, nan=0.0).argsort(axis=1).argsort(axis=1) - (values.shape[1] - 1) / 2
    )
    return np.asarray(ranks / np.linalg.norm(ranks, axis=1, keepdims=True))


class Matcher:
    """`known` holds the functions that names or the given map settle."""

    def __init__(
        self, target: Outline, source: Outline, known: Mapping[int, Expr], like: Model
    ) -> None:
        self.target, self.source, self.known, self.like = target, source, known, like
        used = frozenset().union(*(function.variables for function in known.values()))
        self.open = [index for index in target.problem.variables if index not in known]
        self.free = [index for index in source.problem.variables if index not in used]
        self.variables: dict[int, Variable] = {}
        self.functions: dict[Shape, Expr] = {}

    def _variable(self, outline: Outline, index: int) -> Variable:
        if index not in self.variables:
            self.variables[index] = Variable(outline, index)
        return self.variables[index]

    def _shapes(self, ours: int, theirs: int, most: int) -> list[Shape]:
        self.target.deadline.check()
        return shapes(self._variable(self.target, ours), self._variable(self.source, theirs), most)

    def _pairings(self, renamed: bool) -> Iterator[dict[int, int]]:
        anchors = {i: min(h.variables) for i, h in self.known.items() if len(h.variables) == 1}
        if len(set(anchors.values())) == len(self.known):
            yield from pairings(
                self.target, self.source, anchors, renamed, self.like, self.target.deadline
            )

    def renamings(self, first: Mapping[int, int]) -> Iterator[Guess]:
        """`first` pairs variables whose names are only a first guess."""
        if len(self.open) > len(self.free):
            return
        taken = set(first.values())
        rest = iter(index for index in self.free if index not in taken)
        plain = {i: first[i] if i in first else next(rest, self.free[0]) for i in self.open}
        orders = (
            permutations(self.free, len(self.open)) if len(self.free) <= _MOST_TO_PERMUTE else ()
        )
        every = (dict(zip(self.open, order, strict=True)) for order in orders)
        options = [[plain], every if orders else self._pairings(True)]
        for pairing in (one for option in options for one in option):
            forward = {**{index: variable(pairing[index]) for index in self.open}, **self.known}
            differing = sum(
                self.target.spans[i] != self.source.spans[pairing[i]] for i in self.open
            )
            yield Guess(
                forward, self.misfit(forward), differing <= 1 < len(forward) or not differing
            )

    def changes(self) -> Iterator[Guess]:
        if not 0 < len(self.open) <= len(self.free):
            return
        if len(self.free) > _MOST_FOR_ALL_PAIRS:
            for pairing in self._pairings(False):
                yield self._guess(
                    self._mended({i: self._shapes(i, pairing[i], 1)[0] for i in self.open})
                )
            return
        beam: list[tuple[float, list[Shape]]] = [(0.0, [])]
        for ours in self.open:
            options = [shape for theirs in self.free for shape in self._shapes(ours, theirs, 3)]
            longer = [
                (score + shape.score, [*chosen, shape])
                for score, chosen in beam
                for shape in options
                if all(shape.source != other.source for other in chosen)
            ]
            beam = sorted(longer, key=lambda entry: -entry[0])[:_BEAM]
        for score, chosen in beam:
            if score >= beam[0][0] - 4:
                yield self._guess(chosen)

    def _mended(self, chosen: dict[int, Shape]) -> list[Shape]:
        """Pair the worst-fitting variables afresh, the best fit first."""
        typical = float(np.median([shape.score for shape in chosen.values()]))
        poor = [index for index, shape in chosen.items() if shape.score < 0.6 * typical]
        free = {chosen[index].source for index in poor} if len(poor) <= _MOST_TO_MEND else set()
        options = [(self._shapes(i, j, 1)[0], i) for i in poor for j in sorted(free)]
        for shape, index in sorted(options, key=lambda option: -option[0].score):
            if index in poor and shape.source in free:
                chosen[index] = shape
                poor.remove(index)
                free.remove(shape.source)
        return list(chosen.values())

    def _guess(self, chosen: list[Shape]) -> Guess:
        for shape in chosen:
            if shape not in self.functions:
                self.functions[shape] = shape.function(self.source)
        forward = {
            **dict(zip(self.open, map(self.functions.__getitem__, chosen), strict=True)),
            **self.known,
        }
        return Guess(forward, self.misfit(forward), all(shape.supported for shape in chosen))

    @cached_property
    def _sampled(self) -> tuple[dict[int, Floats], Floats, Program]:
        points, source, target = self.source.samples(_SAMPLES), self.source, self.target
        theirs, ours = (
            Program([one.problem.objective, *(r.expr for r in one.rows)])
            for one in (source, target)
        )
        return points, theirs(points, _SAMPLES), ours

    def misfit(self, forward: Mapping[int, Expr]) -> float:
        """Rows that mean the same tend to rank sample points alike, or to allow the same ones."""
        self.target.deadline.check()
        points, theirs, program = self._sampled
        images = dict(zip(forward, Program(list(forward.values()))(points, _SAMPLES), strict=True))
        ours = program(images, _SAMPLES)
        alike = _ranks(ours) @ _ranks(theirs).T
        gaps = [1 - alike[0, 0]]
        if len(ours) > 1 and len(theirs) > 1:
            agreeing = (
                np.sign(np.nan_to_num(ours[1:])) @ np.sign(np.nan_to_num(theirs[1:])).T / _SAMPLES
            )
            rows = np.maximum(
                np.abs(alike[1:, 1:]), np.where(alike[1:, 1:] > 0.5, agreeing - 1e-3, 0)
            )
            gaps += list(1 - rows.max(axis=int(len(ours) <= len(theirs))))
        spans = self.target.spans
        outside = [
            np.mean(~((x >= spans[i][0] - 1e-9) & (x <= spans[i][1] + 1e-9)))
            for i, x in images.items()
        ]
        return float(
            np.minimum(1, 3 * np.sqrt(np.maximum(0, np.round([*gaps, *outside], 12)))).sum()
        )
