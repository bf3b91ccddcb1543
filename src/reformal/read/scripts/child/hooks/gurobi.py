"""gurobipy."""

from __future__ import annotations

from typing import Any

from .. import capture
from ..lines import recorder
from ..patching import starting, wrap
from .wrappers import creates, mirror_files, nothing, solves


def _patch(module: Any) -> None:
    def objection(model: Any, callback: Any = None, *_: Any, **__: Any) -> str | None:
        return capture.current.distrust(callback, bool(callback and model.Params.LazyConstraints))

    model = module.Model
    wrap(model, ["optimize", "optimizeAsync", "optimizeBatch"], solves(objection))
    wrap(model, ["__init__", "copy", "relax"], creates)
    wrap(module, ["read"], creates)
    wrap(model, starting(model, "add"), recorder.adds)
    wrap(model, ["setObjective", "setMObjective", *starting(model, "setNLObj")], recorder.marks(0))
    for owner in model, module.Env:
        # A model that is never solved is read after its `with` block.
        wrap(owner, ["__exit__", "dispose", "close"], nothing)
    for owner in module, model, module.Env:
        mirror_files(owner)


PATCHES = {"gurobipy": _patch}
