"""Pairs whose rows say little of the map, and models at the edge of what a solver handles."""

import pytest
from core.short import check, proved, refuted
from gmpy2 import mpq

from reformal.deadline import Deadline
from reformal.model.system import Domain, Form, Row, System
from reformal.prove.optimum import optimum

SAME = {
    "one point, split": (
        "max x; c: 100 x <= 0; int x",
        "max y + z; c: 100 y + 100 z <= 0; int y z",
    ),
    "one point, epigraph": (
        "min z; c: z + 3 x >= 0; d: x <= 0; bounds z free; bin x",
        "min - 3 p; d: p <= 0; bin p",
    ),
    "one point, and an objective variable on each side": (
        "min z; c: z - 2 y = 0; d: x <= 1; bounds z free; y = 2; 1 <= x <= 3; int x y",
        "min t; c: t - 2 q >= 0; d: p <= 1; bounds t free; q = 2; 1 <= p <= 3; int p q",
    ),
    "unbounded, in powers of ten": (
        "max 2 x; c: 3 z >= 6; bounds 1 <= y <= 3; z >= 1",
        "max 0.4 p; c: 300 r >= 6; bounds 1000 <= q <= 3000; r >= 0.01",
    ),
    "a slack that could pass for the decision": (
        "min - x; c: 2 <= x <= 3; d: 5 x - s = 2",
        "min 0.25 z; o: z + p = 0; c: 2 <= p <= 3; d: 5 p >= 2; bounds z free",
    ),
    "the signs of an unused variable": (
        "min x; bounds x <= 2; u free",
        "min y; bounds y <= 2; p >= 0; n >= 0",
    ),
    "shifts without rows": (
        "min - 2 x; bounds -1 <= x <= 1; -2 <= y <= 0; int x y",
        "min - 2 p + 2; bounds p <= 2; q <= 2; int p q",
    ),
    "powers of ten without rows": (
        "max 200 x + y; bounds x <= 0.01; y <= 10; z <= 2500",
        "max 5 p + q; bounds p <= 1; q <= 1; r <= 2.5",
    ),
    "complements, with another row": (
        "min x + 5 y; c: x >= 0; d: x <= 1; e: 0 <= x + y <= 2; bin x y",
        "min - p - 5 q + 6; d: p <= 1; e: 0 <= p + q <= 2; bin p q",
    ),
    "integers in steps of two": (
        "max x; c: x - 2 k = 0; bounds x <= 4; k <= 2; int x k",
        "max 2 p; bounds p <= 2; int p",
    ),
    "digits of an unused variable": (
        "max x; bounds x <= 2; u <= 3; int u",
        "max p; bounds p <= 2; q <= 1; r <= 1; int q r",
    ),
    "an epigraph against an objective variable": (
        "min z; a: x + 3 y >= 4; b: x + 2 y <= 9; c: x - y <= 3; o: z - x - y >= 0; bounds z free",
        "min t; a: p + 3 q >= 4; b: p + 2 q <= 9; c: p - q <= 3; o: t - p - q = 0; bounds t free",
    ),
}
ROUNDED = {
    "seventeen digits": (
        "max x; c: 9.0339 x <= 18.0678; bounds x <= 5; int x",
        "max p + q; c: 9.0338999999999992 p + 9.0338999999999992 q <= 18.067799999999998; "
        "d: p + q <= 5; int p q",
    ),
    "a repeated equality": (
        "min x + 2 y; c: 1.23457 x + 7.65431 y = 10.12345",
        "min p + 2 q; c: 1.23457 p + 7.65431 q = 10.12345; "
        "d: 0.411523333333333 p + 2.55143666666667 q = 3.37448333333333",
    ),
    "integers that rounding excludes": (
        "max x; c: x + 2 y = 4; bounds y = 2; x <= 3; int x y",
        "max p; c: 0.142857142857143 p + 0.285714285714286 q = 0.571428571428571; "
        "bounds q = 2; p <= 3; int p q",
    ),
}


@pytest.mark.parametrize("pair", SAME.values(), ids=SAME)
def test_a_map_is_found_from_the_ranges(pair):
    proved(*pair, evidence=None)
    proved(*pair[::-1], evidence=None)


@pytest.mark.parametrize("claim", ["equivalent", "optimum", "reformulation"])
@pytest.mark.parametrize("pair", ROUNDED.values(), ids=ROUNDED)
def test_rounding_is_undone(pair, claim):
    assert check(*pair, claim=claim).verdict == "within-tolerance"


def test_rounding_does_not_cover_a_slip():
    a, b = ROUNDED["a repeated equality"]
    assert check(a.replace("10.12345", "10.12346"), b).verdict == "refuted"


def test_two_ways_to_write_an_absolute_value_need_their_decisions_named():
    a = "min t + 0.25 x; c: t - x >= -4; d: t + x >= 4; bounds x <= 10; t free"
    b = "min p + n + 0.25 x; c: x - p + n = 4; bounds x <= 10"
    assert check(a, b).verdict == "unknown"
    proved(a, b, evidence=None, on="x")


def test_best_completions_may_agree_only_in_order():
    a = "min 4 x - u; bounds x <= 2; int x; bin u"
    b = "min 5 x + w; c: x - w <= 1; bounds x <= 2; w <= 3; int x w"
    proved(a, b, evidence=None, on="x")
    assert refuted(a, b.replace("5 x", "- x"), on="x")["kind"] == "order"


def test_a_completion_may_improve_for_ever():
    b = "max 5 x - u; c: 2 x - 2 u >= 1; bounds u free"
    assert refuted("max 5 x", b)["kind"] == "value"


def test_a_ray_may_move_a_member_of_a_set():
    a = "max y; bounds y >= 1; sos s: S1 :: x:1 y:2"
    witness = refuted(a, a.replace("y >= 1", "1 <= y <= 5"), "any-map", claim="optimum")
    assert witness["direction"].keys() == {"y"}


def test_a_row_whose_limits_cross_has_no_point():
    one = mpq(1)
    domains = [Domain(j, mpq(-5), mpq(5)) for j in (0, 1)]
    system = System(domains, [Row({0: one, 1: one}, mpq(3), one)], (), Form({0: one}))
    assert optimum(system, Deadline(20)).status == "infeasible"


def test_half_an_equality_is_too_little_to_tell_the_map():
    a = "min g + 6 k - 24; c: g + a + 9 k = 36; d: k = 4; bounds a = 2; g free; int a"
    b = "min t; c: t + x >= 0; bounds x = 2; t free; int x"
    assert check(a, b).verdict != "refuted"


def test_the_row_that_gave_the_units_does_not_confirm_them():
    a = "min t; c: 5 x + 0.5 y - t <= 8.5; bounds t free; y >= 1"
    b = "min 30 u; c: - 10 u + 0.05 p + 0.05 q + s = 8.5; bounds p >= 10; u free"
    assert check(a, b).verdict != "refuted"
