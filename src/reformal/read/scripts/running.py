"""Hand a program to a child process, and read its reply."""

from __future__ import annotations

import json
import os
import re
import signal
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from reformal.deadline import Deadline, OutOfTime
from reformal.errors import InputError
from reformal.model.model import Model
from reformal.read import read_text
from reformal.read.described import build_model
from reformal.read.live import Refusal
from reformal.read.live.wire import from_bytes
from reformal.read.scripts import interpreters
from reformal.read.scripts.child import kernel
from reformal.read.scripts.child.job import Job
from reformal.read.scripts.program import Program

Data = str | os.PathLike[str] | Mapping[str, Any] | None

_SECONDS_WITHOUT_DEADLINE = 600.0
_DEFAULT_GIB = 8.0
UNREADABLE = "the script's process gave no readable answer"
_UNCONFINED = "the script ran unconfined, with your access to files and the network"


def confinement_available() -> bool:
    """Whether scripts are kept from the network and the home folder on this system."""
    return kernel.version() > 0


class ScriptError(InputError):
    """The script ran, and gave no model."""

    def __init__(self, cause: str, source: str, line: int | None) -> None:
        super().__init__(cause, source, line)
        self.cause, self.line = cause, line


def run(
    program: Program, python: str | os.PathLike[str] | None, deadline: Deadline, **more: Any
) -> tuple[Job, bytes, list[str]]:
    """The job, which has `more` fields, with the body of its reply and the notes."""
    if not hasattr(os, "fork"):
        raise InputError(
            "scripts need Linux, macOS or WSL; pass a live model or a file", program.label
        )
    path = os.path.realpath(program.path)
    caller = os.path.dirname(path)
    with suppress(OSError):
        caller = os.getcwd()
    left = deadline.left()
    job = Job(
        path=path,
        code=program.code,
        label=program.label,
        caller=caller,
        name=program.name,
        turn=program.turn,
        data=program.data,
        arguments=program.arguments,
        files=program.files,
        confined=confinement_available(),
        readable=interpreters.paths_in("REFORMAL_SCRIPT_READS"),
        memory=_memory_limit(),
        seconds=_SECONDS_WITHOUT_DEADLINE if left == float("inf") else left,
        **more,
    )
    outcome = interpreters.run(job, python, deadline)
    if outcome.status is None and more:
        raise OutOfTime
    if not outcome.reply or outcome.status is None:
        raise _silent_end(outcome, job)
    body, notes = opened(outcome.reply, job.label)
    own = [*([] if job.confined else [_UNCONFINED]), *program.notes]
    return job, body, [*map(_plain, own), *notes]


def read_data(data: Data, deadline: Deadline) -> dict[str, Any] | None:
    if data is None:
        return None
    source = os.fspath(data) if isinstance(data, str | os.PathLike) else None
    try:
        if source is not None:
            values = json.loads(read_text(source, deadline))
        else:
            values = json.loads(json.dumps(data, default=_as_json))
            if _has_other_keys(data):
                raise TypeError("a key is not a string")
    except json.JSONDecodeError as error:
        raise InputError(f"the data is not JSON: {error.msg}", source, error.lineno) from error
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"the data cannot be passed as JSON: {error}", source) from error
    if not isinstance(values, dict):
        raise InputError("the data must be a JSON object", source)
    return values


def _as_json(value: Any) -> Any:
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"it holds a {type(value).__name__}")


def _has_other_keys(value: object) -> bool:
    """JSON would turn them into strings, which the function would then not find."""
    if isinstance(value, Mapping):
        return any(not isinstance(key, str) or _has_other_keys(one) for key, one in value.items())
    return isinstance(value, list | tuple) and any(map(_has_other_keys, value))


def _memory_limit() -> int:
    try:
        limit = int(float(os.environ.get("REFORMAL_SCRIPT_MEMORY", _DEFAULT_GIB)) * 2**30)
    except (ValueError, OverflowError):
        limit = 0
    if not 0 < limit < 2**63:
        raise InputError("REFORMAL_SCRIPT_MEMORY must be a positive number of GiB")
    return limit


def _plain(text: str) -> str:
    """A script chooses these words, and they are shown on terminals."""
    return "".join(letter if letter.isprintable() else " " for letter in text[:2000])


def opened(reply: bytes, label: str) -> tuple[bytes, list[str]]:
    """The body of a reply, and its notes."""
    head, _, body = reply.partition(b"\n")
    try:
        header = json.loads(head)
        notes = list(map(str, header["notes"]))
        if withheld := [name for name in header["unset"] if name in os.environ]:
            notes.append(f"the script was not given the environment's {', '.join(withheld)}")
        if header["error"]:
            cause = "; ".join([header["error"], *notes[-1:]] if withheld else [header["error"]])
            raise ScriptError(_plain(cause), label, int(header["line"]) or None)
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
        raise InputError(UNREADABLE, label) from error
    return body, list(map(_plain, notes))


def model_in(body: bytes, label: str) -> Model:
    try:
        description = from_bytes(body)
    except Refusal as error:
        raise InputError(UNREADABLE, label) from error
    return build_model(description, label)


def _silent_end(outcome: interpreters.Outcome, job: Job) -> InputError:
    # The stack is faulthandler's: innermost first, with escapes for all but ASCII.
    path = re.escape(job.path.encode("ascii", "backslashreplace").decode())
    place = re.search(rf'File "{path}", line (\d+)', outcome.stack)
    if outcome.status is None:
        cause = "the script was still running when time ran out; a longer --timeout may help"
    elif outcome.status < 0:
        cause = f"the script crashed ({signal.strsignal(-outcome.status)})"
        if -outcome.status in (signal.SIGABRT, signal.SIGKILL):
            cause += f", perhaps at its memory limit of {job.memory / 2**30:g} GiB"
    else:
        cause = f"the script exited with status {outcome.status} before it solved a model"
    return InputError(cause, job.label, int(place[1]) if place else None)
