"""What would be drawn agrees with what the models allow."""

import numpy as np
import pytest
from gmpy2 import mpq

import reformal
from benchmarks.campaign.linear.cases import case
from benchmarks.write import write
from reformal.deadline import Deadline
from reformal.model.nonlinear.expression import apply, number, variable
from reformal.model.nonlinear.problem import between, domain
from reformal.report.html import pair_page
from reformal.report.html.evaluation import bears_out, evaluate
from reformal.report.html.overlay import overlay_of, pair_of, values_of
from reformal.report.html.picture.plane import plane_of
from reformal.report.html.picture.region import Region

PAIRS = 20


@pytest.mark.parametrize("first", range(0, 5 * PAIRS, PAIRS))
def test_the_witness_is_in_one_region_only(tmp_path, first):
    deadline = Deadline()
    for seed in range(first, first + PAIRS):
        posed = case(seed)
        a, b = (reformal.load(write(model, tmp_path / "model.lp")) for model in (posed.a, posed.b))
        result = reformal.check(a, b, **posed.options | {"tolerance": 0})
        assert "nan" not in pair_page(result, a, b, deadline)
        if not (found := result.counterexample):
            continue
        pair = pair_of(a, b, result.map or {}, deadline)
        overlay = overlay_of(pair, found["feasible_in"], deadline)
        evaluation = evaluate(overlay, found, deadline)
        assert not evaluation.violated(overlay.home) and bears_out(evaluation, overlay, found), seed
        point = values_of(pair, overlay.home, found["point"])
        if overlay.complete and (plane := plane_of(overlay, [point], set(), deadline, both=True)):
            x, y = np.array(plane.marks[0])[:, None]
            for side, conditions in plane.conditions.items():
                with np.errstate(all="ignore"):
                    depth = Region(conditions, plane.axes, deadline).depth(x, y, (0, 0))
                assert (depth > 0) == (not evaluation.violated(side)), seed


@pytest.mark.parametrize(
    "body", [number(1) / variable(0), apply("exp", apply("log", variable(0))) * 2]
)
def test_a_pole_or_the_edge_of_a_domain_is_not_drawn_as_a_line(body):
    region = Region([*domain(body), *between(body, mpq(1), mpq(2))], (0, 1), Deadline())
    for shift in np.linspace(0, 0.01, 20):
        xs = np.linspace(-1, 2, 301) + shift
        with np.errstate(all="ignore"):
            inside = xs[region.depth(xs, np.zeros(1), (0.01, 0.01))[0] > 0]
        assert [inside.min(), inside.max()] == pytest.approx([0.5, 1], abs=0.011)
