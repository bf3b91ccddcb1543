"""What a pair's page says, for each verdict and each kind of counterexample."""

import html
import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from core.short import write

import reformal
from reformal.deadline import Deadline
from reformal.model.matrix import Matrix
from reformal.model.numbers import Numbers
from reformal.report.html import batch_page, is_page, pair_page
from reformal.result import EXIT_CODES, Result

EXAMPLES = Path(__file__).parents[2] / "examples"
PLAIN = "max 3 x + 2 y; c: x + y <= 4; d: x + 3 y <= 6"


def words(page):
    body = re.sub("</?mark>", "", page[page.index("<body>") :])
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", body)).split())


def page_for(tmp_path, a, b, **options):
    result = reformal.check(a, b, html=tmp_path / "page.html", **options)
    return result, (tmp_path / "page.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("verdict", EXIT_CODES)
def test_every_verdict_has_a_page_without_models(verdict):
    result = Result(verdict, "equivalent", "the sentence", notes=("a remark",))
    said = words(pair_page(result, None, None, Deadline()))
    assert said.startswith(f"{verdict} the sentence") and "a remark" in said


def test_only_our_pages_are_recognised(page_of):
    page = page_of(PLAIN, PLAIN)[1]
    assert is_page(page) and is_page(batch_page([]))
    assert not any(map(is_page, ["", "<!doctype html><html>reformal", f"# notes\n{page}"]))


def test_the_counterexample_is_evaluated_in_both_models(tmp_path):
    result, page = page_for(tmp_path, EXAMPLES / "furniture.lp", EXAMPLES / "furniture-slip.lp")
    point = {name: int(value) for name, value in result.counterexample["point"].items()}
    rest = 10 * point.get("desks", 0) + 15 * point.get("wardrobes", 0)
    assert f"6 shelves <= 450 holds {rest + 6 * point['shelves']}" in words(page)
    assert f"15 wardrobes <= 450 violated {rest + 8 * point['shelves']}" in words(page)
    assert re.findall("<mark>(.*?)</mark>", page) == ["+ 6 shelves", "8 shelves"]
    assert "A slice in A's variables" in words(page)


@pytest.mark.parametrize(
    ("a", "b", "options", "kind", "said"),
    [
        (PLAIN, PLAIN.replace("3 x", "1 x"), {}, "order", "point 1 point 2"),
        (PLAIN, PLAIN.replace("3 x + 2", "6 x + 4"), {"same_objective": True}, "value", "witness"),
        (PLAIN, PLAIN + "; x <= 3", {"claim": "optimum"}, "optimum", "better point"),
        (PLAIN, "max p; p + q + r <= -1", {}, "infeasible", "A alone"),
        (PLAIN, "max p + q + r; p - q - 2 r <= 1", {}, "unbounded", "direction"),
        (PLAIN, "max 0 p; p + q + r <= 1", {"claim": "reformulation"}, "constant", "point 2"),
        (PLAIN, "max 7 p + q + r; p + 5 q + r <= 9", {}, "optima", "optimum is 63"),
    ],
)
def test_every_kind_of_counterexample(page_of, a, b, options, kind, said):
    result, page = page_of(a, b, **options)
    assert result.counterexample["kind"] == kind
    assert said in words(page) and "<svg" in page


def test_a_map_restates_the_point_and_the_region(page_of):
    b = "max 0.003 g + 2 y; c: 0.001 g + y + s = 4; d: 0.001 g + 3 y <= 6; e: g <= 2000"
    result, page = page_of(PLAIN, b, map={"x": "g / 1000"})
    grams = 1000 * float(result.counterexample["point"]["x"])
    assert f" g {grams:g} " in words(page)
    assert "The feasible regions in A's variables" in words(page)


def test_a_model_with_free_auxiliaries_is_not_drawn_in_the_others_variables(page_of):
    b = "max 3 x + 2 y; c: x - t <= 0; e: t + y <= 3; d: x + 3 y <= 6"
    _, page = page_of(PLAIN, b, on=["x", "y"])
    assert "A alone, in its own variables" in words(page) and "area b" not in page


def test_held_auxiliaries_are_named_as_a_limit_of_the_slice(page_of):
    b = "max 3 x + 2 y; c: x - t <= 0; e: t + y <= 5; d: x + 3 y <= 6"
    assert "B may allow more than is shown" in words(page_of(PLAIN, b, on=["x", "y"])[1])


def test_a_map_that_contradicts_the_counterexample_is_not_drawn(tmp_path):
    a, b = map(reformal.load, write(tmp_path, PLAIN, PLAIN + "; x <= 3"))
    wrong = replace(reformal.check(a, b), map={"x": "2 x", "y": "y"})
    assert "A alone" in words(pair_page(wrong, a, b, Deadline()))


@pytest.mark.parametrize("b", [PLAIN.replace("<= 6", "<= 6.001"), PLAIN + "; int x y"])
def test_a_difference_too_small_to_see_gets_a_close_up(page_of, b):
    wide = (text.replace("<= 4", "<= 400").replace("<= 6", "<= 600") for text in (PLAIN, b))
    assert "A close-up of the witness" in words(page_of(*wide)[1])


def test_two_lines_that_nearly_coincide_get_a_close_up(page_of):
    a, b = (f"max x; c: x + y = {level}" for level in ("4", "4.0001"))
    said = words(page_of(a, b)[1])
    assert "A close-up" in said and "cannot be seen" not in said


def test_a_small_region_is_found_within_huge_bounds(page_of):
    rows = "; ".join(f"{p} x {q} y <= 1" for p in "+-" for q in "+-")
    diamond = f"max x; {rows}; bounds -1e6 <= x <= 1e6; bounds -1e6 <= y <= 1e6"
    assert "-1 -0.5 0 0.5 1" in words(page_of(diamond, diamond)[1])


def test_regions_that_floats_cannot_tell_apart_are_not_overlaid(page_of):
    a, b = (f"max x + y; x + y <= {10**15 + k}; int x y" for k in (1, 2))
    assert "alone" in words(page_of(a, b)[1])


def test_two_infeasible_models_have_no_regions(page_of):
    empty = "max x; x + y <= 4; x + y >= 4.000001"
    assert "area" not in page_of(empty + "; x <= -1", empty)[1].partition("<body>")[2]


def test_a_polar_map_draws_each_model_alone(tmp_path):
    pytest.importorskip("gurobipy"), pytest.importorskip("pyomo")
    result, page = page_for(
        tmp_path, *(EXAMPLES / f"nonlinear/{n}.py" for n in ("mast", "mast_polar"))
    )
    assert result and "A alone" in words(page) and "B alone" in words(page)


def test_a_nonlinear_counterexample_under_a_nonlinear_map(tmp_path):
    pytest.importorskip("pyomo")
    head = "from pyomo.environ import *\nm = ConcreteModel()\n"
    (tmp_path / "a.py").write_text(
        head + "m.x = Var(bounds=(1, 9)); m.y = Var(bounds=(1, 9))\n"
        "m.c = Constraint(expr=m.x * m.y <= 12); m.o = Objective(expr=m.x / m.y)\n"
    )
    (tmp_path / "b.py").write_text(
        head + "m.u = Var(bounds=(0, 2)); m.v = Var(bounds=(0, 2))\n"
        "m.c = Constraint(expr=m.u + m.v <= 2); m.o = Objective(expr=exp(m.u - m.v))\n"
    )
    given = {"x": "exp(u)", "y": "exp(v)"}
    result, page = page_for(tmp_path, tmp_path / "a.py", tmp_path / "b.py", map=given)
    assert result.verdict == "refuted"
    assert "The feasible regions in A's variables" in words(page) and "violated" in words(page)


def test_a_parametric_counterexample_shows_data_that_can_be_saved(tmp_path):
    pytest.importorskip("gurobipy")
    code = (
        "import gurobipy as gp\ndef build(need):\n    assert need >= 0\n    m = gp.Model()\n"
        "    x = m.addVar(name='x')\n    m.addConstr(x >= need)\n    m.setObjective(x)\n"
    )
    (tmp_path / "a.py").write_text(code + "    return m\n")
    (tmp_path / "b.py").write_text(code + "    m.addConstr(x <= 5)\n    return m\n")
    sources = (f"{tmp_path}/{name}.py:build" for name in "ab")
    result, page = page_for(tmp_path, *sources, scope="all-data", claim="reformulation")
    shown = html.unescape(re.search("<pre>(.*?)</pre>", page)[1])
    assert json.loads(shown) == result.counterexample["data"]
    assert f"A {result.counterexample['results']['a']['status']}" in words(
        page
    ) and "Parameter map" in words(page)


def test_without_time_the_checkers_findings_are_still_shown(tmp_path):
    a, b = map(reformal.load, write(tmp_path, PLAIN, PLAIN + "; e: x <= 3"))
    said = words(pair_page(reformal.check(a, b), a, b, Deadline(0)))
    assert "Sparsity patterns" in said and "x <= 3 violated" in said


def test_a_million_nonzeros_make_a_small_page(tmp_path):
    small = reformal.load(write(tmp_path, PLAIN, PLAIN)[0])
    size, count = 50_000, 1_000_000
    rows, columns = np.random.default_rng(0).integers(size, size=(2, count))
    matrix = Matrix.of((size, size), rows, columns, Numbers.full(count, 1))
    names = [f"n{k}" for k in range(size)]
    model = small._replace(
        variables=small.variables._replace(names=names),
        rows=small.rows._replace(names=names, matrix=matrix, lines=np.arange(size)),
    )
    row = {"name": "n7", "line": 7, "text": " + ".join(names)}
    differences = [{"a": row, "b": None, "edits": [], "reasons": []}] * 1000
    result = Result(
        "unknown", "equivalent", "?", map={n: n for n in names}, differences=differences
    )
    page = pair_page(result, model, model, Deadline())
    assert len(page) < 500_000
    assert "darker the more" in words(page) and "A red mark" in words(page)


def test_many_equalities_get_an_evaluation_but_no_region(page_of):
    chain = "; ".join(f"x_{k} - x_{k + 1} + s_{k} = 1" for k in range(201))
    said = words(page_of(f"max x_0; {chain}; c: x_0 <= 4", f"max x_0; {chain}; c: x_0 <= 5")[1])
    assert "x_0 <= 5 holds" in said and "Sparsity patterns" in said
