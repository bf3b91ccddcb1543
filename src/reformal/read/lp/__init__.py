"""The reader of the LP format. docs/lp.md states what it reads and what it refuses."""

from __future__ import annotations

from reformal.deadline import Deadline
from reformal.errors import InputError
from reformal.model.model import Model
from reformal.read.lp.draft import Draft
from reformal.read.lp.lexer import Lexer
from reformal.read.lp.rows import read_objective, read_rows
from reformal.read.lp.sections import split_sections
from reformal.read.lp.sos import read_sets
from reformal.read.lp.text import strip_comments, writer_of
from reformal.read.lp.tokens import END
from reformal.read.lp.variables import read_bounds, read_types

SHORTEST_IN_BULK = 1 << 13  # characters; below this, NumPy's calls cost more than they save


def read_lp(text: str, source: str, deadline: Deadline) -> Model:
    """The model in an LP file's text, or `InputError`."""
    lexer = Lexer(source, writer_of(text), deadline)
    text = strip_comments(text, source, deadline)
    draft = Draft(lexer)
    for section, start, end in split_sections(text, lexer):
        if end - start > SHORTEST_IN_BULK:
            from reformal.read.lp.bulk import read_plain

            start = read_plain(draft, section, text, start, end)
        lexer.open(text, start, end)
        if section in ("minimize", "maximize"):
            read_objective(draft, maximize=section == "maximize")
        elif section in ("rows", "lazy"):
            read_rows(draft)
        elif section == "bounds":
            read_bounds(draft)
        elif section == "sos":
            read_sets(draft)
        elif section == "cuts":
            if next(lexer.tokens)[0] is not END:
                cause = "user cuts are refused, since a solver may apply them or not"
                advice = "move them to Subject To, or delete them"
                raise InputError(f"{cause}; {advice}", source, lexer.line)
        else:
            read_types(draft, section)
    return draft.finish()
