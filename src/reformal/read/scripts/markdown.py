"""The program in a Markdown answer, with each line where it is in the answer."""

from __future__ import annotations

import ast
import builtins
import re
import symtable
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from reformal.errors import InputError
from reformal.read.live.libraries import LIBRARIES

_MOST_BLOCKS = 1000
_FENCE = re.compile(r"[ \t>]*(?:(?:[-*+]|\d+[.)]) +)?(`{3,}|~{3,})[ \t{.]*([\w+-]*)[^`]*")
_TAG = re.compile(r"^[ \t]*<(/?)python>[ \t]*$", re.MULTILINE)
_PYTHON = {"python", "python3", "py", "py3", "ipython", *LIBRARIES}
_LIBRARY = re.compile(rf"^\s*(?:import|from)\s.*\b(?:{'|'.join(LIBRARIES)})\b", re.MULTILINE)
_SOLVES = sorted({name for library in LIBRARIES.values() for name in library.solves})
_SOLVE = re.compile(rf"^[^#\n]*\.(?:{'|'.join(_SOLVES)})\(", re.MULTILINE)
_CODE = re.compile(r"\w\.\w+\(|\+=")
_SHELL = re.compile(r"^(?:[!%$] ?)?(?:pip3?|conda) install .*|^%matplotlib.*", re.MULTILINE)


class _Block(NamedTuple):
    line: int  # of its first line of code
    code: str
    tagged: bool
    closed: bool


def read_answer(text: str, source: str, choice: int | None) -> tuple[str, int | None, list[str]]:
    """The code, the choice unless it chose among programs, and notes."""
    blocks = list(_blocks(text)) or list(_blocks(_TAG.sub(_as_fence, text)))
    if len(blocks) > _MOST_BLOCKS:
        raise InputError(f"the answer has more than {_MOST_BLOCKS:,} blocks of code", source)
    broken: list[tuple[_Block, InputError]] = []
    programs = _programs(_usable(blocks, source, broken))
    programs = [one for one in programs if _SOLVE.search(_joined(one))] or programs
    programs = list({_outline(_joined(one)): one for one in programs}.values())
    for block, error in broken:
        # Only an excerpt before a whole program can be done without.
        if not programs or any(one[0].line < block.line for one in programs):
            raise error
    if not programs:
        raise InputError("the answer has no block of Python code", source)
    if len(programs) > 1:
        if choice is None or choice > len(programs):
            lines = ", ".join(str(one[0].line) for one in programs)
            cause = f"the answer has several models, in programs from lines {lines}"
            raise InputError(f"{cause}; choose one by its turn, as in {source}:1", source)
        programs, choice = [programs[choice - 1]], None
    notes = []
    if left := [str(one.line) for one in blocks if one.tagged and one not in programs[0]]:
        notes.append(f"the code blocks at these lines were not run: {', '.join(left)}")
    solving = [one for one in programs[0] if _SOLVE.search(one.code)]
    after = [one for one in programs[0] if solving and one.line > solving[-1].line]
    if any(one.tagged or _CODE.search(one.code) for one in after):
        notes.append("code blocks that run after the solve are not part of the model")
    return _joined(programs[0]), choice, notes


def _outline(code: str) -> str:
    """Equal for code that differs only in comments and layout."""
    try:
        return ast.dump(ast.parse(code))
    except RecursionError:
        return code


def _as_fence(tag: re.Match[str]) -> str:
    return "```" if tag[1] else "```python"


def _blocks(text: str) -> Iterator[_Block]:
    """Those that are marked as Python, or not marked."""
    lines = enumerate(text.split("\n"), 1)
    for number, line in lines:
        if not (opening := _FENCE.fullmatch(line)):
            continue
        fence, language = opening[1], opening[2].lower()
        quotes = re.compile(r"(?:[ \t]*> ?){0,%d}" % line.partition(fence)[0].count(">"))  # noqa: UP031
        body, closed = [], False
        for _, inner in lines:
            inner = quotes.sub("", inner, count=1)
            if closed := inner.strip().startswith(fence) and not inner.strip().strip(fence[0]):
                break
            body.append(inner)
        code = _SHELL.sub("", textwrap.dedent("\n".join(body)))
        if code.strip() and (not language or language in _PYTHON):
            yield _Block(number + 1, code, bool(language), closed)


def _usable(
    blocks: list[_Block], source: str, broken: list[tuple[_Block, InputError]]
) -> Iterator[_Block]:
    """Unmarked blocks are often output or mathematics."""
    solved = False
    for block in blocks:
        try:
            tree = ast.parse(block.code)
            compile(block.code, source, "exec", dont_inherit=True)
        except (SyntaxError, ValueError, RecursionError) as error:
            is_code = block.tagged or _CODE.search(block.code)
            if _LIBRARY.search(block.code) or (is_code and not solved):
                line = block.line + (getattr(error, "lineno", None) or 1) - 1
                cause = f"SyntaxError: {getattr(error, 'msg', error)}"
                broken.append((block, InputError(cause, source, line)))
            continue
        solved = solved or bool(_SOLVE.search(block.code))
        if not block.closed and not solved:
            raise InputError("the code block is cut off before any solve", source, block.line)
        doing = ast.Call | ast.Import | ast.ImportFrom | ast.Assign | ast.AugAssign
        if block.tagged or any(isinstance(node, doing) for node in ast.walk(tree)):
            yield block


def _programs(blocks: Iterator[_Block]) -> list[list[_Block]]:
    """Blocks run one after the other, until one starts afresh with its own import."""
    programs: list[list[_Block]] = []
    for block in blocks:
        if programs and not (_LIBRARY.search(block.code) and _stands_alone(block, programs[-1])):
            programs[-1].append(block)
        else:
            programs.append([block])
    return [one for one in programs if _LIBRARY.search(_joined(one))] or programs


def _stands_alone(block: _Block, earlier: list[_Block]) -> bool:
    before = _joined(earlier)
    bound, free = _names(before)
    if _names(block.code)[1] & bound:
        return False
    return bool(_LIBRARY.search(before) or free)


def _names(code: str) -> tuple[set[str], set[str]]:
    """The global names that the code binds, and those that it only reads."""
    tables = [symtable.symtable(code, "", "exec")]
    bound = {s.get_name() for s in tables[0].get_symbols() if s.is_assigned() or s.is_imported()}
    for table in tables:
        tables += table.get_children()
    read = {s.get_name() for table in tables for s in table.get_symbols() if s.is_global()}
    return bound, read - bound - set(dir(builtins))


def _joined(blocks: list[_Block]) -> str:
    lines: list[str] = []
    for block in blocks:
        lines += [""] * (block.line - 1 - len(lines)) + block.code.split("\n")
    return "\n".join(lines) + "\n"
