"""Readers, one for each format or library."""

from __future__ import annotations

import codecs
import gzip
import os
import re
import zlib
from collections.abc import Callable
from typing import Any

from reformal.deadline import Deadline
from reformal.errors import InputError
from reformal.model.model import Model
from reformal.read.lp import read_lp
from reformal.read.mps import read_mps

LARGEST_MODEL, LARGEST_TEXT = 4 << 30, 256 << 20
_CHUNK = 1 << 26
_MOST_COMPRESSED = 250  # models shrink up to some 30 times, and a bomb a thousand
READERS = {".lp": read_lp, ".mps": read_mps}
_ENDINGS = f"{', '.join(READERS)} (gzipped or not)"
_SCRIPT = re.compile(r"\.(py|md)(:[^/\\]+)?$", re.IGNORECASE)


def load_model(
    source: object,
    deadline: Deadline | None = None,
    *,
    data: Any = None,
    python: str | None = None,
) -> Model:
    """Read a file, a script, a folder or a live model, or raise `InputError`.

    `data` and `python` are for scripts: their function's arguments, and their interpreter.
    """
    deadline = deadline or Deadline()
    if isinstance(source, Model):
        return source
    if not isinstance(source, str | os.PathLike):
        from reformal.read.described import read_live

        deadline.step = "reading a live model"
        return read_live(source)
    path = os.fsdecode(source)
    if _reader_for(path) is None:
        if _SCRIPT.search(path) or os.path.isdir(path):
            from reformal.read.scripts import read_script

            return read_script(path, deadline, data=data, python=python)
        raise InputError(f"a model must be a folder, or end in {_ENDINGS}, .py or .md", path)
    return read_model(path, deadline)


def _reader_for(path: str) -> Callable[[str, str, Deadline], Model] | None:
    return READERS.get(os.path.splitext(path.lower().removesuffix(".gz"))[1])


def read_model(path: str | os.PathLike[str], deadline: Deadline | None = None) -> Model:
    """Read an LP or MPS file, gzipped or not, or raise `InputError`."""
    source = os.fspath(path)
    deadline = deadline or Deadline()
    deadline.step = f"reading {source}"
    reader = _reader_for(source)
    if reader is None:
        raise InputError(f"a model's name must end in {_ENDINGS}", source)
    return reader(read_text(source, deadline, LARGEST_MODEL), source, deadline)


def read_text(source: str, deadline: Deadline, largest: int = LARGEST_TEXT) -> str:
    """The text of a UTF-8 file, with every line ending as a newline."""
    data = _read_bytes(source, deadline, largest).removeprefix(codecs.BOM_UTF8)
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    deadline.check()
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        cause = "the text is not UTF-8 (it may be UTF-16 or Latin-1); save the file as UTF-8"
        raise InputError(cause, source, data.count(b"\n", 0, error.start) + 1) from error


def _read_bytes(source: str, deadline: Deadline, largest: int) -> bytes:
    chunks: list[bytes] = []
    total, packed = 0, source.lower().endswith(".gz")
    try:
        with gzip.open(source) if packed else open(source, "rb", 0) as file:
            stored = os.fstat(file.fileno()).st_size
            # Most files then come in one piece, which need not be copied.
            size = min(max(stored, 1 << 16), _CHUNK)
            while max(total, stored) <= largest and (chunk := file.read(size)):
                chunks.append(chunk)
                total += len(chunk)
                deadline.check()
                if packed and stored and total > max(_CHUNK, _MOST_COMPRESSED * stored):
                    cause = f"it unpacks to more than {_MOST_COMPRESSED} times its size"
                    raise InputError(f"{cause}; if it is a model, unpack it first", source)
    except (OSError, EOFError, ValueError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise InputError(f"cannot read the file: {cause}", source) from error
    if max(total, stored) > largest:
        raise InputError(f"the file is larger than {largest >> 20:,} MiB", source)
    return b"".join(chunks)
