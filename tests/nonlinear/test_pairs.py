"""Whole checks of small nonlinear pairs whose answers are known."""

import json
from pathlib import Path

import pytest
import z3
from nonlinear.short import allows, model

import reformal
from benchmarks.nonlinear.pairs import KINDS, make_pair, separable_pair

STORED = Path(__file__).with_name("version1")
PLANT = "x 1 4, y 1 9; min (x - 2)**2 + y + 9 / y; x * y <= 8"
LOGS = "u, v; min (exp(u) - 2)**2 + exp(v) + 9 * exp(-v); u >= 0; v >= 0; exp(u) <= 4; exp(v) <= 9"
SAME_PLANT = LOGS + "; exp(u + v) <= 8"

PROVED = {
    "logarithms": (PLANT, SAME_PLANT),
    "a root of the objective": (
        "x -3 3, y -3 3; min (x - 1)**2 + (y - 2)**2 + 1; x + y <= 1",
        "x -3 3, y -3 3; min sqrt((x - 1)**2 + (y - 2)**2 + 1); x + y <= 1",
    ),
    "the likelihood": (
        "p 0.1 0.9; max p**3 * (1 - p)**7",
        "p 0.1 0.9; min -3 * log(p) - 7 * log(1 - p)",
    ),
    "a square that is not injective": (
        "x 0 9, y 0 4; max 3 * x + log(1 + y); x + 2 * y <= 10",
        "u -3 3, v -2 2; max 3 * u**2 + log(1 + v**2); u**2 + 2 * v**2 <= 10",
    ),
    "a cubic of a free variable": (
        "x, y 0 1; min exp(x) - 2 * x + y; x + y <= 3",
        "u, v 0 1; min exp(u**3 + u) - 2 * (u**3 + u) + v; u**3 + u + v <= 3",
    ),
    "a domain for a bound": ("x 0 4; min sqrt(x) - x", "x _ 4; min sqrt(x) - x"),
    "a variable for a term": (
        "x 1 4, y 1 3; min exp(x) + y; log(x) + y >= 2",
        "p 1 4, q 1 3, e, g; min e + q; e == exp(p); g == log(p); g + q >= 2",
    ),
    "an epigraph": ("x 1 4; min x * log(x) - x", "x 1 4, t; min t; t >= x * log(x) - x"),
    "a loose bound on an epigraph": (
        "x 1 4; min x * log(x) - x",
        "x 1 4, t -2 9; min t; t >= x * log(x) - x",
    ),
    "a hyperbolic cone": ("x 1 4; min x + 4 / x", "x 1 4, w 0 _; min x + 4 * w; w * x >= 1"),
    "a rotated cone": (
        "x 1 4, y 1 3; min (x**2 + 1) / y",
        "x 1 4, y 1 3, w 0 _; min w; w * y >= x**2 + 1",
    ),
    "a root as a cone": ("x 1 4; max sqrt(x) - x / 4", "x 1 4, w 0 _; max w - x / 4; w**2 <= x"),
    "an exponential cone": ("x 1 4; max log(x) - x / 2", "x 1 4, w; max w - x / 2; exp(w) <= x"),
    "an unused variable": ("x 0 1; min exp(x)", "x 0 1, z; min exp(x)"),
    "two objective variables": (
        "x 0 1, y 0 1, s; min s; s == exp(x) + y; x + y >= 1",
        "x 0 1, y 0 1, w; min w; w >= exp(x) + y; x + y >= 1",
    ),
    "a reciprocal that is only a divisor": (
        "x 2 4, y 2 4; min sqrt(x) + y * x + log(x)",
        "u 0.25 0.5, w 4 16; min w**0.25 + log(w) / 2 + sqrt(w) / u",
    ),
    "odds inside a product": (
        "x 0.2 0.5, y 1 3; min x * y + exp(y)",
        "u 0.25 1, y 1 3; min u * y / (1 + u) + exp(y)",
    ),
    "a root inside a product": (
        "x 2 4, y 2 4; min exp(x) + y * x",
        "u 4 16, x 2 4; min exp(x) + sqrt(u * x**2)",
    ),
    "odds on a narrow span": (
        "x 1.5 4.5; min 5 * log(x) - x",
        "u; min 5 * log((u - 0.75) / (1.75 - u)) - (u - 0.75) / (1.75 - u);"
        " (u - 0.75) / (1.75 - u) >= 1.5; (u - 0.75) / (1.75 - u) <= 4.5",
    ),
    "the logit": ("p 0 1; max 3 * log(p) + 7 * log(1 - p)", "z; max 3 * z - 10 * log(1 + exp(z))"),
    "an epigraph against a term": (
        "x 1 4, z; min z; z >= exp(x) - 3 * x",
        "x 1 4, y; min y - 3 * x; y == exp(x)",
    ),
    "a slack": (
        "x 1 4, y 0 2; min log(x) - y; exp(y) <= x",
        "x 1 4, y 0 2, s 0 _; min log(x) - y; exp(y) + s == x",
    ),
    "an absolute value": (
        "x -2 2, y 1 2; min log(y) + x; abs(x) <= y - 1",
        "x -2 2, y 1 2; min log(y) + x; x <= y - 1; -x <= y - 1",
    ),
    "a row that the bounds imply": (PLANT, PLANT + "; x - 2 * log(x) + y - 3 * log(y) >= 0.3"),
    "a sum of rows": (
        PLANT + "; log(x) <= y - 1",
        PLANT + "; log(x) <= y - 1; log(x) + x * y <= y + 7",
    ),
    "a binary's square": (
        "b 0 1 int, x 1 2; min b * log(x) - b",
        "b 0 1 int, x 1 2; min b**2 * log(x) - b",
    ),
    "a rounded limit on integers": ("n 1 9 int; max log(n); n**3 <= 30", "n 1 3 int; max log(n)"),
    "mixed variables": (
        "x 0 5, y 1 4; max 3 * x + 2 * y; x + y <= 6; 2 * x - y <= 5",
        "u, v; max 3 * (u + exp(v)) + 2 * exp(v); u + exp(v) >= 0; u + exp(v) <= 5; exp(v) >= 1;"
        " exp(v) <= 4; (u + exp(v)) + exp(v) <= 6; 2 * (u + exp(v)) - exp(v) <= 5",
    ),
    "a binary written as a product": (
        "b 0 1 int, x 1 2; min b * log(x) - b + x",
        "b, x 1 2; min b * log(x) - b + x; b * (1 - b) == 0",
    ),
    "a product with a binary against big-M": (
        "b 0 1 int, x 0 2, y 0 3; min exp(x) - y - b; b * (exp(x) + y - 4) <= 0",
        "b 0 1 int, x 0 2, y 0 3; min exp(x) - y - b; exp(x) + y <= 4 + 20 * (1 - b)",
    ),
    "an order that only whole points keep": (
        "n 1 4 int; min log(n)",
        "n 1 4 int; min (n - 1.4)**2",
    ),
    "an unused integer": ("x 0 1; min exp(x)", "x 0 1, n 1 _ int; min exp(x)"),
    "a circle": (
        "x, y; min exp(x) + 2 * y; x**2 + y**2 == 4; x - y <= 1",
        "t; min exp(2 * cos(t)) + 4 * sin(t); 2 * cos(t) - 2 * sin(t) <= 1",
    ),
    "an ellipse": (
        "x, y; min exp(x) + 2 * y; x**2 / 4 + y**2 <= 1",
        "r 0 1, t; min exp(2 * r * cos(t)) + 2 * r * sin(t)",
    ),
    "a sine": ("x -1 1; min exp(x) - 2 * x", "t; min exp(sin(t)) - 2 * sin(t)"),
    "nowhere defined": ("x 1 3; min sqrt(-x)**3 + 1 / x", "u 1 3; min (-u)**1.5 + 1 / u"),
    "nothing allowed": ("x 1 2; min log(x); exp(x) <= 1", "y 0 1; min y; y**3 >= 2"),
}
ROUNDED = {
    "a bound": (
        PLANT,
        "u 0 log(4), v 0 log(9); min (exp(u) - 2)**2 + exp(v) + 9 * exp(-v); u + v <= log(8)",
    ),
    "common logarithms": (
        "x 1 2, y 1 3; min x**2 * y**3; x**2 / y >= 2",
        "u 0 log10(2), v 0 log10(3); min 2 * u + 3 * v; 2 * u - v >= log10(2)",
    ),
    "a third": (
        "x 1 4; min exp(x / 3) + 1 / x",
        "x 1 4; min exp(0.1 * (x * 10) / 3 + 1) / exp(1) + 1 / x",
    ),
    "a quadrant": (
        "x 0 _, y 0 _; max x * y + x; x**2 + y**2 <= 4",
        "r 0 2, t 0 pi/2; max r**2 * sin(t) * cos(t) + r * cos(t)",
    ),
}
REFUTED = {
    "x over x": ("x -1 1; min x", "x -1 1; min x; x / x >= 0"),
    "exp of log": ("x -1 1; min x**2", "x -1 1; min exp(log(x))**2"),
    "a root's square": ("x -1 1; min x", "x -1 1; min sqrt(x)**2"),
    "the root of a square": ("x -1 1; min x", "x -1 1; min sqrt(x**2)"),
    "a square of either sign": ("x -1 2; min x**3 + x", "x -1 2; min (x**3 + x)**2"),
    "a tiny tightening": (PLANT, LOGS + "; exp(u + v) <= 7.999999"),
    "a tiny cost": (PLANT, SAME_PLANT.replace("9 * exp(-v)", "9.00001 * exp(-v)")),
    "an open end": (
        "x 0 4, y 0 4; max 3 * x + y; x + 2 * y <= 5",
        "u _ 1, v 0 4; max 12 * exp(u - 1) + v; 4 * exp(u - 1) + 2 * v <= 5",
    ),
    "an irrational equality": (
        PLANT + "; log(x) + exp(-y) == 0.9",
        PLANT + "; log(x) + exp(-y) == 0.900001",
    ),
    "a sign beside a year": (
        "x 2020 2030, y 0 1; min y / 3 + exp(0.5 * (x - 2020)); x + y >= 2021",
        "x 2020 2030, y 0 1; min y / 3 - exp(0.5 * (x - 2020)); x + y >= 2021",
    ),
    "a high power": (
        "x 0 _, y 0 1; min y / 3 + x; (x / 1000)**120 <= 1",
        "x 0 _, y 0 1; min y / 3 + x; (x / 1000)**120 <= 1e9",
    ),
    "lost integrality": ("n 1 9 int; max log(n)", "n 1 9; max log(n)"),
    "a constant objective": ("x 1 2; min log(x)", "x 1 2; min log(x) - log(2 * x)"),
    "a cone without its sign": (
        "x -2 2, t -2 2; min t + exp(x); sqrt(x**2) <= t",
        "x -2 2, t -2 2; min t + exp(x); x**2 <= t**2",
    ),
    "a small term beside a large one": (
        "x 0 1; min exp(x); x + 0.1234567890123456 + 1e12 <= 1e12 + 1",
        "x 0 1; min exp(x); x + 0.5 + 1e12 <= 1e12 + 1",
    ),
    "a tight bound on an epigraph": (
        "x 1 4; min x * log(x) - x",
        "x 1 4, t -0.5 9; min t; t >= x * log(x) - x",
    ),
    "a flat stretch": ("x -1 3; min x", "x -1 3; min (x**2)**1.5 + x**3"),
    "a big-M that is too small": (
        "b 0 1 int, x 0 2, y 0 3; min exp(x) - y - b; b * (exp(x) + y - 4) <= 0",
        "b 0 1 int, x 0 2, y 0 3; min exp(x) - y - b; exp(x) + y <= 4 + 6 * (1 - b)",
    ),
    "a product that allows more than a binary": (
        "b 0 1 int, x 1 2; min b * log(x) - b + x",
        "b 0 2, x 1 2; min b * log(x) - b + x; b * (1 - b) <= 0",
    ),
    "only one unbounded": ("x 0 _; max log(1 + x)", "u, v; min cosh(u) + v**2; u + v >= 1"),
    "only one infeasible": ("x 1 2; min log(x)", "y 1 2, z 0 1; min y * z; exp(y) + sin(z) <= 1"),
}


