"""highspy."""

from __future__ import annotations

from typing import Any

from .. import capture
from ..lines import recorder
from ..patching import starting, wrap
from .wrappers import RELAXED, creates, mirror_files, nothing, solves


def _patch(module: Any) -> None:
    def objection(model: Any) -> str | None:
        if model.getOptions().solve_relaxation:
            return RELAXED.format("solve_relaxation")
        return capture.current.lazy_word()

    native, model = module._core._Highs, module.Highs
    wrap(native, ["run"], solves(objection))
    wrap(model, ["solve", "startSolve"], solves(objection))
    wrap(model, ["__init__"], creates)
    wrap(model, ["__exit__"], nothing)
    grows = recorder.grows(lambda model: (model.getNumCol(), model.getNumRow()))
    wrap(native, starting(native, "add", "delete", "clearModel", "passModel"), grows)
    wrap(model, ["setObjective"], recorder.marks(0))
    mirror_files(native)


PATCHES = {"highspy": _patch}
