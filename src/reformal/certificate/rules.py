"""The rules that keep a found map from explaining away a mistake."""

from __future__ import annotations

import numpy as np
from gmpy2 import mpq, remove

from reformal.certificate.pair import IDENTITY, OTHER, Pair, Phi
from reformal.certificate.rewriter import Reduced
from reformal.certificate.statement import Link, Side
from reformal.certificate.steps import Epigraph, Fix, Project, Settle, Substitute
from reformal.model.arrays import Indices
from reformal.model.names import stem


def map_fault(pair: Pair) -> str | None:
    """Why this pairing of variables may not be used, if it may not."""
    statement, a, b = pair.statement, pair.a, pair.b
    if statement.bound:
        in_a, in_b = (
            np.fromiter(indices, np.intp, len(statement.bound))
            for indices in (statement.bound.keys(), statement.bound.values())
        )
        places_a, places_b = _unchanged_places(a)[in_a], _unchanged_places(b)[in_b]
        if min(places_a.min(), places_b.min()) < 0 or (pair.partners[places_b] != places_a).any():
            return "a name in both models is the same decision in the same units"
    if statement.stems and _crosses_stems(pair):
        return "variables numbered under one stem stay under that stem"
    if len(_given(pair)) < len({link.key() for link in statement.links}):
        return "it is not the given map"
    if statement.decisions is not None:
        paired = (pair.partners >= 0).nonzero()[0]
        for reduced, places, decisions in zip(
            (a, b), (pair.partners[paired], paired), statement.decisions, strict=True
        ):
            meanings = map(reduced.meaning, places.tolist())
            alone = (one.terms for one in meanings if len(one.terms) == 1 and not one.products)
            if decisions.difference(*alone):
                return "it leaves a named decision out of the comparison"
    elif all(pair.reduced(side).liberties.projected or _free(pair, side) for side in OTHER):
        return "both models have variables of their own, so --on must name the decisions"
    if _defines_a_decision(pair):
        return "only a given map may define a new decision"
    if statement.decisions is None and (fault := _hollow(pair)):
        return fault
    if statement.claim == "reformulation" and (a.liberties.costed or b.liberties.costed):
        return "a reformulation must keep the objective's value at every point"
    return None


def objective_fault(pair: Pair, phi: Phi | None) -> str | None:
    """Why the objectives may not be related by phi. None stands for any increasing function."""
    if phi == IDENTITY:
        return None
    if pair.statement.same_objective:
        return "--same-objective asks for equal objective values"
    if pair.statement.decisions is None and any(_loses_a_cost(pair, side) for side in OTHER):
        return "a variable with a cost is left out, so the objective's values must be kept"
    units = found_units(pair)
    if not units:
        return None
    scales = {scale for scale, _ in units}
    if phi is not None and all(not shift and power_of_ten(scale) for scale, shift in units):
        undoes = len(units) == len(pair.partners) and scales == {1 / phi.scale}
        if not undoes:
            return None
    return "a map may change the variables or the objective's values, not both"


def _defines_a_decision(pair: Pair) -> bool:
    """A definition could change units unseen, or hide in another variable if it were removed.

    So it has to stay, and follow the given map, be of auxiliaries, or count as a change of units.
    """
    if not pair.a.liberties.defined and not pair.b.liberties.defined:
        return False
    given, decisions = set(_given(pair).values()), pair.statement.decisions
    unexplained = [set(reduced.liberties.defined) for reduced in (pair.a, pair.b)]
    for place, partner in enumerate(pair.partners.tolist()):
        ends = () if partner < 0 else ((pair.a, partner), (pair.b, place))
        for side, (reduced, index) in enumerate(ends):
            variable, terms = reduced.kept[index], reduced.meaning(index).terms
            auxiliary = decisions is not None and decisions[side].isdisjoint(terms)
            if place in given or auxiliary or variable in reduced.liberties.units:
                unexplained[side].discard(variable)
    return any(unexplained)


def _hollow(pair: Pair) -> str | None:
    """Optimising one model's variables away can make it look like a model that fixes them."""
    for side, other in OTHER.items():
        ours = pair.reduced(side)
        if not ours.liberties.projected and not pair.own[side]:
            continue
        if pair.partners.max(initial=-1) < 0 and (ours.liberties.projected or _free(pair, side)):
            return "it compares no decision at all"
        chosen = _valued(pair, side, (Epigraph, Settle, Project), _free(pair, side))
        if chosen and _valued(pair, other, (Substitute, Fix), pair.own[other], in_rows=True):
            return "it leaves out a variable with a cost on both sides"
    return None