def check(pair, **options):
    return reformal.check(*map(model, pair), **options, timeout=8)


@pytest.mark.parametrize("name", [*PROVED, *ROUNDED])
@pytest.mark.parametrize("turned", [False, True])
def test_a_reformulation_is_proved_and_rechecked(name, turned, tmp_path):
    pair, path = {**PROVED, **ROUNDED}[name][:: -1 if turned else 1], tmp_path / "proof.json"
    verdict = "proved" if name in PROVED else "within-tolerance"
    result = check(pair, certificate=path)
    assert result.verdict == verdict, result
    assert reformal.recheck(*map(model, pair), path).verdict == verdict
    if result.map:
        assert check(pair, map=result.map), "the map that was found can be given"


@pytest.mark.parametrize("name", REFUTED)
@pytest.mark.parametrize("turned", [False, True])
def test_a_mistake_is_refuted_at_a_point_that_its_model_allows(name, turned):
    pair = REFUTED[name][:: -1 if turned else 1]
    result = check(pair)
    assert (result.verdict, result.evidence) == ("refuted", "interval"), result
    found = result.counterexample
    for point in found.get("points", [found["point"]]):
        assert allows(model(pair[found["feasible_in"] == "b"]), point)


@pytest.mark.parametrize("path", sorted(STORED.glob("*.json")), ids=lambda path: path.stem)
def test_a_certificate_of_version_1_is_accepted(path):
    pair = {**PROVED, **ROUNDED}[path.stem.replace("_", " ")]
    assert reformal.recheck(*map(model, pair), path)


