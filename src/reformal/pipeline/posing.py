"""From the user's options to the statement that is to be proved."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, NamedTuple, cast

from reformal.certificate.statement import Claim, Link, Statement
from reformal.deadline import Deadline
from reformal.errors import InputError
from reformal.maps.given import Given
from reformal.model.model import Model
from reformal.model.names import SharedNames, binding_stems, members, shared_names, spellings
from reformal.pipeline.options import Options, Path, as_path
from reformal.read import read_text

if TYPE_CHECKING:
    from reformal.maps.given import Given

_LISTED_NAME = r"(?:[^\s,\[(]|\[[^\]]*\]|\([^)]*\))+"


class Posed(NamedTuple):
    statement: Statement
    guesses: Mapping[int, int]  # shared names that do not bind, from A's variables to B's
    given: Given | None = None

    @property
    def nonlinear(self) -> bool:
        """Whether the linear pipeline could not even state it."""
        curved = self.given is not None and not self.given.linear
        return curved or any(model.formulas for model in self.statement[:2])


def pose(a: Model, b: Model, options: Options, deadline: Deadline) -> Posed:
    names_a, names_b = a.variables.names, b.variables.names
    shared = SharedNames({}, {}) if options.ignore_names else shared_names(names_a, names_b)
    bound, guesses = shared
    given: dict[int, int] = {}
    links: list[Link] = []
    decisions = parsed = None
    if options.map is not None:
        parsed = _given(options.map, a, b, deadline)
        links = parsed.links
        uses_a = Counter(j for link in links for j in link.a.terms)
        uses_b = Counter(j for link in links for j in link.b.terms)
        for in_a, in_b in () if parsed.linear else parsed.equations:
            uses_a.update(in_a.variables)
            uses_b.update(j - len(names_a) for j in in_b.variables)
        bound, guesses = (
            {i: j for i, j in pairs.items() if i not in uses_a and j not in uses_b}
            for pairs in shared
        )
        given, links = _renamings(links, uses_a, uses_b)
        if len(uses_a) == len(names_a) or len(uses_b) == len(names_b):
            decisions = set[int](), set[int]()
    if options.on is not None:
        ours, theirs = named_decisions(options.on, a, b)
        everything = {**bound, **guesses}
        bound = {i: j for i, j in everything.items() if i in ours or j in theirs}
        guesses = {i: j for i, j in everything.items() if i not in bound}
        aside = {i: j for i, j in given.items() if i not in ours and j not in theirs}
        guesses, given = {**guesses, **aside}, {i: j for i, j in given.items() if i not in aside}
        decisions = (
            ours.difference(*(link.a.terms for link in links)),
            theirs.difference(*(link.b.terms for link in links)),
        )
    stems = binding_stems(names_a, names_b) if guesses and decisions is None else set()
    statement = Statement(
        a,
        b,
        cast(Claim, options.claim),
        bool(options.same_objective),
        float(options.tolerance),
        {**bound, **given} if given else bound,
        links,
        stems,
        decisions,
        options.map is not None,
    )
    return Posed(statement, guesses, parsed)


def _given(source: Path | Mapping[str, str], a: Model, b: Model, deadline: Deadline) -> Given:
    from reformal.maps.given import given_map, parse_map_text

    if isinstance(source, Mapping):
        return given_map(list(source.items()), a, b, "the map", deadline)
    path = as_path(source, "the map")
    text = read_text(path, deadline)
    return given_map(parse_map_text(text, path), a, b, path, deadline, text)


def _renamings(
    links: list[Link], uses_a: Counter[int], uses_b: Counter[int]
) -> tuple[dict[int, int], list[Link]]:
    """Set apart the equations that merely rename a variable."""
    renamed, others = {}, []
    for link in links:
        if len(link.a.terms) == 1 == len(link.b.terms) and link.a.constant == link.b.constant:
            ((ours, first),), ((theirs, second),) = link.a.terms.items(), link.b.terms.items()
            if first == second and uses_a[ours] == 1 == uses_b[theirs]:
                renamed[ours] = theirs
                continue
        others.append(link)
    return renamed, others


def named_decisions(on: str | Iterable[str], a: Model, b: Model) -> tuple[set[int], set[int]]:
    patterns = re.findall(_LISTED_NAME, on) if isinstance(on, str) else list(on)
    if not patterns or not all(isinstance(pattern, str) for pattern in patterns):
        raise InputError("--on needs at least one name")
    spelled_a, spelled_b = spellings(a.variables.names), spellings(b.variables.names)
    ours, theirs = set(), set()
    for pattern in patterns:
        in_a, in_b = members(pattern, spelled_a), members(pattern, spelled_b)
        if not in_a and not in_b:
            raise InputError(f"--on names {pattern!r}, which is a variable of neither model")
        ours.update(in_a)
        theirs.update(in_b)
    return ours, theirs
