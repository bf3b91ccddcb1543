"""The order of sections, the small ones before ROWS, and the model that they all make."""

from __future__ import annotations

import re
from collections.abc import Callable

from gmpy2 import mpq

from reformal.deadline import Deadline
from reformal.model.model import Model, Objective, Rows
from reformal.model.numbers import Numbers
from reformal.read.assemble import Quadratic, coefficients, settle_limits
from reformal.read.mps.bounds import Bounds
from reformal.read.mps.columns import DECLARED_COLUMN, ColumnTable
from reformal.read.mps.discrete import Indicators, OrderedSets
from reformal.read.mps.quadratic import QuadraticTerms
from reformal.read.mps.records import DIFFER, Fault, Records, quote
from reformal.read.mps.rows import RowTable
from reformal.read.mps.scan import Header, scan
from reformal.read.mps.sides import Vector, row_limits

_MAXIMIZES = {
    stem + ending: stem == "MAX"
    for stem in ("MIN", "MAX")
    for ending in ("", "IMIZE", "IMISE", "IMUM")
}
_BEFORE_COLUMNS = {"NAME", "OBJNAME", "ROWS", "LAZYCONS", "COLUMNS"}
_REPEATABLE = {"LAZYCONS", "QSECTION", "QCMATRIX", "SOS", "INDICATORS"}
_SETTINGS = "OBJSENSE", "OBJNAME"
_PULP_MAXIMIZES = re.compile(r"^[ \t]*\*[ \t]*SENSE:[ \t]*MAX", re.IGNORECASE | re.MULTILINE)


# Earlier versions keep the costs' signs, and write every exponent with a sign and two digits.
_PULP_4_NUMBER = re.compile(r"\.[0-9]{12}e(?:[0-9]+|-[0-9])\s")


def read_free(text: str, source: str, deadline: Deadline) -> Model:
    reader = _Reader()
    add: Callable[[Records], None] = _refuse_stray
    for item in scan(text, reader.notes, deadline):
        if isinstance(item, Header):
            add = reader.open(item, deadline)
        else:
            add(item.without_comments(reader.is_comment))
    return reader.model(text, source, deadline)


def _refuse_stray(records: Records) -> None:
    words, line = next(records.each())
    cause = "expected an MPS section such as NAME or ROWS at the very start of the line"
    raise Fault(f"{cause}, found {quote(' '.join(words))}", line)