def test_without_a_tolerance_rounding_is_a_difference():
    assert not check(ROUNDED["a bound"], tolerance=0)


@pytest.mark.parametrize("objective", ["x + y", "x + exp(y / 1e6)"])
@pytest.mark.parametrize("power", [2, 4])
def test_a_large_centre_does_not_hide_a_radius(objective, power):
    text = f"x, y; min {objective}; (x - 4512345.678)**{power} + (y - 512345.6789)**2 <= "
    assert not check((text + "100", text + "120"))


def test_a_large_centre_does_not_hide_a_radius_once_it_is_multiplied_out():
    start = "x 1707413.129 1707813.129, y 0 1; min x + exp(y / 3); y + "
    expanded = start + "x**2 - 3415226.258 * x + 2915942598333.170641 <= "
    assert check((start + "(x - 1707613.129)**2 <= 4", expanded + "4"))
    assert not check((start + "(x - 1707613.129)**2 <= 4", expanded + "4.8"))


@pytest.mark.parametrize(
    "pair",
    [
        (
            "x 1 2, y 1 2; min 4 * log(x) + y + 3 / y",
            "u, y 1 2; min y + 3 / y - 4 * log(1 + exp(u)); exp(u) >= 0.5; exp(u) <= 2",
        ),
        ("x 1 exp(40); min x + 4 / x", "u 0 40; min exp(u) + 4 * exp(-u)"),
        ("x 0 1; min exp(x)", "x 0 1; min exp(x); x >= 0.1 + 0.2 - 0.3"),
    ],
)
def test_a_hidden_scale_or_an_extreme_float_never_refutes(pair):
    assert check(pair).verdict != "refuted"


