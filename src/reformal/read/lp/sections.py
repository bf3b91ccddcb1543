"""Finding the sections of an LP file. Keywords are not reserved, so each is judged in context."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from reformal.errors import InputError
from reformal.read.lp.lexer import Lexer

_SPELLINGS = {
    "minimize": "minimize,minimise,minimum,min",
    "maximize": "maximize,maximise,maximum,max",
    "rows": "subject to,such that,subjectto,subject_to,st,s.t.,s.t,st.,s. t.,constraints",
    "lazy": "lazy constraints",
    "cuts": "user cuts",
    "bounds": "bounds,bound",
    "integer": "general,generals,gen,integer,integers,int,ints,general integers,"
    "general variables,integer variables",
    "binary": "binary,binaries,bin,bins,binary variables",
    "semi": "semi-continuous,semicontinuous,semi continuous,semis,semi",
    "semi-integer": "semi-integer,semi-integers,semi integer,semi integers",
    "sos": "sos,sos1,sos2",
    "end": "end",
}
_UNSUPPORTED = {
    "general constraints": "general constraints,general constraint,gencons,g.c.",
    "piecewise-linear terms": "pwlobj,pwl",
    "scenarios": "scenario",
    "cones": "cones",
    "partial integers": "partial integers",
}
_KEYWORDS = {
    spelling: section
    for section, spellings in (_SPELLINGS | _UNSUPPORTED).items()
    for spelling in spellings.split(",")
}
_FIRST_WORDS = {spelling.split()[0] for spelling in _KEYWORDS}
_SENSES = ("minimize", "maximize")
_LISTS = ("integer", "binary", "semi", "semi-integer")
_STRIDE = 1 << 17
_LINE_START = re.compile(
    r"\n([^\S\n]*+)([A-Za-z][A-Za-z._-]*+(?:(?<=[Ss])[12])?)(?![^\s:])"
    r"(?:[^\S\n]++([A-Za-z.]++)(?![^\s:]))?([^\S\n]*+:)?(?=[^\S\n]*+(\n|\Z)|)"
)


class _Header(NamedTuple):
    """A keyword that starts a line. It may yet turn out to be a name."""

    section: str
    word: str
    indent: int
    start: int
    end: int
    certain: bool


def split_sections(text: str, lexer: Lexer) -> Iterator[tuple[str, int, int]]:
    """Each section's kind and the span of its content.

    The caller reads a section before asking for the next, which tells the variables so far.
    """
    headers = _candidates(text, lexer)
    if not headers or headers[0].section not in _SENSES or text[: headers[0].start].strip():
        raise _bad_start(text, lexer)
    if headers[-1].section != "end" and _has_semicolons(text):
        raise _bad_start(text, lexer)
    current = first = headers[0]
    if text[first.end : first.end + 16].lower() == " multi-objective":
        raise _error("multiple objectives are not supported", text, first.start, lexer)
    last = headers[-1]
    rows = next((h for h in headers if h.section == "rows" and h.indent <= first.indent), first)
    for header in headers[1:]:
        lexer.deadline.check()
        if not header.certain and header is not last:
            if header.start < rows.start and header.indent > first.indent:
                continue
            if _is_variable(header, current, first, text, lexer):
                continue
        if header.section in _UNSUPPORTED:
            raise _error(f"{header.section} are not supported", text, header.start, lexer)
        if header.section in _SENSES:
            raise _error("a second objective is not supported", text, header.start, lexer)
        if header.section == "rows" and current is not first:
            cause = f"{header.word!r} must come straight after the objective, once"
            raise _error(cause, text, header.start, lexer)
        yield current.section, current.end, header.start
        if header.section == "end":
            if rest := text[header.end :].lstrip():
                cause = "there is text after End; delete it, or move it above End"
                raise _error(cause, text, len(text) - len(rest), lexer)
            return
        current = header
    yield current.section, current.end, len(text)
    cause = "the file has no End, so it may be cut short"
    raise _error(cause, text, len(text.rstrip()), lexer)


def _candidates(text: str, lexer: Lexer) -> list[_Header]:
    headers: list[_Header] = []
    start = 0
    while start < len(text):
        lexer.deadline.check()
        end = text.find("\n", start + _STRIDE) + 1 or len(text)
        for match in _LINE_START.finditer("\n" + text[start:end]):
            if match[2].lower() in _FIRST_WORDS:
                header = _header(match, text, start - 1, opening=not headers)
                if header:
                    headers.append(header)
        start = end
    return headers


def _header(match: re.Match[str], text: str, offset: int, *, opening: bool) -> _Header | None:
    """The keyword in a match, unless the rest of its line shows it to be a name."""
    indent, word, second, colon, alone = match.groups()
    start, end = match.start(2) + offset, match.end() + offset
    if second and (section := _KEYWORDS.get(f"{word} {second}".lower())):
        level = section == "lazy" and re.match(r" +[123] *\r?\n", text[end : end + 20])
        end += level.end() - 1 if level else 0
        return _Header(section, f"{word} {second}", len(indent), start, end, True)
    if not (section := _KEYWORDS.get(word.lower())):
        return None
    if second:
        end, colon, alone = start + len(word), None, None
    if not opening and alone is None:
        line = text[end : end + 200].partition("\n")[0].strip()
        if colon:
            # With more on its line, `bin:` names a row, but `Binary: x y` lists variables.
            if "." not in word and (section not in _LISTS or re.search("[-+<>=:]", line)):
                return None
        elif (
            _in_expression(text, start, end)
            or (line.startswith(("+", "-")) and section not in ("rows", "bounds"))
            or line.lower() == "free"
        ):
            return None
    return _Header(section, word, len(indent), start, end, False)


def _in_expression(text: str, start: int, end: int) -> bool:
    before, after = text[max(start - 200, 0) : start].rstrip(), text[end : end + 200].lstrip()
    return before.endswith(tuple("+-*[=")) or after.startswith(tuple("<>=*^≤≥"))


def _is_variable(
    header: _Header, current: _Header, first: _Header, text: str, lexer: Lexer
) -> bool:
    """Whether a keyword is a variable of the same name, as the file's layout tells."""
    if not lexer.is_variable(header.word) or text[header.end - 1] == ":":
        return False
    if _in_expression(text, header.start, header.end):
        return True
    if header.section == "rows":
        return current is not first
    if header.section in ("end", *_SENSES, *_UNSUPPORTED):
        return True
    if current.section not in _LISTS:
        return False
    if header.indent > current.indent:
        return True
    if lexer.writer == "PuLP" and header.word not in ("Generals", "Binaries", "SOS"):
        return True
    model = current if text[current.end : min(header.start, current.end + 200)].strip() else first
    content = text[model.end : model.end + 200].partition("\n")[2].lstrip("\n")
    if len(content) - len(content.lstrip()) > model.indent:
        return False
    cause = f"{header.word!r} may be the variable or a keyword; indent the variables, or rename it"
    raise _error(cause, text, header.start, lexer)


def _has_semicolons(text: str) -> bool:
    return text[-1000:].rstrip().endswith(";")


def _bad_start(text: str, lexer: Lexer) -> InputError:
    rest = text.lstrip()
    if not rest:
        return InputError("the file holds no model", lexer.source)
    if _has_semicolons(text):
        cause = "this looks like lp_solve's LP dialect, which is not read; convert it to MPS"
    else:
        cause = f"expected Minimize or Maximize, found {rest[:40].split()[0]!r}"
    return _error(cause, text, len(text) - len(rest), lexer)


def _error(cause: str, text: str, position: int, lexer: Lexer) -> InputError:
    return InputError(cause, lexer.source, text.count("\n", 0, position) + 1)
