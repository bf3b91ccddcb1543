"""A process that runs one script, in a group of its own so that all it starts can be killed."""

from __future__ import annotations

import faulthandler
import json
import os
import resource
import select
import signal
import tempfile
from contextlib import suppress
from time import monotonic

from . import confine
from .job import Job, Reply
from .run import run
from .surroundings import surroundings_of

_LARGEST_FILE = 4 << 30
_SECONDS_TO_DUMP = 0.2


class Worker:
    def __init__(self, usual: list[str], foreign: list[int]) -> None:
        """Fork a process that waits for its job, without the `foreign` descriptors."""
        # These have no names, so a script cannot put another file in their place.
        self.result = tempfile.TemporaryFile()  # noqa: SIM115
        self.trace = tempfile.TemporaryFile()  # noqa: SIM115
        orders, self.orders = os.pipe()
        self.done, done = os.pipe()
        self.status: int | None = None
        self.killed = False
        self.scratch: tempfile.TemporaryDirectory[str] | None = None
        self.process = os.fork()
        if not self.process:
            try:
                nothing = os.open(os.devnull, os.O_RDONLY)
                for descriptor in (*foreign, self.orders, self.done):
                    os.dup2(nothing, descriptor)
                self._work(usual, orders, Reply(self.result.fileno(), done))
            finally:
                os._exit(1)
        os.close(orders)
        os.close(done)

    def descriptors(self) -> list[int]:
        return [self.result.fileno(), self.trace.fileno(), self.orders, self.done]

    def _work(self, usual: list[str], orders: int, reply: Reply) -> None:
        os.setsid()
        signal.set_wakeup_fd(-1)
        for number in signal.SIGCHLD, signal.SIGTERM:
            signal.signal(number, signal.SIG_DFL)
        # These name the line of a crash or a hang, even inside native code.
        faulthandler.enable(self.trace)
        faulthandler.register(signal.SIGUSR1, self.trace, chain=True)
        _limit(resource.RLIMIT_FSIZE, _LARGEST_FILE)
        _limit(resource.RLIMIT_CORE, 0)
        with open(orders, "rb") as file:
            fields, scratch = json.loads(file.readline())
        try:
            job = Job(*fields)
            _limit(resource.RLIMIT_DATA, job.memory)
            around = surroundings_of(job, reply)
            if job.confined:
                confine.enter(job, around, scratch, usual)
            run(job, around, scratch, reply)
        except BaseException as error:
            reply.fail(f"the script could not be run: {type(error).__name__}: {error}")

    def start(self, job: Job) -> None:
        self.scratch = tempfile.TemporaryDirectory(prefix="reformal-")
        scratch = os.path.realpath(self.scratch.name)
        self.end = monotonic() + job.seconds
        with open(self.orders, "wb", closefd=False) as file:
            file.write(json.dumps([job, scratch]).encode() + b"\n")

    def wait(self, requests: int, woken: int) -> int | None:
        """The exit code, or None if time ran out. `woken` is readable after SIGCHLD."""
        watched = [requests, woken, self.done]
        while ready := select.select(watched, [], [], max(0, self.end - monotonic()))[0]:
            if requests in ready:
                raise EOFError
            if self.done in ready:
                if os.read(self.done, 1):
                    return 0
                watched.remove(self.done)
            if woken in ready:
                os.read(woken, 1 << 10)
                ended, status = os.waitpid(self.process, os.WNOHANG)
                if ended:
                    self.status = os.waitstatus_to_exitcode(status)
                    return self.status
        os.kill(self.process, signal.SIGUSR1)
        select.select([self.done], [], [], _SECONDS_TO_DUMP)
        return None

    def kill(self) -> None:
        """Once only, since the number of a group that has ended may be given to another."""
        if self.killed:
            return
        self.killed = True
        with suppress(OSError):
            os.killpg(self.process, signal.SIGKILL)
        if self.status is None:
            os.kill(self.process, signal.SIGKILL)

    def reap(self) -> None:
        if self.status is None:
            self.status = os.waitpid(self.process, 0)[1]
        self.result.close()
        self.trace.close()
        os.close(self.orders)
        os.close(self.done)
        if self.scratch:
            self.scratch.cleanup()


def _limit(kind: int, most: int) -> None:
    # A lower limit is already in force, or the system has no such limit.
    with suppress(ValueError, OSError):
        resource.setrlimit(kind, (most, most))
