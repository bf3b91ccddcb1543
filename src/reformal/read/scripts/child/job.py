"""What the caller asks of a child, and how the child answers."""

from __future__ import annotations

import json
import os
import signal
from typing import Any, NamedTuple, NoReturn


class Job(NamedTuple):
    path: str  # absolute; what the code's frames are called
    code: str
    label: str  # the script as the user wrote it, for suggestions
    caller: str  # the user's current folder
    name: str | None  # the chosen model or function
    turn: int | None  # the chosen solve call, from 1
    data: dict[str, Any] | None
    arguments: list[str]
    files: dict[str, str]  # paths, and the text that the script is to find there
    confined: bool
    readable: list[str]  # beyond the usual
    memory: int
    seconds: float
    instances: list[dict[str, Any]] | None = None  # changes to these fields, for one run each
    isolated: bool = True  # each of those runs has a process of its own
    settings: list[dict[str, Any]] | None = None  # values of a Pyomo model's mutable parameters
    outline: bool = False  # send a Pyomo model in terms of those parameters


class Reply:
    """One line of JSON, then the description if there is one."""

    def __init__(self, result: int, done: int) -> None:
        self.result, self.done = result, done
        self.notes: list[str] = []
        self.unset: set[str] = set()  # environment variables that the script did not find

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def header(self, error: str = "", line: int = 0) -> bytes:
        fields = {"error": error, "line": line, "notes": self.notes, "unset": sorted(self.unset)}
        return json.dumps(fields).encode() + b"\n"

    def send(self, description: bytes = b"", error: str = "", line: int = 0) -> NoReturn:
        """Ends the process, which no `except` or `finally` of the script can prevent."""
        try:
            with open(self.result, "wb") as file:
                file.write(self.header(error, line))
                file.write(description)
            os.write(self.done, b"1")
        finally:
            # The whole group, as this may be a worker that the script forked.
            os.killpg(0, signal.SIGKILL)
            os._exit(0)

    def fail(self, cause: str, line: int = 0) -> NoReturn:
        self.send(error=cause, line=line)


def framed(replies: list[bytes]) -> bytes:
    return b"".join(len(reply).to_bytes(8, "big") + reply for reply in replies)


def unframed(body: bytes) -> list[bytes]:
    replies, start = [], 0
    while start < len(body):
        end = start + 8 + int.from_bytes(body[start : start + 8], "big")
        replies.append(body[start + 8 : end])
        start = end
    return replies
