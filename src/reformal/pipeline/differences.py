"""The constraints that have no partner, put side by side."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from gmpy2 import mpq

from reformal.certificate.compare import Part, column_places
from reformal.certificate.pair import Pair
from reformal.certificate.statement import Side
from reformal.model import text
from reformal.model.model import Guard, row_name
from reformal.model.numbers import approximate
from reformal.model.special import placed, special_name
from reformal.model.system import ONE, ZERO, Constraint, Domain, Form, Row, transformed

MOST_LISTED = 1000
_MOST_TERMS = 12


class Item(NamedTuple):
    """A constraint of one model, over the columns of both."""

    name: str
    line: int
    constraint: Constraint
    parts: tuple[Part, ...] = ()


class Difference(NamedTuple):
    a: Item | None
    b: Item | None
    edits: list[str]  # each number that differs, A's against B's
    columns: frozenset[int] = frozenset()  # where those numbers are


class Differences:
    """Works on the arrays, so that it takes no time even when the models are large."""

    def __init__(self, pair: Pair) -> None:
        self.pair, self.most = pair, MOST_LISTED
        a, b = pair.a.model, pair.b.model
        self.places: dict[Side, list[int]] = {
            "a": list(range(len(a.objective.costs))),
            "b": column_places(a, b, pair.partners).tolist(),
        }

    def names(self, side: Side) -> Mapping[int, str]:
        return self._names[side]

    @cached_property
    def _names(self) -> dict[Side, dict[int, str]]:
        found = {}
        for side, places in self.places.items():
            model = self.pair.reduced(side).model
            names = model.variables.names
            products = [
                text.expression(Form({}, ZERO, {pair: ONE}), names) for pair in model.products
            ]
            found[side] = dict(zip(places, [*names, *products], strict=True))
        return found

    @cached_property
    def constraints(self) -> list[Difference]:
        ours, theirs = self._items("a"), self._items("b")
        holders = defaultdict(list)
        for index, item in enumerate(theirs if ours else ()):
            for column in item.constraint.variables():
                holders[type(item.constraint), column].append(index)
        likeness = []
        for first, item in enumerate(ours if theirs else ()):
            columns = item.constraint.variables()
            kind = type(item.constraint)
            overlaps = Counter(k for j in columns for k in holders[kind, j][:50])
            for second, shared in overlaps.most_common(5):
                share = shared / len(columns | theirs[second].constraint.variables())
                same_name = item.name == theirs[second].name
                if share >= 0.5 or same_name:
                    difference = self._side_by_side(item, theirs[second])
                    likeness.append(
                        (len(difference.edits) - same_name / 2, first, second, difference)
                    )
        found, used_a, used_b = [], set(), set()
        for _, first, second, difference in sorted(likeness, key=lambda entry: entry[:3]):
            if first not in used_a and second not in used_b:
                used_a.add(first)
                used_b.add(second)
                found.append(difference)
        found += [Difference(item, None, []) for k, item in enumerate(ours) if k not in used_a]
        return found + [
            Difference(None, item, []) for k, item in enumerate(theirs) if k not in used_b
        ]

    @cached_property
    def objective(self) -> Difference | None:
        if self.pair.comparison.costs_agree:
            return None
        items, signs = [], []
        for side, places in self.places.items():
            objective = self.pair.reduced(side).model.objective
            used = objective.costs.floats.nonzero()[0]
            terms = zip(
                map(places.__getitem__, used.tolist()), objective.costs[used].values(), strict=True
            )
            items.append(Item("objective", objective.line, Row(dict(terms), None, None)))
            signs.append(-1 if objective.maximize else 1)
        difference = self._side_by_side(*items)
        ours, theirs = map(_terms, items)
        if ours and theirs and _ratio(ours, theirs) * signs[0] * signs[1] < 0:
            difference.edits.insert(0, "the sense is reversed")
        return difference

    def all(self) -> list[Difference]:
        return self.constraints + ([self.objective] if self.objective else [])

    def shown(self, side: Side, difference: Difference) -> str:
        """One side as text. A long row keeps the terms that differ."""
        item = difference.a if side == "a" else difference.b
        assert item is not None
        shown, names = item.constraint, dict[int, str]()
        if isinstance(shown, Row) and len(shown.terms) > _MOST_TERMS:
            ranked = [
                *sorted(difference.columns & shown.terms.keys()),
                *islice(shown.terms, _MOST_TERMS),
            ]
            terms = {column: shown.terms[column] for column in ranked[: _MOST_TERMS // 3]}
            names[-1] = f"({len(shown.terms) - len(terms)} more terms)"
            shown = shown._replace(terms={**terms, -1: ONE})
        names.update((j, self.names(side)[j]) for j in shown.variables() if j >= 0)
        if item.parts:
            return text.constraint(shown, names)
        assert isinstance(shown, Row)
        objective = self.pair.reduced(side).model.objective
        form = Form(shown.terms, objective.constant)
        return f"{'maximize' if objective.maximize else 'minimize'} {text.expression(form, names)}"

    def _items(self, side: Side) -> list[Item]:
        model, places = self.pair.reduced(side).model, self.places[side]
        grouped: dict[tuple[str, int], list[Part]] = defaultdict(list)
        own = self.pair.own[side]
        for part in self.pair.left_over(side)[: self.most]:
            if part.kind != "domain" or self.pair.joint(side, part.number) not in own:
                grouped[
                    "row" if part.kind in ("lower", "upper") else part.kind, part.number
                ].append(part)
        items, special = [], model.special
        for (kind, index), parts in sorted(grouped.items(), key=lambda entry: entry[0][1]):
            one, variables, rows = slice(index, index + 1), model.variables, model.rows
            constraint: Constraint
            if kind == "domain":
                name, line = variables.names[index], variables.lines.item(index)
                limits = variables.lower[one].limits() + variables.upper[one].limits()
                integer, semi = variables.integer.item(index), variables.semi.item(index)
                constraint = Domain(places[index], limits[0], limits[1], integer, semi)
            elif kind == "special":
                (constraint,) = placed([special[index]], places)
                name, line = special_name(constraint), constraint.line
            else:
                name, line = row_name(model, index), rows.lines.item(index)
                entries = slice(*rows.matrix.starts[index : index + 2])
                columns = map(places.__getitem__, rows.matrix.columns[entries].tolist())
                terms = dict(zip(columns, rows.matrix.values[entries].values(), strict=True))
                guard = rows.guards.get(index)
                guard = guard and Guard(places[guard.variable], guard.value)
                limits = rows.lower[one].limits() + rows.upper[one].limits()
                constraint = Row(terms, limits[0], limits[1], guard=guard)
            items.append(Item(name, line, constraint, tuple(parts)))
        return items

    def _side_by_side(self, a: Item, b: Item) -> Difference:
        ours, theirs = a.constraint, b.constraint
        edits, columns, ratio = [], [], ONE
        if isinstance(ours, Row) and isinstance(theirs, Row):
            ratio = _ratio(ours.terms, theirs.terms)
            for column in {**ours.terms, **theirs.terms}:
                first, second = ours.terms.get(column, ZERO), theirs.terms.get(column, ZERO) / ratio
                if not self._same(first, second):
                    name = self.names("a").get(column) or self.names("b")[column]
                    edits.append(f"{name} {_short(first)} against {_short(second)}")
                    columns.append(column)
            if ours.guard != theirs.guard:
                edits.append("the condition differs")
        elif isinstance(ours, Domain) and isinstance(theirs, Domain):
            kinds = [
                ("semi-" * d.semi) + ("integer" if d.integer else "continuous")
                for d in (ours, theirs)
            ]
            edits += [" against ".join(kinds)] if kinds[0] != kinds[1] else []
        else:
            return Difference(a, b, ["the members or constants differ"])
        lower, upper = transformed(theirs.lower, theirs.upper, 1 / ratio)
        if not (self._same(ours.lower, lower) and self._same(ours.upper, upper)):
            edits.append(_limits_edit(ours.lower, ours.upper, lower, upper))
        return Difference(a, b, edits, frozenset(columns))

    def _same(self, first: mpq | None, second: mpq | None) -> bool:
        if first == second or first is None or second is None:
            return first == second
        if first.denominator == 1 == second.denominator:
            return False
        return abs(first - second) <= mpq(self.pair.statement.tolerance) * abs(first)


def _terms(item: Item) -> Mapping[int, mpq]:
    assert isinstance(item.constraint, Row)
    return item.constraint.terms


def _ratio(ours: Mapping[int, mpq], theirs: Mapping[int, mpq]) -> mpq:
    """The multiple of A's row that B's is nearest to: 1, unless another fits more terms."""
    ratios = [theirs[column] / value for column, value in ours.items() if column in theirs]
    votes = Counter(f"{approximate(ratio):.9g}" for ratio in ratios)
    best = max(ratios, key=lambda r: (votes[f"{approximate(r):.9g}"], r == 1), default=ONE)
    return best if len(votes) == 1 or len(votes) < len(ratios) else ONE if best > 0 else -ONE


def _short(value: mpq | None) -> str:
    return "none" if value is None else text.brief(value)


def _limits_edit(*limits: mpq | None) -> str:
    lower, upper, other_lower, other_upper = limits
    if lower == upper and other_lower == other_upper:
        return f"{_short(lower)} against {_short(other_lower)}"
    if lower == other_lower:
        return f"upper limit {_short(upper)} against {_short(other_upper)}"
    if upper == other_upper:
        return f"lower limit {_short(lower)} against {_short(other_lower)}"
    if limits[:2].count(None) == limits[2:].count(None) == 1:
        relations = (
            f">= {_short(x)}" if y is None else f"<= {_short(y)}"
            for x, y in (limits[:2], limits[2:])
        )
        return " against ".join(relations)
    sides = (f"limits {_short(limits[k])} and {_short(limits[k + 1])}" for k in (0, 2))
    return " against ".join(sides)
