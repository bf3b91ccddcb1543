"""The files that a pair reads: a change to one redoes the pair, and a cluster is sent them."""

from __future__ import annotations

import glob
import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path

from reformal.read.scripts.imports import imported_modules
from reformal.read.scripts.program import PARAMETERS, file_of, names_script

_MOST_IN_A_FOLDER = 2000
_REMEMBERED = 1024
# A pattern reads answers, and code for a newer Python, which the parser would refuse.
_STRING = re.compile(r"""(?=["']([^"'\n\\\0]{1,250})["'])""")
_PLACEHOLDER = re.compile(r"\{[^{}]*\}|%\d*[sd]|\*+")
_SUFFIX = re.compile(r"\.\w+$")
_COMPANIONS = (PARAMETERS, "formulation.json")  # Readers look for these beside a script.


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def files_under(path: str) -> Iterator[str]:
    """The file itself, or those in the folder that are not hidden."""
    if os.path.isfile(path):
        yield path
        return
    for folder, inner, names in os.walk(path):
        inner[:] = sorted(name for name in inner if not _is_hidden(name))
        paths = (os.path.join(folder, name) for name in sorted(names) if not _is_hidden(name))
        yield from filter(os.path.isfile, paths)


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name == "__pycache__"


class Inputs:
    def __init__(self, folder: str, written: Iterable[str]) -> None:
        """`written` names the batch's own outputs, which change from run to run."""
        self.folder, self.written = folder, {os.path.realpath(path) for path in written}
        self.of = lru_cache(_REMEMBERED)(self._of)
        self._reached = lru_cache(_REMEMBERED)(_reached)
        self._digest = lru_cache(2 * _MOST_IN_A_FOLDER)(_digest_of)

    def _of(self, source: str) -> dict[str, str]:
        """The digest of each file that the source needs, by absolute path."""
        path = os.path.normpath(os.path.join(self.folder, file_of(source)))
        found: dict[str, str] = {}
        waiting = list(files_under(path))
        home = os.path.dirname(path) if waiting == [path] else path
        while waiting:
            one = waiting.pop()
            if one not in found and one not in self.written and (hashed := self._digest(one)):
                found[one] = hashed
                if one.endswith(".py") or (one == path and names_script(one)):
                    waiting += self._named_by(one, home)
        return found

    def _named_by(self, script: str, home: str) -> list[str]:
        try:
            code = Path(script).read_text("utf-8", "replace")
        except OSError:
            return []
        starts = frozenset([home, os.path.dirname(script), self.folder])
        names = {*_modules(code), *_STRING.findall(code), *_COMPANIONS}
        return [file for name in names for file in self._reached(name, starts)]


def _reached(name: str, starts: frozenset[str]) -> list[str]:
    """The files in these folders that a name in a script may mean."""
    return [
        file
        for start in starts
        for path in _matches(start, name)
        if not _holds(path, start) and any(_holds(root, path) for root in starts)
        for file in islice(files_under(path), _MOST_IN_A_FOLDER)
        if any(_may_offer(root, file) for root in starts)
    ]


def _digest_of(path: str) -> str | None:
    try:
        with open(path, "rb", 0) as file:
            hashed = hashlib.sha256()
            while block := file.read(1 << 16):
                hashed.update(block)
            return hashed.hexdigest()[:32]
    except OSError:
        return None


def _modules(code: str) -> Iterator[str]:
    """Each file that an import could mean."""
    for module in imported_modules(code):
        parts = [part for part in module.split(".") if part]
        above = "../" * (len(module) - len(module.lstrip(".")) - 1)
        for end in range(1, len(parts) + 1):
            stem = above + "/".join(parts[:end])
            yield from (f"{stem}.py", f"{stem}/__init__.py")


def _matches(start: str, name: str) -> list[str]:
    """What a string may name, where `data_{n}.csv` stands for all such files."""
    if _SUFFIX.search(name) and _PLACEHOLDER.search(name):
        pattern = "*".join(map(glob.escape, _PLACEHOLDER.split(name)))
        if not os.path.isabs(pattern):
            names = islice(glob.iglob(pattern, root_dir=start), _MOST_IN_A_FOLDER)
            return [os.path.normpath(os.path.join(start, one)) for one in names]
    path = name if os.path.isabs(name) else f"{start}{os.sep}{name}"
    return [os.path.normpath(path)] if os.access(path, os.F_OK) else []


def _holds(folder: str, path: str) -> bool:
    return (path + os.sep).startswith(folder.rstrip(os.sep) + os.sep)


def _may_offer(root: str, file: str) -> bool:
    """A script must not reach a private file by naming it, and so having it sent to a cluster."""
    root, file = os.path.realpath(root), os.path.realpath(file)
    parts = os.path.relpath(file, root).split(os.sep) if _holds(root, file) else []
    if not parts or any(map(_is_hidden, parts)):
        return False
    return len(parts) == 1 or not _holds(root, os.path.realpath(os.path.expanduser("~")))
