"""Pyomo."""

from __future__ import annotations

import sys
from typing import Any

from .. import capture
from ..lines import recorder
from ..patching import family, starting, wrap
from .wrappers import RELAXED, Original, attaches, attachment, available, creates, solves

_SOLVER_ONLY = ("add_", "remove_", "update_var", "set_objective", "set_var_attr", "set_linear_con")


def _patch(module: Any) -> None:
    models: dict[int, Any] = {}  # of persistent solvers

    def model_of(solver: Any, model: Any = None, *_: Any, **__: Any) -> Any:
        return models.get(id(solver)) if model is None else model

    def objection(solver: Any, *_: Any, **named: Any) -> str | None:
        options = {**dict(vars(solver).get("options") or {}), **(named.get("options") or {})}
        for option in "relax_integrality", "solve_relaxation", "nomip":
            if options.get(option, False) not in (False, "false", "off"):
                return RELAXED.format(option)
        return capture.current.distrust(attachment(solver))

    def prepare(original: Original, solver: Any, /, *given: Any, **named: Any) -> Any:
        if original.__name__ == "set_instance":
            models[id(solver)] = model_of(solver, *given, **named)
            if isinstance(solver, persistent):
                capture.current.handed_over(models[id(solver)])
        return original(solver, *given, **named) if capture.current.really_solves else None

    def solver_only(original: Original, /, *given: Any, **named: Any) -> Any:
        capture.current.forbid(f"`{original.__name__}` changes the solver's own copy of the model")
        return original(*given, **named)

    def with_highs(model: Any) -> Any:
        return module.SolverFactory("appsi_highs").solve(model)

    def loaded(name: str, attribute: str) -> list[type]:
        base = getattr(sys.modules.get(f"pyomo.{name}"), attribute, None)
        return list(family(base)) if base else []

    persistent = tuple(loaded("solvers.plugins.solvers.persistent_solver", "PersistentSolver"))
    solvers = {one for one in module.SolverFactory._cls.values() if isinstance(one, type)}
    solvers.update(loaded("opt.base.solvers", "OptSolver"))
    solvers.update(loaded("opt.base.solvers", "UnknownSolver"))
    solvers.update(loaded("contrib.appsi.base", "Solver"))
    solvers.update(loaded("contrib.solver.common.base", "SolverBase"))
    for solver in solvers:
        wrap(solver, ["solve"], solves(objection, model_of, with_highs))
        wrap(solver, ["available"], available)
        wrap(solver, ["set_instance", "set_gurobi_param", "set_callback"], prepare)
        wrap(solver, ["set_callback"], attaches(lambda _, *given: given and given[-1]))
        if hasattr(solver, "set_instance"):
            wrap(solver, starting(solver, *_SOLVER_ONLY), solver_only)
    wrap(module.ConcreteModel, ["__init__"], creates)
    wrap(module.AbstractModel, ["create_instance"], creates)
    wrap(module.Block._ComponentDataClass, ["add_component"], recorder.component)
    wrap(module.ConstraintList, ["add"], recorder.member)


PATCHES = {"pyomo.environ": _patch}
