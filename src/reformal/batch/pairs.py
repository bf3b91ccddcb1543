"""Read the list of pairs, and check each one's options."""

from __future__ import annotations

import difflib
import io
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain
from typing import Any, NamedTuple

from reformal.batch.task import READ_OPTIONS, WRITTEN_OPTIONS
from reformal.errors import InputError
from reformal.pipeline.options import Options, Path, deadline_for

Entries = Path | Iterable[Mapping[str, Any]]

_SWITCH = ((bool,), "true or false")
_NUMBER = ((int, float), "a number")
_TEXT = ((str,), "a string")
_NAMES = ((str, list), "a string or a list of strings")
_OPTIONS: Mapping[str, tuple[tuple[type, ...], str]] = {
    **dict.fromkeys(
        ("claim", "scope", "llm", "agent", "agent_runner", "python", *WRITTEN_OPTIONS), _TEXT
    ),
    **dict.fromkeys(("ignore_names", "same_objective"), _SWITCH),
    **dict.fromkeys(
        ("tolerance", "timeout", "max_size", "max_cost", "epsilon", "delta", "margin"), _NUMBER
    ),
    **dict.fromkeys(READ_OPTIONS, ((str, Mapping), "a path or an object")),
    **dict.fromkeys(("on", "files"), _NAMES),
}
_KEYS = ("id", "a", "b", "label", *_OPTIONS)
_SHAPE = 'each line must be one JSON object, such as {"id": 1, "a": "old.lp", "b": "new.lp"}'


class Pair(NamedTuple):
    id: str | int
    label: object
    a: object
    b: object
    options: dict[str, Any]
    fault: str | None = None  # why it cannot be checked


class PairReader:
    """A fault in a line costs only that pair, unless it leaves the pair without an id."""

    def __init__(self, entries: Entries, defaults: Mapping[str, Any]) -> None:
        self.path = os.fsdecode(entries) if isinstance(entries, str | os.PathLike) else None
        self.entries, self.defaults = entries, checked(defaults)
        # A pipe lies in no folder.
        beside = self.path is not None and os.path.isfile(self.path)
        self.folder = os.path.realpath(os.path.dirname(self.path or "") if beside else "")
        self.places: dict[str, int] = {}  # the line of each id
        self.ignored: set[str] = set()

    def __iter__(self) -> Iterator[Pair]:
        entries = self.entries
        numbered = (
            _read(os.fsdecode(entries))
            if isinstance(entries, str | os.PathLike)
            else enumerate(entries, 1)
        )
        for number, entry in numbered:
            yield self._pair(entry, number)

    def _error(self, cause: str, number: int) -> InputError:
        return (
            InputError(cause, self.path, number)
            if self.path
            else InputError(cause, f"pair {number}")
        )

    def _pair(self, entry: object, number: int) -> Pair:
        if not isinstance(entry, Mapping):
            raise self._error(_SHAPE, number)
        # Tables exported as JSON have a null in each empty cell.
        given = {
            str(key).strip().lower().replace("-", "_"): value
            for key, value in entry.items()
            if value is not None and not (isinstance(value, str | float) and _is_blank(value))
        }
        self.ignored.update(given.keys() - _KEYS)
        name, label = plain(given.get("id")), plain(given.get("label"))
        if isinstance(name, bool) or not isinstance(name, str | int):
            raise self._error('each pair needs an "id" that is a string or a whole number', number)
        if (first := self.places.setdefault(str(name), number)) != number:
            earlier = f"line {first}" if self.path else f"pair {first}"
            raise self._error(f"the id {name!r} is also that of {earlier}", number)
        try:
            own = {key: value for key, value in given.items() if key in _OPTIONS}
            options = checked({**self.defaults, **own}) if own else dict(self.defaults)
            for key in (*READ_OPTIONS, *WRITTEN_OPTIONS):
                if isinstance(options.get(key), str):
                    options[key] = _portable(options[key])
            a, b = (_model(given, side, options) for side in "ab")
            return Pair(name, label, a, b, options)
        except InputError as error:
            return Pair(
                name, label, None, None, {**self.defaults}, str(self._error(str(error), number))
            )

    def remarks(self) -> list[str]:
        """Data sets carry keys of their own, but one may be a misspelt option."""
        return [
            f"the key {key!r} is ignored; did you mean {close[0]!r}?"
            for key in sorted(self.ignored)
            if (close := difflib.get_close_matches(key, _KEYS, 1, 0.75))
        ]


