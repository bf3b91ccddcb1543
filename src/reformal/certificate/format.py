"""Certificates as JSON. `docs/certificates.md` describes the format."""

from __future__ import annotations

import hashlib
import json
import math
import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple, get_type_hints

import numpy as np
from gmpy2 import mpq

from reformal.certificate import Rejected, require
from reformal.certificate.checker import Certificate, Infeasible, Mapped, Proof, Unbounded
from reformal.certificate.compare import Alignment
from reformal.certificate.implication import Leaf, Split, Tree
from reformal.certificate.obligations import Optima
from reformal.certificate.pair import Phi
from reformal.certificate.rewriter import Step
from reformal.certificate.statement import Statement
from reformal.certificate.steps import STEPS
from reformal.model.arrays import Indices
from reformal.model.model import Model
from reformal.model.numbers import shortest_decimal
from reformal.model.system import Form, Terms

FORMAT, VERSION = "reformal-certificate", 1
_STEPS: dict[str, Any] = {step.__name__.lower(): step for step in STEPS}
_RATIONAL = re.compile(r"-?[0-9]+(/0*[1-9][0-9]*)?")


def fingerprint(model: Model) -> str:
    """A digest of a model's names, structure and numbers, but not of its file's layout."""
    variables, rows, objective = model.variables, model.rows, model.objective
    described: list[Any] = [
        variables.names,
        rows.names,
        [objective.maximize, str(objective.constant)],
        sorted(rows.guards.items()),
        list(model.products),
        [(sos.width, sos.members) for sos in model.sos],
        [(one.kind, one.members, list(map(str, one.numbers))) for one in model.general],
    ]
    if model.formulas is not None:
        nodes = [(op, operands, str(value)) for op, operands, value in model.formulas.nodes]
        described += [nodes, sorted(model.formulas.added.items())]
    digest = hashlib.sha256(json.dumps(described).encode())
    for array in (variables.integer, variables.semi, rows.matrix.starts, rows.matrix.columns):
        digest.update(array.astype("<i8").data)
    limits = (variables.lower, variables.upper, rows.lower, rows.upper)
    for numbers in (*limits, rows.matrix.values, objective.costs):
        digest.update((numbers.floats + 0.0).astype("<f8").data)
        for place in [] if numbers.exact is None else numbers.exact.nonzero()[0].tolist():
            nearest, exact = numbers.floats.item(place), numbers.at(place)
            if math.isfinite(nearest) and exact != shortest_decimal(nearest):
                digest.update(f"{place}:{exact};".encode())
    return digest.hexdigest()


class Subject(NamedTuple):
    """What a certificate is made for."""

    claim: str
    digests: Sequence[str]
    labels: Sequence[str]  # of the two models, for messages

    @staticmethod
    def of(statement: Statement) -> Subject:
        models = statement.a, statement.b
        return Subject(statement.claim, [*map(fingerprint, models)], [one.source for one in models])


def dumps(statement: Statement, certificate: Certificate) -> str:
    return document_text(
        Subject.of(statement), type(certificate).__name__.lower(), _encode(certificate)
    )


def document_text(subject: Subject, kind: str, fields: dict[str, Any]) -> str:
    document = {
        "format": FORMAT,
        "version": VERSION,
        "claim": subject.claim,
        **dict(zip("ab", subject.digests, strict=True)),
        "kind": kind,
        **fields,
    }
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in document.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _encode(value: Any) -> Any:
    if isinstance(value, mpq):
        return str(value)
    if isinstance(value, np.ndarray):
        return value.tolist()
    if isinstance(value, Form):
        return {"terms": _encode(value.terms), "constant": str(value.constant)}
    if hasattr(value, "_asdict"):
        fields = {key: _encode(field) for key, field in value._asdict().items()}
        return {"step": type(value).__name__.lower(), **fields} if type(value) in STEPS else fields
    if isinstance(value, dict):
        return [[key, _encode(item)] for key, item in value.items()]
    return [_encode(item) for item in value] if isinstance(value, list | tuple) else value


