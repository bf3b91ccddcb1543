"""What is left to prove of a linear pair, as SMT-LIB files."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence

from reformal.certificate import obligations, rules
from reformal.certificate.obligations import Obligation
from reformal.certificate.pair import IDENTITY, OTHER, Pair
from reformal.deadline import Deadline
from reformal.pipeline.files import QUERY_START, guard_output, write
from reformal.prove.smtlib import Writer


def write_queries(
    folder: str, pair: Pair, stated: Sequence[Obligation] | None, deadline: Deadline
) -> None:
    """One file for each set of assumptions. Without `stated`, SOVER's questions about the pair."""
    if stated is None:
        phi = pair.written_phi
        if rules.objective_fault(pair, phi) or (phi is None and pair.has_own_costs()):
            phi = IDENTITY
        stated = obligations.equivalence(pair, phi)
    groups = {
        id(pair.system("a")): ("a", pair.system("a")),
        id(pair.rounded_b): ("b", pair.rounded_b),
    }
    for obligation in stated:
        groups.setdefault(id(obligation.system), (obligation.source, obligation.system))
    for number, (source, system) in enumerate(groups.values(), 1):
        other = "b" if source == "a" else "a"
        name = f"{source}-implies-{other}" if number <= 2 else "objective"
        writer, path = Writer(system, deadline), os.path.join(folder, f"{number}-{name}.smt2")
        targets = [one.target for one in stated if one.system is system]
        guard_output(path, lambda text: text.startswith(QUERY_START))
        header = f"{QUERY_START}: unsat shows that every point below meets what is left to prove.\n"
        body = writer.assumptions() + writer.violation(targets) + "(check-sat)\n"
        write(path, header + _legend(pair) + "(set-logic ALL)\n" + body)


def _legend(pair: Pair) -> str:
    """JSON keeps each name on its comment's line, whatever it holds."""
    return "".join(
        f"; v{place} is {side.upper()}'s {json.dumps(name)}\n"
        for side in OTHER
        for place, name in zip(
            pair.place(side), pair.reduced(side).model.variables.names, strict=True
        )
    )
