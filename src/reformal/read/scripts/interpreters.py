"""Warm interpreters, kept for the next script that needs the same libraries."""

from __future__ import annotations

import atexit
import json
import os
import select
import shutil
import subprocess
import sys
import threading
from contextlib import suppress
from time import monotonic
from typing import IO, NamedTuple

from reformal.deadline import Deadline, OutOfTime
from reformal.errors import InputError
from reformal.read.live.libraries import LIBRARIES
from reformal.read.scripts.child.job import Job
from reformal.read.scripts.imports import imported_modules

_START = os.path.join(os.path.dirname(os.path.abspath(__file__)), "child", "start.py")
_MOST_IDLE = 4
_SLOW_TO_IMPORT = ("numpy", "pandas")
_GRACE_SECONDS = 5.0
_PASSED = (
    *("PATH", "HOME", "TMPDIR", "TZ", "LANG", "LC_ALL", "LC_CTYPE"),
    *("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "GUROBI_HOME", "COPT_HOME", "PYENV_VERSION"),
    *("PYTHONHOME", "PYTHONUSERBASE", "PYTHONNOUSERSITE", "PYTHONUTF8"),
)
_SET = {
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONHASHSEED": "0",  # A loop over a set then builds the same model each time.
    "MPLBACKEND": "Agg",
    # A pool of threads does not survive a fork.
    **dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "NUMEXPR_MAX_THREADS"), "1"),
}


class Outcome(NamedTuple):
    status: int | None  # None if time ran out; negative for a signal
    stack: str
    reply: bytes


class _Server:
    def __init__(self, command: list[str], environment: dict[str, str]) -> None:
        self.key = command, environment
        # In its own session Ctrl-C does not reach it, so it can clean up.
        self.process = subprocess.Popen(
            command,
            env=environment,
            cwd="/",
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        assert self.process.stdin and self.process.stdout
        self.requests: IO[bytes] = self.process.stdin
        self.replies: IO[bytes] = self.process.stdout
        self.unread = bytearray()
        self.ready = False

    def _receive(self, end: float) -> None:
        waiting = select.poll()
        waiting.register(self.replies, select.POLLIN)
        while not waiting.poll(1000 * min(max(0, end - monotonic()), 60)):
            if monotonic() >= end:
                raise OutOfTime
        if not (chunk := self.replies.read(1 << 20)):
            raise EOFError
        self.unread += chunk

    def _line(self, end: float) -> bytearray:
        while b"\n" not in self.unread:
            self._receive(end)
        line, _, self.unread = self.unread.partition(b"\n")
        return line

    def run(self, job: Job) -> Outcome:
        end = monotonic() + job.seconds
        while not self.ready:
            self.ready = self._line(end).endswith(b"ready")
        request = json.dumps(job._replace(seconds=end - monotonic())).encode() + b"\n"
        rest = memoryview(request)
        while rest:
            rest = rest[self.requests.write(rest) :]
        status, stack, size = json.loads(self._line(end + _GRACE_SECONDS))
        while len(self.unread) < size:
            self._receive(end + _GRACE_SECONDS)
        reply, self.unread = bytes(self.unread), bytearray()
        return Outcome(status, stack, reply)

    def release(self) -> None:
        self.requests.close()
        self.replies.close()

    def stop(self) -> None:
        """Closing its input makes a ready server kill its child and remove its files."""
        self.release()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(_GRACE_SECONDS if self.ready else 0)
        self.process.kill()
        self.process.wait()


_lock = threading.Lock()
_idle: list[_Server] = []
_servers: set[_Server] = set()


def _interpreter(python: str | os.PathLike[str] | None) -> str:
    if python is None:
        return sys.executable
    name = os.path.expanduser(python)
    found = shutil.which(os.path.join(name, "bin", "python")) or shutil.which(name)
    if not found:
        raise InputError("there is no such Python interpreter or environment", name)
    return os.path.abspath(found)  # Following its link would leave the environment.


def _preloads(job: Job) -> list[str]:
    """The modules worth importing ahead, unless files beside the script replace them."""
    modules = set(imported_modules(job.code))
    slow = {*LIBRARIES, *_SLOW_TO_IMPORT} & {module.partition(".")[0] for module in modules}
    folder = os.path.dirname(job.path)
    wanted = {name for name in slow if not os.path.isfile(os.path.join(folder, f"{name}.py"))}
    # These two are slow only in their parts. Other names after `from` are rarely modules.
    parts = {m for m in modules if m.startswith("ortools.") or m == "pyomo.environ"}
    return sorted(wanted | {m for m in parts if m.partition(".")[0] in wanted})


def paths_in(variable: str) -> list[str]:
    return [os.path.abspath(one) for one in os.environ.get(variable, "").split(os.pathsep) if one]


def _take(command: list[str]) -> _Server:
    environment = {name: os.environ[name] for name in _PASSED if name in os.environ} | _SET
    environment["PYTHONPATH"] = os.pathsep.join(paths_in("PYTHONPATH"))
    with _lock:
        for server in _idle:
            if server.key == (command, environment) and server.process.poll() is None:
                _idle.remove(server)
                return server
        server = _Server(command, environment)
        _servers.add(server)
        return server


def _stop(server: _Server) -> None:
    server.stop()
    _servers.discard(server)


def run(job: Job, python: str | os.PathLike[str] | None, deadline: Deadline) -> Outcome:
    deadline.check()
    interpreter = _interpreter(python)
    try:
        server = _take([interpreter, _START, *_preloads(job)])
    except OSError as error:
        raise InputError(f"cannot start the interpreter: {error.strerror}", interpreter) from error
    try:
        outcome = server.run(job)
    except (EOFError, OSError) as error:
        _stop(server)
        if server.ready:
            raise InputError("the process that ran the script died", job.label) from error
        cause = "it must be Python 3.9 or newer, and able to import the script's libraries"
        raise InputError(f"the interpreter did not start; {cause}", interpreter) from error
    except BaseException:
        _stop(server)
        raise
    with _lock:
        _idle.append(server)
        surplus = _idle.pop(0) if len(_idle) > _MOST_IDLE else None
    if surplus:
        _stop(surplus)
    return outcome


@atexit.register
def stop_all() -> None:
    """Servers also end by themselves, a moment after this process does."""
    _idle.clear()
    for server in list(_servers):
        _stop(server)


def _forget() -> None:
    """A forked copy of this process must neither use the servers nor keep them alive."""
    global _lock
    _lock = threading.Lock()
    for server in _servers:
        server.release()
    _servers.clear()
    _idle.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget)
