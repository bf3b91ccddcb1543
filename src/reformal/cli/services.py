"""The commands that run for long, on workers: `batch` and `mcp`."""

from __future__ import annotations

import gc
from argparse import Namespace
from importlib.util import find_spec

from reformal.batch.task import Limits
from reformal.errors import InputError


def run(arguments: Namespace) -> int:
    gc.enable()
    given = vars(arguments)
    limits = Limits(**{name: given[name] for name in Limits._fields if name in given})
    limits.validate()
    if arguments.command == "batch":
        from reformal.cli import batch

        return batch.run(arguments, limits)
    if find_spec("mcp") is None:
        raise InputError("this command needs a package; in a clone: pip install '.[mcp]'")
    from reformal.mcp import serve

    serve(limits, given.get("python"))
    return 0
