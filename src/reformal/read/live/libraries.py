"""The modelling libraries, by their top-level packages. This is the only list of them."""

from __future__ import annotations

from typing import NamedTuple


class Library(NamedTuple):
    adapter: str  # the name of its module here, and in `scripts/child/hooks`
    models: list[str]  # each a top-level package, and the name of a class or base class
    solves: list[str]  # the names by which a script solves


LIBRARIES = {
    "gurobipy": Library(
        "gurobi", ["gurobipy.Model"], ["optimize", "optimizeAsync", "optimizeBatch"]
    ),
    "coptpy": Library("copt", ["coptpy.Model", "coptcore.Model"], ["solve", "solveLP"]),
    "highspy": Library(
        "highs",
        ["highspy._Highs"],
        ["run", "solve", "optimize", "minimize", "maximize", "startSolve"],
    ),
    "pyscipopt": Library(
        "scip", ["pyscipopt.Model"], ["optimize", "optimizeNogil", "solveConcurrent"]
    ),
    "pyomo": Library("pyomo", ["pyomo.Model", "pyomo.IBlock"], ["solve"]),
    "pulp": Library(
        "pulp", ["pulp.LpProblem"], ["solve", "resolve", "sequentialSolve", "actualSolve"]
    ),
    "ortools": Library(
        "ortools", ["ortools.Solver", "ortools.Model", "ortools.CpModel"], ["Solve", "solve"]
    ),
    "linopy": Library("linopy", ["linopy.Model"], ["solve"]),
    "cvxpy": Library("cvxpy", ["cvxpy.Problem"], ["solve"]),
}
