"""Multipliers for each row under an affine map, written for the checker in Lean."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from gmpy2 import gcd, mpq

from reformal.certificate.checker import Proof
from reformal.certificate.implication import Leaf, Split
from reformal.deadline import Deadline
from reformal.lean.instance.statement import (
    DEF,
    NOTHING,
    OPTIONS,
    InstanceClaim,
    Side,
    multiplier,
    numeral,
    tree,
    whole,
)
from reformal.lean.statement import Unstatable
from reformal.model.system import ONE, ZERO, Form
from reformal.prove.linear import decide_row
from reformal.prove.relaxation import Stuck

Use = tuple[mpq, int | Form]  # a multiple of a row, by its position, or of a case
_DEEPEST = 200


def image(form: Form, images: Sequence[Form]) -> Form:
    found = Form({}, form.constant)
    for column, coefficient in form.terms.items():
        found = found.plus(coefficient, images[column])
    return found


class _Reasons:
    """Shows of forms that they are at most zero on one side's feasible points."""

    def __init__(self, side: Side, deadline: Deadline) -> None:
        self.side, self.deadline = side, deadline

    def reason(self, target: Form) -> str:
        row = target.between(None, ZERO)
        try:
            found = decide_row(self.side.system, row, self.deadline, thorough=True)
        except Stuck:
            found = []
        if not isinstance(found, Proof) or found.tree is None:
            raise Unstatable("it needs more than an affine map and multipliers")
        return self._node(iter(found.tree), target, [])

    def _node(self, nodes: Iterator[Leaf | Split], target: Form, cases: list[Form]) -> str:
        node = next(nodes)
        if isinstance(node, Leaf):
            return self._leaf(node, target, cases)
        if len(cases) > _DEEPEST:
            raise Unstatable("its case splits go too deep")
        form = Form({node.number: ONE}, mpq(-node.at))
        below = self._node(nodes, target, [form, *cases])
        return self._split(form, below, self._node(nodes, target, [_above(form), *cases]))

    def _split(self, form: Form, below: str, above: str) -> str:
        return f"(.split ({self.side.text(form, self.side.letter + '.')}) {below} {above})"

    def _leaf(self, leaf: Leaf, target: Form, cases: list[Form]) -> str:
        uses: list[Use] = []
        for index, scale in leaf.multipliers.items():
            row, place = self.side.system.rows[index], self.side.places["row", index, scale > 0]
            limit = row.upper if scale > 0 else row.lower
            uses.append((abs(scale) / multiplier(Form(row.terms, limit or ZERO)), place))
        for goal in (target, None):
            if text := self._sum(goal, uses, cases):
                return text
        split = sorted({column for case in cases for column in case.terms})
        for column in range(len(self.side.columns)) if self.side.system.has_empty_domain else split:
            bounds = [self._bound(column, upper, cases) for upper in (False, True)]
            if all(bounds) and (text := self._sum(None, [*filter(None, bounds)], cases)):
                return text
        # The multipliers fall short by less than the step between the values of whole terms.
        terms = whole(Form(target.terms))
        step = mpq(gcd(0, *map(int, terms.terms.values()))) / multiplier(Form(target.terms))
        if step:
            form = Form(target.times(1 / step).terms, mpq(math.ceil(target.constant / step)))
            below = self._sum(target, [(step, form)], [form, *cases])
            above = self._sum(None, [*uses, (step, _above(form))], [_above(form), *cases])
            if below and above:
                return self._split(form, below, above)
        raise Unstatable("its multipliers could not be restated")

    def _bound(self, column: int, upper: bool, cases: list[Form]) -> Use | None:
        """The tightest, scaled to a coefficient of one."""
        sign = ONE if upper else -ONE
        found: list[tuple[Form, int | Form]] = [(c, c) for c in cases if c.terms == {column: sign}]
        if (place := self.side.places.get(("bound", column, upper))) is not None:
            found.append((self.side.rows[place], place))
        scaled = [(1 / abs(form.terms[column]), form, source) for form, source in found]
        best = max(scaled, key=lambda one: one[0] * one[1].constant, default=None)
        return best and (best[0], best[2])

    def _sum(self, target: Form | None, uses: list[Use], cases: list[Form]) -> str | None:
        """With the bounds that cancel what is left. Without a target, a contradiction."""

        def without(form: Form, used: list[Use]) -> Form:
            for scale, one in used:
                form = form.plus(-scale, self.side.rows[one] if isinstance(one, int) else one)
            return form

        left, more = without(target or NOTHING, uses), list[Use]()
        for column, coefficient in left.terms.items():
            if (bound := self._bound(column, coefficient > 0, cases)) is None:
                return None
            more.append((abs(coefficient) * bound[0], bound[1]))
        rest = without(left, more).constant
        if rest > 0 or (rest == 0 and target is None):
            return None
        uses = [*uses, *more]
        common = multiplier(Form(dict(enumerate(scale for scale, _ in uses))))
        parts = (
            f"(Uses.row (nat_lit {common * scale}) (nat_lit {one}) "
            if isinstance(one, int)
            else f"(Uses.case {common * scale} {cases.index(one)} "
            for scale, one in uses
        )
        scale = 0 if target is None else common
        return f"(Reason.sum (nat_lit {scale}) {''.join(parts)}Uses.done{')' * len(uses)})"