def plain(value: Any) -> Any:
    """NumPy's and pandas' values as Python's."""
    return value.tolist() if hasattr(value, "tolist") else value


def _is_blank(value: str | float) -> bool:
    return value == "" or value != value


def checked(given: Mapping[str, Any]) -> dict[str, Any]:
    """The options that are set, in plain types."""
    options: dict[str, Any] = {}
    for name, value in given.items():
        if name not in _OPTIONS:
            raise InputError(f"there is no option {name!r}")
        if value is None:
            continue
        types, wanted = _OPTIONS[name]
        if isinstance(value, str) and str not in types:
            with suppress(ValueError):  # A list converted from CSV holds only text.
                value = json.loads(value.lower())
        if isinstance(value, os.PathLike):
            value = os.fsdecode(value)
        elif isinstance(value, list | tuple | set):
            value = [os.fsdecode(one) if isinstance(one, os.PathLike) else one for one in value]
        # A table's column with empty cells holds floats.
        elif types == (bool,) and isinstance(value, int | float) and value in (0, 1):
            value = bool(value)
        elif name == "max_size" and isinstance(value, float) and value.is_integer():
            value = int(value)
        if (
            not isinstance(value, types)
            or (isinstance(value, bool) and bool not in types)
            or (isinstance(value, list) and not all(isinstance(one, str) for one in value))
        ):
            raise InputError(f"{name} must be {wanted}, not {value!r:.60}")
        options[name] = dict(value) if isinstance(value, Mapping) else value
    Options.among(options).validate()
    deadline_for(options.get("timeout"))
    return options


def seconds_for(options: Mapping[str, Any], *sources: object) -> float:
    """The time that `check` would allow."""
    return deadline_for(options.get("timeout"), *sources, options=Options.among(options)).left()


def _model(given: Mapping[str, Any], side: str, options: Mapping[str, Any]) -> object:
    source = given.get(side)
    if isinstance(source, str | os.PathLike):
        return _portable(os.fsdecode(source))
    if isinstance(source, int | float | list | dict | None):
        raise InputError(f'"{side}" must be the path of a model')
    if options.get("scope", "instance") != "instance":
        raise InputError("for a scope wider than instance, a batch takes models as files")
    from reformal.read import load_model

    return load_model(source)  # A library's own objects cannot pass to another process.


def _portable(path: str) -> str:
    """A list that was written on Windows works everywhere."""
    if "\0" in path:
        raise InputError("a path cannot hold a null character")
    return path.replace("\\", "/")


def _read(path: str) -> Iterator[tuple[int, object]]:
    number = 0
    try:
        with open(path, "rb") as raw:
            text = io.TextIOWrapper(raw, json.detect_encoding(raw.peek(4)[:4]))
            lines = ((n, line) for n, line in enumerate(text, 1) if line.strip())
            for number, line in lines:
                if line.lstrip().startswith("["):
                    yield from enumerate(json.loads("".join(chain([line], text))), number)
                else:
                    yield number, json.loads(line.strip().removeprefix("\ufeff"))
    except OSError as error:
        raise InputError(f"cannot read the file: {error.strerror}", path) from error
    except UnicodeError as error:
        raise InputError("the text is not UTF-8; save the file as UTF-8", path) from error
    except json.JSONDecodeError as error:
        cause = f"this is not JSON ({error.msg} at column {error.colno}); {_SHAPE}"
        raise InputError(cause, path, number + error.lineno - 1) from error
    except (ValueError, RecursionError) as error:
        raise InputError(_SHAPE, path, number or None) from error
