"""For one variable of each model, the functions `x = h(u)` that their expressions suggest.

A function is `t(x) = scale * s(u) + shift`, for expressions t and s of the models. It earns points
for each end of x's span that it reaches, and each of the target's pieces that it turns into one
of the source's expressions.
"""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import numpy as np
from gmpy2 import mpq

from reformal.certificate.nonlinear.arithmetic import simplest
from reformal.maps.nonlinear.outline import Outline
from reformal.model.arrays import Bools, Floats
from reformal.model.nonlinear.expression import Expr, apply, number, replaced, terms, variable, walk
from reformal.model.nonlinear.floats import Program, as_floats, spread, values_along
from reformal.model.nonlinear.interval import Empty
from reformal.simplify.solving import peeled

_SYMBOL = -1
_AT = np.array([0.13, 0.31, 0.58, 0.86])
_TURNS = np.linspace(0, 1, 33)[1:-1]
_PROBES = np.array([[-1.0, 0.37, 0.11, 0.52], [-1.0, 1.43, -0.71, 0.28]]).T  # each sums to zero
_SAME = 1e-8
_UNCHANGED = mpq(1), mpq(0)
_USUAL_POWERS = np.array([1, 2, 3, 1 / 2, 1 / 3])
_SIMPLE = 1e5
_MOST_FITTED = 4
_SUPPORT = 2.0


class Shape(NamedTuple):
    score: float
    supported: bool  # by more than the scale of one term, or ends at zero or infinity
    source: int
    build: tuple[Expr, Expr, mpq, mpq]  # the inverse of t in `_SYMBOL`, s, the scale and the shift

    def function(self, source: Outline) -> Expr:
        inverse, part, scale, shift = self.build
        function = replaced(inverse, _SYMBOL, part * scale + shift)
        return function if function is part else source.tidy(function)


def _close(a: Floats, b: Floats, size: Floats | float = 0.0) -> Bools:
    found: Bools = (a == b) | (
        np.abs(a - b) <= _SAME * np.minimum(np.abs(a), np.abs(b)) + 1e-12 * size
    )
    return found


def _prints(values: Floats) -> tuple[Floats, Floats]:
    """Of values at `_AT`: one number that ignores a shift, and one that ignores a scale too."""
    probed = values @ _PROBES
    probed[np.abs(probed[..., 0]) <= 1e-11 * np.abs(values).max(axis=-1)] = np.nan
    probed[~np.isfinite(probed)] = np.nan
    return np.abs(probed[..., 0]), probed[..., 1] / probed[..., 0]


def _simple(value: float) -> mpq | None:
    if not abs(value) < _SIMPLE:
        return None
    slack = 1e-9 * max(abs(value), 1e-3)
    found = simplest(mpq(value - slack), mpq(value + slack))
    return found if abs(found.numerator) * found.denominator < _SIMPLE else None


