"""The evaluator against Python itself, on concrete data and on symbolic data."""

from __future__ import annotations

import itertools
import math
import operator
import random
from fractions import Fraction

import pytest
from gmpy2 import mpq

from reformal.deadline import Deadline, OutOfTime
from reformal.model.indexed.data import assumed, mapped, violation
from reformal.model.indexed.evaluate import Evaluator, evaluate
from reformal.model.indexed.expressions import Constant, Name
from reformal.model.indexed.form import Axis, Parameter, Schema
from reformal.model.indexed.text import show
from reformal.model.indexed.unroll import unroll
from reformal.model.indexed.values import Members, TooLarge, Undefined, Unsupported
from reformal.read.indexed.parameter_maps import load_parameter_map

SCHEMA = Schema(
    (
        Parameter("k", "integer"),
        Parameter("a", "continuous", (Axis("i", Constant(3)),)),
        Parameter("p", "integer", (Axis("i", Constant(3)),)),
    )
)
PRINTABLE = [
    "a[0] - (a[1] - a[2]) * -2 / (k + 1)",
    "k // 2 + a[0] % 3 + (-2) ** 2 - a[1] // -2",
    "a[k] if 0 <= k < 3 and a[k] > 1 else min(a[0], k, 2)",
    "sum(a[i] / p[i] for i in range(3) if p[i] != 0 and i not in p)",
    "a[p[0] - 1] + abs(a[1] - 3)",
    "[x for x in a if x > k][0]",
    "any(a[i] > 2 and a[i + 1] > 2 for i in range(3))",
    "all(1 / x > 0 for x in p if k)",
    "len(set(p) - {k}) + sum(1 for x in set(a))",
]
OTHERS = [
    "math.floor(a[0]) + math.ceil(-a[1]) + int(a[2] - 3) + round(a[0]) + round(a[1] - 2)",
    "max((x for x in a if x < k), default=7) + min(x for x in a if x >= k)",
    "sorted(a, reverse=True)[k:] + [0] * k",
    "sorted(range(3), key=lambda i: (p[i], -a[i]))",
    "max(range(3), key=lambda i: p[i]) + min(range(3), key=lambda i: p[i])",
    "sorted(p) == list(range(3)) or set(p) <= {0, k}",
    "sum(x > 1 for x in a) + (k or 5) + (p[0] and 7)",
    "{i: x for i, x in enumerate(a, 1)}.get(k, -1) + {0: 1, 1: 2}[p[0]]",
    "p.index(k) + p.count(0)",
    "sum(x * y for x, y in zip(a, p[1:])) + sum(i * j for i, j in zip(p, reversed(p)))",
    "[x for x in range(k, -2, -1)]",
]


class Hidden:
    """A symbolic value that knows its own, so that a run on it follows one known path."""

    def __init__(self, value):
        self.value = value


def revealed(value):
    if isinstance(value, list | tuple | Members):
        return list(map(revealed, value))
    return value.value if isinstance(value, Hidden) else value


def hidden(value):
    return list(map(hidden, value)) if isinstance(value, list) else Hidden(value)


class Follower:
    OPERATIONS = {  # noqa: RUF012
        "+": operator.add,
        "-": operator.sub,
        "*": operator.mul,
        "floor": math.floor,
        "<": operator.lt,
        "<=": operator.le,
        "==": operator.eq,
        "not": operator.not_,
        "/": lambda first, second: mpq(first) / second,
        "if": lambda condition, so, otherwise: so if condition else otherwise,
        "and": lambda *parts: all(parts),
        "or": lambda *parts: any(parts),
    }

    def __init__(self, splits):
        self.splits = splits

    def apply(self, name, *operands):
        assert any(isinstance(one, Hidden) for one in operands)
        return Hidden(self.OPERATIONS[name](*map(revealed, operands)))

    def decide(self, condition):
        return bool(condition.value)

    def prefer(self, condition):
        return self.decide(condition) if self.splits else None

    def choose(self, number):
        return number.value


def translated(text):
    return load_parameter_map({"value": text}, SCHEMA).definitions[0].value


def samples(count=40):
    rng = random.Random(0)
    for _ in range(count):
        a = [Fraction(rng.randint(0, 8), 2) for _ in range(3)]
        yield {"k": rng.randint(-1, 3), "a": a, "p": [rng.randint(0, 2) for _ in range(3)]}


def by_python(text, data):
    try:
        return eval(text, {"math": math, "floor": math.floor, **data})
    except (LookupError, ValueError, ZeroDivisionError):
        return Undefined


@pytest.mark.parametrize("text", PRINTABLE + OTHERS)
def test_values_and_errors_are_pythons(text):
    node = translated(text)
    for data, mode in itertools.product(samples(), (None, Follower(True), Follower(False))):
        exact = {**data, "a": list(map(mpq, data["a"]))}
        values = {name: hidden(value) for name, value in exact.items()} if mode else exact
        try:
            found = revealed(evaluate(node, values, mode))
        except Undefined:
            found = Undefined
        assert found == by_python(text, data), data


