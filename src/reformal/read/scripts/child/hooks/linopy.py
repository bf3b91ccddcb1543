"""linopy."""

from __future__ import annotations

from typing import Any

from ..lines import recorder
from ..patching import wrap
from .wrappers import creates, solves


def _patch(module: Any) -> None:
    wrap(module.Model, ["solve"], solves())
    wrap(module.Model, ["__init__"], creates)
    wrap(module.Model, ["add_variables", "add_constraints"], recorder.adds)
    wrap(module.Model, ["add_objective"], recorder.marks(0))


PATCHES = {"linopy": _patch}
