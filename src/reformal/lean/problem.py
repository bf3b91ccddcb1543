"""Two formulations: the claims that their candidate maps give, and the best proof that is found."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from reformal.deadline import Deadline
from reformal.lean.proof.generate import Generator, Obligation, obligations, proof_file
from reformal.lean.proof.search import Effort
from reformal.lean.proof.steps import Proof
from reformal.lean.statement import Unstatable
from reformal.lean.statement.claim import Claim, Maps, Phi, Stater
from reformal.lean.statement.files import statement_files
from reformal.lean.workspace import Complaint
from reformal.maps.families.find import candidates
from reformal.maps.families.pair import Pair
from reformal.maps.families.request import Request
from reformal.maps.families.types import FamilyMap
from reformal.model.indexed.form import Formulation

_MOST_CANDIDATES = 4


@dataclass(frozen=True)
class Draft:
    """A claim, the maps that may prove it, and each obligation's proof if it has one."""

    claim: Claim
    found: FamilyMap | None = None
    maps: Maps | None = None
    proofs: dict[Obligation, Proof | None] = field(default_factory=dict)

    @property
    def statement(self) -> dict[str, str]:
        return statement_files(self.claim)

    @property
    def proof(self) -> str:
        return proof_file(self.claim, self.maps, self.proofs)[0]

    @property
    def open(self) -> list[Obligation]:
        """The objectives come first, since a wrong map mostly fails there."""
        found = (one for one, proof in self.proofs.items() if proof is None)
        return sorted(found, key=lambda one: one.part != "cost")

    @property
    def stuck(self) -> Obligation | None:
        """The open obligation that is tried first."""
        return next(iter(self.open), None)

    @property
    def misses_cost(self) -> bool:
        return any(one.part == "cost" for one in self.open)

    @property
    def complete(self) -> bool:
        return self.maps is not None and not self.open

    def without(self, complaints: Iterable[Complaint]) -> Draft:
        """With the proofs that Lean complains of left open."""
        owners = proof_file(self.claim, self.maps, self.proofs)[1]
        failed = {owners[line]: None for line, _ in complaints if line in owners}
        return replace(self, proofs={**self.proofs, **failed})


class Problem:
    """Raises `Unstatable` if the claim cannot be said in Lean."""

    def __init__(
        self, a: Formulation, b: Formulation, pair: Pair, request: Request, deadline: Deadline
    ) -> None:
        if request.claim == "optimum":
            raise Unstatable("only `equivalent` and `reformulation` have statements, not `optimum`")
        deadline.step = "stating the claim in Lean"
        self.pair, self.request, self.deadline = pair, request, deadline
        self.stater = Stater(request.claim, a, b, pair, deadline)

    def drafts(self) -> Iterator[Draft]:
        """At least one, with nothing proved yet, and always in the same order."""
        stater, request = self.stater, self.request
        free = replace(stater.claim, phi=Phi() if request.same_objective else None)
        failure = Unstatable("no map says which decisions are the same; give --map or --on")
        stated = False
        guesses = candidates(self.pair, request, self.deadline, factors=True)
        for found in itertools.islice(guesses, _MOST_CANDIDATES):
            claim = free
            try:
                if request.claim == "equivalent":  # the rules for found maps restrict φ
                    claim = stater.linked(found.links, found)
                elif request.names_decisions:
                    claim = replace(stater.linked(found.links, None), phi=free.phi)
            except Unstatable as error:
                failure = error
                continue
            draft, stated = Draft(claim, found), True
            with suppress(Unstatable):
                maps = stater.maps(found)
                values = [one.body for way in maps[:2] for one in way.values()]
                claim = claim.with_floor_for(*values)
                draft = Draft(claim, found, maps, dict.fromkeys(obligations(claim, maps)))
            yield draft
        if not request.names_decisions:
            yield Draft(free)
        elif not stated:
            raise failure

    def best(self, thorough: bool) -> Draft:
        """A complete draft if there is one. If `thorough`, all its obligations have been tried."""
        generator, tried = Generator(self.stater.claim, self.deadline), []
        for draft in self.drafts():
            tried.append(_proved(draft, generator, Effort.NEAR))
            if tried[-1].complete:
                return tried[-1]
        best = min(tried, key=lambda draft: (draft.maps is None, draft.misses_cost))
        if best.misses_cost:
            best = _proved(best, generator, Effort.FULL)
        proofs = {one: generator.prove(one, Effort.FULL) for one in best.open if thorough}
        return replace(best, proofs=best.proofs | proofs)


def _proved(draft: Draft, generator: Generator, for_costs: Effort) -> Draft:
    """Stop at the first failure, and at once if another map has failed on the same goal."""
    proofs = dict(draft.proofs)
    if not any(map(generator.has_failed, draft.open)):
        for one in draft.open:
            proofs[one] = generator.prove(one, for_costs if one.part == "cost" else Effort.FULL)
            if proofs[one] is None:
                break
    return replace(draft, proofs=proofs)
