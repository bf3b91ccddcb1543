"""A model in the middle of being rewritten, and what comes of it."""

from __future__ import annotations

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from types import MappingProxyType
from typing import NamedTuple, Protocol

from gmpy2 import mpq

from reformal.certificate import require
from reformal.deadline import Deadline
from reformal.model.convert import Label, to_model, to_system
from reformal.model.model import Model
from reformal.model.numbers import approximate
from reformal.model.system import (
    ONE,
    Domain,
    Form,
    Row,
    System,
    add_multiple,
    transformed,
)


class Step(Protocol):
    def apply(self, state: Rewriter) -> None:
        """Rewrite the model, or raise `Rejected` before changing anything."""


class Assign(NamedTuple):
    """On the way back, a variable takes the value of a form."""

    variable: int
    form: Form


class Choose(NamedTuple):
    """On the way back, a variable takes any value that meets these rows."""

    domain: Domain
    rows: Sequence[Row]


@dataclass
class Liberties:
    """What the steps did that the rules for found maps restrict."""

    projected: bool = False  # a variable that no equality determines is gone
    costed: bool = False  # and it had a cost
    units: dict[int, tuple[mpq, mpq]] = field(default_factory=dict)  # scale and shift
    unsigned: set[int] = field(default_factory=set)  # differences, which either part might lead
    defined: set[int] = field(default_factory=set)
    moved: bool = False  # a step chose a scale or a constant, and applied it to the model
    rounding: float = 0.0  # the largest relative change of a number

    def copy(self) -> Liberties:
        units, unsigned, defined = dict(self.units), set(self.unsigned), set(self.defined)
        return replace(self, units=units, unsigned=unsigned, defined=defined)


class Reduced(NamedTuple):
    """A model after its steps. Variables keep their original numbers in `kept` and `meanings`."""

    original: Model
    model: Model
    kept: Sequence[int]
    steps: Sequence[Step] = ()
    meanings: Mapping[int, Form] = MappingProxyType({})  # of the variables that changed
    way_back: Sequence[Assign | Choose] = ()
    liberties: Liberties = Liberties()
    system: System | None = None  # of `model`, if it has been converted already

    @staticmethod
    def unchanged(model: Model, system: System | None = None) -> Reduced:
        return Reduced(model, model, range(len(model.variables.names)), system=system)

    def meaning(self, index: int) -> Form:
        """A variable of the reduced model in terms of the original's."""
        variable = self.kept[index]
        return self.meanings.get(variable) or Form({variable: ONE})


