"""A proof covers the data that a function accepts, and lists of pairs reach it as tuples."""

from __future__ import annotations

import pytest

import reformal
from reformal.pipeline.parametric import examination

pytest.importorskip("gurobipy")


@pytest.fixture
def check(tmp_path, monkeypatch):
    """Check two functions that differ in what fills the gap in their code."""
    shorter = tuple(one._replace(draws=one.draws // 10) for one in examination._LONG)
    monkeypatch.setattr(examination, "_LONG", shorter)

    def check(code, a, b, scope="all-data", **options):
        for name, text in ("a", a), ("b", b):
            head = "import math, gurobipy as gp\n"
            (tmp_path / f"{name}.py").write_text(head + code.replace("GAP", text))
        a, b = (f"{tmp_path / name}.py:build" for name in "ab")
        return reformal.check(a, b, scope=scope, **options).to_dict()

    return check


FLOW = """
def build(nodes, arcs, cost, supply):
    m = gp.Model()
    f = m.addVars(arcs, ub=5, name="f")
    m.setObjective(gp.quicksum(cost[i, j] * f[i, j] for i, j in arcs))
    m.addConstrs(GAP for k in nodes)
    return m
"""
BALANCE = "f.sum(k, '*') - f.sum('*', k) == supply[k]"
MOVED = "f.sum(k, '*') == supply[k] + f.sum('*', k)"
NAMED = {
    "nodes": ["s", "t"],
    "arcs": [["s", "t"]],
    "cost": {"s": {"t": 2}},
    "supply": {"s": 1, "t": -1},
}


def test_pairs_from_json_are_keys(check):
    assert check(FLOW, BALANCE, MOVED, "instance", data=NAMED)["verdict"] == "proved"


@pytest.mark.parametrize("data", [None, NAMED])
def test_drawn_pairs_are_keys(check, data):
    assert check(FLOW, BALANCE, MOVED, data=data)["verdict"] in ("tested", "proved")


def test_breaking_pairs_run_as_data(check):
    wrong = BALANCE.replace("-", "+")
    data = check(FLOW, BALANCE, wrong)["counterexample"]["data"]
    assert check(FLOW, BALANCE, wrong, "instance", data=data)["verdict"] == "refuted"


ROW = """
def build(n, w{more}):
    {first}
    m = gp.Model()
    x = m.addVars(n, name="x")
    m.addConstrs(x[i] <= w[i] for i in range(n))
    m.addConstr(x.sum() <= GAP)
    return m
"""
HEAD = "sum(w[i] for i in range(n)) / 2"


def row(more="", first="assert n >= 1"):
    return ROW.format(more=more, first=first)


def test_a_pair_is_found_among_pairs(check):
    assert check(row(", arcs"), "(0 if (0, 0) in arcs else 1)", "1")["verdict"] == "refuted"


def test_a_number_compared_with_an_index_may_be_a_fraction(check):
    count = "sum(1 for i in range(n) if w[i] == i) + "
    assert check(row(), count + "w[0] / 2", count + "math.floor(w[0]) / 2")["verdict"] == "refuted"


@pytest.mark.parametrize(
    ("a", "b"),
    [("sum(w) / 2", HEAD), ("w[-1] / 2", "w[n - 1] / 2"), (HEAD.replace("w[i]", "w[i - 1]"), HEAD)],
)
def test_a_tail_that_a_reads_is_data(check, a, b):
    assert check(row(), a, b)["verdict"] == "refuted"


def test_a_tail_that_only_b_reads_stops_a_proof(check):
    result = check(row(), HEAD, "sum(w) / 2")
    assert result["verdict"] == "tested"
    assert any("`w` is read to its end" in note for note in result["notes"])


@pytest.mark.parametrize(
    ("more", "first", "a", "b"),
    [
        (", k", "pass", "sum(1 for i in range(min(k, n))) + GAP", "k"),
        (", k", "pass", "(len(range(k)) if w[0] > 0 else 0) + GAP", "k"),
        (", k", "assert isinstance(k[0], int) and len(k) == 2", "GAP", "k[1]"),
        (", arcs", "pass", "sum(w[i] + GAP for i, fee in arcs)", "fee"),
    ],
)
def test_a_number_that_is_not_always_a_position_may_be_a_fraction(check, more, first, a, b):
    code = row(more, f"assert n >= 1; {first}").replace("GAP", a)
    assert check(code, b, f"math.floor({b})")["verdict"] == "refuted"


@pytest.mark.parametrize(
    ("more", "first", "a", "b"),
    [
        ("", "pass", "sum(w[i - 1] for i in range(n) if i != 1)", "i - 1|(i - 1) % n"),
        (", k", "assert -n <= k < n", "w[k]", "[k]|[k % n]"),
        (", k", "assert k >= 0", "w[k]", "[k]|[k % n]"),
        ("", "assert sum(w) >= 2", f"max({HEAD}, 1) + 0", f"max({HEAD}, 1)|{HEAD}"),
        (", c", "pass", "sum(p * q for p, q in zip(w, c)) + c[n - 1]", "zip(w, |zip(w[:n], "),
    ],
)
def test_a_list_that_may_be_read_past_its_size_has_a_tail(check, more, first, a, b):
    code = row(more, f"assert n >= 1; {first}")
    if "sum(w)" in first:
        code = code.replace("x[i] <= w[i]", "x[i] <= abs(w[i])")
    assert check(code, a, a.replace(*b.split("|")))["verdict"] == "refuted"


@pytest.mark.parametrize("rule", ["len(w) == n", "all(v >= 0 for v in w)"])
def test_a_tail_that_only_b_rejects_stops_a_proof(check, rule):
    code = row(first="assert all(w[i] >= 0 for i in range(n)) and GAP").replace("<= GAP", "<= 1")
    assert check(code, "n >= 1", rule)["verdict"] == "tested"
    assert check(code, rule, rule)["verdict"] == "proved"


@pytest.mark.parametrize(
    "limit",
    [
        "w[0] + w[n - 1] + sum(w[i - 1] for i in range(n) if i)",
        "sum(w[j] + w[(j + 1) % n] for i in range(n) for j in range(i + 1))",
        "sum(k * x[i] for i in range(k))",
    ],
)
def test_shapes_that_leave_nothing_out_stay(check, limit):
    result = check(row(", k"), limit, f"{limit} + 0")
    assert result["verdict"] == "proved"
    assert "len_w" not in result["sizes"]
    assert ("k: integer" in result["notes"][-1]) == ("k" in limit)


def test_a_proof_covers_fractions_that_the_code_passes_over(check):
    window = "sum(x[i] for i in range(min(k, n)))"
    assert check(row(", k"), window, f"2 * {window} / 2")["verdict"] == "proved"


def test_keys_from_the_data_are_proved(check):
    code = row(
        ", arcs: list[tuple[int, int]]", "assert all(0 <= i < n and 0 <= j < n for i, j in arcs)"
    )
    code = code.replace("x.sum() <= GAP", "GAP").replace(
        "    m.addConstr(", "    f = m.addVars(arcs)\n    m.addConstr("
    )
    assert (
        check(code, "f.sum() <= x.sum()", "2 * f.sum() <= 2 * x.sum()", max_size=2)["verdict"]
        == "proved"
    )


@pytest.mark.parametrize("order", [1, -1])
def test_either_model_shows_that_an_argument_is_a_list(check, order):
    code = "def build(foods, fat):\n m = gp.Model()\n x = m.addVars(foods)\n m.addConstr(GAP <= 1)"
    sums = "x.prod(fat)", "gp.quicksum(fat[f] * x[f] for f in foods)"
    assert check(code, *sums[::order])["verdict"] == "proved"


@pytest.mark.parametrize(
    ("rule", "b", "verdict"),
    [
        ("len(w) == len(items)", "sum(w.values())", "proved"),
        ("set(w) == set(items)", "sum(w.values())", "proved"),
        ("True", "sum(w.values())", "tested"),
        ("len(w) == len(items)", "sum(v for p, v in zip(items, w.values()))", "tested"),
    ],
)
def test_a_dictionary_may_have_more_keys_or_another_order(check, rule, b, verdict):
    code = f"def build(items, w):\n assert {rule}\n m = gp.Model()\n x = m.addVars(items)\n"
    code += " m.addConstr(gp.quicksum(w[p] * x[p] for p in items) <= GAP)"
    assert check(code, "sum(w[p] for p in items)", b)["verdict"] == verdict


def test_defaults_that_differ_stop_a_proof(check):
    code = row(", top=GAP").replace("<= GAP", "<= top")
    assert check(code, "100", "10")["verdict"] == "tested"
    assert check(code, "100", "100.0")["verdict"] == "proved"


def test_an_asserted_length_leaves_no_tail(check):
    assert check(row(first="assert len(w) == n"), HEAD, "sum(w) / 2")["verdict"] == "proved"


def test_a_tail_that_both_read_is_proved(check):
    assert check(row(), "sum(w[1:]) + w[0]", "sum(w)")["verdict"] == "proved"


@pytest.mark.parametrize(("use", "verdict"), [("pass", "refuted"), ("print(strict)", "tested")])
def test_a_boolean_argument_that_only_b_heeds(check, use, verdict):
    code = row(", strict=False", first=use)
    assert check(code, "2", "(1 if strict else 2)")["verdict"] == verdict


def test_a_boolean_argument_is_data(check):
    result = check(row(", strict=False"), "(1 if strict else 2)", "2")
    assert result["counterexample"]["data"]["strict"] == 1


@pytest.mark.parametrize(
    ("argument", "test"), [("k='a'", "k == 'b'"), ("k=None", "k"), ("k=False", "k is True")]
)
def test_a_fixed_argument_that_matters_is_not_translated(load, argument, test):
    code = row(f", {argument}").replace("GAP", f"(1 if {test} else 2)")
    assert load(code).untranslated


def test_keys_that_are_also_numbers_need_a_type(load):
    code = """
    def build(sizes):
        m = gp.Model()
        x = {s: m.addVar() for s in sizes}
        m.addConstrs(x[s] <= math.floor(s) for s in sizes)
    """
    assert "annotate" in load(code).untranslated.reason
    assert load(code.replace("(sizes)", "(sizes: list[int])")).untranslated is None
