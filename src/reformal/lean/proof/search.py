"""Prove one goal from quantified hypotheses, by gathering facts round by round."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import IntEnum
from functools import partial

from reformal.lean.algebra import Monomial, expanded, normal
from reformal.lean.proof import arithmetic, extremes, sums
from reformal.lean.proof.hypotheses import Hypotheses
from reformal.lean.proof.order import Order
from reformal.lean.proof.rules import (
    Occurrence,
    Rule,
    Values,
    comparisons,
    gap,
    is_data,
    matched,
    monomials,
    occurrences,
)
from reformal.lean.proof.solver import Solver
from reformal.lean.proof.steps import ASSUMED, Fact, Proof, Routine, Summand, by, under
from reformal.lean.proof.summing import Summing
from reformal.lean.terms import (
    ONE,
    Loop,
    Step,
    Term,
    apply,
    body_at,
    conditions,
    equal,
    implies,
    less,
    opened,
    plus,
    substituted,
    walk,
)

Origin = frozenset[object]  # the rules that were summed on the way to a fact, and `_CUT`
_CUT = "a range was cut"
_FACTS_A_ROUND = 300


class Effort(IntEnum):
    """The value is the number of rounds."""

    EVIDENT = 1  # from bounds and assumptions alone
    NEAR = 2
    FULL = 4


class Prover:
    def __init__(self, hypotheses: Hypotheses, solver: Solver) -> None:
        self.hypotheses, self.solver = hypotheses, solver

    def prove(self, goal: Term, steps: Sequence[Step], effort: Effort) -> Proof | None:
        if name := self.hypotheses.names.get(goal):
            return by(name)
        if goal.op in ("=", "≤") and goal.parts[0] == goal.parts[1]:
            return Routine(goal)
        if goal.op in ("forall", "→"):
            step, body = opened(goal) if goal.op == "forall" else goal.parts
            proof = self.prove(body, [*steps, step], effort)
            if proof is None and isinstance(step, Loop) and effort == Effort.FULL:
                return self._by_induction(goal, steps)
            return proof and under([step], proof)
        if goal.op == "∧":
            first = self.prove(goal.parts[0], steps, effort)
            second = first and self.prove(goal.parts[1], steps, effort)
            return first and second and by("⟨{}, {}⟩", first, second)
        if goal.op == "Integer":
            return self.integer(goal.parts[0], steps)
        return _Search(self, goal, steps, effort).run()

    def _by_induction(self, goal: Term, steps: Sequence[Step]) -> Proof | None:
        loop, body = opened(goal)
        earlier = plus(loop.symbol, -1)
        assumed = implies([less(loop.start, earlier, "≤")], body_at(goal, earlier))
        more: list[Step] = [loop, assumed]
        proof = None if body.op == "forall" else self.prove(body, [*steps, *more], Effort.NEAR)
        return proof and by("by_induction {} {}", Summand(goal), under(more, proof))

    def integer(self, term: Term, steps: Sequence[Step]) -> Proof | None:
        if proof := arithmetic.integer(term, steps, self._integer_entry):
            return proof
        other = normal(term)
        proof = None if other == term else arithmetic.integer(other, steps, self._integer_entry)
        same = equal(other, term)
        return proof and by("Integer.of_eq {} (show {} from {})", proof, same, Routine(same))

    def _integer_entry(self, entry: Term, steps: Sequence[Step]) -> Proof | None:
        known = conditions(steps)
        for rule, values in self.hypotheses.declarations(entry):
            if rule.body.op == "Integer" and (fact := rule.instance(values, known)):
                premises = rule.premises(values, known)
                reasons = [self.prove(one, steps, Effort.EVIDENT) for one in premises]
                if all(reasons):
                    whole = by("show {} from {}", fact.statement, fact.proof)
                    return by("{}" + " {}" * len(reasons), whole, *filter(None, reasons))
        return None


class _Search:
    def __init__(self, prover: Prover, goal: Term, steps: Sequence[Step], effort: Effort) -> None:
        self.prover, self.goal, self.steps, self.effort = prover, goal, steps, effort
        self.hypotheses, self.deadline = prover.hypotheses, prover.solver.deadline
        self.known = conditions(steps)
        self.loops = [step for step in steps if isinstance(step, Loop)]
        self.facts: dict[Term, Fact] = {}
        self.room = _FACTS_A_ROUND
        self.summed: set[Term] = set()
        self.atoms: dict[Term, Origin] = {}
        self.products: dict[Monomial, None] = {}
        self.compared: dict[Term, None] = {}
        self.targets: dict[Occurrence, None] = {}
        self.fresh: list[tuple[Term | Occurrence, Origin]] = []  # what no round has seen yet
        self.asked = -1
        self.order = Order(goal, self._premises, self._child)

    def run(self) -> Proof | None:
        self._read(self.goal, frozenset())
        own = len(self.fresh)
        for statement in self.known:
            self._read(statement, frozenset())
        if self.effort == Effort.EVIDENT:  # or each sum in a guard would be asked about for ever
            del self.fresh[0 if self.order.is_one_sum() else own :]
        self._add(self.hypotheses.sizes)
        for count in range(1, self.effort + 1):
            self._round()
            if self.effort == Effort.EVIDENT:
                self._add(self.order.term_by_term(Effort.EVIDENT))
                return self._ask(with_multiples=True)
            if proof := self._ask(with_multiples=False):
                return proof
            self.room += _FACTS_A_ROUND // 2
            for source in self._costly(count):
                self._add(source())
            if proof := self._ask(with_multiples=True):
                return proof
        return None

    def _costly(self, count: int) -> Iterator[Callable[[], Iterable[Fact | None]]]:
        """What is tried only after the plain facts of this round have failed."""
        order, full = self.order, self.effort == Effort.FULL
        if count == 1:
            yield self._rounding
            yield lambda: (fact for total in list(order.own) for fact in sums.squared(total))
        yield lambda: order.term_by_term(min(count, Effort.NEAR))
        yield lambda: order.comparisons(full and count > 2)
        if count == 2:
            yield self._rows_over_the_goal if full else tuple
            yield partial(order.slack, self.loops[0]) if full and len(self.loops) == 1 else tuple
            yield lambda: order.witnesses(self._lower_limited() if full else ())
        yield lambda: order.terms(list(self.targets))

    def _child(self, goal: Term, steps: Sequence[Step], rounds: int = 1) -> Proof | None:
        return self.prover.prove(goal, [*self.steps, *steps], Effort(rounds))

    def _premises(self, total: Term) -> list[Term]:
        """That the indices which a sum's variables take from outside are in range."""
        found = (
            premise
            for one in occurrences(Monomial((total,)))
            for rule, values in itertools.islice(self.hypotheses.declarations(one.entry), 1)
            for premise in rule.premises(values, self.known)
            if one.entry.has_variable and premise.indices.isdisjoint(one.symbols)
        )
        return list(dict.fromkeys(found))

    def _add(self, facts: Iterable[Fact | None], origin: Origin = frozenset()) -> None:
        for fact in facts if len(self.facts) < self.room else ():
            self.deadline.check()
            if fact and fact.statement not in self.facts and len(self.facts) < self.room:
                self.facts[fact.statement] = fact
                self._read(fact.statement, origin)

    def _read(self, statement: Term, origin: Origin) -> None:
        self.compared |= dict.fromkeys(comparisons(statement))
        for one in monomials(statement):
            for atom in one.factors:
                if atom not in self.atoms:
                    self._meet(atom, origin)
            if len(one.factors) > 1 and one.factors[0].sort == "real":
                self.products[Monomial(one.factors)] = None

    def _meet(self, atom: Term, origin: Origin) -> None:
        """Bounds, assumptions and identities come at once. Rows wait for the next round."""
        self.atoms[atom] = origin
        self._add(arithmetic.about_atom(atom), origin)
        if sums.is_sum(atom):
            self.fresh.append((atom, origin))
            if self.effort != Effort.EVIDENT:
                self._add(sums.about_sum(atom), origin)
                self._add(() if _CUT in origin else self._about_ranges(atom), origin | {_CUT})
        elif atom.op in ("maximum", "minimum") and atom.sort == "real":
            points = [loop.symbol for loop in self.loops]
            self._add(extremes.about_extreme(atom, points, self.order.named), origin)
        for target in occurrences(Monomial((atom,))):
            if target not in self.targets and not (target.loops and _CUT in origin):
                self.targets[target] = None
                self.fresh.append((target, origin - {_CUT}))
                if not target.loops:
                    self._instances(target, frozenset(), simple=True)

    def _about_ranges(self, total: Term) -> Iterator[Fact]:
        for other in [one for one, origin in self.atoms.items() if _CUT not in origin]:
            if sums.is_sum(other) and other.parts[:2] != total.parts[:2]:
                if other.parts[2] == total.parts[2]:
                    yield from sums.about_ranges(total, other)
                for plain, guarded in ((total, other), (other, total)):
                    if sums.unguarded(guarded) == plain.parts[2] != guarded.parts[2]:
                        yield sums.extended(plain, *guarded.parts[:2])

    def _round(self) -> None:
        fresh, self.fresh = self.fresh, []
        self.room = len(self.facts) + _FACTS_A_ROUND
        for one, origin in fresh:
            if isinstance(one, Term):
                self._add(self.order.meet(one), origin)
            elif self.effort != Effort.EVIDENT:
                self._instances(one, origin, simple=False)
        if self.effort != Effort.EVIDENT:
            self._add(self.order.terms(list(self.targets)))

    def _instances(self, target: Occurrence, origin: Origin, simple: bool) -> None:
        is_variable = target.entry.has_variable
        if target.loops and not is_variable and not is_data(target):
            return
        for rule, pattern in self.hypotheses.patterns.get(target.entry.value, ()):
            # A single number of the data is in too many rows to say which of them matter.
            telling = is_variable or target.entry.parts or not rule.body.has_variable
            wanted = target.loops or (rule.is_simple == simple and telling)
            values = matched(pattern, frozenset(rule.symbols), target.entry) if wanted else None
            if values is None or rule.body.op == "Integer":
                continue
            for chosen in self._completed(rule, values):
                outside = all(one.indices.isdisjoint(target.symbols) for one in chosen.values())
                if outside and len(chosen) == len(rule.symbols):
                    self._add([rule.instance(chosen, self.known)], origin)
                elif rule not in origin and not simple and self._worth_summing(rule, target):
                    summing = Summing(rule, target, chosen)
                    facts = summing.facts(pattern, self.known, self._child, self.summed)
                    self._add(facts, origin | {rule})

    def _worth_summing(self, rule: Rule, target: Occurrence) -> bool:
        """Constant bounds only for the goal's own variables. The sign of a sum is asked anyway."""
        if rule.body.op != "≤" or sorted(one.op for one in rule.body.parts) != ["entry", "number"]:
            return True
        own = any(one.value == target.entry.value for one in walk(self.goal))
        return own and bool(expanded(rule.body.parts[0]))

    def _completed(self, rule: Rule, values: Values) -> Iterator[Values]:
        """One index that the match leaves open is summed over, or is any of the goal's."""
        left = [symbol for symbol in rule.symbols if symbol not in values]
        if not left or (len(left) == 1 and not values):
            yield values
        if len(left) == 1:
            yield from ({**values, left[0]: loop.symbol} for loop in self.loops)
        # Such as that an index stays below a length, or that some customer is served.
        if left and (not rule.body.has_variable or (len(left) == 1 and not self.loops)):
            last = dict(values)
            for step in rule.steps:
                if isinstance(step, Loop) and step.symbol in left:
                    last[step.symbol] = normal(substituted(plus(step.stop, -1), last))
            yield last

    def _rows_over_the_goal(self) -> Iterator[Fact | None]:
        """Rows with one index, for each of the goal's that has the same range."""
        for rule, loop in itertools.product(self.hypotheses.rules, self.loops):
            if (
                len(rule.symbols) == 1
                and not rule.is_simple
                and rule.steps[0] == loop._replace(symbol=rule.symbols[0])
            ):
                yield rule.instance({rule.symbols[0]: loop.symbol}, self.known)

    def _lower_limited(self) -> list[Term]:
        """The sums that a row keeps at a positive constant or above."""
        rows = (one for one in self.compared if one.op in ("=", "≤") and one.has_variable)
        sides = (
            pair for one in rows for pair in (one.parts, one.parts[:: 1 if one.op == "≤" else -1])
        )
        return [normal(high) for low, high in sides if low.op == "number" and expanded(low)]

    def _rounding(self) -> Iterator[Fact]:
        """No integer lies strictly between 0 and 1."""
        wanted = [atom for one in monomials(self.goal) for atom in one.factors if sums.is_sum(atom)]
        for one in comparisons(self.goal):
            if one.parts[0].sort == "real":
                wanted.append(normal(apply("-", *one.parts)))
                if one != self.goal or one.op != "≤":
                    wanted.append(normal(apply("-", *one.parts[::-1])))
        for term in dict.fromkeys(wanted):
            if proof := self.prover.integer(term, self.steps):
                yield Fact(gap(term), by("Integer.gap {}", proof))

    def _has_cases(self, factor: Term) -> bool:
        """Whether to try 0 and 1: also for data in a guard, and for a stand-in for a product."""
        if self.hypotheses.is_binary(factor):
            return True
        if sums.is_sum(factor) and sums.unguarded(factor) == ONE:  # as in `stock if t == 0 else 0`
            return factor.parts[2] != ONE
        if factor.has_variable:
            return any(sum(x.has_variable for x in one.factors) > 1 for one in monomials(self.goal))
        return any(factor in one.parts for one in comparisons(self.goal) if one != self.goal)

    def _ask(self, with_multiples: bool) -> Proof | None:
        """Facts on casts and products are used here, and lead to no further rows."""
        facts = [*self.facts.values(), *arithmetic.casts(self.compared, self.atoms)]
        compared = list(self.compared) if with_multiples else []
        facts += arithmetic.products(self.products, compared, self.goal, self._has_cases)
        if len(facts) == self.asked:
            return None
        self.asked = len(facts)
        core = self.prover.solver.core(self.known, [fact.statement for fact in facts], self.goal)
        if core is None:
            return None
        used = [facts[place] for place in core]
        # Z3 saw these in normal form too, such as the hypothesis of an induction.
        used += (Fact(one, ASSUMED) for one in self.known if any(map(sums.is_sum, walk(one))))
        mentioned = frozenset[Term]().union(*(fact.statement.indices for fact in used))
        return Routine(self.goal, used, [pair for pair in self.order.named if pair[0] in mentioned])