@pytest.mark.parametrize(
    "other",
    [
        "x -4 4, w; min w; w**2 >= x**2",
        "x -4 4, w 0 _; min w; w * x >= x**2",
        "x -4 4, w 0 3; min w; w**2 >= x**2",
    ],
)
def test_a_cone_that_says_something_else_is_not_taken_for_a_norm(other):
    assert not check(("x -4 4; min sqrt(x**2)", other))


def test_on_projects_both_models_onto_the_decisions():
    ours, theirs = "x 0 1, s 0 5; min exp(x); s >= x", "x 0 1, s 0 {}; min exp(x); s >= x"
    assert check((ours, theirs.format(9)), on="x").verdict == "proved"
    assert check((ours, theirs.format(0.5)), on="x").verdict == "refuted"


@pytest.mark.parametrize(
    "pair",
    [
        ("x 1 4, y 0 4; min x * y", "u 0 log(4), v 0 7; min exp(u) * v"),
        ("x 1 4, y 0 4; min x * y", "u 1 4, v 0 3; min u * v**2"),
        (
            "x 1e-300 1, y 0 1; min 1 / x**5 + y / 3",
            "x 1e-300 1, y 0 1; min (1e-200 / 3 * x)**-5 + y",
        ),
        ("x, y; min exp(x) + y; x**2 + y**2 == 1", "t 0 6; min exp(cos(t)) + sin(t)"),
        ("x, y; min exp(x) + y; x**2 + y**2 <= 1", "t; min exp(cos(t)) + sin(t)"),
        ("x1 0 1, x2 0 1; min x1**3 + exp(x2)", "x1 0 1, x2 0 1; min x1**2 + exp(x2)"),
        ("x 0 1, y 0 5; min y - 3 * x; y >= exp(x)", "x 0 1, v 0 5; min v - 3 * x; v == exp(x)"),
    ],
)
def test_a_typo_is_not_explained_away(pair):
    assert not check(pair)


