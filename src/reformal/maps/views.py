"""Views: the two models after some rewrites, ready to have their variables paired."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from itertools import islice, product

import numpy as np

from reformal.certificate.pair import OTHER
from reformal.certificate.rewriter import Reduced, Rewriter
from reformal.certificate.statement import Side, Statement
from reformal.certificate.steps import MOVES, Fix, merges, substitutions
from reformal.deadline import Deadline
from reformal.maps.graph import Picture, picture
from reformal.maps.structure import Anchors
from reformal.model.arrays import Indices
from reformal.model.convert import to_system
from reformal.model.model import Model
from reformal.model.system import System
from reformal.simplify.auxiliaries import linearised
from reformal.simplify.links import apply_links
from reformal.simplify.surplus import merge_all, reduce_greedily, reductions
from reformal.simplify.tidy import attempt, tidy
from reformal.simplify.unround import unround

Pairs = Mapping[int, int]  # from A's variables to B's, as the rewriters number them
_MOST_VARIABLES_TO_ENUMERATE = 80
_MOST_VIEWS = 100
TINY = 4  # variables; up to here, single parts of a sum are tried as decisions too


class Draft:
    """One model after some rewrites."""

    def __init__(self, state: Rewriter) -> None:
        self.state = state

    @cached_property
    def reduced(self) -> Reduced:
        return self.state.finish()


class View:
    def __init__(self, a: Reduced, b: Reduced, statement: Statement, pairs: Pairs) -> None:
        self.a, self.b, self.statement, self.pairs = a, b, statement, pairs
        self.drafts: tuple[Draft, Draft] | None = None
        self._systems: tuple[System, System] | None = None

    @cached_property
    def drawn(self) -> Picture:
        return picture(self.a.model, self.b.model, self.statement.tolerance)

    @cached_property
    def anchors(self) -> Anchors:
        return Anchors(self._placed(self.pairs), self.statement.stems)

    @property
    def even(self) -> bool:
        return len(self.a.kept) == len(self.b.kept)

    def systems(self, deadline: Deadline) -> tuple[System, System]:
        if self._systems is None:
            self._systems = to_system(self.a.model, deadline), to_system(self.b.model, deadline)
        return self._systems

    @cached_property
    def steps(self) -> tuple[str, str]:
        """Equal for two views of the same rewrites."""
        return repr(self.a.steps), repr(self.b.steps)

    def partners(self, pairs: Pairs) -> Indices:
        placed, partners = self._placed(pairs), np.full(len(self.b.kept), -1)
        partners[list(placed.values())] = list(placed.keys())
        return partners

    def meanings(self, partners: Indices, units: Mapping[int, object]) -> frozenset[object]:
        """Equal for one map, in whatever view it was found."""
        return frozenset(
            (repr(self.a.meaning(i)), repr(self.b.meaning(j)), units.get(j))
            for j, i in enumerate(partners.tolist())
            if i >= 0
        )

    def _placed(self, pairs: Pairs) -> Pairs:
        """The pairs that both reduced models still have, as those number them."""
        if not pairs or (not self.a.steps and not self.b.steps):
            return pairs
        ours, theirs = ({j: k for k, j in enumerate(side.kept)} for side in (self.a, self.b))
        return {ours[i]: theirs[j] for i, j in pairs.items() if i in ours and j in theirs}


class Views:
    """Makes the views of one statement, converting each model only once and only if needed."""

    def __init__(
        self, statement: Statement, deadline: Deadline, *, unrounded: bool = False
    ) -> None:
        self.statement, self.deadline, self._unrounded = statement, deadline, unrounded
        self._rewritten = unrounded or bool(statement.links)
        self._systems: dict[Side, System] = {}
        self._tidied: dict[tuple[int, bool], tuple[Draft, Draft]] = {}

    def model(self, side: Side) -> Model:
        return self.statement.a if side == "a" else self.statement.b

    def system(self, side: Side) -> System:
        """A model as the user wrote it."""
        if side not in self._systems:
            self._systems[side] = to_system(self.model(side), self.deadline)
        return self._systems[side]

    def start(self, side: Side) -> System:
        """The model whose facts are sought: as it was written, or with its rounding undone."""
        return self._first(side).system() if self._unrounded else self.system(side)

    def _first(self, side: Side) -> Rewriter:
        state = Rewriter(self.model(side), self.system(side), self.deadline)
        if self._unrounded:
            unround(state, self.statement.tolerance)
        return state

    @cached_property
    def _start(self) -> tuple[Draft, Draft, Pairs]:
        statement = self.statement
        a, b = map(self._first, OTHER)
        joined = statement.bound
        if statement.links:
            joined = apply_links(a, b, statement.links, joined, self.deadline)
        return Draft(a), Draft(b), joined

    def after(self, rewrite: Callable[[Rewriter], Rewriter]) -> Views | None:
        """The views that start from rewritten models, unless the rewrite changes neither."""
        before = self.tidied(self.bound, slacks=False)
        a, b = (Draft(rewrite(draft.state)) for draft in before)
        if all(
            len(new.state.steps) == len(old.state.steps)
            for new, old in zip((a, b), before, strict=True)
        ):
            return None
        views = Views(self.statement, self.deadline)
        views._systems, views._start, views._rewritten = self._systems, (a, b, self._start[2]), True
        return views

    @property
    def bound(self) -> Pairs:
        return self._start[2] if self.statement.links else self.statement.bound

    def of(self, a: Draft, b: Draft, pairs: Pairs) -> View:
        view = View(a.reduced, b.reduced, self.statement, pairs)
        view.drafts = a, b
        return view

    def drafts(self, view: View) -> tuple[Draft, Draft]:
        return view.drafts or self._start[:2]

    def as_written(self, pairs: Pairs) -> View:
        statement = self.statement
        if self._rewritten:
            return self.of(*self._start[:2], pairs)
        return View(
            Reduced.unchanged(statement.a), Reduced.unchanged(statement.b), statement, pairs
        )

    def kept(self, pairs: Pairs) -> tuple[set[int], set[int]]:
        ours, theirs = self.statement.decisions or (set(), set())
        return ours.union(pairs.keys()), theirs.union(pairs.values())

    def tidied(self, pairs: Pairs, *, slacks: bool = True) -> tuple[Draft, Draft]:
        # Only two sets of pairs occur, the bound ones without and with the guesses.
        key = len(pairs), slacks
        if key not in self._tidied:
            drafts = []
            for draft, kept in zip(self._start[:2], self.kept(pairs), strict=True):
                state = draft.state.copy()
                tidy(state, kept, self.deadline, slacks=slacks)
                drafts.append(Draft(state) if len(state.steps) > len(draft.state.steps) else draft)
            self._tidied[key] = drafts[0], drafts[1]
        return self._tidied[key]

    def simplest(self, pairs: Pairs) -> Iterator[View]:
        """The likeliest views that have as many variables in A as in B."""
        full = self.tidied(pairs)
        yield from self._evened(*full, pairs)
        if any(draft.state.way_back for draft in full):
            # Where a variable is a slack in one model only by chance, it has to stay.
            light = self.tidied(pairs, slacks=False)
            for a, b in ((light[0], full[1]), (full[0], light[1]), light):
                if len(a.state.variables) == len(b.state.variables):
                    yield self.of(a, b, pairs)
        if self.statement.a.products or self.statement.b.products:
            a, b = (Draft(linearised(draft.state)) for draft in full)
            yield from self._evened(a, b, pairs)

    def _evened(self, a: Draft, b: Draft, pairs: Pairs) -> Iterator[View]:
        drafts, sizes = [a, b], [len(a.state.variables), len(b.state.variables)]
        if sizes[0] == sizes[1]:
            yield self.of(a, b, pairs)
            return
        larger = int(sizes[1] > sizes[0])
        kept, start = self.kept(pairs)[larger], drafts[larger].state
        for moves in (MOVES, (substitutions, *MOVES)):
            state = start.copy()
            reduce_greedily(state, kept, moves, min(sizes), self.deadline)
            if len(state.variables) == min(sizes):
                drafts[larger] = Draft(state)
                yield self.of(drafts[0], drafts[1], pairs)

    def plainest(self) -> Iterator[View]:
        """Views of any sizes, with and without the variables that are fixed or slacks."""
        unfixed = [draft.state.copy() for draft in self._start[:2]]
        for state in unfixed:
            tidy(state, range(len(state.domains)), self.deadline, slacks=False)
        slackless = [state.copy() for state in unfixed]
        for state, kept in zip(slackless, self.kept(self.bound), strict=True):
            hulls = enumerate(domain.hull() for domain in state.domains)
            fixed = {j for j, (lower, upper) in hulls if lower is not None and lower == upper}
            tidy(state, kept | fixed, self.deadline)
        for drafts in (
            list(self.tidied(self.bound)),
            *([*map(Draft, s)] for s in (unfixed, slackless)),
        ):
            evened = False
            for side, kept in enumerate(self.kept(self.bound)):
                state = drafts[side].state.copy()
                goal = len(drafts[1 - side].state.variables)
                for size in dict.fromkeys((goal, goal - 1, 0)):
                    before = len(state.variables)
                    merge_all(state, kept, size)
                    if len(state.variables) < before:
                        evened |= len(state.variables) == goal
                        merged = [*drafts[:side], Draft(state.copy()), *drafts[side + 1 :]]
                        yield self.of(merged[0], merged[1], self.bound)
            if not evened or max(len(draft.state.variables) for draft in drafts) <= TINY:
                yield self.of(drafts[0], drafts[1], self.bound)
        if max(len(state.variables) for state in unfixed) <= TINY:
            yield from self._one_fewer(unfixed)

    def _one_fewer(self, unfixed: list[Rewriter]) -> Iterator[View]:
        """In a tiny model, any variable that an equality determines may be the auxiliary."""
        whole = list(map(Draft, unfixed))
        for side, kept in enumerate(self.kept(self.bound)):
            start = unfixed[side]
            fixes = [Fix(variable) for variable in start.variables if variable not in kept]
            for step in [*substitutions(start, kept), *fixes]:
                if attempt(state := start.copy(), step):
                    a, b = (Draft(state), whole[1]) if side == 0 else (whole[0], Draft(state))
                    yield self.of(a, b, self.bound)

    def enumerated(self, pairs: Pairs) -> Iterator[Iterator[View]]:
        """For small models, batches of choices of variables to remove, the likeliest first."""
        kept, seen = self.kept(pairs), set()
        a, b = (draft.state for draft in self.tidied(pairs))
        light_a, light_b = (draft.state for draft in self.tidied(pairs, slacks=False))
        starts = [(a, b)]
        for side, state in enumerate((a, b)):
            # Digits can be merged in very many orders, and nearly always all of them should be.
            merged = state.copy()
            reduce_greedily(merged, kept[side], (merges,), 0, self.deadline)
            if len(merged.steps) > len(state.steps):
                starts.insert(0, (merged, b) if side == 0 else (a, merged))
        plans = [(start, extra) for extra in (0, 1) for start in starts]
        for start, extra in (*plans, ((light_a, light_b), 0), (starts[0], 2)):
            if (key := (len(start[0].steps), len(start[1].steps), extra)) not in seen:
                seen.add(key)
                yield islice(self._reduced_alike(start, pairs, extra), _MOST_VIEWS)

    def _reduced_alike(
        self, start: tuple[Rewriter, Rewriter], pairs: Pairs, extra: int
    ) -> Iterator[View]:
        sizes, kept = [len(state.variables) for state in start], self.kept(pairs)
        if max(sizes) > _MOST_VARIABLES_TO_ENUMERATE:
            return
        found: list[list[Draft]] = [[], []]
        for side in sorted((0, 1), key=sizes.__getitem__):
            states = reductions(start[side], kept[side], min(sizes) - extra, self.deadline)
            found[side] = [Draft(state) for state in islice(states, _MOST_VIEWS)]
            if not found[side]:
                return
        for a, b in product(*found):
            own = a.state.liberties.projected and b.state.liberties.projected
            even = len(a.state.variables) == len(b.state.variables)
            if even and not (own and self.statement.decisions is None):
                yield self.of(a, b, pairs)
