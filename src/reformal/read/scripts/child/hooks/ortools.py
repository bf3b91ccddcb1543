"""OR-Tools."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from .. import capture
from ..lines import recorder
from ..patching import starting, wrap
from .wrappers import Original, attach, attachment, creates, mirror_files, solves

_OPTIONAL = re.compile("(?i)GUROBI|CPLEX|XPRESS|GLPK|CBC|CLP|HIGHS")  # solvers


def _linear_solver(module: Any) -> None:
    def create(original: Original, solver_id: str) -> Any:
        """It gives None for a missing solver, and scripts then give up."""
        if (made := original(solver_id)) is not None or not _OPTIONAL.match(solver_id):
            return made
        return original("GLOP" if re.search("(?i)_LP|_LINEAR", solver_id) else "SCIP")

    solver = module.Solver
    wrap(solver, ["Solve"], solves())
    wrap(solver, ["CreateSolver"], create)
    wrap(solver, ["__init__", "CreateSolver"], creates)
    makers = ["Var", "NumVar", "IntVar", "BoolVar", "Constraint", "RowConstraint", "Add"]
    wrap(solver, makers, recorder.adds)
    wrap(solver, ["Minimize", "Maximize"], recorder.marks(0))
    mirror_files(solver)


def _solver_and_model(model: str, solver: str) -> Callable[[Any], None]:
    def patch(module: Any) -> None:
        around = solves(model=lambda _, model, *__, **___: model)
        wrap(getattr(module, solver), ["solve", "Solve"], around)
        wrap(getattr(module, model), ["__init__"], creates)

    return patch


def _math_opt(module: Any) -> None:
    def objection(*_: Any, callback_reg: Any = None, cb: Any = None, **__: Any) -> str | None:
        adds = callback_reg and (callback_reg.add_lazy_constraints or callback_reg.add_cuts)
        return capture.current.distrust(cb, True) if adds else None

    def start(original: Original, solver: Any, opt_model: Any, *given: Any, **named: Any) -> None:
        attach(solver, opt_model)
        if capture.current.really_solves:
            original(solver, opt_model, *given, **named)

    incremental, model = module.IncrementalSolver, module.model.Model
    wrap(module, ["solve"], solves(objection, lambda opt_model, *_, **__: opt_model))
    wrap(incremental, ["__init__"], start)
    wrap(incremental, ["solve"], solves(objection, lambda solver, **_: attachment(solver)))
    wrap(model, ["__init__"], creates)
    wrap(model, starting(model, "add_"), recorder.adds)
    wrap(model, starting(model, "maximize", "minimize", "set_objective"), recorder.marks(0))


PATCHES = {
    "ortools.linear_solver.pywraplp": _linear_solver,
    "ortools.linear_solver.python.model_builder": _solver_and_model("ModelBuilder", "Solver"),
    "ortools.sat.python.cp_model": _solver_and_model("CpModel", "CpSolver"),
    "ortools.math_opt.python.solve": _math_opt,
}
