"""Candidates: a view and a pairing of its variables, with the rows compared."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple

from reformal.certificate.pair import Pair
from reformal.certificate.steps import Define, Rescale
from reformal.maps.rows import align
from reformal.maps.structure import Pairing
from reformal.maps.units import Units
from reformal.maps.views import Draft, Pairs, View, Views
from reformal.model.arrays import Indices
from reformal.simplify.auxiliaries import project_out
from reformal.simplify.tidy import attempt

# `forced` follows from names or the given map. `trial` pairs auxiliaries too, so it can only prove.
Basis = Literal["forced", "found", "trial"]


class Candidate(NamedTuple):
    pair: Pair
    basis: Basis
    arbitrary: bool = False  # whether a tie was broken by choice


class Candidates:
    """Each method yields one candidate, or none if this object has made the same one before."""

    def __init__(self, views: Views) -> None:
        self.views, self.statement, self.deadline = views, views.statement, views.deadline
        self._seen: set[object] = set()

    def of(self, view: View, pairing: Pairing, basis: Basis | None = None) -> Iterator[Candidate]:
        basis = basis or self._basis(view)
        key = view.steps, pairing.partners.tobytes(), basis
        if key not in self._seen:
            self._seen.add(key)
            alignment = align(view.drawn, pairing.partners)
            pair = Pair(self.statement, view.a, view.b, alignment, self.deadline)
            yield Candidate(pair, basis, pairing.arbitrary)

    def projected(
        self, drafts: tuple[Draft, Draft], pairs: Pairs, basis: Basis
    ) -> Iterator[Candidate]:
        """These pairs are the decisions, and all other variables are auxiliary."""
        keep_values = self.statement.claim == "reformulation"
        a, b = (
            Draft(project_out(draft.state, kept, self.deadline, keep_values=keep_values))
            for draft, kept in zip(drafts, (pairs.keys(), set(pairs.values())), strict=True)
        )
        view = self.views.of(a, b, pairs)
        return self.of(view, Pairing(view.partners(pairs), basis != "forced"), basis)

    def as_decisions(
        self, view: View, partners: Indices, units: Units | None = None
    ) -> Iterator[Candidate]:
        """The paired variables, or the named ones among them, are the decisions."""
        if view.even and not units and self.statement.decisions is None:
            return self.of(view, Pairing(partners, arbitrary=True), "found")
        pairs = {view.a.kept[i]: view.b.kept[j] for j, i in enumerate(partners.tolist()) if i >= 0}
        a, b, refused = self._rescaled(view, partners, units or {})
        for ours, step in refused.items():
            b.state.take(Define({step.variable: step.scale}, step.shift))
            pairs[ours] = len(b.state.domains) - 1
        if self.statement.decisions is not None:
            named_a, named_b = self.views.kept(self.views.bound)
            pairs = {i: j for i, j in pairs.items() if i in named_a or j in named_b}
        return self.projected((a, b), pairs, "found")

    def in_units(self, view: View, pairing: Pairing, units: Units) -> Iterator[Candidate]:
        a, b, _ = self._rescaled(view, pairing.partners, units)
        return self.of(self.views.of(a, b, view.pairs), pairing)

    def _rescaled(
        self, view: View, partners: Indices, units: Units
    ) -> tuple[Draft, Draft, dict[int, Rescale]]:
        """Rescale B's variables, or A's where B's cannot be. Last come those where neither can."""
        a, b = self.views.drafts(view)
        theirs, anchored = b.state.copy(), set(view.anchors.pairs.values())
        left = {
            view.a.kept[partners[place]]: step
            for place, change in units.items()
            if place not in anchored
            and not attempt(theirs, step := Rescale(view.b.kept[place], *change))
        }
        if left:
            a = Draft(a.state.copy())
            left = {
                ours: step
                for ours, step in left.items()
                if not attempt(a.state, Rescale(ours, 1 / step.scale, -step.shift / step.scale))
            }
        return a, Draft(theirs), left

    def _basis(self, view: View) -> Basis:
        if len(view.a.kept) == len(view.b.kept) == len(self.views.bound):
            return "forced"
        return "found" if self.statement.decisions is None else "trial"
