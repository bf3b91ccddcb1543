"""When a map that was found explains enough of both models for its failure to refute."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from reformal.certificate.pair import IDENTITY, OTHER, Pair
from reformal.certificate.rules import found_units
from reformal.certificate.statement import Side
from reformal.model.arrays import spans
from reformal.pipeline.attempt import Attempt
from reformal.pipeline.differences import Difference
from reformal.prove.facts import Facts

_SLIP = 2  # numbers that one slip may change
_FEW_ROWS, _FEW_IN_EVERY = 3, 10
_MOST_PARTS = 200
_MANY_ROWS = 100


def _is_a_slip(differences: Sequence[Difference]) -> bool:
    return sum(len(difference.edits) or 1 for difference in differences) <= _SLIP


def _only_fitted(attempt: Attempt) -> bool:
    """Units can make any two objectives agree, or else a row or two, which so explain nothing."""
    pair = attempt.candidate.pair
    if not found_units(pair):
        return False
    # The units of a variable without a cost come from a row.
    costless = not pair.a.model.objective.costs.floats.all()
    fitted = int(costless) if pair.comparison.cost_pivot else _SLIP
    return len(pair.comparison.alignment.rows_a) <= fitted or _one_column_misfits(attempt)


def _one_column_misfits(attempt: Attempt) -> bool:
    """If a cost and the rows differ in one variable alone, its units were fitted wrongly."""
    differences = attempt.differences
    if differences.objective is None or not differences.constraints:
        return False
    columns = differences.objective.columns
    return len(columns) == 1 and all(one.columns == columns for one in differences.constraints)


def is_plainly_near(attempt: Attempt) -> bool:
    """The map failed, and only a number or two differ, or a row or two."""
    few = attempt.candidate.pair.comparison.open_parts <= 4 * _SLIP
    return (
        attempt.failure is not None
        and attempt.candidate.basis != "trial"
        and few
        and not _only_fitted(attempt)
        and _is_a_slip(attempt.differences.all())
    )


def leaves_little_doubt(attempt: Attempt) -> bool:
    """So much else matches that rewriting the models further would not find a better map."""
    pair = attempt.candidate.pair
    failed = attempt.failure is not None and attempt.candidate.basis != "trial"
    if not failed or pair.comparison.open_parts > 4 * _SLIP:
        return False
    lengths, costs = np.diff(pair.a.model.rows.matrix.starts), pair.a.model.objective.costs.floats
    matched = int(np.count_nonzero(lengths[pair.comparison.alignment.rows_a] > 1))
    # Costs that are the same in both models tell the variables apart as well as rows do.
    evidence = matched + (len({*abs(costs[:_MANY_ROWS])}) - 1 if matched and _held(pair) else 0)
    one_row = len(attempt.differences.all()) == 1 and evidence > matched and evidence > _SLIP + 1
    if not (one_row or (evidence > _SLIP and is_plainly_near(attempt))):
        return False
    if not _every_variable_is_identified(pair):
        return False
    return not any(_may_hold_an_auxiliary(pair, side) for side in OTHER)


def _may_hold_an_auxiliary(pair: Pair, side: Side) -> bool:
    """Whether a row that differs is the only one of a slack or of an objective variable."""
    model = pair.reduced(side).model
    matrix, costs = model.rows.matrix, model.objective.costs.floats
    lone = np.bincount(matrix.columns, minlength=len(costs)) == 1
    lone &= (costs == 0) | (np.count_nonzero(costs) == 1)
    rows = (part.number for part in pair.left_over(side) if part.kind in ("lower", "upper"))
    columns = (matrix.columns[matrix.starts[row] : matrix.starts[row + 1]] for row in rows)
    return not pair.reduced(side).steps and any(lone[used].any() for used in columns)


def rules_out_other_units(attempt: Attempt) -> bool:
    """Equal costs fix every scale, and a shift would disturb more than a slip does."""
    pair = attempt.candidate.pair
    many = len(pair.comparison.alignment.rows_a) > _MANY_ROWS
    fixed = _held(pair) or (many and pair.objective_rounding(IDENTITY) is not None)
    return fixed and leaves_little_doubt(attempt)


def suits_a_shift(pair: Pair) -> bool:
    """Some shift can explain almost any right-hand sides, but then it breaks the bounds."""
    a, b, broken = pair.a, pair.b, 0
    ours, theirs = a.model.variables, b.model.variables
    for kind, j in pair.left_over("b") if found_units(pair) else ():
        if kind == "domain" and (i := pair.partners[j]) >= 0:
            changes = a.liberties.units.get(a.kept[i]), b.liberties.units.get(b.kept[j])
            ends = ((ours.lower, theirs.lower), (ours.upper, theirs.upper))
            held = any(x.floats[i] == y.floats[j] and np.isfinite(x.floats[i]) for x, y in ends)
            broken += not held and any(change and change[1] for change in changes)
    return broken < _SLIP


def _held(pair: Pair) -> bool:
    """Whether every variable has the same cost in both models, and the same bounds."""
    model = pair.a.model
    return (
        pair.objective_rounding(IDENTITY) is not None
        and bool(model.objective.costs.floats.all())
        and bool(np.isfinite(model.variables.lower.floats).all())
        and all(part.kind != "domain" for part in pair.comparison.only_a)
    )


def is_near(attempt: Attempt, facts: Facts) -> bool:
    pair, arbitrary = attempt.candidate.pair, attempt.candidate.arbitrary
    comparison = pair.comparison
    if _only_fitted(attempt):
        return False
    matched, whole = len(comparison.alignment.rows_a), not any(pair.own.values())
    # A renaming cannot carry a set onto a strict part of itself.
    if comparison.costs_agree and whole and not (comparison.only_a and comparison.only_b):
        return matched > 0 or comparison.cost_pivot is not None
    fewer, more = sorted(len(side.model.rows.names) for side in (pair.a, pair.b))
    few = max(_FEW_ROWS, more // _FEW_IN_EVERY)
    if comparison.open_parts > _MOST_PARTS:
        return False
    # A difference that provably does no harm is explained, if enough else matches outright.
    credible = 2 * matched >= fewer or (comparison.costs_agree and not found_units(pair))
    unexplained = attempt.harmful if matched and credible else attempt.differences.constraints
    objective = attempt.differences.objective
    if _is_a_slip([*unexplained, *filter(None, [objective])]) and not arbitrary:
        return True
    if objective is not None:
        return not unexplained and not arbitrary
    if len(unexplained) > few:
        return False
    if not arbitrary and _every_variable_is_identified(pair):
        return True
    # Any two single costs are multiples of each other.
    telling = matched or np.count_nonzero(pair.a.model.objective.costs.floats) > 1
    return bool(telling) and comparison.cost_pivot is not None and _optima_conflict(pair, facts)


def is_closest_of_all(attempt: Attempt) -> bool:
    """Where every pairing in all units has failed, one that explains most of the models."""
    pair = attempt.candidate.pair
    comparison, unexplained = pair.comparison, len(attempt.harmful)
    domains = len(pair.a.kept) - sum(part.kind == "domain" for part in comparison.only_a)
    explained = len(comparison.alignment.rows_a) + domains + comparison.costs_agree
    near = unexplained <= min(_FEW_ROWS, explained - (not comparison.costs_agree))
    # With other costs and other variables, both models may well have auxiliaries.
    sizes = {len(model.variables.names) for model in pair.statement[:2]}
    alike = comparison.costs_agree or (len(sizes) == 1 and not pair.statement.bound)
    return near and alike and not any(pair.own.values())


def may_be_a_missed_reformulation(attempt: Attempt, facts: Facts) -> bool:
    """Rewritten models with one optimal value, where fewer rows match than do harm."""
    pair = attempt.candidate.pair
    sizes = {len(model.variables.names) for model in pair.statement[:2]}
    if pair.statement.bound or sizes == {len(pair.a.kept)}:
        return False
    costs = np.count_nonzero(pair.a.model.objective.costs.floats)
    halves = {part.number for part in pair.left_over("a") if part.kind in ("lower", "upper")}
    rows = np.count_nonzero(~np.isin(pair.comparison.alignment.rows_a, list(halves)))
    matched = rows + (pair.comparison.costs_agree and costs > 1)
    if matched > _FEW_ROWS or matched >= max(1, len(attempt.harmful)):
        return False
    ours, theirs = facts.optimum("a"), facts.optimum("b")
    apart = ours.status == "optimal" and facts.rounding.separates(ours.value, theirs.value)
    return ours.status == theirs.status and not apart


def _every_variable_is_identified(pair: Pair) -> bool:
    """Whether each has a cost or is in a row that matched, so that no other units could fit."""
    model, rows = pair.a.model, pair.comparison.alignment.rows_a
    matrix = model.rows.matrix
    identified = model.objective.costs.floats != 0
    identified |= np.bincount(matrix.columns, minlength=len(identified)) == 0
    identified[
        matrix.columns[spans(matrix.starts[rows], (matrix.starts[1:] - matrix.starts[:-1])[rows])]
    ] = True
    return len(rows) > 0 and not any(pair.own.values()) and bool(identified.all())


def _optima_conflict(pair: Pair, facts: Facts) -> bool:
    ours, theirs, phi = facts.optimum("a"), facts.optimum("b"), pair.written_phi
    if phi is None or not ours.status == theirs.status == "optimal":
        return False
    return facts.rounding.separates(phi.scale * ours.value + phi.offset, theirs.value)
