"""Assertions for pytest and other test runners."""

from __future__ import annotations

import os
from typing import Any

from reformal.api import check
from reformal.report.printable import printable
from reformal.report.terminal import render
from reformal.result import Result

__all__ = ["assert_equivalent"]

_WIDTH = 100


def assert_equivalent(a: object, b: object, **options: Any) -> Result:
    """Fail with the report unless the claim is proved, exactly or within the tolerance.

    The models and options are those of `reformal.check`. `unknown` and `error` fail too.
    """
    __tracebackhide__ = True
    result = check(a, b, **options)
    if result.message is not None:
        raise AssertionError(f"error: {printable(result.message)}")
    if not result:
        raise AssertionError(render(result, {"a": _title(a, "A"), "b": _title(b, "B")}, _WIDTH))
    return result


def _title(model: object, side: str) -> str:
    return os.fsdecode(model) if isinstance(model, str | os.PathLike) else f"model {side}"
