"""Do one task, whatever goes wrong, and keep the models that later tasks need again."""

from __future__ import annotations

import os
import pickle
from time import perf_counter

from reformal.batch.task import Limits, Line, Task
from reformal.deadline import Deadline
from reformal.errors import InputError
from reformal.model.model import Model
from reformal.pipeline import run
from reformal.pipeline.options import Options, Outputs
from reformal.read import scripts
from reformal.read.scripts.program import is_code

_SHARE_FOR_MODELS = 1 / 32  # of the memory limit, pickled; in memory they take several times that
_UNCONFINED = (
    "code cannot be confined on this system, so it was not run; pass --unconfined if you trust it"
)


class Grader:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._models: dict[str, tuple[Model, int]] = {}  # the least recently used first
        self._room = limits.memory * 2**30 * _SHARE_FOR_MODELS
        self._faults: dict[tuple[str, float | None], str] = {}

    def grade(self, task: Task) -> Line:
        start, deadline = perf_counter(), Deadline(task.seconds)
        options = Options.among(task.options)
        try:
            os.chdir(task.folder)
            self._refuse_unconfined(task)
            line = self._answer(task, options, deadline)
        except Exception as error:
            line = run.stopped(options.claim, deadline, error).to_dict()
        if "seconds" in line:
            line["seconds"] = round(perf_counter() - start, 6)
        return line

    def _refuse_unconfined(self, task: Task) -> None:
        # A certificate that is a folder holds Lean code.
        sources = [task.a, task.b, task.command == "recheck" and task.options["certificate"]]
        for source in () if self.limits.unconfined else sources:
            if isinstance(source, str) and is_code(source) and not scripts.confinement_available():
                raise InputError(_UNCONFINED, source)

    def _answer(self, task: Task, options: Options, deadline: Deadline) -> Line:
        a, b = task.a, task.b
        if task.command == "cuts":
            return run.run_cuts(a, b, options, deadline).to_dict()
        if task.command == "recheck":
            return run.run_recheck(a, b, task.options["certificate"], options, deadline).to_dict()
        # Wider scopes, LLMs and agents read the sources themselves.
        if options.scope == "instance" and options.llm is None and options.agent is None:
            key_a, key_b = task.keys
            a = self._reference(key_a, task, options, deadline) if key_a else a
            b = self._model(key_b, b, options, deadline) if key_b else b
        outputs = Outputs(*map(task.options.get, Outputs._fields))
        return run.run_check(a, b, options, outputs, deadline).to_dict()

    def _reference(self, key: str, task: Task, options: Options, deadline: Deadline) -> Model:
        """One that hangs would otherwise cost each of its candidates the whole time."""
        attempt = key, task.options.get("timeout")
        if attempt in self._faults:
            raise InputError(self._faults[attempt])
        try:
            return self._model(key, task.a, options, deadline)
        except InputError as error:
            self._faults[attempt] = str(error)
            raise

    def _model(self, key: str, source: object, options: Options, deadline: Deadline) -> Model:
        if key in self._models:
            self._models[key] = self._models.pop(key)
            return self._models[key][0]
        model = run.load(source, options, deadline)
        size = len(pickle.dumps(model))
        while self._models and self._room < size:
            self._room += self._models.pop(next(iter(self._models)))[1]
        self._models[key] = model, size
        self._room -= size
        return model
