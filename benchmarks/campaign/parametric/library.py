"""A stand-in for gurobipy, which runs a generated function and keeps its model as plain numbers."""

from __future__ import annotations

import builtins
import math
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import product
from types import SimpleNamespace
from typing import Any, NamedTuple


class Row(NamedTuple):
    """The terms add up to at most the limit."""

    terms: dict[str, float]
    limit: float


class Sum:
    """Weights by variable name, and the constant under the empty name."""

    def __init__(self, terms: dict[str, float]) -> None:
        self.terms = terms

    def __add__(self, other: Sum | float) -> Sum:
        terms = dict(self.terms)
        for name, weight in other.terms.items() if isinstance(other, Sum) else [("", other)]:
            terms[name] = terms.get(name, 0) + weight
        return Sum(terms)

    def __mul__(self, factor: float) -> Sum:
        return Sum({name: weight * factor for name, weight in self.terms.items()})

    __radd__, __rmul__ = __add__, __mul__

    def __truediv__(self, divisor: float) -> Sum:
        return self * (1 / divisor)

    def __neg__(self) -> Sum:
        return self * -1

    def __sub__(self, other: Sum | float) -> Sum:
        return self + -other

    def __rsub__(self, other: float) -> Sum:
        return -self + other

    def __le__(self, other: Sum | float) -> list[Row]:
        terms = (self - other).terms
        return [Row({k: v for k, v in terms.items() if k and v}, -terms.get("", 0))]

    def __ge__(self, other: Sum | float) -> list[Row]:
        return -self <= -other

    def __eq__(self, other: Any) -> list[Row]:  # type: ignore[override]
        return (self <= other) + (self >= other)


def quicksum(terms: Iterable[Sum | float]) -> Sum:
    return sum(terms, Sum({}))


class Variable(NamedTuple):
    lower: float
    upper: float
    whole: bool


class Model:
    def __init__(self) -> None:
        self.variables: dict[str, Variable] = {}
        self.rows: list[Row] = []
        self.costs: dict[str, float] = {}  # to minimise
        self.sense = 1

    def addVar(self, name: str, lb: float = 0, ub: float = math.inf, vtype: str = "C") -> Sum:
        self.variables[name] = Variable(lb, min(ub, 1) if vtype == "B" else ub, vtype != "C")
        return Sum({name: 1})

    def addVars(self, *axes: Any, name: str, **domain: Any) -> dict[Any, Sum]:
        keys = product(*(one if isinstance(one, list | range) else range(one) for one in axes))
        return {
            key if key[1:] else key[0]: self.addVar(f"{name}[{','.join(map(str, key))}]", **domain)
            for key in keys
        }

    def addConstr(self, rows: list[Row]) -> None:
        self.rows += rows

    def addConstrs(self, each: Iterable[list[Row]]) -> None:
        self.rows += [row for rows in each for row in rows]

    def setObjective(self, goal: Sum, sense: int) -> None:
        self.costs, self.sense = quicksum([goal * sense]).terms, sense


_GRB = SimpleNamespace(BINARY="B", INTEGER="I", MINIMIZE=1, MAXIMIZE=-1, INFINITY=math.inf)
_MODULES = {"gurobipy": SimpleNamespace(Model=Model, GRB=_GRB, quicksum=quicksum), "math": math}


@lru_cache(maxsize=4)
def _function(code: str) -> Callable[..., Model]:
    names: dict[str, Any] = {
        "__builtins__": vars(builtins) | {"__import__": lambda name, *_: _MODULES[name]}
    }
    exec(code, names)
    return names["build"]  # type: ignore[no-any-return]


def built(code: str, data: dict[str, Any]) -> Model | None:
    """None if the function does not accept the data."""
    try:
        return _function(code)(**data)
    except (AssertionError, LookupError, TypeError, ValueError, ZeroDivisionError):
        return None
