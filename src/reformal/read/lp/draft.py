"""What has been read so far, in lists, and its conversion to a model."""

from __future__ import annotations

from array import array
from collections.abc import Collection
from itertools import chain

import numpy as np
from gmpy2 import mpq

from reformal.model.arrays import Bools, Indices
from reformal.model.model import Model, Objective, Rows, Variables
from reformal.model.numbers import Numbers
from reformal.model.special import Sos
from reformal.read.assemble import Linear, Quadratic, build_guard, coefficients, settle_limits
from reformal.read.lp.lexer import Lexer
from reformal.read.lp.table import PLUS_INFINITY, ZERO
from reformal.read.words import Memo


class Draft:
    """Numbers are indices into the lexer's table."""

    def __init__(self, lexer: Lexer) -> None:
        self.lexer = lexer
        self.maximize = False
        self.constant = mpq(0)
        self.objective_line = 0
        # The terms of the objective, then of each row; `ends` marks where each of these stops.
        self.columns: list[int] = []
        self.values: list[int] = []
        self.ends: list[int] = []
        self.blocks: list[Linear] = []  # the terms read in bulk; a row is a place in `ends`
        self.memo: Memo | None = None  # of the names met in bulk
        self.products: list[tuple[int, int, int, int]] = []  # place in `ends`, variables, value
        self.sum_line = 0  # where the last sum ended
        self.row_names: list[str] = []
        self.row_lower: list[int] = []
        self.row_upper: list[int] = []
        self.row_lines: list[int] = []
        self.guards: list[tuple[int, int, mpq]] = []  # row, variable, value
        self.sets: list[Sos] = []
        self.lower, self.upper, self.lines = array("q"), array("q"), array("q")
        self.integers: list[int] = []
        self.binaries: set[int] = set()
        self.semis: set[int] = set()
        self.first_on_right: dict[int, list[int]] = {}  # variables, to their lines on the right

    def add_variables(self) -> None:
        """Give default bounds to the variables that the lexer has met since the last call."""
        if count := len(self.lexer.names) - len(self.lines):
            self.lower += array("q", [ZERO]) * count
            self.upper += array("q", [PLUS_INFINITY]) * count
            self.lines += array("q", [0]) * count

    def variable_arrays(self) -> list[Indices]:
        """Views of `lower`, `upper` and `lines`. No variable can be added while one is held."""
        self.add_variables()
        return [np.frombuffer(one, np.int64) for one in (self.lower, self.upper, self.lines)]

    def finish(self) -> Model:
        lexer = self.lexer
        source, notes, names, check = lexer.source, lexer.notes, lexer.names, lexer.deadline.check
        lexer.close()
        self.memo = None
        lows, highs, variable_lines = self.variable_arrays()
        table = lexer.numbers.finish()
        width, height = len(names), len(self.row_names)
        check()
        low, high = table[lows], table[highs]
        if np.count_nonzero(low.floats[high.floats < 0] == 0):
            notes.append(
                "a negative upper bound leaves the lower bound at 0, so no value meets both"
            )
        integer, semi = _mask(width, self.integers), _mask(width, self.semis)
        variables = Variables(names, low, high, integer, semi, variable_lines)
        check()
        lower, upper = table[_array(self.row_lower)], table[_array(self.row_upper)]
        lines = _array(self.row_lines)
        if lexer.numbers.has_huge:
            settle_limits(low, high, names, variables.lines, source, notes)
            settle_limits(lower, upper, self.row_names, lines, source, notes)
        guards = {}
        for row, variable, value in self.guards:
            check()
            guards[row] = build_guard(variables, variable, value, source, self.row_lines[row])
        matrix, costs, products = coefficients((height, width), *self._terms(table))
        rows = Rows(self.row_names, lower, upper, matrix, lines, guards)
        objective = Objective(self.maximize, costs, self.constant, self.objective_line)
        return Model(source, variables, rows, objective, products, self.sets, notes)

    def _terms(self, table: Numbers) -> tuple[Linear, Quadratic | None]:
        check = self.lexer.deadline.check
        rows = np.arange(-1, len(self.row_names))
        rows[0] = len(self.row_names)
        ends = _array([0, *self.ends])
        check()
        columns = _array(self.columns)
        self.columns.clear()
        check()
        values = table[_array(self.values)]
        self.values.clear()
        check()
        linear = Linear(rows.repeat(ends[1:] - ends[:-1]), columns, values)
        if self.blocks:
            parts = [*(one._replace(rows=rows[one.rows]) for one in self.blocks), linear]
            self.blocks.clear()
            owners, variables, numbers = zip(*parts, strict=True)
            linear = Linear(
                np.concatenate(owners), np.concatenate(variables), Numbers.join(numbers)
            )
        if self.first_on_right:
            self._check_right_sides(linear.variables)
        if not self.products:
            return linear, None
        places, first, second, factors = (
            _array(list(chain.from_iterable(self.products))).reshape(-1, 4).T
        )
        check()
        return linear, Quadratic(rows[places], first, second, table[factors])

    def _check_right_sides(self, columns: Indices) -> None:
        """A word after a row's number is more often a unit or a keyword than a new variable."""
        uses = np.bincount(columns, minlength=len(self.lines))
        for variable, lines in self.first_on_right.items():
            if uses[variable] == len(lines) and not self.lines[variable]:
                cause = f"{self.lexer.names[variable]!r} appears only on the right of rows"
                raise self.lexer.error(
                    f"{cause}; if it is a variable, move it to the left", lines[0]
                )


def _array(values: Collection[int]) -> Indices:
    return np.fromiter(values, np.intp, len(values))


def _mask(count: int, indices: Collection[int]) -> Bools:
    mask = np.zeros(count, np.bool_)
    if indices:
        mask[_array(indices)] = True
    return mask
