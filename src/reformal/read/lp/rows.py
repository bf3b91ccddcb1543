"""The objective and the rows."""

from __future__ import annotations

from reformal.read.lp.draft import Draft
from reformal.read.lp.lexer import Lexer
from reformal.read.lp.sos import read_set
from reformal.read.lp.table import INFINITIES, MINUS_INFINITY, PLUS_INFINITY
from reformal.read.lp.terms import read_sum, total
from reformal.read.lp.tokens import (
    ARROW,
    COMPARISON,
    END,
    EQUAL,
    GREATER,
    LABEL,
    LESS,
    SOS,
    TIGHT_LABEL,
    VARIABLE,
    Token,
)
from reformal.read.lp.words import could_be_keyword

BOUNDS_KEYWORDS = {"Bounds", "bounds", "BOUNDS"}
_UNCLEAR_END = "cannot tell where this row ends; name each row, or give each its own line"


def read_objective(draft: Draft, *, maximize: bool) -> None:
    lexer = draft.lexer
    token = next(lexer.tokens)
    draft.maximize = maximize
    if not draft.objective_line:  # else its start was read in bulk
        draft.objective_line = lexer.line
        if token[0] is LABEL or token[0] is TIGHT_LABEL:
            token = next(lexer.tokens)
    constants: list[int] = []
    token = read_sum(draft, token, constants)
    if token[0] is not END:
        raise lexer.unexpected(token, "+, - or Subject To")
    if constants:
        draft.constant = total(lexer, constants, draft.objective_line)
    draft.ends.append(len(draft.columns))


def read_rows(draft: Draft) -> None:
    lexer = draft.lexer
    token = next(lexer.tokens)
    while token[0] is not END:
        name, line = "", lexer.line
        if token[0] is LABEL or token[0] is TIGHT_LABEL:
            name = lexer.labels[token[1]]
            if name in BOUNDS_KEYWORDS and not lexer.writer and lexer.line_text.startswith(name):
                cause = f"'{name}:' may name a row or start the bounds"
                raise lexer.error(f"{cause}; give the keyword its own line, or indent the row")
            token = next(lexer.tokens)
        elif token[0] is VARIABLE and token[1] == len(lexer.names) - 1:
            word = lexer.names[-1]
            if lexer.line_text.strip() == word and could_be_keyword(word):
                raise lexer.error(f"{word[:60]!r} is not a keyword; if it starts a row, name that")
        if token[0] is SOS:
            token = read_set(draft, name, token[1], line, among_rows=True)
            continue
        token, lower, upper = _read_row(draft, token, name, line)
        if token[0] is ARROW:
            _add_guard(draft, lower, upper, line)
            token, lower, upper = _read_row(draft, next(lexer.tokens), name, line)
        draft.ends.append(len(draft.columns))
        draft.row_names.append(name)
        draft.row_lower.append(lower)
        draft.row_upper.append(upper)
        draft.row_lines.append(line)


def _read_row(draft: Draft, token: Token, name: str, line: int) -> tuple[Token, int, int]:
    """Add a row's terms to the draft. Returns the token after it, and its limits."""
    lexer, columns, products = draft.lexer, draft.columns, draft.products
    left: list[int] = []
    right: list[int] = []
    before = len(columns) + len(products)
    token = read_sum(draft, token, left)
    kind, sense = token
    if kind is not COMPARISON:
        hint = "" if lexer.line == line else f" (the row starts on line {line})"
        raise lexer.unexpected(token, "+, - or a comparison", hint)
    terms, quadratic, known = len(columns), len(products), len(lexer.names)
    token = read_sum(draft, next(lexer.tokens), right, right=True)
    if len(columns) == terms and len(products) == quadratic:
        if not right:
            raise lexer.unexpected(token, "a right-hand side")
    elif terms + quadratic > before:
        _move_left(draft, terms, quadratic, known, line)
    elif not left:
        raise lexer.error("the row has no left-hand side", line)
    elif token[0] is COMPARISON:
        return _finish_range(draft, left, sense, right, token[1], name, line)
    else:
        left, right, sense = right, left, -sense
    _check_end(draft, token, line)
    limit = right[0] if len(right) == 1 and not left else _limit(lexer, right, left, line)
    lower = MINUS_INFINITY if sense == LESS else limit
    return token, lower, PLUS_INFINITY if sense == GREATER else limit


