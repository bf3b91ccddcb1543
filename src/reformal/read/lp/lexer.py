"""LP text to tokens. Text is split at spaces, and each distinct word is analysed only once."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from reformal.deadline import Deadline
from reformal.errors import InputError
from reformal.model.numbers import FLOAT_DIGITS
from reformal.read.assemble import INFINITE_NOTE
from reformal.read.lp.table import MINUS_INFINITY, PLUS_INFINITY, PRESET, NumberTable
from reformal.read.lp.tokens import (
    END,
    FREE,
    INFINITY,
    LABEL,
    MARK,
    NUMBER,
    POWER,
    SIGNED,
    SLASH,
    SYMBOLS,
    TIGHT_LABEL,
    TIMES,
    VARIABLE,
    Token,
)
from reformal.read.lp.words import BadWord, is_decimal, is_name, names_within, pieces
from reformal.read.numbers import BadNumber, parse_numbers

_KNOWN = SYMBOLS | {str(number): (NUMBER, number) for number in range(PRESET)}
RESERVED = {"inf", "infinity", "nan", "free"}
TYPOGRAPHY = {0x2264: "<=", 0x2265: ">=", 0x2212: "-", 0x221E: "inf", 0xA0: " "}
TYPOGRAPHY |= {0x200B: "", 0xFEFF: ""}
_STRIDE = 1 << 16
_BATCH = 1 << 12


class Lexer(dict[str, Token]):
    """Words to their tokens. It is lazy, so `line` and `names` reach to the last token taken."""

    __slots__ = (
        *("_mark", "_pending", "_words", "deadline", "in_bounds", "labels", "line", "names"),
        *("line_text", "notes", "numbers", "odd_names", "source", "tokens", "variables", "writer"),
    )

    def __init__(self, source: str, writer: str, deadline: Deadline) -> None:
        super().__init__(_KNOWN)
        self.source, self.writer, self.deadline = source, writer, deadline
        self.names: list[str] = []
        self.variables: dict[str, int] = {}  # the index of each name
        self.labels: list[str] = []
        self.numbers = NumberTable()
        self.notes: list[str] = []
        self.odd_names: dict[str, int] = {}  # those that hold operators, with their lines
        self.in_bounds = False
        self.tokens: Iterator[Token] = iter(())
        self.line, self.line_text = 1, ""
        self._mark = 0, 1  # a position and its line
        self._words: Iterator[str] = iter(())  # the rest of the line
        self._pending: list[str] = []  # the same, backwards, once a word has been parted

    def open(self, text: str, start: int, end: int) -> None:
        """Make `tokens` yield the tokens of a span, then END."""
        self.tokens = map(self.__getitem__, chain.from_iterable(self._lines(text, start, end)))

    def line_at(self, text: str, position: int) -> int:
        """The line of a position, which is never before the last one asked for."""
        self._mark = position, self._mark[1] + text.count("\n", self._mark[0], position)
        return self._mark[1]

    def close(self) -> None:
        """Make the checks that need every variable, and free the words."""
        # A solver's file that holds both `x+y` and `x` has been edited since.
        for name, line in self.odd_names.items():
            self.deadline.check()
            for part in filter(self.is_variable, names_within(name)):
                cause = f"{name[:60]!r} may be one name, or an expression in {part[:60]}"
                raise self.error(f"{cause}; add spaces, or rename it", line)
            self.note(f"names are read up to the next space, as {self.writer} writes them")
        for text in self.numbers.exponents.values():
            if self.is_variable(text.lstrip("0123456789.")):
                self.note("a word such as 3e1 is read as a number, though e1 is a variable")
        self.clear()
        self.variables.clear()
        self.tokens = iter(())  # ends a cycle of references, which would keep the text alive

    def is_variable(self, name: str) -> bool:
        return name in self.variables

    def variable(self, name: str) -> int:
        """The variable of a name that was first read as something else."""
        if name.lower() == "free":
            return self._add_variable(name, name + MARK)[1]
        if self.is_variable(name) or is_name(name) or self._is_odd_name(name):
            kind, index = self[name]
            if kind is VARIABLE:
                return index
        raise self.error(f"{name[:60]!r} is not a variable's name")

    def note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)

    def error(self, cause: str, line: int | None = None) -> InputError:
        return InputError(cause, self.source, line or self.line)

    def unexpected(self, token: Token, expected: str, hint: str = "") -> InputError:
        kind, value = token
        if kind is END:
            return self.error(f"expected {expected}, but the section ends{hint}")
        if kind is LABEL or kind is TIGHT_LABEL:
            found = self.labels[value] + ":"
        else:
            words = chain(self.line_text.split(), self)  # a token may have several spellings
            found = next((word for word in words if self.get(word) == token), kind)
        if kind is INFINITY:
            hint = "; a number above 1e300 counts as infinite, and only a limit may be so"
        elif kind is SLASH:
            hint = "; the format has no division, so write a decimal or scale the row"
        elif kind is TIMES or kind is POWER:
            hint = "; quadratic terms go inside [ ], and a coefficient before its variable"
        return self.error(f"expected {expected}, found {found.rstrip(MARK)[:60]!r}{hint}")

    def _lines(self, text: str, start: int, end: int) -> Iterator[Iterable[str]]:
        pending = self._pending
        self.line = line = self.line_at(text, start)
        while start < end:
            self.deadline.check()
            stop = end if end - start < _STRIDE else next_cut(text, start + _STRIDE, end)
            chunk = text[start:stop]
            if not chunk.isascii():
                chunk = chunk.translate(TYPOGRAPHY)
            if ":" in chunk and (" :" in chunk or "\t" in chunk):
                chunk = ":".join([part.rstrip(" \t") for part in chunk.split(":")])
            line -= 1
            for line_text in chunk.split("\n"):
                line += 1
                if words := line_text.split():
                    self.line, self.line_text = line, line_text
                    self._words = rest = iter(words)
                    yield rest
                    while pending:
                        if not len(pending) % _BATCH:
                            self.deadline.check()
                        yield (pending.pop(),)
            start = stop
        self._mark = end, line
        yield (MARK,)

    def __missing__(self, word: str) -> Token:
        """The commonest words are told apart here, without a regular expression."""
        if word.isidentifier():
            reserved = word.lower() in RESERVED
            return self._reserved(word) if reserved else self._add_variable(word, word)
        if word[-1] == ":" and (word[:-1].isidentifier() or self._is_label(word[:-1])):
            self.labels.append(word[:-1])
            return LABEL, len(self.labels) - 1
        kind = SIGNED if word[0] in "+-" else NUMBER
        digits = (word[1:] if kind is SIGNED else word).replace(".", "", 1)
        if not (digits.isdigit() and word.isascii() and len(word) < 100):
            return self._unusual(word)
        floats = self.numbers.floats
        token = self[word] = kind, len(floats)
        if len(word) > FLOAT_DIGITS:
            self.numbers.add(float(word), word)
        else:
            floats.append(float(word) + 0.0)
        return token

    def _is_label(self, name: str) -> bool:
        if ":" in name or "=" in name or "<" in name or ">" in name:
            return is_name(name) or (bool(self.writer) and name[-1] != ":")
        return bool(name)

    def _unusual(self, word: str) -> Token:
        if word[-1] == MARK:
            self.labels.append(word[:-2])
            return TIGHT_LABEL, len(self.labels) - 1
        self.deadline.check()  # a word may be megabytes long
        if is_name(word):
            return self._add_variable(word, word)
        if is_decimal(word):
            return self._add_number(word)
        if word[0] in "+-" and word[1:].lower() in ("inf", "infinity"):
            return self._add_infinity(word)
        if self._is_odd_name(word):
            return self._add_variable(word, word)
        parts, parted = [], pieces(word, spaced=bool(self.writer))
        try:
            while batch := list(islice(parted, _BATCH)):
                self.deadline.check()
                parts += batch
        except BadWord as error:
            raise self.error(str(error)) from None
        if parts == [word]:
            raise self.error(f"cannot read {word[:60]!r}")
        if "-" in word and re.search(r"\w-[^\W\d]|[^\WeE]-\d", word):
            self.note("a hyphen with no spaces round it is read as a minus, not as part of a name")
        self._pending += reversed(list(self._words))
        self._pending += parts[:0:-1]
        return self[parts[0]]

    def _add_variable(self, name: str, word: str) -> Token:
        count = len(self.names)
        token = self[word] = VARIABLE, self.variables.setdefault(name, count)
        if token[1] == count:
            self.names.append(name)
        return token

    def _add_number(self, word: str) -> Token:
        nearest = float(word)
        if len(word) >= 100 or not 1e-300 <= abs(nearest) <= 1e300:
            try:
                parse_numbers([word], limits=True)
            except BadNumber as error:
                raise self.error(str(error)) from None
        if abs(nearest) > 1e300:
            self.note(INFINITE_NOTE)
            return self._add_infinity(word)
        number = self.numbers.add(nearest, word if len(word) > FLOAT_DIGITS else None)
        if word.lower().partition("e")[2].isdigit():
            self.numbers.exponents[number] = word.lstrip("+-")
        token = self[word] = SIGNED if word[0] in "+-" else NUMBER, number
        return token

    def _add_infinity(self, word: str) -> Token:
        self.numbers.has_huge = True
        token = self[word] = INFINITY, MINUS_INFINITY if word[0] == "-" else PLUS_INFINITY
        return token

    def _reserved(self, word: str) -> Token:
        if word.lower() == "nan":
            raise self.error(f"{word!r} is not a number, nor usable as a name")
        if word.lower() != "free":
            return self._add_infinity(word)
        if not self.in_bounds:
            return VARIABLE, self.variable(word)
        self.labels.append(word)
        return FREE, len(self.labels) - 1

    def _is_odd_name(self, word: str) -> bool:
        """Whether a word such as `New-York` is one name, because a solver wrote the file."""
        if self.writer == "Gurobi" and word[0] in "+-":
            raise self.error(f"{word[:60]!r} may be a name, or a signed term; add a space")
        if not self.writer or word[0] in "+-*/^[]" or re.search("[<>=:^]", word):
            return False
        if word[0] in "0123456789." and self.writer != "Gurobi":
            raise self.error(f"{word[:60]!r} may be a name, or a number times a name; add a space")
        self.odd_names[word] = self.line
        return True


def next_cut(text: str, start: int, end: int) -> int:
    """The next place that parts no word, and no label from its colon."""
    match = re.compile(r"\n|\s(?=[^\s:])").search(text, start, end)
    return match.start() if match else end
