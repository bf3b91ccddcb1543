"""What each row that B adds does to A."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from reformal.certificate.checker import Proof
from reformal.certificate.obligations import targets_of
from reformal.errors import InputError
from reformal.model import text
from reformal.model.system import Constraint, Point, Row, System
from reformal.pipeline.attempt import Attempt
from reformal.pipeline.differences import MOST_LISTED, Difference
from reformal.pipeline.search import Search
from reformal.prove.decide import Answer, any_point
from reformal.prove.optimum import Optimum, optimum
from reformal.prove.witness import simplified
from reformal.report.counterexample import allowed_point, as_written
from reformal.report.reasons import relaxed
from reformal.simplify.way_back import original_point

Effect = Literal[
    "implied", "tightens", "keeps-optimum", "cuts-optimum", "removes-points", "unknown"
]


@dataclass(frozen=True)
class Cut:
    """`docs/cuts.md` describes each effect and its witness."""

    name: str
    line: int | None
    text: str
    effect: Effect
    witness: Mapping[str, str] | None = None
    evidence: Literal["certificate", "smt"] | None = None


@dataclass(frozen=True)
class Cuts:
    cuts: tuple[Cut, ...] = ()
    notes: tuple[str, ...] = ()
    together: Effect | None = None  # of all the rows at once, if several remove points
    message: str | None = None

    @property
    def exit_code(self) -> int:
        effects = {self.together, *(cut.effect for cut in self.cuts)}
        if self.message is not None:
            return 2
        return (
            1 if "cuts-optimum" in effects else 3 if effects & {"unknown", "removes-points"} else 0
        )

    def to_dict(self) -> dict[str, Any]:
        return {**asdict(self), "cuts": list(map(asdict, self.cuts)), "notes": list(self.notes)}


def classify(search: Search) -> Cuts:
    attempt = search.trials.likeliest()
    if attempt is None:
        raise InputError("no map between the variables was found; give one with --map or --on")
    return _Classifier(search, attempt).all()


class _Classifier:
    def __init__(self, search: Search, attempt: Attempt) -> None:
        self.search, self.attempt, self.deadline = search, attempt, search.deadline
        self.pair, self.prover = attempt.candidate.pair, attempt.prover
        self.system = self.pair.system("a")
        self.relaxation = relaxed(self.system)
        self.removing: list[list[Row]] = []
        self._best: Optimum | None = None

    def all(self) -> Cuts:
        differences = self.attempt.differences
        differences.most = len(self.pair.comparison.only_b) + MOST_LISTED
        added = [one for one in differences.constraints if one.b is not None]
        cuts = []
        for done, difference in enumerate(added):
            assert difference.b is not None
            self.deadline.step = f"judging row {done + 1} of {len(added)}"
            found: tuple[Effect, Mapping[str, str] | None, bool] = ("unknown", None, False)
            with self.deadline.attempt(min(1.0, 3 / (len(added) - done + 3))):
                found = self._judge(difference)
            effect, witness, by_smt = found
            name, line, shown = (
                difference.b.name,
                difference.b.line or None,
                differences.shown("b", difference),
            )
            cut = Cut(name, line, shown, effect, witness, "smt" if by_smt else "certificate")
            cuts.append(replace(cut, evidence=None) if effect == "unknown" else cut)
        together: Effect | None = None
        if len(self.removing) > 1:
            together = "removes-points"
            with self.deadline.attempt(1.0):
                together = self._effect_on_optimum([r for rows in self.removing for r in rows])[0]
        return Cuts(
            tuple(sorted(cuts, key=lambda cut: cut.line or 0)), tuple(self._notes()), together
        )

    def _notes(self) -> list[str]:
        notes, best = [], self._best
        if best is not None and best.status == "optimal":
            notes.append(f"A's optimum is {text.brief(as_written(self.pair.a.model, best.value))}")
        lost = sum(one.b is None for one in self.attempt.differences.constraints)
        if lost:
            notes.append(
                f"B also lacks {lost} of A's constraints; `reformal check` compares both ways"
            )
        if not self.pair.comparison.costs_agree:
            notes.append("the objectives differ; the optimum meant here is A's")
        return notes

    def _judge(self, difference: Difference) -> tuple[Effect, Mapping[str, str] | None, bool]:
        assert difference.b is not None
        constraints = [self.pair.constraints("b")[part] for part in difference.b.parts]
        if any(not self.pair.own["b"].isdisjoint(one.variables()) for one in constraints):
            return "unknown", None, False
        targets = [target for one in constraints for target in targets_of(one, self.system)]
        loose = self._first_miss(self.relaxation, targets)
        if isinstance(loose, Proof):
            return "implied", None, loose.tree is None
        answer = self._first_miss(self.system, targets)
        if isinstance(answer, Proof) and isinstance(loose, list):
            names = self.pair.a.original.variables.names
            values = original_point(self.pair.a, loose[: len(self.pair.a.kept)])
            witness = {name: text.number(x) for name, x in zip(names, values, strict=True) if x}
            return "tightens", witness, answer.tree is None
        if not isinstance(answer, list):
            return "unknown", None, False
        effect: Effect = "removes-points"
        by_smt = False
        rows = [target for target in targets if isinstance(target, Row)]
        if len(rows) == len(targets):
            self.removing.append(rows)
            with self.deadline.attempt(0.95):
                effect, by_smt = self._effect_on_optimum(rows)
        best = self._best
        if effect == "cuts-optimum" and best and best.status == "optimal" and best.point:
            answer = best.point
        return (
            effect,
            allowed_point(self.prover, self.search.facts.system, "a", answer),
            by_smt,
        )

    def _first_miss(self, system: System, targets: list[Constraint]) -> Answer:
        proof: Proof | None = Proof([])
        for target in targets:
            answer = self.prover.ask(system, target)
            if isinstance(answer, list):

                def still_fails(point: Point, target: Constraint = target) -> bool:
                    return self.prover.misses(target, point)

                return simplified(system, answer, still_fails, self.deadline)
            if proof is not None and (answer is None or answer.tree is None):
                proof = answer
        return proof

    def _effect_on_optimum(self, rows: list[Row]) -> tuple[Effect, bool]:
        if self._best is None:
            self._best = optimum(self.system, self.deadline)
        best, cut = self._best, self.system.with_rows(*rows)
        if best.status == "unbounded":
            status = optimum(cut, self.deadline)
            if status.status in ("optimal", "infeasible", "unbounded"):
                return (
                    "keeps-optimum" if status.status == "unbounded" else "cuts-optimum",
                    status.by_smt,
                )
        if best.status != "optimal" or best.point is None:
            return "removes-points", False
        if not any(self.prover.misses(row, best.point) for row in rows):
            return "keeps-optimum", best.by_smt
        answer = any_point(cut.with_rows(cut.objective.between(None, best.value)), self.deadline)
        if answer is None:
            return "removes-points", False
        if isinstance(answer, list):
            return "keeps-optimum", best.by_smt
        return "cuts-optimum", best.by_smt or answer.tree is None
