"""Identities for one or two sums in normal form. They need no hypothesis."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from functools import partial

from reformal.lean.algebra import UNIT, Monomial, as_term, constant, difference, expanded, normal
from reformal.lean.proof.rules import occurrences
from reformal.lean.proof.steps import Fact, Proof, Routine, Summand, by, under
from reformal.lean.statement.context import margins_of
from reformal.lean.terms import (
    ONE,
    ZERO,
    Loop,
    Term,
    apply,
    bind,
    body_at,
    both,
    choice,
    conjuncts,
    equal,
    implies,
    less,
    number,
    opened,
    over,
    plus,
    rewritten,
    substituted,
    walk,
)

_LONGEST_WRITTEN_OUT = 4


def is_sum(atom: Term) -> bool:
    return atom.op == "sum" and atom.sort == "real"


def about_sum(total: Term) -> Iterator[Fact]:
    start, stop, body = total.parts
    size = constant(difference(stop, start))
    if size is None or size <= 0:
        empty = implies([less(stop, start, "≤")], equal(total, ZERO))
        yield Fact(empty, by("sum_empty {}", Summand(total)))
    elif size == 1:
        yield Fact(
            equal(total, body_at(total, start)), by("sum_single {} (by routine)", Summand(total))
        )
    elif size <= _LONGEST_WRITTEN_OUT:
        yield _cut(total, plus(start, 1))
    if body == ONE:
        count = apply("-", *(Term("cast", "real", (end,)) for end in (stop, start)))
        counted = implies([less(start, stop, "≤")], equal(total, count))
        yield Fact(counted, by("sum_one 𝕜 {} {}", start, stop))
    yield from _shifted(total)
    yield from _mirrored(total)
    yield from reordered(total)
    yield from _thresholds(total)
    yield from _peeled(total)


def _over(total: Term, start: Term, stop: Term) -> Term:
    return Term("sum", "real", (start, stop, total.parts[2]), hint=total.hint)


def _cut(total: Term, middle: Term) -> Fact:
    start, stop, _ = total.parts
    inside = both(less(start, middle, "≤"), less(middle, stop, "≤"))
    parts = apply("+", _over(total, start, middle), _over(total, middle, stop))
    proof = by("sum_split {} {}", Summand(total), middle)
    return Fact(implies([inside], equal(total, parts)), proof)


def about_ranges(first: Term, second: Term) -> Iterator[Fact]:
    """Two sums of one summand, as parts of the sum over a range that holds both."""

    def outermost(side: int) -> list[Term]:
        ends = [first.parts[side], second.parts[side]]
        ahead = constant(difference(*ends))
        return ends if ahead is None else [ends[(ahead > 0) != side]]

    for start, stop, part in itertools.product(outermost(0), outermost(1), (first, second)):
        if part.parts[0] != start:
            yield _cut(_over(part, start, stop), part.parts[0])
        if part.parts[1] != stop:
            yield _cut(_over(part, part.parts[0], stop), part.parts[1])


def extended(total: Term, start: Term, stop: Term) -> Fact:
    """A sum over a wider range, with a guard in place of its own."""
    loop, body = opened(total)
    wider = bind("sum", Loop(loop.symbol, start, stop), choice(loop.inside, body, ZERO))
    inside = both(less(start, loop.start, "≤"), less(loop.stop, stop, "≤"))
    proof = by("sum_extend {} {} {}", Summand(total), start, stop)
    return Fact(implies([inside], equal(total, wider)), proof)


def unguarded(total: Term) -> Term:
    body = total.parts[2]
    return body.parts[1] if body.op == "if" else body


def squared(total: Term) -> Iterator[Fact]:
    """A sum over a triangle as one over the outer range twice, whose order can then be changed."""
    loop, body = opened(total)
    for inner in filter(is_sum, next(iter(expanded(body)), UNIT).factors):
        ends = [
            b if loop.symbol in a.indices else a
            for a, b in zip(inner.parts, loop[1:], strict=False)
        ]
        if ends != list(inner.parts[:2]):
            fact = extended(inner, *ends)
            inside, equation = fact.statement.parts
            if all(constant(difference(a, b)) in (0, 1) for a, b in _slack(inside, loop)):
                wider = rewritten(body, partial(_replacing, inner, equation.parts[1]))
                each = Routine(equal(body, wider), [fact], by_ring=True)
                proof = by("sum_congr {}", under([loop], each))
                yield Fact(equal(total, bind("sum", loop, wider)), proof)


def _replacing(old: Term, new: Term, term: Term, _: int) -> Term | None:
    return new if term == old else None


def _slack(inside: Term, loop: Loop) -> Iterator[tuple[Term, Term]]:
    """The two sides of each inequality, at the end of the loop where it is tightest."""
    for one, end in zip(inside.parts, (loop.start, plus(loop.stop, -1)), strict=True):
        low, high = substituted(one, {loop.symbol: end}).parts
        yield high, low


def _shifted(total: Term) -> Iterator[Fact]:
    """So that an entry's index is the sum's own, as `x[t]` for `x[t - 1]`."""
    found = list(occurrences(Monomial((total,))))
    for one in [one for one in found if one.entry.has_variable] or found:
        loop = one.loops[0]
        offsets = (normal(apply("-", part, loop.symbol)) for part in one.entry.parts)
        for offset in (each for each in offsets if not each.indices & one.symbols):
            if expanded(offset):
                moved = Loop(loop.symbol, *(apply("+", end, offset) for end in loop[1:]))
                other = bind("sum", moved, body_at(total, apply("-", loop.symbol, offset)))
                yield Fact(equal(total, other), by("sum_shift {} {}", Summand(total), offset))
            return


def _mirrored(total: Term) -> Iterator[Fact]:
    """So that an entry's index is the sum's own, as `x[k]` for `x[t - k]`."""
    for one in occurrences(Monomial((total,))):
        loop = one.loops[0]
        for centre in (normal(apply("+", part, loop.symbol)) for part in one.entry.parts):
            if one.entry.has_variable and not centre.indices & one.symbols:
                ends = (plus(apply("-", centre, end), 1) for end in (loop.stop, loop.start))
                body = body_at(total, apply("-", centre, loop.symbol))
                other = bind("sum", Loop(loop.symbol, *ends), body)
                yield Fact(equal(total, other), by("sum_mirror {} {}", Summand(total), centre))
                return


def _peeled(total: Term) -> Iterator[Fact]:
    """A guard such as `t > 0` says nothing once the first term is taken out, or the last."""
    loop, body = opened(total)
    for one in expanded(body):
        margins = [m for guard in one.guards for m in margins_of(guard, conjuncts(loop.inside))]
        if len(margins) != 1 or len(one.guards) != 1:
            continue
        margin, way = as_term(margins[0], "int"), margins[0].get(Monomial((loop.symbol,)), 0)
        if margin.indices != {loop.symbol} or abs(way) != 1:
            continue
        end = loop.start if way > 0 else plus(loop.stop, -1)
        rest = loop._replace(start=plus(end, 1)) if way > 0 else loop._replace(stop=end)
        holds = less(number(0, "int"), substituted(margin, {loop.symbol: plus(end, int(way))}), "≤")
        premises, plain = [less(loop.start, loop.stop), holds], Monomial(one.factors).term()
        others = bind("sum", rest, plain)
        each = under([rest], Routine(equal(body, plain)))
        lemma = "sum_first" if way > 0 else "sum_last"
        proof = by(lemma + " {} _ ‹_› {}", Summand(total), each)
        statement = equal(total, apply("+", body_at(total, end), others))
        yield Fact(implies(premises, statement), under(premises, proof))


def _flat(total: Term) -> tuple[list[Loop], Term]:
    """Nested sums over independent ranges, with all other factors moved inside."""
    loops, inside = list[Loop](), Monomial((total,))
    while True:
        symbols = {loop.symbol for loop in loops}
        sums = [one for one in inside.factors if one.op == "sum"]
        if len(sums) != 1 or any(end.indices & symbols for end in sums[0].parts[:2]):
            return loops, inside.term()
        loop, body = opened(sums[0])
        loops.append(loop)
        others = inside._replace(factors=tuple(one for one in inside.factors if one != sums[0]))
        inside = others.times(next(iter(expanded(body)), UNIT))


def reordered(total: Term) -> Iterator[Fact]:
    """So that the sums are nested in the order of the indices of the variable inside."""
    loops, body = _flat(total)
    entries = sorted((one for one in walk(body) if one.op == "entry"), key=_leading)
    order = [symbol for one in entries for part in one.parts for symbol in walk(part)]

    def rank(loop: Loop) -> tuple[int, str]:
        return order.index(loop.symbol) if loop.symbol in order else len(order), loop.stop.key

    first, proof = over("sum", loops, body), None
    for _, place in itertools.product(loops, range(len(loops) - 1)):
        if rank(loops[place]) > rank(loops[place + 1]):
            step = _swap(loops, body, place)
            loops[place : place + 2] = loops[place + 1], loops[place]
            proof = step if proof is None else by("Eq.trans {} {}", proof, step)
    if proof is not None:
        yield Fact(equal(first, over("sum", loops, body)), proof)


def _leading(entry: Term) -> tuple[bool, int, str]:
    return not entry.has_variable, -len(entry.parts), str(entry.value)


def _swap(loops: list[Loop], body: Term, place: int) -> Proof:
    swapped = [*loops[:place], loops[place + 1], loops[place], *loops[place + 2 :]]
    proof: Proof = by("sum_swap _ _ _ _ _")
    for depth in reversed(range(place + 1)):
        if depth < place:
            proof = by("sum_congr {}", under([loops[depth]], proof))
        sides = (over("sum", order[depth:], body) for order in (loops, swapped))
        proof = by("show {} from {}", equal(*sides), proof)
    return proof


def _thresholds(total: Term) -> Iterator[Fact]:
    """Where a guard singles out one index, take that term out of the sum."""
    loop, body = opened(total)
    own = Monomial((loop.symbol,))
    for one in expanded(body):
        for guard in one.guards:
            equation = guard.parts[0] if guard.op == "¬" else guard
            if equation.op not in ("=", "≠") or equation.parts[0].sort != "int":
                continue
            scale = difference(*equation.parts).get(own, 0)
            left, right = equation.parts if scale == 1 else equation.parts[::-1]
            point = normal(apply("-", loop.symbol, apply("-", left, right)))
            if abs(scale) == 1 and loop.symbol not in point.indices:
                without = one._replace(guards=tuple(g for g in one.guards if g != guard))
                yield from _taken_out(total, bind("sum", loop, without.term()), guard, point)


def _taken_out(total: Term, whole: Term, guard: Term, point: Term) -> Iterator[Fact]:
    """`total` is `whole` with a guard that holds only at the point, or only elsewhere."""
    loop, body = opened(whole)
    term = choice(loop._replace(symbol=point).inside, body_at(whole, point), ZERO)
    rest = bind("sum", loop, choice(less(loop.symbol, point, "≠"), body, ZERO))
    yield Fact(equal(whole, apply("+", term, rest)), by("sum_remove {} {}", Summand(whole), point))
    elsewhere = guard.op in ("≠", "¬") and guard.parts[0].op != "≠"
    others = apply("-", body_at(whole, loop.symbol), body_at(total, loop.symbol))
    meant = body_at(total, loop.symbol) if elsewhere else others
    each = equal(body_at(rest, loop.symbol), meant)
    proof = by("sum_congr {}", under([loop], Routine(each)))
    yield Fact(equal(rest, bind("sum", loop, meant)), proof)
