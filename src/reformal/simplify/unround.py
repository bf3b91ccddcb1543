"""Undo what floating point did to a model's rows."""

from __future__ import annotations

from collections import defaultdict

from gmpy2 import mpq

from reformal.certificate.rewriter import Rewriter
from reformal.certificate.steps import Repeat, Round
from reformal.simplify.tidy import attempt

_MOST_COMPARED = 8


def unround(state: Rewriter, tolerance: float) -> None:
    exact, earlier = mpq(repr(tolerance)), defaultdict[frozenset[int], list[int]](list)
    for index, row in list(state.rows.items()):
        state.deadline.check()
        others = earlier[frozenset(row.terms)]
        if not any(
            attempt(state, Repeat(index, other, exact)) for other in others[-_MOST_COMPARED:]
        ):
            others.append(index)
    for index in list(state.rows):
        state.deadline.check()
        attempt(state, Round(index, exact))
