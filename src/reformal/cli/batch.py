"""`reformal batch`: show the progress, then print the summary and write the exports."""

from __future__ import annotations

import json
import logging
import sys
import threading
from argparse import Namespace
from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from time import monotonic

from tqdm import tqdm

from reformal.batch import export
from reformal.batch.run import Batch
from reformal.batch.summary import Summary
from reformal.batch.task import Limits, Line
from reformal.pipeline.options import Options
from reformal.report.printable import printable

_FOR_EACH_PAIR = (*Options._fields, "timeout", "certificate", "save_map", "emit_smt")
_SECONDS_BETWEEN_LOG_LINES = 5.0


def run(arguments: Namespace, limits: Limits) -> int:
    given = vars(arguments)
    options = {name: given[name] for name in _FOR_EACH_PAIR if name in given}
    exports = {kind: given[kind] for kind in export.FORMATS if kind in given}
    export.guard(exports, [arguments.pairs, arguments.output])
    # Dask logs a traceback for faults that also reach us as errors.
    logging.getLogger("distributed.client").disabled = True
    with ExitStack() as stack:
        batch = Batch(
            stack,
            arguments.pairs,
            arguments.output,
            options,
            limits,
            given.get("jobs"),
            "retry" in given,
            exports.values(),
        )
        if batch.resumed:
            print(f"{batch.resumed:,} of {batch.total:,} are already done", file=sys.stderr)
        summary = Summary(batch.stored())
        _follow(batch.run(given.get("scheduler")), summary, batch.total)
        text = map(printable, summary.text())
        with suppress(BrokenPipeError):
            print(json.dumps(summary.to_dict()) if arguments.json else "\n".join(text))
        for kind, path in exports.items():
            export.export(kind, path, batch.stored)
    return 0 if "exit_zero" in given else summary.exit_code


def _follow(lines: Iterable[Line | None], summary: Summary, total: int) -> None:
    """A bar on a terminal, and a line now and then in a log."""
    tqdm.set_lock(threading.RLock())  # Its default leaves a semaphore behind.
    terminal, verdicts, shown = sys.stderr.isatty(), summary.verdicts, monotonic()
    with tqdm(
        total=total,
        initial=verdicts.total(),
        unit="pair",
        disable=not terminal,
        leave=False,
        miniters=0,
        smoothing=0,
        dynamic_ncols=True,
    ) as bar:
        for line in lines:
            if line:
                summary.add(line)
            if terminal:
                bar.set_postfix_str(_counts(verdicts), refresh=False)
                bar.update(line is not None)
            elif monotonic() > shown + _SECONDS_BETWEEN_LOG_LINES:
                shown, text = monotonic(), f"{verdicts.total():,} of {total:,} pairs done:"
                print(text, _counts(verdicts) or "none yet", file=sys.stderr, flush=True)


def _counts(verdicts: Counter[str]) -> str:
    return ", ".join(f"{count:,} {verdict}" for verdict, count in verdicts.items())
