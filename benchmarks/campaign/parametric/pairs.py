"""Random pairs of formulations as code, and small data for them."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from itertools import pairwise, product
from random import Random
from typing import Any, NamedTuple

from benchmarks.campaign.parametric import pieces

PYOMO_SIZE = 2
RENAMED = {"x": "take", "y": "amount", "z": "peak"}
_VALUES = {"w": (-1, 0, 0.5, 1, 2, 60), "c": (-1, 0, 1, 2), "b": (-1, 0, 1, 1.5, 2, 3, 4)}
_VALUES |= {"k": (-1, 0, 0.5, 1, 2, 2.5, 3), "h": (-1, 0, 1, 2), "d": (-1, 0, 1, 2)}
_MOST_OF_A_SIZE = 40
_POSITIONS = r"range|zip|\bv\b|\b[dhk]\b|sum\(w\)|\[0|\[n|\[\(|\bi [-+<>]|j <= i"
_ANNOTATIONS = {"n": "int", "k": "int", "w": "list[int]", "b": "int", "c": "list[float]"}
_GUROBI = "import math\nimport gurobipy as gp\nfrom gurobipy import GRB, quicksum\n\n\n"
_PYOMO = f"from pyomo.environ import *\n\nm = ConcreteModel()\nn = {PYOMO_SIZE}\n"


class Formulation(NamedTuple):
    arguments: tuple[str, ...]
    assumptions: tuple[str, ...]
    lines: tuple[str, ...]
    objective: str
    size: str  # `n` is "given", "measured" as the length of `w`, or the number of "labels"
    by_loops: bool  # variables in a list and rows in statements, not `addVars` and `addConstrs`
    renamed: bool = False

    def function(self) -> str:
        """For gurobipy."""
        sense, value = self.objective.split(" ", 1)
        first = {"given": self.arguments[:1], "labels": ("items",)}.get(self.size, ())
        body = [
            *{"measured": ["n = len(w)"], "labels": ["n = len(items)"]}.get(self.size, []),
            *(f"assert {one}" for one in self.assumptions),
            "m = gp.Model()",
            *map(self._for_gurobi, self.lines),
            f"m.setObjective({value}, GRB.{sense.upper()}IMIZE)",
            "return m",
        ]
        head = f"def build({', '.join((*first, *self.arguments[1:]))}):"
        return _GUROBI + self._spelled("\n    ".join([head, *body]))

    def _for_gurobi(self, line: str) -> str:
        made = re.fullmatch(r'(\w) = m.addVars\(I, (.*)name="\w"\)', line)
        if made and self.by_loops:
            variable = f'm.addVar({made[2]}name=f"{made[1]}[{{i}}]")'
            each = (
                f"{{i: {variable} for i in I}}"
                if self.size == "labels"
                else f"[{variable} for i in I]"
            )
            return f"{made[1]} = {each}"
        if re.match(r"\w+ = |if |assert ", line):
            return line
        row, clauses = _clauses(line)
        if clauses and not self.by_loops:
            return f"m.addConstrs({line})"
        nested = [*(f"{one}:" for one in clauses), f"m.addConstr({row})"]
        return "\n    ".join("    " * depth + one for depth, one in enumerate(nested))

    def script(self) -> str:
        """The same for Pyomo, with the assumptions as domains."""
        body = []
        for name in self.parameters()[1:]:
            signed = any(re.search(rf"\b{name}\b.* >= 0", one) for one in self.assumptions)
            within = "NonNegativeReals" if signed else "Reals"
            axis = "I, " * (name != "b")
            body += [
                f"{name} = m.{name} = Param({axis}mutable=True, initialize=1, within={within})"
            ]
        sense, value = self.objective.split(" ", 1)
        body += ["m.rows = ConstraintList()", *map(_for_pyomo, self.lines)]
        body += [f"m.goal = Objective(expr={value}, sense={sense}imize)"]
        return _PYOMO + self._spelled("\n".join(body))

    def _spelled(self, code: str) -> str:
        indices = "items" if self.size == "labels" else "range(n)"
        code = re.sub(r"\bI\b", indices, code).replace("S(", "quicksum(") + "\n"
        return re.sub(r"\b[xyz]\b", lambda one: RENAMED[one[0]], code) if self.renamed else code

    def parameters(self) -> list[str]:
        return [one.partition(":")[0] for one in self.arguments]


def _clauses(line: str) -> tuple[str, list[str]]:
    """A constraint, and the loops and guards that follow it outside all brackets."""
    spaces = (found.start() for found in re.finditer(" (for|if) ", line))
    cuts = [place for place in spaces if line[:place].count("(") == line[:place].count(")")]
    row, *clauses = (line[start:end].strip() for start, end in pairwise([0, *cuts, len(line)]))
    return row, clauses


def _for_pyomo(line: str) -> str:
    if not re.match(r"\w+ = ", line):
        row, clauses = _clauses(line)
        return f"[m.rows.add({row}) {' '.join(clauses)}]"
    given = dict(re.findall(r"(\w+)=([-\w.]+)", line))
    within = {"GRB.BINARY": "Binary", "GRB.INTEGER": "Integers"}.get(
        given.get("vtype", ""), "Reals"
    )
    bounds = given.get("lb", "0").replace("-GRB.INFINITY", "None"), given.get("ub", "None")
    axis = "I, " * ("addVars" in line)
    return f"{line[0]} = m.{line[0]} = Var({axis}within={within}, bounds=({', '.join(bounds)}))"


class Pair(NamedTuple):
    kind: str
    a: Formulation
    b: Formulation
    pyomo: bool


def drawn(random: Random) -> Pair:
    """The models differ in one group of rows, or in the domain or the objective."""
    pyomo = random.random() < 0.15

    def ways(kind: str) -> list[str]:
        groups = [[x for x in one if x[0] == "@" or not pyomo] for one in pieces.ROWS[kind]]
        return random.choice([one for one in groups if one])

    def both(options: list[str], differ: bool) -> list[str]:
        first = options[0] if random.random() < 0.6 else random.choice(options)
        return [first, random.choice(options) if differ else first]

    kind = random.choice([*pieces.ROWS, "rewrite", "cut", "range", "objective"])
    rows = both(ways(kind if kind in pieces.ROWS else "cut"), kind in pieces.ROWS)
    other = ways(random.choice(["rewrite", "range"]))[0] if random.random() < 0.3 else ""
    domains = both(random.choice(pieces.DOMAINS), random.random() < 0.15)
    objectives = both(pieces.OBJECTIVES, kind == "objective" or random.random() < 0.1)
    gain = random.choice(pieces.GAINS)
    gain += " + S(y[i] for i in I)" * ("y = " in rows[0]) + " - z" * ("z = " in rows[0])

    text = " ".join([*rows, other, gain, *objectives])
    names = ["n", *(one for one in "wcdbkh" if one in "wb" or re.search(rf"\b{one}\b", text))]
    size = "given" if pyomo else random.choice(["given", "given", "measured", "labels"])
    size = "given" if size == "labels" and re.search(_POSITIONS, text) else size
    assumptions = tuple(
        one
        for one, chance in pieces.ASSUMPTIONS
        if random.random() < chance and set(re.findall(r"\b[wcdbkh]\b", one)) <= set(names)
        if not pyomo or " >= 0" in one
        if size != "labels" or not re.search(_POSITIONS, one)
    )
    annotated = {one for one in _ANNOTATIONS if random.random() < 0.2 and not pyomo}
    annotated -= {"w", "c"} if size == "labels" else set()
    arguments = tuple(f"{one}: {_ANNOTATIONS[one]}" if one in annotated else one for one in names)
    models = []
    for row, domain, objective in zip(rows, domains, objectives, strict=True):
        lines = f'x = m.addVars(I, {domain}, name="x")\n{row}\n{other}'.replace("@", "").split("\n")
        goal = objective.replace("G", gain)
        style = size, random.random() < 0.3
        models.append(Formulation(arguments, assumptions, tuple(filter(None, lines)), goal, *style))
    a, b = models
    b = b._replace(renamed=random.random() < 0.25)
    if random.random() < 0.4 and not pyomo:
        b = b._replace(assumptions=())
    if random.random() < 0.1:
        b = slipped(b, random, pyomo)
    return Pair(kind, a, b, pyomo)


def slipped(model: Formulation, random: Random, pyomo: bool) -> Formulation:
    """With one small change, made blindly."""
    lines = [*model.lines, model.objective]
    places = [
        (number, found.start(), old, new)
        for number, line in enumerate(lines)
        for old, new in pieces.SLIPS
        for found in re.finditer(re.escape(old), line)
        if not (pyomo and "(" in new) and (new != "c[i]" or "c" in model.parameters())
        if model.size != "labels" or not re.search(_POSITIONS, new)
    ]
    number, start, old, new = random.choice(places)
    lines[number] = lines[number][:start] + new + lines[number][start + len(old) :]
    return model._replace(lines=tuple(lines[:-1]), objective=lines[-1])


def small_data(pair: Pair, random: Random) -> Iterator[dict[str, Any]]:
    """At each size all data from a few values, or a sample where that is much.

    Some has lists that are longer than `n`, as the functions may accept that too.
    """
    names = pair.a.parameters()[1:]
    whole = [one.partition(":")[0] for one in pair.a.arguments if "int" in one]
    shapes = (
        [(PYOMO_SIZE, 0)] * 3 if pair.pyomo else [(0, 0), (1, 0), (2, 0), (3, 0), (1, 1), (2, 1)]
    )
    for n, more in shapes:
        length = n + more
        counts = {name: {"b": 1, "k": 1, "d": length**2}.get(name, length) for name in names}
        choices = [
            [one for one in _VALUES[name] if name not in whole or one % 1 == 0]
            for name in names
            for _ in range(counts[name])
        ]
        few = math.prod(map(len, choices)) <= _MOST_OF_A_SIZE
        sampled = (tuple(map(random.choice, choices)) for _ in range(_MOST_OF_A_SIZE))
        for values in map(iter, product(*choices) if few else sampled):
            data: dict[str, Any] = {
                name: [next(values) for _ in range(counts[name])] for name in names
            }
            data |= {name: data[name][0] for name in data.keys() & {"b", "k"}}
            if "d" in data:
                data["d"] = [data["d"][i * length : (i + 1) * length] for i in range(length)]
            if pair.a.size == "labels":
                labels = [f"item{i}" for i in range(length)]
                data |= {
                    x: dict(zip(labels, data[x], strict=True)) for x in data.keys() & {"w", "c"}
                }
                data["items"] = labels[:n]
            yield data | ({"n": n} if pair.a.size == "given" else {})
