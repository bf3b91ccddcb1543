"""A certificate carries the LLM's proposal, so that a recheck needs neither LLM nor map file."""

from __future__ import annotations

import hashlib
import json
import os
from dataclasses import replace
from pathlib import Path

from reformal.certificate import Rejected, require
from reformal.deadline import Deadline
from reformal.errors import InputError
from reformal.maps.llm.proposal import Proposal
from reformal.pipeline import files
from reformal.pipeline.options import Options
from reformal.read import read_text
from reformal.result import Result

_KEY = '"proposed": '
_IN_A_PROJECT = "proposed.json"


def _statement(folder: str) -> str:
    """Ties the record to the project, which may later be written anew."""
    from reformal.lean import project

    texts = [project.read(Path(folder), name) for name in ("Statement.lean", project.CERTIFICATE)]
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()


def store(certificate: str, proposal: Proposal) -> None:
    entry = _KEY + json.dumps(proposal._asdict())
    if os.path.isdir(certificate):
        path = os.path.join(certificate, _IN_A_PROJECT)
        files.guard_output(path, lambda text: _KEY in text)
        files.write(path, f'{{"statement": "{_statement(certificate)}",\n{entry}\n}}\n')
    else:
        text = Path(certificate).read_text(encoding="utf-8").rstrip().removesuffix("}")
        files.write(certificate, f"{text.rstrip()},\n{entry}\n}}\n")


def _stored(certificate: str, text: str | None, deadline: Deadline) -> Proposal | None:
    is_project = text is None
    if is_project and os.path.isfile(path := os.path.join(certificate, _IN_A_PROJECT)):
        text = read_text(path, deadline)
    if text is None or _KEY not in text:
        return None
    document = files.parsed(text)
    if not isinstance(document, dict) or not isinstance(found := document.get("proposed"), dict):
        return None
    if is_project and document.get("statement") != _statement(certificate):
        return None
    parts = [found.get(name) for name in Proposal._fields]
    require(all(files.is_map(json.dumps(one)) for one in parts), "its proposed map is malformed")
    return Proposal(found["variables"], found["parameters"])


def as_certified(
    a: object, b: object, certificate: str, text: str | None, options: Options, deadline: Deadline
) -> Options:
    """The options under which a certificate was made. A project's folder has no `text`.

    Raises `Rejected` for a forbidden map.
    """
    if (proposal := _stored(certificate, text, deadline)) is None:
        return options
    from reformal.lean.project import CERTIFICATE
    from reformal.pipeline.assisted.rules import admitted

    if text is None and not Path(certificate, CERTIFICATE).is_file():
        options = options._replace(scope="all-sizes")  # such a project needs no --scope
    try:
        return admitted(a, b, proposal, options, deadline)
    except InputError as error:
        raise Rejected(f"its proposed map is not allowed: {error}") from error


def credited(result: Result, used: Options, given: Options) -> Result:
    """The report must not say that the user gave what the LLM did."""
    changes = list(result.changes)
    if used.parameter_map != given.parameter_map:
        changes[:1] = (one.replace("as given", "as the LLM proposed", 1) for one in changes[:1])
    if result and used.map != given.map:
        changes.append("an LLM proposed the map")
    return replace(result, changes=tuple(changes))
