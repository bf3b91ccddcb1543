"""The sections that state bounds and types."""

from __future__ import annotations

from reformal.read.lp.draft import Draft
from reformal.read.lp.table import MINUS_INFINITY, ONE, PLUS_INFINITY, ZERO
from reformal.read.lp.terms import read_number
from reformal.read.lp.tokens import COMPARISON, END, EQUAL, FREE, GREATER, LESS, NUMBER, VARIABLE
from reformal.read.lp.words import could_be_keyword

_ONE_BOUND = "; a bound has one variable, no coefficient, and its own line"
_REPEATED = "where a bound is stated twice, the later one holds"


def read_bounds(draft: Draft) -> None:
    lexer = draft.lexer
    tokens, lower, upper, lines = lexer.tokens, draft.lower, draft.upper, draft.lines
    draft.add_variables()
    floats = lexer.numbers.floats
    lexer.in_bounds = True
    kind, value = next(tokens)
    while kind is not END:
        line = last_line = lexer.line
        low = high = first = None
        if kind is not VARIABLE and kind is not FREE:
            number = read_number(lexer, (kind, value))
            kind, first = next(tokens)
            if kind is not COMPARISON:
                raise lexer.unexpected((kind, first), "a comparison", _ONE_BOUND)
            low, high = None if first == GREATER else number, None if first == LESS else number
            kind, value = next(tokens)
            last_line = lexer.line
        if kind is FREE:
            value = lexer.variable(lexer.labels[value])
        elif kind is not VARIABLE:
            raise lexer.unexpected((kind, value), "a variable", _ONE_BOUND)
        variable = value
        if variable >= len(lines):
            _check_new(draft, None)
        kind, value = next(tokens)
        if kind is COMPARISON:
            if first is not None and (first != value or value == EQUAL):
                raise lexer.error("a bound with two comparisons must look like 1 <= x <= 5")
            token = next(tokens)
            number = token[1] if token[0] is NUMBER else read_number(lexer, token)
            if value != LESS:
                low = number
            if value != GREATER:
                high = number
            last_line = lexer.line
            kind, value = next(tokens)
        elif first is None:
            if kind is not FREE:
                name = lexer.names[variable][:60]
                raise lexer.error(f"{name!r} is not a keyword, and no bound follows it", line)
            if upper[variable] != PLUS_INFINITY:
                cause = f"{lexer.names[variable]} is made free after being given an upper bound"
                raise lexer.error(f"{cause}, which some solvers keep and some drop")
            low, last_line = MINUS_INFINITY, lexer.line
            kind, value = next(tokens)
        if lexer.line == last_line and kind is not END:
            raise lexer.unexpected((kind, value), "the end of the line", _ONE_BOUND)
        if low is not None:
            if floats[lower[variable]]:
                lexer.note(_REPEATED)
            lower[variable] = low
        if high is not None:
            if upper[variable] != PLUS_INFINITY and variable not in draft.binaries:
                lexer.note(_REPEATED)
            upper[variable] = high
        lines[variable] = line
        if variable in draft.binaries and (
            high == PLUS_INFINITY or _cut_to_binary(draft, variable)
        ):
            cause = f"{lexer.names[variable]} gets a wider bound after being declared binary"
            raise lexer.error(f"{cause}, which solvers read differently", line)
    lexer.in_bounds = False


def read_types(draft: Draft, section: str) -> None:
    """A list of integer, binary, semi-continuous or semi-integer variables."""
    lexer, lines = draft.lexer, draft.lines
    draft.add_variables()
    for kind, variable in lexer.tokens:
        if kind is not VARIABLE:
            if kind is END:
                return
            raise lexer.unexpected((kind, variable), f"the names of {section} variables")
        if variable >= len(lines):
            _check_new(draft, section)
        lines[variable] = lexer.line
        if section != "semi":
            draft.integers.append(variable)
        if section == "binary":
            draft.binaries.add(variable)
            if _cut_to_binary(draft, variable):
                lexer.note("the bounds of binary variables are cut to 0 and 1")
        elif section != "integer":
            draft.semis.add(variable)
        if variable in draft.semis and variable in draft.binaries:
            raise lexer.error(f"{lexer.names[variable]} is both binary and semi-continuous")


def _cut_to_binary(draft: Draft, variable: int) -> bool:
    """Intersect a variable's bounds with 0..1. Returns whether a stated bound was wider."""
    compare = draft.lexer.numbers.compare
    low, high = draft.lower[variable], draft.upper[variable]
    below = low != ZERO and compare(low, 0) < 0
    above = high != PLUS_INFINITY and compare(high, 1) > 0
    if below:
        draft.lower[variable] = ZERO
    if above or high == PLUS_INFINITY:
        draft.upper[variable] = ONE
    return below or above


def _check_new(draft: Draft, section: str | None) -> None:
    """Admit the variable just met for the first time, unless it looks like a slip."""
    lexer = draft.lexer
    name = lexer.names[-1]
    # Solvers list their unused variables, but indent them.
    if not lexer.writer or not lexer.line_text[0].isspace():
        if "," in name.partition("[")[0].partition("(")[0]:
            raise lexer.error(f"{name[:60]!r} is in no row; commas do not separate names")
        if section and could_be_keyword(name):
            cause = f"{name[:60]!r} is neither a keyword nor a variable of the model"
            raise lexer.error(f"{cause}; if it is an unused variable, give it a bound first")
        lexer.note("a name that appears only among bounds or types is a variable in no row")
    draft.add_variables()
