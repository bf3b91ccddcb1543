"""Branch and bound that ends in an exact point or in a tree that the checker can replay."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gmpy2 import mpq

from reformal.certificate.implication import (
    IMPOSSIBLE,
    Box,
    Leaf,
    Split,
    Tree,
    applies,
    cases,
    closes,
    is_empty,
    root_box,
    rounded_down,
)
from reformal.deadline import Deadline
from reformal.model.special import Sos
from reformal.model.system import ONE, ZERO, Point, Row, System, Terms, empty
from reformal.prove.relaxation import Relaxation, Stuck
from reformal.prove.simplex import Simplex

_MOST_EXACT_NONZEROS = 700
_MOST_EXACT_ROWS = 100
_DEEPEST = 400


class Searched(NamedTuple):
    """A point beyond the target's side, or a proof that there is none, or both for an optimum."""

    point: Point | None
    tree: Tree | None
    unbounded: bool = False  # the relaxation was


def is_small(system: System, rows: Sequence[int]) -> bool:
    if len(rows) > _MOST_EXACT_ROWS:
        return False
    return sum(len(system.rows[index].terms) for index in rows) <= _MOST_EXACT_NONZEROS


def relaxation_of(
    system: System, rows: Sequence[int], goal: Terms, deadline: Deadline
) -> Relaxation:
    if is_small(system, rows):
        return Simplex(system, rows, goal, deadline)
    from reformal.prove.highs import HighsRelaxation

    return HighsRelaxation(system, rows, goal, deadline)


def branch_and_bound(
    system: System,
    rows: Sequence[int],
    target: Row,
    deadline: Deadline,
    *,
    nodes: int,
    optimize: bool = False,
    start: Box | None = None,
) -> Searched:
    """Search the given rows of a system for a point whose terms exceed the target's upper side.

    With `optimize`, go on to the greatest such point; the side may then be None. Raises `Stuck`.
    """
    if system.has_empty_domain:
        return Searched(None, [Leaf({})])
    rows = [index for index in rows if not system.rows[index].products]
    relaxation = relaxation_of(system, rows, target.terms, deadline)
    guarded = [system.rows[index] for index in rows if system.rows[index].guard]
    crossed = [index for index in rows if empty(*system.rows[index][1:3])]
    tree: list[Leaf | Split] = []
    best: Point | None = None
    pending = [(root_box(system, target) if start is None else start, 0)]
    while pending:
        box, depth = pending.pop()
        if len(tree) >= nodes or depth > _DEEPEST:
            raise Stuck
        if is_empty(box):
            tree.append(Leaf({}))
            continue
        if broken := [index for index in crossed if applies(system, box, system.rows[index])]:
            tree.append(Leaf({broken[0]: ONE}))
            continue
        side = target.upper
        relaxed = relaxation.solve(box, (side or ZERO) + max(ONE, abs(side or ZERO)))
        if relaxed is None or (
            side is not None
            and not relaxed.unbounded
            and rounded_down(system, target.terms, _lowered(relaxed.value, relaxation.error))
            <= side
        ):
            # Refutations rest on these trees too, and no certificate is made of those.
            leaf = Leaf(relaxation.multipliers())
            if closes(system, box, IMPOSSIBLE if relaxed is None else target, leaf):
                tree.append(leaf)
                continue
        if relaxed is None:
            raise Stuck
        split = _split(system, guarded, box, relaxed.values, relaxation.error)
        if split is None:
            point = relaxation.point()
            for variable, (lower, _) in box.items():
                if variable not in relaxed.values and lower is not None:
                    point[variable] = lower
            if relaxation.error or guarded or system.special:
                split = _split(system, guarded, box, dict(enumerate(point)), 0)
        if split is not None:
            tree.append(split)
            pending += [(case, depth + 1) for case in reversed(cases(system, box, split))]
        elif side is not None and target.value(point) <= side:
            raise Stuck
        elif not optimize or relaxed.unbounded:
            return Searched(point, None, relaxed.unbounded)
        else:
            best, target = point, target._replace(upper=target.value(point))
            pending.append((box, depth))
    return Searched(best, tree)


def _lowered(value: mpq, error: float) -> mpq:
    return value - mpq(error) * (1 + abs(value)) / 100 if error else value


def _split(
    system: System,
    guarded: Sequence[Row],
    box: Box,
    values: Mapping[int, mpq] | Mapping[int, float],
    error: float,
) -> Split | None:
    """Cases that cut off these values, if they break a constraint that is not linear."""
    worst, widest = None, error
    for variable, value in values.items():
        domain = system.domains[variable]
        if domain.integer and value != (floor := math.floor(value)):
            gap = abs(float(value - round(value))) or 1e-300
            if gap > widest:
                worst, widest = Split("integer", variable, int(floor)), gap
        if domain.semi and abs(mpq(value)) > error:
            low = domain.lower is not None and domain.lower - mpq(error) > value
            if low or (domain.upper is not None and domain.upper + mpq(error) < value):
                return Split("semi", variable)
    if worst is not None:
        return worst
    for number, sos in enumerate(system.special):
        if not isinstance(sos, Sos):
            continue
        used = [
            place
            for place, member in enumerate(sos.members)
            if abs(mpq(values.get(member, system.origin[member]))) > error
        ]
        if used and used[-1] - used[0] >= sos.width:
            return Split("sos", number, (used[0] + used[-1] - sos.width) // 2 + 1)
    for row in guarded:
        assert row.guard is not None
        variable, value = row.guard
        lower, upper = box.get(variable) or system.box[variable]
        chosen = round(values.get(variable, lower or ZERO))
        if chosen == value and lower != upper and not applies(system, box, row):
            activity = sum((c * mpq(values[j]) for j, c in row.terms.items()), ZERO)
            if (row.lower is not None and activity < row.lower - mpq(error)) or (
                row.upper is not None and activity > row.upper + mpq(error)
            ):
                return Split("integer", variable, 0)
    return None
