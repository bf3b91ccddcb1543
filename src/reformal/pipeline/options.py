"""What the user asked for. Nothing here needs NumPy, so `--help` answers at once."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple, get_args

from reformal.deadline import Deadline
from reformal.errors import InputError

Path = str | os.PathLike[str]
DEFAULT_TOLERANCE = 1e-11
CLAIMS = ("equivalent", "reformulation", "optimum")
Scope = Literal["instance", "all-data", "all-sizes"]
SCOPES = get_args(Scope)
_LOOSEST_TOLERANCE = 0.01
_BASE_SECONDS, _LLM_SECONDS, _AGENT_SECONDS = 60.0, 300.0, 1800.0
_BYTES_A_SECOND = 1_000_000
_GZIP_RATIO = 10


class Options(NamedTuple):
    """The options that state a claim."""

    claim: str = "equivalent"
    scope: str = "instance"
    map: Path | Mapping[str, str] | None = None
    on: str | Iterable[str] | None = None
    ignore_names: bool = False
    same_objective: bool = False
    tolerance: float = DEFAULT_TOLERANCE
    data: Path | Mapping[str, object] | None = None
    python: Path | None = None
    parameter_map: Path | Mapping[str, str] | None = None
    max_size: int | None = None
    epsilon: float | None = None
    delta: float | None = None
    margin: float | None = None
    llm: str | None = None
    agent: str | None = None
    max_cost: float | None = None
    agent_runner: str | None = None
    map_is_proposed: bool = False  # by an LLM, so that the rules for found maps apply

    @staticmethod
    def among(arguments: Mapping[str, Any]) -> Options:
        """Other arguments are passed over, and options that are absent keep their defaults."""
        return Options(**{name: arguments[name] for name in Options._fields if name in arguments})

    def validate(self) -> None:
        if self.claim not in CLAIMS:
            raise InputError(f"the claim must be one of {', '.join(CLAIMS)}")
        if self.scope not in SCOPES:
            raise InputError(f"the scope must be one of {', '.join(SCOPES)}")
        if self.scope == "instance" and (self.parameter_map, self.max_size) != (None, None):
            raise InputError("--parameter-map and --max-size need --scope all-data or all-sizes")
        for name in ("ignore_names", "same_objective"):
            if isinstance(getattr(self, name), str):  # "false" would count as true
                raise InputError(f"{name} must be True or False")
        if not isinstance(self.on, Iterable | None):
            raise InputError("--on needs at least one name")
        if self.max_size is not None and not (type(self.max_size) is int and self.max_size > 0):
            raise InputError("--max-size must be a positive whole number")
        for name in ("epsilon", "delta", "margin"):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, int | float) and 0 < value < math.inf):
                raise InputError(f"--{name} must be a positive number")
            if value is not None and self.epsilon is None:
                raise InputError(f"--{name} needs --epsilon")
        if not isinstance(self.tolerance, int | float) or not (
            math.isfinite(self.tolerance) and 0 <= self.tolerance <= _LOOSEST_TOLERANCE
        ):
            raise InputError(f"the tolerance must be a number from 0 to {_LOOSEST_TOLERANCE}")


class Outputs(NamedTuple):
    certificate: Path | None = None
    save_map: Path | None = None
    emit_smt: Path | None = None
    html: Path | None = None

    def validate(self) -> None:
        for name, path in zip(self._fields, self, strict=True):
            if path is not None:
                as_path(path, f"--{name.replace('_', '-')}")


def as_path(value: object, what: str) -> str:
    if not isinstance(value, str | os.PathLike):
        raise InputError(f"{what} must be a path, not {type(value).__name__}")
    if not (path := os.fsdecode(value)) or "\0" in path:
        raise InputError(f"{what} must be a path, not {path!r}")
    return path


def text_size(source: object) -> int:
    """Roughly the bytes of text in a file; 0 for anything else."""
    try:
        name = as_path(source, "a model")
        return os.stat(name).st_size * (_GZIP_RATIO if name.lower().endswith(".gz") else 1)
    except (InputError, OSError, ValueError):
        return 0


def deadline_for(
    timeout: float | None, *sources: object, options: Options | None = None
) -> Deadline:
    """By default a minute, and more for large files, an LLM or an agent."""
    if timeout is None:
        timeout = _LLM_SECONDS if options and options.llm else _BASE_SECONDS
        timeout = _AGENT_SECONDS if options and options.agent else timeout
        timeout += sum(map(text_size, sources)) / _BYTES_A_SECOND
    if not isinstance(timeout, int | float) or math.isnan(timeout) or timeout <= 0:
        raise InputError("the timeout must be a positive number of seconds")
    return Deadline(timeout)