def test_huge_powers_end_in_time():
    assert check(("x 1 2; min ((((3 * x)**300)**300)**300)**300", "x 1 2; min log(x)"))


def test_shared_names_bind():
    same_names = SAME_PLANT.replace("u", "x").replace("v", "y")
    assert check((PLANT, same_names)).verdict == "refuted"
    assert check((PLANT, same_names), ignore_names=True).verdict == "proved"


def test_units_and_the_objective_may_not_both_change_unless_the_map_is_given():
    pair = (
        "x 1 4, y 1 2; min x * log(y); x + y >= 3",
        "u 2 8, v 1 2; min u * log(v); u / 2 + v >= 3",
    )
    result = check(pair)
    assert not result
    assert "u" in " ".join(result.notes)
    assert check(pair, map={"x": "u / 2", "y": "v"}).verdict == "proved"


def test_same_objective_refutes_a_monotone_change():
    result = check(PROVED["the likelihood"], same_objective=True)
    assert (result.verdict, result.counterexample["kind"]) == ("refuted", "value")


@pytest.mark.parametrize(
    ("given", "verdict"),
    [
        ({"x": "exp(u)", "y": "exp(v)"}, "proved"),
        ({"log(x)": "u", "log(y)": "v"}, "proved"),
        ({"x": "exp(u)"}, "proved"),
        ({"x": "exp(u/2)^2", "y": "1 / exp(-v)"}, "proved"),
        ({"x": "exp(v)", "y": "exp(u)"}, "refuted"),
        ({"x": "exp(u", "y": "v"}, "error"),
        ({"x": "__import__(u)"}, "error"),
    ],
)
def test_a_given_map(given, verdict):
    assert check((PLANT, SAME_PLANT), map=given).verdict == verdict


def test_a_variable_that_the_map_does_not_use_is_named():
    result = check(("r 2 6, h 0 _; min r**2 + r * h; r**2 * h == 9", "r 2 6; min r**2 + 9 / r"))
    assert (result.verdict, result.changes) == ("proved", ("projects out of A: h",))


