"""Reasoning by cases, one for each value of an integer variable with a short range."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise, product

from gmpy2 import mpq

from reformal.certificate.nonlinear.boxes import is_empty
from reformal.certificate.nonlinear.context import Context
from reformal.certificate.nonlinear.order import same_values
from reformal.model.nonlinear import interval
from reformal.model.nonlinear.expression import Expr, Substitution, number, variable
from reformal.model.nonlinear.interval import Empty, finite
from reformal.model.nonlinear.problem import Condition
from reformal.model.nonlinear.ranges import Ranges

_MOST_CASES, _MOST_POINTS = 100, 1000
_FEW_FACTS, _FEW_OTHERS, _FEW_BOXES = 40, 3, 10
Rule = Callable[[Context, Condition], bool]


def _values(context: Context, index: int) -> range | None:
    low, high = context.ranges.of(variable(index))
    short = index in context.integers and finite(low) and finite(high) and high - low < _MOST_POINTS
    return range(math.ceil(low), math.floor(high) + 1) if short else None


def _case(context: Context, point: Mapping[int, int]) -> Substitution:
    """Under rounding, `1 + 1e-12 n` must not fold into a long number, which would be in doubt."""
    one = number(1) ** 2 if context.numbers.tolerance else number(1)
    return Substitution.of({index: one * value for index, value in point.items()})


def _related(context: Context, variables: frozenset[int]) -> list[Condition]:
    """The rows with these variables and few others, and the bounds of those rows' variables."""
    if len(context.conditions) <= _FEW_FACTS:
        return list(context.conditions)
    rows = dict.fromkeys(c for j in sorted(variables) for c in context.touching.get(j, ()))
    others = {row: len(row.expr.variables - variables) for row in rows}
    short = sorted((row for row in rows if others[row] <= _FEW_OTHERS), key=others.__getitem__)
    near = variables.union(*(row.expr.variables for row in short[:_FEW_FACTS]))
    bounds = [c for j in sorted(near) for c in context.over.get(frozenset((j,)), ())]
    wholes = [Condition(variable(j), "integer") for j in sorted(near & context.integers)]
    return [*short[:_FEW_FACTS], *bounds, *wholes]


def _chosen(condition: Condition, ranges: Ranges) -> Iterator[Condition]:
    """Conditions that say the same, without the alternatives that have become impossible."""
    expr, relation = condition
    parts = [Condition(one, relation) for one in expr.operands]
    if expr.op == "max":
        parts = [part for part in parts if ranges.decides(part) is not False]
    if relation == ">=" and (expr.op == "min" or (expr.op == "max" and len(parts) == 1)):
        yield from (inner for part in parts for inner in _chosen(part, ranges))
    else:
        yield condition


def by_cases(context: Context, goal: Condition, rule: Rule) -> bool:
    left = _MOST_CASES

    def split(context: Context, goal: Condition) -> bool:
        facts = _related(context, goal.expr.variables)
        beside = frozenset().union(*(fact.expr.variables for fact in facts))
        for variables in (goal.expr.variables, beside):
            options = {j: found for j in sorted(variables) if (found := _values(context, j))}
            if options:
                index = min(options, key=lambda j: len(options[j]))
                return math.prod(map(len, options.values())) <= left and all(
                    holds(facts, goal, _case(context, {index: value})) for value in options[index]
                )
        return False

    def holds(facts: Sequence[Condition], goal: Condition, put: Substitution) -> bool:
        nonlocal left
        left, plain = left - 1, Ranges(blur=context.numbers.tolerance)
        known = [one for fact in facts for one in _chosen(fact.under(put), plain)]
        try:
            case = Context(known, context.numbers, context.deadline)
            goals = _chosen(goal.under(put), plain)
            return all(rule(case, one) or split(case, one) for one in goals)
        except Empty:
            # Rounding may have made a tiny divisor zero, so then intervals must confirm it.
            return not plain.blur or is_empty(known, plain, _FEW_BOXES, context.deadline)

    return bool(context.integers) and split(context, goal)


def same_order_at_each_point(context: Context, *objectives: Expr) -> bool:
    """For objectives of a few integers. A point that is not ruled out is taken to be allowed."""
    variables = sorted(frozenset().union(*(objective.variables for objective in objectives)))
    spans = [found for index in variables if (found := _values(context, index))]
    if len(spans) < len(variables) or math.prod(map(len, spans)) > _MOST_POINTS:
        return False
    facts, points = _related(context, frozenset(variables)), []
    for values in product(*spans):
        context.deadline.check()
        point = dict(zip(variables, values, strict=True))
        ranges = Ranges.at({j: mpq(v) for j, v in point.items()}, context.numbers.tolerance)
        with suppress(Empty):
            ranges.narrow(facts, 1)
            points.append((list(map(ranges.of, objectives)), _case(context, point)))
    points.sort(key=lambda entry: interval.middle(entry[0][0]))
    for (before, here), (after, there) in pairwise(points):
        rises = {(a[1] < b[0]) - (b[1] < a[0]) for a, b in zip(before, after, strict=True)}
        ties = (same_values(context, here(one), there(one)) for one in objectives)
        if not (rises == {1} or (rises == {0} and all(ties))):
            return False
    return True
