"""Inequalities between sums that hold term by term, and between a sum and its terms."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence

from reformal.lean.algebra import difference, expanded, normal
from reformal.lean.proof.rules import Occurrence, is_false, matched, monomials, occurrences
from reformal.lean.proof.steps import ASSUMED, Fact, Proof, Summand, by, under
from reformal.lean.proof.sums import is_sum, reordered
from reformal.lean.terms import (
    ONE,
    ZERO,
    Loop,
    Step,
    Term,
    apply,
    bind,
    body_at,
    both,
    choice,
    equal,
    implies,
    index,
    less,
    opened,
    walk,
)

# Proves a goal under further steps, in so many rounds.
Child = Callable[[Term, Sequence[Step], int], Proof | None]
_MOST_TERMS = 4
_MOST_DISTANT_PAIRS = 12
_MOST_WITNESSES = 3
_SETTLED = 99  # more rounds than are ever asked for


class _Signed:
    """A sum whose terms are not negative, given the premises."""

    def __init__(self, total: Term, premises: list[Term], each: Proof) -> None:
        self.total, self.premises, self.each = total, premises, each
        self.patterns = [one for part in expanded(total) for one in occurrences(part) if one.loops]
        self.patterns = [one for one in self.patterns if one.entry.has_variable] or self.patterns
        self.points: list[Term] = []
        self.seen = 0  # how many targets have been matched

    def fact(self, statement: Term, lemma: str, *points: Term) -> Fact:
        arguments = (Summand(self.total), self.each, *points) if points else (self.each,)
        proof = by(lemma + " {}" * len(arguments), *arguments)
        return Fact(implies(self.premises, statement), under(self.premises, proof))

    def at(self, point: Term) -> Iterator[Fact]:
        def inside(place: Term) -> Term:
            return Loop(place, *self.total.parts[:2]).inside

        if point in self.points or len(self.points) >= _MOST_TERMS or is_false(inside(point)):
            return
        term = body_at(self.total, point)
        yield self.fact(implies([inside(point)], less(term, self.total, "≤")), "term_le_sum", point)
        for other in self.points:
            premises = [inside(point), inside(other), less(point, other, "≠")]
            pair = less(apply("+", term, body_at(self.total, other)), self.total, "≤")
            yield self.fact(implies(premises, pair), "terms_le_sum", point, other)
        self.points.append(point)


class Order:
    def __init__(self, goal: Term, premises: Callable[[Term], list[Term]], child: Child) -> None:
        self.goal, self.premises, self.child = goal, premises, child
        self.own = [atom for one in monomials(goal) for atom in one.factors if is_sum(atom)]
        self.met: list[Term] = []
        self.tried: dict[tuple[Term, str], int] = {}
        self.signed: list[_Signed] = []
        self.named: list[tuple[Term, Proof]] = []

    def _termwise(
        self, total: Term, sources: Sequence[Term], rounds: int, op: str = "≤"
    ) -> Iterator[Fact]:
        """That the sum is at least zero, or is zero, because each term is."""
        if self.tried.get((total, op), 0) >= rounds:
            return
        self.tried[total, op] = rounds
        premises = list(dict.fromkeys(one for source in sources for one in self.premises(source)))
        loop, body = opened(total)
        if any(map(is_false, premises)):
            return
        if proof := self.child(less(ZERO, body, op), [*premises, loop], rounds):
            self.tried[total, op] = _SETTLED
            signed = _Signed(total, premises, under([loop], proof))
            if op == "≤":
                self.signed.append(signed)
            yield signed.fact(less(ZERO, total, op), "sum_nonneg" if op == "≤" else "sum_eq_zero")

    def meet(self, total: Term) -> Iterator[Fact]:
        self.met.append(total)
        yield from self._termwise(total, [total], 1)
        yield from self._poured(total)

    def _poured(self, total: Term) -> Iterator[Fact]:
        """The sum of the shares of an amount that fills each place in turn, up to its limit."""
        loop, body = opened(total)
        if body.op == "larger" and body.parts[1].op == "smaller":
            limit, left = body.parts[1].parts
            limits, other = bind("sum", loop, limit), loop._replace(symbol=index("j"))
            earlier = choice(less(other.symbol, loop.symbol), body_at(limits, other.symbol), ZERO)
            if (
                body.parts[0] == ZERO
                and left.op == "-"
                and left.parts[1] == bind("sum", other, earlier)
            ):
                amount, premises = left.parts[0], self.premises(total)
                each = self.child(less(ZERO, limit, "≤"), [*premises, loop], 1)
                if each and loop.symbol not in amount.indices:
                    self.own.append(normal(limits))
                    premises.append(less(ZERO, amount, "≤"))
                    statement = equal(total, apply("smaller", amount, limits))
                    proof = by(
                        "sum_pour {} {} {} ‹_›", Summand(limits), amount, under([loop], each)
                    )
                    yield Fact(implies(premises, statement), under(premises, proof))

    def terms(self, targets: Sequence[Occurrence]) -> Iterator[Fact]:
        """A sum is at least each of its terms that is mentioned elsewhere."""
        for signed in list(self.signed):
            new, signed.seen = targets[signed.seen :], len(targets)
            for target, pattern in itertools.product(new, signed.patterns):
                if target.entry.value == pattern.entry.value and len(target.loops) < len(
                    pattern.loops
                ):
                    symbol = pattern.loops[0].symbol
                    point = (matched(pattern, symbol.indices, target.entry) or {}).get(symbol)
                    if point and point.indices.isdisjoint(target.symbols):
                        yield from signed.at(point)

    def is_one_sum(self) -> bool:
        """Whether the goal has nothing but sums over one range."""
        each = ([atom for atom in one.factors if is_sum(atom)] for one in monomials(self.goal))
        return len({found[0].parts[:2] if found else None for found in each}) == 1

    def term_by_term(self, rounds: int) -> Iterator[Fact]:
        """The goal's sums over each range, all together: as they are nested, and reordered."""
        if self.goal.op not in ("≤", "=") or self.goal.parts[0].sort != "real":
            return
        margin = difference(*self.goal.parts[::-1])
        twins = {
            one: normal(fact.statement.parts[1]) for one in self.own for fact in reordered(one)
        }
        for instead in ({}, twins) if twins and rounds > 1 else ({},):
            groups: dict[tuple[Term, ...], list[tuple[Term, Term]]] = {}
            for one, scale in margin.items():
                if total := next(filter(is_sum, one.factors), None):
                    place, total = one.factors.index(total), instead.get(total, total)
                    rest = one._replace(factors=one.factors[:place] + one.factors[place + 1 :])
                    groups.setdefault(total.parts[:2], []).append((rest.term(scale=scale), total))
            for group in groups.values():
                if len(group) > 1 or len(margin) == 1 or rounds == 1:
                    yield from self._combination(group, rounds, self.goal.op)

    def _combination(
        self, parts: Sequence[tuple[Term, Term]], rounds: int, op: str = "≤"
    ) -> Iterator[Fact]:
        loop, _ = opened(parts[0][1])
        body = ZERO
        for factor, total in parts:
            body = apply("+", body, apply("*", factor, body_at(total, loop.symbol)))
        return self._termwise(bind("sum", loop, normal(body)), [s for _, s in parts], rounds, op)

    def comparisons(self, distant: bool) -> Iterator[Fact]:
        """Two sums of the same variables; if `distant`, also the goal's against others."""
        far = 0
        for small, large in itertools.permutations(list(self.met), 2):
            if small.parts[:2] != large.parts[:2] or small.has_variable != large.has_variable:
                continue
            own = small in self.own or large in self.own
            if _variables(small) == _variables(large) and (own or small.has_variable):
                for factor in (ONE, *_thresholds(small), *self._cofactors(small)):
                    yield from self._combination([(ONE, large), (apply("neg", factor), small)], 1)
            elif distant and own and (far := far + 1) <= _MOST_DISTANT_PAIRS:
                yield from self._combination([(ONE, large), (apply("neg", ONE), small)], 2)

    def _cofactors(self, total: Term) -> Iterator[Term]:
        """What multiplies a sum in the goal."""
        for one in monomials(self.goal):
            if total in one.factors and len(one.factors) == 2:
                yield one.factors[one.factors[0] == total]

    def slack(self, loop: Loop) -> Iterator[Fact]:
        """An equation that holds one way for each index is no further off than all are together."""
        if self.goal.op == "=" and self.goal.parts[0].sort == "real":
            for sides in (self.goal.parts, self.goal.parts[::-1]):
                total = bind("sum", loop, apply("-", *sides))
                if list(self._termwise(total, [total], 2)):
                    yield from self.signed[-1].at(loop.symbol)

    def witnesses(self, others: Sequence[Term]) -> Iterator[Fact]:
        """If a sum in the goal is positive, so is one of its terms. Likewise for the others."""
        wanted = dict.fromkeys(
            one for one in (*self.own, *others) if is_sum(one) and one.has_variable
        )
        for total in itertools.islice(wanted, _MOST_WITNESSES):
            symbol = index(total.hint)
            self.named.append((symbol, by("positive_term {}", Summand(total))))
            found = both(Loop(symbol, *total.parts[:2]).inside, less(ZERO, body_at(total, symbol)))
            yield Fact(implies([less(ZERO, total)], found), ASSUMED)


def _variables(total: Term) -> set[Term]:
    return {one for one in walk(total) if one.op == "entry" and one.has_variable}


def _thresholds(total: Term) -> Iterator[Term]:
    """What a guard compares the data with, such as `c` in `if d[i] > c`."""
    loop, body = opened(total)
    for guard in (guard for one in expanded(body) for guard in one.guards):
        if guard.op in ("<", "≤") and guard.parts[0].sort == "real":
            yield from (side for side in guard.parts if loop.symbol not in side.indices)
