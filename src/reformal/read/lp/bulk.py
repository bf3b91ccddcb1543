"""The plain start of a long section, read a block at a time.

Plain is what solvers write: linear terms, with spaces round every word. Nothing is refused here.
The lexer takes over at the first statement that is not plain, and reads a section's last one.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np

from reformal.model.arrays import Bools, Indices
from reformal.model.numbers import Numbers
from reformal.read.assemble import Linear
from reformal.read.lp.blocks import (
    EQUAL,
    GREATER,
    LABEL,
    LESS,
    LIMIT,
    MINUS,
    NAME,
    NUMBER,
    PLUS,
    SIGNED,
    Block,
    NotPlain,
)
from reformal.read.lp.draft import Draft
from reformal.read.lp.lexer import next_cut
from reformal.read.lp.rows import BOUNDS_KEYWORDS
from reformal.read.lp.table import MINUS_INFINITY, ONE, PLUS_INFINITY, ZERO
from reformal.read.words import Memo

BLOCK = 1 << 19  # characters
_CHARACTERS_A_SLOT = 32
_TERM_STARTS = [PLUS, MINUS, NUMBER, SIGNED, NAME]
_COMPARISONS = [LESS, EQUAL, GREATER]
_INFINITIES = {
    sign + word: MINUS_INFINITY if sign == "-" else PLUS_INFINITY
    for sign in ("", "+", "-")
    for word in ("inf", "infinity")
}

_MAY_FOLLOW = np.zeros((LIMIT + 1, LIMIT + 1), np.bool_)
for _kinds, _next in (
    ([LIMIT], [LABEL, *_TERM_STARTS]),
    ([LABEL], [*_TERM_STARTS, *_COMPARISONS]),
    ([PLUS, MINUS], [NUMBER, SIGNED, NAME]),
    ([NUMBER, SIGNED], [NAME]),
    ([NAME], [PLUS, MINUS, SIGNED, *_COMPARISONS]),
    (_COMPARISONS, [LIMIT]),
):
    _MAY_FOLLOW[np.ix_(_kinds, _next)] = True


def read_plain(draft: Draft, section: str, text: str, start: int, end: int) -> int:
    """Add the plain start of a span to the draft, and return where the rest begins."""
    lexer, size = draft.lexer, BLOCK
    draft.memo = memo = draft.memo or Memo(len(text) // _CHARACTERS_A_SLOT + 1)
    with suppress(NotPlain):
        while section in _READERS:
            lexer.deadline.check()
            stop = next_cut(text, start + size, end)
            block = Block(text[start:stop], lexer.line_at(text, start), lexer, memo)
            if taken := _READERS[section](draft, block):
                start, size = start + block.words.end_of(taken - 1) - 1, BLOCK
            else:
                size *= 2
            if stop == end:
                break
    return start


def _whole(ends: Indices, wrong: Bools) -> Indices:
    """The ends of the statements that are plain, and followed by a word that starts another."""
    if wrong.any() and not len(ends := ends[ends < wrong.argmax()]):
        raise NotPlain
    return ends[ends < len(wrong)]


def _out_of_order(kinds: Indices) -> Bools:
    before = np.insert(kinds, 0, LIMIT)[:-1]
    allowed: Bools = _MAY_FOLLOW.take(before * len(_MAY_FOLLOW) + kinds)
    return ~allowed


def _objective(draft: Draft, block: Block) -> int:
    kinds = block.kinds
    ends = _whole((kinds == NAME).nonzero()[0] + 1, _out_of_order(kinds) | (kinds >= LESS))
    if not len(ends):
        return 0
    block.labels((kinds[:1] == LABEL).nonzero()[0])
    _add_terms(draft, block, ends[-1:])
    draft.objective_line = draft.objective_line or block.lines.item(0)
    return ends.item(-1)


def _rows(draft: Draft, block: Block) -> int:
    kinds = block.kinds
    limits = (kinds[:-1] >= LESS).nonzero()[0] + 1
    limits = limits[(kinds[limits] == NUMBER) | (kinds[limits] == SIGNED)]
    kinds[limits] = LIMIT
    starts_line = np.zeros(len(kinds) + 2, np.bool_)
    starts_line[block.firsts] = True
    wrong = _out_of_order(kinds)
    starts = np.append(0, limits + 1)
    starts = starts[starts < len(kinds)]
    # A name alone on its line may be a misspelt keyword.
    wrong[starts] |= ~starts_line[starts] | ((kinds[starts] == NAME) & starts_line[starts + 1])
    if not len(ends := _whole(limits + 1, wrong)):
        return 0
    starts = starts[: len(ends)]
    named = kinds[starts] == LABEL
    labels = block.labels(starts[named])
    if not BOUNDS_KEYWORDS.isdisjoint(labels):
        raise NotPlain
    sides, senses = _limits(draft, block, ends - 1), kinds[ends - 2]
    _add_terms(draft, block, ends)
    if len(labels) < len(ends):
        following = iter(labels)
        labels = [next(following) if has_name else "" for has_name in named.tolist()]
    draft.row_names += labels
    draft.row_lower += np.where(senses == LESS, MINUS_INFINITY, sides).tolist()
    draft.row_upper += np.where(senses == GREATER, PLUS_INFINITY, sides).tolist()
    draft.row_lines += block.lines_at(starts).tolist()
    draft.ends += [len(draft.columns)] * len(ends)
    return ends.item(-1)


def _add_terms(draft: Draft, block: Block, ends: Indices) -> None:
    """The terms of the sums that end at these places."""
    kinds = np.append(block.kinds[: ends[-1]], np.uint8(PLUS))  # place -1 reads as a plus
    names = (kinds == NAME).nonzero()[0]
    before = kinds.take(names - 1)
    written = (before == NUMBER) | (before == SIGNED)
    minus = kinds.take(names - 1 - written) == MINUS
    numbers, which = block.numbers(names[written] - 1, minus[written])
    choices = minus + len(numbers)
    choices[written] = which
    values = Numbers.join([numbers, Numbers(np.array([1.0, -1.0]))])[choices]
    counts = np.diff(names.searchsorted(ends), prepend=0)
    sums = (np.arange(len(ends)) + len(draft.ends)).repeat(counts)
    draft.blocks.append(Linear(sums, block.variables(names), values))


def _limits(draft: Draft, block: Block, places: Indices) -> Indices:
    """Numbers and infinities, as indices into the lexer's table."""
    kinds, table = block.kinds[places], draft.lexer.numbers
    finite = (kinds == NUMBER) | (kinds == SIGNED) | (kinds == LIMIT)
    indices = np.empty(len(places), np.intp)
    shown, where = block.words.distinct(places[~finite])
    infinities = [_INFINITIES.get(word.lower(), ZERO) for word in block.words.at(shown)]
    if ZERO in infinities:
        raise NotPlain
    indices[~finite] = np.array(infinities, np.intp)[where]
    numbers, which = block.numbers(places[finite])
    indices[finite] = which + table.extend(numbers)
    table.has_huge |= bool(infinities)
    return indices


