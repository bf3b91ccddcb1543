"""Rewrites for variables that are known not to be decisions."""

from __future__ import annotations

from collections.abc import Container, Iterator
from itertools import takewhile

from reformal.certificate.rewriter import Rewriter, Step
from reformal.certificate.steps import (
    Define,
    Linearise,
    Moves,
    epigraphs,
    merges,
    projections,
    substitutions,
)
from reformal.deadline import Deadline
from reformal.model.groups import connected
from reformal.model.system import ZERO
from reformal.simplify.surplus import reduce_greedily
from reformal.simplify.tidy import attempt

_MOST_NEW_ROWS = 24


def determines_the_rest(state: Rewriter, decisions: set[int]) -> bool:
    """Whether equalities and functions fix every other variable, given the decisions."""
    others = len(state.variables) - len(decisions)
    equations = sum(row.equality for row in state.rows.values()) + len(state.special)
    if not others or not decisions or others > equations:
        return not others
    state = state.copy()
    reduce_greedily(state, decisions, (substitutions,), 0, state.deadline)
    return not state.system().undetermined(state.variables.keys() - decisions)


def project_out(
    state: Rewriter, decisions: Container[int], deadline: Deadline, *, keep_values: bool
) -> Rewriter:
    """Eliminate what can be. `keep_values` spares variables that only the objective holds down."""
    moves: tuple[Moves, ...] = (merges, substitutions, projections)
    moves += () if keep_values else (epigraphs,)
    state = state.copy()
    reduce_greedily(state, decisions, moves, 0, deadline)
    if all(variable in decisions for variable in state.variables):
        return state
    # More rows are worth it only if no auxiliary is left.
    further = state.copy()
    limit = len(state.rows) * 4 + 10 * _MOST_NEW_ROWS

    def growing(current: Rewriter, kept: Container[int]) -> Iterator[Step]:
        steps = projections(current, kept, _MOST_NEW_ROWS)
        return takewhile(lambda _: len(current.rows) < limit, steps)

    reduce_greedily(further, decisions, (growing,), 0, deadline)
    return further if all(variable in decisions for variable in further.variables) else state


def by_block_cost(state: Rewriter, decisions: set[int], deadline: Deadline) -> Rewriter:
    """Describe each independent block of auxiliaries by what it costs, however it is modelled."""
    state = state.copy()
    own = state.variables.keys() - decisions
    supports = [row.variables() & own for row in state.rows.values()]
    kept = set(decisions)
    for block in connected(supports):
        members = sorted(set().union(*(supports[index] for index in block)))
        if cost := {j: state.costs[j] for j in members if j in state.costs}:
            state.take(Define(cost, ZERO))
            kept.add(len(state.domains) - 1)
    return project_out(state, kept, deadline, keep_values=True)


def linearised(state: Rewriter) -> Rewriter:
    """Give each product with a binary factor a variable of its own."""
    state = state.copy()
    for first, second in state.original.products:
        if not attempt(state, Linearise(first, second)):
            attempt(state, Linearise(second, first))
    return state