class Variable:
    """One variable's expressions, and their values."""

    def __init__(self, outline: Outline, index: int) -> None:
        self.outline, self.index, self.span = outline, index, outline.spans[index]
        self.integer = index in outline.integers

    def _table(self, parts: list[Expr]) -> tuple[Floats, Floats]:
        """The values at `_AT`, and the least and greatest."""
        inner = spread(self.span, np.concatenate((_AT, _TURNS)), np.e)
        ends = np.array(self.span)
        near = np.where(np.isinf(ends), np.sign(ends) * 1e30, ends + (inner[0] - ends) * 1e-14)
        values = values_along(parts, self.index, np.concatenate((inner, ends, near)))
        at_ends = np.where(np.isnan(values[:, -4:-2]), values[:, -2:], values[:, -4:-2])
        at_ends[np.abs(at_ends) > 1e25] *= np.inf
        both = np.concatenate((values[:, :-4], at_ends), axis=1)
        limits = np.stack((np.fmin.reduce(both, axis=1), np.fmax.reduce(both, axis=1)), axis=1)
        for place in np.flatnonzero(~_close(limits, np.sort(at_ends)).all(axis=1)).tolist():
            with suppress(Empty):
                limits[place] = as_floats(self.outline.ranges.of(parts[place]))
        return values[:, : len(_AT)], limits

    @cached_property
    def as_source(self) -> tuple[list[Expr], Floats, Floats]:
        parts = self.outline.parts[self.index]
        own = variable(self.index)
        hidden = ("exp", "log") if self.span[1] > 0 else ("exp",)
        # A sum of exponents hides the exponential of each; a product, its logarithm.
        parts = list(
            dict.fromkeys(
                [*parts, *(apply(op, own) for op in hidden), number(1) / own, number(10) ** own]
            )
        )
        return parts, *self._table(parts)

    @cached_property
    def prints(self) -> tuple[Floats, Floats]:
        values = self.as_source[1]
        return _prints(np.concatenate((values, np.log(np.abs(values)))))

    @cached_property
    def as_target(self) -> tuple[list[Expr], Program, Floats]:
        """The inverses of the expressions that have one, and those expressions' limits."""
        own, *others = self.outline.parts[self.index][:16]
        parts = list(dict.fromkeys([own, number(1) / own, *others]))
        parts = [one for one in parts if one.op != "+"]
        found = [
            peeled(one, self.index, variable(_SYMBOL), self.outline.ranges, False) for one in parts
        ]
        inverses = [one for one in found if one is not None]
        limits = self._table([part for part, one in zip(parts, found, strict=True) if one])[1]
        return inverses, Program(inverses), limits

    @cached_property
    def pieces(self) -> tuple[Program, Bools]:
        """The pieces and their terms, and whether each is linear."""
        whole = self.outline.pieces[self.index]
        split = [part * w for piece in whole for part, w in terms(piece)[0].items()]
        pieces = list(dict.fromkeys([*whole, *split]))
        plain = ("variable", "number", "+", "*")
        linear = [
            all(e.op in plain for e in walk((p,))) and set(terms(p)[0]) <= {variable(self.index)}
            for p in pieces
        ]
        return Program(pieces), np.array(linear, bool)


def _fits(ours: Floats, theirs: Floats) -> list[tuple[mpq, mpq]]:
    """Simple scales and shifts that take some end of one range to an end of the other."""
    found = []
    for a, b in (ours.tolist(), ours[::-1].tolist()):
        c, d = theirs.tolist()
        options = []
        if np.isfinite([a, b, c, d]).all() and a != b:
            options.append(((d - c) / (b - a), (c * b - d * a) / (b - a)))
        elif np.isinf(b) == np.isinf(d) and np.isinf(a) == np.isinf(c):
            start, end = (a, c) if np.isfinite(a) else (b, d)
            way = 1.0 if a < b else -1.0
            options += [(way, end - way * start), (end / start if start else 0.0, 0.0)]
        for scale, shift in options:
            simple = _simple(scale) if abs(scale) > 1e-6 else None
            if simple and (moved := _simple(shift)) is not None and (simple, moved) != _UNCHANGED:
                found.append((simple, moved))
    return found


def _is_odd_power(x: Floats, u: Floats) -> Bools:
    """A power that is in neither model, as from `x^3` and `u^2`, would explain away a typo."""
    exponents = np.diff(np.log(np.abs(x))) / np.diff(np.log(np.abs(u)))
    usual = np.any(_close(np.abs(exponents[:, :1]), _USUAL_POWERS), axis=1)
    return np.asarray(np.all(_close(exponents, exponents[:, :1]), axis=1) & ~usual)


