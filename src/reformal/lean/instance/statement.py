"""Two linear systems, and what is claimed of them, in the terms of `library/Instance.lean`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gmpy2 import lcm, mpq

from reformal.certificate.pair import Phi
from reformal.certificate.statement import Link
from reformal.deadline import Deadline
from reformal.lean.statement import Unstatable
from reformal.lean.statement.files import GENERATED, STATEMENT
from reformal.lean.text import identifier
from reformal.model.convert import to_system
from reformal.model.model import Model
from reformal.model.system import ONE, Form, Row

_MOST_NUMBERS = 10_000
OPTIONS = """open Reformal Reformal.Form
open Lean.RArray (leaf branch)
set_option Elab.async false
set_option maxRecDepth 100000
set_option maxHeartbeats 0
"""
DEF = "noncomputable def"  # or Lean would spend most of its time compiling each one
NOTHING = Form({})


def multiplier(*forms: Form) -> mpq:
    """The least positive number that makes every coefficient whole."""
    numbers = [one for form in forms for one in (form.constant, *form.terms.values())]
    return mpq(lcm(1, *(one.denominator for one in numbers)))


def whole(form: Form) -> Form:
    return form.times(multiplier(form))


def tree(leaves: Sequence[str], start: int = 0) -> str:
    """A `Lean.RArray`. Its shape depends only on the number of leaves."""
    if len(leaves) == 1:
        return f"(leaf {leaves[0]})"
    half = len(leaves) // 2
    left, right = tree(leaves[:half], start), tree(leaves[half:], start + half)
    return f"(branch (nat_lit {start + half}) {left}\n  {right})"


def numeral(value: mpq) -> str:
    return str(value) if value >= 0 and value.denominator == 1 else f"({value})"


class Side:
    """Each row is a form with whole coefficients that is at most zero. Bounds are rows too."""

    def __init__(self, letter: str, model: Model, deadline: Deadline) -> None:
        self.letter, self.system = letter, (system := to_system(model, deadline))
        plain = all(row.plain for row in system.rows) and not system.objective.products
        plain &= model.formulas is None
        if not plain or system.special or any(d.semi for d in system.domains):
            raise Unstatable(f"{letter} has more than linear rows, bounds and integers")
        if sum(len(row.terms) + 1 for row in system.rows) + len(system.domains) > _MOST_NUMBERS:
            raise Unstatable(f"{letter} has more than {_MOST_NUMBERS:,} numbers")
        taken: set[str] = set()

        def fresh(name: str) -> str:
            taken.add(
                found := identifier(name if name not in taken else f"{name}_{len(taken)}", taken)
            )
            return found

        self.columns = [fresh(f"var_{name}") for name in model.variables.names]
        self.names, self.rows = ["row"], [NOTHING]
        self.places: dict[tuple[str, int, bool], int] = {}
        stated = [
            ("row", i, model.rows.names[i] or str(i + 1), row) for i, row in enumerate(system.rows)
        ]
        stated += (
            ("bound", j, name, Row({j: ONE}, *system.box[j]))
            for j, name in enumerate(model.variables.names)
        )
        for kind, number, name, row in stated:
            for upper, form in _sides(row):
                self.places[kind, number, upper] = len(self.rows)
                self.names.append(fresh(f"{kind}_{name}_{'upper' if upper else 'lower'}"))
                self.rows.append(whole(form))
        self.divisor, self.cost = multiplier(system.objective), whole(system.objective)

    def text(self, form: Form, prefix: str = "") -> str:
        assert multiplier(form) == 1
        terms = (
            f"term {numeral(c)} {prefix}{self.columns[j]} (" for j, c in sorted(form.terms.items())
        )
        return f"{''.join(terms)}const {numeral(form.constant)}{')' * len(form.terms)}"

    def file(self) -> str:
        flags = [str(one.integer).lower() for one in self.system.domains]
        lines = [
            f"{GENERATED}import Instance\n\n{OPTIONS}\nnamespace {self.letter}\n",
            *(f"{DEF} {name} : Nat := nat_lit {j}" for j, name in enumerate(self.columns)),
            "",
            *(
                f"{DEF} {n} : Form := {self.text(row)}"
                for n, row in zip(self.names, self.rows, strict=True)
            ),
            f"\n{DEF} cost : Form := {self.text(self.cost)}\n",
            f"{DEF} model : Model where\n  size := {len(flags)}",
            f"  integer := {tree(flags or ['false'])}\n  rows := {tree(self.names)}",
            f"\nend {self.letter}\n",
        ]
        return "\n".join(lines)


def _sides(row: Row) -> Iterator[tuple[bool, Form]]:
    if row.upper is not None:
        yield True, Form(row.terms, -row.upper)
    if row.lower is not None:
        yield False, Form(row.terms, -row.lower).times(-ONE)


class InstanceClaim(NamedTuple):
    kind: str
    a: Side
    b: Side
    links: Sequence[Link]
    phi: Phi

    def across(self) -> list[Link]:
        """Each link as two rows `a + b <= 0`."""
        found = [Link(NOTHING, NOTHING)]
        for link in self.links:
            scale = multiplier(*link)
            found += (Link(link.a.times(k), link.b.times(-k)) for k in (scale, -scale))
        return found

    def files(self) -> dict[str, str]:
        rows = [
            f"({self.a.text(one.a, 'A.')}, {self.b.text(one.b, 'B.')})" for one in self.across()
        ]
        scale, offset = map(numeral, self.phi)
        phi = f"fun {'_ ' * (self.kind == 'equivalent')}(τ : 𝕜) => {scale} * τ + {offset}"
        models = (
            f"({s.letter}.model.formulation 𝕜 {s.letter}.cost {s.divisor})"
            for s in (self.a, self.b)
        )
        statement = (
            f"{GENERATED}import A.Formulation\nimport B.Formulation\n\n{OPTIONS}\n"
            "/-- The decisions that two points must share, each as two inequalities. -/\n"
            f"{DEF} same : Lean.RArray (Form × Form) :=\n  {tree(rows)}\n\n"
            "def Claim : Prop :=\n  ∀ (𝕜 : Type) [OrderedField 𝕜],\n"
            f"    {self.kind.capitalize()} {' '.join(models)}\n"
            f"      id (fun _ => Across same) ({phi})\n"
        )
        return {
            "A/Formulation.lean": self.a.file(),
            "B/Formulation.lean": self.b.file(),
            STATEMENT: statement,
        }
