"""Where each library makes a model, adds to it, solves it and touches files.

Every library has a module here, named as its adapter is. Its `PATCHES` holds, for each of the
library's modules, the function that changes it once it is imported.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any

from ....live.libraries import LIBRARIES
from .. import mirror
from ..patching import AfterImport, wrap
from .wrappers import Original


def _sqlite3(module: Any) -> None:
    def connect(original: Original, database: Any, *given: Any, **named: Any) -> Any:
        return original(mirror.place(database, mirror.WRITE), *given, **named)

    wrap(module, ["connect"], connect)


def install() -> None:
    patches: dict[str, Callable[[Any], None]] = {"sqlite3": _sqlite3}
    for library in LIBRARIES.values():
        patches.update(import_module(f".{library.adapter}", __name__).PATCHES)
    sys.meta_path.insert(0, AfterImport(patches))
