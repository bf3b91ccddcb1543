"""The file `Reformulation.lean`: the maps, a theorem for each obligation, and the claim."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from reformal.deadline import Deadline
from reformal.lean.proof.hypotheses import Hypotheses
from reformal.lean.proof.script import written
from reformal.lean.proof.search import Effort, Prover
from reformal.lean.proof.solver import Solver
from reformal.lean.proof.steps import Proof
from reformal.lean.statement.claim import Claim, Maps, Phi
from reformal.lean.statement.files import phi_function, preamble, structure_value
from reformal.lean.statement.formulation import Clause
from reformal.lean.terms import Term, apply, less, unfolded
from reformal.lean.text import argument, show

_BINDERS = {
    "data": "{p : A.Params 𝕜} (hp : A.Assumptions p)",
    "forward": "{p : A.Params 𝕜} {v : A.Vars 𝕜} (hp : A.Assumptions p) (hv : A.Feasible p v)",
    "backward": "{p : A.Params 𝕜} {w : B.Vars 𝕜} (hp : A.Assumptions p)"
    " (hw : B.Feasible (data p) w)",
}
_ARGUMENTS = {"data": "hp", "forward": "hp hv", "backward": "hp hw"}


class Obligation(NamedTuple):
    direction: str  # "data", "forward" or "backward"
    part: str  # "holds", "same" or "cost"
    clause: Clause

    @property
    def name(self) -> str:
        return f"{self.direction}_{self.clause.name}"

    def described(self) -> str:
        if self.part != "holds":
            kept = "objective" if self.part == "cost" else "decisions"
            return f"the {self.direction} map keeps the {kept}"
        side, line = "A" if self.direction == "backward" else "B", self.clause.line
        return f"{side}'s {self.clause.name}" + (f" (line {line})" if line else "") + " holds"


def obligations(claim: Claim, maps: Maps) -> Iterator[Obligation]:
    relation = "≤" if claim.kind == "equivalent" else "="
    ours = claim.a.cost
    if maps.phi != Phi():
        ours = apply("+", apply("*", maps.phi.scale, ours), maps.phi.offset)
    costs = {"forward": (claim.b.cost, ours), "backward": (ours, claim.b.cost)}
    for one in claim.b.assumptions:
        yield Obligation("data", "holds", one._replace(term=unfolded(one.term, claim.data)))
    for direction, target, functions in (
        ("forward", claim.b, maps.forward),
        ("backward", claim.a, maps.backward),
    ):
        cost = Clause("cost", less(*costs[direction], op=relation))
        for part, clauses in (("holds", target.feasible), ("same", claim.links), ("cost", [cost])):
            for one in clauses:
                term = unfolded(one.term, {**claim.data, **functions})
                yield Obligation(direction, part, one._replace(term=term))


class Generator:
    """Proves obligations, and remembers the outcomes from one candidate map to the next."""

    def __init__(self, claim: Claim, deadline: Deadline) -> None:
        def given(name: str, clauses: Sequence[Clause]) -> dict[str, Term]:
            return {f"{name}.{one.name}": unfolded(one.term, claim.data) for one in clauses}

        self.deadline, solver = deadline, Solver(deadline)
        assumed = given("hp", claim.a.assumptions)
        self.provers = {
            "data": Prover(Hypotheses(assumed), solver),
            "forward": Prover(Hypotheses(assumed | given("hv", claim.a.feasible)), solver),
            "backward": Prover(Hypotheses(assumed | given("hw", claim.b.feasible)), solver),
        }
        self.outcomes: dict[tuple[str, Term], tuple[Effort, Proof | None]] = {}

    def has_failed(self, one: Obligation) -> bool:
        return self.outcomes.get((one.direction, one.clause.term)) == (Effort.FULL, None)

    def prove(self, one: Obligation, effort: Effort) -> Proof | None:
        key = one.direction, one.clause.term
        spent, proof = self.outcomes.get(key, (0, None))
        if proof is None and spent < effort:
            self.deadline.step = f"looking for a proof that {one.described()}"
            with self.deadline.attempt(0.7), suppress(RecursionError):
                if one.part == "cost" and not spent:  # rows only slow down a rearranged objective
                    proof = self.provers["data"].prove(one.clause.term, [], Effort.NEAR)
                proof = proof or self.provers[one.direction].prove(one.clause.term, [], effort)
            self.outcomes[key] = effort, proof
        return proof


def proof_file(
    claim: Claim, maps: Maps | None, proofs: Mapping[Obligation, Proof | None]
) -> tuple[str, dict[int, Obligation]]:
    """The text, and the obligation that each line belongs to. `sorry` stands for what is open."""
    text, owners = preamble(claim, "Statement"), dict[int, Obligation]()
    if maps is None:
        return f"{text}\ntheorem claim : Claim := by\n  sorry\n", {}
    for name, (source, target), functions in (
        ("forward", ("v : A", "B"), maps.forward),
        ("backward", ("w : B", "A"), maps.backward),
    ):
        text += f"\ndef {name} (p : A.Params 𝕜) ({source}.Vars 𝕜) : {target}.Vars 𝕜"
        text += structure_value(functions)
    for one, proof in proofs.items():
        body = "by\n    sorry" if proof is None else written(proof, {}, "  ")
        theorem = f"\ntheorem {one.name} {_BINDERS[one.direction]} :\n"
        theorem += f"    {show(one.clause.term, {})} :=\n  {body}\n"
        first = text.count("\n") + 1
        owners |= dict.fromkeys(range(first, first + theorem.count("\n")), one)
        text += theorem
    return f"{text}\n{_conclusion(claim, maps, list(proofs))}", owners


def _conclusion(claim: Claim, maps: Maps, stated: Sequence[Obligation]) -> str:
    def all_of(direction: str, part: str) -> str:
        own = (one for one in stated if (one.direction, one.part) == (direction, part))
        return ",\n        ".join(f"{one.name} {_ARGUMENTS[direction]}" for one in own)

    increasing = "increasing_id"
    if maps.phi != Phi():
        increasing = f"increasing_affine {' '.join(argument(t, {}) for t in maps.phi)} (by routine)"
    if claim.kind == "equivalent":
        increasing = f"fun p => {increasing}"
    start = increasing if claim.phi else f"{phi_function(maps.phi)}, {increasing}"
    text = f"theorem claim : Claim := by\n  intros 𝕜 _{' _' * claim.floor}\n"
    text += f"  refine ⟨{start}, fun p hp =>\n"
    text += "    ⟨?_, forward p, backward p, fun v hv => ?_, fun w hw => ?_⟩⟩\n"
    text += f"  · exact\n      ⟨{all_of('data', 'holds')}⟩\n"
    for way in ("forward", "backward"):
        parts = f"⟨{all_of(way, 'holds')}⟩", f"⟨{all_of(way, 'same')}⟩", all_of(way, "cost")
        text += "  · exact ⟨\n      " + ",\n      ".join(parts) + "⟩\n"
    return text
