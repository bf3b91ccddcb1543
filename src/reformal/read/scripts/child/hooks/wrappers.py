"""What takes the place of a library's methods, for each library to choose from."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any

from .. import capture, mirror
from ..patching import Around, starting, wrap

Original = Callable[..., Any]
Objection = Callable[..., Any]  # takes a solve call's arguments; gives a reason to refuse, if any

RELAXED = "the script solves only the relaxation of its model ({}), which is not supported"
_LOG_OPTIONS = {"logfile", "log_file"}

# What the script attached to a model or a solver before the solve, by the owner's id.
_attached: dict[int, tuple[object, Any]] = {}


def attach(owner: object, value: Any) -> None:
    _attached[id(owner)] = owner, value


def attachment(owner: object) -> Any:
    return _attached.get(id(owner), (None, None))[1]


def attaches(value: Callable[..., Any]) -> Around:
    def around(original: Original, owner: Any, /, *given: Any, **named: Any) -> Any:
        attach(owner, value(original, *given, *named.values()))
        return original(owner, *given, **named)

    return around


def solves(
    objection: Objection = lambda *_, **__: None,
    model: Callable[..., Any] = lambda first, *_, **__: first,
    with_highs: Callable[[Any], Any] | None = None,
) -> Around:
    """`with_highs` stands in for a missing solver, where an earlier solve has to be run."""

    def around(original: Original, /, *given: Any, **named: Any) -> Any:
        subject, objects = partial(model, *given, **named), partial(objection, *given, **named)
        nested = capture.current.solving

        def call() -> Any:
            try:
                return original(*given, **named)
            except Exception:
                if nested or not with_highs or not find_spec("highspy") or objects():
                    raise
                return with_highs(subject())

        return capture.current.solve(subject, objects, call)

    return around


def creates(original: Original, /, *given: Any, **named: Any) -> Any:
    result = original(*given, **named)
    capture.current.created(given[0] if original.__name__ == "__init__" else result)
    return result


def available(original: Original, /, *given: Any, **named: Any) -> Any:
    """Scripts often give up, before the solve, when their solver is missing."""
    return original(*given, **named) if capture.current.really_solves else True


def nothing(*_: Any, **__: Any) -> None:
    pass


def mirror_files(owner: Any) -> None:
    """Native code does not go through Python's file functions."""

    def around(original: Original, /, *given: Any, **named: Any) -> Any:
        use = mirror.READ if original.__name__.startswith("read") else mirror.WRITE
        given = tuple(mirror.place(one, use) for one in given)
        return original(*given, **{key: mirror.place(one, use) for key, one in named.items()})

    def option(original: Original, /, *given: Any, **named: Any) -> Any:
        if len(given) > 1 and isinstance(given[-2], str) and given[-2].lower() in _LOG_OPTIONS:
            given = (*given[:-1], mirror.place(given[-1], mirror.WRITE))
        return original(*given, **named)

    wrap(owner, starting(owner, "read", "write", "setLogFile", "setLogfile", "WriteModel"), around)
    wrap(owner, ["setParam", "setOptionValue"], option)


def path_at(position: int, use: str) -> Around:
    def around(original: Original, /, *given: Any, **named: Any) -> Any:
        placed = (mirror.place(one, use) if k == position else one for k, one in enumerate(given))
        return original(*placed, **named)

    return around