def test_the_other_claims():
    pair = PLANT, SAME_PLANT
    assert (
        check(pair, claim="reformulation").verdict
        == check(pair, claim="optimum").verdict
        == "proved"
    )
    assert check(PROVED["an epigraph"], claim="reformulation").verdict == "unknown"
    # One is unbounded, and the other only comes ever closer to zero.
    assert check(("x; min x + 0 * exp(x)", "x; min exp(x)"), claim="optimum").verdict == "unknown"


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize(
    ("ours", "theirs", "verdict"),
    [
        ("x, y; min cosh(x) + y**2", "x, y; min log(cosh(x) + y**2)", "proved"),
        ("x 0 _; min x + 4 / x", "u; min exp(u) + 4 * exp(-u)", "proved"),
        (PLANT, LOGS + "; exp(u + v) <= 7", "proved"),
        ("n 1 9 int; min (log(n) - 1)**2", "n 1 9 int; min (n - 3)**2", "proved"),
        ("x; min x**3", "u 1 _, v 0 1; min v - log(u)", "proved"),
        (PLANT, LOGS + "; exp(u + v) <= 5", "refuted"),
        ("n 1 9 int; min (log(n) - 1)**2", "n 1 9 int; min (n - 4)**2", "refuted"),
    ],
)
def test_optima_are_compared_without_equivalence(ours, theirs, verdict, turned, tmp_path):
    pair, path = (ours, theirs)[:: -1 if turned else 1], tmp_path / "proof.json"
    assert check(pair, claim="optimum", certificate=path).verdict == verdict
    if verdict == "proved":
        assert reformal.recheck(*map(model, pair), path, claim="optimum")


def test_optima_that_another_pairing_links_are_not_refuted():
    ours, theirs = "x 0 9, y 0 9; min 90 * (x - 1)**4 + (y - 2)**2", "u 0 9, v 0 9; min 90 * "
    assert check((ours, theirs + "(u - 2)**4 + (v - 1)**2"), claim="optimum").verdict != "refuted"
    assert check((ours, theirs + "(u - 1)**4 + (v - 3)**2"), claim="optimum").verdict == "refuted"
    ours, theirs = (", ".join(f"{name} 0 9 int" for name in names) for names in ("xyzt", "uvwp"))
    ours += "; min 90 * (x - 1)**4 + (y - 2)**4 + (z - 3)**4 + (t - 4)**4"
    theirs += "; min 80 * (u - 2)**4 + (v - 1)**4 + (w - 3)**2 + (p - 4)**2"
    assert check((ours, theirs), claim="optimum").verdict != "refuted"


def test_recheck_refuses_a_found_map_that_fits_only_the_optimum(tmp_path):
    pair, path = ("n 0 5 int; min (n - 1)**4", "m 0 9 int; min (m - 7)**6"), tmp_path / "proof.json"
    given = {"n": "1 + (m - 7)^2"}
    assert check(pair, claim="optimum", map=given, certificate=path)
    assert reformal.recheck(*map(model, pair), path, claim="optimum", map=given)
    assert reformal.recheck(*map(model, pair), path, claim="optimum").verdict == "rejected"


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("x >= 1e8 * (1 - exp(-1e-12 * n))", "exp(x) >= 0"),
        ("x >= 1e8 * (sqrt(1 + 1e-12 * n) - 1)", "exp(x) >= 0"),
        [f"log(1 - exp(-1e-17 * n)) <= 0; x >= {slope} * n" for slope in (1e-5, 2e-5)],
    ],
)
def test_rounding_does_not_swallow_a_small_number_in_a_case(ours, theirs):
    start = "n 1 3 int, x 0 5; min x / 3 + n; "
    assert not check((start + ours, start + theirs))


def test_rounding_makes_no_ties_of_values_that_are_known_to_differ():
    start, end = "n 40 42 int; m", " exp(exp(-n)); n / 3 <= 20"
    assert not check((start + "in" + end, start + "ax" + end))


