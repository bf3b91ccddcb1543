"""A slice of the campaign for all data, and that its truth tells right from wrong."""

import pytest

from benchmarks.campaign import parametric
from benchmarks.campaign.parametric.library import built
from benchmarks.campaign.parametric.truth import Listing, difference

pytest.importorskip("gurobipy")
pytest.importorskip("pyomo")

CODE = """import gurobipy as gp
def build():
    m = gp.Model()
    x, y = m.addVar("x", ub=2, vtype="I"), m.addVar("y")
    m.addConstr({})
    m.setObjective({}, -1)
    return m
"""


def test_no_verdict_is_wrong(monkeypatch):
    monkeypatch.setattr(parametric, "SECONDS", 30)
    trials = [parametric.trial(seed) for seed in range(20)]
    assert [one.fault for one in trials if one.fault] == []
    assert {"proved", "refuted"} <= {one.verdict for one in trials}


@pytest.mark.parametrize(
    ("row", "goal", "failing"),
    [
        ("2 * y <= 4 * x", "3 * y + 1", []),
        ("y <= x", "y", ["equivalent", "optimum"]),
        ("y == 2 * x", "y", ["equivalent"]),
        ("y <= 2 * x", "0 * y", ["equivalent", "optimum", "reformulation"]),
        ("y >= 2 * x", "y", ["equivalent", "optimum", "reformulation"]),
    ],
)
def test_the_truth(row, goal, failing):
    a, b = (Listing(built(CODE.format(*one), {})) for one in [("y <= 2 * x", "y"), (row, goal)])
    claims = "equivalent", "optimum", "reformulation"
    assert [claim for claim in claims if difference(a, b, claim)] == failing
