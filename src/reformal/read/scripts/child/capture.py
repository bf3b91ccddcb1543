"""Decide which model is the script's, and send it."""

from __future__ import annotations

import json
import os
import sys
import threading
from collections.abc import Callable
from typing import Any, NoReturn, cast

from ... import live
from ...live.wire import to_bytes
from .failures import explain
from .job import Job, Reply, framed
from .later import Later, resolve
from .lines import recorder
from .sources import Sources

_UNUSED = "--data was not used, since no function was chosen (as in {}:NAME)"
_SEEDING = {"seed", "Random", "RandomState", "default_rng"}
_LAZY_WORDS = {
    *("cbLazy", "cbCut", "addLazyConstr", "addLazyConstrs", "addUserCut", "addUserCuts"),
    *("cbMipDefineLazyConstraints", "kCallbackMipDefineLazyConstraints"),
}


class Idle:
    """In the server, where libraries are only imported."""

    really_solves = solving = True

    def solve(
        self, model: Callable[[], Any], objection: Callable[[], Any], call: Callable[[], Any]
    ) -> Any:
        return call()

    def created(self, model: object) -> None:
        pass


class Capture(Idle):
    def __init__(self, job: Job, reply: Reply) -> None:
        self.job, self.reply, self.process = job, reply, os.getpid()
        self.sources = Sources(self._caught)
        self.unused = _UNUSED.format(job.label)
        self.name = job.name  # of a model; None once it proves to be a function's
        self.models: dict[int, tuple[object, int]] = {}
        self.solves: list[int] = []
        self.solving = False
        self.caught: tuple[str, int, bool] | None = None  # the cause, its line, and if too late
        self.handed: dict[int, bytes] = {}
        self.last: set[int] = set()  # the lines of solves after which there is no other
        self.spoiled: list[object] = []
        self.before_solve: Callable[[object], None] | None = None

    def restart(self, job: Job, reply: Reply) -> None:
        """For the next run of a batch."""
        self.job, self.reply, self.process = job, reply, os.getpid()
        self.solves, self.solving = [], False

    @property
    def really_solves(self) -> bool:  # type: ignore[override]
        return self.solving or bool(self.name) or len(self.solves) + 1 < (self.job.turn or 1)

    def created(self, model: object) -> None:
        if not self.solving and live.is_model(model) and self._called_by_user():
            self.models[id(model)] = model, recorder.line()

    def _called_by_user(self) -> bool:
        frame = sys._getframe()
        while frame.f_back and str(frame.f_globals.get("__package__")).startswith(__package__):
            frame = frame.f_back
        return frame.f_code.co_filename in self.sources.trees

    def _caught(self) -> None:
        error = sys.exc_info()[1]
        if error is None or isinstance(error, SystemExit):
            return
        cause, line = explain(error, self.job)
        if isinstance(error, MemoryError):
            self.reply.fail(cause, line)
        if not (self.caught and self.caught[2]):
            self.caught = cause, line, bool(self.models)
        if len(self.reply.notes) < 5:
            self.reply.note(f"the script went on after an error at line {line}: {cause}")

    def forbid(self, change: str) -> None:
        if not self.solving and self._called_by_user():
            self.reply.fail(f"{change}, which cannot be read", recorder.line())

    def handed_over(self, model: object) -> None:
        """A persistent solver does not see what is done to the model afterwards."""
        self.handed[id(model)] = self._describe(model)

    def lazy_word(self) -> str | None:
        words = sorted(_LAZY_WORDS & self.sources.words)
        if not words:
            return None
        return f"a callback may add lazy constraints ({words[0]}), which cannot be read"

    def distrust(self, callback: Any, enabled: bool = False) -> str | None:
        """Only the user's own callback can be seen to add nothing."""
        if not callback:
            return None
        callback = getattr(callback, "func", callback)
        module = sys.modules.get(getattr(callback, "__module__", ""))
        path = getattr(module, "__file__", None)
        own = module is sys.modules["__main__"] or path in self.sources.trees
        if own and not enabled and not self.lazy_word():
            return None
        name = getattr(callback, "__name__", type(callback).__name__)
        return f"the callback `{name}` may add lazy constraints, which cannot be read"

    def solve(
        self, model: Callable[[], Any], objection: Callable[[], Any], call: Callable[[], Any]
    ) -> Any:
        """Stop at the chosen solve. An earlier one is run, since its results may be used."""
        if self.solving:
            return call()
        line = recorder.line()
        try:
            subject = model()
            if self.before_solve:
                self.before_solve(subject)
            elif self._is_chosen(subject, line):
                self._take(subject, objection(), line)
            self.solving = True
            result = call()
        except Exception as error:
            cause = explain(error, self.job)[0]
            if self.solving:
                cause = f"this solve comes before the chosen model and had to be run, but {cause}"
            self.reply.fail(cause, line)
        self.solving = False
        self.reply.note(f"the solve at line {line} was run to reach the chosen model")
        return result

    def _is_chosen(self, model: object, line: int) -> bool:
        if self.name and not any(resolve(self.name, f) is model for f in self.sources.frames()):
            return False
        self.solves.append(line)
        return len(self.solves) == (self.job.turn or 1)

    def _take(self, model: object, objection: str | None, line: int) -> NoReturn:
        if objection:
            self.reply.fail(objection, line)
        if os.getpid() != self.process:
            self.reply.fail("the script solves in a worker process; choose a function", line)
        if self.job.turn is None and line not in self.last:
            self._require_last(model, line)
            self.last.add(line)
        if self.job.turn or self.name:
            self.reply.note(f"the model is the one that is solved at line {line}")
        self.send(model)

    def _require_last(self, model: object, line: int) -> None:
        label = ":".join(filter(None, [self.job.label, self.job.name]))
        choice = f"choose a solve by its turn, as in {label}:1"
        if not self.job.name:
            names = self._names(model)
            choice += f", or a model or function by name, as in {label}:{(names or ['NAME'])[0]}"
        if threading.current_thread() is not threading.main_thread():
            self.reply.fail(f"the script may solve several models, on threads; {choice}", line)
        places = [
            f"line {number}" + ("" if path == self.job.path else f" of {os.path.basename(path)}")
            for path, number in Later(self.sources, live.adapter_for(model)).lines(model, self.name)
        ]
        if places:
            again = ", ".join(places[:5])
            cause = f"the script solves several models: after this solve it may solve at {again}"
            self.reply.fail(f"{cause}; {choice}", line)

    def _names(self, model: object) -> list[str]:
        scopes = [frame.f_locals for frame in self.sources.frames()][::-1]
        return [name for scope in scopes for name, value in scope.items() if value is model]

    def _describe(self, model: object) -> bytes:
        solving, self.solving = self.solving, True
        try:
            return to_bytes(live.describe(model, recorder.lines_for(model)))
        except live.Refusal as refusal:
            self.reply.fail(str(refusal), refusal.line)
        finally:
            self.solving = solving

    def _set_mutable(self, model: object, data: dict[str, Any]) -> None:
        from . import mutable

        try:
            others = mutable.assign(model, data)
        except Exception as error:
            self.reply.fail(f"--data cannot be used: {explain(error, self.job)[0]}")
        if len(others) < len(data):
            self.reply.notes.remove(self.unused)
            if others:
                self.reply.note(f"these keys are not mutable parameters: {', '.join(others)}")

    def _send_mutable(self, model: object) -> NoReturn:
        if live.adapter_for(model) != "pyomo":
            self.reply.fail("the model is not Pyomo's")
        from . import mutable

        self._describe(model)
        self.solving, lines = True, recorder.lines_for(model)
        if self.job.settings is None:
            self.reply.send(json.dumps(mutable.outline(model, lines)).encode())
        self.reply.send(framed(mutable.replies(model, self.job.settings, lines)))

    def _is_unseeded(self) -> bool:
        words = self.sources.words
        return "random" in words | self.sources.packages and _SEEDING.isdisjoint(words)

    def send(self, model: object) -> NoReturn:
        if any(model is one for one in self.spoiled):
            self.reply.fail(
                "the function adds to a global model, and the script has already called it"
            )
        if self.job.data and self.unused in self.reply.notes and live.adapter_for(model) == "pyomo":
            self._set_mutable(model, self.job.data)
        if self.job.outline or self.job.settings is not None:
            self._send_mutable(model)
        description = self._describe(model)
        if self.handed.get(id(model), description) != description:
            self.reply.fail("the model changed after `set_instance`, unknown to its solver")
        if self.job.instances is None and self._is_unseeded():
            self.reply.note("the script uses random numbers without a seed, so its model may vary")
        self.reply.send(description)


current = cast(Capture, Idle())
