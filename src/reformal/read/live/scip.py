"""PySCIPOpt. The keys for lines are `Variable` objects, and `Constraint` objects of kind "row".

This reads the original problem, whatever stage the solver has reached.
"""

from __future__ import annotations

import math
import os
import re
from array import array
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from itertools import repeat
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import pyscipopt

from .arithmetic import plus, times
from .description import OBJECTIVE, Description, Lines, Refusal, line_of
from .scip_nodes import Copier, Tree, Trees

_LINEAR = ("linear", "knapsack", "setppc", "logicor", "varbound")
_FOREIGN = "uses a negated variable, a deleted one or an indicator's slack"
# Each plugin brings parameters such as constraints/NAME/sepafreq.
_PLUGINS = {
    "constraints": "the constraint handler {}, which may add lazy constraints,",
    "pricers": "the pricer {}, which may add variables,",
    "benders": "the Benders decomposition {}",
}
_NUMBER, _NAME = r"[0-9.]+(?:e[+-][0-9]+)?", r"<[^<>\n]*>"
_TERM = rf"(?:{_NUMBER}\*)?(?:{_NAME}(?:\*{_NAME})?|\({_NAME}\)\^2)"
_PLAIN_QUADRATIC = rf"(?m)^  \[nonlinear\] {_NAME}: (?:\S+ <= )?-?{_TERM}(?:[+-]{_TERM})* ?[<>=[]"


def describe(model: Any, lines: Lines) -> Description:
    try:
        model.to_ptr(False)  # any other call on a freed model crashes
    except ValueError:
        raise Refusal("the PySCIPOpt model has been freed") from None
    if model.getStage() == pyscipopt.SCIP_STAGE.INIT:
        raise Refusal("the PySCIPOpt model holds no problem")
    _refuse_unreadable(model)
    reader = _Reader(model, lines)
    with suppress(Refusal):  # the variable has another use, or the plain reading will say why
        if epigraph := reader.find_epigraph():
            return _Reader(model, lines, epigraph).read()
    return reader.read()


def _plugins(parameters: Iterable[str]) -> set[tuple[str, str]]:
    paths = (name.split("/") for name in parameters if name.endswith(("/sepafreq", "/priority")))
    return {(path[0], "/".join(path[1:-1])) for path in paths if path[0] in _PLUGINS}


@cache
def _default_plugins() -> set[tuple[str, str]]:
    return _plugins(pyscipopt.Model().getParams())


def _refuse_unreadable(model: Any) -> None:
    parameters = model.getParams()
    for kind, name in sorted(_plugins(parameters) - _default_plugins()):
        raise Refusal(f"{_PLUGINS[kind].format(name)} is not supported")
    if parameters.get("constraints/benders/active"):
        raise Refusal("Benders decomposition is not supported")
    if parameters.get("exact/enable"):
        raise Refusal("SCIP's exact mode is not supported, since its numbers would be rounded")


def _refuse_hidden_constants(model: Any, quadratics: int) -> None:
    """`getTermsQuadratic` leaves out a constant, which a model that was read from a file can have.

    Only the written model shows one. No number is taken from there.
    """
    with TemporaryDirectory() as folder:
        path = os.path.join(folder, "model.cip")
        model.writeProblem(path, verbose=False)
        with open(path, encoding="utf-8", errors="replace") as file:
            plain = len(re.findall(_PLAIN_QUADRATIC, file.read()))
    if plain != quadratics:
        cause = "a quadratic constraint has a constant among its terms, or < or > in a name"
        raise Refusal(f"{cause}, so PySCIPOpt cannot give it whole")


class _Epigraph(NamedTuple):
    """What `set_nonlinear_objective` adds. At its best, `variable = factor * (body - limit)`."""

    variable: Any
    constraint: Any
    factor: int
    body: Tree
    limit: float


