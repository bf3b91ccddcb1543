"""Changes of variables that keep the bounds, so that a plain renaming is a near match too."""

from __future__ import annotations

from random import Random

from benchmarks.campaign.nonlinear.truth import Case
from benchmarks.nonlinear.programs import (
    Program,
    Row,
    Variable,
    decimal,
    quarters,
    total,
    unrelated_names,
    value,
)

# The bounds, A's variable in B's, and terms as each model would write them.
_MAPS = (
    ("-1 1", "-{0}", {"{0}": "-{0}", "{0}**2": "{0}**2", "exp({0})": "1/exp({0})"}),
    ("-2 2", "-{0}", {"({0} - 1)**2": "({0} + 1)**2", "sin({0})": "-sin({0})"}),
    ("0 1", "1 - {0}", {"{0}**2": "{0}**2 - 2*{0} + 1", "1/(1 + {0})": "1/(2 - {0})"}),
    ("1 3", "4 - {0}", {"log({0})": "log(4 - {0})", "({0} - 3)**2": "({0} - 1)**2"}),
    ("0 1", "{0}**2", {"sqrt({0})": "{0}", "{0}": "{0}**2", "exp({0})": "exp({0}**2)"}),
    ("0 1", "sqrt({0})", {"{0}**2": "{0}", "{0}**4": "{0}**2", "{0}": "sqrt({0})"}),
    ("-1 1", "{0}**3", {"{0}": "{0}**3", "atan({0})": "atan({0}**3)"}),
    ("0.5 2", "1/{0}", {"log({0})": "-log({0})", "{0}**2": "{0}**-2", "1/{0}": "{0}"}),
    ("1 4", "4/{0}", {"sqrt({0})": "2/sqrt({0})", "1/{0}": "{0}/4", "{0}": "4/{0}"}),
    ("0 1", "2*{0}/(1 + {0})", {"{0}": "2 - 2/(1 + {0})", "1/(2 - {0})": "(1 + {0})/2"}),
    ("1 4", "{0}", {"log({0})": "log({0})", "{0}": "{0}", "{0}**2": "{0}**2"}),
)


def lookalike(rng: Random) -> Case:
    xs, us = unrelated_names(rng, rng.randint(1, 4))
    maps = [rng.choice([rng.choice(_MAPS), _MAPS[-1]]) for _ in xs]
    boxes = [Variable(*bounds.split()) for bounds, _, _ in maps]

    def point() -> tuple[dict[str, object], dict[str, object]]:
        ends = (map(float, bounds.split()) for bounds, _, _ in maps)
        theirs = {u: value(str(quarters(rng, *two)), {}) for u, two in zip(us, ends, strict=True)}
        images = (value(one[1].format(u), theirs) for u, one in zip(us, maps, strict=True))
        return dict(zip(xs, images, strict=True)), theirs

    def sums(places: list[int]) -> list[str]:
        chosen = [(k, quarters(rng, -2, 4) or 1, rng.choice([*maps[k][2].items()])) for k in places]
        return [
            total(f"{factor}*({term[side].format(names[k])})" for k, factor, term in chosen)
            for side, names in enumerate((xs, us))
        ]

    points, places = [point() for _ in range(8)], list(range(len(xs)))
    rows = [sums(rng.sample(places, 2)) for _ in range(rng.randint(0, 2) if len(xs) > 1 else 0)]
    limits = [decimal(round(value(ours, points[0][0])) + 1) for ours, _ in rows]
    objectives = sums(places + rng.sample(places, 1))
    a, b = (
        Program(
            dict(zip(names, boxes, strict=True)),
            [Row(None, row[side], limit) for row, limit in zip(rows, limits, strict=True)],
            objectives[side],
            False,
        )
        for side, names in enumerate((xs, us))
    )
    return Case("lookalike", a, b.shuffled(rng), {}, True, points).turned(rng)
