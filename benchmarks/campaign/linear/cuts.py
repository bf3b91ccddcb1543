"""`reformal cuts` on a tiny model with one more row."""

from __future__ import annotations

from math import inf
from pathlib import Path
from random import Random

import reformal
from benchmarks.campaign import Trial
from benchmarks.campaign.linear.cases import random_style
from benchmarks.campaign.linear.judge import point_of
from benchmarks.campaign.linear.models import random_model, random_row
from benchmarks.campaign.linear.truth import Form, Mapped, Space
from benchmarks.exact import Model
from benchmarks.write import write


def _same_points(a: Model, b: Model) -> bool:
    forms = [Form({name: 1}) for name in a.variables]
    spaces = (Space(model.copy(objective={})) for model in (a, b))
    return Mapped(*spaces, forms, forms).holds("equivalent", True)


def _relaxed(model: Model, added: int = 0) -> Model:
    """Without integrality and indicators, but with this many of the last rows as they are."""
    rows = [
        row for k, row in enumerate(model.rows) if not row.guard or k >= len(model.rows) - added
    ]
    variables = {name: var._replace(integer=False) for name, var in model.variables.items()}
    return model.copy(variables=variables, rows=rows)


def _effects(a: Model, b: Model) -> set[str]:
    if not _same_points(a, b):
        return {"keeps-optimum" if Space(a).least == Space(b).least else "cuts-optimum"}
    if b.rows[-1].guard or Space(_relaxed(a)).least == inf:
        return {"implied", "tightens"}
    return {"implied" if _same_points(_relaxed(a), _relaxed(b)) else "tightens"}


def cuts_trial(seed: int, folder: Path, timeout: float) -> Trial:
    rng = Random(seed)
    style = random_style(rng)
    a = random_model(rng, style)
    row = random_row(rng, a, style)
    b = a.copy(rows=[*a.rows, row if row.upper is None else row._replace(lower=None)])
    paths = write(a, folder / "a.lp"), write(b, folder / "b.lp")
    found = reformal.cuts(*paths, tolerance=0, timeout=timeout)
    effect, witness = (
        (found.cuts[0].effect, found.cuts[0].witness) if found.cuts else ("implied", None)
    )
    if found.message or effect in ("unknown", "removes-points"):
        return Trial("cuts", "unknown", False, found.message)
    fault = None
    if effect not in (allowed := _effects(a, b)):
        fault = f"the effect is {effect}, not {' or '.join(allowed)}"
    elif effect != "implied":
        point = point_of(witness)
        inside, outside = (_relaxed(a), _relaxed(b, 1)) if effect == "tightens" else (a, b)
        optimal = effect != "cuts-optimum" or Space(a).least in (-inf, Space(a).cost.at(point))
        if inside.violations(point) or not outside.violations(point) or not optimal:
            fault = "the witness shows nothing"
    return Trial("cuts", "classified", True, fault)
