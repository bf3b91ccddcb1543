import pytest
from core.short import check, proved, refuted

from reformal.model.names import shared_names, spelling, stem

SHAPE = "max {0} + 2 {1}; c: {0} + 3 {1} <= 4; d: 5 {0} + {1} <= 7"


def test_brackets_and_underscores_are_one_spelling():
    assert {spelling(name) for name in ("x[1,2]", "x(1_2)", "x_1_2", "x(1,2)")} == {"x_1_2"}
    assert spelling("x[12]") != spelling("x[1,2]")


def test_spaces_and_hyphens_are_spelled_as_writers_replace_them():
    assert spelling("x[New York,San-Diego]") == spelling("x_('New_York',_'San_Diego')")
    assert spelling("x[2030-01-05, a/b]") == spelling("x_2030_01_05_a_b")
    assert spelling("x[-1]") != spelling("x[1]")
    assert spelling("x[2,-1]") != spelling("x[2,1]")
    ours, theirs = ["x[New York]", "x[San Diego]"], ["x_SanDiego", "x_New_York"]
    assert shared_names(ours, theirs).binding == {0: 1, 1: 0}


@pytest.mark.parametrize(
    ("name", "expected"), [("x1", "x"), ("C17", "C"), ("x_1", None), ("x[1]", None), ("x", None)]
)
def test_only_a_joined_number_is_positional(name, expected):
    assert stem(name) == expected


def test_two_names_of_one_spelling_bind_only_to_themselves():
    assert shared_names(["x_1", "x[1]"], ["x[1]", "x(1)"]).binding == {1: 0}


@pytest.mark.parametrize("names", [("x", "y", "y", "x"), ("x_1", "x_2", "x(2)", "x(1)")])
def test_shared_names_bind_unless_ignored(names):
    a, b = SHAPE.format(*names[:2]), SHAPE.format(*names[2:])
    result = check(a, b)
    assert (result.verdict, result.counterexample["rules_out"]) == ("refuted", "this-map")
    assert any("--ignore-names" in note for note in result.notes)
    assert proved(a, b, ignore_names=True).map == {names[0]: names[2], names[1]: names[3]}


def test_positional_names_are_only_a_guess():
    found = proved(SHAPE.format("x1", "x2"), SHAPE.format("x2", "x1")).map
    assert found == {"x1": "x2", "x2": "x1"}


def test_a_shared_name_keeps_its_units():
    a, b = "max x + y; c: x + 3 y <= 4", "max 10 {0} + y; c: 10 {0} + 3 y <= 4"
    refuted(a, b.format("x"))
    assert proved(a, b.format("p")).map == {"x": "10 p", "y": "y"}


def test_a_shared_name_is_left_out_only_by_on():
    a, b = "max x; c: x + y <= 4", "max x; c: x + y <= 4; d: y <= 1"
    witness = refuted(a, b)
    assert (witness["feasible_in"], witness["violates"]) == ("a", ["d"])
    assert proved(a, b, on="x").map == {"x": "x"}


def test_on_must_name_a_variable():
    result = check("max x", "max x", on="x,nope")
    assert result.verdict == "error"
    assert "'nope'" in result.message
