"""Run a script as Python would, up to its model."""

from __future__ import annotations

import ast
import inspect
import os
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from types import ModuleType
from typing import Any, NoReturn

from ... import live
from . import batch, capture, mirror
from .failures import explain
from .job import Job, Reply
from .later import solve_words
from .lines import recorder
from .pairs import as_tuples, paired
from .patching import wrap
from .surroundings import Surroundings
from .survey import survey, word
from .tuples import by_tuples, tupled

_LIBRARY_NAME = "__script__"  # under which a main guard stays shut
_DEFINITIONS = (ast.FunctionDef, ast.ClassDef)


def run(job: Job, around: Surroundings, scratch: str, reply: Reply) -> NoReturn:
    files = mirror.enter(scratch, around.folder, job.confined)
    for path, text in job.files.items():
        files.plant(path, text)
    for literal in around.literals:
        # Native code may read these unseen.
        if not os.path.isabs(literal):
            with suppress(OSError):
                files.place(literal, mirror.READ)
                if "*." in literal or "/*" in literal:
                    files.place(os.path.dirname(literal) or ".", mirror.LIST)
    tempfile.tempdir = scratch
    os.environ.update(dict.fromkeys(("TMPDIR", "MPLCONFIGDIR", "XDG_CACHE_HOME"), scratch))
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed()
    folder = os.path.dirname(job.path)
    sys.path.insert(0, folder)
    for name in around.shadowed:
        sys.modules.pop(name, None)
    sys.argv = [files.root + job.path, *job.arguments]
    recorder.path = job.path
    capture.current = capture.Capture(job, reply)
    _Script(capture.current).run()


