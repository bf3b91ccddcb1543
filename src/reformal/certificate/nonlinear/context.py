"""What follows from a set of conditions, by fixed rules: ranges, signs and identities."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice

from reformal.certificate.nonlinear.algebra import Algebra
from reformal.certificate.nonlinear.arithmetic import Exact
from reformal.certificate.nonlinear.factors import ALLOWED, ANY, NEGATIVE, POSITIVE, flipped, of_sum
from reformal.certificate.nonlinear.polynomials import Poly, is_constant, varying
from reformal.certificate.nonlinear.variants import odd_one_out, sides, variants
from reformal.deadline import Deadline
from reformal.model.nonlinear.expression import (
    Expr,
    Substitution,
    isolated,
    replaced,
    walk,
)
from reformal.model.nonlinear.problem import Condition, integers_of
from reformal.model.nonlinear.ranges import Ranges
from reformal.model.system import ONE

_MOST_NEIGHBOURS = 30
_MOST_ALIKE = 300
_FEW_TERMS = 4
_MOST_CASES = 64
_RATION = 500


class Context:
    """A condition is taken to be defined: assume or prove its domain first.

    Any method may raise `Empty`, which shows that no point meets the conditions.
    """

    def __init__(self, conditions: Iterable[Condition], numbers: Exact, deadline: Deadline) -> None:
        self.numbers, self.deadline = numbers, deadline
        self.conditions = dict.fromkeys(conditions)
        self.ranges = Ranges(blur=numbers.tolerance)
        self.algebra = Algebra(self.ranges, numbers, deadline)
        self.integers = integers_of(self.conditions)
        self.over: dict[frozenset[int], list[Condition]] = {}
        self.touching: dict[int, list[Condition]] = {}
        self.forms: dict[Expr, list[Poly]] = {}
        given = sorted(self.conditions, key=lambda c: len(c.expr.variables))
        single = [c for c in given if len(c.expr.variables) == 1]
        self.ranges.narrow(single, 1)
        self.ranges.narrow([*simplified(single, self.ranges, deadline), *given], 1)
        for condition in list(self.conditions):
            self._learn(condition)

    def assume(self, condition: Condition) -> None:
        if condition not in self.conditions:
            self.conditions[condition] = None
            if len(condition.expr.variables) == 1:
                self.ranges.narrow([condition], 1, refresh=False)
            self._learn(condition)

    def _learn(self, condition: Condition) -> None:
        self.deadline.check()
        expr, relation = condition
        if relation == "integer":
            return
        algebra, poly = self.algebra, self.algebra.form(expr)
        variables = algebra.variables(poly)
        self.over.setdefault(variables, []).append(condition)
        if len(variables) == 1 < len(expr.variables):
            self.assume(Condition(algebra.expression(poly), relation))
        for index in expr.variables:
            self.touching.setdefault(index, []).append(condition)
        algebra.learn(algebra.product(expr), ALLOWED[relation])
        if relation != "!=" and len(expr.variables) > 1 and (monomial := odd_one_out(poly)):
            one, rest, sign = sides(algebra, poly, monomial)
            if (sign > 0 or relation == "=") and not (signs := algebra.sign(rest)) & NEGATIVE:
                algebra.learn(algebra.factor(one), signs | POSITIVE)
        roots = {
            m: v for m, v in poly.items() if v < 0 and any(e.denominator > 1 for _, e in varying(m))
        }
        if relation == ">=" and len(variables) > 1 == len(roots) and algebra.sign(roots) < POSITIVE:
            self.assume(Condition(algebra.expression(algebra.subtract(poly, roots)), relation))
        for case in self._cases(poly) if relation in (">=", ">") else ():
            self.assume(Condition(case, relation))

    def _cases(self, poly: Poly) -> list[Expr]:
        """`rest - max(a, b)` is the least of `rest - a` and `rest - b`; so too for abs."""
        algebra = self.algebra
        kinked = [
            (monomial, atom.expr)
            for monomial, value in poly.items()
            if len(monomial) == 1 and monomial[0][1] == 1 and value < 0
            if (atom := algebra.atoms[monomial[0][0]]).kind in ("abs", "max")
        ]
        if not kinked or 2 ** min(len(kinked), 20) > _MOST_CASES:
            return []
        (monomial, kink), first = kinked[0], kinked[0][1].operands[0]
        rest = algebra.expression({m: value for m, value in poly.items() if m != monomial})
        cases = (first, -first) if kink.op == "abs" else kink.operands
        return [rest + case * poly[monomial] for case in cases]

    def holds(self, goal: Condition) -> bool:
        """False means only that these rules do not show it."""
        self.deadline.check()
        if goal in self.conditions or self.ranges.decides(goal):
            return True
        if goal.relation == "integer":
            return self._is_integer(goal.expr)
        ration = _RATION + 20 * len(self.algebra.form(goal.expr))
        for exactly in (True, False):
            with self.algebra.rationed(4 * ration if exactly else ration):
                if self._follows(goal, exactly):
                    return True
        return self._by_cases(goal)

    def _is_integer(self, expr: Expr) -> bool:
        algebra = self.algebra
        wholes = (
            [algebra.form(c.expr) for c in self.conditions if c.relation == "integer"]
            if expr.op != "variable"
            else []
        )
        poly = algebra.form(expr)
        return poly in wholes or all(
            value.denominator == 1
            and all(e.denominator == 1 and e > 0 and self._is_integer_atom(a) for a, e in monomial)
            for monomial, value in poly.items()
        )

    def _is_integer_atom(self, place: int) -> bool:
        atom = self.algebra.atoms[place]
        return atom.kind == "variable" and atom.expr.index in self.integers

    def _variants(self, expr: Expr) -> list[Poly]:
        if expr not in self.forms:
            self.forms[expr] = found = []
            with self.algebra.rationed(_RATION + 20 * len(self.algebra.form(expr))):
                for variant in variants(self.algebra, expr):
                    found.append(variant)
        return self.forms[expr]

    def _follows(self, goal: Condition, exactly: bool) -> bool:
        """From one fact; `exactly` if some variants of the two differ only by a constant."""
        algebra, allowed = self.algebra, ALLOWED[goal.relation]
        facts = self.over.get(algebra.variables(algebra.form(goal.expr)), [])[-_MOST_ALIKE:]
        if not exactly:
            some = sorted(goal.expr.variables)[:8]
            near = [c for j in some for c in self.touching.get(j, [])[-_MOST_NEIGHBOURS:]]
            facts = list(dict.fromkeys([*facts, *near]))[: len(facts) + _MOST_NEIGHBOURS]
        signs = ANY
        for found in self._signs(goal.expr, facts, exactly):
            signs &= found
            if not signs & ~allowed:
                return True
        return False

    def _signs(self, expr: Expr, facts: Sequence[Condition], exactly: bool) -> Iterator[int]:
        algebra = self.algebra
        for fact in facts:
            yield self._beside(algebra.form(expr), algebra.form(fact.expr), fact, exactly)
        for ours in variants(algebra, expr):
            yield algebra.sign(ours) if exactly else ANY
            for fact in facts:
                for theirs in self._variants(fact.expr):
                    yield self._beside(ours, theirs, fact, exactly)

    def _beside(self, goal: Poly, known: Poly, fact: Condition, exactly: bool) -> int:
        """The goal's possible signs, as a multiple of the known polynomial and a rest."""
        algebra, signs = self.algebra, ANY
        for scale, rest in multiples(algebra, goal, known, exactly):
            way, ours = algebra.sign(scale), ALLOWED[fact.relation]
            if way in (NEGATIVE, POSITIVE):
                signs &= of_sum((ours if way == POSITIVE else flipped(ours), algebra.sign(rest)))
        return signs

    def _by_cases(self, goal: Condition) -> bool:
        cases = self._cases(self.algebra.form(goal.expr)) if goal.relation in (">=", ">") else []
        return bool(cases) and all(self.holds(Condition(case, goal.relation)) for case in cases)

    @cached_property
    def on_equalities(self) -> tuple[Substitution, Context] | None:
        """The same points, with a variable of each equality put in terms of the others."""
        values: dict[int, Expr] = {}
        for expr in [c.expr for c in self.conditions if c.relation == "="][:_MOST_NEIGHBOURS]:
            expr = self.algebra.normal(Substitution.of(values)(expr))
            for index, _, value in islice(isolated(expr), 1):
                values = {j: replaced(old, index, value) for j, old in values.items()}
                values[index] = value
        if not values:
            return None
        put = Substitution.of(values)
        return put, Context([c.under(put) for c in self.conditions], self.numbers, self.deadline)


