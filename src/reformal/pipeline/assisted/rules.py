"""An LLM's maps are found maps: they may not explain away a mistake."""

from __future__ import annotations

from reformal.deadline import Deadline
from reformal.errors import InputError
from reformal.maps.families.allowed import forbidden
from reformal.maps.families.matches import links
from reformal.maps.families.pair import SIDES
from reformal.maps.families.types import NOUGHT, FamilyMap
from reformal.maps.llm.proposal import Proposal
from reformal.maps.parameters import Assignments, by_names
from reformal.model.system import ONE
from reformal.pipeline.options import Options
from reformal.pipeline.parametric import settle
from reformal.pipeline.parametric.sources import Pairing
from reformal.pipeline.parametric.variables import Variables


def admitted(
    a: object, b: object, proposal: Proposal, options: Options, deadline: Deadline
) -> Options:
    """The options that check a proposal. Raises `InputError` if it breaks a rule.

    What the user gave stays as it is, and so do parameters whose names are shared.
    """
    variables = proposal.variables if options.map is None else {}
    if options.scope == "instance":
        return options._replace(map=variables, map_is_proposed=True) if variables else options
    settled = settle(a, b, options, deadline)
    if options.parameter_map is None and (settled.choice is None or settled.choice.guessed):
        ours, theirs = (one.schema for one in settled.sources)
        named = {} if options.ignore_names else by_names(ours, theirs)
        if free := {k: v for k, v in proposal.parameters.items() if k not in named}:
            # With a free hand, `capacity + 1` would explain away a slip in B.
            paired = next(Assignments(ours, theirs, named, deadline).all(), None) is not None
            unused = {one.name for one in ours.parameters} - named.keys()
            if paired and len(unused.intersection(free.values())) < len(free):
                raise InputError("each parameter of B must get the name of a different one of A's")
            options = options._replace(parameter_map=free)
            settled = settle(a, b, options, deadline)
    # The rules for variables can be checked only on translations.
    if not variables or settled.obstacles:
        return options
    return _with_variables(settled.pairing, variables, options, deadline)


def _with_variables(
    pairing: Pairing, entries: dict[str, str], options: Options, deadline: Deadline
) -> Options:
    mapped = options._replace(map=entries)
    if options.claim == "reformulation" and options.on is None:
        return mapped  # one map must serve all data, which is test enough
    unmapped, request = (Variables(pairing, one, deadline) for one in (options, mapped))
    pair, asked = unmapped.pair, request.request
    if asked.links:
        raise InputError("each equation must give a whole family of one model by itself")
    matches = (*asked.matches, *asked.bound)
    decisions = tuple(link for match in matches for link in links(pair, match))
    found = FamilyMap((), (), ONE, NOUGHT, matches, decisions)
    if rule := forbidden(pair, unmapped.request, found):
        raise InputError(f"the map is not allowed: {rule}")
    # The rules were checked for equal objectives. Only a renaming of everything may do without.
    renames = all(
        one.unit == 1 and one.shift == NOUGHT and not one.adds_up for one in matches
    ) and all(len(matches) == len(pair.statements[side].families) for side in SIDES)
    return mapped if renames else mapped._replace(same_objective=True)