class Rewriter:
    """Variables and rows keep their numbers; new ones take the next unused number."""

    def __init__(self, model: Model, system: System, deadline: Deadline) -> None:
        self.original, self.start, self.deadline = model, system, deadline
        variables, rows = model.variables, model.rows
        self.variables: dict[int, Label] = dict(
            enumerate(zip(variables.names, variables.lines.tolist(), strict=True))
        )
        self.row_labels: list[Label] = list(zip(rows.names, rows.lines.tolist(), strict=True))
        self.domains = list(system.domains)
        self.rows = dict(enumerate(system.rows))
        self.occurrences = list(map(set, system.occurrences))
        self.costs, self.constant = dict(system.objective.terms), system.objective.constant
        self.cost_products = dict(system.objective.products)
        self.special = system.special
        self.tangled = {member for one in system.special for member in one.members}
        self.tangled.update(variables.semi.nonzero()[0].tolist())
        self.tangled.update(guard.variable for guard in rows.guards.values())
        self.tangled.update(*model.products)
        self.steps: list[Step] = []
        self.meanings: dict[int, Form] = {}
        self.way_back: list[Assign | Choose] = []
        self.liberties = Liberties()
        self._roundings = 0  # how many of the steps rounded
        self._drift: dict[int, float] = {}  # the most that the rows a row stands for have changed

    def copy(self) -> Rewriter:
        other = copy.copy(self)
        for name, value in vars(self).items():
            if isinstance(value, list | dict | Liberties):
                setattr(other, name, value.copy())
        other.occurrences = list(map(set, self.occurrences))
        return other

    def take(self, step: Step) -> None:
        step.apply(self)
        self.steps.append(step)

    def finish(self) -> Reduced:
        if not self.steps:
            return Reduced.unchanged(self.original, self.start)
        labels = [self.row_labels[index] for index in self.rows]
        model = to_model(self.system(), self.original, self.variables, labels)
        steps, way_back = tuple(self.steps), tuple(self.way_back)
        kept, meanings, liberties = list(self.variables), dict(self.meanings), self.liberties.copy()
        return Reduced(self.original, model, kept, steps, meanings, way_back, liberties)

    def system(self, without: int | None = None) -> System:
        objective = Form(self.costs, self.constant, self.cost_products)
        rows = [row for index, row in self.rows.items() if index != without]
        # A variable that is gone constrains nothing, not even by empty bounds.
        domains = [one if j in self.variables else Domain(j) for j, one in enumerate(self.domains)]
        return System(domains, rows, self.special, objective)

    def linear_domain(self, variable: int) -> Domain:
        """The domain of a variable that is not semi-continuous and occurs only linearly."""
        usable = variable in self.variables and variable not in self.tangled
        require(usable, "a step names a variable that cannot be rewritten")
        return self.domains[variable]

    def unguarded_row(self, index: int) -> Row:
        require(index in self.rows and self.rows[index].guard is None, "a step needs a firm row")
        return self.rows[index]

    def plain_row(self, index: int) -> Row:
        require(index in self.rows and self.rows[index].plain, "a step needs a linear row")
        return self.rows[index]

    def written_row(self, index: int) -> Row:
        """Rounding comes first: a step may have made a number, or relied on its last digit."""
        require(len(self.steps) == self._roundings, "rounding must precede other steps")
        row, written = self.plain_row(index), self.start.rows
        require(index < len(written) and row is written[index] and row.terms, "a row has changed")
        return row

    def note_rounding(self, index: int, into: int, change: float, tolerance: mpq) -> None:
        """A row changes to become the row `into`. Changes along a chain of rows add up."""
        total = self._drift.get(index, 0.0) + change
        require(total <= approximate(tolerance), "too much rounding")
        self._drift[into] = max(self._drift.get(into, 0.0), total)
        self.liberties.rounding = max(self.liberties.rounding, total)
        self._roundings += 1

    def meaning(self, variable: int) -> Form:
        return self.meanings.get(variable) or Form({variable: ONE})

    def add_variable(self, name: str, integer: bool, meaning: Form) -> int:
        variable = len(self.domains)
        self.variables[variable] = (name, 0)
        self.domains.append(Domain(variable, integer=integer))
        self.occurrences.append(set())
        self.meanings[variable] = meaning
        return variable

    def add_row(self, row: Row, label: Label) -> None:
        self.row_labels.append(label)
        self.set_row(len(self.row_labels) - 1, row)

    def set_row(self, index: int, row: Row) -> None:
        before = self.rows[index].variables() if index in self.rows else set()
        after = row.variables()
        for variable in before - after:
            self.occurrences[variable].discard(index)
        for variable in after - before:
            self.occurrences[variable].add(index)
        self.rows[index] = row

    def remove_row(self, index: int) -> None:
        for variable in self.rows.pop(index).variables():
            self.occurrences[variable].discard(index)

    def replace(self, variable: int, form: Form) -> None:
        """Write a form for the variable in the objective, and a linear one in the rows too."""
        for index in list(self.occurrences[variable]):
            row = self.rows[index]
            terms = dict(row.terms)
            factor = terms.pop(variable)
            add_multiple(terms, factor, form.terms)
            lower, upper = transformed(row.lower, row.upper, ONE, -factor * form.constant)
            self.set_row(index, Row(terms, lower, upper, row.products, row.guard))
        if cost := self.costs.pop(variable, None):
            add_multiple(self.costs, cost, form.terms)
            add_multiple(self.cost_products, cost, form.products)
            self.constant += cost * form.constant
        self.way_back.append(Assign(variable, form))


def replay(model: Model, steps: Sequence[Step], deadline: Deadline) -> Reduced:
    if not steps:
        return Reduced.unchanged(model)
    state = Rewriter(model, to_system(model, deadline), deadline)
    for step in steps:
        deadline.check()
        state.take(step)
    return state.finish()