class _Reader:
    def __init__(self) -> None:
        self.notes: list[str] = []
        self._section = ""
        self._opened: dict[str, int] = {}
        self._settings: dict[str, tuple[str, int]] = {}
        self._rows = RowTable()
        self._columns = ColumnTable(self._rows)
        self._sides, self._ranges = Vector("RHS", self._rows), Vector("RANGES", self._rows)
        self._bounds = Bounds(self._columns)
        self._quadratic = QuadraticTerms(self._rows, self._columns)
        self._sos = OrderedSets(self._columns)
        self._indicators = Indicators(self._rows, self._columns)

    def is_comment(self, word: str) -> bool:
        """Most solvers let a name start with `$`, so a declared name is not a comment."""
        if word[0] != "$" or "COLUMNS" not in self._opened:
            return word[0] == "$"
        if word in self._rows.known.index:
            return False
        return self._section == "COLUMNS" or word not in self._columns.known.index

    def open(self, header: Header, deadline: Deadline) -> Callable[[Records], None]:
        """Start a section, and return what takes its records."""
        self._check_order(header)
        if self._section == "COLUMNS":
            self._columns.close(deadline)
        self._section = header.keyword
        self._opened[header.keyword] = header.line
        match header.keyword:
            case "NAME" | "ENDATA":
                return _refuse_stray
            case "ROWS":
                return self._rows.add
            case "COLUMNS":
                self._rows.close(self._settings.get("OBJNAME"), self.notes, deadline)
                return self._add_columns
            case "RHS":
                return self._sides.add
            case "BOUNDS":
                return self._bounds.add
            case "RANGES":
                return self._ranges.add
            case "OBJSENSE" | "OBJNAME":
                self._set(header.arguments, header.line)
                return self._add_setting
            case "LAZYCONS":
                if header.arguments not in ([], ["1"], ["2"], ["3"]):  # Gurobi's laziness
                    raise Fault("only a level from 1 to 3 may follow LAZYCONS", header.line)
                return self._rows.add_lazy
            case "SOS":
                return self._sos.add
            case "INDICATORS":
                return self._indicators.add
            case _:
                self._quadratic.open(header)
                return self._quadratic.add

    def _check_order(self, header: Header) -> None:
        keyword, _, line = header
        if self._section in _SETTINGS and self._section not in self._settings:
            raise Fault(f"{self._section} has no value", self._opened[self._section])
        if keyword in self._opened and keyword not in _REPEATABLE:
            raise Fault(f"a second {keyword} section", line)
        if "COLUMNS" in self._opened:
            if keyword in _BEFORE_COLUMNS:
                raise Fault(f"{keyword} must come before COLUMNS", line)
        elif keyword == "COLUMNS" and "ROWS" not in self._opened:
            raise Fault("ROWS must come before COLUMNS", line)
        elif keyword not in _BEFORE_COLUMNS and keyword != "OBJSENSE":
            raise Fault(f"COLUMNS must come before {keyword}", line)

    def _add_columns(self, records: Records) -> None:
        records = self._sos.take_markers(records)
        if len(records.firsts):
            self._columns.add(records)

    def _add_setting(self, records: Records) -> None:
        for words, line in records.each():
            self._set(words, line)

    def _set(self, words: list[str], line: int) -> None:
        for word in words:
            if self._section in self._settings:
                raise Fault(f"unexpected {quote(word)} after the value of {self._section}", line)
            if self._section == "OBJSENSE" and word.upper() not in _MAXIMIZES:
                raise Fault(f"OBJSENSE must be MIN or MAX, not {quote(word)}", line)
            self._settings[self._section] = word, line

    def _objective(self, text: str, costs: Numbers, constant: mpq) -> Objective:
        written = Objective(False, costs, constant, self._rows.objective_line)
        if "OBJSENSE" in self._settings:
            return written._replace(maximize=_MAXIMIZES[self._settings["OBJSENSE"][0].upper()])
        end = 0
        for _ in range(self._opened["ROWS"] - 1):
            end = text.find("\n", end) + 1
        if not _PULP_MAXIMIZES.search(text, 0, end):
            return written
        if _PULP_4_NUMBER.search(text):
            self.notes.append("maximised, with the costs that PuLP 4 negated turned back")
            return Objective(True, -costs, -constant, written.line)
        self.notes.append(
            "maximised, as PuLP's *SENSE comment says; solvers ignore the comment and minimise"
        )
        return written._replace(maximize=True)

    def model(self, text: str, source: str, deadline: Deadline) -> Model:
        table, notes = self._rows, self.notes
        variables = self._bounds.variables(notes)
        deadline.check()
        quadratic = self._quadratic.terms(notes, deadline)
        sets = self._sos.sets(source, deadline)
        if self._bounds.undeclared:
            self._check_used(quadratic, {member for sos in sets for member in sos.members})
        lower, upper, constant = row_limits(table, self._sides, self._ranges, notes, deadline)
        deadline.check()
        linear = self._columns.terms()
        deadline.check()
        shape = len(table.names), len(variables.names)
        matrix, costs, products = coefficients(shape, linear, quadratic)
        deadline.check()
        settle_limits(lower, upper, table.names, table.lines, source, notes)
        settle_limits(
            variables.lower, variables.upper, variables.names, variables.lines, source, notes
        )
        guards = self._indicators.guards(variables, source, deadline)
        rows = Rows(table.names, lower, upper, matrix, table.lines, guards)
        objective = self._objective(text, costs, constant)
        return Model(source, variables, rows, objective, products, sets, list(dict.fromkeys(notes)))

    def _check_used(self, quadratic: Quadratic | None, used: set[int]) -> None:
        """A column that only BOUNDS mentions is more likely a misspelling than a variable."""
        if quadratic:
            used.update(quadratic.first.tolist(), quadratic.second.tolist())
        for column, line in self._bounds.undeclared.items():
            if column not in used:
                name = quote(self._columns.names[column])
                raise Fault(f"{name} is not {DECLARED_COLUMN}; {DIFFER}", line)
