import math
import random
from fractions import Fraction

import numpy as np
import pytest
from gmpy2 import mpq

from reformal.read.decimals import read_numbers
from reformal.read.mps.arithmetic import scaled
from reformal.read.numbers import BadNumber, parse_numbers
from reformal.read.words import Words


def decimals(seed):
    rng = random.Random(seed)
    for _ in range(2000):
        digits = "".join(rng.choices("0123456789", k=rng.randint(1, 24)))
        point = rng.randint(0, len(digits))
        exponent = rng.choice(["", "", f"e{rng.randint(-40, 40)}", "E+03"])
        yield rng.choice(["", "-", "+"]) + f"{digits[:point]}.{digits[point:]}{exponent}"


def test_decimals_are_exact():
    tokens = [*decimals(0), "9007199254740993", "0e999", "-0", "1e-300"]
    numbers = parse_numbers(tokens)
    assert numbers.values() == [Fraction(token) for token in tokens]
    assert numbers.floats.tolist() == [float(token) for token in tokens]


def in_bulk(tokens):
    return read_numbers(Words("\n" + " ".join(tokens) + "\n"), np.arange(len(tokens)), False)


def test_bulk_reading_gives_the_same_numbers():
    rng = random.Random(2)
    values = [rng.uniform(-1, 1) * 10 ** rng.randint(-2, 18) for _ in range(2000)]
    values += [math.nextafter(2.0**k, to) for k in range(-8, 64) for to in (0, 2.0**k, math.inf)]
    tokens = [f"{value:.{digits}g}" for value in values for digits in (3, 15, 16, 17, 18, 19)]
    tokens += [f"{value * 1e-9:+.{digits}e}" for value in values for digits in (0, 12, 17)]
    tokens += [*decimals(3), "-0", "0.000000000000000000", "9" * 19, "4503599627370497.5"]
    found, expected = in_bulk(tokens), parse_numbers(tokens)
    assert found.floats.tolist() == expected.floats.tolist()
    assert [found.at(k) for k in range(len(tokens))] == list(map(Fraction, tokens))


@pytest.mark.parametrize(
    "token",
    ["1.2.3", "1-2", "--1", "+-1", "-", ".", "-.", "1:", "/1", "1é", "e+01", "1e-05e+03", "1e,05"],
)
def test_bulk_reading_refuses(token):
    with pytest.raises(BadNumber):
        in_bulk(["1"] * 3000 + [token])


@pytest.mark.parametrize("factor", [mpq(2), mpq(1, 2)])
def test_scaling_is_exact(factor):
    tokens = [*decimals(1), "99999999.999999", "0.000001", "999999999999999"]
    found = scaled(parse_numbers(tokens), factor).values()
    assert found == [Fraction(token) * factor for token in tokens]


def test_an_exponent_does_not_make_a_number_long():
    assert parse_numbers(["-1.250000000000e+02"]).exact is None


def test_limits_may_be_infinite():
    tokens = ["inf", "-Infinity", "1e999", "2"]
    assert parse_numbers(tokens, limits=True).limits() == [None, None, None, 2]


@pytest.mark.parametrize(
    "token",
    ["nan", "inf", "1_000", "1,5", "0x1", "1e", "-", "\u0663", "1e999", "1e-999", "1" * 401],
)
def test_refusals(token):
    with pytest.raises(BadNumber) as error:
        parse_numbers(["1", token, "2"])
    assert error.value.index == 1
