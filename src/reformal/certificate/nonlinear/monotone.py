"""Functions of one variable that rise or fall strictly, and what follows from that."""

from __future__ import annotations

from collections.abc import Iterator

from gmpy2 import mpq

from reformal.certificate.nonlinear.boxes import stays_above_zero
from reformal.certificate.nonlinear.context import Context
from reformal.certificate.nonlinear.factors import (
    ALLOWED,
    ANY,
    NEGATIVE,
    NULL,
    POSITIVE,
    flipped,
    signs_within,
)
from reformal.certificate.nonlinear.polynomials import TooLarge
from reformal.model.nonlinear import interval
from reformal.model.nonlinear.derivative import derivative
from reformal.model.nonlinear.expression import Expr, isolated, number, replaced, variable, walk
from reformal.model.nonlinear.interval import Empty, Interval, finite
from reformal.model.nonlinear.problem import Condition, domain
from reformal.model.nonlinear.ranges import Ranges

_BOXES, _RATION = 20, 1000


def defined(context: Context, *roots: Expr) -> bool:
    for condition in domain(*roots):
        if not context.holds(condition):
            return False
        context.assume(condition)
    return True


def direction(expr: Expr, ends: Interval, like: Context) -> int:
    """1 if a function of one variable rises strictly between the ends, -1 if it falls, else 0.

    It is continuous wherever it is defined, so this extends to an end at which it is defined.
    """
    (index,), (low, high) = expr.variables, ends
    if low == high or any(one.op in ("abs", "min", "max") for one in walk((expr,))):
        return 0
    own, slope = variable(index), derivative(expr, index)
    sides = [own - low] if finite(low) else []
    sides += [-own + high] if finite(high) else []
    try:
        inside = Context([Condition(side, ">") for side in sides], like.numbers, like.deadline)
        if not defined(inside, expr, slope):
            return 0
        # `(x^2)^1.5 + x^3` has a slope everywhere, but is not analytic where the base is zero.
        analytic = (c._replace(relation=">") for c in domain(expr) if c.relation == ">=")
        signs = signs_within(inside.ranges.of(slope))
        if signs not in (NEGATIVE, POSITIVE):
            with inside.algebra.rationed(_RATION):
                signs &= inside.algebra.sign(inside.algebra.form(slope))
        for way, sign in ((1, POSITIVE), (-1, NEGATIVE)) if signs == ANY else ():
            if stays_above_zero(slope * way, inside.ranges, False, _BOXES, like.deadline):
                signs &= sign | NULL
        smooth = signs & NULL and all(map(inside.holds, analytic))
    except (Empty, TooLarge):
        return 0
    # An analytic function whose slope is not zero everywhere is flat on no interval.
    middle = interval.middle(ends)
    for point in (middle, interval.middle((middle, high))) if smooth else ():
        if Ranges.at({index: point}).decides(Condition(slope, "!=")):
            signs &= ~NULL
    return {POSITIVE: 1, NEGATIVE: -1}.get(signs, 0)


def _signs_at(context: Context, expr: Expr, point: mpq) -> int:
    (index,) = expr.variables
    value = replaced(expr, index, number(point))
    alone = Context((), context.numbers, context.deadline)
    try:
        return alone.algebra.sign(alone.algebra.form(value)) if defined(alone, value) else ANY
    except (Empty, TooLarge):
        return ANY


def _limit(expr: Expr) -> tuple[int, mpq] | None:
    """For a linear function of one variable, the sign of its slope and its root."""
    for _, weight, value in isolated(expr):
        if value.op == "number":
            return 1 if weight > 0 else -1, value.value
    return None


def by_monotonicity(context: Context, goal: Condition) -> bool:
    """For one variable: a monotone goal holds at the worse end, or a fact ends at the goal."""
    if len(goal.expr.variables) > 1:
        goal = Condition(context.algebra.normal(goal.expr), goal.relation)
    if len(goal.expr.variables) != 1 or goal.relation not in (">=", ">"):
        return False
    (index,), allowed = goal.expr.variables, ALLOWED[goal.relation]
    ends = context.ranges.of(variable(index))
    facts = [
        fact
        for fact in context.over.get(goal.expr.variables, ())
        if fact.relation != "!=" and fact.expr.variables == goal.expr.variables
    ]
    if linear := _limit(goal.expr):
        side, limit = linear
        span = interval.hull([ends, (limit, limit)])
        for expr, relation in facts:
            way = direction(expr, span, context) * side
            if way > 0 or (way and relation == "="):
                signs = _signs_at(context, expr, limit)
                if not (flipped(signs) if way > 0 else signs) & ~(
                    allowed | NULL * (relation == ">")
                ):
                    return True
        return False

    def limits(way: int) -> Iterator[mpq]:
        yield from (one[1] for fact in facts if (one := _limit(fact.expr)) and one[0] == way)
        yield from filter(finite, [ends[way < 0]])

    way = direction(goal.expr, ends, context)
    return bool(way) and any(
        ends[0] <= limit <= ends[1] and not _signs_at(context, goal.expr, limit) & ~allowed
        for limit in limits(way)
    )
