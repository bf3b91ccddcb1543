"""The words of a stretch of text, addressed by their place.

Making and hashing a string for every word would take longer than all the rest of reading, so
many words are compared as integers instead. For a few, NumPy's calls cost more than they save.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from reformal.model.arrays import Bools, Indices, Objects

MANY = 2000
LONGEST_KEY = 64  # bytes
Keys = list[NDArray[np.uint64]]  # for each run of eight bytes, that part of every word

_IN_WORD = bytes(code > 127 or not chr(code).isspace() for code in range(256))
# No UTF-8 text holds the byte 255, so padding with it keeps different words different.
_PADDING = np.frombuffer(
    b"".join(bytes(size).ljust(LONGEST_KEY, b"\xff") for size in range(LONGEST_KEY + 1)), "<u8"
).reshape(LONGEST_KEY + 1, -1)
_MIX = np.uint64(0x9E3779B97F4A7C15)


class Words:
    """Of a text that starts and ends with a newline, and whose white space is all ASCII."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._strings: Objects | None = None
        self._data = text.encode(errors="replace") + b" " * LONGEST_KEY
        self.codes = np.frombuffer(self._data, np.uint8)
        newlines = (self.codes == 10).nonzero()[0]
        in_word = self.codes > 32
        if np.count_nonzero(self.codes < 32) > len(newlines):
            in_word = np.frombuffer(self._data.translate(_IN_WORD), np.bool_)
        edges = (in_word[1:] != in_word[:-1]).nonzero()[0]
        self.starts, self.lengths = edges[::2] + 1, edges[1::2] - edges[::2]
        self.many = len(edges) > 2 * MANY
        self.line_starts: Indices = self.starts.searchsorted(newlines)  # as places of words
        self.unindented: Bools = in_word[1:][newlines]

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def _all(self) -> Objects:
        if self._strings is None:
            self._strings = np.fromiter(self.text.split(), object, len(self.starts))
        return self._strings

    def end_of(self, place: int) -> int:
        """The position in the text just after a word."""
        return len(self._data[: self.starts[place] + self.lengths[place]].decode())

    def run(self, first: int, count: int) -> list[str]:
        """The words at `count` consecutive places."""
        last = first + count - 1
        end = self.starts.item(last) + self.lengths.item(last)
        return self._data[self.starts.item(first) : end].decode().split()

    def at(self, places: Indices) -> list[str]:
        if self.many and (letters := self.letters(places)) is not None:
            return letters.tobytes().decode().split()
        words: list[str] = self._all()[places].tolist()
        return words

    def letters(self, places: Indices) -> NDArray[np.uint8] | None:
        """A row of bytes for each word, filled up with spaces, or None if a word is too long."""
        lengths = self.lengths[places]
        width = int(lengths.max(initial=0)) + 1
        if width > LONGEST_KEY:
            return None
        window = np.ndarray(len(self._data) - width, f"V{width}", self._data, strides=(1,))
        letters: NDArray[np.uint8] = window[self.starts[places]].view(np.uint8).reshape(-1, width)
        np.putmask(letters, _PADDING.view(np.uint8)[:, :width].take(lengths, 0) > 0, ord(" "))
        return letters

    def keys(self, places: Indices) -> tuple[Keys, Bools]:
        """The words' first bytes as integers, and which words they hold in full."""
        starts, lengths = self.starts[places], self.lengths[places]
        window = np.ndarray(len(self._data) - 7, "<u8", self._data, strides=(1,))
        keys = [
            window[offset:][starts] | _PADDING[:, offset // 8].take(lengths, mode="clip")
            for offset in range(0, min(lengths.max(initial=1), LONGEST_KEY), 8)
        ]
        return keys, lengths <= LONGEST_KEY

    def changes(self, places: Indices) -> Bools:
        """For each word but the first, whether it differs from the one before."""
        if self.many:
            keys, whole = self.keys(places)
            if whole.all():
                return ~equal([key[1:] for key in keys], [key[:-1] for key in keys])
        words = self._all()[places]
        differs: Bools = words[1:] != words[:-1]
        return differs

    def distinct(self, places: Indices) -> tuple[Indices, Indices | slice]:
        """Fewer places that still show each word's first use, and where each is among them."""
        if not self.many:
            return places, slice(None)
        keys, whole = self.keys(places)
        bits = len(places).bit_length() + 1
        table, own, where = np.empty(1 << bits, np.intp), np.arange(len(places)), slots(keys, bits)
        table[where[::-1]] = own[::-1]  # the last value assigned stays
        twins = table[where]
        alike = equal(keys, [key[twins] for key in keys]) & whole & whole[twins]
        twins = np.where(alike, twins, own)
        shown = (twins == own).nonzero()[0]
        own[shown] = np.arange(len(shown))
        return places[shown], own[twins]


class Memo:
    """The numbers given to recent words. A slot holds a word's keys and then its number."""

    def __init__(self, size: int) -> None:
        self._bits = min(size.bit_length(), 22)
        self._table = np.zeros((0, 1), np.uint64)

    def numbers(self, words: Words, places: Indices, ask: Callable[[Indices], Indices]) -> Indices:
        """A number for each word, which holds no NUL. `ask` gives those that are not at hand."""
        keys, whole = words.keys(places)
        if len(keys) >= self._table.shape[1]:
            self._table = np.zeros((1 << self._bits, len(keys) + 1), np.uint64)
        keys = widened(keys, self._table.shape[1] - 1)
        where = slots(keys, self._bits)
        *held, found = self._table.take(where, 0).T
        missed = (~(equal(keys, held) & whole)).nonzero()[0]
        found[missed] = ask(places[missed])
        missed = missed[whole[missed]]
        rows = np.stack([column[missed] for column in (*keys, found)], 1)
        slot = f"V{self._table.strides[0]}"  # as one item, so that two words never share a slot
        self._table.view(slot)[where[missed]] = rows.view(slot)
        return np.array(found, np.intp)


def widened(keys: Keys, width: int) -> Keys:
    """The same words in `width` parts, which must be no fewer than they have."""
    return keys + [np.full_like(keys[0], 2**64 - 1)] * (width - len(keys))


def equal(left: Keys, right: Keys) -> Bools:
    same: Bools = left[0] == right[0]
    for one, other in zip(left[1:], right[1:], strict=True):
        same &= one == other
    return same


def slots(keys: Keys, bits: int) -> NDArray[np.int64]:
    """A hash of each word, below `2 ** bits`."""
    mixed = np.zeros_like(keys[0])
    for key in keys:
        mixed += key
        mixed *= _MIX
        mixed ^= mixed >> 32
    mixed *= _MIX
    return (mixed >> (64 - bits)).view(np.int64)
