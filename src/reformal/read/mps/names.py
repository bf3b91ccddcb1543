"""From names to their indices."""

from __future__ import annotations

from functools import cached_property
from itertools import count

import numpy as np

from reformal.deadline import Deadline
from reformal.model.arrays import Indices
from reformal.read import words as packing
from reformal.read.words import Keys, Words, equal, slots, widened

_STEP = 1 << 16


class Names:
    """A dictionary. If the names are many, a hash table in NumPy takes most of them off it."""

    def __init__(self, names: list[str], deadline: Deadline) -> None:
        self._names, self._deadline = names, deadline
        self._keys: Keys = []
        if len(names) > packing.MANY:
            self._rest, self.distinct = self._fill_table()
        else:
            self._rest = self.index = dict(zip(names, count()))
            self.distinct = len(self._rest) == len(names)

    def _fill_table(self) -> tuple[dict[str, int], bool]:
        names = self._names
        parts = []
        for start in range(0, len(names), _STEP):
            self._deadline.check()
            some = names[start : start + _STEP]
            parts.append(Words("\n" + " ".join(some) + "\n").keys(np.arange(len(some))))
        width = max(len(keys) for keys, _ in parts)
        columns = zip(*(widened(keys, width) for keys, _ in parts), strict=True)
        self._keys = keys = [np.concatenate(column) for column in columns]
        self._whole = whole = np.concatenate([whole for _, whole in parts])
        self._bits = len(names).bit_length() + 2
        self._table = np.zeros(1 << self._bits, np.int32)
        self._deadline.check()
        own, where = np.arange(len(names)), slots(keys, self._bits)
        self._table[where] = own
        self._deadline.check()
        holders = self._table[where]
        others = ((holders != own) | ~whole).nonzero()[0]
        holders = holders[others]
        twice = equal([key[others] for key in keys], [key[holders] for key in keys])
        rest: dict[str, int] = {}
        for start in range(0, len(others), _STEP):
            self._deadline.check()
            indices = others[start : start + _STEP].tolist()
            rest.update(zip(map(names.__getitem__, indices), indices, strict=True))
        return rest, len(rest) == len(others) and not (twice & whole[others] & whole[holders]).any()

    @cached_property
    def index(self) -> dict[str, int]:
        """All the names, for looking up one at a time."""
        index: dict[str, int] = {}
        for start in range(0, len(self._names), _STEP):
            self._deadline.check()
            index.update(zip(self._names[start : start + _STEP], count(start)))
        return index

    def append(self, name: str) -> None:
        self._rest[name] = self.index[name] = len(self._names)
        self._names.append(name)

    def find(self, words: Words, places: Indices) -> Indices:
        """The index of each word, or `KeyError`."""
        if not self._keys:
            return look_up(words, places, self._rest)
        keys, whole = words.keys(places)
        width = len(self._keys)
        keys = widened(keys, width + 1)
        found = self._table.take(slots(keys[:width], self._bits)).astype(np.intp)
        hit = equal(keys[:width], [key[found] for key in self._keys])
        missed = (~(hit & whole & self._whole[found] & (keys[width] == 2**64 - 1))).nonzero()[0]
        found[missed] = look_up(words, places[missed], self._rest)
        return found

    def first_repeat(self) -> int:
        """The index of the first name that equals an earlier one, given that there is one."""
        seen: dict[str, int] = {}
        for index, name in enumerate(self._names):
            self._deadline.check()
            if seen.setdefault(name, index) != index:
                break
        return index


def look_up(words: Words, places: Indices, known: dict[str, int]) -> Indices:
    """The entry for each word, or `KeyError`."""
    shown, where = words.distinct(places)
    return np.fromiter(map(known.__getitem__, words.at(shown)), np.intp, len(shown))[where]
