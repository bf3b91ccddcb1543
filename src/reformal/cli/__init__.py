"""The `reformal` command."""

from __future__ import annotations

import gc
import io
import os
import signal
import sys
from contextlib import suppress
from typing import NoReturn

from reformal.errors import InputError
from reformal.report.printable import printable

UNUSABLE, INTERRUPTED = 2, 128 + signal.SIGINT


def main() -> NoReturn:
    # Loading a BLAS thread pool only delays the start: nothing here multiplies dense matrices.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.disable()  # the process is short, and its imports make no garbage
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # it was closed before the start
            setattr(sys, name, io.StringIO())
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        code = _run()
        with suppress(BrokenPipeError):
            sys.stdout.flush()
    except KeyboardInterrupt:
        resumes = "; the same command resumes" * (sys.argv[1:2] == ["batch"])
        _leave(INTERRUPTED, f"\ninterrupted{resumes}")
    except Exception as error:
        # Python's own exit status for a crash is 1, which would read as `refuted`.
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        _leave(UNUSABLE, printable(f"error: {kind}{error}"))
    _leave(code)


def _run() -> int:
    from reformal.cli.arguments import parse

    arguments = parse(sys.argv[1:])
    if arguments.command in ("batch", "mcp"):
        from reformal.cli.services import run
    else:
        from reformal.cli.commands import run
    return run(arguments)


def _leave(code: int, message: str | None = None) -> NoReturn:
    with suppress(OSError):
        if message:
            print(message, file=sys.stderr, flush=True)
        sys.stdout.flush()
    # A solver may still be running on another thread, and freeing a large model takes time.
    os._exit(code)
