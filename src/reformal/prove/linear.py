"""Decide whether a system implies a linear row, without an SMT solver."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain

from reformal.certificate.checker import Proof
from reformal.certificate.implication import Leaf, closes, root_box
from reformal.deadline import Deadline
from reformal.model import linear_algebra
from reformal.model.system import ZERO, Point, Row, System
from reformal.prove.branch import branch_and_bound, is_small
from reformal.prove.heuristic import discrete_point, is_discrete
from reformal.prove.relaxation import Stuck

_QUICK_NODES, _MOST_NODES = 300, 20_000
_LOCAL_NODES, _LOCAL_ROUNDS = 40, 8
_QUICK_SECONDS, _VARIABLES_A_SECOND = 5.0, 10_000
_SINGLE_ROWS = 12


def decide_row(system: System, target: Row, deadline: Deadline, *, thorough: bool) -> Proof | Point:
    """A proof, or a point of the system beyond the target's upper side. Raises `Stuck`."""
    box, rows = root_box(system, target), range(len(system.rows))
    for leaf in _single_rows(system, target):
        if closes(system, box, target, leaf):
            return Proof([leaf])
    if not thorough:
        if is_small(system, rows):
            return _search(system, rows, target, deadline, _QUICK_NODES)
        inside, mostly = _rows_inside(system, target)
        # Where terms of two rows cancel, both rows reach a little beyond the target.
        for near in (inside + mostly, inside) if mostly else (inside,):
            leaf = _combination(system, near, target, deadline)
            if closes(system, box, target, leaf):
                return Proof([leaf])
        with suppress(Stuck):
            return _locally(system, inside, target, deadline)
        with suppress(Stuck):
            return _search(system, rows, target, deadline, 1)
    if is_discrete(system):
        quick = _QUICK_SECONDS + len(system.domains) / _VARIABLES_A_SECOND
        with deadline.attempt(0.6, deadline.left() if thorough else quick):
            point = discrete_point(system, target, deadline, first=True)
            if point is not None and system.allows(point):
                return point
    if not thorough:
        raise Stuck
    return _search(system, rows, target, deadline, _MOST_NODES)


def _search(
    system: System, rows: Sequence[int], target: Row, deadline: Deadline, nodes: int
) -> Proof | Point:
    found = branch_and_bound(system, rows, target, deadline, nodes=nodes)
    if found.point is None:
        return Proof(found.tree)
    if not system.allows(found.point):
        raise Stuck
    return found.point


def _single_rows(system: System, target: Row) -> Iterator[Leaf]:
    """The bounds alone, then rows that hold all the target's variables: the plainest reasons."""
    yield Leaf({})
    if target.terms:
        variable = min(target.terms, key=lambda j: len(system.occurrences[j]))
        for index in system.occurrences[variable][:_SINGLE_ROWS]:
            terms = system.rows[index].terms
            if terms.keys() >= target.terms.keys():
                yield Leaf({index: target.terms[variable] / terms[variable]})


def _rows_inside(system: System, target: Row) -> tuple[list[int], list[int]]:
    """The linear rows that use only the target's variables, and those that mostly do."""
    counts = Counter(chain.from_iterable(map(system.occurrences.__getitem__, target.terms)))
    inside, mostly = list[int](), list[int]()
    for index, count in counts.items():
        row = system.rows[index]
        if 2 * count > len(row.terms) and row.plain:
            (inside if count == len(row.terms) else mostly).append(index)
    return inside, mostly


def _combination(system: System, rows: Sequence[int], target: Row, deadline: Deadline) -> Leaf:
    """Multipliers that give the target's coefficients, if the rows allow that in only one way."""
    if not rows or len(rows) > len(target.terms):
        return Leaf({})
    patterns: dict[int, tuple[int, ...]] = {}
    for index in rows:
        for variable in system.rows[index].terms:
            patterns[variable] = (*patterns.get(variable, ()), index)
    # One equation for each pattern of rows is nearly always enough, and far fewer.
    equations = [
        ({index: system.rows[index].terms[j] for index in pattern}, target.terms.get(j, ZERO))
        for pattern, j in dict(zip(patterns.values(), patterns, strict=True)).items()
    ]
    multipliers, _ = linear_algebra.solve(equations, deadline)
    return Leaf({index: value for index, value in multipliers.items() if value})


def _locally(system: System, rows: list[int], target: Row, deadline: Deadline) -> Proof | Point:
    """Start from a few rows, and add those that each point breaks."""
    for _ in range(_LOCAL_ROUNDS):
        if not is_small(system, rows):
            break
        point, tree, _ = branch_and_bound(system, rows, target, deadline, nodes=_LOCAL_NODES)
        if point is None:
            return Proof(tree)
        moved = target.terms.keys() | {j for index in rows for j in system.rows[index].terms}
        near = system.rows_near(j for j in moved if point[j] != system.origin[j])
        broken = [index for index in near if not system.rows[index].holds(point)]
        broken = broken or [i for i in system.broken_at_origin if not system.rows[i].holds(point)]
        if not broken and system.allows(point):
            return point
        if set(broken) <= set(rows):
            break
        rows = sorted({*rows, *broken})
    raise Stuck
