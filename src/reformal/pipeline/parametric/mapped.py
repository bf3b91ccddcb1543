"""The check of one instance under a map, and when its failure counts against all data."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from reformal.errors import InputError
from reformal.maps.families.types import Link
from reformal.model.indexed.form import Data
from reformal.model.model import Model
from reformal.pipeline.attempt import Attempt
from reformal.pipeline.parametric.variables import Variables
from reformal.pipeline.posing import pose
from reformal.pipeline.search import Proved, Search
from reformal.prove.facts import Contrast


class Checked(NamedTuple):
    search: Search
    found: Proved | Attempt | Contrast | None  # a failure only if it counts
    near: bool = False  # the map that failed was neither given nor follows from names


def check_instance(variables: Variables, data: Data, a: Model, b: Model) -> Checked:
    """The models are either the translated or the real ones."""
    deadline = variables.deadline

    def under(guess: Sequence[Link] | None) -> Checked:
        question = pose(a, b, variables.for_instance(data, a, b, guess), deadline)
        if question.nonlinear:
            raise InputError("a map for all data must be linear", variables.source)
        search = Search(question, deadline)
        found = search.run()
        # On tiny data almost any map is near, so nearness is judged between whole families.
        by_chance = isinstance(found, Attempt) and found.candidate.basis != "forced"
        return Checked(search, None if by_chance else found)

    # A map between families is far quicker to try than a search among single variables.
    if variables.guesses:
        likeliest, *others = dict.fromkeys(one.links for one in variables.guesses)
        checked = under(likeliest)
        if isinstance(checked.found, Proved):
            return checked
        near = isinstance(checked.found, Attempt) and variables.likeliest_is_near
        if near and all(isinstance(under(one).found, Attempt | Contrast) for one in others):
            return checked._replace(near=True)
    return under(None)
