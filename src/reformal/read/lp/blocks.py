"""A stretch of a long section, with its words told apart in NumPy by their first and last bytes."""

from __future__ import annotations

import re
from functools import partial
from itertools import filterfalse, islice, repeat

import numpy as np
from numpy.typing import NDArray

from reformal.model.arrays import Bools, Indices
from reformal.model.numbers import Numbers
from reformal.read.decimals import read_numbers
from reformal.read.lp.lexer import RESERVED, TYPOGRAPHY, Lexer
from reformal.read.lp.tokens import COMPARISON, SYMBOLS
from reformal.read.lp.words import is_name
from reformal.read.numbers import BadNumber
from reformal.read.words import Memo, Words

OTHER, NAME, LABEL, NUMBER, SIGNED, PLUS, MINUS, LESS, EQUAL, GREATER, LIMIT = range(11)
_EXOTIC = rf"[{''.join(map(chr, TYPOGRAPHY))}]|[^\S\0-\x7f]"


def _kinds_by_first_bytes() -> NDArray[np.uint8]:
    kinds, digits = np.full((256, 256), OTHER, np.uint8), list(b"0123456789.")
    kinds[[code for code in range(256) if code > 127 or chr(code).isidentifier()]] = NAME
    kinds[digits] = NUMBER
    kinds[ord("+"), digits] = kinds[ord("-"), digits] = SIGNED
    kinds[ord("+"), 0], kinds[ord("-"), 0] = PLUS, MINUS
    for symbol, (kind, sense) in SYMBOLS.items():
        if kind is COMPARISON:
            kinds[tuple(symbol.encode().ljust(2, b"\0"))] = EQUAL + sense
    return kinds.ravel()


_KINDS = _kinds_by_first_bytes()


class NotPlain(Exception):
    """Only the lexer can say what the block means. None of its statements has been added."""


class Block:
    """`kinds` is a guess, which `labels`, `numbers` and `variables` confirm or refuse."""

    def __init__(self, text: str, line: int, lexer: Lexer, memo: Memo) -> None:
        if "\0" in text or (not text.isascii() and re.search(_EXOTIC, text)):
            raise NotPlain
        self.words = words = Words(f"\n{text}\n")
        self._lexer, self._memo = lexer, memo
        codes, starts, lengths = words.codes, words.starts, words.lengths
        seconds = codes.take(starts + 1) * (lengths > 1)
        self.kinds = kinds = _KINDS.take(codes.take(starts).astype(np.intp) << 8 | seconds)
        kinds[(kinds == NAME) & (codes.take(starts + lengths - 1) == ord(":"))] = LABEL
        kinds[(kinds >= LESS) & (lengths > 2)] = OTHER
        filled = (words.line_starts[1:] > words.line_starts[:-1]).nonzero()[0]
        self.firsts: Indices = words.line_starts[filled]  # of each line that holds a word
        self.lines: Indices = filled + line

    def lines_at(self, places: Indices) -> Indices:
        return self.lines[self.firsts.searchsorted(places, "right") - 1]

    def labels(self, places: Indices) -> list[str]:
        text = " ".join([*self.words.at(places), ""])
        if text.count(":") > len(places) or any(sign in text for sign in "<=>"):
            raise NotPlain
        return text.split(": ")[:-1]

    def numbers(self, places: Indices, negated: Bools | None = None) -> tuple[Numbers, Indices]:
        """The distinct numbers, and which of them each place holds."""
        shown, where = self.words.distinct(places)
        if (letters := self.words.letters(shown)) is None:
            raise NotPlain
        if ((letters[:, :-1] > ord("9")) & (letters[:, 1:] >= ord("0"))).any():
            raise NotPlain  # 3e1 needs a note if e1 is a variable
        try:
            numbers = read_numbers(self.words, shown, limits=False)
        except BadNumber:
            raise NotPlain from None
        which = np.arange(len(shown))[where]
        if negated is not None and negated.any():
            needed = np.zeros(len(shown), np.bool_)
            needed[which[negated]] = True
            which[negated] = needed.cumsum()[which[negated]] + (len(shown) - 1)
            numbers = Numbers.join([numbers, -numbers[needed]])
        numbers.floats += 0.0  # no negative zero
        return numbers, which

    def variables(self, places: Indices, *, may_be_new: bool = True) -> Indices:
        """Numbers new names in their order, so call it when nothing else can be refused."""
        ask = partial(self._numbered, may_be_new=may_be_new)
        return self._memo.numbers(self.words, places, ask)

    def _numbered(self, places: Indices, *, may_be_new: bool) -> Indices:
        known, names = self._lexer.variables, self._lexer.names
        shown, where = self.words.distinct(places)
        numbered = map(known.setdefault, self.words.at(shown), map(len, repeat(known)))
        indices = np.fromiter(numbered, np.intp, len(shown))
        new = list(islice(reversed(known), len(known) - len(names)))[::-1]
        if new and not (may_be_new and _are_names(new)):
            for name in new:
                del known[name]
            raise NotPlain
        names += new
        return indices[where]


def _are_names(words: list[str]) -> bool:
    lowered = f" {' '.join(words).lower()} "
    if any(f" {word} " in lowered for word in RESERVED):
        return False
    return all(map(is_name, filterfalse(str.isidentifier, words)))
