"""The data lines of a section, split into fields and read in bulk."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from reformal.model.arrays import NO_INDICES, Bools, Indices
from reformal.model.numbers import Numbers
from reformal.read.decimals import read_numbers
from reformal.read.mps.names import Names, look_up
from reformal.read.numbers import BadNumber, parse_numbers
from reformal.read.words import Words

DIFFER = "solvers read this differently"
_FORTRAN = r"^([-+.0-9]+)[dD](?=[-+]?[0-9]+$)"


class Fault(Exception):
    """The text cannot be read in the layout, free or fixed, that is being tried."""

    def __init__(self, cause: str, line: int) -> None:
        super().__init__(cause)
        self.line = line


def quote(word: str) -> str:
    """A word from the file, safe to print."""
    return repr(word if len(word) <= 80 else word[:77] + "...")


def joined(parts: list[Indices]) -> Indices:
    return parts[0] if len(parts) == 1 else np.concatenate([NO_INDICES, *parts])


def joined_numbers(parts: list[Numbers]) -> Numbers:
    return parts[0] if len(parts) == 1 else Numbers.join([Numbers(np.empty(0)), *parts])


def first_repeat(keys: Indices) -> int | None:
    """The position of the first key that equals an earlier one."""
    ordered = keys.copy()
    ordered.sort()
    if not np.count_nonzero(ordered[1:] == ordered[:-1]):
        return None
    order = keys.argsort(kind="stable")
    return int(order[1:][ordered[1:] == ordered[:-1]].min())


class Block(NamedTuple):
    """A stretch of the file. Its text starts with the newline that ends line `lines_before`."""

    words: Words
    lines_before: int
    commented: bool  # whether a word starts with `$`
    notes: list[str]


class Records(NamedTuple):
    """Record i stands on line `lines[i]` and has `counts[i]` words, from place `firsts[i]` on."""

    block: Block
    firsts: Indices
    counts: Indices
    lines: Indices

    def only(self, which: Indices | Bools | slice) -> Records:
        return Records(self.block, self.firsts[which], self.counts[which], self.lines[which])

    def each(self) -> Iterator[tuple[list[str], int]]:
        """The words and the line of each record."""
        parts = self.firsts.tolist(), self.counts.tolist(), self.lines.tolist()
        for first, count, line in zip(*parts, strict=True):
            yield self.block.words.run(first, count), line

    def first(self) -> list[str]:
        return self.block.words.run(self.firsts.item(0), self.counts.item(0))

    def words(self, places: Indices) -> list[str]:
        return self.block.words.at(places)

    def differ(self, places: Indices, word: str) -> Bools | None:
        """Which of the places hold another word, or None if none does."""
        shown, where = self.block.words.distinct(places)
        words = self.words(shown)
        if words.count(word) == len(words):
            return None
        return np.array([other != word for other in words])[where]

    def fault(self, cause: str, place: int) -> Fault:
        return Fault(cause, self.lines.item(self.firsts.searchsorted(place, "right") - 1))

    def refuse(self, wrong: Bools, cause: str) -> None:
        """Stop at the first record that is marked wrong."""
        if np.count_nonzero(wrong):
            words, line = next(self.only(wrong).each())
            raise Fault(f"{cause}: {quote(' '.join(words))}", line)

    def look_up(self, places: Indices, known: Names | dict[str, int], what: str) -> Indices:
        try:
            if isinstance(known, Names):
                return known.find(self.block.words, places)
            return look_up(self.block.words, places, known)
        except KeyError:
            index = known.index if isinstance(known, Names) else known
        pairs = zip(self.words(places), places.tolist(), strict=True)
        word, place = next(pair for pair in pairs if pair[0] not in index)
        raise self.fault(f"{quote(word)} is not {what}", place)

    def numbers(self, places: Indices, *, limits: bool = False) -> Numbers:
        shown, where = self.block.words.distinct(places)
        with suppress(BadNumber):
            return read_numbers(self.block.words, shown, limits)[where]
        words = [re.sub(_FORTRAN, r"\1e", word) for word in self.words(places)]
        try:
            numbers = parse_numbers(words, limits=limits)
        except BadNumber as error:
            raise self.fault(str(error), places[error.index]) from None
        self.block.notes.append("1D2 is read as 1e2; SCIP and Gurobi ignore such an exponent")
        return numbers

    def pairs(self, skip: int, form: str) -> tuple[Indices, Indices]:
        """The place and the record of each name-and-value pair after the first `skip` words."""
        places, owners = self.firsts + skip, np.arange(len(self.firsts))
        double = (self.counts != skip + 2).nonzero()[0]
        if not len(double):
            return places, owners
        if np.count_nonzero(self.counts == skip + 4) < len(double):
            self.refuse((self.counts != skip + 2) & (self.counts != skip + 4), f"expected {form}")
        owners = np.concatenate([owners, double])
        places = np.concatenate([places, places[double] + 2])
        order = places.argsort(kind="stable")
        return places[order], owners[order]

    def without_comments(self, is_comment: Callable[[str], bool]) -> Records:
        """Cut each record where a `$` comment starts, which is in the third field or later."""
        if not self.block.commented:
            return self
        counts = [
            next((k for k in range(2, len(words)) if is_comment(words[k])), len(words))
            for words, _ in self.each()
        ]
        return self._replace(counts=np.array(counts, np.intp))