def test_breaking_a_symmetry_is_not_refuted():
    both = "x -2 2; min cosh(x**2 - 1)"
    assert check((both, both + "; x >= 0"), claim="optimum").verdict != "refuted"
    assert not check((both + "; x >= 0", both), claim="optimum")


def test_recheck_refuses_a_scale_that_only_the_bounds_suggest(tmp_path):
    pair = "x 1 4, y 0 4; min x * exp(x) * y", "u 1 4, v 0 3; min u * exp(u) * v**2"
    given, path = {"x": "u", "y": "4/9 * v^2"}, tmp_path / "proof.json"
    assert check(pair, map=given, certificate=path)
    assert reformal.recheck(*map(model, pair), path, map=given)
    assert reformal.recheck(*map(model, pair), path).verdict == "rejected"


def test_a_number_that_doubles_in_length_is_rejected(tmp_path):
    pair, path = (PLANT, SAME_PLANT), tmp_path / "proof.json"
    check(pair, certificate=path)
    document = json.loads(path.read_text())
    for start in ([["number", "3"]], [["variable", 2], ["number", "3"], ["*", 0, 1]]):
        nodes = [*start, *(["*", k, k] for k in range(len(start) - 1, 45))]
        forward = [[0, len(nodes) - 1], [1, 0]]
        path.write_text(json.dumps({**document, "nodes": nodes, "forward": forward, "cover": []}))
        assert reformal.recheck(*map(model, pair), path).verdict == "rejected"


@pytest.mark.parametrize("name", ["a tiny tightening", "a tiny cost"])
def test_epsilon_forgives_a_tiny_difference_and_only_then_is_its_certificate_accepted(
    name, tmp_path
):
    pair, path = REFUTED[name], tmp_path / "proof.json"
    result = check(pair, epsilon=1e-3, certificate=path)
    assert (result.verdict, result.evidence) == ("within-tolerance", "interval"), result
    assert "epsilon 0.001, margin 0.001 and delta 0.00001" in result.summary
    assert reformal.recheck(*map(model, pair), path, epsilon=1e-3).verdict == "within-tolerance"
    assert reformal.recheck(*map(model, pair), path).verdict == "rejected"
    assert (
        reformal.recheck(*map(model, pair), path, epsilon=1e-9, margin=1e-9).verdict == "rejected"
    )


@pytest.mark.parametrize(
    "other", [LOGS + "; exp(u + v) <= 7.99", SAME_PLANT.replace("exp(u) - 2", "exp(u) - 2.1")]
)
def test_epsilon_forgives_nothing_larger(other):
    assert check((PLANT, other), epsilon=1e-3).verdict == "refuted"


@pytest.mark.parametrize(("limit", "answers"), [("8", {"unsat"}), ("7", {"unsat", "sat"})])
def test_the_written_queries_find_what_differs(limit, answers, tmp_path):
    """Z3 reads dReal's form too, where the models are algebraic."""
    other = f"u 0.25 1, v 1 9; min 1 / u - v; v / u <= {limit}"
    check(("x 1 4, y 1 9; min x - y; x * y <= 8", other), emit_smt=tmp_path)
    found = set()
    for path in tmp_path.glob("*.smt2"):
        solver = z3.Solver()
        solver.from_string(path.read_text().replace("(set-option :precision 0.00001)", ""))
        found.add(str(solver.check()))
    assert found == answers


def test_a_large_separable_pair_is_proved():
    pair = separable_pair(0, 150)
    assert reformal.check(pair.a.build(), pair.b.build()).verdict == "proved"


def test_cuts_refuses_nonlinear_models():
    assert "nonlinear" in reformal.cuts(model(PLANT), model(PLANT)).message


@pytest.mark.parametrize("index", range(len(KINDS)), ids=KINDS)
def test_a_generated_pair_gets_its_label(index):
    pair, difference, _ = make_pair(1, index)
    result = reformal.check(pair.a.build(), pair.b.build())
    assert result.verdict == "refuted" if difference else result
