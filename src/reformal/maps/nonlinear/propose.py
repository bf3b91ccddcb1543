"""Candidate maps between two nonlinear models, the likeliest first."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

import numpy as np

from reformal.certificate.nonlinear.elimination import Eliminator
from reformal.certificate.nonlinear.plan import Plan, Question
from reformal.certificate.statement import Side
from reformal.deadline import Deadline
from reformal.maps.nonlinear.covering import covers
from reformal.maps.nonlinear.mixing import restatements
from reformal.maps.nonlinear.outline import Outline
from reformal.maps.nonlinear.separable import Guess, Matcher
from reformal.model.arrays import Floats
from reformal.model.nonlinear.expression import Expr, Substitution, terms, variable, walk
from reformal.model.nonlinear.floats import Program
from reformal.model.nonlinear.problem import Problem
from reformal.simplify.solving import solution

_LIKELY_REDUCTIONS, _SMALL = 3, 50
FITTING = 0.05  # a misfit so small that the map is tried at once


class Candidate(NamedTuple):
    view: View
    guess: Guess

    def is_same(self, other: Candidate) -> bool:
        """Whether the two are one map, perhaps in opposite directions, at some sample points."""
        if self.view.steps != other.view.steps:
            return self.guess.forward == other.guess.forward
        points = self.view.source.samples(4)
        images = _images(self.guess.forward, points)
        turned = self.view.side != other.view.side
        theirs = _images(other.guess.forward, images if turned else points)
        ours = points if turned else images
        return all(np.allclose(ours[index], theirs[index], 1e-11, 1e-12) for index in theirs)

    def plans(self) -> Iterator[Plan]:
        view, forward = self.view, self.guess.forward
        for cover in covers(forward, view.backward, view.source, view.target):
            yield Plan(view.steps[0].steps, view.steps[1].steps, view.side, forward, cover)


def _images(forward: Mapping[int, Expr], points: Mapping[int, Floats]) -> dict[int, Floats]:
    return dict(zip(forward, Program(list(forward.values()))(points, 4), strict=True))


class View:
    """Two reduced models, one of them taken as the source."""

    def __init__(
        self,
        question: Question,
        steps: tuple[Eliminator, Eliminator],
        outlines: list[Outline],
        side: Side,
        first: Side,
    ) -> None:
        self.question, self.steps, self.side = question, steps, side
        self.first = side == first
        self.source, self.target = outlines if side == "a" else outlines[::-1]
        equations = [
            *question.equations,
            *((variable(i), variable(j)) for i, j in question.bound.items()),
        ]
        ours = [
            equation if side == "b" else equation[::-1] for equation in dict.fromkeys(equations)
        ]
        self.backward = {
            theirs.index: mine
            for mine, theirs in ours
            if theirs.op == "variable" and len(mine.variables) > 1
        }
        self.known = solution(
            ours, self.target.problem.variables, self.target.ranges, self.target.deadline
        )
        self.complete = all(mine.variables <= self.known.keys() for mine, _ in ours)
        self.solved = sum(mine.op != "variable" for mine, _ in ours)
        # Solving may have chosen one branch of an equation that has several.
        stated = {mine.index for mine, _ in ours if mine.op == "variable"}
        self.certain = all(
            mine.variables <= stated or all(part.op == "variable" for part in terms(mine)[0])
            for mine, _ in ours
        )
        self.matcher = Matcher(self.target, self.source, self.known, question.statement.a)

    @property
    def forced(self) -> bool:
        """Whether names and the given map leave no choice."""
        return not self.matcher.open

    def renamings(self, guesses: Mapping[int, int]) -> Iterator[Guess]:
        first = guesses if self.side == "b" else {j: i for i, j in guesses.items()}
        if not self.matcher.open:
            yield Guess(self.known, 0.0, True)
        elif self.first or len(self.matcher.open) < len(self.matcher.free):
            free = set(self.matcher.free)
            yield from self.matcher.renamings({i: j for i, j in first.items() if j in free})

    def changes(self) -> Iterator[Guess]:
        return self.matcher.changes()

    def mixtures(self) -> Iterator[Guess]:
        used = frozenset().union(*(function.variables for function in self.known.values()))
        for problem, meanings, target in (
            restatements(self.source, self.target, used) if self.matcher.open else ()
        ):
            restated, back = Outline(problem, self.source.deadline), Substitution.of(meanings)
            matcher = Matcher(target, restated, self.known, self.question.statement.a)
            for guesses in (matcher.renamings({}), islice(matcher.changes(), 30)):
                for guess in guesses:
                    whole = {index: back(function) for index, function in guess.forward.items()}
                    misfit = min(guess.misfit, self.matcher.misfit(whole))
                    yield guess._replace(forward=whole, misfit=misfit)


def _size(problem: Problem) -> int:
    return sum(1 for _ in walk([problem.objective, *(one.body for one in problem.constraints)]))


def _views(
    question: Question, steps: tuple[Eliminator, Eliminator], deadline: Deadline
) -> list[View]:
    outlines = [Outline(one.problem, deadline) for one in steps]
    # The model with more in it is more likely to spell the map out.
    sides: list[Side] = ["b", "a"]
    if _size(steps[0].problem) > _size(steps[1].problem):
        sides.reverse()
    views = [
        view for side in sides if (view := View(question, steps, outlines, side, sides[0])).complete
    ]
    if forced := [view for view in views if view.forced]:
        # A map that was given as `x = h(u)` is used in that direction.
        return [min(forced, key=lambda view: (not view.certain, view.solved))]
    return views


def candidates(
    question: Question,
    reductions: Iterator[tuple[Eliminator, Eliminator]],
    guesses: Mapping[int, int],
    deadline: Deadline,
) -> Iterator[Candidate]:
    """Those that fit the samples come as they are found, and then the rest by their misfit."""
    later: list[Candidate] = []
    seen, fitted = set(), False

    def sifted(view: View, found: Iterable[Guess]) -> Iterator[Candidate]:
        nonlocal fitted
        for guess in found:
            if (key := (id(view), frozenset(guess.forward.items()))) not in seen:
                seen.add(key)
                if guess.misfit < FITTING:
                    fitted = True
                    yield Candidate(view, guess)
                else:
                    later.append(Candidate(view, guess))

    every: list[View] = []
    # Reducing a large model takes long, so its first reduction gets every way before the next.
    small = len(question.a.variables) <= _SMALL
    for count in (_LIKELY_REDUCTIONS if small else 1, None):
        start = len(every)
        for steps in () if fitted else islice(reductions, count):
            for view in _views(question, steps, deadline):
                every.append(view)
                yield from sifted(view, view.renamings(guesses))
        for way in (View.changes, View.mixtures):
            for view in every[start:]:
                yield from sifted(view, way(view))
    yield from sorted(later, key=lambda candidate: candidate.guess.misfit)
