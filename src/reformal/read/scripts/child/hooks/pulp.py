"""PuLP."""

from __future__ import annotations

from functools import partial
from typing import Any

from .. import capture, mirror
from ..lines import recorder
from ..patching import family, starting, wrap
from .wrappers import RELAXED, Original, available, creates, path_at, solves


def _patch(module: Any) -> None:
    def objection(problem: Any, solver: Any = None, callback: Any = None, **_: Any) -> str | None:
        solver = solver or problem.solver
        if not getattr(solver, "mip", True) and problem.isMIP():
            return RELAXED.format("mip=False")
        return capture.current.distrust(callback or getattr(solver, "callback", None))

    def directly(solver: Any, lp: Any, *given: Any, **named: Any) -> str | None:
        return objection(lp, solver, *given, **named)

    def with_highs(model: Any) -> Any:
        return model.solve(module.HiGHS(msg=False))

    problem, several = module.LpProblem, "multiple objectives (sequentialSolve) are not supported"
    wrap(problem, ["solve", "resolve"], solves(objection, with_highs=with_highs))
    wrap(problem, ["sequentialSolve"], solves(lambda *_, **__: several))
    for solver in set(family(module.LpSolver)):
        ways = {"solve", "resolve", "actualSolve", "actualResolve"}.intersection(vars(solver))
        wrap(solver, ways, solves(directly, lambda _, lp, *__, **___: lp, with_highs))
        wrap(solver, ["available"], available)
    wrap(problem, ["__init__"], creates)
    wrap(problem, ["setObjective"], recorder.marks(0))
    if hasattr(module, "_rustcore"):  # from version 4
        grows = recorder.grows(lambda lp: (lp._model.num_variables, lp._model.num_constraints))
        wrap(problem, [*starting(problem, "add_variable"), "add_column", "addConstraint"], grows)
        objective = problem.objective
        problem.objective = objective.setter(partial(recorder.marks(0), objective.fset))
        wrap(module._rustcore, ["read_mps"], path_at(0, mirror.READ))
        wrap(module._rustcore, ["write_lp", "write_mps"], path_at(1, mirror.WRITE))
    else:
        wrap(problem, ["addConstraint"], recorder.marks(1))
        wrap(problem, ["__iadd__"], _objective)
        wrap(module.LpVariable, ["__init__"], recorder.marks(0))


def _objective(original: Original, problem: Any, other: Any) -> Any:
    before = problem.objective
    result = original(problem, other)
    if problem.objective is not before:
        recorder.mark(problem)
    return result


PATCHES = {"pulp": _patch}
