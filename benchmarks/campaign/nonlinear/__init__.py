"""Nonlinear pairs, labelled by construction or by listing every point."""

from __future__ import annotations

from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import reformal
from benchmarks.campaign import Trial
from benchmarks.campaign.nonlinear.changed import changed
from benchmarks.campaign.nonlinear.edges import degenerate, far_away
from benchmarks.campaign.nonlinear.lookalikes import lookalike
from benchmarks.campaign.nonlinear.rewritten import listed, rewritten
from benchmarks.campaign.nonlinear.truth import Case, fault_of

FAMILIES = (changed, listed, rewritten, changed, listed, far_away, degenerate, lookalike, rewritten)
SECONDS = 10


def case_of(seed: int) -> Case:
    return FAMILIES[seed % len(FAMILIES)](Random(f"nonlinear {seed}"))


def trial(seed: int) -> Trial:
    case = case_of(seed)
    models = [reformal.load(program.build()) for program in (case.a, case.b)]
    with TemporaryDirectory() as folder:
        path = Path(folder, "proof.json")
        result = reformal.check(*models, **case.options, certificate=path, timeout=SECONDS)
        fault = fault_of(case, result)
        if result and not (again := reformal.recheck(*models, path, **case.options)):
            fault = fault or f"recheck says {again.verdict}: {again.summary}"
    return Trial(case.kind, result.verdict, result.verdict != "unknown", fault)
