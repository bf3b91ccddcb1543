"""The generated statement means what the Python model means."""

from collections import Counter

import pytest

from benchmarks.lean_statements import disagreements
from reformal.deadline import Deadline
from reformal.lean.problem import Problem
from reformal.lean.statement import Unstatable
from reformal.lean.text import identifier
from reformal.pipeline.lean.all_sizes import problem_of
from reformal.pipeline.options import Options
from reformal.pipeline.parametric import settle

AWKWARD = '''
def ends(n, c, gap: int):
    """Negative positions, subtraction below zero, steps, and bounds that are replaced."""
    assert n >= 1
    m = gp.Model()
    x = [m.addVar(lb=-3, ub=4) for i in range(n)]
    y = m.addVars(n, vtype=GRB.INTEGER, lb=-2, ub=1)
    for i in range(n):
        m.addConstr(x[i] - x[i - 1] <= c[i - 1] + c[-1] + (1 - 2 if i - 2 < 0 else 0) + 9)
        if c[i] > 1:
            y[i].ub = 3
    for i in range(n - 1, -1, -2):
        m.addConstr(y[i] + y[(i - 3) % n] >= (gap - 7) // 2 - abs(gap))
    m.setObjective(quicksum(x[i] * (gap % -3) + y[i] / 3 for i in range(n)) + sum(c[1:]))
    return m


def partial(n, c, k: int):
    """Code that raises on some data, floors, and extremes."""
    m = gp.Model()
    x = m.addVars(n, vtype=GRB.BINARY)
    top = max(c[i] for i in range(n))
    low = min((c[i] for i in range(n) if c[i] > 1), default=-1)
    m.addConstr(x[k] * math.ceil(top / c[0]) <= math.floor(low) + len([v for v in c if v > 0]) + 3)
    m.addConstr(x[0] >= -sum(range(k, n - 2)[2:-1]))
    m.addConstr((x[0] == 1) >> (x.sum() <= 1))
    m.setObjective(top * x[0] * x[k] - int(-low / 2) * x.sum(), GRB.MAXIMIZE)
    return m


def pairs(n, group, size):
    """Positions in a filtered list, and names that Lean has its own use for."""
    m = gp.Model()
    end = m.addVars(n, ub=6, name="end := sorry -- ")
    chosen = [v for v in range(n) if group[v] > 0]
    for at in range(len(chosen)):
        for fun in chosen[at + 1 :]:
            m.addConstr(end[chosen[at]] + size[fun] <= end[fun] + 5, name="a\\n#exit")
    for p, größe in itertools.combinations(range(n), 2):
        m.addConstr(end[p] <= 2 * end[größe] + 1, name="range")
    for at, (low, high) in enumerate(itertools.pairwise(list(reversed(range(n)))), -1):
        m.addConstr(at * end[low] <= end[high] + sum(sorted([size[low]] * high)) + 7)
    m.setObjective(end.sum())
    return m
'''


def test_statements_agree_with_the_models_on_sampled_points(script, example):
    path, counts = script(AWKWARD), Counter()
    sources = [f"{path}:{name}" for name in ("ends", "partial", "pairs")]
    sources += [example(name)[1] for name in ("transport", "lot_sizing", "knapsack")]
    assert disagreements(sources, 5, 0, counts) == []
    assert len(counts) == 4 and min(counts.values()) >= 1


def test_no_text_of_the_users_is_more_than_an_identifier():
    for name in ("x -- y", "a\nend", "«x»", "fun", "sorry", "1", "", "𝕜", "_", "x.y", "Params"):
        found = identifier(name)
        assert found.rstrip("'").isidentifier() and found.isascii() and found != name
    assert identifier("x y", ["x_y"]) == "x_y'"


def stated(path, **options) -> Problem:
    options = Options(scope="all-sizes", **options)
    return problem_of(settle(f"{path}:a", f"{path}:b", options, Deadline()), options, Deadline())


TEMPLATE = """
def a(n, c):
    assert len(c) == n
    m = gp.Model()
    x = m.addVars(n)
    m.setObjective(quicksum(c[i] * x[i] for i in range(n)))
    return m


def b(n, c):
    m = gp.Model()
    x = m.addVars(n)
    {}
    m.setObjective(quicksum(c[i] * x[i] for i in range(n)))
    return m
"""


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (
            "m.addConstr(x.sum() >= -sorted(c[i] for i in range(n))[0] ** 2)",
            "line 16: a sorted, filtered or nested list is read by position",
        ),
        ("m.addConstr(x.sum() >= -len({c[i] for i in range(n)}))", "members may coincide"),
        ("assert sorted(c) == c", "A does not assume"),
        ("unused = sorted(c)[n * n // 289] if n else 0", "`unused` might raise"),
        (
            "for i in range(n - 1):\n        for j in (i + 1, i): x[j].lb = c[i]",
            "two values in turn",
        ),
    ],
)
def test_what_cannot_be_stated_is_refused_with_its_line(script, line, cause):
    with pytest.raises(Unstatable, match=cause):
        stated(script(TEMPLATE.format(line)))


@pytest.mark.parametrize(
    "line",
    [
        "assert n <= 100",
        "m.addConstr(x[0] >= 0)",
        "x[n - 1].lb = 0",
        "unused = 1 / (n * n - 289)",
        "m.addConstr(x.sum() >= -len([1 / (i * i - 289) for i in range(n)]))",
        "twice = m.addVars([i % 190 for i in range(n)], ub=0)",
    ],
)
def test_b_must_accept_all_of_as_data(script, line):
    draft = stated(script(TEMPLATE.format(line))).best(thorough=False)
    assert draft.open[0].direction == "data"


def test_a_slice_of_an_empty_range_is_empty(script):
    line = "m.addConstrs(x[i] >= 0 for i in range(5, n)[2:-1])"
    assert stated(script(TEMPLATE.format(line))).best(thorough=False).complete


def test_two_variables_of_a_are_never_stated_as_one(script):
    code = TEMPLATE.format("pass").replace(
        "    m.setObjective",
        "    y = {}\n    for t in range(n):\n        y[t % 240] = m.addVar()\n    m.setObjective",
        1,
    )
    with pytest.raises(Unstatable, match="may share an index"):
        stated(script(code), claim="reformulation")


def test_the_statement_has_the_users_names_and_the_parameter_map(example):
    a, b = example("knapsack")
    options = Options(
        scope="all-sizes",
        parameter_map={"n": "n", "value": "value", "weight": "weight", "limit": "2 * limit"},
    )
    files = next(
        problem_of(settle(a, b, options, Deadline()), options, Deadline()).drafts()
    ).statement
    assert "∑ i ∈ range 0 p.n, p.weight i * v.take i ≤ p.limit" in files["A/Formulation.lean"]
    assert "limit := 2 * p.limit" in files["Statement.lean"]


def test_assumptions_that_nothing_meets_give_no_claim(script):
    code = TEMPLATE.format("pass").replace("def a(n, c):", "def a(n, c):\n    assert n < 0 < n")
    with pytest.raises(Unstatable, match="no data was found"):
        stated(script(code))
