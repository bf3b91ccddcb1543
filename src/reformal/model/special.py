"""Constraints that are not rows: special ordered sets, and functions such as abs and max."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from gmpy2 import mpq


class Sos(NamedTuple):
    """At most `width` members are nonzero, and those are neighbours."""

    name: str
    width: int
    members: tuple[int, ...]  # distinct variables, by increasing weight
    line: int

    def holds(self, point: Sequence[mpq]) -> bool:
        nonzero = [place for place, member in enumerate(self.members) if point[member]]
        return not nonzero or nonzero[-1] - nonzero[0] < self.width

    def variables(self) -> set[int]:
        return set(self.members)

    def key(self) -> object:
        """Equal only for constraints that mean the same."""
        members = self.members
        return self.width, tuple(sorted(members)) if self.width == 1 else min(
            members, members[::-1]
        )


class Segment(NamedTuple):
    """`y = slope * x + level` for x within limits."""

    slope: mpq
    level: mpq
    lower: mpq | None
    upper: mpq | None


class General(NamedTuple):
    """The first member is a function of the others.

    `min` and `max` also range over `numbers`. The members of `and` and `or` are binary. For `pwl`,
    `numbers` are the breakpoints x, y, x, y and so on, at least two and with x never falling. The
    first and last segments go on for ever, unless they are jumps; at a jump, each listed y is
    allowed, and none between them.
    """

    name: str
    kind: Literal["abs", "min", "max", "and", "or", "pwl"]
    members: tuple[int, ...]
    numbers: tuple[mpq, ...]
    line: int

    def holds(self, point: Sequence[mpq]) -> bool:
        result, *operands = (point[member] for member in self.members)
        if self.kind == "pwl":
            return self.segment_at(point) is not None
        if self.kind == "abs":
            return result == abs(operands[0])
        return result == (min if self.least else max)([*operands, *self.constants])

    @property
    def least(self) -> bool:
        return self.kind in ("min", "and")

    @property
    def constants(self) -> tuple[mpq, ...]:
        """Over binaries, `and` is the least of them and 1, and `or` the greatest of them and 0."""
        return {"and": (mpq(1),), "or": (mpq(0),)}.get(self.kind, self.numbers)

    def segments(self) -> list[Segment]:
        corners = list(zip(self.numbers[::2], self.numbers[1::2], strict=True))
        found = []
        for place, ((x, y), (next_x, next_y)) in enumerate(pairwise(corners), 2):
            if x == next_x:
                found += [Segment(mpq(0), level, x, x) for level in (y, next_y)]
            else:
                slope = (next_y - y) / (next_x - x)
                limits = None if place == 2 else x, None if place == len(corners) else next_x
                found.append(Segment(slope, y - slope * x, *limits))
        return found

    @property
    def single_valued(self) -> bool:
        return self.kind != "pwl" or 2 * len(set(self.numbers[::2])) == len(self.numbers)

    def segment_at(self, point: Sequence[mpq]) -> Segment | None:
        y, x = (point[member] for member in self.members)
        for segment in self.segments():
            slope, level, lower, upper = segment
            if (
                y == slope * x + level
                and (lower is None or lower <= x)
                and (upper is None or x <= upper)
            ):
                return segment
        return None

    def variables(self) -> set[int]:
        return set(self.members)

    def key(self) -> object:
        return self.kind, self.members[0], frozenset(self.members[1:]), self.numbers


Special = Sos | General


def special_name(special: Special) -> str:
    return special.name or ("SOS" if isinstance(special, Sos) else special.kind)


def placed(
    constraints: Sequence[Special], place: Mapping[int, int] | Sequence[int]
) -> list[Special]:
    """The constraints with variable j called `place[j]`."""
    return [old._replace(members=tuple(place[j] for j in old.members)) for old in constraints]
