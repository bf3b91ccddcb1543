"""Checks and rechecks of linear and quadratic models."""

from __future__ import annotations

import numpy as np

from reformal.certificate import format, require
from reformal.certificate.checker import accept
from reformal.certificate.statement import LARGE
from reformal.deadline import Deadline
from reformal.pipeline.attempt import Attempt
from reformal.pipeline.explain import explain, of_proof
from reformal.pipeline.posing import Posed
from reformal.pipeline.queries import write_queries
from reformal.pipeline.search import Proved, Search
from reformal.pipeline.settled import Settled
from reformal.prove import smt
from reformal.prove.relaxation import Stuck
from reformal.result import Result


def settle(question: Posed, deadline: Deadline) -> Settled:
    search = Search(question, deadline)
    found = search.run()
    proved = found if isinstance(found, Proved) else None

    def certificate() -> str | None:
        return proved and format.dumps(search.statement, proved.certificate)

    def queries(folder: str) -> bool:
        attempt = found if isinstance(found, Attempt) else search.trials.closest()
        pair, stated = None if attempt is None else attempt.candidate.pair, None
        if isinstance(found, Proved) and found.accepted.pair:
            pair, stated = found.accepted.pair, found.accepted.stated
        if pair is not None:
            write_queries(folder, pair, stated, deadline)
        return pair is not None

    return Settled(explain(search, found), certificate, queries, proved)


def buries_numbers(question: Posed) -> bool:
    """Whether a quadratic row's limit is so large that the tolerance could hide a radius in it."""
    for model in question.statement[:2]:
        matrix = model.rows.matrix
        quadratic = matrix.rows[matrix.columns >= len(model.variables.names)]
        sizes = np.abs([model.rows.lower.floats[quadratic], model.rows.upper.floats[quadratic]])
        if (np.isfinite(sizes) & (sizes > LARGE)).any():
            return True
    return False


def recheck(question: Posed, document: object, deadline: Deadline) -> Result:
    """Raises `Rejected` if the certificate does not prove the claim."""
    statement = question.statement
    proof = format.decode(document, statement)
    accepted = accept(statement, proof, deadline)
    deadline.step = "rerunning the SMT queries"
    try:
        for _, system, target, _ in accepted.for_smt:
            require(smt.counterexample(system, target, deadline) is None, "an SMT query fails")
    except Stuck:
        return Result("unknown", statement.claim, "Z3 could not confirm a query of the certificate")
    return of_proof(statement, proof, accepted)
