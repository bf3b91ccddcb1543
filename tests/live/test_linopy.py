import numpy as np
import pytest
from live.readings import assert_refused, assert_states, domains, evaluate, exact_row, optimum

from reformal.model.names import stem
from reformal.read import load_model

linopy = pytest.importorskip("linopy", minversion="0.10")
pd, xr = pytest.importorskip("pandas"), pytest.importorskip("xarray")
pytestmark = pytest.mark.filterwarnings("ignore")
I, J = pd.Index(["a", "b", "c"], name="i"), pd.Index([10, 20], name="j")  # noqa: E741


def random_array(rng, low, high, *axes):
    return xr.DataArray(rng.uniform(low, high, list(map(len, axes))), coords=axes)


@pytest.mark.parametrize("seed", range(6))
def test_linopy_finds_the_same_optimum(seed):
    rng = np.random.default_rng(seed)
    m = linopy.Model(freeze_constraints=seed % 2 == 1)
    mask = random_array(rng, 0, 1, I, J) < 0.8
    lower, upper = random_array(rng, -9, 0, I, J), random_array(rng, 1, 9, J, I)
    x = m.add_variables(lower, upper, name="x", mask=mask, scaling=10)
    n = m.add_variables(-3, 4, coords=[J], integer=True)
    b = m.add_variables(coords=[I], binary=True, name="b")
    s = m.add_variables(2, 5, semi_continuous=True, name="s")

    def expression():
        a, c, d = (random_array(rng, -5, 5, *axes) for axes in ((J, I), (J,), (I,)))
        return a * x + c * n + d * b + rng.uniform(-2, 2) * s

    m.add_constraints(expression().sum("i") <= random_array(rng, 0, 3, J), scaling=3)
    m.add_constraints(expression() + x.roll(i=1) >= -4, mask=random_array(rng, 0, 1, I, J) < 0.7)
    m.add_constraints(expression().sum() == 0)
    m.add_objective(expression(), sense=rng.choice(["min", "max"]))
    model = load_model(m)
    assert m.solve("highs", io_api="direct", output_flag=False, mip_rel_gap=0)[1] == "optimal"
    assert optimum(model) == pytest.approx(m.objective.value, rel=1e-5)


def test_quadratic_objective():
    m = linopy.Model()
    x, y = m.add_variables(coords=[J], name="x"), m.add_variables(name="y")
    m.add_objective((3 * x * y + 2 * x * x - 5 * x).sum() + y)
    assert evaluate(load_model(m), [2, 3, 7])[0] == 3 * 5 * 7 + 2 * 13 - 25 + 7


@pytest.mark.parametrize("freeze", [False, True])
def test_names_follow_coordinates_and_masks(freeze):
    m = linopy.Model(freeze_constraints=freeze)
    gone = m.add_variables(name="gone")
    weights = xr.DataArray([[1, 2], [3, 4], [5, 6e-12]], coords=[I, J])
    x = m.add_variables(0, weights, name="x", mask=weights != 2)
    m.add_variables(coords=[J])
    m.remove_variables(gone.name)
    m.add_constraints(weights * x >= 1, name="row", mask=weights != 3)
    model = load_model(m)
    *named, first, second = domains(model).items()
    kept = {"a,10": 1, "b,10": 3, "b,20": 4, "c,10": 5, "c,20": 6e-12}
    assert dict(named) == {f"x[{key}]": (0, upper, False) for key, upper in kept.items()}
    assert stem(first[0]) and stem(second[0])
    assert model.rows.names == ["row[a,10]", "row[b,20]", "row[c,10]", "row[c,20]"]
    assert exact_row(model, 1) == {"x[b,20]": "4"}
    assert exact_row(model, 3) == {"x[c,20]": "3/500000000000"}


@pytest.mark.parametrize("freeze", [False, True])
def test_indicators_and_sets(freeze, tmp_path):
    m = linopy.Model(freeze_constraints=freeze)
    x = m.add_variables(0, 9, coords=[I], name="x")
    on = m.add_variables(coords=[I], binary=True, name="on")
    m.add_indicator_constraints(on, 0, 2 * x <= xr.DataArray([1, 2, 3], coords=[I]))
    m.add_sos_constraints(x, 2, "i")
    m.add_objective(x - on, sense="max")
    text = """max\n x_a + x_b + x_c - on_a - on_b - on_c\nst
        p: on_a = 0 -> 2 x_a <= 1\n q: on_b = 0 -> 2 x_b <= 2\n r: on_c = 0 -> 2 x_c <= 3
        bounds\n x_a <= 9\n x_b <= 9\n x_c <= 9\nbinary\n on_a on_b on_c
        sos\n s: S2:: x_a:1 x_b:2 x_c:3\nend"""
    assert_states(m, text, tmp_path)


def test_refusals():
    m = linopy.Model()
    m.add_sos_constraints(m.add_variables(coords=[pd.Index([2, 1, 3], name="k")]), 2, "k")
    assert_refused(m, "unsorted coordinates")
    for freeze in False, True:
        m = linopy.Model(freeze_constraints=freeze)
        m.add_constraints(m.add_variables(name="x") <= 1, name="row")
        m.variables.remove("x")
        assert_refused(m, "row uses a variable that is not in the model")


def test_a_row_without_variables_is_left_out_as_in_linopy():
    m = linopy.Model()
    m.add_constraints(m.add_variables(coords=[J]).shift(j=1) >= 1, name="row")
    model = load_model(m)
    assert model.rows.names == ["row[20]"]
    assert m.matrices.b.tolist() == [1]
    assert "linopy leaves them out" in model.notes[0]


@pytest.mark.parametrize("nothing", [0, np.nan])
def test_a_row_of_zeros_is_left_out_as_linopy_solves_it(nothing):
    m = linopy.Model()
    x = m.add_variables(-5, 5, coords=[I], name="x")
    m.add_constraints(x * pd.Series([1, nothing, 2], I) >= 1)
    m.add_objective(x.sum())
    model = load_model(m)
    m.solve("highs", io_api="direct", output_flag=False)
    assert optimum(model) == pytest.approx(m.objective.value)
    assert "linopy leaves them out" in model.notes[0]
