"""Whether two objectives order points alike: both rise strictly with one inner expression."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, product

from reformal.certificate.nonlinear.boxes import shaved, stays_above_zero
from reformal.certificate.nonlinear.context import Context, multiples, nearby, repeats
from reformal.certificate.nonlinear.factors import NEGATIVE, POSITIVE
from reformal.certificate.nonlinear.monotone import direction
from reformal.certificate.nonlinear.polynomials import Poly, Product, is_constant, varying
from reformal.model.nonlinear import interval
from reformal.model.nonlinear.expression import Expr, Substitution, terms, variable, walk
from reformal.model.nonlinear.ranges import Ranges
from reformal.model.system import ONE, ZERO

_SYMBOL = -1
_MOST_LAYERS = 8
_MOST_TERMS = 12
_BOXES = 60
_RATION = 1500


def same_values(context: Context, a: Expr, b: Expr) -> bool:
    algebra = context.algebra
    gap = algebra.subtract(algebra.form(a), algebra.form(b))
    with algebra.rationed(_RATION + 50 * len(gap)):
        return not algebra.varying_part(gap)
    return False


def same_order(context: Context, a: Expr, b: Expr) -> bool:
    algebra = context.algebra
    forms = [list(_forms(context, objective)) for objective in (a, b)]
    if is_constant(forms[0][0]) or is_constant(forms[1][0]):
        return is_constant(forms[0][0]) and is_constant(forms[1][0])
    for exactly in (True, False):
        with algebra.rationed(_RATION + 50 * sum(map(len, [*forms[0], *forms[1]]))):
            for ours, theirs in product(*forms):
                for scale, rest in multiples(algebra, ours, theirs, exactly):
                    if is_constant(rest) and algebra.sign(scale) == POSITIVE:
                        return True
    return False


def layers(expr: Expr) -> Iterator[tuple[Expr, Expr]]:
    """Inner expressions that hold every variable, outermost first, each with the function of
    `_SYMBOL` that makes the whole of it."""
    inner = [one for one in walk((expr,)) if one.variables == expr.variables and one is not expr]
    for core in inner[: -_MOST_LAYERS - 1 : -1] if expr.variables else ():
        outer = Substitution({core: variable(_SYMBOL)})(expr)
        if outer.variables == {_SYMBOL}:
            yield core, outer


def _forms(context: Context, objective: Expr) -> Iterator[Poly]:
    """Polynomials that each rise strictly with the objective."""
    algebra, expr, way = context.algebra, objective, ONE
    for _ in range(_MOST_LAYERS):
        poly = algebra.form(expr)
        yield algebra.scale(poly, way)
        others: list[Poly] = []
        with algebra.rationed(_RATION // 3):
            others.extend(_of_product(context, expr))
        yield from (algebra.scale(form, way) for form in others)
        for core, outer in islice(layers(expr), 3):
            if turn := _direction(context, core, outer):
                expr, way = core, way * turn
                break
        else:
            return


def _direction(context: Context, core: Expr, outer: Expr) -> int:
    weights, _ = terms(outer)
    if list(weights) == [variable(_SYMBOL)]:
        return (weights[variable(_SYMBOL)] > 0) - (weights[variable(_SYMBOL)] < 0)
    ends = context.ranges.of(core)
    if turn := direction(outer, ends, context):
        return turn
    signs = context.algebra.sign(context.algebra.form(core))
    for sign, wrong in ((1, NEGATIVE), (-1, POSITIVE)) if ends[0] < 0 < ends[1] else ():
        half = interval.meet(ends, (ZERO, ends[1]) if sign > 0 else (ends[0], ZERO))
        if not signs & wrong or stays_above_zero(
            core * sign, _box(context, core), False, _BOXES, context.deadline
        ):
            return direction(outer, half, context)
    return 0


def _box(context: Context, core: Expr) -> Ranges:
    box = context.ranges.box(core.variables)
    for index, ends in box.items():
        own = nearby(context.touching.get(index, ()), frozenset((index,)))
        if any(repeats(condition.expr) for condition in own):
            box[index] = shaved(own, index, ends)
    return Ranges.on(box)


def _of_product(context: Context, expr: Expr) -> Iterator[Poly]:
    """The logarithm of a product, and the root that makes its first exponent 1."""
    algebra = context.algebra
    poly = algebra.form(expr)
    moving = {monomial: value for monomial, value in poly.items() if varying(monomial)}
    if len(moving) > _MOST_TERMS and expr.op == "+":
        return
    for term in dict.fromkeys((algebra.product(expr), algebra.factor(moving))):
        signs, powers = algebra.sign_of_product(term), varying(term.powers)
        way = -ONE if signs & NEGATIVE else ONE
        if signs in (NEGATIVE, POSITIVE):
            yield algebra.scale(algebra.log(term), way)
        if powers and not (signs & NEGATIVE and signs & POSITIVE):
            size = algebra.absolute(Product(ONE, term.powers))
            root = algebra.power(size, algebra.numbers.divide(ONE, abs(powers[0][1])))
            yield algebra.scale(algebra.spread(root), way)
