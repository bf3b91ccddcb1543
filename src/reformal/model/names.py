"""Which names of two models are the same name."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

_SEPARATORS = str.maketrans("[](){},; /", "_" * 10, "'\"")
_HYPHEN = re.compile(r"-(?<=[^\W_]-)(?=[^\W_])")  # not the sign of `x[-1]`
_DIGITS = "0123456789"
_NOT_A_STEM = frozenset("_[({,")


def spelling(name: str) -> str:
    """`x[1,2]`, `x(1_2)` and `x_1_2` share one spelling. Writers replace spaces and hyphens."""
    return spellings([name])[0]


def spellings(names: Sequence[str]) -> list[str]:
    # One pass over all the names is many times faster than a pass over each.
    text = "\n".join([*names, ""]).translate(_SEPARATORS)
    if "-" in text:
        text = _HYPHEN.sub("_", text)
    if "__" in text:
        text = re.sub("__+", "_", text)
    return text.replace("_\n", "\n").split("\n")[:-1]


def stem(name: str) -> str | None:
    """The stem of a name with a running number joined to it, such as `x1` or `C17`."""
    front = name.rstrip(_DIGITS)
    if front == name or (front and (front[-1] in _NOT_A_STEM or front[-2:] in ("_-", "[-"))):
        return None
    return None if "[" in front or "(" in front else front


class SharedNames(NamedTuple):
    """Pairs of variables, from A's index to B's."""

    binding: dict[int, int]
    positional: dict[int, int]  # only a first guess


def shared_names(a: Sequence[str], b: Sequence[str]) -> SharedNames:
    shared = _spelled_alike(a, b)
    if " " in "".join(a) or " " in "".join(b):
        # People leave out the spaces that libraries replace.
        joined = _spelled_alike(*([name.replace(" ", "") for name in side] for side in (a, b)))
        paired = shared.binding | shared.positional
        taken = set(paired.values())
        for pairs, more in zip(shared, joined, strict=True):
            pairs.update((i, j) for i, j in more.items() if i not in paired and j not in taken)
    return shared


def _spelled_alike(a: Sequence[str], b: Sequence[str]) -> SharedNames:
    spelled_a, spelled_b = spellings(a), spellings(b)
    in_b = dict(zip(spelled_b, range(len(b)), strict=True))
    if in_b.keys().isdisjoint(spelled_a):
        return SharedNames({}, {})
    if len(in_b) < len(b) or len(set(spelled_a)) < len(a):
        # Where one model has two names of one spelling, only the very same name is shared.
        clashes = {
            key for keys in (spelled_a, spelled_b) for key, n in Counter(keys).items() if n > 1
        }
        spelled_a, spelled_b = (
            ["\n" + name if key in clashes else key for key, name in zip(keys, names, strict=True)]
            for keys, names in ((spelled_a, a), (spelled_b, b))
        )
        in_b = dict(zip(spelled_b, range(len(b)), strict=True))
    shared = SharedNames({}, {})
    for index, partner in enumerate(map(in_b.get, spelled_a)):
        if partner is not None:
            binds = stem(a[index]) is None or stem(b[partner]) is None
            (shared.binding if binds else shared.positional)[index] = partner
    return shared


def binding_stems(a: Sequence[str], b: Sequence[str]) -> set[str]:
    """The stems that tell variables apart, as `x` and `y` do in two models of x1, x2 and y1."""
    in_a, in_b = Counter(map(stem, a)), Counter(map(stem, b))
    common = {key for key, count in in_a.items() if key is not None and in_b[key] == count}
    return common if len(common) > 1 else set()


def members(pattern: str, spelled: Sequence[str]) -> list[int]:
    """The variable of this name, or else the family of this stem, among spelled names."""
    key = spelling(pattern)
    return (
        [index for index, name in enumerate(spelled) if name == key]
        or [index for index, name in enumerate(spelled) if name.startswith(key + "_")]
        or [index for index, name in enumerate(spelled) if stem(name) == key]
    )