@np.errstate(all="ignore")
def shapes(target: Variable, source: Variable, most: int) -> list[Shape]:
    """The best functions, each different from those before it."""
    parts, values, limits = source.as_source
    inverses, undo, their_limits = target.as_target
    builds = [(k, s, *_UNCHANGED) for k in range(len(inverses)) for s in range(len(parts))]
    every = np.concatenate((values, limits), axis=1)
    tables = [undo({_SYMBOL: every}, every.shape).reshape(-1, every.shape[1])]
    unlike = np.unique(_prints(values)[1].round(9), return_index=True)[1]
    kinds = np.unique(_prints(undo({_SYMBOL: _AT}, _AT.shape))[1].round(9), return_index=True)[1]
    for k in sorted({0, *kinds.tolist()})[:_MOST_FITTED]:
        fitted = [
            (k, s, *fit)
            for s in sorted(unlike.tolist())
            for fit in _fits(limits[s], their_limits[k])
        ]
        if fitted:
            moved = np.array(
                [every[s] * float(scale) + float(shift) for _, s, scale, shift in fitted]
            )
            builds += fitted
            tables.append(undo({_SYMBOL: moved}, moved.shape)[k])
    table = np.concatenate(tables)
    x, reach = table[:, : len(_AT)], np.sort(table[:, len(_AT) :])
    span = np.array(target.span)
    reached = _close(reach, span, np.abs(x).max(axis=1, keepdims=True))
    inside = ((x >= span[0]) & (x <= span[1])).sum(axis=1)
    worth_of_ends = np.where(np.isinf(span) | (span == 0), 0.75, 2.0)
    scores = (reached * worth_of_ends).sum(axis=1) - 0.3 * (len(_AT) - inside)
    written = np.array([k == 0 or s == 0 for k, s, _, _ in builds])
    usable = np.isfinite(_prints(x)[0]) & (inside > 0) & (written | ~_is_odd_power(x, values[0]))
    kept = usable.nonzero()[0]
    program, linear = target.pieces
    pieces = program({target.index: x[kept]}, x[kept].shape)
    for place, images in enumerate((pieces, np.log(np.abs(pieces)))) if len(linear) else ():
        ours = _prints(images)
        equal, alike = (
            _close(a[..., None], b).any(axis=-1) for a, b in zip(ours, source.prints, strict=True)
        )
        worth = np.where(linear[:, None], equal + 0.25 * alike, equal + 1.0 * alike)
        scores[kept] += (0.2 if place else 1) * worth.sum(axis=0)
    # Ends that a function was fitted to, or that many functions share, are no evidence for it.
    fitted_to = np.array([[build[2:] != _UNCHANGED] for build in builds])
    support = scores - (reached * worth_of_ends * (fitted_to | (worth_of_ends < 1))).sum(axis=1)
    # But where one number was enough to fit a curve to two ends, the second confirms it.
    curved = np.isfinite(_prints(x)[1]) & ~_close(_prints(x)[1], _prints(values)[1][0])
    frugal = np.array([abs(scale) == 1 or not shift for _, _, scale, shift in builds])
    confirmed = np.all(reached & (worth_of_ends > 1), axis=1) & fitted_to[:, 0] & frugal & curved
    support += _SUPPORT * confirmed
    support -= ~written  # a function made from two pieces is bound to match them
    costs = [
        0.6 * (b[2:] != _UNCHANGED) + 0.3 * (b[0] > 0) + 0.01 * parts[b[1]].depth for b in builds
    ]
    scores -= costs
    scores[0] += 0.3 + (source.integer and target.integer) - 3 * (source.integer != target.integer)
    scores[1:] -= 2 * (source.integer or target.integer)
    chosen: list[int] = []
    for place in (
        [0] if span[0] == span[1] else kept[np.argsort(-scores[kept], kind="stable")].tolist()
    ):
        if not any(_close(x[place], x[other]).all() for other in chosen):
            chosen.append(place)
            if len(chosen) == most:
                break
    return [
        Shape(
            float(scores[place]),
            support[place] >= _SUPPORT,
            source.index,
            (inverses[k], parts[s], scale, shift),
        )
        for place in chosen or [0]
        for k, s, scale, shift in [builds[place]]
    ]