def _bounds(draft: Draft, block: Block) -> int:
    """Lines such as `x <= 4`, `1 <= x`, `1 <= x <= 4` and `x free`, one for each variable."""
    firsts, counts = block.firsts[:-1], np.diff(block.firsts)
    kinds = np.append(block.kinds, np.zeros(3, np.uint8))
    two_sided = (counts == 5) & (kinds[firsts + 1] == LESS) & (kinds[firsts + 3] == LESS)
    reverse = two_sided | (kinds[firsts] != NAME)
    names, senses = firsts + 2 * reverse, kinds[firsts + 1]
    plain = two_sided | ((counts == 3) & (senses >= LESS)) | ((counts == 2) & ~reverse)
    if not len(ends := _whole(np.arange(1, len(firsts)), ~plain | (kinds[names] != NAME))):
        return 0
    firsts, counts, two_sided, reverse, names, senses = (
        array[: len(ends)] for array in (firsts, counts, two_sided, reverse, names, senses)
    )
    free = counts == 2
    if any(word.lower() != "free" for word in set(block.words.at(firsts[free] + 1))):
        raise NotPlain
    senses = np.where(reverse, LESS + GREATER - senses, senses)
    low, high = np.full(len(ends), MINUS_INFINITY), np.full(len(ends), PLUS_INFINITY)
    low[~free] = _limits(draft, block, (firsts + 2 * ~reverse)[~free])
    capped = ~free & (senses != GREATER)
    high[capped], low[~free & (senses == LESS)] = low[capped], ZERO
    high[two_sided] = _limits(draft, block, firsts[two_sided] + 4)
    variables = _listed(draft, block, names)
    lower, upper, lines = draft.variable_arrays()
    if lines[variables].any() or np.bincount(variables).max() > 1:
        raise NotPlain
    lower[variables], upper[variables], lines[variables] = low, high, block.lines[: len(ends)]
    return block.firsts.item(len(ends))


def _listed(draft: Draft, block: Block, places: Indices) -> Indices:
    """Only a solver's indented lines may bring new variables without a note."""
    may_be_new = bool(draft.lexer.writer) and not block.words.unindented.any()
    return block.variables(places, may_be_new=may_be_new)


def _types(draft: Draft, block: Block, *, binary: bool) -> int:
    if draft.semis:
        raise NotPlain
    if not len(ends := _whole(block.firsts[1:], block.kinds != NAME)):
        return 0
    places = np.arange(ends.item(-1))
    variables = _listed(draft, block, places)
    lower, upper, lines = draft.variable_arrays()
    if binary:
        compare, highs = draft.lexer.numbers.compare, upper[variables]
        if any(compare(low, 0) < 0 for low in set(lower[variables].tolist())) or any(
            compare(high, 1) > 0 for high in set(highs.tolist()) - {PLUS_INFINITY}
        ):
            raise NotPlain
        upper[variables[highs == PLUS_INFINITY]] = ONE
        draft.binaries.update(variables.tolist())
    lines[variables] = block.lines_at(places)
    draft.integers += variables.tolist()
    return len(places)


_READERS: dict[str, Callable[[Draft, Block], int]] = {
    "minimize": _objective,
    "maximize": _objective,
    "rows": _rows,
    "lazy": _rows,
    "bounds": _bounds,
    "integer": partial(_types, binary=False),
    "binary": partial(_types, binary=True),
}
