"""The loops and guards around an expression, and what must hold there for Python not to raise."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from gmpy2 import mpq

from reformal.deadline import Deadline
from reformal.lean.algebra import UNIT, Polynomial, combined, constant, difference, normal
from reformal.lean.terms import Step, Term, both, conditions, conjuncts, over

_MOST_INEQUALITIES = 5
_OPPOSITES = {"<": "≤", "≤": "<"}


class Context:
    def __init__(self, deadline: Deadline) -> None:
        self.deadline = deadline
        self.assumed: list[Term] = []
        self.steps: list[Step] = []
        # Each condition, and whether Python is sure to get as far as needing it.
        self.needs: dict[Term, bool] = {}
        self.certain = True

    @contextmanager
    def within(self, *steps: Step, certain: bool = True) -> Iterator[None]:
        """An error leaves the steps in place: a generator that it abandons may close much later."""
        before = self.steps, self.certain
        self.steps, self.certain = [*self.steps, *steps], self.certain and certain
        yield
        self.steps, self.certain = before

    @contextmanager
    def at_top(self) -> Iterator[None]:
        """Whoever goes on after an error catches it inside this block."""
        before = self.steps, self.certain
        self.steps, self.certain = [], True
        yield
        self.steps, self.certain = before

    def need(self, condition: Term) -> None:
        if left := [one for one in conjuncts(condition) if not self.evident(one)]:
            closed = over("forall", self.steps, both(*left))
            self.needs[closed] = self.certain or self.needs.get(closed, False)

    def evident(self, condition: Term) -> bool:
        """Whether it is known here, or is a sum of a few known inequalities between integers."""
        known = [c for one in (*conditions(self.steps), *self.assumed) for c in conjuncts(one)]
        if condition.op == "True" or condition in known:
            return True
        if condition.op == "≠":
            orders = (condition.parts, condition.parts[::-1])
            return any(self.evident(Term("<", "prop", parts)) for parts in orders)
        if condition.op == "<" and not any(map(_has_more_than_numbers, condition.parts)):
            return (constant(difference(*condition.parts)) or 0) < 0
        margins = [margin for one in known for margin in margins_of(one, known)]
        wanted = margins_of(condition, [])
        return bool(wanted) and all(
            self._sum_of(one, margins, _MOST_INEQUALITIES) for one in wanted
        )

    def _sum_of(self, wanted: Polynomial, margins: list[Polynomial], most: int) -> bool:
        self.deadline.check()
        if (left := constant(wanted)) is not None:
            return left >= 0
        one = max((m for m in wanted if m != UNIT), key=lambda m: [f.key for f in m.factors])
        return most > 0 and any(
            self._sum_of(combined(wanted, margin, -wanted[one] / margin[one]), margins, most - 1)
            for margin in margins
            if margin.get(one, 0) * wanted[one] > 0
        )


def _has_more_than_numbers(term: Term) -> bool:
    return normal(term).op != "number"


def margins_of(condition: Term, known: list[Term]) -> list[Polynomial]:
    """Integer quantities that the condition says are not negative."""
    op, parts = condition.op, condition.parts
    if op == "¬" and parts[0].op in _OPPOSITES:
        op, parts = _OPPOSITES[parts[0].op], parts[0].parts[::-1]
    elif op == "¬" and parts[0].op == "=":
        op, parts = "≠", parts[0].parts
    if op not in ("≤", "<", "=", "≠") or parts[0].sort != "int":
        return []
    margin, other = difference(parts[1], parts[0]), difference(*parts)
    if op == "≠":  # at the end of a range, as in `if t != 0`
        weak = [m for one in known if one.op in _OPPOSITES for m in margins_of(one, [])]
        return [_less_one(one) for one in (margin, other) if one in weak]
    return {"≤": [margin], "<": [_less_one(margin)], "=": [margin, other]}[op]


def _less_one(margin: Polynomial) -> Polynomial:
    return combined(margin, {UNIT: mpq(1)}, -1)
