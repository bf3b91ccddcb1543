"""Maps that mix variables. Each way restates the source in new variables, then seeks a renaming."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

import numpy as np
from gmpy2 import mpq

from reformal.certificate.nonlinear.arithmetic import Exact
from reformal.certificate.nonlinear.context import Context
from reformal.certificate.nonlinear.polynomials import TooLarge
from reformal.certificate.nonlinear.variants import numerator
from reformal.maps.nonlinear.outline import Outline
from reformal.model.nonlinear.expression import (
    Expr,
    Substitution,
    apply,
    number,
    terms,
    variable,
    walk,
)
from reformal.model.nonlinear.floats import Program
from reformal.model.nonlinear.interval import Empty, finite
from reformal.model.nonlinear.problem import Condition, Problem, between, domain
from reformal.model.nonlinear.ranges import Ranges
from reformal.model.system import ONE
from reformal.simplify.solving import solution

_MOST_SCALES = 4
_MOST_VARIABLES = 60


class Restated(NamedTuple):
    problem: Problem
    meanings: Mapping[int, Expr]  # of the new variables, in the source's
    target: Outline  # to match it with


def _fresh(count: int) -> list[int]:
    return [-2 - k for k in range(count)]


def restatements(source: Outline, target: Outline, kept: frozenset[int]) -> Iterator[Restated]:
    """The variables in `kept` already have a partner."""
    for way in (_polar, _projective, _images):
        for meanings, replacements, dropped in way(source, target, kept):
            with suppress(Empty, TooLarge):
                yield Restated(_restated(source, meanings, replacements, dropped), meanings, target)
    yield from _circles(source, target, kept)


# The new variables' meanings, what to replace with them, and whose own conditions are lost.
_Way = Iterator[tuple[dict[int, Expr], dict[Expr, Expr], set[int]]]


def _restated(
    source: Outline,
    meanings: Mapping[int, Expr],
    replacements: Mapping[Expr, Expr],
    dropped: set[int],
) -> Problem:
    old, put = source.problem, Substitution(replacements)
    gone = {expr.index for expr in replacements if expr.op == "variable"}
    variables = [*meanings, *(index for index in old.variables if index not in gone)]
    needs = domain(*replacements.values())
    context = Context([*needs, *(c.under(put) for c in old.conditions)], Exact(), source.deadline)
    algebra, constraints = context.algebra, []
    for constraint in old.constraints:
        limits = []
        for expr, relation in constraint.limits:
            poly = algebra.form(put(expr))
            if dropped and any(e < 0 for monomial in poly for _, e in monomial):
                poly = numerator(algebra, poly)
            if not expr.variables <= dropped:
                limits.append(Condition(algebra.expression(poly), relation))
        limits = [limit for limit in limits if limit.expr.variables]
        needs = domain(*(limit.expr for limit in limits))
        constraints.append(
            constraint._replace(body=put(constraint.body), domain=needs, limits=limits)
        )
    return Problem(variables, constraints, algebra.expression(algebra.poly(put(old.objective))))


def _polar(source: Outline, target: Outline, kept: frozenset[int]) -> _Way:
    problem = source.problem
    radii: dict[Expr, Counter[Expr]] = {}
    for expr in walk([problem.objective, *(c.expr for c in problem.conditions)]):
        if expr.op == "*":
            factors = [f for one in expr.operands for f in walk((one,)) if f.variables]
            for wave in (
                f for f in factors if f.op in ("sin", "cos") and f.operands[0].op == "variable"
            ):
                others = (f for f in factors if f.op == "variable" and f is not wave.operands[0])
                radii.setdefault(wave.operands[0], Counter()).update(others)
    meanings, replacements = {}, {}
    names = iter(_fresh(2 * len(radii)))
    for angle, counts in radii.items():
        for radius in [
            r for r, _ in counts.most_common() if r not in radii and r not in replacements
        ][:1]:
            if kept.isdisjoint((angle.index, radius.index)):
                x, y = variable(next(names)), variable(next(names))
                length = replacements[radius] = (x**2 + y**2) ** mpq(1, 2)
                replacements[angle] = apply("atan", y / x)
                for own, wave in ((x, apply("cos", angle)), (y, apply("sin", angle))):
                    meanings[own.index], replacements[wave] = apply("*", radius, wave), own / length
    if meanings:
        yield meanings, replacements, {angle.index for angle in radii}


def _circles(source: Outline, target: Outline, kept: frozenset[int]) -> Iterator[Restated]:
    """An angle alone stands for a point of the unit circle."""
    problem = source.problem
    present = set(walk(one.body for one in problem.constraints))
    waves = {j: [apply(op, variable(j)) for op in ("cos", "sin")] for j in problem.variables}
    waves = {j: both for j, both in waves.items() if j not in kept and present.intersection(both)}
    if not waves or len(problem.variables) + len(waves) != len(target.problem.variables):
        return
    meanings = dict(zip(_fresh(2 * len(waves)), chain(*waves.values()), strict=True))
    put = Substitution({wave: variable(index) for index, wave in meanings.items()})
    *rows, last = (one.under(put) for one in problem.constraints)
    rows = [row for row in rows if row.body.variables.isdisjoint(waves)]
    for x, y in (map(put, both) for both in waves.values()):
        limits = [Condition(x**2 + y**2 - 1, "="), *between(x, -ONE, ONE), *between(y, -ONE, ONE)]
        rows.append(last._replace(body=x**2 + y**2, domain=(), limits=limits))
    if last.body.variables.isdisjoint(waves):
        variables = [*meanings, *(index for index in problem.variables if index not in waves)]
        restated = Problem(variables, [*rows, last], put(problem.objective))
        yield Restated(restated, meanings, _with_bounds(target))


def _with_bounds(outline: Outline) -> Outline:
    """The bounds that rows imply show an ellipse's centre and axes."""
    problem, ranges = outline.problem, Ranges()
    with suppress(Empty):
        ranges.narrow(problem.conditions)
    *rows, last = problem.constraints
    for index, ends in ranges.box(problem.variables).items():
        limits = between(variable(index), *(end if finite(end) else None for end in ends))
        rows.append(last._replace(body=variable(index), domain=(), limits=limits))
    return Outline(problem._replace(constraints=[*rows, last]), outline.deadline)


