"""linopy. The keys for lines are the names of families, and the model for the objective.

Its scaling factors change only what a solver is sent, so they are not read.
"""

from __future__ import annotations

import re
from itertools import compress
from typing import Any

import numpy as np

from .description import CONSTANT, OBJECTIVE, Description, Lines, Refusal, line_of
from .labels import grid_names

_ABSENT = -1  # the label of a masked variable or row, and the variable of a padding term
_FOREIGN = "uses a variable that is not in the model"
_MADE_UP = re.compile(r"var\d+$|pwl\d+_")


def describe(model: Any, lines: Lines) -> Description:
    reader = _Reader(model, lines)
    for name, family in model.variables.items():
        reader.add_variables(name, family)
    for name, family in model.constraints.items():
        reader.add_rows(name, family)
    reader.add_objective(model.objective)
    return reader.description


def _names(family: str, labels: Any) -> list[str]:
    """The names of those entries that are not masked."""
    names = grid_names(family, [labels.get_index(axis).tolist() for axis in labels.dims])
    present = labels.values.ravel() != _ABSENT
    return names if present.all() else list(compress(names, present.tolist()))


def _aligned(field: Any, labels: Any, *inner: str) -> Any:
    """The field's values, with the axes of the labels first."""
    if field.dims != (*labels.dims, *inner):
        field = field.broadcast_like(labels).transpose(*labels.dims, *inner)
    return field.values


class _Reader:
    def __init__(self, model: Any, lines: Lines) -> None:
        self.model, self.lines = model, lines
        self.description = Description("linopy")
        self.column_of_label = np.full(model._xCounter, _ABSENT, np.intc)

    def columns(self, labels: Any, user: str, line: int) -> Any:
        if ((labels >= 0) & (labels < len(self.column_of_label))).all():
            columns = self.column_of_label[labels]
            if (columns != _ABSENT).all():
                return columns
        raise Refusal(f"{user} {_FOREIGN}", line)

    def add_variables(self, name: str, family: Any) -> None:
        labels, attributes = family.labels, family.attrs
        present = labels.values != _ABSENT
        lower, upper = (_aligned(side, labels)[present] for side in (family.lower, family.upper))
        if attributes.get("binary"):
            lower, upper = np.maximum(lower, 0), np.minimum(upper, 1)
        count, line = len(lower), line_of(self.lines, "variable", name)
        first = self.description.add_variables(
            _names("" if _MADE_UP.match(str(name)) else str(name), labels),
            lower,
            upper,
            np.full(count, bool(attributes.get("binary") or attributes.get("integer"))),
            np.full(count, bool(attributes.get("semi_continuous"))),
            [line] * count if line else (),
        )
        self.column_of_label[labels.values[present]] = np.arange(first, first + count)
        if "sos_type" in attributes:
            self.add_sets(name, labels, int(attributes["sos_type"]), attributes["sos_dim"])

    def add_sets(self, name: str, labels: Any, width: int, axis: str) -> None:
        line = line_of(self.lines, "sos", name)
        index = labels.get_index(axis)
        ordered = index.is_monotonic_increasing or index.is_monotonic_decreasing
        if width == 2 and index.dtype.kind in "iuf" and not ordered:
            # Versions of linopy differ: by coordinate, or by position.
            raise Refusal(f"the SOS2 on {name} has unsorted coordinates, so no clear order", line)
        for members in labels.transpose(..., axis).values.reshape(-1, len(index) or 1):
            columns = self.column_of_label[members[members != _ABSENT]]
            self.description.add_special(name, f"sos{width}", columns, range(len(columns)), line)

    def add_rows(self, name: str, family: Any) -> None:
        guarded = getattr(family, "is_indicator", False)
        if guarded:
            family = family.mutable()
        labels, line = family.labels, line_of(self.lines, "row", name)
        present = labels.values != _ABSENT
        names = _names(str(name), labels)
        signs, sides = (_aligned(field, labels)[present] for field in (family.sign, family.rhs))
        at_most, at_least = signs == "<=", signs == ">="
        if not (at_most | at_least | (signs == "=")).all():
            raise Refusal(f"{name} has a sign other than <=, >= and =", line)
        lower, upper = np.where(at_most, -np.inf, sides), np.where(at_least, np.inf, sides)

        if hasattr(family, "active_positions"):  # frozen: its dense form may be huge
            known = self.model.variables.label_index
            try:
                matrix = family.to_matrix_with_rhs(known)[0]
            except ValueError as error:
                raise Refusal(f"{name} {_FOREIGN}", line) from error
            counts, variables = np.diff(matrix.indptr), known.vlabels[matrix.indices]
            values, kept = matrix.data, np.ones(len(names), bool)
        else:
            variables, values = (_aligned(x, labels, "_term") for x in (family.vars, family.coeffs))
            real = (variables != _ABSENT) & (values != 0) & present[..., None]
            counts, variables, values = real.sum(axis=-1)[present], variables[real], values[real]
            kept = counts > 0
        if not kept.all():
            if ((lower > 0) | (upper < 0))[~kept].any():
                note = f"rows of {name} without variables cannot hold; linopy leaves them out"
                self.description.notes.append(note)
            names = list(compress(names, kept.tolist()))
            lower, upper, counts = lower[kept], upper[kept], counts[kept]

        first = self.description.add_rows(names, lower, upper, [line] * len(names) if line else ())
        rows = np.arange(first, first + len(names), dtype=np.intc)
        self.description.add_terms(rows.repeat(counts), self.columns(variables, name, line), values)
        if guarded:
            switches, states = (
                _aligned(family.data[key], labels)[present][kept]
                for key in ("binary_var", "binary_val")
            )
            switches = self.columns(switches, name, line)
            for guard in zip(rows.tolist(), switches.tolist(), map(int, states)):
                self.description.add_guard(*guard)

    def add_objective(self, objective: Any) -> None:
        description, expression = self.description, objective.expression
        description.maximize = objective.sense == "max"
        line = description.objective_line = line_of(self.lines, "objective", self.model)
        values, labels = expression.coeffs, expression.vars
        if "_factor" in labels.dims:
            factors = labels.transpose("_factor", *values.dims).values.reshape(2, -1)
            first, second = factors.max(axis=0), factors.min(axis=0)
        else:
            first = _aligned(labels, values).ravel()
            second = np.full_like(first, _ABSENT)
        values, product = values.values.ravel(), second != _ABSENT
        linear = (first != _ABSENT) & ~product
        alone, left, right = (
            self.columns(part, "the objective", line)
            for part in (first[linear], first[product], second[product])
        )
        description.add_terms(OBJECTIVE, alone, values[linear])
        description.add_products(OBJECTIVE, left, right, values[product])
        constants = expression.const.values.ravel()
        constants = constants[~np.isnan(constants)]
        description.add_terms(OBJECTIVE, [CONSTANT] * len(constants), constants)
