"""Show what long work is doing, and stay ready for Ctrl-C and the deadline meanwhile."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Callable
from concurrent.futures import wait
from time import monotonic
from typing import TypeVar

from reformal.deadline import Deadline, in_background
from reformal.report.printable import printable

T = TypeVar("T")
_QUIET_SECONDS = 1.0
_SECONDS_BETWEEN_LOG_LINES = 3.0
_GRACE_SECONDS = 1.0
_TICK = 0.2
_CLEAR_LINE = "\r\x1b[K"


def with_progress(work: Callable[[], T], deadline: Deadline) -> T | None:
    """The work's result, or None if it overran the deadline and was abandoned."""
    start, end = monotonic(), deadline.end + _GRACE_SECONDS
    future = in_background(work)
    terminal, shown = sys.stderr.isatty(), start
    try:
        while not wait([future], _TICK).done:
            now = monotonic()
            if now > end and not deadline.waiving:
                return None
            line = printable(f"{now - start:.0f} s: {deadline.step}")
            if terminal and now - start > _QUIET_SECONDS:
                shown, room = now, shutil.get_terminal_size().columns - 1
                print(_CLEAR_LINE + line[:room], end="", file=sys.stderr, flush=True)
            elif not terminal and now - shown > _SECONDS_BETWEEN_LOG_LINES:
                shown = now
                print(line, file=sys.stderr, flush=True)
    finally:
        if terminal and shown > start:
            print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)
    return future.result()
