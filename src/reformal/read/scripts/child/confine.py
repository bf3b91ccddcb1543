"""What a confined script may read and write."""

from __future__ import annotations

import os
import pwd
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.util import find_spec

from . import kernel
from .job import Job
from .surroundings import Surroundings

_HOMES = ("/home", "/root", "/mnt/c/Users")
_PRIVATE = ("/run", "/proc", "/dev")
_SYSTEM = ("/proc/self", "/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/proc/version")
_DEVICES = ("/dev/null", "/dev/zero", "/dev/random", "/dev/urandom")
_PROJECT_MARKS = (".git", "pyproject.toml", "setup.py", "requirements.txt")


def within(path: str, folder: str) -> bool:
    return (path + "/").startswith(folder.rstrip("/") + "/")


@cache
def _homes() -> list[str]:
    homes = [*_HOMES, os.path.expanduser("~"), *_entries("/home")]
    with suppress(KeyError):
        homes.append(pwd.getpwuid(os.getuid()).pw_dir)
    return sorted({os.path.realpath(home) for home in homes} - {"/"})


def _holds_a_home(folder: str) -> bool:
    return any(within(home, folder) for home in _homes())


def _entries(folder: str) -> list[str]:
    """Without links, since a rule for a link would open its target."""
    try:
        with os.scandir(folder) as entries:
            return [entry.path for entry in entries if not entry.is_symlink()]
    except OSError:
        return []


def _around(path: str, closed: list[str]) -> Iterator[str]:
    """Landlock can only allow, so a folder is closed by allowing all that is beside it."""
    inner = [one for one in closed if within(one, path)]
    if not inner:
        yield path
    elif path not in inner:
        for entry in _entries(path):
            yield from _around(entry, inner)


def usual_paths() -> list[str]:
    """The interpreter and its libraries, which often lie in the home folder."""
    if not kernel.version():
        return []
    paths = [*sys.path, sys.executable, os.path.join(__file__, "..", "..", "..")]
    paths += os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)
    for prefix in sys.prefix, sys.base_prefix:
        paths += [os.path.join(prefix, part) for part in ("bin", "lib", "lib64", "pyvenv.cfg")]
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):
            paths += getattr(module, "MAPPING", {}).values()
    real = {os.path.realpath(path) for path in paths if path}
    kernel.call_filter()  # cached here, for all workers
    return [path for path in real if not _holds_a_home(path)]


def use_bundled_licence() -> bool:
    """Gurobi's builds models of any size, and needs no home folder and no licence server."""
    spec = find_spec("gurobipy") if kernel.version() else None
    licence = os.path.join(os.path.dirname((spec and spec.origin) or ""), ".libs", "gurobi.lic")
    if found := bool(spec) and os.path.exists(licence):
        os.environ["GRB_LICENSE_FILE"] = licence
    return found


def _project(folder: str) -> str:
    """The nearest folder at or above this one that looks like a project, or else this one."""
    above = folder
    while above != "/" and not _holds_a_home(above):
        if any(os.path.exists(os.path.join(above, mark)) for mark in _PROJECT_MARKS):
            return above
        above = os.path.dirname(above)
    return folder


def _own_rules(folder: str, literals: list[str]) -> Iterator[tuple[str, int]]:
    """A folder of the script's, but not its hidden entries such as `.env`."""
    if not any(within(folder, home) for home in _homes()):
        return
    yield folder, kernel.LIST
    entries = _entries(folder)
    shown = [entry for entry in entries if not os.path.basename(entry).startswith(".")]
    if _holds_a_home(folder):
        named = {os.path.normpath(f"{folder}/{literal}") for literal in literals}
        shown = [e for e in shown if os.path.isfile(e) and (e.endswith(".py") or e in named)]
    elif len(shown) == len(entries):
        shown = [folder]
    yield from ((entry, kernel.READ) for entry in shown)


def enter(job: Job, around: Surroundings, scratch: str, usual: list[str]) -> None:
    paths = [*_around("/", [*_homes(), *_PRIVATE]), *_SYSTEM, *usual, *job.readable]
    rules = [(path, kernel.READ) for path in paths]
    rules += [(path, kernel.WRITE) for path in (scratch, *_DEVICES)]
    folder = os.path.dirname(job.path)
    for own in {folder, _project(folder), around.folder}:
        rules += _own_rules(own, around.literals)
    kernel.restrict(rules)
