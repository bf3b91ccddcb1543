"""What a match means: its equations, and the value of each of its families."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from gmpy2 import mpq

from reformal.certificate.pair import OTHER
from reformal.maps.families.indices import (
    Scoped,
    apart,
    facts,
    folded,
    index_names,
    member_of,
    members_key,
    pinned,
)
from reformal.maps.families.limits import DOWN, UP, limit
from reformal.maps.families.pair import Pair
from reformal.maps.families.terms import Statement, Term, collected, scaled, terms, total
from reformal.maps.families.types import NOUGHT, Link, Match, Part, Rule, replaced
from reformal.model.indexed.expressions import (
    Constant,
    Expression,
    Name,
    Variable,
    When,
    apply,
    substituted,
)
from reformal.model.indexed.form import Family
from reformal.model.system import ONE

_WHOLE = "#whole"  # stands for the whole's family, whose name the parts' side may use too


def _whole(pair: Pair, match: Match) -> Family:
    return pair.statements[match.side].families[match.whole]


def _parts(pair: Pair, match: Match) -> Iterator[tuple[Part, Family]]:
    families = pair.statements[OTHER[match.side]].families
    return ((part, families[part.family]) for part in match.parts)


def _has_same_members(whole: Family, part: Part, family: Family) -> bool:
    in_place = part.axes == tuple(range(len(whole.index))) and not any(part.steps)
    return in_place and members_key(whole) == members_key(family)


def sum_of_parts(pair: Pair, match: Match, guarded: bool = True) -> Expression:
    """The whole's value at its `index_names`. Guards leave out members that do not exist."""
    whole, items = _whole(pair, match), []
    for part, family in _parts(pair, match):
        wanted = part.own_index(member_of(whole).index)
        found = pinned(family.clauses, family.index, wanted, family.index, facts(whole))
        index = tuple(
            own if new is None else new for own, new in zip(found.body, wanted, strict=True)
        )
        needed = (guarded or None in part.axes) and not _has_same_members(whole, part, family)
        clauses = found.clauses if needed else ()
        items.append(Term(part.weight, (), (Variable(part.family, index),), clauses))
    return total(items + terms(match.shift))


def whole_rule(pair: Pair, match: Match) -> Rule:
    return Rule(match.whole, index_names(_whole(pair, match)), sum_of_parts(pair, match))


def _seen_from(pair: Pair, match: Match, part: Part, family: Family, name: str) -> Scoped:
    """The whole less its shift, at a part's `index_names`, under the guards that it exists."""
    whole = _whole(pair, match)
    index = part.whole_index(member_of(family).index)
    guards = pinned(whole.clauses, whole.index, index, (), facts(family)).clauses
    guards = () if _has_same_members(whole, part, family) else guards
    shift = Rule(name, index_names(whole), match.shift).at(index)
    return Scoped(
        guards, (total([Term(ONE, (), (Variable(name, index),)), *scaled(terms(shift), -ONE)]),)
    )


def _over_members(family: Family, ours: Expression, theirs: Expression) -> tuple[Expression, ...]:
    return substituted((ours, theirs), dict(zip(index_names(family), family.index, strict=True)))


def links(pair: Pair, match: Match) -> Iterator[Link]:
    def link(family: Family, of_whole: Expression, of_parts: Expression) -> Link:
        sides = _over_members(family, of_whole, of_parts)
        return Link(family.clauses, *(sides if match.side == "a" else sides[::-1]))

    whole = _whole(pair, match)
    yield link(whole, member_of(whole), sum_of_parts(pair, match))
    for part, family in _parts(pair, match):
        if guards := _seen_from(pair, match, part, family, match.whole).clauses:
            shared = apply("truth", folded("sum", guards, Constant(1), NOUGHT))
            yield link(family, NOUGHT, apply("if", shared, NOUGHT, member_of(family)))


def part_rules(pair: Pair, match: Match, known: dict[str, Rule]) -> dict[str, Rule]:
    """A way to share out the whole, given the rules for some of the other families of that side."""
    model = pair.statements[OTHER[match.side]]
    ordered = sorted(_parts(pair, match), key=lambda one: -abs(one[0].weight))
    rules: dict[str, Rule] = {}
    for place, (part, family) in enumerate(ordered):
        seen = _seen_from(pair, match, part, family, _WHOLE)
        rest = terms(folded("sum", seen.clauses, seen.body[0], NOUGHT))
        for earlier, _ in ordered[:place]:
            index = tuple(
                filter(None, earlier.own_index(part.whole_index(member_of(family).index)))
            )
            rest += scaled(terms(rules[earlier.family].at(index)), -earlier.weight)
        value = total(scaled(collected(rest), 1 / part.weight))
        if None in part.axes:
            value = _poured(model, part, family, value, known)
        elif place < len(ordered) - 1:
            later = [one.weight for one, _ in ordered[place + 1 :]]
            value = _share(model, part, family, value, later)
        rules[part.family] = Rule(part.family, index_names(family), value)
    names = index_names(_whole(pair, match))
    true_name = Rule(_WHOLE, names, Variable(match.whole, tuple(map(Name, names))))
    return {name: replaced(rule, {**known, _WHOLE: true_name}) for name, rule in rules.items()}


def _share(
    model: Statement, part: Part, family: Family, rest: Expression, later: list[mpq]
) -> Expression:
    """As much of the rest as one part of a split can take."""
    if family.kind != "continuous" and any((w / part.weight).denominator > 1 for w in later):
        rest = apply("floor", rest)
    if any(weight * part.weight < 0 for weight in later):
        rest = apply("max", rest, limit(model, part.family, (), DOWN) or NOUGHT)
    cap = limit(model, part.family, (), UP)
    return rest if cap is None else apply("min", rest, cap)


def _poured(
    model: Statement, part: Part, family: Family, amount: Expression, known: Collection[str]
) -> Expression:
    """Fill the members of a sum in the order of their indices, each up to its limit."""
    here = member_of(family).index
    wanted = [None if axis is None else own for axis, own in zip(part.axes, here, strict=True)]
    others = apart(Scoped(family.clauses, family.index), index_names(family))
    found = pinned(others.clauses, others.body, wanted, others.body, facts(family))
    before = When(apply("<", apply("tuple", *found.body), apply("tuple", *here)))
    cap = limit(model, part.family, known, UP)
    if cap is None:
        count = folded("sum", (*found.clauses, before), Constant(1), NOUGHT)
        return apply("if", apply("==", count, NOUGHT), amount, NOUGHT)
    earlier = Rule(part.family, index_names(family), cap).at(found.body)
    rest = apply("-", amount, folded("sum", (*found.clauses, before), earlier, NOUGHT))
    return apply("max", NOUGHT, apply("min", cap, rest))