def _above(form: Form) -> Form:
    return Form({}, ONE).plus(-ONE, form)


def _direction(
    claim: InstanceClaim, name: str, images: Sequence[Form], deadline: Deadline
) -> tuple[str, str]:
    """The definitions and theorems for one map, and the tactics that use them."""
    forward = name == "forward"
    source, target = (claim.a, claim.b) if forward else (claim.b, claim.a)
    own, other, divisor = source.letter, target.letter, multiplier(*images)
    for column, form in enumerate(images):
        domains = source.system.domains
        kept = multiplier(form) == 1 and all(domains[j].integer for j in form.terms)
        if target.system.domains[column].integer and not kept:
            raise Unstatable(f"it needs more than multipliers to show that {other} gets integers")
    reasons = _Reasons(source, deadline)

    def shown(ours: Form, theirs: Form) -> str:
        deadline.check()
        return reasons.reason(ours.plus(ONE, image(theirs, images)).times(divisor))

    def listed(what: str, pairs: Sequence[tuple[Form, Form]]) -> str:
        table = tree([shown(*pair) for pair in pairs])
        return f"{DEF} {name}_{what} : Lean.RArray Reason :=\n  {table}\n\n"

    leaves = [f"({source.text(form.times(divisor), own + '.')})" for form in images or [NOTHING]]
    text = f"{DEF} {name} : Map where\n  divisor := {divisor}\n  images := {tree(leaves)}\n\n"
    text += listed("rows", [(NOTHING, row) for row in target.rows])
    text += listed(
        "same", [(one.a, one.b) if forward else (one.b, one.a) for one in claim.across()]
    )
    tactics = (
        f"  · refine ⟨Map.feasible hx {name}_rows (by decide +kernel) (by decide +kernel),\n"
        f"      Map.{name} hx {name}_same (by decide +kernel), ?_⟩\n"
    )
    # φ(A's cost) - B's cost, with whole coefficients.
    rates = {"A": claim.phi.scale / claim.a.divisor, "B": -1 / claim.b.divisor}
    common = multiplier(Form(dict(enumerate(rates.values())), claim.phi.offset))
    for sign in (-1 if forward else 1, 1 if forward else -1)[: 1 + (claim.kind != "equivalent")]:
        offset, ours, theirs = (
            sign * common * k for k in (claim.phi.offset, rates[own], rates[other])
        )
        reason = shown(Form({}, offset).plus(ours, source.cost), target.cost.times(theirs))
        tactics += (
            f"    fact _ := Map.sound (f := {name}) hx\n"
            f"      (own := addMultiple {numeral(ours)} (const {numeral(offset)}) {own}.cost)\n"
            f"      (other := addMultiple {numeral(theirs)} (const 0) {other}.cost)\n"
            f"      {reason} (by decide +kernel)\n"
        )
    return (
        text,
        tactics + "    simp only [Model.formulation, value_addMultiple, value]\n    routine\n",
    )


def proof_file(
    claim: InstanceClaim, forward: Sequence[Form], backward: Sequence[Form], deadline: Deadline
) -> str:
    deadline.step = "finding multipliers for Lean"
    there = _direction(claim, "forward", forward, deadline)
    back = _direction(claim, "backward", backward, deadline)
    increasing = "fun _ => " * (claim.kind == "equivalent") + "increasing_affine _ _ (by routine)"
    return (
        f"import Statement\n\n{OPTIONS}\n{there[0]}{back[0]}"
        "theorem claim : Claim := by\n  intro 𝕜 _\n"
        f"  refine ⟨{increasing},\n"
        "    fun _ _ => ⟨trivial, forward.apply, backward.apply,\n"
        "      fun (x : Nat → 𝕜) hx => ?_, fun (x : Nat → 𝕜) hx => ?_⟩⟩\n"
        f"{there[1]}{back[1]}"
    )
