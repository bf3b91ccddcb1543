"""Seeded changes to a JSON document, which know nothing of what it means."""

from __future__ import annotations

import copy
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from fractions import Fraction
from random import Random
from typing import Any, NamedTuple

HEADER = ("format", "version", "claim", "a", "b")
_FRACTION = re.compile(r"-?[0-9]{1,99}(/[1-9][0-9]{0,99})?")
_STRANGE: list[Any] = [
    *(None, True, False, 0, -1, 0.5, 2**31, 2**63, -(2**63) - 1, 10**400, float("nan")),
    *("", "x", "0", "1/0", "1e999999999", "9" * 400, "-1/" + "9" * 400, "\ud800"),
    *([], {}, [[]], [None], [[0, "1"]], [0, 0]),
]


class _Place(NamedTuple):
    holder: Any
    key: int | str
    role: str  # the path without positions, such as `proofs.[].tree`


def mutate(document: Any, random: Random, keep: Collection[str] = HEADER) -> tuple[Any, str]:
    """A copy with one change outside the keys to `keep`, and the role of what was changed.

    Every role is as likely as any other, so that long lists do not crowd out single fields.
    """
    document = copy.deepcopy(document)
    roles: dict[str, list[_Place]] = defaultdict(list)
    for key in document:
        for place in () if key in keep else _places(_Place(document, key, key)):
            roles[place.role].append(place)
    if not roles:
        return document, "nothing"
    peers = random.choice(list(roles.values()))
    holder, key, role = random.choice(peers)
    chance = random.random()
    if chance < 0.1:
        del holder[key]
    elif chance < 0.25:
        holder[key] = copy.deepcopy(random.choice(_STRANGE))
    elif chance < 0.4 and len(peers) > 1:
        peer = random.choice(peers)
        holder[key] = copy.deepcopy(peer.holder[peer.key])
    else:
        holder[key] = _near(holder[key], random)
    return document, role


def _places(place: _Place) -> Iterator[_Place]:
    yield place
    value = place.holder[place.key]
    if isinstance(value, dict):
        for key in value:
            yield from _places(_Place(value, key, f"{place.role}.{key}"))
    elif isinstance(value, list):
        for position in range(len(value)):
            yield from _places(_Place(value, position, f"{place.role}.[]"))


def _near(value: Any, random: Random) -> Any:
    """A similar value of the same type, which gets past a decoder to the checker behind it."""
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return random.choice([value + 1, value - 1, -value - 1, random.randrange(8)])
    if isinstance(value, str) and _FRACTION.fullmatch(value):
        old, step = Fraction(value), random.choice([1, -1]) * Fraction(1, random.choice([1, 2, 3]))
        return str(random.choice([-old, 0, old + step, old * step, old * 2, old + step / 10**12]))
    if isinstance(value, list) and value:
        i, j = random.randrange(len(value)), random.randrange(len(value))
        swapped = list(value)
        swapped[i], swapped[j] = value[j], value[i]
        return random.choice([swapped, value[:i], [*value[:j], value[i], *value[j:]]])
    return None if value is not None else copy.deepcopy(random.choice(_STRANGE))
