"""Tiny linear pairs, judged by listing every point, by exact polyhedra, or by construction."""

from __future__ import annotations

from contextlib import suppress
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import reformal
from benchmarks.audit import ACCEPTED
from benchmarks.campaign import Trial
from benchmarks.campaign.linear.cases import Case, case
from benchmarks.campaign.linear.cuts import cuts_trial
from benchmarks.campaign.linear.judge import Judge, witness_fault
from benchmarks.campaign.linear.truth import TooLarge
from benchmarks.write import write

_TIMEOUT = 20
_CUTS_IN_EVERY = 25


def trial(seed: int) -> Trial:
    with TemporaryDirectory() as folder:
        if seed % _CUTS_IN_EVERY == 0:
            with suppress(TooLarge):  # for the oracle; the seed then gives a pair
                return cuts_trial(seed, Path(folder), _TIMEOUT)
        return judged(case(seed), Path(folder))


def judged(posed: Case, folder: Path) -> Trial:
    paths, proof = (
        (write(posed.a, folder / "a.lp"), write(posed.b, folder / "b.lp")),
        folder / "p.json",
    )
    report = reformal.check(*paths, certificate=proof, timeout=_TIMEOUT, **posed.options).to_dict()
    verdict, judge, kind, fault = report["verdict"], Judge(posed), posed.family, None
    if verdict in ACCEPTED:
        again = reformal.recheck(*paths, proof, timeout=_TIMEOUT, **posed.options)
        fault = None if again.verdict == verdict else f"recheck says {again.verdict}"
    try:
        fault = fault or _fault(report, posed, judge)
    except TooLarge:
        kind += ", too large to list"
    with suppress(TooLarge):
        kind = (verdict == "unknown" and _excuse(posed, judge)) or kind
    return Trial(kind, verdict, verdict in (*ACCEPTED, "refuted"), fault)


def _fault(report: dict[str, Any], posed: Case, judge: Judge) -> str | None:
    match report["verdict"]:
        case "refuted" if posed.holds:
            return "refuted, but it holds by construction"
        case "refuted":
            return witness_fault(report["counterexample"], posed) or judge.refutation_fault(report)
        case "proved":
            return judge.proof_fault(report)
        case "within-tolerance" if posed.family != "rounded" and not _has_long_fraction(posed):
            return judge.proof_fault(report)
        case "error":
            return report["message"]
    return None


def _has_long_fraction(posed: Case) -> bool:
    """Whether there is a number that the tolerance may take for a rounded one."""
    numbers = [
        number
        for model in (posed.a, posed.b)
        for number in (
            *model.objective.values(),
            *(n for row in model.rows for n in (*row.terms.values(), row.lower, row.upper)),
        )
    ]
    return any(n and n.denominator > 1 and abs(n.numerator) > 10**8 for n in numbers)


def _excuse(posed: Case, judge: Judge) -> str | None:
    """Why a pair may have to stay `unknown`: failing to find a map refutes nothing."""
    if posed.holds or "map" in posed.options or judge.no_map_can_serve or judge.some_map_serves:
        return None
    if judge.claim == "reformulation":
        return "unknown by design: reformulation, no map given"
    alike = judge.a.least == judge.b.least or judge.a.least == -inf or judge.claim == "optimum"
    return "unknown by design: no near map, optima no help" if alike and not judge.forced else None
