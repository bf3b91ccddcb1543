"""What the user asks to have proved about two models."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Literal, NamedTuple

import numpy as np
from gmpy2 import mpq

from reformal.model.model import Model
from reformal.model.numbers import Numbers, approximate
from reformal.model.system import Form

Claim = Literal["equivalent", "reformulation", "optimum"]
Side = Literal["a", "b"]
# Expanding `(x - c)^2 <= r` buries r in a large number, so less of such a number is forgiven.
LARGE = 1e6
_FEW = 100


class Link(NamedTuple):
    """A linear form of A's variables equals one of B's."""

    a: Form
    b: Form

    def key(self) -> object:
        """The same for every multiple of the equation."""
        factor = 1 / self.a.terms[min(self.a.terms)]
        a, b = self.a.times(factor), self.b.times(factor)
        return frozenset(a.terms.items()), frozenset(b.terms.items()), a.constant - b.constant


class Statement(NamedTuple):
    a: Model
    b: Model
    claim: Claim
    same_objective: bool
    tolerance: float
    bound: Mapping[int, int]  # variables of A and B that a name or the given map makes the same
    links: Sequence[Link]  # the rest of the given map
    stems: set[str]  # see `binding_stems`
    decisions: tuple[set[int], set[int]] | None  # in A and in B, if the user named them
    map_given: bool


def shows_rounding(statement: Statement) -> bool:
    """Whether some fraction is written with so many digits that it may have been rounded."""
    if not statement.tolerance:
        return False
    return any(_has_long_fraction(model, statement.tolerance) for model in statement[:2])


def is_long(value: float | mpq, tolerance: float) -> bool:
    """Whether a number is a fraction with nearly all the digits that the tolerance trusts."""
    digits = max(1, round(-math.log10(tolerance)) - 2)
    if isinstance(value, float):
        return not value.is_integer() and float(f"{value:.{digits}g}") != value
    return value.denominator > 1 and mpq(f"{approximate(value):.{digits}g}") != value


def has_close_integers(statement: Statement) -> bool:
    """Whether the tolerance would confuse an integer that only A has with one that only B has."""
    tolerance, found = statement.tolerance, []
    for model in statement[:2]:
        sizes = np.abs(np.concatenate([numbers.floats for numbers in _numbers(model)]))
        sizes = sizes[np.isfinite(sizes)]
        found.append(sizes[(sizes * tolerance >= 1 / 2) & (sizes == np.rint(sizes))])
    if not all(map(len, found)):
        return False
    ours, theirs = np.setdiff1d(*found), np.setdiff1d(*found[::-1])
    first, last = (theirs.searchsorted(ours * (1 + way * 2 * tolerance)) for way in (-1, 1))
    return bool((first < last).any())


def _numbers(model: Model) -> Iterator[Numbers]:
    rows, variables = model.rows, model.variables
    yield from (rows.matrix.values, rows.lower, rows.upper, variables.lower, variables.upper)
    yield model.objective.costs


def _has_long_fraction(model: Model, tolerance: float) -> bool:
    found = map(_fractions, _numbers(model))
    return any(is_long(value, tolerance) for value in chain([model.objective.constant], *found))


def _fractions(numbers: Numbers) -> Iterator[float | mpq]:
    """Where rounding is rife the first few show it, which spares sorting them all."""
    fractions = numbers.floats[numbers.floats != np.rint(numbers.floats)]
    yield from fractions[:_FEW].tolist()
    if len(fractions) > _FEW:
        yield from np.unique(fractions).tolist()
    if numbers.exact is not None:
        # 0.10000000000000001 is long, although its float is that of 0.1.
        written = numbers[numbers.exact.astype(bool) & np.isfinite(numbers.floats)]
        yield from map(written.at, np.unique(written.floats, return_index=True)[1].tolist())
