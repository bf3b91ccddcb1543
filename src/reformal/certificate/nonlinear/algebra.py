"""The normal form of an expression. The two are equal wherever the expression is defined."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import reduce

from gmpy2 import mpq

from reformal.certificate.nonlinear.arithmetic import FLOAT_NOISE, Exact
from reformal.certificate.nonlinear.factors import NEGATIVE, Factors
from reformal.certificate.nonlinear.polynomials import (
    MOST_BITS,
    Atom,
    Monomial,
    Poly,
    Product,
    TooLarge,
    alone,
    bits,
    constant,
    key,
)
from reformal.deadline import Deadline
from reformal.model.nonlinear import interval
from reformal.model.nonlinear.expression import Expr, apply, number, walk
from reformal.model.nonlinear.interval import Empty
from reformal.model.nonlinear.ranges import INVERSES, Ranges
from reformal.model.numbers import approximate
from reformal.model.system import ONE, ZERO

_HALF = mpq(1, 2)
_MOST_ANGLES = 4
_LARGEST_EXPONENT = 100  # beyond it, exp of a number stays an atom


def in_basic_terms(op: str, x: Expr) -> Expr | None:
    """A function in terms of more basic ones."""
    if op in ("sinh", "cosh"):
        return (apply("exp", x) + apply("exp", -x) * (1 if op == "cosh" else -1)) / 2
    if op == "tanh":
        return (apply("exp", x * 2) - 1) / (apply("exp", x * 2) + 1)
    if op in ("asinh", "acosh"):
        return apply("log", x + (x**2 + (1 if op == "asinh" else -1)) ** _HALF)
    if op == "atanh":
        return apply("log", (x + 1) / (-x + 1)) / 2
    return apply("sin", x) / apply("cos", x) if op == "tan" else None


class Algebra(Factors):
    """Raises `Empty` on meeting an expression that is defined nowhere."""

    def __init__(self, ranges: Ranges, numbers: Exact, deadline: Deadline) -> None:
        super().__init__(ranges, numbers, deadline)
        self.polys: dict[Expr, Poly] = {}
        self.undone: dict[Hashable, Poly] = {}  # what sinh makes of an asinh, and the like
        self.products: dict[Expr, Product] = {}

    def poly(self, root: Expr) -> Poly:
        for expr in walk((root,), self.polys):
            self.polys[expr] = self._poly(expr)
        return self.polys[root]

    def form(self, root: Expr) -> Poly:
        return self.reduced(self.poly(root))

    def normal(self, root: Expr) -> Expr:
        return self.expression(self.form(root))

    def _poly(self, expr: Expr) -> Poly:
        op, parts = expr.op, [self.polys[one] for one in expr.operands]
        if op == "number":
            return constant(self.numbers.read(expr.value))
        if op == "variable":
            return alone(self.atom(expr.index, Atom(op, {}, expr, None)))
        if op == "+":
            return self.add(*parts)
        if op == "*" and sum(map(bool, (one.variables for one in expr.operands))) < 2:
            return reduce(self.times, parts)
        if op in ("*", "/", "^", "abs"):
            return self.spread(self.product(expr))
        if op == "exp":
            return self.spread(self.exp(parts[0]))
        if op == "log":
            return self.log(self.product(expr.operands[0]))
        if op in ("min", "max"):
            sign = ONE if op == "max" else -ONE
            return self.scale(self._greatest([self.scale(part, sign) for part in parts]), sign)
        argument = self.reduced(parts[0])
        if basic := in_basic_terms(op, expr.operands[0]):
            found = self.undone.get((op, key(argument)))
            found = self.poly(basic) if found is None else found
            if op in INVERSES:
                self.undone[INVERSES[op], key(self.reduced(found))] = argument
            return found
        if op in ("sin", "cos"):
            return self._wave(argument)[op == "cos"]
        return self._function(op, argument)

    def times(self, a: Poly, b: Poly) -> Poly:
        try:
            return self.multiply(a, b)
        except TooLarge:
            first, second = self.opaque(a), self.opaque(b)
            factor = self.numbers.multiply(first.factor, second.factor)
            return {self.join(first.powers, second.powers): factor}

    def spread(self, term: Product) -> Poly:
        """Expanded, or else with its sums left whole."""
        try:
            return self.expand(term)
        except TooLarge:
            powers: Monomial = ()
            for place, exponent in term.powers:
                if self.atoms[place].kind in ("sum", "number"):
                    place = self.sum_atom(self.atoms[place].argument, "opaque")
                powers = self.join(powers, ((place, exponent),))
            return {powers: term.factor}

    def product(self, expr: Expr) -> Product:
        if expr not in self.products:
            self.products[expr] = self._product(expr)
        return self.products[expr]

    def _product(self, expr: Expr) -> Product:
        op, operands = expr.op, expr.operands
        if op in ("*", "/"):
            parts = [self.product(one) for one in operands]
            if op == "/":
                parts[1] = self.power(parts[1], -ONE)
            return reduce(self.joined, parts)
        if op == "abs":
            return self.absolute(self.product(operands[0]))
        if op != "^":
            return self.factor(self.poly(expr))
        base, exponent = self.product(operands[0]), self.poly(operands[1])
        if (value := self.number_of(exponent)) is not None:
            return self.power(base, value)
        return self.exp(self.times(exponent, self.log(base)))

    def joined(self, a: Product, b: Product) -> Product:
        factor = self.numbers.multiply(a.factor, b.factor)
        return Product(factor, self.join(a.powers, b.powers) if factor else ())

    def absolute(self, term: Product) -> Product:
        powers: Monomial = ()
        for atom, exponent in term.powers:
            powers = self.join(powers, ((self.magnitude(atom), exponent),))
        return Product(abs(term.factor), powers)

    def power(self, base: Product, exponent: mpq) -> Product:
        if not base.factor or not exponent:
            if exponent < 0:
                raise Empty
            return Product(ZERO if exponent else ONE, ())
        if exponent.denominator > 1:
            base = self.absolute(base)
        powers = self.join((), base.powers, exponent)
        size = abs(base.factor)
        factor = -ONE if base.factor < 0 and exponent.numerator % 2 else ONE
        if exponent == -1:
            return Product(self.numbers.divide(ONE, base.factor), powers)
        if size == 1:
            return Product(factor, powers)
        if self.numbers.tolerance:
            return Product(factor * self._evaluated("^", size, exponent), powers)
        if exponent.denominator == 1 and abs(exponent) * bits(size) <= MOST_BITS:
            return Product(base.factor ** int(exponent), powers)
        return Product(factor, self.join(powers, self.primes(size), exponent))

    def _evaluated(self, op: str, *values: mpq) -> mpq:
        """When rounding is forgiven, a function of numbers is a number, with their doubts."""
        doubts = [mpq(self.numbers.doubt(value)) for value in values]
        low, high = interval.operation(op, [(value, value) for value in values])
        widened = [(value - d, value + d) for value, d in zip(values, doubts, strict=True)]
        least, most = interval.operation(op, widened)
        vanished = op in ("exp", "^") and not low
        if vanished or not (interval.finite(least) and interval.finite(most)):
            raise TooLarge
        # A library may have rounded the same function of the same numbers.
        noise = min(FLOAT_NOISE, self.numbers.tolerance)
        own = 0.0 if low == high else noise * abs(approximate(low))
        return self.numbers.settle(low, own + approximate((most - least) / 2))

    def exp(self, poly: Poly) -> Product:
        found = Product(ONE, ())
        for monomial, value in self.reduced(poly).items():
            atom = self.atoms[monomial[0][0]] if len(monomial) == 1 else None
            if atom and atom.kind == "log" and atom.inner is not None and monomial[0][1] == 1:
                part = Product(ONE, ((self.magnitude(atom.inner), value),))
            elif not monomial and self.numbers.tolerance and abs(value) < _LARGEST_EXPONENT:
                part = Product(self._evaluated("exp", value), ())
            else:
                argument = {monomial: ONE}
                made = Atom("exp", argument, apply("exp", self.expression(argument)), None)
                part = Product(ONE, ((self.atom(monomial, made), value),))
            found = self.joined(found, part)
        return found

    def log(self, term: Product) -> Poly:
        """The logarithm of the product's magnitude."""
        if not term.factor:
            raise Empty
        size, parts = abs(term.factor), []
        if self.numbers.tolerance:
            parts.append(constant(self._evaluated("log", size)))
        powers = (
            term.powers if self.numbers.tolerance else self.join(term.powers, self.primes(size))
        )
        for place, exponent in powers:
            atom = self.atoms[place]
            if atom.kind == "exp":
                parts.append(self.scale(atom.argument, exponent))
                continue
            inner = atom.inner if atom.kind == "abs" and atom.inner is not None else place
            positive = self.magnitude(inner)
            inner = inner if self.atoms[positive].kind == "abs" else positive
            made = Atom("log", {}, apply("log", self.atoms[positive].expr), inner)
            parts.append({((self.atom(inner, made), ONE),): exponent})
        return self.add(*parts)

    def _function(self, name: str, argument: Poly) -> Poly:
        value = self.number_of(argument)
        if value is not None and (self.numbers.tolerance or not (value or name == "acos")):
            return constant(self._evaluated(name, value))
        made = Atom(name, argument, apply(name, self.expression(argument)), None)
        return alone(self.atom(key(argument), made))

    def _wave(self, angle: Poly) -> tuple[Poly, Poly]:
        """Sine and cosine. Small sums and multiples of angles are taken apart."""
        counts = [abs(v) if m and v.denominator == 1 else ONE for m, v in angle.items()]
        if angle and angle[max(angle)] < 0:
            sine, cosine = self._wave(self.scale(angle, -ONE))
            return self.scale(sine, -ONE), cosine
        if 1 < sum(counts) <= _MOST_ANGLES:
            leading = max(angle)
            step = {leading: ONE if leading and angle[leading].denominator == 1 else angle[leading]}
            (a, b), (c, d) = self._wave(step), self._wave(self.subtract(angle, step))
            sine = self.add(self.times(a, d), self.times(b, c))
            return sine, self.subtract(self.times(b, d), self.times(a, c))
        for monomial in angle if len(angle) == 1 else ():
            atom = self.atoms[monomial[0][0]] if monomial else None
            if atom and atom.kind in ("asin", "acos", "atan") and angle == alone(monomial[0][0]):
                x = atom.expr.operands[0]
                if atom.kind == "atan":
                    return self.poly(x * (x**2 + 1) ** -_HALF), self.poly((x**2 + 1) ** -_HALF)
                other = self.poly((number(1) - x**2) ** _HALF)
                return (atom.argument, other) if atom.kind == "asin" else (other, atom.argument)
        return self._function("sin", angle), self._function("cos", angle)

    def _greatest(self, parts: Sequence[Poly]) -> Poly:
        kept = list({key(part): part for part in map(self.reduced, parts)}.values())
        for part in list(kept) if len(kept) <= 10 else ():
            others = (other for other in kept if other is not part)
            if any(not self.sign(self.subtract(other, part)) & NEGATIVE for other in others):
                kept.remove(part)
        if len(kept) == 1:
            return kept[0]
        if len(kept) == 2:
            gap = self.spread(self.absolute(self.factor(self.subtract(*kept))))
            return self.scale(self.add(*kept, gap), _HALF)
        made = Atom("max", {}, apply("max", *map(self.expression, kept)), None)
        return alone(self.atom(frozenset(map(key, kept)), made))
