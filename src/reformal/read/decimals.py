"""Many different decimals at once, since float() on each takes as long as all else in reading."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from reformal.model.arrays import Bools, Floats, Indices
from reformal.model.numbers import FLOAT_DIGITS, Numbers
from reformal.read import words as packing
from reformal.read.numbers import parse_numbers
from reformal.read.words import Words

_MOST_DIGITS = 19  # that 64 bits hold
_FIVES = 5 ** np.arange(_MOST_DIGITS + 1, dtype=np.uint64)


def read_numbers(words: Words, places: Indices, limits: bool) -> Numbers:
    """`parse_numbers` of the words at the places, except that a fault's index means nothing."""
    if len(places) <= packing.MANY or (letters := words.letters(places)) is None:
        return parse_numbers(words.at(places), limits=limits)
    floats, known, long = _plain_decimals(letters.T.copy())
    numbers = Numbers(floats)
    if (long := long & known).any():
        numbers.exact = np.empty(len(places), object)
        texts = letters[long].tobytes().decode().split()
        numbers.exact[long] = np.fromiter(texts, object, len(texts))
    numbers[~known] = parse_numbers(words.at(places[~known]), limits=limits)
    return numbers


def _plain_decimals(letters: NDArray[np.uint8]) -> tuple[Floats, Bools, Bools]:
    """Read each column that is like `-12.5`: its float, whether it was read, whether it is long."""
    exponents = _cut_exponents(letters)
    digits = letters - np.uint8(ord("0"))
    is_digit, is_point, negative = digits < 10, letters == ord("."), letters[0] == ord("-")
    count, points, length = (
        np.add.reduce(marks, 0, np.uint8) for marks in (is_digit, is_point, letters != ord(" "))
    )
    signed = negative | (letters[0] == ord("+"))
    plain = (count + points + signed == length) & (points < 2)
    plain &= (count > 0) & (count <= _MOST_DIGITS)
    whole = np.zeros(len(plain), np.uint64)
    for factor, digit in zip(is_digit * np.uint8(9) + 1, digits * is_digit, strict=True):
        whole *= factor
        whole += digit
    ends = np.arange(1, len(letters) + 1, dtype=np.uint8)[:, None]
    places = (length - np.add.reduce(is_point * ends, 0, np.uint8)) * (points == 1) - exponents
    plain &= (places >= 0) & (places <= _MOST_DIGITS)
    floats, sure = _nearest(whole, places * plain)
    return np.where(negative, -floats, floats), plain & sure, whole >= 10**FLOAT_DIGITS


def _cut_exponents(letters: NDArray[np.uint8]) -> Indices:
    """Blank each ending like `e+05`, which PuLP gives every number, and return its value."""
    exponents = np.zeros(letters.shape[1], np.intp)
    for place in (letters[:-4] == ord("e")).any(axis=1).nonzero()[0].tolist():
        mark, sign, tens, units, after = letters[place : place + 5]
        tens, units = tens - np.uint8(ord("0")), units - np.uint8(ord("0"))
        found = (mark == ord("e")) & (tens < 10) & (units < 10) & (after == ord(" "))
        signs = (sign == ord("+")).astype(np.intp) - (sign == ord("-"))
        found &= signs != 0
        exponents += found * signs * (tens * 10 + units)
        letters[place : place + 4, found] = ord(" ")
    return exponents


def _nearest(whole: NDArray[np.uint64], places: Indices) -> tuple[Floats, Bools]:
    """The float nearest to `whole / 10**places`, and where that is certain.

    A first guess m * 2**e is off by (whole * 2**(-e - places) - m * 5**places) / 5**places units
    in its last place. That numerator is small, so arithmetic modulo 2**64 finds it exactly.
    """
    fives = _FIVES[places]
    fractions, exponents = np.frexp(whole / fives)
    guess = (fractions * 2.0**53).astype(np.uint64)
    shift = 53 - exponents
    excess = ((whole << shift.astype(np.uint64)) - guess * fives).view(np.int64)
    nearest = guess.view(np.int64) + np.rint(excess / fives).astype(np.int64)
    # The spacing of floats changes at a power of two.
    sure = (shift >= 0) & ((excess == 0) | ((nearest > 2**52) & (nearest < 2**53)))
    return np.ldexp(nearest, (-shift - places).astype(np.intc)), sure
