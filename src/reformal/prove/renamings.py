"""Rule out every pairing of variables, in any units that the rules for found maps allow.

If the optimal values differ, a map may only rename, and scale by powers of ten. It must then
carry each variable's range over the optimal points, and over all points, to its partner's.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice

import numpy as np
from gmpy2 import mpq

from reformal.certificate.pair import OTHER
from reformal.certificate.rewriter import Rewriter
from reformal.certificate.statement import Side
from reformal.certificate.steps import epigraphs, merges, substitutions
from reformal.deadline import Deadline
from reformal.maps.structure import Pairing
from reformal.maps.units import Units
from reformal.model.numbers import approximate
from reformal.model.system import ONE, ZERO, Form, Limit, Row
from reformal.prove.facts import Contrast, Facts
from reformal.prove.relaxation import Stuck
from reformal.simplify.surplus import reduce_greedily
from reformal.simplify.tidy import tidy

_MOST_VARIABLES = 200
_MOST_SURVIVORS = 120
_CLOSE = 1e-6  # generous: a doubtful pairing counts as possible


def rule_out_renamings(
    facts: Facts, *, all_failed: bool
) -> tuple[Contrast | None, list[tuple[Pairing, Units]]]:
    """A refutation that stands once each of the listed maps has failed too."""
    ours, theirs = facts.optimum("a"), facts.optimum("b")
    if not ours.status == theirs.status == "optimal" or ours.point is None:
        return None, []
    a, b = _Profile("a", facts), _Profile("b", facts)
    constant = facts.one_constant_objective()
    if constant is not None:
        # In a larger model the objective might vary only with auxiliaries, which are projected out.
        varying, flat = (a, b) if constant.source == "a" else (b, a)
        if varying.independent <= flat.fewest:
            return constant._replace(rules_out="renamings"), []
    if not facts.rounding.separates(ours.value, theirs.value) or not all(map(facts.steady, OTHER)):
        return None, []
    survivors: list[tuple[Pairing, Units]] = []
    # Leaving out a variable that has a cost is allowed only where the values are kept.
    if not all_failed and a.costed <= b.size and b.costed <= a.size:
        try:
            survivors = _survivors(a, b)
        except Stuck:
            return None, []
    reason = "the optimal values differ, and no pairing of the variables accounts for that"
    by_smt = ours.by_smt or theirs.by_smt or facts.extents_by_smt
    return Contrast("renamings", "optima", reason, "a", [ours.point], by_smt), survivors


class _Profile:
    """What a renaming has to keep of one model."""

    def __init__(self, side: Side, facts: Facts) -> None:
        self.side, self.facts, self.deadline = side, facts, facts.deadline
        self.system = facts.system(side)
        self.size = len(self.system.domains)
        # A decision is a variable, or a sum that the model holds only as a whole.
        self.quantities = [Form({variable: ONE}) for variable in range(self.size)]
        state = Rewriter(facts.views.model(side), self.system, self.deadline)
        tidy(state, (), self.deadline, slacks=False)
        reduce_greedily(state, (), (merges,), 0, self.deadline)
        self.costed = len(state.costs) - sum(row.equality for row in state.rows.values())
        self.quantities += state.meanings.values()
        reduce_greedily(state, (), (merges, substitutions), 0, self.deadline)
        self.quantities += [form for form in state.meanings.values() if form not in self.quantities]
        self.independent = len(state.variables)
        reduce_greedily(state, (), (epigraphs,), 0, self.deadline)
        self.fewest = len(state.variables)

    def range(self, index: int, optimal: bool) -> tuple[Limit, Limit]:
        form = self.quantities[index]
        return self.facts.extent(self.side, form, self.system, form, optimal=optimal)

    @cached_property
    def ranks(self) -> list[tuple[int, ...]]:
        """How the best values rank when each variable is held at either end of its range."""
        values = [
            [
                self.facts.solved(self.system.with_rows(Row({variable: ONE}, end, end))).value
                for end in self.range(variable, False)
                if end is not None
            ]
            for variable in range(self.size)
        ]
        order = {value: rank for rank, value in enumerate(sorted(set().union(*values)))}
        return [tuple(map(order.__getitem__, ends)) for ends in values]


def _survivors(a: _Profile, b: _Profile) -> list[tuple[Pairing, Units]]:
    """The maps that the ranges leave possible. Raises `Stuck` if they cannot be listed."""
    if max(a.size, b.size) > _MOST_VARIABLES:
        raise Stuck
    options = [
        {j: fit for j in range(len(b.quantities)) if (fit := _powers(a, i, b, j)) is not None}
        for i in range(len(a.quantities))
    ]
    if _largest_matching(list(map(list, options))) < min(a.fewest, b.fewest):
        return []
    if not a.size == a.fewest == b.size == b.fewest:
        raise Stuck
    if not a.facts.rounding.noise:
        options = [
            {j: k for j, k in row.items() if a.ranks[i] == b.ranks[j]}
            for i, row in enumerate(options)
        ]
    found: list[tuple[Pairing, Units]] = []
    for partners in islice(_matchings(options, {}, a.deadline), _MOST_SURVIVORS + 1):
        powers = [options[partners[j]][j] for j in range(b.size)]
        if not all(powers) or len(found) == _MOST_SURVIVORS:
            raise Stuck
        units = {j: (mpq(10) ** -power[0], ZERO) for j, power in enumerate(powers) if power[0]}
        found.append(
            (Pairing(np.array([partners[j] for j in range(b.size)], np.intp), True), units)
        )
    return found


def _powers(a: _Profile, first: int, b: _Profile, second: int) -> list[int] | None:
    """The power of ten from one quantity to the other: empty if any fits, None if none does."""
    signless = len(a.quantities[first].terms) > 1 or len(b.quantities[second].terms) > 1
    mine: list[float] = []
    others: tuple[list[float], list[float]] = [], []
    for optimal in (True, False):
        mine += _floats(*a.range(first, optimal))
        lower, upper = _floats(*b.range(second, optimal))
        others[0].extend((lower, upper))
        others[1].extend((-upper, -lower))
        fits = [_decimal_multiple(mine, other) for other in others[: 1 + signless]]
        if fits.count(None) == len(fits):
            return None
    return fits[0] or []


def _floats(lower: Limit, upper: Limit) -> tuple[float, float]:
    return -math.inf if lower is None else approximate(
        lower
    ), math.inf if upper is None else approximate(upper)


def _decimal_multiple(first: Sequence[float], second: Sequence[float]) -> list[int] | None:
    exponents = []
    for x, y in zip(first, second, strict=True):
        if math.isinf(x) or math.isinf(y):
            if x != y:
                return None
        elif max(abs(x), abs(y)) > _CLOSE:
            if x * y <= 0:
                return None
            exponents.append(math.log10(abs(y)) - math.log10(abs(x)))
    power = [round(exponent) for exponent in exponents[:1]]
    return power if all(abs(exponent - power[0]) < _CLOSE for exponent in exponents) else None


def _matchings(
    options: Sequence[Mapping[int, object]], partners: dict[int, int], deadline: Deadline
) -> Iterator[dict[int, int]]:
    """Each way to give all of A's variables different partners, from B's variable to A's."""
    deadline.check()
    if len(partners) == len(options):
        yield partners
        return
    rest = [[j for j in row if j not in partners] for row in options[len(partners) :]]
    if _largest_matching(rest) == len(rest):
        for second in rest[0]:
            yield from _matchings(options, {**partners, second: len(partners)}, deadline)


def _largest_matching(options: Sequence[Sequence[int]]) -> int:
    holders: dict[int, int] = {}

    def place(first: int, visited: set[int]) -> bool:
        for second in options[first]:
            if second not in visited:
                visited.add(second)
                if second not in holders or place(holders[second], visited):
                    holders[second] = first
                    return True
        return False

    return sum(place(first, set()) for first in range(len(options)))
