"""A private copy of the file tree, made as the script touches it.

The script starts in the mirror of its folder, so native code that writes to a relative path does
no harm. Python's file functions are wrapped to copy a file in before its first use, and to send
writes to absolute paths there too. This keeps honest scripts tidy; `confine` stops the others.
"""

from __future__ import annotations

import builtins
import io
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib.machinery import FileFinder
from threading import RLock
from typing import Any

from .confine import within

READ, LIST, WRITE = "read", "list", "write"
_USES = {
    **dict.fromkeys(("stat", "lstat", "access", "readlink"), (READ,)),
    **dict.fromkeys(("listdir", "scandir"), (LIST,)),
    **dict.fromkeys(("mkdir", "rmdir", "remove", "unlink", "chdir"), (WRITE,)),
    **dict.fromkeys(("chmod", "chown", "utime", "truncate", "setxattr"), (WRITE,)),
    **dict.fromkeys(("rename", "replace", "link", "symlink"), (WRITE, WRITE)),
}
_PATH_KEYWORDS = {"path": 0, "file": 0, "src": 0, "dst": 1}
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_LARGEST_COPY = 1 << 24  # a larger file is linked, until Python writes to it


class Mirror:
    def __init__(self, scratch: str, start: str, confined: bool) -> None:
        self.start = start  # of relative paths
        # Only the kernel can stop native code from writing through a link.
        self.largest_copy = _LARGEST_COPY if confined else sys.maxsize
        self.scratch, self.root = scratch, os.path.join(scratch, "root")
        self.fetched = {"/"}
        self.folders: dict[int, str] = {}  # by descriptor
        self.lock, self.busy = RLock(), False
        os.mkdir(self.root)

    def real(self, text: str) -> str:
        """A path or a message as the user knows it."""
        return text.replace(self.root, "")

    @contextmanager
    def _unwrapped(self) -> Iterator[bool]:
        with self.lock:
            busy, self.busy = self.busy, True
            try:
                yield busy
            finally:
                self.busy = busy

    def place(self, path: Any, use: str, dir_fd: int | None = None) -> Any:
        """The path to use instead, with whatever it needs copied in."""
        if not isinstance(path, (str, bytes, os.PathLike)) or not os.fspath(path):
            return path
        with self._unwrapped() as nested:
            if nested:
                return path
            text = os.fsdecode(path)
            start = "" if dir_fd is None else self.folders.get(dir_fd, "")
            absolute = os.path.abspath(os.path.join(start, text))
            mirrored = within(absolute, self.root)
            if not mirrored and not self._diverts(absolute, use):
                return path
            real = self.real(absolute) or "/"
            self._fetch(real)
            copy = self.root + real
            if use == LIST:
                self._fetch_entries(real)
            elif use == WRITE and os.path.islink(copy) and os.readlink(copy) == real:
                os.remove(copy)
                shutil.copyfile(real, copy)
            if mirrored:
                return path
            return os.fsencode(copy) if isinstance(path, bytes) else copy

    def _diverts(self, real: str, use: str) -> bool:
        if within(real, self.scratch) or real.startswith(("/dev/", "/proc/")):
            return False
        if use == WRITE:
            return True
        touched = real in self.fetched or os.path.lexists(self.root + real)
        return touched and not os.path.isdir(real)

    def _fetch(self, real: str) -> None:
        """Once only, so that what the script removes stays removed."""
        if real in self.fetched:
            return
        self._fetch(os.path.dirname(real))
        self.fetched.add(real)
        copy = self.root + real
        if not os.path.exists(real) or os.path.lexists(copy):
            return
        with suppress(OSError):
            if os.path.isdir(real):
                os.mkdir(copy)
            elif os.path.isfile(real) and os.path.getsize(real) <= self.largest_copy:
                shutil.copy2(real, copy)
                return
        # Also for a file that may not be read, so that the script meets the true error.
        with suppress(OSError):
            os.symlink(real, copy)

    def _fetch_entries(self, real: str) -> None:
        with suppress(FileNotFoundError, NotADirectoryError):
            for name in os.listdir(real):
                self._fetch(os.path.join(real, name))

    def plant(self, path: str, text: str) -> None:
        copy = self.root + self.real(os.path.abspath(path))
        os.makedirs(os.path.dirname(copy), exist_ok=True)
        with open(copy, "w", encoding="utf-8") as file:
            file.write(text)

    def finder(self, entry: str) -> Any:
        """Imports from a mirrored folder look in the real one."""
        real = self.real(os.path.abspath(entry))
        if real == os.path.abspath(entry) or not os.path.isdir(real):
            raise ImportError
        for hook in sys.path_hooks[1:]:
            with suppress(ImportError):
                return hook(real)
        return FileFinder(real)

    def audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        """For the ways to a file that are not wrapped, where no kernel stands guard."""
        if event == "open" and arguments[2] & _WRITING and not isinstance(arguments[0], int):
            path = os.path.realpath(os.fsdecode(arguments[0]))
            if not within(path, self.scratch) and not within(path, "/dev"):
                raise PermissionError(f"a script may not write to {path}")


active: Mirror | None = None


def place(path: Any, use: str) -> Any:
    return active.place(path, use) if active else path


def _call(original: Callable[..., Any], uses: tuple[str, ...], /, *given: Any, **named: Any) -> Any:
    if active is None:
        return original(*given, **named)
    arguments = list(given or (["."] if uses == (LIST,) and not named else []))
    dir_fd = named.get("dir_fd")
    for position, use in enumerate(uses[: len(arguments)]):
        arguments[position] = active.place(arguments[position], use, dir_fd)
    for keyword in _PATH_KEYWORDS.keys() & named:
        named[keyword] = active.place(named[keyword], uses[_PATH_KEYWORDS[keyword]], dir_fd)
    return original(*arguments, **named)


def _open(original: Callable[..., Any], /, *given: Any, **named: Any) -> Any:
    mode = given[1] if len(given) > 1 else named.get("mode", "r")
    return _call(original, (WRITE if set(mode) & set("wax+") else READ,), *given, **named)


def _os_open(
    original: Callable[..., int], /, path: Any, flags: int, *more: int, **named: Any
) -> int:
    if active is None:
        return original(path, flags, *more, **named)
    dir_fd = named.get("dir_fd")
    path = active.place(path, WRITE if flags & _WRITING else READ, dir_fd)
    whole = os.path.join(active.folders.get(dir_fd, "") if dir_fd else "", os.fsdecode(path))
    if not os.path.isdir(whole):
        return original(path, flags, *more, **named)
    # Through a folder's descriptor its files can be removed, so it must be the mirror's.
    whole = os.path.abspath(active.place(active.place(whole, WRITE), LIST))
    descriptor = original(whole, flags, *more)
    active.folders[descriptor] = whole
    return descriptor


def _rmtree(original: Callable[..., None], /, path: Any, *more: Any, **named: Any) -> None:
    original(place(path, WRITE), *more, **named)


def install() -> None:
    """Before libraries take their own references. A partial does not bind as a method."""
    builtins.open = io.open = partial(_open, io.open)
    os.open = partial(_os_open, os.open)
    shutil.rmtree = partial(_rmtree, shutil.rmtree)  # type: ignore[assignment]
    for name, uses in _USES.items():
        if hasattr(os, name):
            setattr(os, name, partial(_call, getattr(os, name), uses))


def enter(scratch: str, folder: str, confined: bool) -> Mirror:
    global active
    active = Mirror(scratch, folder, confined)
    os.chdir(folder)
    sys.path_hooks.insert(0, active.finder)
    if not confined:
        sys.addaudithook(active.audit)
    return active
