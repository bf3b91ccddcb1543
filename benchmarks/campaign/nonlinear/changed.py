"""Changes of variables with and without a planted mistake, in several disguises."""

from __future__ import annotations

from random import Random

from benchmarks.campaign.nonlinear.truth import CLAIMS, Case
from benchmarks.nonlinear.pairs import kind_of, make_pair
from benchmarks.nonlinear.programs import Program, Row, Variable, value

FACTORS = ("1e-9", "1e-4", "1e+6", "1e+12")


def _scaled(rng: Random, program: Program) -> Program:
    def scaled(row: Row) -> Row:
        factor = rng.choice(FACTORS)
        return Row(*(part and f"{factor}*({part})" for part in row))

    return program._replace(rows=list(map(scaled, program.rows)))


def _with_epigraph(rng: Random, program: Program) -> Program:
    ends = rng.choice([("0", "0"), (None, "0") if program.maximize else ("0", None)])
    rows = [*program.rows, Row(ends[0], f"level - ({program.objective})", ends[1])]
    return Program({**program.variables, "level": Variable()}, rows, "level", program.maximize)


def _with_unused(rng: Random, program: Program) -> Program:
    unused = rng.choice([Variable(), Variable("0", "3"), Variable("1", None, True)])
    return program._replace(variables={**program.variables, "spare": unused})


_DISGUISES = (None, None, "given", _scaled, _with_epigraph, _with_unused)


def changed(rng: Random) -> Case:
    index = rng.randrange(10**6)
    pair, difference, _ = make_pair(rng.randrange(10**6), index)
    claim, disguise = rng.choice(CLAIMS), rng.choice(_DISGUISES)
    options: dict[str, object] = {"claim": claim}
    ours = [pair.nearby(rng, reach) for reach in (0, 0.3, 0.3, 1, 1, 3)] + difference
    points = [(point, pair.in_b(point)) for point in ours]
    a, b = pair.a, pair.b
    if disguise == "given":
        options |= {"map": pair.forward} if pair.forward else {}
    elif disguise is _with_epigraph and claim != "reformulation":
        a = _with_epigraph(rng, a)
        points = [({**x, "level": value(pair.a.objective, x)}, u) for x, u in points]
    elif callable(disguise) and disguise is not _with_epigraph:
        b = disguise(rng, b)
        points = [(x, {**u, "spare": 1}) for x, u in points]
    # A mistake away from the optimum does not move it.
    holds = None if difference and claim == "optimum" else not difference
    loose = len(pair.b.variables) > len(pair.a.variables) and all(r[0] != r[2] for r in pair.b.rows)
    if loose and claim == "reformulation":  # a cone's height may stay above the norm
        holds = False
    kind = "mistake" if difference else "mixed" if not pair.forward else "change"
    kind = "change, not injective" if kind_of(index) == "not_injective" else kind
    return Case(kind, a, b, options, holds, points).turned(rng)
