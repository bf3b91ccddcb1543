"""The modules that code may import.

A pattern also reads answers, and code for a newer Python, which the parser would refuse. It finds
too much, such as an import in a comment.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

_IMPORT = re.compile(r"(?:\bfrom\s+([\w.]+)\s+)?\bimport\s+(\([^)]*\)|[\w., \t]*)")


def imported_modules(code: str) -> Iterator[str]:
    """After `from`, a name may or may not be a module. A relative one starts with its dots."""
    for package, listed in _IMPORT.findall(code):
        if package:
            yield package
        above = package if not package or package.endswith(".") else f"{package}."
        for name in re.findall(r"[\w.]+", re.sub(r"\sas\s+\w+", "", listed)):
            yield above + name
