"""coptpy."""

from __future__ import annotations

from typing import Any

from .. import capture
from ..lines import recorder
from ..patching import starting, wrap
from .wrappers import RELAXED, attaches, attachment, creates, mirror_files, nothing, solves


def _patch(module: Any) -> None:
    def relaxed(model: Any) -> str | None:
        return RELAXED.format("solveLP") if model.getAttr("IsMIP") else None

    model = module.Model
    wrap(model, ["solve"], solves(lambda model: capture.current.distrust(attachment(model))))
    wrap(model, ["solveLP"], solves(relaxed))
    wrap(model, ["setCallback"], attaches(lambda _, callback, *__: callback))
    wrap(module.Envr, ["createModel"], creates)
    wrap(module.Envr, ["close"], nothing)
    wrap(model, starting(model, "add"), recorder.adds)
    wrap(model, ["setObjective", "setMObjective"], recorder.marks(0))
    mirror_files(model)


PATCHES = {"coptpy": _patch}
