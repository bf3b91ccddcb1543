"""A small part of a large system, with all other variables held at a point."""

from __future__ import annotations

import heapq
from collections.abc import Iterable
from itertools import islice

from reformal.model.system import ZERO, Domain, Form, Point, Row, System

_FROM_A_ROW = 12  # so that one long row does not fill the vicinity


class Vicinity:
    """For a system of plain rows. The variables are those that short rows join to the seeds."""

    def __init__(self, whole: System, point: Point, seeds: Iterable[int], size: int) -> None:
        self.point = point
        self.places = _grown(whole, point, seeds, size)
        rows = map(whole.rows.__getitem__, sorted(whole.rows_near(self.places)))
        self.system = System(
            [Domain(new, *whole.domains[old][1:]) for old, new in self.places.items()],
            [self._row(row) for row in rows],
            (),
            self.form(whole.objective),
        )

    def form(self, whole: Form) -> Form:
        held = (c * self.point[j] for j, c in whole.terms.items() if j not in self.places)
        terms = {self.places[j]: c for j, c in whole.terms.items() if j in self.places}
        return Form(terms, sum(held, whole.constant))

    def _row(self, whole: Row) -> Row:
        return self.form(Form(whole.terms, ZERO)).between(whole.lower, whole.upper)

    def lifted(self, values: Point) -> Point:
        point = list(self.point)
        for old, new in self.places.items():
            point[old] = values[new]
        return point


def _grown(system: System, point: Point, seeds: Iterable[int], size: int) -> dict[int, int]:
    places: dict[int, int] = {}
    waiting: list[tuple[int, int]] = []  # rows, by their distance from the seeds
    seen: set[int] = set()

    def add(variables: Iterable[int], distance: int) -> None:
        for variable in variables:
            places[variable] = len(places)
            for index in set(system.occurrences[variable]) - seen:
                seen.add(index)
                length = min(len(system.rows[index].terms), _FROM_A_ROW)
                heapq.heappush(waiting, (distance + length, index))

    add(islice(seeds, size // 2), 0)
    while waiting and len(places) < size:
        distance, index = heapq.heappop(waiting)
        new = [j for j in system.rows[index].terms if j not in places]
        # Those that are in use can move both ways.
        new.sort(key=lambda j: not point[j])
        half = _FROM_A_ROW // 2
        add(new if len(new) <= _FROM_A_ROW else new[:half] + new[-half:], distance)
    return places
