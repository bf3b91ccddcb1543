"""Two reduced models, compared, and numbered as one set of variables."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np
from gmpy2 import mpq

from reformal.certificate.compare import Alignment, Part, compare
from reformal.certificate.proportion import relative_changes
from reformal.certificate.rewriter import Reduced
from reformal.certificate.statement import Side, Statement, has_close_integers, shows_rounding
from reformal.deadline import Deadline
from reformal.model.convert import Converter
from reformal.model.numbers import Numbers
from reformal.model.special import placed
from reformal.model.system import ONE, ZERO, Constraint, Domain, Row, System

OTHER: dict[Side, Side] = {"a": "b", "b": "a"}


class Phi(NamedTuple):
    """B's objective is `scale * A's + offset`, once both are minimised."""

    scale: mpq
    offset: mpq


IDENTITY = Phi(ONE, ZERO)


class Pair:
    """The variables are A's, then those of B that have no partner."""

    def __init__(
        self, statement: Statement, a: Reduced, b: Reduced, alignment: Alignment, deadline: Deadline
    ) -> None:
        self.statement, self.a, self.b, self.deadline = statement, a, b, deadline
        # Moving both models could make any two of their numbers look like one that was rounded.
        exact = a.liberties.moved and b.liberties.moved
        # And a step may divide two integers, which would then pass for rounded fractions.
        exact |= bool(a.steps or b.steps) and has_close_integers(statement)
        self.tolerance = 0.0 if exact else statement.tolerance
        self.comparison = compare(a.model, b.model, alignment, self.tolerance, deadline)
        if self.comparison.rounding and self._made_by_steps:
            self.comparison = compare(a.model, b.model, alignment, 0.0, deadline)
        self.partners = alignment.partners
        paired = int(np.count_nonzero(self.partners >= 0))
        self.size = len(a.kept) + len(b.kept) - paired
        self.own: dict[Side, set[int]] = {"a": set(), "b": set(range(len(a.kept), self.size))}
        if paired < len(a.kept):
            self.own["a"] = set(range(len(a.kept))).difference(self.partners.tolist())
        self._systems: dict[Side, System] = {}
        self._constraints: dict[Side, dict[Part, Constraint]] = {}

    @cached_property
    def _made_by_steps(self) -> bool:
        """Whether any long fraction can only have been made by the steps, out of exact numbers."""
        return bool(self.a.steps or self.b.steps) and not shows_rounding(self.statement)

    def reduced(self, side: Side) -> Reduced:
        return self.a if side == "a" else self.b

    def place(self, side: Side) -> list[int]:
        return list(range(len(self.a.kept))) if side == "a" else self.comparison.place.tolist()

    def joint(self, side: Side, variable: int) -> int:
        return variable if side == "a" else int(self.comparison.place[variable])

    def system(self, side: Side) -> System:
        if side not in self._systems:
            known = self.a.system if side == "a" and self.size == len(self.a.kept) else None
            self._systems[side] = known or self._converter(side).system(self.size)
        return self._systems[side]

    def _converter(self, side: Side) -> Converter:
        return Converter(self.reduced(side).model, self.deadline, self.place(side))

    @cached_property
    def rounded_b(self) -> System:
        """B with A's numbers in every constraint that they share within the tolerance."""
        if not self.comparison.rounding:
            return self.system("b")
        a, b = self.system("a"), self.system("b")
        rows, domains = list(a.rows), list(a.domains)
        for kind, number in self.comparison.only_a:
            if kind == "domain":
                domains[number] = Domain(number)
            elif kind != "special":
                lower, upper = rows[number][1:3]
                kept = (None, upper) if kind == "lower" else (lower, None)
                rows[number] = rows[number]._replace(lower=kept[0], upper=kept[1])
        for own in self.constraints("b").values():
            if isinstance(own, Domain):
                domains[own.variable] = own
            elif isinstance(own, Row):
                rows.append(own)
        return System(domains, rows, b.special, b.objective)

    def left_over(self, side: Side) -> list[Part]:
        return list(self.comparison.only_a if side == "a" else self.comparison.only_b)

    def constraints(self, side: Side) -> dict[Part, Constraint]:
        """What only this model asks. The rest of it may never need converting."""
        if side not in self._constraints:
            parts, found = self.left_over(side), dict[Part, Constraint]()
            if parts:
                converter = self._converter(side)
                sides = [part.number for part in parts if part.kind in ("lower", "upper")]
                variables = [part.number for part in parts if part.kind == "domain"]
                rows = iter(converter.rows(np.array(sides, np.intp)))
                domains = iter(converter.domains(np.array(variables, np.intp)) if variables else ())
                special = placed(converter.model.special, converter.place)
            for part in parts:
                if part.kind in ("domain", "special"):
                    found[part] = next(domains) if part.kind == "domain" else special[part.number]
                else:
                    row = next(rows)
                    found[part] = (
                        row._replace(upper=None)
                        if part.kind == "lower"
                        else row._replace(lower=None)
                    )
            self._constraints[side] = found
        return self._constraints[side]

    def has_own_costs(self, *sides: Side) -> bool:
        """Whether an auxiliary has a cost, in these models or else in either."""
        return any(
            self.own[side]
            and not self.own[side].isdisjoint(self.system(side).objective.variables())
            for side in sides or OTHER
        )

    @cached_property
    def written_phi(self) -> Phi | None:
        """The relation between objectives that are written as multiples of each other."""
        if not self.comparison.costs_agree:
            return None
        ours, theirs = self.a.model.objective, self.b.model.objective
        scale = ONE
        if pivot := self.comparison.cost_pivot:
            scale = abs(theirs.costs.at(pivot[1]) / ours.costs.at(pivot[0]))
        first, second = (-o.constant if o.maximize else o.constant for o in (ours, theirs))
        return Phi(scale, second - scale * first)

    def objective_rounding(self, phi: Phi | None) -> float | None:
        """The rounding under which the objectives as written are related by phi, if they are."""
        if self.written_phi is None or phi is None:
            return None
        if phi == self.written_phi:
            return 0.0
        if phi != IDENTITY:
            return None
        ours, theirs = self.a.model.objective, self.b.model.objective
        numbers, cancelled = [], ZERO
        if (self.a.steps or self.b.steps) and not ours.constant * theirs.constant:
            # Rewrites may have cancelled a written constant, leaving only its rounding.
            cancelled = max(abs(one.original.objective.constant) for one in (self.a, self.b))
            cancelled *= shows_rounding(self.statement)
        for side, objective in enumerate((ours, theirs)):
            pivot = self.comparison.cost_pivot
            cost = objective.costs.at(pivot[side]) if pivot else ZERO
            sign = -1 if objective.maximize else 1
            numbers.append(Numbers.of([ONE, sign * cost, sign * objective.constant + cancelled]))
        tolerance, pivots = self.tolerance, np.zeros(3, np.intp)
        change = relative_changes(numbers[0], numbers[1], pivots, tolerance, self.deadline).max()
        return None if change == np.inf or (change and self._made_by_steps) else float(change)
