"""Pairs of formulations for all data, labelled by running them on small data and listing points.

A proof must survive that data and its own recheck. Its certificate is then forged, for B with a
slip in it, and must not prove what the data contradicts.
"""

from __future__ import annotations

import hashlib
import json
import math
import re
import tempfile
from collections.abc import Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from random import Random
from typing import Any

import reformal
from benchmarks.campaign import Trial
from benchmarks.campaign._mutation import HEADER, mutate
from benchmarks.campaign.parametric import pairs, truth
from benchmarks.campaign.parametric.library import built
from benchmarks.campaign.parametric.pairs import Pair
from benchmarks.campaign.parametric.truth import Listing
from reformal.model.indexed.text import show
from reformal.read.indexed.parametric import load_parametric
from reformal.result import Result

_CLAIMS = ("equivalent", "equivalent", "reformulation", "optimum")
SECONDS = 2  # for a check; only a pair that is neither proved nor refuted takes that long
_FORGED = 0.5  # of the certificates
Data = dict[str, Any]


def trial(seed: int) -> Trial:
    random = Random(seed)
    pair = pairs.drawn(random)
    options: Data = {"claim": random.choice(_CLAIMS), "scope": "all-data"}
    options["max_size"] = random.choice([2, 2, 3])
    with tempfile.TemporaryDirectory() as folder:
        a, b = _saved(pair, folder)
        proof, fault = Path(folder, "proof.json"), None
        result = reformal.check(a, b, certificate=proof, timeout=SECONDS, **options)
        if result.verdict == "refuted":
            fault = _unfounded(pair, result)
        elif result.verdict == "proved":
            data = list(pairs.small_data(pair, random))
            again = reformal.recheck(a, b, proof, **options)
            fault = _contradiction(pair, result, data)
            fault = fault or (None if again.verdict == "proved" else again.summary)
            if not fault and random.random() < _FORGED:
                fault = _forgery(pair, proof, options, data, random)
    kind = "Pyomo" if pair.pyomo else pair.kind
    # Where B has no model for some of A's data, `unknown` is the full answer.
    decided = result.verdict in ("proved", "refuted") or bool(
        (result.coverage or {}).get("refused")
    )
    return Trial(kind, result.verdict, decided, fault)


def _saved(pair: Pair, folder: str | Path) -> tuple[str, str]:
    paths = Path(folder, "a.py"), Path(folder, "b.py")
    for path, model in zip(paths, (pair.a, pair.b), strict=True):
        path.write_text(model.script() if pair.pyomo else model.function(), encoding="utf-8")
    name = "" if pair.pyomo else ":build"
    return f"{paths[0]}{name}", f"{paths[1]}{name}"


def _forgery(
    pair: Pair, proof: Path, options: Data, data: Sequence[Data], random: Random
) -> str | None:
    """Point the certificate at another B, and perhaps change it or the claim that it is for."""
    pair = pair._replace(b=pairs.slipped(pair.b, random, pair.pyomo))
    a, b = _saved(pair, proof.parent)
    document = json.loads(proof.read_text(encoding="utf-8"))
    formulation = load_parametric(b, like=load_parametric(a)).formulation
    document["b"] = formulation and hashlib.sha256(show(formulation).encode()).hexdigest()
    if random.random() < 0.2:
        document["claim"] = options["claim"] = random.choice(_CLAIMS)
    for _ in range(random.choice([0, 0, 1, 2])):
        document, _ = mutate(document, random, HEADER if random.random() < 0.9 else ())
    proof.write_text(json.dumps(document), encoding="utf-8")
    result = reformal.recheck(a, b, proof, timeout=SECONDS, **options)
    fault = _contradiction(pair, result, data) if result.verdict == "proved" else None
    return fault and f"a forged certificate is accepted, but {fault}"


def _listings(pair: Pair, data: Data) -> list[Listing | None]:
    """B is listed under A's names."""
    codes = pair.a.function(), pair.b._replace(renamed=False).function()
    return [model and Listing(model) for model in (built(code, data) for code in codes)]


def _is_covered(data: Data, sizes: Mapping[str, Sequence[int | None]]) -> bool:
    for name, (least, most) in sizes.items():
        listed = name.split("_")[1] if "_" in name else "items" if "items" in data else "w"
        values = data[name] if name in data else len(data[listed])
        for value in values if isinstance(values, list) else [values]:
            if (least is not None and value < least) or (most is not None and value > most):
                return False
    return True


def _contradiction(pair: Pair, result: Result, instances: Sequence[Data]) -> str | None:
    """Under a map that is not the one meant, only the statuses must agree."""
    names = pairs.RENAMED if pair.b.renamed else {}
    meant = all(
        names.get(ours[0], ours[0]) + ours[1:] == theirs
        for ours, theirs in (result.map or {}).items()
    )
    related = []
    for data in instances:
        a, b = _listings(pair, data) if _is_covered(data, result.sizes or {}) else (None, None)
        if a is None:
            continue
        if b is None:
            return f"B has no model for {data}"
        if (fault := truth.difference(a, b, result.claim)) and (
            meant or result.claim == "reformulation" or a.status != b.status
        ):
            return f"{fault} on {data}"
        related += truth.related(a, b) if result.claim == "reformulation" else []
    return None if truth.increasing(related) else "no one φ serves all data"


def _of_pyomo(values: Data) -> Data:
    data: Data = {"n": pairs.PYOMO_SIZE}
    for name, value in sorted(values.items()):
        data[name[0]] = [*data.get(name[0], []), value] if "[" in name else value
    return data


def _unfounded(pair: Pair, result: Result) -> str | None:
    """Why the counterexample does not show what it says."""
    found, optima = result.to_dict()["counterexample"], []
    for shown in found.get("instances", [found]):
        data = _of_pyomo(shown["data"]) if pair.pyomo else shown["data"]
        a, b = _listings(pair, data)
        if a is None or b is None:
            return f"{'A' if a is None else 'B'} does not accept {data}"
        for side, model in ("a", a), ("b", b):
            status, value = shown["results"][side]["status"], shown["results"][side]["value"]
            if status != model.status or (
                value and not math.isclose(Fraction(value), model.sense * model.best)
            ):
                return f"{side.upper()} is {model.status} at {model.best}, not {value}, on {data}"
        optima.append((a.best, b.best))
    if len(optima) > 1:
        return "one φ relates these optima" if truth.increasing(optima) else None
    assert a is not None and b is not None
    if found["kind"] == "feasibility":
        here, there = (a, b) if found["feasible_in"] == "a" else (b, a)
        point = dict.fromkeys(here.variables, Fraction(0))
        for name, value in found["point"].items():
            old = {new: old for old, new in pairs.RENAMED.items()}
            point[re.sub(r"^\w+", lambda one: old.get(one[0], one[0]), name)] = Fraction(value)  # noqa: B023
        if here.worth(point) == math.inf or there.worth(point) < math.inf:
            return f"the point {found['point']} is no counterexample on {data}"
        return None
    if found["rules_out"] == "any-map" and result.claim != "reformulation":
        return None if a.status != b.status else f"both models are {a.status} on {data}"
    return None if truth.difference(a, b, result.claim) else f"the models agree on {data}"
