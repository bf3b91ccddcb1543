"""Random expressions rewritten by identities, and by rules that only look like identities."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import product
from random import Random
from typing import NamedTuple

from gmpy2 import mpfr

from benchmarks.campaign.nonlinear.changed import FACTORS
from benchmarks.campaign.nonlinear.truth import CLAIMS, Case, allows, holds_at
from benchmarks.nonlinear.programs import (
    Point,
    Program,
    Row,
    Variable,
    decimal,
    quarters,
    total,
    value,
)


class Rules(NamedTuple):
    """Two ways to write something. The `sound` ones have one meaning and one domain."""

    sound: Sequence[tuple[str, str]]
    traps: Sequence[tuple[str, str]]


_PARTS = ("{x}", "{x}", "{x}", "({x} + 1)", "({x} - 2)", "({x} - {y}/2 + 1)", "(-{x})", "({x}*{y})")
_PLAIN = ("{p}", "{p}", "{p}*{q}", "{p}**2", "exp({p}/4)", "{p}**3", "atan({p})", "abs({p})")
_TERMS = Rules(
    [
        *((term, term) for term in _PLAIN),
        ("({p} + {q})**2", "{p}**2 + 2*{p}*{q} + {q}**2"),
        ("exp({p}/2 + {q}/4)", "exp({p}/2)*exp({q}/4)"),
        ("sqrt({p}**2)", "abs({p})"),
        ("log({p}**2)", "2*log(abs({p}))"),
        ("log(1/{p})", "-log({p})"),
        ("{p}/{q}", "{p}*{q}**-1"),
        ("sqrt({p})**3", "{p}**1.5"),
        ("cosh({p}/4)**2", "1 + sinh({p}/4)**2"),
        ("sin(2*{p})", "2*sin({p})*cos({p})"),
        ("1/{p} + 1/{q}", "({p} + {q})/({p}*{q})"),
        ("log(exp({p}))", "{p}"),
        ("abs({p}*{q})", "abs({p})*abs({q})"),
        ("{p}/(1 + {p})", "1 - 1/(1 + {p})"),
        ("log(1 + exp({p}))", "{p} + log(1 + exp(-{p}))"),
    ],
    [
        ("sqrt({p}**2)", "{p}"),
        ("log({p}*{q})", "log({p}) + log({q})"),
        ("{p}*{q}/{q}", "{p}"),
        ("exp(log({p}))", "{p}"),
        ("sqrt({p})*sqrt({q})", "sqrt({p}*{q})"),
        ("sqrt({p})**2", "{p}"),
        ("({p}**2)**1.5", "{p}**3"),
        ("asin(sin({p}))", "{p}"),
        ("log({p}**2)", "2*log({p})"),
        ("abs({p} + {q})", "abs({p}) + abs({q})"),
        ("acosh(cosh({p}))", "{p}"),
        ("{p}**2", "{p}"),
        ("1/(1/{p})", "{p}"),
        ("{p}", "1.000001*{p}"),
        ("{p}", "{p} + 1e-7*{q}**2"),
    ],
)
# Each is compared with zero, and `p` is the row's excess.
_ROWS = Rules(
    [
        ("{p}", form)
        for form in ("{p}", "{p}", "{k}*{p}", "exp({p}) - 1", "{p}**3", "{p}/(1 + {q}**2)")
    ],
    [
        ("{p}", form)
        for form in ("{p}*{q}", "{p}/{q}", "{p}*{q}**2", "1/{p}", "{p} + 1e-6", "-{p}", "sin({p})")
    ],
)
_OBJECTIVES = Rules(
    [("{p}", form) for form in ("{p}", "{p}", "{k}*{p} + 3", "exp({p}/8)", "{p}**3", "atan({p})")],
    [
        ("{p}", form)
        for form in (
            *("{p}**2", "abs({p})", "-1/{p}", "log({p})", "sin({p})", "sqrt({p})", "-{p}"),
            *("({p}**2)**1.5 + {p}**3", "{p} + abs({p})", "{p}**3 - {p}", "{p}/(1 + {p})"),
        )
    ],
)
# The rules for terms, rows and objectives of models that need no function.
_QUADRATIC = (
    Rules(
        [("{p}", "{p}"), ("{p}*{q}", "{q}*{p}"), ("({p} - {q})*({p} + {q})", "{p}**2 - {q}**2")],
        [("{p}**2", "{p}"), ("{p}*{q}", "{p}**2"), ("{p}*{q}", "{p}*{q} + 1e-7*{p}")],
    ),
    Rules([("{p}", "{p}"), ("{p}", "{k}*{p}")], [("{p}", "{p} + 1e-6"), ("{p}", "{p} - 0.25")]),
    Rules([("{p}", "{p}"), ("{p}", "{k}*{p} + 3")], [("{p}", "-{p}"), ("{p}", "{p} + {q}/8")]),
)
_NAMES = {"x": "east", "y": "north", "z": "up"}


class _Writer:
    """Writes two programs side by side."""

    def __init__(self, rng: Random, variables: dict[str, Variable], points: list[Point]) -> None:
        self.rng, self.variables, self.points = rng, variables, points
        self.risk = rng.choice([0, 0.15, 0.3])
        self.sound = self.clear = True
        self.quadratic = rng.random() < 0.2
        self.terms, self.rows, self.objectives = (
            _QUADRATIC if self.quadratic else (_TERMS, _ROWS, _OBJECTIVES)
        )

    def _part(self) -> str:
        x, y = (self.rng.choice(list(self.variables)) for _ in "xy")
        return self.rng.choice(_PARTS[: -1 if self.quadratic else None]).format(x=x, y=y)

    def _both(self, rules: Rules, inner: Sequence[str]) -> list[str]:
        trapped = self.rng.random() < self.risk
        self.sound &= not trapped
        rule = self.rng.sample(self.rng.choice(rules.traps if trapped else rules.sound), 2)
        q, k = self._part(), self.rng.choice(FACTORS)
        return [form.format(p=p, q=q, k=k) for form, p in zip(rule, inner, strict=True)]

    def _sum(self) -> list[str]:
        terms = []
        for _ in range(self.rng.randint(1, 3)):
            factor = quarters(self.rng, -2, 3) or 1
            terms.append(
                [f"{factor}*({one})" for one in self._both(self.terms, [self._part()] * 2)]
            )
        return [f"({total(side)})" for side in zip(*terms, strict=True)]

    def _wrapped(self, rules: Rules, inner: Sequence[str]) -> list[str]:
        sizes = (abs(value(text, point)) for text in inner for point in self.points)
        # Whether so small a number is zero cannot be told from its digits.
        self.clear &= not any(0 < size < 1e-8 or size > 1e4 for size in sizes)
        return self._both(rules, inner)

    def _row(self) -> list[Row]:
        bodies = self._sum()
        level = float(value(bodies[0], self.rng.choice(self.points)))
        limit = round(4 * level) / 4 if abs(level) < 1e4 else 1
        ends = self.rng.choice([(None, "0"), ("0", None)] * 4 + [("0", "0")])
        texts = self._wrapped(self.rows, [f"({body} - {limit})" for body in bodies])
        return [Row(ends[0], text, ends[1]) for text in texts]

    def programs(self) -> list[Program]:
        rows = [self._row() for _ in range(self.rng.randint(0, 2))]
        objectives, maximize = self._wrapped(self.objectives, self._sum()), self.rng.random() < 0.4
        return [
            Program(self.variables, [row[side] for row in rows], objectives[side], maximize)
            for side in (0, 1)
        ]


def _renamed(program: Program) -> Program:
    def text(old: str) -> str:
        return re.sub(r"\b[xyz]\b", lambda name: _NAMES[name[0]], old)

    rows = [row._replace(body=text(row.body)) for row in program.rows]
    variables = {_NAMES[name]: one for name, one in program.variables.items()}
    return Program(variables, rows, text(program.objective), program.maximize)


def _case(kind: str, rng: Random, writer: _Writer, complete: bool) -> Case | None:
    (a, b), kind = writer.programs(), kind + ", quadratic" * writer.quadratic
    claim, points = rng.choice(CLAIMS), [(point, point) for point in writer.points]
    if not writer.clear or (rng.random() < 0.8 and not any(allows(a, x) for x in writer.points)):
        return None
    holds: bool | None = holds_at(a, b, points, claim)
    if not complete:
        # A continuous model may have no optimum, and its samples need not include one.
        holds = None if claim == "optimum" else holds and (writer.sound or None)
    case = Case(kind, a, b, {"claim": claim}, holds, points)
    naming = rng.choice(["shared", "shared", "given", "found"])
    if naming == "shared":
        return case
    points = [(x, {_NAMES[name]: at for name, at in x.items()}) for x in writer.points]
    given = {"map": {name: _NAMES[name] for name in a.variables}} if naming == "given" else {}
    options = case.options | given
    return Case(kind, a, _renamed(b).shuffled(rng), options, holds, points, other_maps=not given)


def listed(rng: Random) -> Case:
    while True:
        lows = {name: rng.randint(-2, 1) for name in "xyz"[: rng.randint(1, 3)]}
        spans = {x: range(low, low + rng.randint(2, 6 - len(lows))) for x, low in lows.items()}
        variables = {x: Variable(str(span[0]), str(span[-1]), True) for x, span in spans.items()}
        points = [dict(zip(spans, map(mpfr, at), strict=True)) for at in product(*spans.values())]
        if case := _case("listed", rng, _Writer(rng, variables, points), True):
            return case


def rewritten(rng: Random) -> Case:
    while True:
        lows = {name: quarters(rng, -2, 2) for name in "xyz"[: rng.randint(1, 3)]}
        spans = {x: (low, low + quarters(rng, 1, 3)) for x, low in lows.items()}
        variables = {
            x: Variable(*(decimal(end) if rng.random() < 0.85 else None for end in span))
            for x, span in spans.items()
        }
        points = [
            {x: mpfr(quarters(rng, low - 0.25, high + 0.25)) for x, (low, high) in spans.items()}
            for _ in range(24)
        ]
        if case := _case("rewritten", rng, _Writer(rng, variables, points), False):
            return case