def _projective(source: Outline, target: Outline, kept: frozenset[int]) -> _Way:
    """Charnes and Cooper's `x = y / t`, where an equality of the source fixes the scale t."""
    variables = [index for index in source.problem.variables if index not in kept]
    equalities = [row.expr for row in source.rows if row.relation == "="]
    if len(source.problem.variables) != len(target.problem.variables) + 1:
        return
    scales = [expr for expr in equalities if terms(expr)[1]]
    # The scale takes the place of each row's constant, which tends to have the other sign.
    uses: Counter[int] = Counter()
    for row in source.rows:
        weights = terms(row.expr)[0]
        rising = sum(weight > 0 for weight in weights.values())
        for part, weight in weights.items():
            alone = (rising if weight > 0 else len(weights) - rising) == 1
            uses[part.index] += (part.op == "variable") * (1 + alone)
    likely = sorted(variables, key=lambda index: (-uses[index], -index))
    for scale in map(variable, likely[:_MOST_SCALES] if scales else ()):
        others = [variable(index) for index in variables if index != scale.index]
        ratios = dict(zip(others, map(variable, _fresh(len(others))), strict=True))
        scaled = Substitution({y: z * scale for y, z in ratios.items()})
        found = solution(
            [(scaled(scales[0]), number(0))], [scale.index], source.ranges, source.deadline
        )
        for value in found.values():
            replacements = {scale: value, **{y: z * value for y, z in ratios.items()}}
            yield {z.index: y / scale for y, z in ratios.items()}, replacements, {scale.index}


def _images(source: Outline, target: Outline, kept: frozenset[int]) -> _Way:
    """The new variables are expressions that recur in the source, or that it limits."""
    problem = source.problem
    variables = [index for index in problem.variables if index not in kept]
    if not 1 < len(variables) <= _MOST_VARIABLES or len(problem.variables) != len(
        target.problem.variables
    ):
        return
    rows = [c for c in problem.constraints if c.limits and c.body.variables]
    counts: Counter[Expr] = Counter()
    for root in (problem.objective, *(row.body for row in rows)):
        counts.update(one for one in walk((root,)) if one.variables and not kept & one.variables)
    parents: dict[Expr, int] = {}
    for expr, count in counts.items():
        for operand in expr.operands:
            parents[operand] = max(parents.get(operand, 0), count)
    recurring = [e for e, count in counts.items() if count > max(1, parents.get(e, 0))]
    recurring.sort(key=lambda expr: (-expr.depth, -counts[expr]))
    bodies = sorted(
        (row.body for row in rows if not kept & row.body.variables),
        key=lambda e: (-counts[e], e.depth),
    )
    parts = [
        part for root in (problem.objective, *bodies) for part in terms(root)[0] if part.variables
    ]
    seen = []
    for pool in ([*bodies, *recurring], [*recurring, *bodies], [*parts, *recurring]):
        chosen = _independent(source, [*pool[:200], *map(variable, variables)], variables)
        if set(chosen) in seen or all(len(expr.variables) == 1 for expr in chosen):
            continue
        seen.append(set(chosen))
        news = dict(zip(chosen, map(variable, _fresh(len(chosen))), strict=True))
        inverse = solution(news.items(), variables, source.ranges, source.deadline)
        if len(inverse) == len(variables) == len(chosen):
            replacements = {**{variable(j): value for j, value in inverse.items()}, **news}
            yield {z.index: expr for expr, z in news.items()}, replacements, set()


def _independent(source: Outline, pool: list[Expr], variables: list[int]) -> list[Expr]:
    """The first expressions whose gradients at one point are independent."""
    start = {index: values[0] for index, values in source.samples(1).items()}
    steps = dict(zip(variables, np.eye(len(variables)) * 1e-6, strict=True))
    ahead, behind = (
        Program(pool)({j: start[j] + way * steps.get(j, 0.0) for j in start}, len(variables))
        for way in (1, -1)
    )
    chosen, basis = [], np.zeros((0, len(variables)))
    with np.errstate(all="ignore"):
        for expr, gradient in zip(pool, ahead - behind, strict=True):
            gradient = gradient / np.linalg.norm(gradient)
            rest = gradient - basis.T @ (basis @ gradient)
            if np.linalg.norm(rest) > 1e-5:
                chosen.append(expr)
                basis = np.vstack((basis, rest / np.linalg.norm(rest)))
    return chosen
