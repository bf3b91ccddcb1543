"""Random tiny models, and edits that may or may not do harm."""

from __future__ import annotations

from random import Random
from typing import NamedTuple

from gmpy2 import mpq

from benchmarks.exact import (
    BINARY,
    FREE,
    Model,
    Number,
    Row,
    Sos,
    Terms,
    Var,
    evaluate,
    plus,
    times,
)

_NAMES = ("ash", "box", "elm", "fir")
_SPANS = [(0, 1)] * 4 + [(0, 2), (0, 3), (0, 3), (-1, 1), (1, 3), (-2, 0), (2, 2), (2, 4)]
_OPEN_SPANS = [(0, None)] * 4 + [(None, None), (None, 2), (1, None), (0, mpq(5, 2))]
_EXTREMES = (10**15, 10**15 + 1, 10**9 + 7, 10**6, mpq(1, 10**9), mpq(3, 10**7))


class Style(NamedTuple):
    continuous: float = 0  # the chance of each variable
    special: bool = False  # semi-continuous variables, SOS and indicators
    extreme: bool = False
    products: bool = False
    measured: bool = False  # coefficients with many digits, whose ratios are not simple


def _terms(rng: Random, names: list[str], style: Style) -> Terms:
    chosen = rng.sample(names, rng.randint(1, len(names)))
    terms: Terms = {x: rng.choice((-3, -2, -1, -1, 1, 1, 1, 2, 2, 3, 5, mpq(1, 2))) for x in chosen}
    if style.measured:
        terms = {x: c * mpq(rng.randrange(10**5, 10**6), 10**5) for x, c in terms.items()}
    if style.products and rng.random() < 0.2:
        terms[tuple(sorted(rng.choices(names, k=2)))] = rng.choice((-2, -1, 1, 2))
    if style.extreme and rng.random() < 0.5:
        terms[rng.choice(chosen)] = rng.choice(_EXTREMES) * rng.choice((-1, 1))
    return terms


def _likely_value(rng: Random, var: Var) -> Number:
    lower = -1 if var.lower is None else int(var.lower)
    return rng.randint(lower, max(lower, lower + 2 if var.upper is None else int(var.upper)))


def random_row(rng: Random, model: Model, style: Style) -> Row:
    terms = _terms(rng, list(model.variables), style)
    level = evaluate(terms, {x: _likely_value(rng, var) for x, var in model.variables.items()})
    lower, upper = level - rng.randint(0, 3), level + rng.randint(0, 3)
    ends = rng.choice([(None, upper)] * 4 + [(lower, None)] * 2 + [(lower, upper), (level, level)])
    binaries = [name for name, var in model.variables.items() if var == BINARY]
    linear = all(isinstance(term, str) for term in terms)
    if style.special and binaries and linear and rng.random() < 0.4:
        return Row("", terms, *ends, (rng.choice(binaries), rng.randint(0, 1)))
    return Row("", terms, *ends)


def random_model(rng: Random, style: Style) -> Model:
    names = list(_NAMES[: rng.choice((1, 2, 2, 3, 3) if style.continuous else (1, 2, 2, 3, 3, 4))])
    costs = _terms(rng, names, style) if rng.random() < 0.93 else {}
    model = Model({}, [], costs, rng.random() < 0.5, rng.choice((0, 0, 0, 7)))
    for name in names:
        integer = rng.random() >= style.continuous
        lower, upper = rng.choice(_SPANS if integer else _SPANS + _OPEN_SPANS)
        semi = style.special and bool(lower and lower > 0 and upper) and rng.random() < 0.5
        model.var(name, Var(lower, upper, integer, semi))
    if style.special and len(names) > 1 and rng.random() < 0.3:
        members = rng.sample(names, rng.randint(2, len(names)))
        model.sos = [Sos("set", rng.randint(1, 2), tuple(members))]
    model.rows = [random_row(rng, model, style) for _ in range(rng.randint(0, 3))]
    return model


def edit(rng: Random, model: Model, style: Style) -> None:
    rows, name, step = model.rows, rng.choice(list(model.variables)), rng.choice((-1, 1))
    var, place = model.variables[name], rng.randrange(len(rows) or 1)
    row = rows[place] if rows else None
    plain = not var.semi and all(not one.guard or one.guard[0] != name for one in rows)
    match rng.randrange(14):
        case 0 | 1:
            rows.append(random_row(rng, model, style))
        case 2 if row:
            del rows[place]
        case 3 if row:
            rows[place] = row._replace(terms=plus(row.terms, {name: step}))
        case 4 if row:
            lower, upper = (None if end is None else end + step for end in row[2:4])
            rows[place] = row._replace(lower=lower, upper=upper)
        case 5 if row and not style.extreme:
            rows[place] = row.scaled(rng.choice((2, -3, mpq(1, 10), 10**4, mpq(1, 10**9))))
        case 6:
            model.objective = plus(model.objective, {name: step})
        case 7:
            model.objective = times(model.objective, 3)
            model.constant += rng.randint(0, 1)
        case 8:
            model.maximize ^= True
            model.objective = times(model.objective, -1 if rng.random() < 0.7 else 1)
        case 9 if plain and var.upper is not None:
            model.variables[name] = var._replace(upper=var.upper + step)
        case 10 if style.special:
            model.variables[name] = var._replace(semi=False)
            model.sos = [one._replace(width=3 - one.width) for one in model.sos]
        case 11 if plain and var[:2] != (None, None):
            rows.append(Row("", {name: 1}, *var[:2]))
            model.variables[name] = FREE._replace(integer=var.integer)
        case 12 if plain and style.continuous and None not in var[:2]:
            model.variables[name] = var._replace(integer=not var.integer)
        case 13 if row:
            ends = rng.choice(((None, row.upper), (row.upper, row.lower), (row.upper, row.upper)))
            rows[place] = (
                row._replace(lower=ends[0], upper=ends[1]) if ends != (None, None) else row
            )


def add_auxiliary(rng: Random, model: Model, name: str, style: Style) -> None:
    names = list(model.variables)
    integer = rng.random() >= style.continuous
    spans = ((0, 1), (0, 3), (-2, 4)) if integer else ((0, 3), (0, None), (None, None))
    model.var(name, Var(*rng.choice(spans), integer), rng.choice((0, 0, 0, -1, 1)))
    for _ in range(rng.randint(1, 2)):
        terms = {x: rng.choice((-1, 1, 2)) for x in rng.sample(names, min(2, len(names)))}
        level = rng.randint(-1, 2)
        ends = rng.choice(((None, level), (level, None), (level, level)))
        model.row(terms | {name: rng.choice((-2, -1, -1, 1))}, *ends)
