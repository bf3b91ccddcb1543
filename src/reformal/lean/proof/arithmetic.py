"""What linear arithmetic does not know: signs of products, casts, floors and integrality."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

from gmpy2 import mpq

from reformal.lean.algebra import Monomial, constant, difference, expanded, normal
from reformal.lean.proof.rules import monomials
from reformal.lean.proof.steps import Fact, Proof, by, under
from reformal.lean.terms import (
    ONE,
    ZERO,
    Step,
    Term,
    apply,
    both,
    either,
    equal,
    implies,
    less,
    negation,
    number,
    opened,
    real,
)

_COMBINED = {
    "+": "add",
    "-": "sub",
    "*": "mul",
    "neg": "neg",
    "larger": "larger",
    "smaller": "smaller",
}
_SHORT_MARGIN = 3
_MOST_FACTS = 600


def mul_sign(x: Term, y: Term) -> Fact:
    product = apply("*", x, y)
    cases = (
        implies([less(ZERO, x, op), less(ZERO, y, op)], less(ZERO, product, op)) for op in "≤<"
    )
    return Fact(both(*cases), by("mul_sign {} {}", x, y))


def mul_of_eq(x: Term, value: Term, y: Term) -> Fact:
    statement = implies([equal(x, value)], equal(apply("*", x, y), apply("*", value, y)))
    return Fact(statement, by("mul_of_eq {} {} {}", x, value, y))


def cast_order(m: Term, n: Term) -> Fact:
    cases = []
    for low, high in ((m, n), (n, m)):
        below, above = Term("cast", "real", (low,)), Term("cast", "real", (high,))
        cases.append(implies([less(low, high, "≤")], less(below, above, "≤")))
        cases.append(implies([less(low, high)], less(apply("+", below, ONE), above, "≤")))
    return Fact(both(*cases), by("cast_order 𝕜 {} {}", m, n))


def about_atom(atom: Term) -> Iterator[Fact]:
    if atom.op == "cast":
        yield cast_order(atom.parts[0], number(0, "int"))
        atom = atom.parts[0]
    if atom.op == "floor":
        (x,), down = atom.parts, real(atom)
        statement = both(less(down, x, "≤"), less(x, apply("+", down, ONE)))
        yield Fact(statement, by("floor_le {}", x))
    elif atom.op in ("larger", "smaller") and atom.sort == "real":
        pairs = ((one, atom) if atom.op == "larger" else (atom, one) for one in atom.parts)
        attained = either(*(equal(atom, one) for one in atom.parts))
        statement = both(*(less(*pair, op="≤") for pair in pairs), attained)
        yield Fact(statement, by(atom.op + "_cases {} {}", *atom.parts))
    elif atom.op == "⁻¹":
        (x,) = atom.parts
        inverts = equal(apply("*", x, atom), ONE)
        yield Fact(implies([less(x, ZERO, "≠")], inverts), by("mul_inverse {}", x))
        yield Fact(implies([less(ZERO, x)], less(ZERO, atom)), by("inverse_sign {}", x))


def casts(compared: Iterable[Term], atoms: Collection[Term]) -> Iterator[Fact]:
    """Carry comparisons between integers over to the field, where all that they mention is used."""
    for one in compared:
        if one.parts[0].sort == "int":
            used = [factor for each in difference(*one.parts) for factor in each.factors]
            if used and all(Term("cast", "real", (factor,)) in atoms for factor in used):
                yield cast_order(*one.parts)


def _cofactors(product: Monomial) -> Iterator[tuple[Term, Term]]:
    for place, factor in enumerate(product.factors):
        yield factor, Monomial(product.factors[:place] + product.factors[place + 1 :]).term()


def _about_product(product: Monomial, is_binary: Callable[[Term], bool]) -> Iterator[Fact]:
    for factor, rest in list(_cofactors(product))[: 1 if len(product.factors) == 2 else None]:
        yield mul_sign(factor, rest)
    for factor, rest in _cofactors(product):
        if is_binary(factor):
            yield from (mul_of_eq(factor, value, rest) for value in (ZERO, ONE))
        elif factor.op == "⁻¹" and factor.parts[0] in product.factors and len(product.factors) > 2:
            others = list(product.factors)
            for cancelled in (factor, factor.parts[0]):
                others.remove(cancelled)
            yield mul_of_eq(
                apply("*", factor.parts[0], factor), ONE, Monomial(tuple(others)).term()
            )


def _multiples(
    products: Iterable[Monomial], compared: Iterable[Term], goal: Term
) -> Iterator[Fact]:
    """A comparison times whatever multiplies one of its atoms elsewhere."""
    cofactors: dict[Term, dict[Term, None]] = {}
    for product in products:
        for factor, rest in _cofactors(product):
            cofactors.setdefault(factor, {})[rest] = None
    for one in compared:
        if one.op == "≠" or one.parts[0].sort != "real":
            continue
        left, right = one.parts[::-1] if one == goal else one.parts
        margin = normal(apply("-", right, left))
        terms = expanded(margin)
        if len(terms) < 2 or (len(terms) > _SHORT_MARGIN and one != goal):
            continue
        atoms = (each.factors[0] for each in terms if len(each.factors) == 1 and not each.guards)
        for rest in dict.fromkeys(rest for atom in atoms for rest in cofactors.get(atom, ())):
            if one.op == "=" and one != goal:
                yield mul_of_eq(margin, ZERO, rest)
            else:
                yield mul_sign(margin, rest)


def products(
    met: Iterable[Monomial], compared: Sequence[Term], goal: Term, is_binary: Callable[[Term], bool]
) -> list[Fact]:
    """Signs and cases of the products, and the multiples of the comparisons that lead to them."""
    found, facts = dict.fromkeys(met), list[Fact]()

    def take(more: Iterable[Fact]) -> None:
        for fact in list(itertools.islice(more, _MOST_FACTS - len(facts))):
            facts.append(fact)
            made = (one.factors for one in monomials(fact.statement) if len(one.factors) > 1)
            found.update(dict.fromkeys(map(Monomial, made)))

    first = list(found)
    take(fact for product in first for fact in _about_product(product, is_binary))
    if compared:
        take(_multiples(first, compared, goal))
        rounded = (one for one in compared if "floor" in one.key)
        take(_multiples(list(found), [goal] * (goal in compared), goal))
        take(_multiples(list(found), rounded, goal))
    for _ in range(2):
        later = [product for product in found if product not in first]
        take(fact for product in later for fact in _about_product(product, is_binary))
        first += later
    return facts


def integer(
    term: Term, steps: Sequence[Step], of_entry: Callable[[Term, Sequence[Step]], Proof | None]
) -> Proof | None:
    """That a term is an integer because its parts are."""
    if term.op == "number":
        value = constant(expanded(term)) or mpq(0)
        whole = by(f"Integer.numeral {abs(value)}")
        return (
            None if value.denominator != 1 else by("Integer.neg {}", whole) if value < 0 else whole
        )
    if term.op == "cast":
        return by("Integer.cast {}", term.parts[0])
    if term.op == "entry":
        return of_entry(term, steps)
    inner: list[tuple[list[Step], Term]]
    if term.op in _COMBINED:
        lemma, inner = _COMBINED[term.op], [([], part) for part in term.parts]
    elif term.op == "if":
        condition, if_so, if_not = term.parts
        lemma, inner = "ite", [([condition], if_so), ([negation(condition)], if_not)]
    elif term.op == "sum":
        loop, body = opened(term)
        lemma, inner = "sum", [([loop], body)]
    else:
        return None
    proofs = []
    for more, part in inner:
        if (proof := integer(part, [*steps, *more], of_entry)) is None:
            return None
        proofs.append(under(more, proof))
    return by(f"Integer.{lemma}" + " {}" * len(proofs), *proofs)