def _valued(
    pair: Pair, side: Side, kinds: tuple[type, ...], own: set[int], *, in_rows: bool = False
) -> set[int]:
    """Those own, or gone by such steps, that have a cost or feed an objective variable."""
    reduced = pair.reduced(side)
    gone = {getattr(step, "variable", -1) for step in reduced.steps if isinstance(step, kinds)}
    gone.update(j for place, j in zip(pair.place(side), reduced.kept, strict=True) if place in own)
    if not gone:
        return gone
    costs, matrix = reduced.original.objective.costs.floats, reduced.original.rows.matrix
    used = np.bincount(matrix.columns, minlength=len(costs)) > 0
    costed = (used & (costs != 0)).nonzero()[0]
    variables, lone = (
        reduced.original.variables,
        costed[costed < len(reduced.original.variables.names)],
    )
    # A decision that stays within two bounds is no objective variable.
    boxed = np.isfinite(variables.upper.floats[lone] - variables.lower.floats[lone]).any()
    if len(costed) == 1 and (costed[0] in gone or not boxed):
        rows = matrix.rows[matrix.columns == costed[0]]
        costed = np.setdiff1d(matrix.columns[np.isin(matrix.rows, rows)], costed)
    idle = () if in_rows else (~used & (costs != 0)).nonzero()[0].tolist()
    return gone.intersection([*costed.tolist(), *idle])


def _loses_a_cost(pair: Pair, side: Side) -> bool:
    """Whether a variable that has a cost, and that no equality determines, is projected out."""
    free = _free(pair, side)
    has_cost = bool(free) and not free.isdisjoint(pair.system(side).objective.variables())
    return has_cost or pair.reduced(side).liberties.costed


def _free(pair: Pair, side: Side) -> set[int]:
    """A model's own variables, less those that its decisions determine."""
    return pair.system(side).undetermined(pair.own[side]) if pair.own[side] else set()


def found_units(pair: Pair) -> list[tuple[mpq, mpq]]:
    """The scale and shift from B to A of each variable whose units the user did not give."""
    a, b = pair.a, pair.b
    if not a.liberties.units and not b.liberties.units:
        return []
    units, given = [], set(_given(pair).values())
    for place, partner in enumerate(pair.partners.tolist()):
        if partner >= 0 and place not in given:
            ours, theirs = a.kept[partner], b.kept[place]
            scale_a, shift_a = a.liberties.units.get(ours, IDENTITY)
            scale_b, shift_b = b.liberties.units.get(theirs, IDENTITY)
            scale, shift = scale_b / scale_a, (shift_b - shift_a) / scale_a
            if ours in a.liberties.unsigned or theirs in b.liberties.unsigned:
                scale = abs(scale)
            if (scale, shift) != IDENTITY:
                units.append((scale, shift))
    return units


def power_of_ten(value: mpq) -> bool:
    if value <= 0 or 1 not in (value.numerator, value.denominator):
        return False
    return remove(value.numerator * value.denominator, 10)[0] == 1


def _unchanged_places(reduced: Reduced) -> Indices:
    """Where each original variable stands in the reduced model, or -1 if it does not as it was."""
    count = len(reduced.original.variables.names)
    if not reduced.steps:
        return np.arange(count)
    places = np.full(count, -1)
    for place, variable in enumerate(reduced.kept):
        if variable not in reduced.meanings:
            places[variable] = place
    return places


def _crosses_stems(pair: Pair) -> bool:
    def origin(reduced: Reduced, place: int) -> str | None:
        terms = reduced.meaning(place).terms
        return stem(reduced.original.variables.names[min(terms)]) if len(terms) == 1 else None

    stems, bound, given = pair.statement.stems, pair.statement.bound, set(_given(pair).values())
    for place, partner in enumerate(pair.partners.tolist()):
        if partner >= 0 and pair.a.kept[partner] not in bound and place not in given:
            ours, theirs = origin(pair.a, partner), origin(pair.b, place)
            if ours != theirs and ours in stems and theirs in stems:
                return True
    return False


def _given(pair: Pair) -> dict[object, int]:
    """The equations of the given map that this pairing follows, with their variables in B."""
    if not pair.statement.links:
        return {}
    wanted = {link.key() for link in pair.statement.links}
    found = {}
    for place, partner in enumerate(pair.partners.tolist()):
        if partner >= 0:
            link = Link(pair.a.meaning(partner), pair.b.meaning(place))
            if (
                link.a.terms
                and not link.a.products
                and not link.b.products
                and link.key() in wanted
            ):
                found[link.key()] = place
    return found