def _finish_range(
    draft: Draft, left: list[int], sense: int, middle: list[int], second: int, name: str, line: int
) -> tuple[Token, int, int]:
    """Read the last part of `4 <= x + y <= 9`."""
    lexer = draft.lexer
    # Over several lines and without a name, it could as well be `4 <= x` and `+ y <= 9`.
    if not name and lexer.line != line:
        raise lexer.error(_UNCLEAR_END, line)
    right: list[int] = []
    before = len(draft.columns) + len(draft.products)
    token = read_sum(draft, next(lexer.tokens), right, right=True)
    if (
        sense != second
        or sense == EQUAL
        or not right
        or len(draft.columns) + len(draft.products) > before
    ):
        raise lexer.error("a row with two comparisons must look like 4 <= x + y <= 9", line)
    _check_end(draft, token, line)
    lower, upper = (left, right) if sense == LESS else (right, left)
    return token, _limit(lexer, lower, middle, line), _limit(lexer, upper, middle, line)


def _check_end(draft: Draft, token: Token, line: int) -> None:
    """A row without a name must start its own line, or `x <= 4 y <= 2` would have two readings."""
    lexer, kind = draft.lexer, token[0]
    if kind is LABEL or kind is END or kind is TIGHT_LABEL or kind is ARROW or kind is SOS:
        return
    if kind is COMPARISON:
        raise lexer.error(_UNCLEAR_END, line)
    if lexer.line == draft.sum_line:
        raise lexer.unexpected(token, "the end of the row")


def _limit(lexer: Lexer, constants: list[int], opposite: list[int], line: int) -> int:
    """The constants of one side, less those among the variables."""
    numbers = lexer.numbers
    shift = total(lexer, opposite, line)
    if shift and lexer.writer == "Gurobi":
        raise lexer.error("Gurobi reads a number among a row's variables as a name", line)
    if shift:
        lexer.note("constants among a row's variables are moved to the other side")
    if len(constants) != 1:
        return numbers.add_value(total(lexer, constants, line) - shift)
    if not shift or constants[0] in INFINITIES:
        return constants[0]
    return numbers.add_value(numbers.value(constants[0]) - shift)


def _move_left(draft: Draft, terms: int, quadratic: int, known: int, line: int) -> None:
    """Negate the terms read since there were so many terms, products and variables."""
    negative = draft.lexer.numbers.negative
    draft.values[terms:] = map(negative, draft.values[terms:])
    draft.products[quadratic:] = [
        (p, a, b, negative(v)) for p, a, b, v in draft.products[quadratic:]
    ]
    for column in draft.columns[terms:]:
        if column >= known or column in draft.first_on_right:
            draft.first_on_right.setdefault(column, []).append(line)
    draft.lexer.note("variables on the right of a row are moved to the left")


def _add_guard(draft: Draft, lower: int, upper: int, line: int) -> None:
    """Turn the row just read, which `->` follows, into the condition of the next."""
    if (
        len(draft.columns) != draft.ends[-1] + 1
        or (draft.products and draft.products[-1][0] == len(draft.ends))
        or draft.lexer.numbers.compare(draft.values.pop(), 1)
        or lower != upper
        or lower in INFINITIES
    ):
        raise draft.lexer.error("an indicator must start like y = 1 -> or y = 0 ->", line)
    value = draft.lexer.numbers.value(lower)
    draft.guards.append((len(draft.row_names), draft.columns.pop(), value))
