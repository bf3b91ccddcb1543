"""Paths that only larger models take."""

import random

import numpy as np
import pytest
from gmpy2 import mpq

import reformal
from benchmarks.disguise import disguise
from benchmarks.exact import CONTINUOUS, INTEGER, Model, Var
from benchmarks.families import FAMILIES
from benchmarks.write import write
from reformal.certificate.proportion import relative_changes
from reformal.deadline import Deadline
from reformal.model.numbers import Numbers


def written(folder, a, b):
    paths = folder / "a.mps", folder / "b.mps"
    for model, path in zip((a, b), paths, strict=True):
        write(model, path)
    return paths


@pytest.mark.parametrize(
    "family", ["set-cover", "facility-location", "multicommodity-flow", "lot-sizing"]
)
def test_a_changed_cost_reorders_two_points(family, tmp_path):
    a = FAMILIES[family](3000, random.Random(1))
    b = a.copy()
    b.objective[next(iter(b.objective))] += 1
    result = reformal.check(*written(tmp_path, a, b))
    points = [{k: mpq(v) for k, v in one.items()} for one in result.counterexample["points"]]
    assert not any(a.violations(point) for point in points)
    ours, theirs = (np.sign(m.value(points[0]) - m.value(points[1])) for m in (a, b))
    assert ours != theirs


def test_two_large_files_keep_their_sides(tmp_path):
    a = FAMILIES["transportation"](50_000, random.Random(1))
    b, renaming = disguise(a, 2)
    result = reformal.check(*written(tmp_path, a, b))
    assert (result.verdict, result.map) == ("proved", renaming)


@pytest.mark.parametrize(("factor", "forgiven"), [(1 + 4e-12, True), (1 + 2e-11, False)])
def test_one_change_among_many_rounded_numbers(factor, forgiven):
    a = np.random.default_rng(0).random(100_000) + 0.5
    b = a * 0.7
    b[-1] *= factor
    pivots = np.zeros(len(a), np.intp)
    changes = relative_changes(Numbers(a), Numbers(b), pivots, 1e-11, Deadline())
    assert changes[:-1].max() < 1e-14
    assert changes[-1] == (pytest.approx(4e-12, rel=0.01) if forgiven else np.inf)


@pytest.mark.parametrize(("demand", "verdict"), [(3, "proved"), (mpq(5, 2), "refuted")])
def test_equalities_carry_integrality_along_a_chain(demand, verdict, tmp_path):
    a, stock = Model(), {}
    for period in range(200):
        made = a.var(f"make_{period}", Var(0, 9, True), 2)
        left = a.var(f"stock_{period}", INTEGER, 1)
        need = demand if period == 150 else 3
        a.row({made: 1, left: -1} | stock, need, need)
        stock = {left: 1}
    b = a.copy()
    b.variables.update({name: CONTINUOUS for name in a.variables if name.startswith("stock")})
    proof = tmp_path / "proof.json"
    result = reformal.check(*(paths := written(tmp_path, a, b)), certificate=proof)
    assert result.verdict == verdict
    if verdict == "proved":
        assert reformal.recheck(*paths, proof).evidence == "certificate"
