"""The files that a check writes: certificates, maps and SMT queries."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable, Mapping

from reformal.certificate import Rejected
from reformal.certificate.format import FORMAT
from reformal.errors import InputError
from reformal.pipeline.options import Options, Outputs, as_path

QUERY_START = "; Reformal"


def is_certificate(text: str) -> bool:
    return f'"format": "{FORMAT}"' in text[:100]


def parsed(text: str) -> object:
    """A certificate's JSON."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Rejected(f"it is not valid JSON ({error})") from error


def is_map(text: str) -> bool:
    try:
        entries = json.loads(text)
    except (ValueError, RecursionError):
        return False
    return isinstance(entries, dict) and all(isinstance(one, str) for one in entries.values())


def guard_output(
    path: str, same_kind: Callable[[str], bool], others: Iterable[object] = ()
) -> None:
    """Refuse, before any work is done, to replace a file of another kind or one that is in use."""
    if not os.path.isdir(os.path.dirname(path) or "."):
        raise InputError("its folder does not exist", path)
    used = {os.path.realpath(one) for one in others if isinstance(one, str | os.PathLike)}
    if os.path.realpath(path) in used:
        raise InputError("another option names this file too, so it is not overwritten", path)
    if os.path.isfile(path) or os.path.isdir(path):
        try:
            with open(path, encoding="utf-8-sig", errors="replace") as file:
                found = file.read()
        except OSError as error:
            raise InputError(f"cannot write here: {error.strerror}", path) from error
        if found and not same_kind(found):
            raise InputError("the file holds something else, so it is not overwritten", path)


def write(path: str, text: str) -> None:
    try:
        with open(path, "w", encoding="utf-8", newline="\n") as file:
            file.write(text)
    except OSError as error:
        raise InputError(f"cannot write the file: {error.strerror}", path) from error


def write_map(path: str, found: Mapping[str, str]) -> None:
    write(path, json.dumps(found, indent=1, ensure_ascii=False) + "\n")


def names_a_folder(path: str) -> bool:
    return os.path.isdir(path) or path.endswith(("/", os.sep))


def make_folder(path: str) -> None:
    try:
        os.makedirs(path, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder: {error.strerror}", path) from error


def prepare(options: Options, outputs: Outputs, *, project: bool) -> None:
    """Guard the outputs of a check. With `project`, the certificate is Lean's to guard."""
    certificate, save_map, folder = paths_of(outputs)
    inputs = [options.map, options.parameter_map, options.data]
    if certificate and not project:
        guard_output(certificate, is_certificate, inputs)
    if save_map:
        guard_output(save_map, is_map, [*inputs, certificate])
    if folder:
        make_folder(folder)


def paths_of(outputs: Outputs) -> tuple[str | None, str | None, str | None]:
    """Those of the certificate, the map and the queries."""
    certificate, save_map, folder = (as_path(p, "an output") if p else None for p in outputs[:3])
    return certificate, save_map, folder
