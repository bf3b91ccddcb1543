"""SOS and INDICATORS."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np
from gmpy2 import mpq

from reformal.deadline import Deadline
from reformal.model.model import Guard, Variables
from reformal.model.special import Sos
from reformal.read.assemble import build_guard, build_sos
from reformal.read.mps.columns import DECLARED_COLUMN, ColumnTable
from reformal.read.mps.records import Fault, Records, joined, quote
from reformal.read.mps.rows import DECLARED_ROW, FREE, RowTable
from reformal.read.numbers import BadNumber, parse_numbers

_OPENS, _CLOSES = ["'MARKER'", "'SOSORG'"], ["'MARKER'", "'SOSEND'"]


class _Set(NamedTuple):
    name: str
    width: int
    line: int
    indent: int
    members: list[int]
    weights: list[mpq]


class OrderedSets:
    """A set opens with `S2 [SOS] [name [priority]]`.

    A member is `[set] column weight`, `column:weight`, or a column alone, whose weight is 0.
    The older form puts markers round a run of columns, which it orders as they come.
    """

    def __init__(self, columns: ColumnTable) -> None:
        self._columns = columns
        self._sets: list[_Set] = []
        self._weights: dict[str, mpq] = {}
        self._markers: list[tuple[list[str], int]] = []

    def take_markers(self, records: Records) -> Records:
        """The records of COLUMNS without the markers of sets."""
        text = records.block.words.text
        if "'" not in text or "'SOS" not in text:
            return records
        kept = []
        for words, line in records.each():
            kept.append(words[-2:] not in (_OPENS, _CLOSES))
            if not kept[-1]:
                self._markers.append((words, line))
        return records.only(np.array(kept))

    def _marked_sets(self) -> Iterator[_Set]:
        lines = joined(self._columns.first_lines)
        markers = iter(self._markers)
        for words, line in markers:
            if words[2:] != _OPENS or words[0] not in ("S1", "S2"):
                raise Fault("expected S1 or S2, a name, 'MARKER' and 'SOSORG'", line)
            closing, end = next(markers, ([], line))
            if closing[-2:] != _CLOSES:
                raise Fault("the set has no 'SOSEND' marker", line)
            members = list(range(*lines.searchsorted([line, end])))
            yield _Set(words[1], int(words[0][1]), line, 0, members, list(map(mpq, members)))

    def add(self, records: Records) -> None:
        for words, line in records.each():
            text = records.block.words.lines[line - records.block.lines_before]
            indent = len(text[: -len(text.lstrip())].expandtabs())
            if self._opens_set(words, indent, line):
                names = words[2:] if len(words) > 2 and words[1] == "SOS" else words[1:]
                if len(names) > 2:
                    raise Fault("expected a set's type, name and priority", line)
                if len(names) == 2:
                    self._number(names[1], line)
                self._sets.append(_Set("".join(names[:1]), int(words[0][1]), line, indent, [], []))
            elif self._sets:
                self._add_member(self._sets[-1], words, line)
            else:
                raise Fault(f"expected S1 or S2, found {quote(words[0])}", line)

    def _opens_set(self, words: list[str], indent: int, line: int) -> bool:
        if not re.fullmatch("[Ss][0-9]", words[0]):
            return False
        if not self._sets:
            return True
        # A column or a set may itself be named S1.
        if len(words) == 3:
            member = words[0] == self._sets[-1].name and words[1] in self._columns.known.index
        else:
            weighted = len(words) == 2 and words[1][0] in "+-.0123456789"
            member = words[0] in self._columns.known.index and (weighted or len(words) == 1)
        if member and indent <= self._sets[-1].indent:
            raise Fault(f"{words[0]} may open a set or be a member; indent members further", line)
        return not member

    def _add_member(self, group: _Set, words: list[str], line: int) -> None:
        if len(words) == 3 and words[0] == group.name:
            words = words[1:]
        elif len(words) == 1 and words[0] not in self._columns.known.index:
            words = words[0].rsplit(":", 1)
        if len(words) > 2:
            raise Fault("expected a member of the set above: a column and its weight", line)
        group.members.append(self._columns.find(words[0], line))
        group.weights.append(self._number(words[1] if words[1:] else "0", line))

    def _number(self, word: str, line: int) -> mpq:
        if word not in self._weights:
            try:
                self._weights[word] = parse_numbers([word]).at(0)
            except BadNumber as error:
                raise Fault(str(error), line) from None
        return self._weights[word]

    def sets(self, source: str, deadline: Deadline) -> list[Sos]:
        sets = []
        marked = self._marked_sets() if self._markers else ()
        for name, width, line, _, members, weights in chain(marked, self._sets):
            deadline.check()
            sets.append(build_sos(name, width, members, weights, source, line))
        return sets


class Indicators:
    def __init__(self, rows: RowTable, columns: ColumnTable) -> None:
        self._rows, self._columns = rows, columns
        self._conditions: dict[int, tuple[int, mpq, int]] = {}

    def add(self, records: Records) -> None:
        records.refuse(records.counts != 4, "expected IF, a row, a column and 0 or 1")
        firsts, kinds = records.firsts, self._rows.kinds
        records.look_up(firsts, {"IF": 0, "if": 0, "If": 0}, "IF")
        rows = records.look_up(firsts + 1, self._rows.known, DECLARED_ROW).tolist()
        columns = records.look_up(firsts + 2, self._columns.known, DECLARED_COLUMN).tolist()
        values = records.numbers(firsts + 3).values()
        conditions = zip(columns, values, records.lines.tolist(), strict=True)
        for row, condition in zip(rows, conditions, strict=True):
            if row >= len(kinds) or kinds[row] == FREE:
                raise Fault("an indicator's row must be of type G, L or E", condition[2])
            if row in self._conditions:
                raise Fault(f"{quote(self._rows.names[row])} has a second indicator", condition[2])
            self._conditions[row] = condition

    def guards(self, variables: Variables, source: str, deadline: Deadline) -> dict[int, Guard]:
        guards = {}
        for row, (column, value, line) in self._conditions.items():
            deadline.check()
            guards[row] = build_guard(variables, column, value, source, line)
        return guards
