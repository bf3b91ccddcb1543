"""Find changes of units, shifts and complements.

Each model is put in standard coordinates, where a variable is measured by its cost and from its
bound. Two models that differ only in units are then the same, up to one common factor.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from gmpy2 import mpq

from reformal.certificate.compare import Alignment
from reformal.certificate.steps.round import snapped
from reformal.deadline import Deadline
from reformal.maps.graph import Picture, picture
from reformal.maps.near import near_pairings
from reformal.maps.rows import align
from reformal.maps.structure import Anchors, Pairing, exact_pairing
from reformal.model import linear_algebra
from reformal.model.convert import to_model
from reformal.model.model import Model
from reformal.model.system import ONE, ZERO, Domain, Form, Row, System, Terms, transformed

Units = dict[int, tuple[mpq, mpq]]  # A's partner is scale * B's variable + shift


def unit_changes(
    models: tuple[Model, Model],
    systems: tuple[System, System],
    anchors: Anchors,
    tolerance: float,
    deadline: Deadline,
    *,
    near: bool,
    known: Pairing | None = None,
) -> Iterator[tuple[Pairing, Units]]:
    """A `known` pairing, under which most rows match as they are, is tried first."""
    scales = _scales(systems[0], deadline), _scales(systems[1], deadline)
    standard = [_standard(*both) for both in zip(systems, scales, strict=True)]

    def drawn(first: System, second: System) -> Picture:
        a, b = (
            to_model(
                system,
                model,
                dict(enumerate((name, 0) for name in model.variables.names)),
                [("", 0)] * len(system.rows),
            )
            for system, model in zip((first, second), models, strict=True)
        )
        return picture(a, b, tolerance)

    # Without its right-hand sides, a model does not depend on origins or on the common factor.
    shapes = drawn(*(_shape(one, system) for one, system in zip(standard, systems, strict=True)))

    def pairings() -> Iterator[Pairing]:
        yield from filter(None, [known])
        found = exact_pairing(shapes, anchors, deadline)
        if found and not found.arbitrary:
            yield found
            return
        if not found and not near:
            return
        whole = drawn(*standard)
        yield from filter(None, [exact_pairing(whole, anchors, deadline), found])
        for one in (shapes, whole):
            for pairing in near_pairings(one, anchors, deadline):
                yield pairing
                if not pairing.arbitrary:
                    break

    seen = set()
    for pairing in pairings():
        if (key := pairing.partners.tobytes()) not in seen:
            seen.add(key)
            fit = _Fit(systems, scales, align(shapes, pairing.partners), tolerance, deadline)
            yield from ((pairing, units) for units in fit.changes())


def _scales(system: System, deadline: Deadline) -> list[mpq]:
    scales = dict(system.objective.terms)
    fresh: set[int] = set(scales)
    while len(scales) < len(system.domains):
        deadline.check()
        found = _scales_from_rows(system, scales, fresh) or _scales_from_scratch(system, scales)
        scales.update(found)
        fresh = set(found)
    return [scales[index] for index in range(len(system.domains))]


def _standard(system: System, scales: Sequence[mpq]) -> System:
    """Each variable becomes `scale * (variable - bound)`."""
    origin, domains = [], []
    for index, (scale, (lower, upper)) in enumerate(zip(scales, system.box, strict=True)):
        first, last = (lower, upper) if scale > 0 else (upper, lower)
        origin.append((last if first is None else first) or ZERO)
        domains.append(Domain(index, *transformed(lower, upper, scale, -scale * origin[-1])))
    rows = [
        Row(
            {j: value / scales[j] for j, value in row.terms.items()},
            *transformed(row.lower, row.upper, ONE, -row.value(origin)),
        )
        for row in system.rows
    ]
    return System(domains, rows, (), Form(dict.fromkeys(system.objective.terms, ONE)))


def _shape(standard: System, original: System) -> System:
    """Integers cannot be rescaled, so the sizes of their costs still tell them apart."""
    cone, costs = standard.recession_cone(), original.objective.terms
    domains = [one._replace(integer=original.domains[one.variable].integer) for one in cone.domains]
    sizes = {j: abs(cost) for j, cost in costs.items() if domains[j].integer}
    objective = Form(dict.fromkeys(costs, max(sizes.values(), default=ONE)) | sizes)
    return replace(cone, domains=domains, objective=objective)


def _scales_from_rows(system: System, scales: dict[int, mpq], fresh: set[int]) -> dict[int, mpq]:
    """Measure variables without a cost against their neighbours that have a scale."""
    sizes: dict[int, mpq] = {}
    leanings: dict[int, mpq] = {}
    for row in map(system.rows.__getitem__, system.rows_near(fresh)):
        known = [value / scales[j] for j, value in row.terms.items() if j in scales]
        unit, total = max(map(abs, known)), sum(known, ZERO)
        sense = (row.lower is None) - (row.upper is None) or (total > 0) - (total < 0)
        for variable in (j for j in row.terms if j not in scales):
            share = row.terms[variable] / unit
            sizes[variable] = max(sizes.get(variable, ZERO), abs(share))
            leanings[variable] = leanings.get(variable, ZERO) + sense * share
    return {j: size * _direction(system, j, leanings[j]) for j, size in sizes.items()}


def _scales_from_scratch(system: System, scales: dict[int, mpq]) -> dict[int, mpq]:
    """No cost reaches these variables, so their bounds or their own units must do."""
    rest = [index for index in range(len(system.domains)) if index not in scales]
    widths = {
        j: upper - lower
        for j in rest
        for lower, upper in [system.box[j]]
        if lower is not None and upper is not None and lower < upper
    }
    return {j: _direction(system, j, ONE) / widths.get(j, ONE) for j in widths or rest}


def _direction(system: System, variable: int, leaning: mpq) -> int:
    lower, upper = system.box[variable]
    return (upper is None) - (lower is None) or (-1 if leaning < 0 else 1)


class _Fit:
    """The scales and shifts that carry the aligned rows, and the bounds, onto each other."""

    def __init__(
        self,
        systems: tuple[System, System],
        scales: tuple[Sequence[mpq], Sequence[mpq]],
        alignment: Alignment,
        tolerance: float,
        deadline: Deadline,
    ) -> None:
        (self.a, self.b), self.tolerance, self.deadline = systems, tolerance, deadline
        self.partners: list[int] = alignment.partners.tolist()
        # These keep the objective's values. The true ones may differ by one common factor.
        self.scales = [scales[1][j] / scales[0][i] for j, i in enumerate(self.partners)]
        self.scales = [_snapped(scale, tolerance) for scale in self.scales]
        pairs = zip(alignment.rows_a.tolist(), alignment.rows_b.tolist(), strict=True)
        self.rows = [side for i, k in pairs for side in self._sides(self.a.rows[i], self.b.rows[k])]
        self.bounds = [
            list(self._sides(Row({i: ONE}, *self.a.box[i]), Row({j: ONE}, *self.b.box[j])))
            for j, i in enumerate(self.partners)
        ]

    def _sides(self, ours: Row, theirs: Row) -> Iterator[tuple[Terms, mpq, mpq]]:
        """A's terms, with each side that it has and the side that B's row gives it."""
        variable, value = next(iter(theirs.terms.items()))
        multiple = ours.terms[self.partners[variable]] * self.scales[variable] / value
        others = transformed(theirs.lower, theirs.upper, multiple)
        for mine, other in zip((ours.lower, ours.upper), others, strict=True):
            if mine is not None and other is not None:
                yield ours.terms, mine, other

    def changes(self) -> Iterator[Units]:
        sides = [*self.rows, *chain.from_iterable(self.bounds)]
        votes = Counter(
            _snapped(mine / other, self.tolerance) for _, mine, other in sides if mine * other > 0
        )
        factors = [factor for factor, _ in votes.most_common(2)] or [ONE]
        unshifted = [(factor, dict[int, mpq]()) for factor in factors]
        found: list[Units] = [{}]
        plain = len(votes) == 1 and all(bool(mine) == bool(other) for _, mine, other in sides)
        for factor, shifts in chain(unshifted if plain else (), self._shifts(), unshifted):
            units = {
                j: change
                for j, (i, scale) in enumerate(zip(self.partners, self.scales, strict=True))
                if (change := (factor * scale, _snapped(shifts.get(i, ZERO), self.tolerance)))
                != (ONE, ZERO)
            }
            if units not in found:
                found.append(units)
                yield units

    def _shifts(self) -> Iterator[tuple[mpq, Mapping[int, mpq]]]:
        """First as the bounds say, where they agree; then as the rows say."""
        by_bounds = {}
        for partner, sides in zip(self.partners, self.bounds, strict=True):
            if len(gaps := {mine - other for _, mine, other in sides}) == 1:
                by_bounds[partner] = gaps.pop()
        equations = [(terms, mine - other) for terms, mine, other in self.rows]
        constants = self.b.objective.constant - self.a.objective.constant
        equations.append((self.a.objective.terms, constants))
        known = [({partner: ONE}, gap) for partner, gap in by_bounds.items()]
        shifts, consistent = linear_algebra.solve([*known, *equations], self.deadline)
        yield ONE, {**shifts, **by_bounds}
        if not consistent:
            yield ONE, {**by_bounds, **linear_algebra.solve(equations, self.deadline, by_bounds)[0]}


def _snapped(value: mpq, tolerance: float) -> mpq:
    return value if value.denominator < 10**6 else snapped(value, 4 * tolerance)
