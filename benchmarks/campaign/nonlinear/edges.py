"""Models at the edges: far from the origin, with long numbers, or with no point or no optimum."""

from __future__ import annotations

from decimal import Decimal
from random import Random

from benchmarks.campaign.nonlinear.truth import CLAIMS, Case
from benchmarks.nonlinear.programs import Program, Row, Variable, value

# A distance from `{c}`, written in two ways. `{twice}` and `{square}` are worked out exactly.
_DISTANCES = (
    ("(x - {c})**2", "(x - {c})**2"),
    ("(x - {c})**2", "x**2 - {twice}*x + {square}"),
    ("(x - {c})**2", "(x - {c})*x - {c}*(x - {c})"),
    ("(x - {c})**4", "((x - {c})**2)**2"),
    ("abs(x - {c})", "sqrt((x - {c})**2)"),
    ("cosh(x - {c}) - 1", "(exp(x - {c}) + exp({c} - x))/2 - 1"),
    ("(x - {c})**2", "9*(x/3 - {c}/3)**2"),
)
_THIRDS = ("y/3", "exp(y/7)", "log(2 + y)*0.1234567890123", "y")


def far_away(rng: Random) -> Case:
    """A large centre must not hide a change in a small number beside it."""
    centre = Decimal(rng.randrange(10**9, 10**10)).scaleb(-rng.randint(4, 9))
    numbers = {"c": centre, "twice": 2 * centre, "square": centre * centre}
    ours, theirs = (form.format(**numbers) for form in rng.choice(_DISTANCES))
    radius, third = rng.choice([4, 25, 100]), rng.choice(_THIRDS)
    other = radius * rng.choice([1, 1, 1.2, 1.02, 0.5])
    box = Variable(str(centre - 200), str(centre + 200)) if rng.random() < 0.5 else Variable()
    variables = {"x": box, "y": Variable("0", "1")}
    if rng.random() < 0.6:
        goal = rng.choice(["x + exp(y)", "x + y"])
        a, b = (
            Program(variables, [Row(None, f"{text} + {third}", str(limit))], goal, False)
            for text, limit in ((ours, radius), (theirs, other))
        )
    else:
        a, b = (
            Program(variables, [], f"{text} + {weight}*({third})", False)
            for text, weight in ((ours, radius), (theirs, other))
        )
    steps = (0, 0.5, 1, 1.5)
    points = [{"x": value(f"{centre} + {step}", {}), "y": value("0.5", {})} for step in steps]
    return Case("far away", a, b, {}, other == radius, [(at, at) for at in points]).turned(rng)


_FREE, _POSITIVE, _BOX, _WHOLE = (
    Variable(),
    Variable("0"),
    Variable("1", "4"),
    Variable("0", "5", True),
)
# Each has the variables `{x}` and `{y}`, a row, and an objective to minimise.
_FATES = {
    "infeasible": [
        (_FREE, _FREE, Row(None, "{x}**2 + {y}**2", "-{k}"), "exp({x})"),
        (_BOX, _BOX, Row("17", "{x}*{y}/(1 + {k})", None), "log({x})"),
        (_FREE, _POSITIVE, Row(None, "exp({x}) + {y}", "0"), "{x}"),
        (_WHOLE, _WHOLE, Row("7", "{x}**2 + {y}**2", "7"), "exp({x}) + {k}*{y}"),
        (_BOX, _FREE, Row(None, "{y}", "{k}"), "log(-{x}) + {y}"),
        (_POSITIVE, _BOX, Row("1.5", "sin({x}) - {k}*{y}", None), "{x}"),
    ],
    "optimal": [
        (_BOX, _BOX, Row(None, "{x}*{y}", "8"), "{k}*log({x}) - {y}"),
        (_FREE, _FREE, Row("1", "{x} + {y}", None), "cosh({x}) + {k}*{y}**2"),
        (_WHOLE, _WHOLE, Row("25", "{x}**2 + {y}**2", "25"), "exp({x}) + {k}*{y}"),
        (_FREE, _FREE, Row(None, "{x}**2 + {y}**2", "1 + {k}"), "{x}**3 + {y}"),
        (_POSITIVE, _POSITIVE, Row(None, "sqrt({x}) + sqrt({y})", "0"), "{x} + {k}*{y}"),
    ],
    "unbounded": [
        (_FREE, _BOX, Row(None, "exp({x}) + {y}", "5"), "{x} + {k}*{y}"),
        (_POSITIVE, _POSITIVE, Row(None, "{x} - {y}", "{k}"), "-log(1 + {x})"),
        (_FREE, _FREE, Row("1", "{x}**2 + {y}**2", None), "{x}**3 + {k}*{y}"),
        (Variable("0", None, True), _BOX, Row("2", "{x}*{y}", None), "{k}*{y} - sqrt({x})"),
    ],
    "unattained": [
        (_FREE, _BOX, Row(None, "{x} + {y}", "{k}"), "exp({x}) + {y}"),
        (_POSITIVE, _BOX, Row("1", "{x}*{y}", None), "{k}/{x} + {y}"),
    ],
}


def degenerate(rng: Random) -> Case:
    """Two models of known fate, which are the same model or else unrelated."""
    fates = [rng.choice(list(_FATES)) for _ in "ab"]
    recipes = [(rng.choice(_FATES[fate]), rng.choice(["0.5", "3", "1e-6"])) for fate in fates]
    if same := rng.random() < 0.3:
        fates, recipes = [fates[0]] * 2, [recipes[0]] * 2
    programs = []
    for ((first, second, row, objective), k), (x, y) in zip(
        recipes, ("xy", rng.choice(["xy", "uv"])), strict=True
    ):
        *limits, goal = (part and part.format(x=x, y=y, k=k) for part in (*row, objective))
        programs.append(Program({x: first, y: second}, [Row(*limits)], goal, False))
    claim = rng.choice(CLAIMS)
    holds: bool | None = None
    if set(fates) == {"infeasible"} or (set(fates) == {"unbounded"} and claim == "optimum"):
        holds = True
    elif claim == "optimum" and "unattained" in fates:
        holds = False
    elif same or (fates[0] != fates[1] and {"infeasible", "optimal"} & set(fates)):
        holds = same
    return Case("degenerate", *programs, {"claim": claim}, holds)