@pytest.mark.parametrize("text", PRINTABLE)
def test_the_text_of_an_expression_means_the_same(text):
    shown = show(translated(text))
    assert all(by_python(shown, data) == by_python(text, data) for data in samples(10))


@pytest.mark.parametrize("text", ["list(set(p))[0]", "[x for x in set(p)][0]", "a[0] ** 0.5"])
def test_what_has_no_exact_or_certain_value_is_unsupported(text):
    with pytest.raises(Unsupported):
        evaluate(translated(text), {"a": [2, 2, 2], "p": [2, 1, 0]})


@pytest.mark.parametrize("text", ["sum(range(10**12))", "[0] * 10**10", "(10**999) ** 999"])
def test_large_work_is_refused(text):
    with pytest.raises(TooLarge):
        evaluate(translated(text), {})


def test_an_endless_procedure_obeys_the_deadline():
    code = {"parameters": {"k": {"code": {"python": "while k: k += 1"}}}}
    with pytest.raises(OutOfTime):
        mapped(load_parameter_map(code, SCHEMA), SCHEMA, {"k": 1}, None, Deadline(0.05))


def test_a_procedure_on_symbolic_data_has_only_the_effects_that_it_reaches():
    code = "left = [1, 2, 3]\nwhile left and a[0] > 1 and left.pop() > 2: pass\nk = len(left)"
    found = load_parameter_map({"parameters": {"k": {"code": {"python": code}}}}, SCHEMA)
    for first, expected in (0, 3), (2, 1):
        assert mapped(found, SCHEMA, {"a": hidden([first])}, Follower(False))["k"] == expected


def test_a_change_under_another_name_is_noticed():
    code = "rows = [[1], [2]]\nfor row in rows:\n    row.append(0)\n    k = len(rows[0])"
    found = load_parameter_map({"parameters": {"k": {"code": {"python": code}}}}, SCHEMA)
    with pytest.raises(Unsupported):
        mapped(found, SCHEMA, {"k": 1})


@pytest.mark.parametrize(
    ("change", "text"),
    [
        ({"k": mpq(1, 2)}, "k must be an integer"),
        ({"a": [1, 2]}, "a must be a list of 3"),
        ({"p": [1, "2", 3]}, "p[1] must be a number"),
        ({}, None),
    ],
)
def test_types_and_shapes_are_checked(change, text):
    found = violation(SCHEMA, {"k": 1, "a": [1, 2, 3], "p": [1, 2, 3], **change})
    assert (found and found.text) == text


GUARDED = """
def build(n, a):
    assert all(a[i] >= 1 for i in range(n))
    top = max(a)
    m = gp.Model()
    x = m.addVars(n, ub=top, name="x")
    m.addConstrs((x[i] / (a[i] - 1) <= 2 for i in range(n) if a[i] > 1), name="c")
    m.addConstr(quicksum(x[i] for i in range(n) if a[i] < top) >= 1)
    m.addConstrs(x[i] == 0 for i in range(n) if i > 5)
    m.setObjective(quicksum(a[i] * x[i] for i in range(n)), GRB.MAXIMIZE)
"""


def test_an_instance_says_where_each_part_comes_from(load):
    formulation, data = load(GUARDED).formulation, {"n": 3, "len_a": 3, "a": [1, 3, 5]}
    unrolled = unroll(formulation, data)
    assert unrolled.variables[2] == ("x", (2,), "x[2]")
    assert unrolled.rows == [(0, (1,)), (0, (2,)), (1, ())]
    assert {row.family for row in unrolled.rows} == {0, 1}
    assert {(guard.line, met) for guard, met in unrolled.guards} == {
        *itertools.product((8, 9), (True, False)),
        (10, False),
    }
    assert unrolled.system.rows[1].terms == {2: mpq(1, 4)}
    assert unrolled.system.objective.terms == {0: -1, 1: -3, 2: -5}
    assert unrolled.model().rows.names == ["c[1]", "c[2]", ""]
    assert Evaluator(data, formulation.schema.derived).everything()["top"] == 5
    assert formulation.families[0].upper == Name("top")
    assert violation(formulation.schema, {"n": 1, "len_a": 1, "a": [0]}).line == 4


@pytest.mark.parametrize("splits", [True, False])
def test_symbolic_unrolling_agrees_with_concrete(splits, load):
    formulation = load(GUARDED).formulation
    for a in itertools.product((0, 1, 3), repeat=2):
        data = {"n": 2, "len_a": 2, "a": hidden(list(a))}
        assert revealed(list(assumed(formulation.schema, data, Follower(splits)))) == [0 not in a]
        unrolled = unroll(formulation, data, Follower(splits))
        rows = [
            ({j: revealed(c) for j, c in row.terms.items() if revealed(c)}, revealed(row[1:3]))
            for place, row in enumerate(unrolled.system.rows)
            if revealed(unrolled.conditions.get(place, True))
        ]
        expected = unroll(formulation, {"n": 2, "len_a": 2, "a": list(a)}).system.rows
        assert rows == [(row.terms, list(row[1:3])) for row in expected]
