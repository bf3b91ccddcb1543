"""HiGHS proposes bases and integer points for large programs; they are then solved exactly."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import chain

import highspy
import numpy as np
from gmpy2 import mpq
from numpy.typing import NDArray

from reformal.certificate.implication import Box, applies
from reformal.deadline import Deadline, OutOfTime
from reformal.model import linear_algebra
from reformal.model.arrays import Floats
from reformal.model.numbers import approximate
from reformal.model.system import ONE, ZERO, Domain, Form, Limit, Point, Row, System, Terms, nearest
from reformal.prove.relaxation import Relaxed, Stuck

_Status = highspy.HighsModelStatus
_Basis = highspy.HighsBasisStatus
_REFINEMENTS = 6
_INSTANT = 20_000  # nonzeros of a linear program that HiGHS can be left to finish


class _Program:
    """Linear rows in HiGHS, each divided by its largest coefficient."""

    def __init__(self, rows: Sequence[Terms], goal: Terms, size: int, deadline: Deadline) -> None:
        self.deadline = deadline
        self.highs = highspy.Highs()  # type: ignore[no-untyped-call]
        self.highs.setOptionValue("output_flag", False)
        self.highs.setOptionValue("small_matrix_value", 1e-12)
        lengths = np.fromiter(map(len, rows), np.int32, len(rows))
        columns = np.fromiter(chain.from_iterable(rows), np.int32)
        values = np.empty(len(columns))
        filled = 0
        for row in rows:
            deadline.check()
            values[filled : (filled := filled + len(row))] = list(map(approximate, row.values()))
        owners = np.arange(len(rows)).repeat(lengths)
        self.scales = np.where(lengths, 0.0, 1.0)
        np.maximum.at(self.scales, owners, np.abs(values))
        values /= self.scales[owners]
        self.entries = owners, columns, values
        self.costs = np.zeros(size)
        self.costs[list(goal)] = list(map(approximate, goal.values()))
        self.costs /= -np.abs(self.costs).max(initial=0) or 1
        free, starts = np.full(max(size, len(rows)), math.inf), lengths.cumsum() - lengths
        self.highs.addVars(size, -free[:size], free[:size])
        self.highs.addRows(
            len(rows),
            -free[: len(rows)],
            free[: len(rows)],
            len(columns),
            starts.astype(np.int32),
            columns,
            values,
        )
        self.set_costs(self.costs)
        self.nonzeros = len(columns)

    def set_costs(self, costs: Floats) -> None:
        self.highs.changeColsCost(len(costs), np.arange(len(costs), dtype=np.int32), costs)

    def set_limits(self, limits: Sequence[tuple[Limit, Limit]]) -> None:
        """Those of the columns, then those of the rows."""
        lower = np.array([-math.inf if low is None else approximate(low) for low, _ in limits])
        upper = np.array([math.inf if high is None else approximate(high) for _, high in limits])
        size, height = len(self.costs), len(self.scales)
        indices = np.arange(max(size, height), dtype=np.int32)
        self.highs.changeColsBounds(size, indices[:size], lower[:size], upper[:size])
        with np.errstate(over="ignore"):
            lower, upper = lower[size:] / self.scales, upper[size:] / self.scales
        self.highs.changeRowsBounds(height, indices[:height], lower, upper)  # type: ignore[attr-defined]
        self.limited = np.isfinite(lower), np.isfinite(upper)

    def run(self, *, instant: bool) -> _Status:
        self.highs.setOptionValue("time_limit", self.highs.getRunTime() + self.deadline.left())
        if instant:
            self.highs.run()
        else:
            self.highs.HandleUserInterrupt = True
            self.deadline.wait_for(self.highs.run, self.highs.cancelSolve)
        status = self.highs.getModelStatus()
        if status == _Status.kTimeLimit:
            raise OutOfTime
        return status


class HighsRelaxation:
    error = 1e-6

    def __init__(
        self, system: System, rows: Sequence[int], goal: Terms, deadline: Deadline
    ) -> None:
        self.system, self.rows, self.goal, self.deadline = system, rows, goal, deadline
        # The goal is a row too, so that an unbounded program can be held at a good value.
        self.terms = [*(system.rows[index].terms for index in rows), goal]
        self.size = len(system.domains)
        self.program = _Program(self.terms, goal, self.size, deadline)
        self.limits: list[tuple[Limit, Limit]] = []
        self.feasible = True

    def solve(self, box: Box, enough: mpq) -> Relaxed | None:
        system, program = self.system, self.program
        self.limits = [box.get(j) or limits for j, limits in enumerate(system.box)]
        for row in map(system.rows.__getitem__, self.rows):
            self.limits.append(
                (row.lower, row.upper) if applies(system, box, row) else (None, None)
            )
        self.limits.append((None, None))
        program.set_costs(program.costs)
        status = self._run(self.limits)
        unbounded = status in (_Status.kUnbounded, _Status.kUnboundedOrInfeasible)
        if unbounded:
            self.limits[-1] = (enough, None)
            program.set_costs(-program.costs)
            status = self._run(self.limits)
        self.feasible = status == _Status.kOptimal
        if status == _Status.kInfeasible:
            return None
        if not self.feasible:
            raise Stuck
        values = program.highs.getSolution().col_value
        worth = sum(approximate(cost) * values[j] for j, cost in self.goal.items())
        return Relaxed(mpq(worth), dict(enumerate(values)), unbounded)

    def _run(self, limits: Sequence[tuple[Limit, Limit]]) -> _Status:
        self.program.set_limits(limits)
        return self.program.run(instant=self.program.nonzeros < _INSTANT)

    def _basis(self) -> list[_Basis]:
        basis = self.program.highs.getBasis()
        if not basis.valid:
            raise Stuck
        return [*basis.col_status, *basis.row_status]

    def multipliers(self) -> Terms:
        if not self.feasible:
            return self._contradiction()
        basis = self._basis()
        columns: dict[int, dict[int, mpq]] = {
            j: {} for j in range(self.size) if basis[j] == _Basis.kBasic
        }
        for index, terms, status in zip(self.rows, self.terms, basis[self.size :], strict=False):
            if status != _Basis.kBasic:
                for variable in terms.keys() & columns.keys():
                    columns[variable][index] = terms[variable]
        equations = [(column, self.goal.get(j, ZERO)) for j, column in columns.items()]
        solution, _ = linear_algebra.solve(equations, self.deadline)
        return {index: value for index, value in solution.items() if value}

    def _contradiction(self) -> Terms:
        """The multipliers that bound from below how far the rows must be violated."""
        excess, origins, rows = self.size, list[int](), []
        for index, terms, (lower, upper) in zip(
            self.rows, self.terms, self.limits[self.size :], strict=False
        ):
            if lower is not None:
                rows.append(Row({**terms, excess: ONE}, lower, None))
            if upper is not None:
                rows.append(Row({**terms, excess: -ONE}, None, upper))
            origins += [index] * (len(rows) - len(origins))
        domains = [Domain(j, *limits) for j, limits in enumerate(self.limits[: self.size])]
        elastic = System([*domains, Domain(excess, ZERO)], rows, (), Form({}))
        relaxation = HighsRelaxation(elastic, range(len(rows)), {excess: -ONE}, self.deadline)
        if relaxation.solve({}, ZERO) is None:
            raise Stuck
        total: dict[int, mpq] = {}
        for place, value in relaxation.multipliers().items():
            total[origins[place]] = total.get(origins[place], ZERO) + value
        return {index: value for index, value in total.items() if value}

    def point(self) -> Point:
        """Solve the basis exactly. While that is infeasible, magnify the error and solve again."""
        for _ in range(_REFINEMENTS):
            point = self._vertex()
            values = [*point, *(Form(terms).value(point) for terms in self.terms)]
            pairs = list(zip(values, self.limits, strict=True))
            error = max(abs(nearest(value, *limits) - value) for value, limits in pairs)
            if not error:
                return point
            shifted = [
                (_magnified(lower, value, error), _magnified(upper, value, error))
                for value, (lower, upper) in pairs
            ]
            self.program.set_costs(self.program.costs * 0)
            if self._run(shifted) != _Status.kOptimal:
                break
        raise Stuck

    def _vertex(self) -> Point:
        fixed: list[Limit] = []
        for status, (lower, upper) in zip(self._basis(), self.limits, strict=True):
            chosen = upper if status == _Basis.kUpper else lower
            fixed.append(None if status == _Basis.kBasic else nearest(chosen or ZERO, lower, upper))
        point = [value or ZERO for value in fixed[: self.size]]
        equations = [
            ({j: c for j, c in terms.items() if fixed[j] is None}, side - Form(terms).value(point))
            for terms, side in zip(self.terms, fixed[self.size :], strict=True)
            if side is not None
        ]
        for variable, value in linear_algebra.solve(equations, self.deadline)[0].items():
            point[variable] = value
        return point


def _magnified(limit: Limit, value: mpq, error: mpq) -> Limit:
    if limit is None:
        return None
    return nearest((limit - value) / error, mpq(-(10**9)), mpq(10**9))


def integer_point(
    system: System, goal: Terms, deadline: Deadline, *, first: bool
) -> list[float] | None:
    """A good point, or the first found, of a system of linear rows and integers."""
    program = _Program([row.terms for row in system.rows], goal, len(system.domains), deadline)
    program.set_limits(limits := [*system.box, *((row.lower, row.upper) for row in system.rows)])
    highs = program.highs
    integers = np.array([domain.variable for domain in system.domains if domain.integer], np.int32)
    if first and (rounded := _rounded(program, integers, limits)):
        return rounded
    highs.changeColsIntegrality(len(integers), integers, np.ones(len(integers), np.uint8))
    highs.setOptionValue("mip_rel_gap", 0.0)
    if first:
        highs.setOptionValue("mip_max_improving_sols", 1)
    if program.run(instant=False) in (_Status.kUnbounded, _Status.kUnboundedOrInfeasible):
        program.set_costs(program.costs * 0)
        program.run(instant=False)
    solution = highs.getSolution()
    return list(solution.col_value) if solution.value_valid else None


def _rounded(
    program: _Program, integers: NDArray[np.int32], limits: Sequence[tuple[Limit, Limit]]
) -> list[float] | None:
    """Round the relaxation away from the rows, and solve for the rest. It spares HiGHS's set-up."""
    highs, instant = program.highs, program.nonzeros < _INSTANT
    if program.run(instant=instant) != _Status.kOptimal:
        return None
    (rows, columns, values), (below, above) = program.entries, program.limited
    pull = np.sign(values) * (below.astype(int) - above)[rows]
    upwards = np.sign(np.bincount(columns, pull, len(program.costs)))
    # Less than a half, so that what is an integer already stays.
    whole = np.round(np.array(highs.getSolution().col_value) + upwards * (0.5 - 1e-9))[integers]
    highs.changeColsBounds(len(integers), integers, whole, whole)
    if program.run(instant=instant) == _Status.kOptimal:
        return list(highs.getSolution().col_value)
    program.set_limits(limits)
    highs.clearSolver()
    return None
