"""Run one command and print its result."""

from __future__ import annotations

import json
import shutil
import sys
from argparse import Namespace
from contextlib import suppress
from dataclasses import replace
from functools import partial
from time import monotonic

from reformal.cli.progress import with_progress
from reformal.deadline import Deadline
from reformal.errors import InputError
from reformal.pipeline.cuts import Cuts
from reformal.pipeline.options import Options, Outputs, deadline_for
from reformal.pipeline.run import (
    error_result,
    guarded,
    run_check,
    run_cuts,
    run_recheck,
    stopped,
    timed_out,
    without_cuts,
)
from reformal.report.printable import printable
from reformal.report.terminal import render, render_cuts
from reformal.result import EXIT_CODES, Result

_NARROWEST, _WIDEST = 60, 120


def run(arguments: Namespace) -> int:
    if vars(arguments).get("action") == "install":
        return _install()
    result = _result(arguments)
    if arguments.command == "cuts" and isinstance(result, Result):
        result = without_cuts(result)
    width = min(max(shutil.get_terminal_size().columns, _NARROWEST), _WIDEST)
    with suppress(BrokenPipeError):
        if arguments.json:
            print(json.dumps(result.to_dict()))
        elif result.message is not None:
            print(f"error: {printable(result.message)}", file=sys.stderr)
        elif isinstance(result, Cuts):
            print(render_cuts(result, width))
        else:
            print(render(result, {"a": arguments.a, "b": arguments.b}, width))
    return result.exit_code


def _install() -> int:
    from reformal.lean import toolchain, workspace

    def say(text: str) -> None:
        print(printable(text), file=sys.stderr, flush=True)

    deadline = Deadline()
    try:
        prefix = with_progress(lambda: toolchain.install(say, deadline), deadline)
        assert prefix is not None
        with_progress(lambda: workspace.library(prefix, deadline), deadline)
    except (InputError, workspace.Broken) as error:
        say(f"error: {error}")
        return EXIT_CODES["error"]
    print(f"Lean {toolchain.VERSION} is ready in {prefix}")
    return 0


def _result(arguments: Namespace) -> Result | Cuts:
    given, a, b, start = vars(arguments), arguments.a, arguments.b, monotonic()
    options = Options.among(given)
    try:
        deadline = deadline_for(given.get("timeout"), a, b, options=options)
    except InputError as error:
        return error_result(options.claim, error)

    def work() -> Result | Cuts:
        if arguments.command == "cuts":
            return run_cuts(a, b, options, deadline)
        if arguments.command == "lean":
            from reformal.pipeline import lean

            init = partial(lean.init, a, b, arguments.folder, options, deadline)
            return guarded(options.claim, deadline, init)
        if arguments.command == "recheck":
            return run_recheck(a, b, arguments.certificate, options, deadline)
        return run_check(a, b, options, Outputs(*map(given.get, Outputs._fields)), deadline)

    try:
        result = with_progress(work, deadline)
    except Exception as error:
        return stopped(options.claim, deadline, error)
    if result is None:
        return replace(timed_out(options.claim, deadline), seconds=round(monotonic() - start, 6))
    return result
