"""Models as text, which runs as a Pyomo script and is also evaluated apart, to 60 digits."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from random import Random
from typing import Any, NamedTuple

import gmpy2
from gmpy2 import mpfr

BITS = 200
FUNCTIONS = (
    *("exp", "log", "sqrt", "sin", "cos", "asin", "atan"),
    *("sinh", "cosh", "tanh", "asinh", "acosh", "atanh"),
)
_NUMBER = re.compile(r"(?<![\w.])\d+\.?\d*(?:e[+-]?\d+)?")
_EXACT = {name: getattr(gmpy2, name) for name in (*FUNCTIONS, "atan2")}
_EXACT |= {"mpfr": mpfr, "pi": gmpy2.const_pi(BITS)}
_LONGEST_CHAIN = 50  # Python's compiler recurses on each plus sign

Point = dict[str, Any]


class Variable(NamedTuple):
    lower: str | None = None
    upper: str | None = None
    integer: bool = False


class Row(NamedTuple):
    lower: str | None
    body: str
    upper: str | None

    def relation(self) -> str:
        if self.lower == self.upper:
            return f"{self.body} == {self.upper}"
        if self.lower and self.upper:
            return f"({self.lower}, {self.body}, {self.upper})"
        return f"{self.body} <= {self.upper}" if self.upper else f"{self.body} >= {self.lower}"


class Program(NamedTuple):
    variables: dict[str, Variable]
    rows: list[Row]
    objective: str
    maximize: bool

    def script(self) -> str:
        lines = [
            "from math import pi",
            "from pyomo.environ import ConcreteModel, Constraint, Integers, Objective, Var",
            f"from pyomo.environ import maximize, minimize, {', '.join(FUNCTIONS)}",
            "",
            "model = ConcreteModel()",
        ]
        for name, (lower, upper, integer) in self.variables.items():
            domain = ", domain=Integers" if integer else ""
            lines.append(f"{name} = model.{name} = Var(bounds=({lower}, {upper}){domain})")
        for place, row in enumerate(self.rows):
            lines.append(f"model.r{place} = Constraint(expr={row.relation()})")
        sense = "maximize" if self.maximize else "minimize"
        lines.append(f"model.goal = Objective(expr={self.objective}, sense={sense})\n")
        return "\n".join(lines)

    def build(self) -> Any:
        """The live model."""
        names: dict[str, Any] = {}
        exec(self.script(), names)
        return names["model"]

    def shuffled(self, rng: Random) -> Program:
        variables = dict(rng.sample(list(self.variables.items()), len(self.variables)))
        return self._replace(variables=variables, rows=rng.sample(self.rows, len(self.rows)))

    def cost(self, point: Point) -> Any:
        """The objective, to be minimised."""
        return value(f"-({self.objective})" if self.maximize else self.objective, point)

    def violation(self, point: Point) -> Any:
        """The most by which a limit is broken, and infinity where anything is undefined."""
        bounds = [Row(v.lower, name, v.upper) for name, v in self.variables.items()]
        worst = mpfr(0)
        for lower, body, upper in [*bounds, *self.rows, Row(None, self.objective, None)]:
            level = value(body, point)
            if not gmpy2.is_finite(level):
                return gmpy2.inf()
            with precise():
                below = value(lower, {}) - level if lower else 0
                worst = max(worst, below, level - value(upper, {}) if upper else 0)
        wholes = [point[name] for name, one in self.variables.items() if one.integer]
        return max([worst, *(abs(at - round(at)) for at in wholes)])


def precise() -> Any:
    return gmpy2.context(precision=BITS)


@lru_cache(maxsize=4096)
def _compiled(text: str) -> Any:
    return compile(_NUMBER.sub(r"mpfr('\g<0>')", text), "<formula>", "eval")


def value(text: str, point: Mapping[str, Any]) -> Any:
    """Each decimal is that decimal, and `log(2)` is not rounded. NaN where undefined."""
    with precise() as flags:
        found = mpfr(eval(_compiled(text), _EXACT, point))
        return gmpy2.nan() if flags.divzero or flags.invalid else found


def decimal(number: Any, digits: int = 12) -> str:
    return f"{float(number):.{digits}g}"


def total(terms: Iterable[str]) -> str:
    terms = list(terms)
    if len(terms) > _LONGEST_CHAIN:
        return f"sum([{', '.join(terms)}])"
    return " + ".join(terms).replace("+ -", "- ")


def bracketed(text: str) -> str:
    return text if text.isidentifier() else f"({text})"


def quarters(rng: Random, low: float, high: float) -> float:
    return rng.randint(round(4 * low), round(4 * high)) / 4


def unrelated_names(rng: Random, count: int) -> tuple[list[str], list[str]]:
    """Made-up words for the variables of A and of B."""
    words: dict[str, None] = {}
    while len(words) < 2 * count:
        words["".join(rng.choice("bdgkmpvz") + rng.choice("aeiou") for _ in range(3))] = None
    return list(words)[:count], list(words)[count:]
