"""What a script's text says about the files and modules that it needs."""

from __future__ import annotations

import os
from typing import NamedTuple

from .job import Job, Reply
from .survey import survey

_LONGEST_PATH = 250
_MOST_LITERALS = 2000
_NATIVE_READERS = {"polars", "pyarrow", "duckdb", "h5py", "netCDF4", "xarray", "subprocess"}


class Surroundings(NamedTuple):
    folder: str  # where relative paths start
    literals: list[str]  # strings in the code that may be paths, and patterns for such files
    shadowed: list[str]  # imported names that files beside the script also have


def surroundings_of(job: Job, reply: Reply) -> Surroundings:
    own = os.path.dirname(job.path)
    try:
        code = survey(job.code, job.path)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return Surroundings(own, [], [])  # Running it will name the cause.
    texts = [t for t in dict.fromkeys(code.strings) if len(t) <= _LONGEST_PATH and t.isprintable()]
    paths = [t for t in texts if ("." in t or "/" in t) and t.strip("./")][:_MOST_LITERALS]
    folder = _working_folder(own, job.caller, paths, reply)
    if not _NATIVE_READERS.isdisjoint(code.packages):
        paths += _unseen_reads(texts, folder)
    shadowed = [name for name in code.packages if os.path.isfile(f"{own}/{name}.py")]
    return Surroundings(folder, paths, shadowed)


def _unseen_reads(texts: list[str], folder: str) -> list[str]:
    """Patterns for the files that native code may read by paths that the script puts together."""
    names = {one for text in texts for one in (text, os.path.dirname(text))}
    relative = sorted(name for name in names | {""} if not os.path.isabs(name))
    return [os.path.join(n or ".", "*") for n in relative if os.path.isdir(os.path.join(folder, n))]


def _working_folder(own: str, caller: str, paths: list[str], reply: Reply) -> str:
    """The script's folder, unless its files are found only from the caller's."""
    if caller == own:
        return own
    relative = [path for path in paths if not os.path.isabs(path)]
    here, there = (
        [path for path in relative if os.path.exists(os.path.join(folder, path))]
        for folder in (own, caller)
    )
    if there and not here:
        return caller
    for path in here:
        if path in there:
            reply.note(f"{path} is the one beside the script, not the current folder's")
    return own
