import pytest
from core.short import check, proved, refuted

EXACT, ROUNDED = "max x + y; c: 3 x + y <= 2", "max x + y; c: x + {} y <= {}"


def test_rounding_in_the_last_digits_is_forgiven_and_named():
    b = ROUNDED.format("0.333333333333", "0.666666666667")
    result = check(EXACT, b)
    assert (result.verdict, result.evidence) == ("within-tolerance", "certificate")
    assert any("rounds numbers" in change for change in result.changes)
    refuted(EXACT, b, tolerance=0)


def test_a_few_digits_need_a_wider_tolerance():
    b = ROUNDED.format("0.3333", "0.6667")
    assert refuted(EXACT, b)["violates"] == ["c"]
    assert check(EXACT, b, tolerance=1e-3).verdict == "within-tolerance"


def test_long_numbers_that_agree_are_proved():
    b = ROUNDED.format("0.333333333333333333333", "0.666666666666666666667")
    proved(b, b)


@pytest.mark.parametrize(
    "model",
    [
        "max x; c: x + y <= {}",
        "max x; c: x - {} y <= 0; bin y",
        "max x; c: 0.5 x - {} y <= 0; bin y",
        "max x; bounds x <= {}",
        "max x; c: 3 x + 0.333333333333333 y <= {}",
        "max x; c: 3 x + 0.333333333333333 y - {} z <= 0; bin z",
        "max x; c: x <= {}; d: y <= 0.333333333333333",
    ],
)
@pytest.mark.parametrize(("number", "tolerance"), [(10**12, 1e-11), (1000, 0.01)])
def test_two_integers_are_never_rounding(model, number, tolerance):
    witness = refuted(model.format(number), model.format(number + 1), tolerance=tolerance)
    assert witness["feasible_in"] == "b"


def test_two_integers_are_no_rounding_once_they_are_divided():
    model = "max {0}; c: 3 {0} <= {1}; d: y <= 0.333333333333333"
    result = check(model.format("x", 10**12), model.format("p", 10**12 + 1))
    assert result.verdict in ("refuted", "unknown")


def test_optima_that_are_different_integers_are_not_said_to_agree():
    model = "max x; c: x <= {}; d: y <= 0.333333333333333"
    notes = check(model.format(10**12), model.format(10**12 + 1)).notes
    assert not [note for note in notes if "value survives" in note]


def test_the_tolerance_is_relative():
    refuted("max x; c: x + y <= 1e-30", "max x; c: x + y <= 2e-30")
    refuted("max x; c: x + y <= 0", "max x; c: x + y <= 1e-30")


@pytest.mark.parametrize("tolerance", [-1, 0.5, float("nan"), "0"])
def test_an_unusable_tolerance_is_an_error(tolerance):
    assert "tolerance" in check(EXACT, EXACT, tolerance=tolerance).message


@pytest.mark.parametrize(("unit", "tolerance"), [(10**12, 1e-11), (1000, 1e-3)])
def test_rewriting_does_not_turn_integers_into_rounding(unit, tolerance):
    a, b = f"max x; {unit} x <= {2 * unit - 1}; int x", f"max p; {unit} p <= {2 * unit}; int p"
    assert refuted(a, b, tolerance=tolerance)["point"] == {"p": "2"}


@pytest.mark.parametrize(
    ("a", "b", "claim"),
    [
        (
            "max x; c: - x <= 6; bounds x <= 4",
            "max p; c: -1.3333333333333333 p + 0.6666666666666666 s = 4.666666666666667; "
            "d: -2 p + s <= 7; bounds p <= 4",
            "equivalent",
        ),
        (
            "max 3 x + 3 y; c: 5 x - y = 8",
            "max 12 r + 3 s; c: 40 r - 2 s = 16; "
            "d: 57.142857142857146 r - 2.857142857142857 s <= 30",
            "optimum",
        ),
    ],
    ids=["infeasible", "bounded"],
)
def test_rounding_that_cancels_is_no_counterexample(a, b, claim):
    assert check(a, b, claim=claim).verdict in ("proved", "within-tolerance", "unknown")


THIRDS = "x + 2 y; c: 0.333333333333333 x + y = 3; bounds 1 <= x <= 9; int x y"
CUT = "max x + 2 y; c: 0.666666666666667 x + 0.666666666666667 y <= 2; r: x + y <= {}; int x y"
UNCUT = "max x + 2 y; c: 2 x + 2 y <= 6; int x y"


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (CUT.format(2), UNCUT),
        (f"max {THIRDS}", "min x + 2 y; c: x + 3 y = 9; bounds 1 <= x <= 9; int x y"),
        (
            "max x + z; c: x + y = 0.333333333333333; e: 3 x + 3 y = 1; r: z <= 5",
            "max x + z; c: 6 x + 6 y = 2; e: 3 x + 3 y = 1; r: z <= 9",
        ),
    ],
    ids=["another row", "another sense", "another limit"],
)
def test_what_only_a_rounded_row_implies_hides_no_slip(a, b):
    assert check(a, b).verdict in ("refuted", "unknown")


def test_what_the_exact_row_implies_too_is_no_slip():
    assert check(CUT.format(3), UNCUT).verdict == "within-tolerance"
