"""Cut a file into section headers and runs of records, a block at a time."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from reformal.deadline import Deadline
from reformal.model.arrays import Indices
from reformal.read.mps.records import Block, Fault, Records, quote
from reformal.read.words import Words

BLOCK = 1 << 19  # characters; a block's arrays then stay in the processor's cache
LONGEST_LINE = 1 << 20

_BARE = {"ROWS", "COLUMNS", "RHS", "RANGES", "BOUNDS", "SOS", "INDICATORS", "ENDATA"}
_BARE |= {"QUADOBJ", "QMATRIX"}
_WITH_ARGUMENT = {"NAME", "OBJSENSE", "OBJNAME", "LAZYCONS", "QSECTION", "QCMATRIX"}
_SYNONYMS = {"OBJSENS": "OBJSENSE", "SETS": "SOS"}
_UNSUPPORTED = {
    "USERCUTS": "user cuts, which some solvers enforce and some do not; move them to ROWS",
    "GENCONS": "general constraints",
    "PWLOBJ": "a piecewise-linear objective",
    "PWL": "piecewise-linear constraints",
    "PWLNAM": "piecewise-linear constraints",
    "PWLCON": "piecewise-linear constraints",
    "SCENARIOS": "several scenarios",
    "CSECTION": "a cone",
    "CONES": "cones",
    "REFROW": "a row of SOS weights",
    "DELAYEDROWS": "delayed rows",
    "MODELCUTS": "model cuts",
}
_KEYWORDS = {*_BARE, *_WITH_ARGUMENT, *_SYNONYMS, *_UNSUPPORTED}

_COMMENT = re.compile(r"\n(?:\*|```).*")


class Header(NamedTuple):
    keyword: str
    arguments: list[str]
    line: int


def scan(text: str, notes: list[str], deadline: Deadline) -> Iterator[Header | Records]:
    """Everything up to ENDATA. What follows is checked, and ENDATA itself comes last."""
    section = ""
    end = None
    for records, unindented in _blocks(text, notes, deadline):
        words, firsts, counts = records.block.words, records.firsts, records.counts
        done = 0
        for index in unindented.tolist():
            keyword, *arguments = words.run(firsts.item(index), counts.item(index))
            keyword = keyword.upper()
            if keyword not in _KEYWORDS:
                continue
            if arguments and keyword == section and keyword in ("RHS", "RANGES"):
                continue  # an unindented record whose vector is named after its section
            line = records.lines.item(index)
            if end:
                raise Fault(f"{keyword} follows ENDATA, where solvers would ignore it", line)
            if index > done:
                yield records.only(slice(done, index))
            done = index + 1
            header = _header(keyword, arguments, line)
            section = header.keyword
            if section == "ENDATA":
                end = header
            else:
                deadline.check()
                yield header
        if done < len(firsts):
            if end:
                notes.append("the text after ENDATA is ignored")
            else:
                yield records.only(slice(done, None))
    if not end:
        cause = "the file ends without ENDATA; it may be cut short" if section else "no MPS model"
        raise Fault(cause, text.count("\n", 0, -1) + 1)
    yield end


def _header(keyword: str, arguments: list[str], line: int) -> Header:
    if keyword in _UNSUPPORTED:
        raise Fault(f"{keyword} is not supported: it holds {_UNSUPPORTED[keyword]}", line)
    keyword = _SYNONYMS.get(keyword, keyword)
    if arguments and keyword in _BARE and arguments[0][0] != "$":
        raise Fault(f"unexpected {quote(arguments[0])} after {keyword}", line)
    return Header(keyword, arguments, line)


def _blocks(text: str, notes: list[str], deadline: Deadline) -> Iterator[tuple[Records, Indices]]:
    """The lines that hold words, and which of them start in the first column."""
    start = lines_before = 0
    while start < len(text):
        deadline.check()
        end = text.find("\n", start + BLOCK)
        if end < 0:
            end = len(text)
        if end - start > BLOCK + LONGEST_LINE:
            line = lines_before + text.count("\n", start, end) + 1
            raise Fault(f"the line is longer than {LONGEST_LINE} characters", line)
        part = f"\n{text[start:end]}\n"
        if "*" in part or "`" in part:
            part = _COMMENT.sub("\n", part)
        if not part.isascii():
            part = re.sub(r"[^\S\n]", " ", part)  # the bytes must show every gap that split() sees
        words = Words(part)
        firsts = words.line_starts
        counts = firsts[1:] - firsts[:-1]
        filled = counts.nonzero()[0]
        commented = "$" in part and re.search(r"\s\$", part) is not None
        block = Block(words, lines_before, commented, notes)
        records = Records(block, firsts[filled], counts[filled], filled + (lines_before + 1))
        yield records, words.unindented[filled].nonzero()[0]
        start, lines_before = end + 1, lines_before + len(counts)
