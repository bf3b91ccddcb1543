"""Merge parallel columns: splits, differences and digits."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterator
from itertools import combinations, permutations
from typing import NamedTuple

from gmpy2 import mpq

from reformal.certificate import require
from reformal.certificate.reach import added
from reformal.certificate.rewriter import Choose, Rewriter, Step
from reformal.certificate.steps.shared import reinterpret
from reformal.model.system import (
    ONE,
    Domain,
    Form,
    empty,
    transformed,
)

_LARGEST_GROUP_TO_PERMUTE = 5


class Merge(NamedTuple):
    """Two variables that occur only as `kept + ratio * gone` become that sum."""

    kept: int
    gone: int

    def apply(self, state: Rewriter) -> None:
        kept, gone = state.linear_domain(self.kept), state.linear_domain(self.gone)
        first, second = column(state, self.kept), column(state, self.gone)
        require(self.kept != self.gone and first.keys() == second.keys(), "not parallel")
        ratios = {second[key] / value for key, value in first.items()}
        require(len(ratios) <= 1, "not parallel")
        (ratio,) = ratios or [_next_digit(kept)]
        (lower, upper), parts = kept.hull(), transformed(*gone.hull(), ratio)
        require(not empty(lower, upper) and not empty(*parts), "a variable has no value")
        if kept.integer:
            require(gone.integer and ratio.denominator == 1, "the sum is not always an integer")
        if gone.integer and lower is not None and upper is not None:
            require(abs(ratio) <= upper - lower + kept.integer, "the sum would have gaps")
        difference = Form({self.kept: ONE, self.gone: -ratio})
        state.replace(self.kept, difference)
        state.way_back.append(Choose(gone, [difference.between(lower, upper)]))
        state.domains[self.kept] = kept._replace(
            lower=added(lower, parts[0]), upper=added(upper, parts[1])
        )
        meaning = state.meaning(self.kept).plus(ratio, state.meaning(self.gone))
        reinterpret(state, self.kept, meaning)
        del state.variables[self.gone]
        state.liberties.projected = True
        if ratio == -1:
            state.liberties.unsigned.add(self.kept)


def _next_digit(domain: Domain) -> mpq:
    """Any ratio would suit variables that occur nowhere; this one loses none of their values."""
    lower, upper = domain.hull()
    return -ONE if lower is None or upper is None or upper < lower else upper - lower + 1


def column(state: Rewriter, variable: int) -> dict[int, mpq]:
    """A linear variable's coefficient in each row, and its cost under the key -1."""
    entries = {index: state.rows[index].terms[variable] for index in state.occurrences[variable]}
    if variable in state.costs:
        entries[-1] = state.costs[variable]
    return entries


def merges(state: Rewriter, kept: Container[int]) -> Iterator[Step]:
    """Parallel columns, from the smallest up, so that digits leave no gaps."""
    groups: dict[object, list[tuple[mpq, bool, bool, int]]] = defaultdict(list)
    for variable in state.variables:
        if variable not in kept and variable not in state.tangled:
            entries = column(state, variable)
            if entries:
                first = entries[min(entries)]
                direction = frozenset((key, value / first) for key, value in entries.items())
                integer = state.domains[variable].integer
                groups[direction].append((abs(first), integer, first < 0, variable))
    for group in groups.values():
        members = [member[-1] for member in sorted(group)]
        if len(members) <= _LARGEST_GROUP_TO_PERMUTE:
            yield from (Merge(*pair) for pair in permutations(members, 2))
        else:
            yield from (Merge(members[0], other) for other in members[1:])


def idle_merges(state: Rewriter, kept: Container[int]) -> Iterator[Step]:
    """The digits, or the two signs, of a number that nothing uses."""
    idle = [
        j for j in state.variables if not (j in kept or state.occurrences[j] or j in state.costs)
    ]
    parts = (state.domains[j] for j in idle)
    digits = [d.variable for d in parts if d.hull()[0] == 0 and (d.integer or d.upper is None)]
    yield from (Merge(*pair) for pair in combinations(digits[:_LARGEST_GROUP_TO_PERMUTE], 2))
