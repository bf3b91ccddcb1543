"""Check that a system implies a linear row, by multipliers, rounding and case splits."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from gmpy2 import gcd, lcm, mpq

from reformal.certificate import Rejected, require
from reformal.deadline import Deadline
from reformal.model.special import Sos
from reformal.model.system import (
    ONE,
    ZERO,
    Domain,
    Limit,
    Row,
    System,
    Terms,
    add_multiple,
    empty,
    intersected,
)

Box = Mapping[int, tuple[Limit, Limit]]  # limits that replace the system's own
IMPOSSIBLE = Row({}, None, mpq(-1))  # only an infeasible system implies it


class Leaf(NamedTuple):
    """These multiples of rows, with the variables' limits, give the target or a contradiction.

    A positive multiplier uses its row's upper side, a negative one the lower side.
    """

    multipliers: Mapping[int, mpq]


class Split(NamedTuple):
    """Two cases that cover every point, and follow in this order.

    `integer`: the variable is at most `at`, or more. `semi`: it is zero, or within its bounds.
    `sos`: the set's members before `at` are zero, or those from `at + width - 1` on are.
    """

    kind: Literal["integer", "semi", "sos"]
    number: int
    at: int = 0


Tree = Sequence[Leaf | Split]  # in preorder


def narrowed(system: System, box: Box, variables: Iterable[int], lower: Limit, upper: Limit) -> Box:
    limits = {j: intersected(box.get(j) or system.box[j], (lower, upper)) for j in variables}
    return {**box, **limits}


def cases(system: System, box: Box, split: Split) -> tuple[Box, Box]:
    if split.kind == "sos":
        sos = system.special[split.number]
        if not isinstance(sos, Sos) or split.at < 0:
            raise Rejected("a set cannot be split there")
        first, second = sos.members[: split.at], sos.members[split.at + sos.width - 1 :]
        return narrowed(system, box, first, ZERO, ZERO), narrowed(system, box, second, ZERO, ZERO)
    domain, variable = system.domains[split.number], [split.number]
    if split.kind == "semi":
        bounded = narrowed(system, box, variable, domain.lower, domain.upper)
        return narrowed(system, box, variable, ZERO, ZERO), bounded
    require(domain.integer, "a split variable is not an integer")
    return (
        narrowed(system, box, variable, None, mpq(split.at)),
        narrowed(system, box, variable, mpq(split.at + 1), None),
    )


def is_empty(box: Box) -> bool:
    return any(empty(*limits) for limits in box.values())


def root_box(system: System, target: Row) -> Box:
    """A guarded row needs to hold only where its guard does."""
    if target.guard is None:
        return {}
    value = mpq(target.guard.value)
    return narrowed(system, {}, [target.guard.variable], value, value)


def applies(system: System, box: Box, row: Row) -> bool:
    """Whether the row is a linear constraint on every point of the box."""
    if row.guard is None or row.products:
        return not row.products
    variable, value = row.guard
    return (box.get(variable) or system.box[variable]) == (mpq(value), mpq(value))


def greatest(system: System, box: Box, terms: Terms) -> Limit:
    """The most that the terms can be within the variables' limits."""
    total, limits = ZERO, system.box
    for variable, coefficient in terms.items():
        limit = (box.get(variable) or limits[variable])[coefficient > 0]
        if limit is None:
            return None
        total += coefficient * limit
    return total


def rounded_down(system: System, terms: Terms, bound: mpq) -> mpq:
    """The greatest value up to `bound` that a sum over integers might take."""
    if not terms or not all(system.domains[variable].integer for variable in terms):
        return bound
    step = mpq(
        gcd(*(value.numerator for value in terms.values())),
        lcm(*(value.denominator for value in terms.values())),
    )
    return step * math.floor(bound / step)


def closes(system: System, box: Box, target: Row, leaf: Leaf) -> bool:
    """Whether the leaf shows `target.terms <= target.upper` throughout the box."""
    assert target.upper is not None
    total: dict[int, mpq] = {}
    bound = ZERO
    for index, multiplier in leaf.multipliers.items():
        row = system.rows[index]
        side = row.upper if multiplier > 0 else row.lower
        if side is None or not applies(system, box, row):
            return False
        if empty(row.lower, row.upper):
            return True
        add_multiple(total, -multiplier, row.terms)
        bound += multiplier * side
    residue = dict(total)
    add_multiple(residue, ONE, target.terms)
    slack = greatest(system, box, residue)
    if slack is not None and (
        bound + slack <= target.upper
        or rounded_down(system, target.terms, bound + slack) <= target.upper
    ):
        return True
    slack = greatest(system, box, total)
    return (slack is not None and bound + slack < 0) or is_empty(box) or system.has_empty_domain


def is_whole(system: System, target: object) -> bool:
    """Whether the target only asks a variable to be an integer, and equalities make it one."""
    return (
        isinstance(target, Domain)
        and target == Domain(target.variable, integer=True)
        and target.variable in system.integers
    )


def implies(system: System, target: Row, tree: Tree, deadline: Deadline) -> bool:
    """Whether the tree proves a linear target that has only an upper side."""
    if target.products or target.lower is not None or target.upper is None:
        return False
    pending = [root_box(system, target)]
    for node in tree:
        deadline.check()
        if not pending:
            return False
        box = pending.pop()
        if isinstance(node, Split):
            pending += reversed(cases(system, box, node))
        elif not closes(system, box, target, node):
            return False
    return not pending