def multiples(algebra: Algebra, a: Poly, b: Poly, exactly: bool) -> Iterator[tuple[Poly, Poly]]:
    """Ways to write `a = scale * b + rest`. The scale is constant, and the rest if `exactly`."""
    if not exactly:
        shared = [monomial for monomial in a if monomial in b and varying(monomial)]
        ratios = Counter(algebra.numbers.divide(a[m], b[m]) for m in shared[:50])
        for ratio, _ in ratios.most_common(3):
            rest = algebra.subtract(a, b, times=ratio)
            if len(rest) <= max(_FEW_TERMS, len(a)):
                yield {(): ratio}, algebra.varying_part(rest)
    elif not is_constant(a) and {(), *map(varying, a)} == {(), *map(varying, b)}:
        top = varying(max(a))
        ours, theirs = (
            {m[len(top) :]: v for m, v in p.items() if varying(m) == top} for p in (a, b)
        )
        if algebra.sign(theirs) in (NEGATIVE, POSITIVE):
            inverse = algebra.power(algebra.factor(theirs), -ONE)
            scale = algebra.spread(algebra.joined(algebra.factor(ours), inverse))
            rest = algebra.subtract(a, algebra.times(b, scale))
            if is_constant(rest):
                yield scale, rest


def simplified(single: Sequence[Condition], ranges: Ranges, deadline: Deadline) -> list[Condition]:
    """Normal forms often name the variable only once, and then narrow it sharply."""
    scratch = Algebra(ranges, Exact(), deadline)
    return [Condition(scratch.normal(expr), relation) for expr, relation in single if repeats(expr)]


def nearby(conditions: Iterable[Condition], variables: frozenset[int]) -> list[Condition]:
    return [condition for condition in conditions if condition.expr.variables <= variables]


def repeats(expr: Expr) -> bool:
    """Whether a function of one variable names it more than once."""
    return any(sum(bool(o.variables) for o in one.operands) > 1 for one in walk((expr,)))
