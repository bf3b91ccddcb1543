"""Expressions as a shared graph. Building one never changes where it is defined."""

from __future__ import annotations

import math
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from weakref import WeakValueDictionary

from gmpy2 import mpq

from reformal.model.system import ONE, ZERO

_NO_VARIABLES: frozenset[int] = frozenset()
_MOST_BITS = 100_000


class Expr:
    """The operations are those of `model.formulas.Node`. Equal expressions are one object."""

    __slots__ = ("__weakref__", "depth", "index", "op", "operands", "value", "variables")

    def __init__(self, op: str, operands: tuple[Expr, ...], value: mpq, index: int) -> None:
        self.op, self.operands, self.value, self.index = op, operands, value, index
        self.depth: int = 1 + max((one.depth for one in operands), default=0)
        sets = [one.variables for one in operands if one.variables]
        self.variables: frozenset[int] = sets[0] if len(sets) == 1 else _NO_VARIABLES.union(*sets)
        if op == "variable":
            self.variables = frozenset((index,))

    def __add__(self, other: Operand) -> Expr:
        return total((self, _expr(other)))

    def __sub__(self, other: Operand) -> Expr:
        return total((self, -_expr(other)))

    def __mul__(self, other: Operand) -> Expr:
        return product((_expr(other), self))

    def __truediv__(self, other: Operand) -> Expr:
        return apply("/", self, _expr(other))

    def __pow__(self, other: Operand) -> Expr:
        return apply("^", self, _expr(other))

    def __neg__(self) -> Expr:
        return self * -1


Operand = Expr | mpq | int
_BUILT: WeakValueDictionary[object, Expr] = WeakValueDictionary()


def _node(op: str, operands: tuple[Expr, ...] = (), value: mpq = ZERO, index: int = 0) -> Expr:
    key = op, operands, value, index
    found = _BUILT.get(key)
    if found is None:
        found = _BUILT[key] = Expr(op, operands, value, index)
    return found


def limited(value: mpq) -> mpq:
    """A few dozen squarings would otherwise fill the memory."""
    if value.numerator.bit_length() + value.denominator.bit_length() > _MOST_BITS:
        raise OverflowError("a number is too long")
    return value


def number(value: mpq | int) -> Expr:
    return _node("number", value=limited(mpq(value)))


def variable(index: int) -> Expr:
    return _node("variable", index=index)


def _expr(operand: Operand) -> Expr:
    return operand if isinstance(operand, Expr) else number(operand)


def total(parts: Iterable[Expr]) -> Expr:
    others = [part for part in parts if part.op != "number" or part.value]
    if all(part.op == "number" for part in others):
        return number(sum((part.value for part in others), ZERO))
    return others[0] if len(others) == 1 else _node("+", tuple(others))


def product(parts: Iterable[Expr]) -> Expr:
    flat = [one for part in parts for one in (part.operands if _is_scaled(part) else (part,))]
    factor = math.prod((one.value for one in flat if one.op == "number"), start=ONE)
    others = [one for one in flat if one.op != "number"]
    if factor != 1 or not others:
        others.insert(0, number(factor))
    return others[0] if len(others) == 1 else _node("*", tuple(others))


def _is_scaled(expr: Expr) -> bool:
    return expr.op == "*" and len(expr.operands) == 2 and expr.operands[0].op == "number"


def apply(op: str, *operands: Expr) -> Expr:
    if op == "+":
        return total(operands)
    if op == "*":
        return product(operands)
    last = operands[-1]
    if op == "/" and last.op == "number" and last.value:
        return operands[0] * (1 / last.value)
    if (op == "^" and last.op == "number" and last.value == 1) or (
        op in ("min", "max") and len(operands) == 1
    ):
        return operands[0]
    return _node(op, operands)


def walk(roots: Iterable[Expr], done: Container[Expr] = ()) -> Iterator[Expr]:
    """Each subexpression once, after its operands, without entering those that are done."""
    seen: set[Expr] = set()
    for root in roots:
        pending = [(root, False)]
        while pending:
            expr, ready = pending.pop()
            if ready:
                yield expr
            elif expr not in seen and expr not in done:
                seen.add(expr)
                pending.append((expr, True))
                pending += [(one, False) for one in reversed(expr.operands)]


class Substitution:
    """Replaces subexpressions, all at once."""

    def __init__(self, replacements: Mapping[Expr, Expr]) -> None:
        self.done = dict(replacements)

    @staticmethod
    def of(values: Mapping[int, Expr]) -> Substitution:
        return Substitution({variable(index): value for index, value in values.items()})

    def __call__(self, root: Expr) -> Expr:
        done = self.done
        for expr in walk((root,), done):
            operands = tuple(done[one] for one in expr.operands)
            done[expr] = expr if operands == expr.operands else apply(expr.op, *operands)
        return done[root]


def replaced(root: Expr, index: int, value: Expr) -> Expr:
    done = {variable(index): value}
    for expr in walk((root,), Without(index)):
        if expr.operands:
            done[expr] = apply(expr.op, *(done.get(one, one) for one in expr.operands))
    return done.get(root, root)


class Without:
    """The expressions in which a variable does not occur."""

    def __init__(self, index: int) -> None:
        self.index = index

    def __contains__(self, expr: object) -> bool:
        return isinstance(expr, Expr) and self.index not in expr.variables


def terms(root: Expr) -> tuple[dict[Expr, mpq], mpq]:
    """The expression as a weighted sum of what is not a sum, and a constant. A weight may be 0."""
    if root.op not in ("+", "*", "number"):
        return {root: ONE}, ZERO
    weights = {root: ONE}
    for expr in reversed(list(walk((root,), _NotSums()))):
        if expr not in weights:  # a factor of a longer product
            continue
        weight, parts = weights.pop(expr), expr.operands
        if expr.op == "*":
            weight, parts = weight * parts[0].value, (product(parts[1:]),)
        for part in parts:
            weights[part] = weights.get(part, ZERO) + weight
    numbers = [expr for expr in weights if expr.op == "number"]
    return weights, sum((weights.pop(expr) * expr.value for expr in numbers), ZERO)


class _NotSums:
    def __contains__(self, expr: object) -> bool:
        assert isinstance(expr, Expr)
        return expr.op != "+" and (expr.op != "*" or expr.operands[0].op != "number")


def weighted(parts: Mapping[Expr, mpq], constant: mpq = ZERO) -> Expr:
    return total([*(part * weight for part, weight in parts.items()), number(constant)])


def isolated(expr: Expr, only: int | None = None) -> Iterator[tuple[int, mpq, Expr]]:
    """Each variable that occurs only as a plain term, its weight, and its value at a sum of 0."""
    weights, offset = terms(expr)
    inside = _NO_VARIABLES.union(*(part.variables for part in weights if part.op != "variable"))
    for part, weight in weights.items():
        wanted = only is None or part.index == only
        if wanted and part.op == "variable" and weight and part.index not in inside:
            others = {
                other: -value / weight for other, value in weights.items() if other is not part
            }
            yield part.index, weight, weighted(others, -offset / weight)


def linked(sets: Sequence[frozenset[int]]) -> list[list[int]]:
    """The places of the sets, grouped by shared members. An empty set stands alone."""
    places: dict[int, list[int]] = {}
    for place, members in enumerate(sets):
        for member in members:
            places.setdefault(member, []).append(place)
    groups, seen = [], set()
    for start in range(len(sets)):
        if start not in seen:
            seen.add(start)
            group = [start]
            for place in group:
                fresh = {p for member in sets[place] for p in places.pop(member, ())} - seen
                seen |= fresh
                group += sorted(fresh)
            groups.append(group)
    return groups