class _Script:
    def __init__(self, taker: capture.Capture) -> None:
        self.taker, self.job, self.reply = taker, taker.job, taker.reply
        self.module = sys.modules["__main__"] = sys.modules[_LIBRARY_NAME] = ModuleType("__main__")
        self.module.__file__ = sys.argv[0]
        self.scope = vars(self.module)
        wrap(type(os.environ), ["__getitem__"], self._look_up)

    def _look_up(self, original: Callable[..., Any], environment: Any, key: Any) -> Any:
        try:
            return original(environment, key)
        except KeyError:
            frame = sys._getframe(2)
            while frame.f_back and frame.f_globals.get("__name__") in ("os", "collections.abc"):
                frame = frame.f_back
            if frame.f_code.co_filename in self.taker.sources.trees:
                self.reply.unset.add(os.fsdecode(key))
            raise

    def run(self) -> NoReturn:
        name = self.job.name
        try:
            code = self.taker.sources.compile(self.job.code, self.job.path)
            self.tree = self.taker.sources.trees[self.job.path]
            self.functions = [one.name for one in self.tree.body if isinstance(one, _DEFINITIONS)]
            if name in self.functions:
                self.module.__name__ = _LIBRARY_NAME
                self.taker.before_solve = self._interrupt
            elif self.job.data is not None:
                self.reply.note(self.taker.unused)
            try:
                exec(code, self.scope)
            except SystemExit as error:
                if not self._is_plain_end(error):
                    raise
            self._finish()
        except BaseException as error:
            cause, line = explain(error, self.job)
            if isinstance(error, SystemExit) and self.taker.caught:
                cause, line, _ = self.taker.caught
            self.reply.fail(cause, line)

    def _is_plain_end(self, error: SystemExit) -> bool:
        """As in `sys.exit(main())`, on the last line."""
        frames = error.__traceback__ and error.__traceback__.tb_next
        if error.code or not frames or frames.tb_lineno != self.tree.body[-1].end_lineno:
            return False
        deeper = frames.tb_next and frames.tb_next.tb_frame.f_code.co_filename
        return deeper not in self.taker.sources.trees and bool(self.taker.models)

    def _interrupt(self, model: object) -> None:
        """A script without a main guard solves on its own, perhaps after defining the function."""
        if self.job.name in self.scope:
            try:
                self._call(str(self.job.name))
            except BaseException as error:
                self.reply.fail(*explain(error, self.job))

    def _finish(self) -> NoReturn:
        name, taker = self.job.name, self.taker
        if name is None:
            if not self._candidates() and not taker.caught:
                self._call_the_only_function()
            self._send_unsolved(self._candidates())
        first, *rest = name.split(".")
        value = self.scope.get(first)
        for attribute in rest:
            value = getattr(value, attribute, None)
        if live.is_model(value) or _models_in(value):
            self._send_unsolved(_models_in(value))
        if callable(value) and not rest:
            self._call(name)
        models = [key for key, one in self.scope.items() if live.is_model(one)]
        known = ", ".join(models + self.functions) or "none"
        self._fail_if_caught(True)
        self.reply.fail(f"the script has no model or function named `{name}` (it has: {known})")

    def _candidates(self) -> list[object]:
        found = {id(one): one for one in self.scope.values() if live.is_model(one)}
        found.update((key, model) for key, (model, _) in self.taker.models.items())
        concrete = [one for one in found.values() if getattr(one, "_constructed", True)]
        return concrete or list(found.values())

    def _call_the_only_function(self) -> None:
        unused = [name for name in self.functions if name not in self.taker.sources.words]
        if len(unused) == 1:
            self.reply.note(f"the script itself builds no model, so `{unused[0]}` was called")
            self._call(unused[0])

    def _call(self, name: str) -> NoReturn:
        if self.job.instances is None:
            self._call_once(name)

        def one(job: Job, reply: Reply) -> None:
            self.job, self.reply = job, reply
            self.taker.restart(job, reply)
            try:
                self._call_once(name)
            except (Exception, SystemExit) as error:
                reply.fail(*explain(error, job))

        batch.run_each(self.job, self.reply, one)

    def _call_once(self, name: str) -> NoReturn:
        taker, function = self.taker, self.scope[name]
        taker.before_solve, taker.name = None, None
        earlier = self._candidates()
        taker.models.clear()
        taker.caught = None
        taker.sources.outermost = sys._getframe()
        arguments = self._arguments(name, function)
        if name in _unguarded(self.tree):
            # The script has already called the function, which may add to a global model.
            taker.spoiled = earlier
        result = function(**arguments)
        made = [model for model, _ in taker.models.values()]
        self._send_unsolved(_models_in(result) or made or earlier)

    def _arguments(self, name: str, function: Callable[..., Any]) -> dict[str, Any]:
        data = self.job.data or {}
        with suppress(ValueError):
            self.reply.notes.remove(self.taker.unused)
        parameters = inspect.signature(function).parameters.values()
        named = [one for one in parameters if one.kind not in (one.VAR_KEYWORD, one.VAR_POSITIONAL)]
        missing = [one.name for one in named if one.default is one.empty and one.name not in data]
        taken = {one.name: data[one.name] for one in named if one.name in data}
        for node in self.tree.body:
            if isinstance(node, ast.FunctionDef) and node.name == name:
                keys = paired(self.tree, node).keys() - tupled(node)
                data = {key: as_tuples(one) if key in keys else one for key, one in data.items()}
                taken = {key: data[key] for key in taken}
                taken.update((one, by_tuples(taken[one])) for one in tupled(node) & taken.keys())
        if len(missing) == 1 and data and not taken:
            self.reply.note(f"the data was passed whole to `{name}`, as `{missing[0]}`")
            return {missing[0]: data}
        if missing:
            line = getattr(getattr(function, "__code__", None), "co_firstlineno", 0)
            cause = f"`{name}` needs {', '.join(missing)}; pass a JSON object of them with --data"
            self.reply.fail(cause, line if name in self.functions else 0)
        if any(one.kind == one.VAR_KEYWORD for one in parameters):
            return {**data, **taken}
        if len(taken) < len(data):
            others = ", ".join(key for key in data if key not in taken)
            self.reply.note(f"`{name}` does not take these keys of the data: {others}")
        return taken

    def _fail_if_caught(self, whenever: bool) -> None:
        """Otherwise a model that was left half built would be taken for the whole."""
        caught = self.taker.caught
        if caught and (whenever or caught[2]):
            self.reply.fail(f"{caught[0]} (the script caught this, and solved nothing)", caught[1])

    def _send_unsolved(self, models: list[object]) -> NoReturn:
        label, taker = self.job.label, self.taker
        self._fail_if_caught(not models)
        if self.job.turn and (taker.solves or self.job.turn > 1):
            self.reply.fail(
                f"there is no solve {self.job.turn}: the script has {len(taker.solves)}"
            )
        if not models:
            choices = " or ".join(f"{label}:{name}" for name in self.functions[:5])
            hint = f"; choose a function: {choices}" if choices and not self.job.name else ""
            self.reply.fail(f"the script builds no model of a supported library{hint}")
        if len(models) > 1:
            names = {id(value): f"`{key}`" for key, value in self.scope.items()}
            made = {key: f"one from line {line}" for key, (_, line) in taker.models.items()}
            known = ", ".join({**made, **names}.get(id(one), "another") for one in models[:5])
            self.reply.fail(f"the script builds several models ({known}); choose with {label}:NAME")
        solves = solve_words(taker.sources) - {"minimize", "maximize", "run"}
        if not self.job.name and solves & survey(self.job.code, self.job.path).words:
            self.reply.note("the script ended before its solve call; the model is as it was left")
        taker.send(models[0])


@cache
def _unguarded(tree: ast.Module) -> set[str]:
    guards = (one for one in tree.body if isinstance(one, ast.If))
    shut = [one for one in guards if "__name__" in map(word, ast.walk(one.test))]
    return {word(node) for one in tree.body if one not in shut for node in ast.walk(one)}


def _models_in(value: Any) -> list[object]:
    """A function may return its model among its variables, or as an attribute."""
    if live.is_model(value):
        return [value]
    if isinstance(value, (type, ModuleType)):
        return []
    parts = value if isinstance(value, (tuple, list, dict)) else getattr(value, "__dict__", ())
    parts = parts.values() if isinstance(parts, dict) else parts
    return list({id(part): part for part in parts if live.is_model(part)}.values())
