"""Settling one goal after another, by the fixed rules and then by hints."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress

from gmpy2 import mpq

from reformal.certificate.nonlinear.boxes import is_empty, stays_above_zero
from reformal.certificate.nonlinear.cases import by_cases
from reformal.certificate.nonlinear.context import Context, nearby
from reformal.certificate.nonlinear.monotone import by_monotonicity
from reformal.certificate.nonlinear.plan import Hint
from reformal.certificate.nonlinear.polynomials import TooLarge
from reformal.model.nonlinear.expression import total
from reformal.model.nonlinear.problem import Condition
from reformal.model.system import ZERO

Adviser = Callable[[int, Context, Condition], Iterable[Hint]]
Oracle = Callable[[Context, Condition], bool]
_FEW_BOXES, _MANY_BOXES = 400, 4000


def no_advice(number: int, context: Context, goal: Condition) -> Iterable[Hint]:
    return ()


def violations(goal: Condition) -> list[Condition]:
    """A defined goal fails just where one of these holds. None are given for integrality."""
    expr, relation = goal
    if relation == "=":
        return [Condition(expr, ">"), Condition(-expr, ">")]
    if relation == "!=":
        return [Condition(expr, "=")]
    return [] if relation == "integer" else [Condition(-expr, ">" if relation == ">=" else ">=")]


def by_rules(context: Context, goal: Condition) -> bool:
    if context.holds(goal) or by_monotonicity(context, goal):
        return True
    other = context.on_equalities if len(goal.expr.variables) > 1 else None
    return other is not None and other[1].holds(goal.under(other[0]))


class Goals:
    """Goals are numbered in the order that they are asked. The oracle is Z3's word."""

    def __init__(
        self, adviser: Adviser, oracle: Oracle, delta: mpq = ZERO, sparing: bool = False
    ) -> None:
        self.sparing = sparing  # with advice, which then serves only the map's own domain
        self.adviser, self.oracle, self.delta = adviser, oracle, delta
        self.count = 0
        self.hints: dict[int, Hint] = {}

    def reach(self, context: Context, goal: Condition, advised: bool = True) -> bool:
        self.count += 1
        if by_rules(context, goal) or by_cases(context, goal, by_rules):
            return True
        for hint in self.adviser(self.count, context, goal) if advised else ():
            with suppress(TooLarge):
                if self._by_hint(context, goal, hint):
                    self.hints[self.count] = hint
                    return True
        return False

    def _by_hint(self, context: Context, goal: Condition, hint: Hint) -> bool:
        if hint.multipliers is None:
            return self.oracle(context, goal)
        facts, deadline = list(context.conditions), context.deadline
        if goal.relation in (">=", ">"):
            parts = [goal.expr]
            for place, weight in hint.multipliers.items():
                relations = ("=", ">=", ">") if weight > 0 else ("=",)
                if not (0 <= place < len(facts) and facts[place].relation in relations):
                    return False
                parts.append(facts[place].expr * -weight)
            rest = context.algebra.normal(total(parts))
            strictly = goal.relation == ">"
            if stays_above_zero(rest, context.ranges, strictly, _FEW_BOXES, deadline, self.delta):
                return True
        if hint.multipliers or goal.relation == "integer":
            return False
        near, most = nearby(facts, goal.expr.variables), _MANY_BOXES if self.delta else _FEW_BOXES
        return all(
            any(
                is_empty([*known, violation], context.ranges, most, deadline, self.delta)
                for known in ([near, facts] if len(near) < len(facts) else [facts])
            )
            for violation in violations(goal)
        )
