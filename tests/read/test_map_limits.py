"""A map's expression at and past its limits."""

import pytest

from reformal.deadline import Deadline
from reformal.errors import InputError
from reformal.maps.given import given_map
from reformal.read.lp import read_lp

MODEL = read_lp("min\n x + y\nend", "m.lp", Deadline())


def links(text):
    return given_map([("x", text)], MODEL, MODEL, "map.json", Deadline()).links


def test_the_deepest_expression():
    assert links("(" * 50 + "2 y" + ")" * 50)[0].b.terms == {1: 2}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("(" * 51 + "y" + ")" * 51, "nested more than 50 deep"),
        ("-" * 10_000 + "y", "nested more than 50 deep"),
        ("1e999 * " * 10_000 + "y", "too long"),
        ("1e999999999 y", "is not expected|has no variable"),
        ("9" * 1000 + " y", "missing before 9"),
    ],
    ids=lambda text: text[:12],
)
def test_refusals(text, cause):
    with pytest.raises(InputError, match=cause):
        links(text)
