"""Changed and forged linear certificates. Whatever the checker accepts is held against the truth.

A trial takes a tiny pair with a proof. It changes the certificate, points it at a near-identical
pair that is false, changes that too, and offers random steps to the rewriter.
"""

from __future__ import annotations

import json
from contextlib import suppress
from math import inf
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any, get_type_hints

from gmpy2 import mpq

import reformal
from benchmarks.audit import ACCEPTED
from benchmarks.campaign import Trial
from benchmarks.campaign._mutation import HEADER, mutate
from benchmarks.campaign.linear.cases import Case, case, random_style
from benchmarks.campaign.linear.judge import Judge
from benchmarks.campaign.linear.models import Style, edit, random_model
from benchmarks.campaign.linear.truth import Form, Mapped, Space, TooLarge
from benchmarks.convert import from_reformal
from benchmarks.write import write
from reformal.certificate import Rejected
from reformal.certificate.format import fingerprint
from reformal.certificate.rewriter import Rewriter
from reformal.certificate.steps import STEPS, Implied, Repeat, Round
from reformal.deadline import Deadline
from reformal.model.convert import to_system
from reformal.model.system import Terms

MUTANTS = 10  # of the true certificate, and twice as many of the forged one
_TRIES, _STEPS_OFFERED, _TIMEOUT = 8, 30, 20
_UNRELATED_IN_EVERY = 8
_NUMBERS = [mpq(text) for text in ("0", "1", "1", "-1", "2", "-3", "1/2")]
_NOT_OFFERED = (Implied, Round, Repeat)  # the first needs a proof, and the others are not exact
_FIELDS = {step: get_type_hints(step).values() for step in STEPS if step not in _NOT_OFFERED}


class _Fault(Exception):
    pass


class _Pair:
    def __init__(self, posed: Case, folder: Path) -> None:
        self.judge, self.path = Judge(posed), folder / "proof.json"
        self.models = [reformal.load(write(one, folder / "m.lp")) for one in (posed.a, posed.b)]
        self.options = {**posed.options, "timeout": _TIMEOUT}

    def accepts(self, document: Any) -> bool:
        self.path.write_text(json.dumps(document))
        result = reformal.recheck(*self.models, self.path, **self.options)
        fault = result.message if result.verdict == "error" else None
        if accepted := result.verdict in ACCEPTED:
            fault = self.judge.proof_fault(result.to_dict())
        if fault:
            raise _Fault(f"{fault}: {json.dumps(document)}")
        return accepted

    def try_mutants(self, document: Any, count: int, rng: Random) -> None:
        for _ in range(count):
            changed = document
            for _ in range(rng.choice((1, 1, 2, 3))):
                changed, _ = mutate(changed, rng)
            self.accepts(changed)


def trial(seed: int) -> Trial:
    rng = Random(seed)
    with TemporaryDirectory() as folder:
        while True:
            style = random_style(rng)._replace(extreme=False)
            if seed % _UNRELATED_IN_EVERY:
                posed = case(rng.getrandbits(60), style)
            else:
                posed = _without_optima(rng, style := style._replace(continuous=1, products=False))
            try:
                with suppress(TooLarge):
                    if posed.family != "rounded" and (
                        done := _try(posed, style, rng, Path(folder))
                    ):
                        return done
            except _Fault as fault:
                return Trial(posed.family, "accepted", True, str(fault))


def _without_optima(rng: Random, style: Style) -> Case:
    """Unrelated models, both infeasible or both unbounded, whose proof seldom has a map."""
    least, models = rng.choice((inf, -inf)), []
    while len(models) < 2:
        model = random_model(rng, style)
        with suppress(TooLarge):
            models += [model] * (Space(model).least == least)
    return Case("unrelated", *models, {"claim": "optimum", "same_objective": False})


def _try(posed: Case, style: Style, rng: Random, folder: Path) -> Trial | None:
    true = _Pair(posed, folder)
    result = reformal.check(*true.models, certificate=folder / "true.json", **true.options)
    if result.verdict != "proved":
        return None
    document = json.loads((folder / "true.json").read_text())
    if not true.accepts(document):
        raise _Fault("the certificate is rejected as it was written")
    true.try_mutants(document, MUTANTS, rng)
    header, role = mutate(document, rng, keep=document.keys() - set(HEADER))
    if json.dumps(header) != json.dumps(document) and true.accepts(header):
        raise _Fault(f"a changed {role} is accepted")
    _offer_steps(rng.choice(true.models), rng)
    for _ in range(_TRIES):
        a, b = posed.a.copy(), posed.b.copy()
        edit(rng, rng.choice((a, b)), style)
        false = posed._replace(a=a, b=b, holds=False)
        if Judge(false).proof_fault(result.to_dict()):
            pair = _Pair(false, folder)
            forged = {**document, **dict(zip("ab", map(fingerprint, pair.models), strict=True))}
            pair.accepts(forged)
            pair.try_mutants(forged, 2 * MUTANTS, rng)
            return Trial(document["kind"], "forged", True)
    return Trial(document["kind"], "only changed", True)


def _offer_steps(model: Any, rng: Random) -> None:
    """Steps that pass their preconditions must keep what is allowed, and its best cost."""
    state = Rewriter(model, to_system(model, Deadline()), Deadline())
    draw = {
        int: lambda: rng.randrange(len(state.domains) + 1),
        mpq: lambda: rng.choice(_NUMBERS),
        Terms: lambda: {draw[int](): draw[mpq]() for _ in range(rng.randint(1, 2))},
    }
    for step, fields in rng.choices(list(_FIELDS.items()), k=_STEPS_OFFERED):
        if len(state.domains) < 7 and len(state.rows) < 12:
            with suppress(Rejected):
                state.take(step(*(draw[field]() for field in fields)))
    reduced, names = state.finish(), model.variables.names
    own = [f"v{j}" for j in range(len(reduced.kept))]
    after = reduced.model._replace(variables=reduced.model.variables._replace(names=own))
    meanings = []
    for terms, constant, products in map(reduced.meaning, range(len(own))):
        parts = {names[j]: value for j, value in terms.items()}
        parts |= {(names[i], names[j]): value for (i, j), value in products.items()}
        meanings.append(Form(parts, constant))
    spaces = [Space(from_reformal(one)) for one in (model, after)]
    listed = all(space.points is not None for space in spaces)
    if listed or not any(reduced.meaning(j).products for j in range(len(own))):
        mapped = Mapped(*spaces, meanings, [Form({name: 1}) for name in own])
        if not mapped.holds("equivalent", same_values=True):
            raise _Fault(f"the steps change the model: {state.steps}")
