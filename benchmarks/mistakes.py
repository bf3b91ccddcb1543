"""Changes to a plain word problem that no map allowed by the claim `equivalent` can hide.

Most make the feasible set strictly larger or smaller, and HiGHS must find a point in between.
That is enough. Every variable has a cost, so a map that keeps the objective's values permutes
the cost terms, and some power of it is a translation at no cost. A pure renaming has a power
that is the identity. Neither takes a set strictly into itself when the set is bounded or its costs
are positive. Units in powers of ten would scale the optimum by a power of ten, and that is tested.

The other changes are held to invariants: the optimal value, for maps that keep the objective's
values, and the leading digits of each variable's range, for maps that keep units up to powers
of ten.
"""

from __future__ import annotations

from gmpy2 import mpq

from benchmarks.changes import Draft, at_most, expand, expandable, require
from benchmarks.exact import BINARY, Model, Number, Row, Var
from benchmarks.solve import extent, optimum
from benchmarks.word_problems import word_problem

_MARGIN = mpq(1, 100)  # far above the solver's tolerances


def _feasible(model: Model) -> bool:
    return optimum(model.copy(objective={})).status == "optimal"


def _can_break(model: Model, row: Row) -> bool:
    row = at_most(row)
    return _feasible(model.copy(rows=[*model.rows, Row("", row.terms, row.upper + _MARGIN)]))


def _require_similar_optimum(old: Model, new: Model) -> None:
    before, after = optimum(old), optimum(new)
    require(before.status == after.status == "optimal" and abs(before.value) > _MARGIN)
    require(0.2 < after.value / before.value < 5)


def _require_other_optimum(old: Model, new: Model) -> None:
    """In the form that minimises, since maximising f is minimising -f."""
    before, after = optimum(old), optimum(new)
    sign = 1 if old.maximize == new.maximize else -1
    require(before.differs(after._replace(value=sign * after.value)))


def _require_other_ranges(old: Model, new: Model) -> None:
    def digits(model: Model) -> list[list[str]]:
        found = []
        for name, var in model.variables.items():
            ends = [round(end.value, 5) + 0.0 for end in extent(model, name)]
            # A binary that is always 1 is the complement of one that is always 0.
            ends = [0.0, 0.0] if var == BINARY and ends == [1, 1] else ends
            found.append([f"{end:.3e}"[:5] for end in ends])
        return sorted(found)

    require(len(old.variables) != len(new.variables) or digits(old) != digits(new))


def _mistype(value: Number, draft: Draft) -> Number:
    step = draft.one((1, 1, 2, 5, 10, mpq(1, 2)))
    wrong = value + step * draft.one((1, -1))
    require(wrong * value > 0)
    return wrong


def _replace_row(draft: Draft, old: Row, new: Row) -> None:
    model, before = draft.model, draft.model.copy()
    model.rows[model.rows.index(old)] = new
    require(_can_break(before, new) or _can_break(model, old))
    _require_similar_optimum(before, model)


def change_coefficient(draft: Draft) -> None:
    row = draft.one(draft.model.rows)
    name = draft.one(list(row.terms))
    terms = row.terms | {name: _mistype(row.terms[name], draft)}
    _replace_row(draft, row, row._replace(terms=terms))


def change_right_hand_side(draft: Draft) -> None:
    row = draft.one(draft.model.rows)
    side = "upper" if row.lower is None else "lower"
    _replace_row(draft, row, row._replace(**{side: _mistype(getattr(row, side), draft)}))


def drop_loose_rows(draft: Draft) -> None:
    """The optimum stays, and at least one of the rows did rule something out."""
    model, best = draft.model, optimum(draft.model)
    dropped = []
    for row in draft.rng.sample(model.rows, min(len(model.rows) - 1, 3)):
        rest = [other for other in model.rows if other is not row]
        found = optimum(model.copy(rows=rest))
        if found.status == "optimal" and not found.differs(best):
            model.rows = rest
            dropped.append(row)
    require(any(_can_break(model, row) for row in dropped))
    # A variable in no row would be a different mistake.
    require(all(any(name in row.terms for row in model.rows) for name in model.variables))


def lose_integrality(draft: Draft) -> None:
    model, before = draft.model, draft.model.copy()
    name = draft.one(draft.where(lambda var: var.integer))
    model.variables[name] = model.variables[name]._replace(integer=False)
    least, _ = extent(before, name)
    half = round(least.value) + mpq(1, 2)
    require(model.variables[name].upper is None or half < model.variables[name].upper)
    require(_feasible(model.copy(variables=model.variables | {name: Var(half, half)})))
    _require_similar_optimum(before, model)


def use_too_few_digits(draft: Draft) -> None:
    before, base = draft.model.copy(), draft.one((2, 10))
    name, digits = draft.one(expandable(draft, base))
    require(digits > 2 and _can_break(before, Row("", {name: 1}, None, base ** (digits - 1) - 1)))
    expand(draft, name, base, digits - 1)
    _require_similar_optimum(before, draft.model)


def flip_objective(draft: Draft) -> None:
    """No renaming reverses the order, since all costs but fixed charges have one sign."""
    before = draft.model.copy()
    draft.model.maximize ^= True
    _require_other_optimum(before, draft.model)


def flip_row(draft: Draft) -> None:
    model, before = draft.model, draft.model.copy()
    row = draft.one([row for row in model.rows if len(row.terms) > 1])
    model.rows[model.rows.index(row)] = row._replace(lower=row.upper, upper=row.lower)
    _require_other_optimum(before, model)
    _require_other_ranges(before, model)


def swap_for_unrelated(draft: Draft) -> None:
    before, draft.model = draft.model, word_problem(draft.rng, plain=True)
    _require_other_optimum(before, draft.model)
    _require_other_ranges(before, draft.model)


def drop_objective(draft: Draft) -> None:
    """Of this model or of an unrelated one. Exactly one objective is then constant."""
    before = draft.model
    draft.model = draft.one((before, word_problem(draft.rng, plain=True))).copy(objective={})
    _require_other_optimum(before, draft.model)
    require(optimum(before).differs(optimum(before.copy(maximize=not before.maximize))))
