"""Polynomials with rational exponents, over atoms such as `x`, `exp(x)`, `log|x|` and `1 + x`."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from gmpy2 import mpq

from reformal.certificate.nonlinear.arithmetic import Exact
from reformal.deadline import Deadline
from reformal.model.nonlinear.expression import Expr, number, product, total
from reformal.model.system import ONE, ZERO

# Atoms in falling order, so that tuples compare as monomials do. Constant atoms are negative.
Monomial = tuple[tuple[int, mpq], ...]
Poly = Mapping[Monomial, mpq]
MOST_TERMS = 400  # that one multiplication of two sums may make


MOST_BITS = 20_000  # of a power of a number


class TooLarge(OverflowError):
    """Expanding would make too many terms."""


class _Spent(Exception):
    pass


class Atom(NamedTuple):
    """A `sum` equals its argument, and so does an `opaque` one, which is never expanded."""

    kind: str  # variable, number, sum, opaque, or the name of a function
    argument: Poly
    expr: Expr
    inner: int | None  # for abs and log, which apply to an atom's magnitude


class Product(NamedTuple):
    """Unlike in a polynomial, an atom that is a sum may have any exponent."""

    factor: mpq
    powers: Monomial


def constant(value: mpq) -> Poly:
    return {(): value} if value else {}


def bits(value: mpq) -> int:
    return (value.numerator * value.denominator).bit_length()


def alone(atom: int, exponent: mpq = ONE) -> Poly:
    return {((atom, exponent),): ONE}


def varying(monomial: Monomial) -> Monomial:
    return tuple(power for power in monomial if power[0] >= 0)


def is_constant(poly: Poly) -> bool:
    return all(not monomial or monomial[0][0] < 0 for monomial in poly)


def key(poly: Poly) -> Hashable:
    return frozenset(poly.items())


class Polynomials:
    """An atom with a fractional exponent is not negative, and one with a negative exponent is not
    zero, wherever the expression that it came from is defined."""

    def __init__(self, numbers: Exact, deadline: Deadline) -> None:
        self.numbers, self.deadline = numbers, deadline
        self.atoms: dict[int, Atom] = {}
        self.steps, self.last_step = 0, math.inf
        self.by_key: dict[Hashable, int] = {}

    @contextmanager
    def rationed(self, work: int) -> Iterator[None]:
        """Abandon a block after so many products of terms. Unlike time, this replays alike."""
        before, self.last_step = self.last_step, self.steps + work
        try:
            yield
        except (_Spent, TooLarge):
            pass
        finally:
            self.last_step = before + work

    def atom(self, name: Hashable, found: Atom) -> int:
        name = found.kind, name
        if name not in self.by_key:
            place = len(self.atoms) + 1
            self.by_key[name] = place = place if found.expr.variables else -place
            self.atoms[place] = found
        return self.by_key[name]

    def expression(self, poly: Poly) -> Expr:
        return total(
            product([number(value), *(self.atoms[a].expr ** e for a, e in monomial)])
            for monomial, value in poly.items()
        )

    def variables(self, monomials: Iterable[Monomial]) -> frozenset[int]:
        return frozenset().union(*(self.atoms[a].expr.variables for m in monomials for a, _ in m))

    def add(self, *parts: Poly) -> Poly:
        found = dict(parts[0]) if parts else {}
        for part in parts[1:]:
            self._add_to(found, part)
        return found

    def _add_to(self, found: dict[Monomial, mpq], part: Poly) -> None:
        for monomial, value in part.items():
            if monomial not in found:
                found[monomial] = value
            elif summed := self.numbers.add(found[monomial], value):
                found[monomial] = summed
            else:
                del found[monomial]

    def scale(self, poly: Poly, factor: mpq) -> Poly:
        if factor == 1 or not factor:
            return poly if factor else {}
        scaled = ((m, self.numbers.multiply(value, factor)) for m, value in poly.items())
        return {monomial: value for monomial, value in scaled if value}

    def subtract(self, a: Poly, b: Poly, *, times: mpq = ONE) -> Poly:
        return self.add(a, self.scale(b, -times))

    def join(self, a: Monomial, b: Monomial, times: mpq = ONE) -> Monomial:
        """`a * b ^ times`."""
        if times == 1 and not (a and b):
            return a or b
        powers = dict(a)
        for atom, exponent in b:
            exponent = exponent if times == 1 else self.numbers.multiply(exponent, times)
            powers[atom] = self.numbers.add(powers[atom], exponent) if atom in powers else exponent
        return tuple(sorted((power for power in powers.items() if power[1]), reverse=True))

    def multiply(self, a: Poly, b: Poly) -> Poly:
        if min(len(a), len(b)) > 1 and len(a) * len(b) > MOST_TERMS:
            raise TooLarge
        self.deadline.check()
        self.steps += len(a) * len(b)
        if self.steps > self.last_step:
            raise _Spent
        found: dict[Monomial, mpq] = {}
        for first, x in a.items():
            for second, y in b.items():
                term = Product(self.numbers.multiply(x, y), self.join(first, second))
                self._add_to(found, self.expand(term))
        return found

    def expand(self, term: Product) -> Poly:
        """Multiply out whole powers of sums and numbers, and even powers of abs and cos."""
        kept, rest = [], []
        for place, exponent in term.powers:
            atom, count = self.atoms[place], 0
            if atom.kind == "number" or (atom.kind == "sum" and exponent >= 1):
                count = math.floor(exponent)
                rest.append((atom.argument, count))
            elif atom.kind == "abs" and atom.inner is not None and not 0 < exponent < 2:
                count = 2 * math.floor(exponent / 2)
                rest.append((self.expand(Product(ONE, ((atom.inner, mpq(count)),))), 1))
            elif atom.kind == "cos" and exponent >= 2 and exponent.denominator == 1:
                count = 2 * math.floor(exponent / 2)
                sine = self.by_key["sin", key(atom.argument)]
                rest.append(({(): ONE, ((sine, mpq(2)),): -ONE}, count // 2))
            if exponent != count:
                kept.append((place, self.numbers.add(exponent, mpq(-count)) if count else exponent))
        found: Poly = (
            {tuple(power for power in kept if power[1]): term.factor} if term.factor else {}
        )
        for base, count in rest:
            if abs(count) > MOST_TERMS or abs(count) * max(map(bits, base.values())) > MOST_BITS:
                raise TooLarge
            if count < 0:
                found = self.scale(found, base[()] ** count)
            for _ in range(count):
                found = self.multiply(found, base)
        return found

    def together(self, poly: Poly) -> tuple[Monomial, Poly]:
        """A common monomial, and a cofactor in which no varying atom has a negative exponent."""
        least: dict[int, mpq] = {}
        counts: dict[int, int] = {}
        for monomial in poly:
            for atom, exponent in varying(monomial):
                least[atom] = min(exponent, least.get(atom, exponent))
                counts[atom] = counts.get(atom, 0) + 1
        shared = [(a, e) for a, e in least.items() if e < 0 or counts[a] == len(poly)]
        if not shared:
            return (), poly
        sums = (self.atoms[a].argument for a, e in shared if e < 0 and self.atoms[a].kind == "sum")
        if len(shared) > 50 or math.prod(map(len, sums)) > MOST_TERMS:
            raise TooLarge
        common = tuple(sorted(shared, reverse=True))
        parts = (Product(value, self.join(m, common, -ONE)) for m, value in poly.items())
        return common, self.add(*map(self.expand, parts))

    def _ratio(self, poly: Poly, divisor: Poly) -> Poly | None:
        """The quotient of the leading terms, unless it has a new denominator."""
        ours, theirs = max(poly), max(divisor)
        powers = self.join(ours, theirs, -ONE)
        for atom, exponent in powers:
            if exponent < 0 and not (atom < 0 and self.atoms[atom].kind in ("exp", "number")):
                return None
        return self.expand(Product(self.numbers.divide(poly[ours], divisor[theirs]), powers))

    def divide(self, poly: Poly, divisor: Poly, fully: bool = True) -> tuple[Poly, Poly]:
        """A quotient and a remainder; unless `fully`, it stops once there must be a remainder."""
        quotient: Poly = {}
        remainder: dict[Monomial, mpq] = {}
        for _ in range(3 * len(poly) + 12):
            if not poly:
                break
            if step := self._ratio(poly, divisor):
                quotient = self.add(quotient, step)
                poly = self.subtract(poly, self.multiply(step, divisor))
            elif not fully:
                break
            else:
                poly, leading = dict(poly), max(poly)
                self._add_to(remainder, {leading: poly.pop(leading)})
        return quotient, self.add(remainder, poly)

    def square_root(self, poly: Poly) -> Poly | None:
        """For a polynomial that leads with 1 and is a perfect square."""
        leading, last = max(poly), min(poly)
        half = self.join((), leading, mpq(1, 2))
        halvable = all(a >= 0 and (e % 2 == 0 or self.atoms[a].kind == "exp") for a, e in leading)
        if not (3 <= len(poly) <= 40 and halvable and poly[leading] == 1 and poly[last] > 0):
            return None
        root: Poly = {half: ONE}
        for _ in range(len(poly)):
            rest = self.subtract(poly, self.multiply(root, root))
            if not rest:
                return root
            if not (step := self._ratio(rest, {half: mpq(2)})):
                break
            root = self.add(root, step)
        return None

    def number_of(self, poly: Poly) -> mpq | None:
        return poly.get((), ZERO) if len(poly) == (() in poly) else None
