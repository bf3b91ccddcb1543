"""PySCIPOpt."""

from __future__ import annotations

from typing import Any

from ..lines import recorder
from ..patching import starting, wrap
from .wrappers import Original, attaches, attachment, creates, mirror_files, solves

_PLUGINS = {
    "includeConshdlr": "constraint handler",
    "includePricer": "pricer",
    "includeSepa": "separator",
    "includeProp": "propagator",
    "includePresol": "presolver",
    "includeBranchrule": "branching rule",
    "includeEventhdlr": "event handler",
    "attachEventHandlerCallback": "event handler",
    "includeBenders": "Benders decomposition",
    "initBendersDefault": "Benders decomposition",
}


def _patch(module: Any) -> None:
    def plugin(original: Original, *_: Any) -> str:
        kind = _PLUGINS[original.__name__]
        return f"the script's {kind} may add lazy constraints or variables, which cannot be read"

    # The class itself cannot be changed.
    model = module.Model = module.scip.Model = type("Model", (module.Model,), {})
    wrap(model, ["optimize", "optimizeNogil", "solveConcurrent"], solves(attachment))
    wrap(model, _PLUGINS, attaches(plugin))
    wrap(model, ["__init__"], creates)
    wrap(model, starting(model, "addVar", "addCons", "addMatrix"), recorder.adds)
    wrap(model, ["setObjective"], recorder.marks(0))
    mirror_files(model)


PATCHES = {"pyscipopt": _patch}
