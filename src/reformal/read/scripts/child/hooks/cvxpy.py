"""CVXPY."""

from __future__ import annotations

from typing import Any

from ..lines import recorder
from ..patching import wrap
from .wrappers import creates, solves


def _patch(module: Any) -> None:
    wrap(module.Problem, ["solve"], solves())
    wrap(module.Problem, ["__init__"], creates)
    for part in module.Variable, module.Constraint, module.Minimize, module.Maximize:
        wrap(part, ["__init__"], recorder.marks(0))


PATCHES = {"cvxpy": _patch}
