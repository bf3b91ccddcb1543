"""One formulation as Lean's propositions: its assumptions, its feasible points and its cost."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from gmpy2 import mpq

from reformal.deadline import Deadline
from reformal.lean.algebra import constant, difference
from reformal.lean.statement import Unstatable
from reformal.lean.statement.collections import START, meets
from reformal.lean.statement.expressions import Indices, may_raise
from reformal.lean.statement.names import Field, Members, Names, at_line
from reformal.lean.statement.values import Collection, Value, as_number
from reformal.lean.terms import (
    ONE,
    TRUE,
    ZERO,
    Term,
    apply,
    conjuncts,
    either,
    equal,
    implies,
    less,
    negation,
    number,
    over,
    real,
)
from reformal.lean.text import identifier
from reformal.model.indexed.expressions import Apply, Constant, Expression, Fold, Name
from reformal.model.indexed.form import (
    Assumption,
    Change,
    Definition,
    Family,
    Formulation,
    Parameter,
    RowFamily,
)
from reformal.model.indexed.unroll import NO_BOUND

_RELATIONS = {"<=": "≤", "==": "=", ">=": "≥"}


class Clause(NamedTuple):
    """A field of the structure `Assumptions` or `Feasible`."""

    name: str
    term: Term
    line: int = 0


@dataclass(frozen=True)
class Stated:
    side: str  # "A" or "B"
    parameters: Sequence[Field]
    definitions: Sequence[Term]
    variables: Sequence[Field]
    assumptions: Sequence[Clause]
    left_out: Sequence[Assumption]  # those that cannot be stated
    unstated: Sequence[Definition]  # derived quantities that no part reads, and that might raise
    feasible: Sequence[Clause]
    objective: Term
    maximize: bool

    @property
    def data(self) -> str:
        return LETTERS[self.side][0]

    @property
    def point(self) -> str:
        return LETTERS[self.side][1]

    @property
    def cost(self) -> Term:
        return apply("neg", self.objective) if self.maximize else self.objective


LETTERS = {"A": "pv", "B": "qw"}  # the Lean variables for a side's data and its points


def declared(names: Names, formulation: Formulation, side: str) -> dict[str, Members]:
    found: dict[str, Members] = {}
    fields: list[str] = []
    for family in formulation.families:
        fields.append(identifier(family.name, fields, is_field=True))
        with at_line(family.line):
            found[family.name] = names.members(family, f"{LETTERS[side][1]}.{fields[-1]}")
    return found


def stated(formulation: Formulation, side: str, deadline: Deadline) -> Stated:
    return _Stater(formulation, side, deadline).stated()


class _Stater(Names):
    def __init__(self, formulation: Formulation, side: str, deadline: Deadline) -> None:
        super().__init__(formulation.schema, LETTERS[side][0], deadline)
        self.formulation, self.side = formulation, side

    def stated(self) -> Stated:
        formulation, assumptions, left_out = self.formulation, list[Clause](), []
        for parameter in self.schema.parameters:
            with at_line(parameter.line):
                self._assume(assumptions, "type", list(self._types(parameter)), parameter.line)
        for one in self.schema.assumptions:
            with self.at_top():
                try:
                    self._assume(assumptions, "assumption", self._assumed(one.condition), one.line)
                except Unstatable:
                    left_out.append(one)
        self.families = declared(self, formulation, self.side)
        feasible: list[Clause] = []
        for members in self.families.values():
            with at_line(members.family.line):
                self._made_once(members.family)
                for what, term in self._domain(members):
                    _add(feasible, f"{members.entry[2:]}_{what}", term, members.family.line)
        for place, row in enumerate(formulation.rows, 1):
            with at_line(row.line):
                for term in list(self._rows(row)):
                    _add(feasible, f"row_{row.name or place}", term, row.line)
        with at_line(formulation.objective.line):
            objective = real(self.number(formulation.objective.value, {}))
        unstated = list(self._unstated())
        # Data on which A raises is outside the claim, and on the rest B must not raise.
        needs = [need for need, certain in self.needs.items() if certain or self.side == "B"]
        self._assume(assumptions, "defined", needs, 0)
        return Stated(
            self.side,
            [self.field(one) for one in self.schema.parameters if one.kind != "label"],
            list(dict.fromkeys(self.definitions)),
            [Field(one.entry[2:], len(one.index)) for one in self.families.values()],
            assumptions,
            left_out,
            unstated,
            feasible,
            objective,
            formulation.objective.maximize,
        )

    def _unstated(self) -> Iterator[Definition]:
        """Python computes each derived quantity, even one that the model does not use."""
        for one in self.schema.derived:
            with self.at_top():
                try:
                    if may_raise(one.value):
                        self.look_up(one.name)
                except Unstatable:
                    yield one

    def _assume(self, clauses: list[Clause], kind: str, terms: list[Term], line: int) -> None:
        for term in terms:
            _add(clauses, f"{kind}_{len(clauses) + 1}", term, line)
            self.assumed.append(term)

    def _types(self, parameter: Parameter) -> Iterator[Term]:
        if getattr(parameter.implied, "operator", "") == "len":
            yield less(START, self.number(Name(parameter.name), {}), "≤")
        if parameter.kind == "binary":
            for entry in self._entries(self.look_up(parameter.name)):
                yield over("forall", self.steps, _zero_or_one(as_number(entry)))

    def _entries(self, value: Value) -> Iterator[Value]:
        if not isinstance(value, Collection):
            yield value
            return
        for member in value.passes():
            yield from self._entries(
                member if value.is_list or not value.entry else value.entry(member)
            )

    def _assumed(self, condition: Expression) -> list[Term]:
        if not (isinstance(condition, Fold) and condition.kind == "all"):
            return conjuncts(self.condition(condition, {}))
        return [  # Since it holds, Python goes through every pass.
            over("forall", self.steps, self.condition(condition.body, scope))
            for scope in self.passes(condition.clauses, {})
        ]

    def _rows(self, row: RowFamily) -> Iterator[Term]:
        for scope in self.passes(row.clauses, {}):
            left, right = (real(self.number(side, scope)) for side in (row.left, row.right))
            term = _related(left, _RELATIONS[row.relation], right)
            if row.indicator:
                switch, value = row.indicator
                term = implies([equal(self.number(switch, scope), number(value))], term)
            yield over("forall", self.steps, term)

    def _made_once(self, family: Family) -> None:
        """Lean has one variable for each index, where Python may have made two."""
        once = self.all_differ(
            Collection(
                lambda: (self.index(family.index, s) for s in self.passes(family.clauses, {}))
            )
        )
        if self.side == "B":
            self.need(once)
        elif not self.evident(once):
            advice = "assert that its keys differ, as in `len(set(keys)) == len(keys)`"
            raise Unstatable(f"two members of {family.name} may share an index; {advice}")

    def _domain(self, members: Members) -> list[tuple[str, Term]]:
        family, member = members.family, members.at(members.index)
        changes = [one for one in self.formulation.changes if one.variable.family == family.name]
        if any(one.attribute == "kind" for one in changes):
            raise Unstatable(f"the type of a member of {family.name} is changed")
        found = []
        if family.kind != "continuous":
            whole = Term("Integer", "prop", (member,))
            term = _zero_or_one(member) if family.kind == "binary" else whole
            found.append((str(family.kind), over("forall", members.steps, term)))
        for side in ("lower", "upper"):
            own = [one for one in changes if one.attribute == side]
            found += [(side, term) for term in self._bounds(members, side, own)]
        return found

    def _bounds(self, members: Members, side: str, changes: list[Change]) -> list[Term]:
        """A change replaces the bound that the member was made with."""
        relation, sign, edge = ("≥", -1, ZERO) if side == "lower" else ("≤", 1, ONE)
        found, changed = [], []
        for change in changes:
            with at_line(change.line):
                for scope in self.passes(change.clauses, {}):
                    member = self.number(change.variable, scope)
                    limit = self._limit(change.value, scope, sign)
                    changed.append((self.steps, member, limit))
                    if limit != changed[0][2] or (limit and not _settled(limit, changed)):
                        raise Unstatable("a member's bound may be changed to two values in turn")
                    if limit is not None:
                        found.append(over("forall", self.steps, _related(member, relation, limit)))
        with self.within(*members.steps):
            first = self._limit(getattr(members.family, side), members.scope, sign)
        member = members.at(members.index)
        if first is None or (members.family.kind == "binary" and _within(edge, first, sign)):
            return found
        kept = [
            negation(meets(steps, other.parts, member.parts))
            for steps, other, limit in changed
            if not (limit and _within(limit, first, sign))
        ]
        return [over("forall", [*members.steps, *kept], _related(member, relation, first)), *found]

    def _limit(self, bound: Expression | None, scope: Indices, sign: int) -> Term | None:
        endless = Apply("infinity", ())
        if bound is None or bound == (endless if sign > 0 else Apply("neg", (endless,))):
            return None
        if isinstance(bound, Constant) and isinstance(bound.value, int | mpq):
            return None if sign * bound.value >= NO_BOUND else number(bound.value)
        return real(self.number(bound, scope))


def _settled(limit: Term, changed: Sequence[tuple[object, Term, object]]) -> bool:
    """Whether each index in the limit has one place in all the members that are changed."""
    places = zip(*(member.parts for _, member, _ in changed), strict=True)
    return limit.indices <= {first for first, *rest in places if {*rest} <= {first}}


def _within(bound: Term, limit: Term, sign: int) -> bool:
    room = constant(difference(limit, bound))
    return room is not None and sign * room >= 0


def _related(left: Term, relation: str, right: Term) -> Term:
    return less(right, left, "≤") if relation == "≥" else less(left, right, relation)


def _zero_or_one(term: Term) -> Term:
    values = (ZERO, ONE) if term.sort == "real" else (START, number(1, "int"))
    return either(*(equal(term, value) for value in values))


def _add(clauses: list[Clause], name: str, term: Term, line: int) -> None:
    if term != TRUE:
        clauses.append(Clause(identifier(name, [one.name for one in clauses]), term, line))