class _Reader:
    def __init__(self, model: Any, lines: Lines, epigraph: _Epigraph | None = None) -> None:
        self.model, self.lines, self.epigraph = model, lines, epigraph
        self.description = Description("PySCIPOpt", model.infinity())
        self.constraints = model.getConss(transformed=False)
        self.kinds = [constraint.getConshdlrName() for constraint in self.constraints]
        # SCIP gives each indicator a slack variable and a linear row, which are folded back.
        indicators = [c for c, kind in zip(self.constraints, self.kinds) if kind == "indicator"]
        slacks = {id(model.getSlackVarIndicator(c)) for c in indicators}
        self.folded = {id(model.getLinearConsIndicator(c)) for c in indicators}
        if epigraph:
            slacks.add(id(epigraph.variable))
        variables = [variable for variable in model.getVars() if id(variable) not in slacks]
        self.variables = sorted(variables, key=pyscipopt.Variable.getIndex)
        # The model keeps one Python object for each variable, and `==` builds constraints.
        self.places = dict(zip(map(id, self.variables), range(len(variables))))
        self.linear_rows, self.linear_ends = array("i"), array("q")
        self.linear_ids, self.linear_values = array("Q"), array("d")
        self.by_name: dict[str, list[int]] = {}
        self.by_address: dict[int, Any] = {}
        self.nonlinear = [c for c, kind in zip(self.constraints, self.kinds) if kind == "nonlinear"]
        self.quadratic = all(map(model.checkQuadraticNonlinear, self.nonlinear))
        self.trees = Trees()
        self.copier = Copier(self.description, self.trees, self.column_at)

    def find_epigraph(self) -> _Epigraph | None:
        """A free variable of cost 1 with a made-up name, which one nonlinear constraint limits."""
        if self.quadratic:
            return None
        model, infinity = self.model, self.description.infinity
        candidates = [
            x
            for place, x in enumerate(self.variables, 1)
            if (x.name, x.vtype(), x.getObj()) == (f"x{place}", "CONTINUOUS", 1)
            and min(-x.getLbOriginal(), x.getUbOriginal()) >= infinity
        ]
        for variable in candidates[-1:]:
            for constraint in self.nonlinear:
                body, multiple = self.trees.without(self.trees.of(constraint), variable)
                if multiple in (1, -1):
                    limit, other = model.getRhs(constraint), model.getLhs(constraint)
                    if (multiple == 1) == (model.getObjectiveSense() == "minimize"):
                        limit, other = other, limit
                    if abs(limit) < infinity <= abs(other):
                        return _Epigraph(variable, constraint, -int(multiple), body, limit)
        return None

    def read(self) -> Description:
        d, model = self.description, self.model
        self.read_variables()
        d.maximize = model.getObjectiveSense() == "maximize"
        d.objective_line = line_of(self.lines, "objective", model)
        d.add_constant(OBJECTIVE, model.getObjoffset())
        lines = self.lines("row", self.constraints) or repeat(0)
        for constraint, kind, line in zip(self.constraints, self.kinds, lines):
            try:
                self.read_constraint(constraint, kind, line)
            except Refusal as refusal:
                title = f"the {kind} constraint {constraint.name}".rstrip()
                raise Refusal(f"{title} {refusal}", line) from None
        self.add_linear_terms()
        if self.nonlinear and self.quadratic:
            _refuse_hidden_constants(model, len(self.nonlinear))
        return d

    def read_variables(self) -> None:
        d, variables, variable = self.description, self.variables, pyscipopt.Variable
        types = list(map(variable.vtype, variables))
        implied = getattr(variable, "isImpliedIntegral", None)
        if "IMPLINT" in types or (implied and any(map(implied, variables))):
            raise Refusal("implicit integer variables are not supported")
        for each, kind in zip(variables, types):
            if kind == "BINARY" and (each.getLbOriginal() < 0 or each.getUbOriginal() > 1):
                raise Refusal(f"the binary {each.name} has bounds beyond 0..1, which SCIP rejects")
        d.add_variables(
            [each.name for each in variables],
            map(variable.getLbOriginal, variables),
            map(variable.getUbOriginal, variables),
            [kind != "CONTINUOUS" for kind in types],
            lines=self.lines("variable", variables),
        )
        d.add_terms(OBJECTIVE, range(len(variables)), map(variable.getObj, variables))

    def columns(self, variables: Iterable[Any]) -> list[int]:
        try:
            return list(map(self.places.__getitem__, map(id, variables)))
        except KeyError:
            raise Refusal(_FOREIGN) from None

    def add_linear_terms(self) -> None:
        """In bulk, which is several times quicker than `columns`."""
        d, ids = self.description, np.asarray(self.linear_ids)
        rows = np.repeat(self.linear_rows, np.diff(self.linear_ends, prepend=0))
        known = np.array([*self.places, np.iinfo(ids.dtype).max], ids.dtype)
        order = known.argsort()
        columns = order[known[order].searchsorted(ids)]
        for row in rows[known[columns] != ids][:1].tolist():
            raise Refusal(f"the constraint {d.row_names[row]} {_FOREIGN}", d.row_lines[row])
        d.add_terms(rows, columns, np.asarray(self.linear_values))

    def column_at(self, address: int) -> int:
        if not self.by_address:
            self.by_address = {variable.ptr(): variable for variable in self.variables}
        return self.columns([self.by_address.get(address)])[0]

    def read_constraint(self, constraint: Any, kind: str, line: int) -> None:
        d, model = self.description, self.model
        if id(constraint) in self.folded:
            return
        if not constraint.isChecked():
            raise Refusal("has check=False, so SCIP may ignore it")
        if kind in _LINEAR:
            self.linear_rows.append(self.add_row(constraint, line))
            self.linear_ids.fromlist(list(map(id, model.getConsVars(constraint))))
            self.linear_values.fromlist(model.getConsVals(constraint))
            self.linear_ends.append(len(self.linear_ids))
        elif kind == "nonlinear" and self.quadratic:
            self.read_quadratic(constraint, line)
        elif self.epigraph and constraint is self.epigraph.constraint:
            self.read_epigraph(self.epigraph, line)
        elif kind == "nonlinear":
            node = self.copier.copy(self.trees.of(constraint))
            d.add_formula(self.add_row(constraint, line), node)
        elif kind == "indicator":
            self.read_indicator(constraint, line)
        elif kind in ("SOS1", "SOS2"):
            members = self.columns(model.getConsVars(constraint))  # by increasing weight
            d.add_special(constraint.name, kind.lower(), members, range(len(members)), line)
        elif kind in ("and", "or"):
            *operands, result = self.columns(model.getConsVars(constraint))
            d.add_special(constraint.name, kind, [result, *operands], (), line)
        else:
            raise Refusal("is not supported")

    def add_row(self, constraint: Any, line: int) -> int:
        lower, upper = self.model.getLhs(constraint), self.model.getRhs(constraint)
        return self.description.add_row(constraint.name, lower, upper, line)

    def read_epigraph(self, epigraph: _Epigraph, line: int) -> None:
        d, (variable, constraint, factor, body, limit) = self.description, epigraph
        whole = body._replace(
            data=times(factor, plus(body.data, -limit)), weights=[factor * w for w in body.weights]
        )
        d.add_formula(OBJECTIVE, self.copier.copy(whole))
        d.objective_line = line
        d.notes.append(f"{variable.name} and {constraint.name} are read as a nonlinear objective")

    def read_quadratic(self, constraint: Any, line: int) -> None:
        d = self.description
        row = self.add_row(constraint, line)
        mixed, squares, linear = self.model.getTermsQuadratic(constraint)
        for first, second, value in [*mixed, *((x, x, value) for x, value, _ in squares)]:
            d.add_products(row, self.columns([first]), self.columns([second]), [value])
        linear = [*linear, *((x, value) for x, _, value in squares)]
        d.add_terms(row, self.columns(x for x, _ in linear), [value for _, value in linear])

    def read_indicator(self, constraint: Any, line: int) -> None:
        d, model = self.description, self.model
        slack = model.getSlackVarIndicator(constraint)
        linear = model.getLinearConsIndicator(constraint)
        switch = model.getConsVars(constraint)[0]
        if switch is slack:
            raise Refusal("has no binary variable")
        terms = list(zip(model.getConsVars(linear), model.getConsVals(linear)))
        if (
            [value for x, value in terms if x is slack] != [-1]
            or (slack.getObj(), slack.getLbOriginal()) != (0, 0)
            or min(slack.getUbOriginal(), -model.getLhs(linear)) < d.infinity
        ):
            raise Refusal("has a slack variable with a cost or limits of its own")
        row = d.add_row(constraint.name, -math.inf, model.getRhs(linear), line)
        terms = [term for term in terms if term[0] is not slack]
        d.add_terms(row, self.columns(x for x, _ in terms), [value for _, value in terms])
        if id(switch) in self.places:
            d.add_guard(row, self.places[id(switch)], 1)
        else:
            d.add_guard(row, self.negated_by(switch), 0)

    def negated_by(self, negation: Any) -> int:
        """Only its name, NAME_neg, tells which variable a negation belongs to."""
        if not self.by_name:
            for j, name in enumerate(self.description.names):
                self.by_name.setdefault(f"{name}_neg", []).append(j)
        found = self.by_name.get(negation.name, [])
        if len(found) != 1:
            raise Refusal("negates a variable that shares its name with another")
        return found[0]