def require_made_for(document: Any, subject: Subject) -> None:
    require(isinstance(document, dict) and document.get("format") == FORMAT, "not a certificate")
    version = document.get("version")
    require(type(version) is int and version == VERSION, f"version {version!r} is not supported")
    claim = document.get("claim")
    require(claim == subject.claim, f"it was made for the claim {claim!r}")
    for side, digest, label in zip("ab", subject.digests, subject.labels, strict=True):
        require(document.get(side) == digest, f"it was not made for {label}")


def decode(document: Any, statement: Statement) -> Certificate:
    """The certificate in a parsed JSON document, if it was made for this statement."""
    require_made_for(document, Subject.of(statement))
    try:
        return _certificate(document)
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise Rejected(f"it is malformed ({type(error).__name__}: {error})") from error


def _certificate(document: Any) -> Certificate:
    if document["kind"] == "unbounded":
        points, rays = ([list(map(rational, p)) for p in document[k]] for k in ("points", "rays"))
        require(len(points) == len(rays) == 2, "each model needs a point and a direction")
        return Unbounded(points, rays)
    proofs = list(map(_proof, document["proofs"]))
    if document["kind"] == "infeasible":
        return Infeasible(proofs)
    require(document["kind"] == "mapped", "its kind is unknown")
    aligned, phi, optima = document["alignment"], document["phi"], document["optima"]
    rows_a, rows_b = _indices(aligned["rows_a"], 0), _indices(aligned["rows_b"], 0)
    require(len(rows_a) == len(rows_b), "a row has no partner")
    return Mapped(
        list(map(_step, document["steps_a"])),
        list(map(_step, document["steps_b"])),
        Alignment(_indices(aligned["partners"], -1), rows_a, rows_b),
        None if phi is None else Phi(rational(phi["scale"]), rational(phi["offset"])),
        None
        if optima is None
        else Optima(list(map(rational, optima["point"])), rational(optima["value"])),
        proofs,
        [(rational(ours), rational(theirs)) for ours, theirs in document.get("knots", ())],
    )


def _step(fields: Any) -> Step:
    require(fields["step"] in _STEPS, "a step is unknown")
    kind = _STEPS[fields["step"]]
    step: Step = kind(*(read(fields[name]) for name, read in _field_readers(kind).items()))
    return step


@cache
def _field_readers(step: type) -> dict[str, Callable[[Any], Any]]:
    """A step's annotations say how to read it, so a new step needs nothing here."""
    readers: dict[object, Callable[[Any], Any]] = {
        int: index,
        mpq: rational,
        Terms: _terms,
        Sequence[Tree]: lambda trees: [list(map(_node, tree)) for tree in trees],
    }
    return {name: readers[hint] for name, hint in get_type_hints(step).items()}


def _proof(fields: Any) -> Proof:
    tree, pieces = fields["tree"], fields["pieces"]
    if pieces is not None:
        pieces = [
            {index(j): Form(_terms(form["terms"]), rational(form["constant"])) for j, form in piece}
            for piece in pieces
        ]
    return Proof(
        None if tree is None else list(map(_node, tree)), rational(fields["slack"]), pieces
    )


def _node(fields: Any) -> Leaf | Split:
    if "multipliers" in fields:
        return Leaf(_terms(fields["multipliers"]))
    known = fields["kind"] in ("integer", "semi", "sos")
    require(known and type(fields["at"]) is int, "a case split is malformed")
    return Split(fields["kind"], index(fields["number"]), fields["at"])


def _terms(pairs: Any) -> Terms:
    return {index(key): rational(value) for key, value in pairs}


def rational(text: Any) -> mpq:
    require(_RATIONAL.fullmatch(text), "a number is not a fraction")
    return mpq(text)


def index(value: Any) -> int:
    require(type(value) is int and value >= 0, "an index is not a whole number")
    return int(value)


def _indices(values: Any, least: int) -> Indices:
    whole = isinstance(values, list) and set(map(type, values)) <= {int}
    require(whole and min(values, default=0) >= least, "an index is not a whole number")
    return np.array(values, np.intp)
