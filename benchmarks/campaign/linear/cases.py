"""Seeded questions: two tiny models, the options, and what their construction guarantees."""

from __future__ import annotations

from contextlib import suppress
from random import Random
from typing import Any, NamedTuple

from gmpy2 import mpq

from benchmarks import pairs
from benchmarks.campaign.linear.models import Style, add_auxiliary, edit, random_model
from benchmarks.changes import Draft, Unsuitable
from benchmarks.disguise import disguise
from benchmarks.exact import Model, Number, Row

FAMILIES = ("shared", "renamed", "mapped", "auxiliary", "on", "stacked", "rounded")
_SHARES = (6, 5, 4, 2, 2, 4, 1)


class Case(NamedTuple):
    family: str
    a: Model
    b: Model
    options: dict[str, Any]
    holds: bool = False  # by construction, under a map that may be found


def random_style(rng: Random) -> Style:
    return Style(rng.choice((0, 0, 0, 0.6, 1)), rng.random() < 0.3, rng.random() < 0.15)


def case(seed: int, style: Style | None = None) -> Case:
    rng = Random(seed)
    (family,), style = rng.choices(FAMILIES, _SHARES), style or random_style(rng)
    claims = (
        ["equivalent"] * 6 + ["optimum"] * 2 + ["reformulation"] * (4 if family == "mapped" else 1)
    )
    options = {"claim": rng.choice(claims), "same_objective": rng.random() < 0.15}
    if style.extreme and family != "rounded" and rng.random() < 0.5:
        options["tolerance"] = 0
    if family in ("stacked", "rounded"):
        measured = family == "rounded" and rng.random() < 0.4
        return _reformulated(rng, family, Style(style.continuous, measured=measured), options)
    a = random_model(rng, style)
    b = a.copy()
    for _ in range(rng.choice((1, 1, 1, 2, 3))):
        edit(rng, b, style)
    if family == "on":
        options["on"] = list(a.variables)
        add_auxiliary(rng, a, "w", style)
    if family in ("auxiliary", "on"):
        add_auxiliary(rng, b, "u", style)
    renamed = family in ("renamed", "mapped")
    b, new = disguise(b, rng, names="fresh" if renamed else "kept", scale_rows=False)
    if family == "mapped":
        draft = Draft.of(b, rng)
        options["map"] = {old: _in_new_units(draft, name, style) for old, name in new.items()}
        return Case(family, a, draft.model, options)
    return Case(family, *rng.sample((a, b), 2), options)


def _in_new_units(draft: Draft, name: str, style: Style) -> str:
    """Sometimes replace the variable, and say what it then equals."""
    if style.special or style.extreme or style.products or draft.rng.random() < 0.7:
        return name
    scale = draft.one((1, -1) if draft.model.variables[name].integer else (1, -1, 2, 1000))
    shift = draft.one((0, 1, 5))
    draft.rescale(name, scale, shift)
    return f"{draft.decisions[-1]} / ({scale}) + {shift}"


def _reformulated(rng: Random, family: str, style: Style, options: dict[str, Any]) -> Case:
    base = random_model(rng, style)
    taken = set(base.variables)
    sides = {side: Draft.of(base, rng, taken) for side in "ab"}
    holds = family == "rounded" or rng.random() < 0.75
    if not holds:
        edit(rng, sides["b"].model, style)
    for side, step in pairs.plan("stacked", rng)[
        : rng.choice((0, 1) if family == "rounded" else (2, 4))
    ]:
        draft = sides[side]
        draft.model.rows = [row for row in draft.model.rows if row.terms or not holds]
        trial = Draft(draft.model.copy(), rng, list(draft.decisions), taken)
        barred = step in pairs.NEW_VALUES and options["same_objective"]
        barred |= step == "epigraph" and options["claim"] == "reformulation"
        if not barred and all(row.terms for row in draft.model.rows):
            with suppress(Unsuitable):
                pairs.CHANGES[step](trial)
                sides[side] = trial if trial.model.variables else draft
    a, b = (draft.model for draft in sides.values())
    if family == "rounded":
        repeated = [row for row in b.rows if rng.random() < (0.6 if row.is_equality else 0.1)]
        b.rows = [_rounded(row, rng) for row in b.rows + repeated]
    b, _ = disguise(b, rng, names=rng.choice(("kept", "fresh", "positional")), scale_rows=False)
    return Case(family, a, b, options, holds)


def _rounded(row: Row, rng: Random) -> Row:
    """As a program would write the row after scaling it in floating point."""
    factor, digits = rng.choice((1, 1 / 3, 1 / 7, 2**0.5, 1000 / 9)), rng.choice((13, 15, 17))

    def written(value: Number | None) -> Number | None:
        return value and mpq(f"{float(value) * factor:.{digits}g}")

    terms = {name: written(value) for name, value in row.terms.items()}
    return row._replace(terms=terms, lower=written(row.lower), upper=written(row.upper))
