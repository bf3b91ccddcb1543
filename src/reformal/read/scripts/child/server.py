"""A warm interpreter that forks one worker for each script, and never runs a script itself.

Jobs come on standard input, one line of JSON each. When it closes, which includes the caller's
death, the running worker is killed and its files are removed.
"""

from __future__ import annotations

import gc
import json
import os
import select
import shutil
import signal
import sys
from contextlib import suppress
from importlib import import_module
from typing import IO, NoReturn

from ...live.libraries import LIBRARIES
from . import confine, hooks, mirror
from .job import Job
from .worker import Worker

_TRACE_BYTES = 1 << 16
_SECONDS_TO_IDLE = 0.02


def serve(preloads: list[str]) -> NoReturn:
    requests, replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in range(3):
        os.dup2(nothing, descriptor)
    mirror.install()
    hooks.install()
    _preload(preloads)
    if confine.use_bundled_licence() and "gurobipy" in sys.modules:
        with suppress(Exception):
            sys.modules["gurobipy"].Model()  # It starts the environment, for all workers.
    usual = confine.usual_paths()
    woken, waker = os.pipe()
    os.set_blocking(waker, False)
    signal.set_wakeup_fd(waker)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    own = [requests.fileno(), replies.fileno(), woken, waker]
    # Otherwise a worker's first collection would copy every page that holds an object.
    gc.freeze()

    workers = [Worker(usual, own)]  # the last one waits for a job
    try:
        replies.write(b"ready\n")
        replies.flush()
        for request in requests:
            worker = workers[-1]
            worker.start(Job(*json.loads(request)))
            # Forking and clearing up take as long as a small script, so they overlap with it.
            _reap(workers, keep=1)
            workers.append(Worker(usual, own + worker.descriptors()))
            status = worker.wait(requests.fileno(), woken)
            worker.kill()
            _answer(replies, worker, status)
            if not select.select([requests], [], [], _SECONDS_TO_IDLE)[0]:
                _reap(workers, keep=1)
    finally:
        _reap(workers, keep=0)
        os._exit(0)


def _reap(workers: list[Worker], keep: int) -> None:
    while len(workers) > keep:
        with suppress(OSError):
            workers[0].kill()
            workers[0].reap()
        del workers[0]


def _answer(replies: IO[bytes], worker: Worker, status: int | None) -> None:
    size = worker.result.seek(0, os.SEEK_END)
    worker.result.seek(0)
    worker.trace.seek(0)
    stack = worker.trace.read(_TRACE_BYTES).decode(errors="replace")
    replies.write(json.dumps([status, stack, size]).encode() + b"\n")
    shutil.copyfileobj(worker.result, replies)
    replies.flush()


def _preload(modules: list[str]) -> None:
    for module in modules:
        # The script will meet the same failure, at a line that can be named.
        with suppress(Exception):
            import_module(module)
            adapter = LIBRARIES[module.partition(".")[0]].adapter
            import_module(f"...live.{adapter}", __package__)
