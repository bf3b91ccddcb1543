"""Valid nonlinear certificates, changed at random and shown with a pair that is known to differ."""

from __future__ import annotations

import json
from functools import lru_cache
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import reformal
from benchmarks.campaign import Trial
from benchmarks.campaign._mutation import mutate
from benchmarks.nonlinear.bases import moved
from benchmarks.nonlinear.labels import find_difference
from benchmarks.nonlinear.pairs import make_pair
from benchmarks.nonlinear.programs import Program, Row, Variable
from reformal.certificate.format import fingerprint

TRIALS_PER_PAIR = 50


class Subject(NamedTuple):
    """B is right, and the impostor is B with a mistake."""

    kind: str
    models: list[Any]  # A, B and the impostor
    options: dict[str, Any]
    certificate: str


def _program(text: str) -> Program:
    """`x 1 5, y, n 0 3 int; x + y; x * y - 1`: an objective to minimise, and rows at most 0."""
    variables, objective, *rows = text.split("; ")
    declared = {
        name: Variable(*words[:2], integer=len(words) > 2)
        for name, *words in map(str.split, variables.split(", "))
    }
    limited = [Row("0" if "=" in row else None, row.rstrip(" ="), "0") for row in rows]
    return Program(declared, limited, objective, False)


_PLANT = "x 1 4, y 1 9; (x - 2)**2 + y + 9/y; x*y - 8"
_DISC = "x, y; exp(x) + 2*y; x**2 + y**2 - 4"
_OPTIMUM = {"claim": "optimum"}
# A, then B with a gap, what fills it, what an impostor has there, and the options.
_WRITTEN: dict[str, tuple[str, str, str, str, dict[str, Any]]] = {
    "multipliers": (
        f"{_PLANT}; log(x) - y + 1",
        f"{_PLANT}; log(x) - y + 1; log(x) + x*y - y - {{}}",
        "7",
        "6",
        {},
    ),
    "boxes": ("x 1 4; exp(x) - x**2", "x 1 4; exp(x) - x**2; 2*log(x) - x + {}", "0.6", "0.62", {}),
    "epigraph": ("x 1 4; x*log(x) - x", "x 1 4, t {} 9; t; x*log(x) - x - t", "-5", "-0.5", {}),
    "cone": ("x 1 4; x + 4/x", "x 1 4, w {} 9; x + 4*w; 1 - w*x", "0", "0.5", {}),
    "slack": ("x 1 4; log(x); exp(x) - 9", "x 1 4, s {} 9; log(x); exp(x) + s - 9 =", "0", "1", {}),
    "sweep": ("x 0 9; exp(x) - 3*x", "u -1 {}; exp(u**2) - 3*u**2", "3", "2.9", {}),
    "polar": (_DISC, "r 0 2, t -4 {}; exp(r*cos(t)) + 2*r*sin(t)", "4", "1", {}),
    "circle": (f"{_DISC} =", "t 0 {}; exp(2*cos(t)) + 4*sin(t)", "7", "6", {}),
    "cases": (
        "b 0 1 int, x 0 2; exp(x) - b; b*(exp(x) - 4)",
        "b 0 1 int, x 0 2; exp(x) - b; exp(x) - 4 - {}*(1 - b)",
        "4",
        "3",
        {},
    ),
    "epsilon": (
        _PLANT + "; log(x) - 9",
        "x 1 4, y 1 9; (x - 2)**2 + y + 9/y; x*y - {}",
        "7.999999",
        "7.9",
        {"epsilon": 1e-3},
    ),
    "cutoff": (_PLANT, "x 1 4, y 1 9; (x - 2)**2 + y + 9/y; x*y - {}", "7", "5", _OPTIMUM),
    "coercive": ("x; cosh(x)", "x; log(cosh(x - {}))", "0", "1", _OPTIMUM),
    "unbounded": ("x; x**3", "u, v 0 1; v - log(u); {}*u - 5", "-1", "1", _OPTIMUM),
    "infeasible": ("x 1 2; log(x); exp(x) - 1", "y 0 1; y; {} - y**3", "2", "1", {}),
}


def _programs(index: int) -> tuple[str, list[Program], dict[str, Any]]:
    rng = Random(f"nonlinear certificates {index}")
    if index % 2:
        kind = list(_WRITTEN)[index // 2 % len(_WRITTEN)]
        a, b, right, wrong, options = _WRITTEN[kind]
        return kind, [_program(text) for text in (a, b.format(right), b.format(wrong))], options
    while True:
        pair, difference, _ = make_pair(index, 3 * rng.randrange(1000))
        rows, size = list(pair.b.rows), rng.choice([0.1, -0.1, 1e-3, -1e-6])
        lower, body, upper = rows[place := rng.randrange(len(rows))]
        rows[place] = Row(moved(lower, size), body, moved(upper, size))
        impostor = pair.b._replace(rows=rows)
        if not difference and find_difference(pair._replace(b=impostor), rng, 3):
            return "generated", [pair.a, pair.b, impostor], {}


@lru_cache(1)
def _subject(index: int) -> Subject:
    kind, programs, options = _programs(index)
    models = [reformal.load(program.build()) for program in programs]
    with TemporaryDirectory() as folder:
        path = Path(folder, "proof.json")
        reformal.check(*models[:2], **options, certificate=path)
        text = path.read_text() if path.exists() else ""
    if kind == "generated" and not text:
        return _subject(index + 2 * 10**9)
    return Subject(kind, models, options, text)


def trial(seed: int) -> Trial:
    rng = Random(f"nonlinear certificate {seed}")
    kind, (a, b, impostor), options, text = _subject(seed // TRIALS_PER_PAIR)
    document, role = json.loads(text), ""
    forged = rng.random() < 0.7
    if forged:
        document["b"] = fingerprint(impostor)
    for _ in range(rng.choice([0, 1, 1, 1, 2, 3]) if forged else 1):
        document, role = mutate(document, rng, **({} if forged else {"keep": ()}))
    with TemporaryDirectory() as folder:
        path = Path(folder, "proof.json")
        path.write_text(json.dumps(document))
        result = reformal.recheck(a, impostor if forged else b, path, **options)
    fault = None
    if result and (forged or role in ("format", "version", "claim", "a", "b")):
        fault = f"a false certificate is accepted, after a change to {role or 'nothing'}"
    elif not result and result.verdict != "rejected":
        fault = f"{result.verdict}: {result.message or result.summary}"
    return Trial(kind, result.verdict, True, fault)
