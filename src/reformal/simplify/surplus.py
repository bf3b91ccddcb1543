"""Ways to rid a model of some variables, where there is a choice of which."""

from __future__ import annotations

from collections.abc import Container, Iterator

from reformal.certificate.rewriter import Rewriter, Step
from reformal.certificate.steps import MOVES, Moves, Substitute, idle_merges, merges
from reformal.deadline import Deadline
from reformal.simplify.tidy import attempt, substitute, tidy

_MOST_STATES = 300


def take(state: Rewriter, step: Step) -> bool:
    return substitute(state, *step) if isinstance(step, Substitute) else attempt(state, step)


def reduce_greedily(
    state: Rewriter, kept: Container[int], moves: tuple[Moves, ...], goal: int, deadline: Deadline
) -> None:
    """Take each move that applies, earlier kinds first, until `goal` variables are left."""
    turn = 0
    while turn < len(moves) and len(state.variables) > goal:
        before = len(state.variables)
        for step in moves[turn](state, kept):
            deadline.check()
            if take(state, step) and len(state.variables) <= goal:
                break
        if len(state.variables) < before:
            tidy(state, kept, deadline, slacks=False)
        turn = 0 if len(state.variables) < before else turn + 1


def merge_all(state: Rewriter, kept: Container[int], goal: int) -> None:
    """Merge parallel columns until `goal` variables are left, and fix none of the sums."""
    for moves in (merges, idle_merges):
        while len(state.variables) > goal and any(
            attempt(state, step) for step in moves(state, kept)
        ):
            state.deadline.check()
            tidy(state, range(len(state.domains)), state.deadline, slacks=False)


def reductions(
    state: Rewriter, kept: Container[int], goal: int, deadline: Deadline
) -> Iterator[Rewriter]:
    """The distinct ways down to `goal` variables, depth first, as far as is affordable."""
    seen: set[object] = set()

    def explore(current: Rewriter) -> Iterator[Rewriter]:
        if len(current.variables) <= goal:
            yield current
            return
        for moves in MOVES:
            for step in moves(current, kept):
                deadline.check()
                if len(seen) >= _MOST_STATES:
                    return
                following = current.copy()
                if take(following, step):
                    tidy(following, kept, deadline, slacks=False)
                    if (key := _identity(following)) not in seen:
                        seen.add(key)
                        yield from explore(following)

    return explore(state)


def _identity(state: Rewriter) -> object:
    """The same for two orders of the same steps, and for a sum led by either equal part."""
    meanings = frozenset(frozenset(state.meaning(j).terms.items()) for j in state.variables)
    return meanings, state.liberties.projected
