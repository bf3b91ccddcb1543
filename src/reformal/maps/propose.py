"""Every way of proposing a map, as rounds in order of cost."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice

from reformal.maps.candidates import Candidate, Candidates
from reformal.maps.graph import picture
from reformal.maps.near import cost_ratio, near_pairings
from reformal.maps.structure import Pairing, exact_pairing
from reformal.maps.symmetry import GaveUp
from reformal.maps.units import unit_changes
from reformal.maps.views import Draft, Pairs, View, Views
from reformal.model.model import Model
from reformal.model.system import ONE
from reformal.simplify.auxiliaries import by_block_cost, determines_the_rest

Round = Callable[[], Iterator[Candidate]]
_MOST_VIEWS_TO_NEAR_MATCH = 30
_MOST_VIEWS_TO_RESCALE = 10
_MOST_UNIT_CHANGES = 8
_FEW_PARTS = 2
_MOSTLY = 30  # rows that match for each part that does not
_FEW_NONZEROS = 500  # up to here, finding units costs less than finding a near match


def _other_costs(a: Model, b: Model) -> bool:
    return sorted(a.objective.costs.floats.tolist()) != sorted(b.objective.costs.floats.tolist())


class Proposer:
    def __init__(self, views: Views, guesses: Pairs) -> None:
        self.views, self.guesses, self.candidates = views, guesses, Candidates(views)
        self.statement, self.deadline = views.statement, views.deadline
        self.gave_up = False  # an exact match may exist that the search did not reach
        self.finished = False  # no other map is possible
        self._likely: list[View] = []  # views without an exact match, for later rounds
        self._enumerated: list[View] = []
        self._near_matched = 0
        self._near_pairings: dict[View, Pairing] = {}
        self._seen: set[object] = set()

    def likely_rounds(self) -> list[Round]:
        a, b = self.statement[:2]
        early: list[Round] = []
        if len(a.rows.matrix.rows) == len(b.rows.matrix.rows) <= _FEW_NONZEROS and _other_costs(
            a, b
        ):
            early.append(partial(self.in_other_units, thorough=False))
        if abs(len(a.rows.names) - len(b.rows.names)) <= _FEW_PARTS:
            early.append(self.near)
        return [self.as_written, *early, self.simplified, self.by_names, self.near]

    def further_rounds(self) -> Iterator[Round]:
        for pairs in self._anchorings():
            for views in self.views.enumerated(pairs):
                unmatched: list[View] = []
                yield partial(self._exactly_in, views, unmatched)
                yield partial(self._nearly_in, unmatched)
        yield self.extended

    def as_written(self) -> Iterator[Candidate]:
        view = self.views.as_written(self.views.bound)
        if guess := self._guess(view):
            # Running numbers often coincide by chance, and a full comparison is not free.
            costs, width = view.drawn.costs, len(view.a.model.objective.costs)
            if (costs[guess.partners] == costs[width : width + len(guess.partners)]).all():
                yield from self.candidates.of(view, guess._replace(arbitrary=False))
        yield from self._exactly_in(iter([view]), self._likely)
        self.finished = view.even and len(view.pairs) == len(view.a.kept)

    def simplified(self) -> Iterator[Candidate]:
        for pairs in self._anchorings():
            yield from self._exactly_in(self.views.simplest(pairs), self._likely)

    def by_names(self) -> Iterator[Candidate]:
        """Where the names or the user say what the decisions are, all else is projected out."""
        views, named = self.views, self.statement.decisions is not None
        if self.statement.a.products or self.statement.b.products:
            yield from self.near()  # products may pair with their linearisations
        for pairs in [views.bound] if named else self._anchorings():
            drafts, kept = views.tidied(pairs), views.kept(pairs)
            if named and len(pairs) == len(kept[0]) == len(kept[1]):
                yield from self._by_costs_of_blocks(pairs)
                yield from self.candidates.projected(drafts, pairs, "forced")
                self.finished = True
            elif not named and any(map(determines_the_rest, (one.state for one in drafts), kept)):
                forced = len(pairs) == len(views.bound)
                yield from self.candidates.projected(drafts, pairs, "forced" if forced else "found")
                sizes = (len(model.variables.names) for model in self.statement[:2])
                self.finished = forced and len(pairs) == min(sizes)

    def near(self) -> Iterator[Candidate]:
        views, self._near_matched = self._likely[self._near_matched :], len(self._likely)
        for view in views:
            if guess := self._guess(view):
                yield from self.candidates.of(view, guess)
            yield from self._near(view)

    def in_other_units(self, *, thorough: bool) -> Iterator[Candidate]:
        """Unless `thorough`, only units under which all the coefficients match."""
        close = False
        for view in reversed(self._likely):
            for candidate in self._rescaled(view, near=thorough):
                close |= (
                    candidate.pair.comparison.open_parts <= _FEW_PARTS and not candidate.arbitrary
                )
                yield candidate
        for view in self._likely if thorough and not close else ():
            yield from self._rescaled(view, reversed_sense=True)

    def extended(self) -> Iterator[Candidate]:
        """The smaller model's variables among the larger's, whose others are auxiliary."""
        for pairs in self._anchorings():
            view = self.views.of(*self.views.tidied(pairs), pairs)
            if not view.even or self.statement.decisions is not None:
                for pairing in near_pairings(view.drawn, view.anchors, self.deadline):
                    yield from self.candidates.as_decisions(view, pairing.partners)

    def to_permute(self, *, thorough: bool) -> Iterator[View]:
        """The views in which to try every pairing."""
        bound, seen = self.views.bound, set()
        views: Iterable[View] = [view for view in self._likely if len(view.pairs) == len(bound)][
            -2:
        ]
        if thorough or not views:
            others = (view for view in self._enumerated if len(view.pairs) == len(bound))
            views = chain(views, self.views.plainest(), islice(others, _MOST_VIEWS_TO_RESCALE))
        for view in views:
            if view.steps not in seen:
                seen.add(view.steps)
                yield view

    def _anchorings(self) -> list[Pairs]:
        bound = self.views.bound
        return [{**self.guesses, **bound}, bound] if self.guesses else [bound]

    def _guess(self, view: View) -> Pairing | None:
        """The pairing by names that do not bind, if it leaves no variable over."""
        if not self.guesses or not view.even:
            return None
        partners = view.partners({**self.guesses, **view.pairs})
        return Pairing(partners, arbitrary=True) if partners.min(initial=0) >= 0 else None

    def _exactly_in(self, views: Iterator[View], unmatched: list[View]) -> Iterator[Candidate]:
        for view in views:
            key = view.steps, len(view.pairs)
            if not view.even or key in self._seen:
                continue
            self._seen.add(key)
            if len(view.anchors.pairs) == len(view.a.kept):
                yield from self.candidates.of(view, Pairing(view.partners(view.pairs)))
                continue
            unmatched.append(view)
            if pairing := self._exact_pairing(view):
                yield from self.candidates.of(view, pairing)

    def _exact_pairing(self, view: View) -> Pairing | None:
        with self.deadline.attempt(0.7), suppress(GaveUp):
            return exact_pairing(view.drawn, view.anchors, self.deadline)
        self.gave_up = True
        return None

    def _nearly_in(self, views: list[View]) -> Iterator[Candidate]:
        self._enumerated += views
        for view in views[:_MOST_VIEWS_TO_NEAR_MATCH]:
            yield from self._near(view)
        for view in views[:_MOST_VIEWS_TO_RESCALE]:
            yield from self._rescaled(view)

    def _near(self, view: View) -> Iterator[Candidate]:
        a, b = view.a.model, view.b.model
        drawn = picture(a, b, self.statement.tolerance, cost_ratio(a, b))
        for pairing in near_pairings(drawn, view.anchors, self.deadline):
            for candidate in self.candidates.of(view, pairing):
                yield candidate
                found = candidate.pair.comparison
                if (
                    not candidate.arbitrary
                    and len(found.alignment.rows_a) > _MOSTLY * found.open_parts
                ):
                    self._near_pairings[view] = pairing
                    return
                good = found.open_parts <= _FEW_PARTS or not (found.only_a and found.only_b)
                if good and not candidate.arbitrary:
                    return

    def _rescaled(
        self, view: View, *, near: bool = True, reversed_sense: bool = False
    ) -> Iterator[Candidate]:
        models, tolerance = (view.a.model, view.b.model), self.statement.tolerance
        if any(model.products or model.rows.guards for model in models):
            return
        ours, theirs = view.systems(self.deadline)
        if reversed_sense:
            theirs = replace(theirs, objective=theirs.objective.times(-ONE))
        changes = unit_changes(
            models,
            (ours, theirs),
            view.anchors,
            tolerance,
            self.deadline,
            near=near,
            known=self._near_pairings.get(view),
        )
        for pairing, units in islice(changes, _MOST_UNIT_CHANGES):
            yield from self.candidates.in_units(view, pairing, units)

    def _by_costs_of_blocks(self, pairs: Pairs) -> Iterator[Candidate]:
        states = [draft.state for draft in self.views.tidied(pairs)]
        sides = list(zip(states, self.views.kept(pairs), strict=True))
        if all(state.costs.keys() - decisions for state, decisions in sides):
            a, b = (Draft(by_block_cost(*side, self.deadline)) for side in sides)
            view = self.views.of(a, b, pairs)
            if view.even:
                yield from self._near(view)
