"""Polynomials as products of atoms, and the signs that follow."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from contextlib import suppress

from gmpy2 import iroot, mpq, remove

from reformal.certificate.nonlinear.arithmetic import Exact
from reformal.certificate.nonlinear.polynomials import (
    Atom,
    Monomial,
    Poly,
    Polynomials,
    Product,
    TooLarge,
    alone,
    constant,
    is_constant,
    key,
    varying,
)
from reformal.deadline import Deadline
from reformal.model.nonlinear.expression import apply, linked, number
from reformal.model.nonlinear.interval import Interval
from reformal.model.nonlinear.ranges import Ranges
from reformal.model.system import ONE, ZERO, add_multiple

# A set of possible signs is the sum of its members.
NEGATIVE, NULL, POSITIVE, ANY = 1, 2, 4, 7
ALLOWED = {">=": NULL | POSITIVE, ">": POSITIVE, "=": NULL, "!=": NEGATIVE | POSITIVE}
_MOST_SQUARES = 40
_SMALL_PRIMES = [n for n in range(2, 100) if all(n % d for d in range(2, n))]


def flipped(signs: int) -> int:
    return signs & NULL | signs >> 2 | (signs & NEGATIVE) << 2


def signs_within(ends: Interval) -> int:
    low, high = ends
    return NEGATIVE * (low < 0) | NULL * (low <= 0 <= high) | POSITIVE * (high > 0)


def times(a: int, b: int) -> int:
    nonzero = (b & ~NULL) * bool(a & POSITIVE) | (flipped(b) & ~NULL) * bool(a & NEGATIVE)
    return nonzero | (a | b) & NULL


def of_sum(parts: Iterable[int]) -> int:
    seen, null = 0, NULL
    for signs in parts:
        seen, null = seen | signs, null & signs
        if seen & NEGATIVE and seen & POSITIVE:
            return ANY
    return seen & ~NULL | null


def _sign_of_quadratic(poly: Poly) -> int:
    """By completing squares, for a polynomial of degree two in its atoms that leads with one."""
    matrix: dict[int, dict[int, mpq]] = {}
    leading = max(poly)
    for monomial, value in poly.items() if leading and leading[0][1] == 2 else ():
        if any(e not in (1, 2) for _, e in monomial) or sum(e for _, e in monomial) > 2:
            return ANY
        # No atom has the number 0, which stands for the constant 1.
        first, second = [*(atom for atom, e in monomial for _ in range(int(e))), 0, 0][:2]
        half = value / poly[leading] / (1 if first == second else 2)
        matrix.setdefault(first, {})[second] = matrix.setdefault(second, {})[first] = half
    if not 0 < len(matrix) <= _MOST_SQUARES:
        return ANY
    for atom in [atom for atom in matrix if atom]:
        row = matrix.pop(atom)
        pivot = row.pop(atom, ZERO)
        row = {other: value for other, value in row.items() if other in matrix}
        if pivot < 0 or (row and not pivot):
            return ANY
        for other, value in row.items():
            add_multiple(matrix[other], -value / pivot, row)
    rest = matrix.get(0, {}).get(0, ZERO)
    signs = ANY if rest < 0 else POSITIVE | NULL * (not rest)
    return signs if poly[leading] > 0 else flipped(signs)


class Factors(Polynomials):
    """Signs are those at the points that `ranges` and the learnt facts describe."""

    def __init__(self, ranges: Ranges, numbers: Exact, deadline: Deadline) -> None:
        super().__init__(numbers, deadline)
        self.ranges = ranges
        self.signs: dict[int, int] = {}
        self.factored: dict[Hashable, Product] = {}
        self.divisors: dict[int, list[int]] = {}  # the sums that lead with each atom

    def sum_atom(self, poly: Poly, kind: str = "sum") -> int:
        name = key(poly)
        if (kind, name) in self.by_key:
            return self.by_key[kind, name]
        place = self.atom(name, Atom(kind, poly, self.expression(poly), None))
        if kind == "sum" and len(poly) > 1 and place > 0:
            self.divisors.setdefault(max(poly)[0][0], []).append(place)
        return place

    def primes(self, value: mpq) -> Monomial:
        """A positive number as a product of atoms."""
        powers: Monomial = ()
        for rest, exponent in ((value.numerator, 1), (value.denominator, -1)):
            found = []
            for prime in _SMALL_PRIMES:
                if rest % prime == 0:
                    rest, count = remove(rest, prime)
                    found.append((prime, count * exponent))
            for degree in (2, 3):
                while rest > 1 and (root := iroot(rest, degree))[1]:
                    rest, exponent = root[0], exponent * degree
            for base, count in [*found, (rest, exponent)] if rest > 1 else found:
                atom = self.atom(base, Atom("number", constant(mpq(base)), number(base), None))
                powers = self.join(powers, ((atom, mpq(count)),))
        return powers

    def factor(self, poly: Poly) -> Product:
        if len(poly) < 2:
            return Product(*next(((value, m) for m, value in poly.items()), (ZERO, ())))
        if (name := key(poly)) not in self.factored:
            try:
                self.factored[name] = self._factor(poly)
            except TooLarge:
                self.factored[name] = self.opaque(poly)
        return self.factored[name]

    def opaque(self, poly: Poly) -> Product:
        lead = poly[max(poly)]
        monic = self.scale(poly, self.numbers.divide(ONE, lead))
        return Product(lead, ((self.sum_atom(monic, "opaque"), ONE),))

    def _factor(self, poly: Poly) -> Product:
        common, rest = self.together(poly)
        for _ in range(3):  # expanding a power of a sum may bring out further denominators
            more, rest = self.together(rest) if common and rest else ((), rest)
            if not more:
                break
            common = self.join(common, more)
        if len(rest) < 2:
            last = self.factor(rest)
            return Product(last.factor, self.join(common, last.powers))
        leading = max(rest)
        unit = tuple(p for p in leading if p[0] < 0 and self.sign_of_atom(p[0]) == POSITIVE)
        monic = (
            self.multiply(rest, self.expand(Product(ONE, self.join((), unit, -ONE))))
            if unit
            else rest
        )
        if not monic:
            return Product(ZERO, ())
        lead = monic[max(monic)]
        monic = self.scale(monic, self.numbers.divide(ONE, lead))
        inner = self._split(monic) or Product(ONE, ((self.sum_atom(monic), ONE),))
        powers = self.join(self.join(common, unit), inner.powers)
        return Product(self.numbers.multiply(lead, inner.factor), powers)

    def _split(self, poly: Poly) -> Product | None:
        """Divide by a sum that was seen before, or take a square root."""
        if ("sum", key(poly)) in self.by_key or len(poly) > 100:
            return None
        leading = varying(max(poly))
        if len(leading) < 2 and all(e <= 1 and self.atoms[a].kind != "exp" for a, e in leading):
            return None
        present, last = {atom for monomial in poly for atom, _ in monomial}, dict(min(poly))
        for place in [d for atom, _ in leading for d in self.divisors.get(atom, ())[:20]]:
            divisor = self.atoms[place].argument
            ends = all(exponent <= last.get(atom, 0) for atom, exponent in varying(min(divisor)))
            if ends and all(
                atom in present for monomial in divisor for atom, _ in varying(monomial)
            ):
                quotient, remainder = self.divide(poly, divisor, fully=False)
                if not remainder and varying(max(quotient)) < leading:
                    inner = self.factor(quotient)
                    return Product(inner.factor, self.join(inner.powers, ((place, ONE),)))
        if root := self.square_root(poly):
            inner = self.factor(root)
            square = self.numbers.multiply(inner.factor, inner.factor)
            return Product(square, self.join((), inner.powers, mpq(2)))
        return None

    def reduced(self, poly: Poly) -> Poly:
        """With each fraction in lowest terms and its polynomial part taken out."""
        groups: dict[frozenset[int], dict[Monomial, mpq]] = {}
        for monomial, value in poly.items():
            below = tuple(
                p for p in varying(monomial) if p[1] < 0 and self.atoms[p[0]].kind == "sum"
            )
            groups.setdefault(self.variables([below]), {})[monomial] = value
        if not any(groups):
            return poly
        parts: list[Poly] = []
        for variables, group in groups.items():
            parts.append(group)
            with suppress(TooLarge):
                parts[-1] = self._fraction(group) if variables else group
        return self.add(*parts)

    def _fraction(self, poly: Poly) -> Poly:
        if len(poly) == 1 and all(exponent < 0 for _, exponent in varying(next(iter(poly)))):
            return poly
        value, powers = self.factor(poly)
        below = tuple(p for p in varying(powers) if p[1] < 0 and p[1].denominator == 1)
        top = self.expand(Product(value, self.join(powers, below, -ONE)))
        if not below:
            return top
        quotient, remainder = self.divide(
            top, self.expand(Product(ONE, self.join((), below, -ONE)))
        )
        return self.add(quotient, self.multiply(remainder, self.expand(Product(ONE, below))))

    def varying_part(self, poly: Poly) -> Poly:
        """The polynomial, with each independent part that is in fact constant made so."""
        monomials = list(poly)
        parts = []
        for group in linked([self.variables([monomial]) for monomial in monomials]):
            part: Poly = {monomials[place]: poly[monomials[place]] for place in group}
            if len(part) > 1 and not is_constant(part):
                with suppress(TooLarge):
                    whole = self.expand(self._factor(part))
                    part = whole if is_constant(whole) else part
            parts.append(part)
        return self.add(*parts)

    def magnitude(self, place: int) -> int:
        """The atom that equals this one's absolute value."""
        atom, signs = self.atoms[place], self.sign_of_atom(place)
        if not signs & NEGATIVE:
            return place
        if signs & POSITIVE:
            return self.atom(place, Atom("abs", {}, apply("abs", atom.expr), place))
        same = atom.argument if atom.kind == "sum" else alone(place)
        opposite = self.sum_atom(self.scale(same, -ONE))
        self.signs[opposite] = self.sign_of_atom(opposite) & flipped(signs)
        return opposite

    def sign_of_atom(self, place: int) -> int:
        if place not in self.signs:
            atom = self.atoms[place]
            signs = signs_within(self.ranges.of(atom.expr))
            if atom.kind == "exp":
                signs = POSITIVE
            elif atom.kind in ("sum", "opaque") and signs & (signs - 1):
                signs &= self._sign_of_terms(atom.argument) & _sign_of_quadratic(atom.argument)
            elif atom.kind == "log" and atom.inner is not None and signs & (signs - 1):
                size = self.expand(Product(ONE, ((self.magnitude(atom.inner), ONE),)))
                signs &= self.sign(self.subtract(size, constant(ONE)))
            self.signs[place] = signs
        signs, atom = self.signs[place], self.atoms[place]
        if signs & (signs - 1) and atom.kind == "abs" and atom.inner is not None:
            signs &= self.sign_of_atom(atom.inner) | POSITIVE
        return signs

    def sign_of_powers(self, powers: Monomial) -> int:
        found = POSITIVE
        for atom, exponent in powers:
            signs = self.sign_of_atom(atom) & ~(NULL * (exponent < 0))
            if exponent.denominator > 1 or exponent.numerator % 2 == 0:
                signs = signs & NULL | POSITIVE * bool(signs & ~NULL)
            found = times(found, signs)
        return found

    def sign_of_product(self, term: Product) -> int:
        return times(signs_within((term.factor,) * 2), self.sign_of_powers(term.powers))

    def _sign_of_terms(self, poly: Poly) -> int:
        return of_sum(self.sign_of_product(Product(value, m)) for m, value in poly.items())

    def sign(self, poly: Poly) -> int:
        signs = self._sign_of_terms(poly)
        if signs & (signs - 1) and len(poly) > 1:
            signs &= signs_within(self.ranges.of(self.expression(poly)))
            if signs & (signs - 1):
                signs &= self.sign_of_product(self.factor(poly))
        return signs

    def learn(self, term: Product, allowed: int) -> None:
        """The product's sign is among those allowed."""
        for atom, exponent in term.powers if not allowed & NULL else ():
            if exponent > 0:
                self.signs[atom] = self.sign_of_atom(atom) & ~NULL
        unsure = [p for p in term.powers if self.sign_of_powers((p,)) not in (NEGATIVE, POSITIVE)]
        if len(unsure) == 1 and term.factor:
            (atom, exponent), others = unsure[0], self.join(term.powers, tuple(unsure), -ONE)
            signs = times(allowed, self.sign_of_product(Product(term.factor, others)))
            if exponent.denominator == 1 and exponent.numerator % 2:
                self.signs[atom] = self.sign_of_atom(atom) & signs
