"""Adapters that describe the live models of modelling libraries.

This folder also runs as a package of its own, under interpreters from Python 3.9 on that lack
Reformal. So it imports only the standard library, itself (relatively), and the adapted library.

An adapter is a module with `describe(model, lines: Lines) -> Description`. It leaves the model as
it was, and raises `Refusal` for whatever it cannot represent.
"""

from __future__ import annotations

from importlib import import_module

from .description import Description, Lines, Refusal, no_lines
from .libraries import LIBRARIES

__all__ = ["Description", "Lines", "Refusal", "adapter_for", "describe", "is_model"]

_BY_CLASS = {name: one.adapter for one in LIBRARIES.values() for name in one.models}


def adapter_for(model: object) -> str | None:
    """The name of the module that reads this object. No library is imported."""
    for base in type(model).__mro__:
        adapter = _BY_CLASS.get(f"{str(base.__module__).partition('.')[0]}.{base.__name__}")
        if adapter:
            return adapter
    return None


def is_model(model: object) -> bool:
    return adapter_for(model) is not None


def describe(model: object, lines: Lines = no_lines) -> Description:
    """Describe a live model, or raise `Refusal`."""
    adapter = adapter_for(model)
    if adapter is None:
        raise Refusal(f"an object of type {type(model).__name__} is not a model that can be read")
    description: Description = import_module(f".{adapter}", __name__).describe(model, lines)
    return description
