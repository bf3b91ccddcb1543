"""Why a constraint without a partner does no harm."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from reformal.certificate.checker import Proof
from reformal.certificate.compare import Part
from reformal.certificate.implication import IMPOSSIBLE, Leaf, Split, closes, root_box
from reformal.certificate.obligations import Obligation
from reformal.certificate.pair import OTHER, Pair
from reformal.certificate.statement import Side
from reformal.deadline import Deadline
from reformal.model.model import row_name
from reformal.model.system import Row, System
from reformal.prove.branch import is_small
from reformal.prove.decide import decide_quickly
from reformal.report.changes import listed

_MOST_POINTS, _SECONDS_FOR_POINTS = 12, 1.0  # a screen shows six pairs of rows


def _continuous(system: System) -> System:
    if not any(domain.integer for domain in system.domains):
        return system
    return replace(system, domains=[domain._replace(integer=False) for domain in system.domains])


def relaxed(system: System) -> System:
    """Without integrality, and so without indicators, which say nothing between 0 and 1."""
    if any(row.guard for row in system.rows):
        system = replace(system, rows=[row for row in system.rows if row.guard is None])
    return _continuous(system)


def may_rest_on_infeasibility(stated: Sequence[Obligation], proofs: Sequence[Proof]) -> bool:
    return any(
        proof.tree is None
        or not isinstance(leaf := proof.tree[0], Leaf)
        or closes(obligation.system, {}, IMPOSSIBLE, leaf)
        for obligation, proof in zip(stated, proofs, strict=True)
    )


def _tightens(system: System, target: Row, deadline: Deadline) -> bool:
    """A proof that uses integrality does not show that it had to. Only a point shows that."""
    if target.guard is None and is_small(system, range(len(system.rows))):
        with deadline.attempt(1):
            return isinstance(decide_quickly(relaxed(system), target, deadline), list)
    return False


def reasons(
    pair: Pair, stated: Sequence[Obligation], proofs: Sequence[Proof]
) -> dict[tuple[Side, Part], list[str]]:
    """For each part that only one model has, how the other implies it."""
    found: dict[tuple[Side, Part], list[str]] = defaultdict(list)
    continuous: dict[int, System] = {}
    deadline = Deadline(_SECONDS_FOR_POINTS)

    def tightening(system: System, target: Row, name: str) -> str:
        shown = len(found) < _MOST_POINTS and _tightens(system, target, deadline)
        return f"; tightens {name}'s relaxation" * shown

    for (source, system, target, part), proof in zip(stated, proofs, strict=True):
        if part is None:
            continue
        model, name = pair.reduced(source).model, source.upper()
        tree = proof.tree
        if tree is None or not isinstance(target, Row):
            reason = f"holds in {name}, by Z3"
        elif pair.statement.claim == "optimum" and len(system.rows) > len(model.rows.names):
            reason = f"holds at every optimum of {name}"
        elif isinstance(tree[0], Split):
            names = dict(zip(pair.place(source), model.variables.names, strict=True))
            split = [names[n.number] for n in tree if isinstance(n, Split) and n.kind != "sos"]
            cases = listed(list(dict.fromkeys(split))) or "an SOS"
            reason = f"holds in {name} by cases on {cases}" + tightening(system, target, name)
        else:
            written = system is pair.system(source)
            rows = (
                [row_name(model, index) for index in tree[0].multipliers] if written else ["rows"]
            )
            basis = listed(rows) if rows else "the bounds"
            eased = target._replace(upper=(target.upper or 0) + proof.slack)
            if id(system) not in continuous:
                continuous[id(system)] = _continuous(system)
            loose = continuous[id(system)]
            if loose is system or closes(loose, root_box(system, target), eased, tree[0]):
                reason = f"implied in {name} by {basis}"
            else:
                reason = f"valid for integers, by {basis} and rounding"
                reason += tightening(system, eased, name)
        found[OTHER[source], part].append(reason)
    return found
