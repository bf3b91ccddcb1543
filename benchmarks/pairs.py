"""Seeded pairs of small models, labelled by construction for the claim `equivalent`."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from random import Random
from typing import NamedTuple

from benchmarks import changes, mistakes
from benchmarks.changes import Draft, Unsuitable, ceiling, require
from benchmarks.disguise import Names, disguise
from benchmarks.exact import Model
from benchmarks.word_problems import word_problem
from benchmarks.write import write

Step = Callable[[Draft], None]

# The changes are grouped by what the rules for found maps let them be stacked with.
_NEUTRAL: dict[str, Step] = {
    "valid-row": changes.add_implied_rows,
    "objective-variable": changes.add_objective_variable,
    "slacks": changes.add_slacks,
    "fixed-variable": changes.add_fixed_variable,
    "bounds-as-rows": changes.bounds_to_rows,
    "substituted-equality": changes.substitute_equality,
    "rounded-cut": changes.add_rounded_cut,
    "big-m": changes.change_big_m,
}
# These leave one side with variables of its own, so all of them go on the same side.
_EXTENDING: dict[str, Step] = {
    "digits": partial(changes.expand_integers, base=10),
    "binary-expansion": partial(changes.expand_integers, base=2),
    "split": changes.split_variables,
    "difference": changes.subtract_parts,
    "epigraph": partial(changes.add_objective_variable, epigraph=True),
}
_NEW_VARIABLES: dict[str, Step] = _EXTENDING | {
    "shift": changes.shift_variables,
    "complement": changes.complement_binaries,
    "units": changes.change_units,
}
# Never stacked with new variables.
NEW_VALUES: dict[str, Step] = {
    "powers-of-ten": changes.scale_by_powers_of_ten,
    "rescaled-objective": changes.rescale_objective,
}
CHANGES = _NEUTRAL | _NEW_VARIABLES | NEW_VALUES
_HARD_MISTAKES: dict[str, Step] = {
    "coefficient": mistakes.change_coefficient,
    "right-hand-side": mistakes.change_right_hand_side,
    "lost-integrality": mistakes.lose_integrality,
    "too-few-digits": mistakes.use_too_few_digits,
    "flipped-objective": mistakes.flip_objective,
    "flipped-row": mistakes.flip_row,
}
_MISTAKES = _HARD_MISTAKES | {
    "unrelated": mistakes.swap_for_unrelated,
    "constant-objective": mistakes.drop_objective,
    "loose-rows-dropped": mistakes.drop_loose_rows,
}

EQUIVALENT = ("renamed", *CHANGES, "deleted-row", "stacked")
DIFFERENT = (*_MISTAKES, "stacked-mistake")
KINDS = EQUIVALENT + DIFFERENT
EQUIVA_FORMULATION = (
    *("renamed", "digits", "valid-row", "objective-variable", "slacks", "split", "powers-of-ten"),
    *("unrelated", "constant-objective", "loose-rows-dropped"),
)
# Stacks vary the most, so they get several turns.
_TURNS = KINDS + ("stacked",) * 6 + ("stacked-mistake",) * 4


class Pair(NamedTuple):
    kind: str
    equivalent: bool
    a: Model
    b: Model
    base: Model  # the word problem that both sides came from
    steps: tuple[str, ...]  # such as "b:slacks", in the order applied
    names: Names
    suffix: str

    def write(self, folder: Path) -> tuple[Path, Path]:
        folder.mkdir(parents=True, exist_ok=True)
        return write(self.a, folder / f"a{self.suffix}"), write(self.b, folder / f"b{self.suffix}")


def kind_of(index: int) -> str:
    return _TURNS[index % len(_TURNS)]


def make_pair(seed: int, index: int, kind: str | None = None) -> Pair:
    """The same pair for the same arguments. The kind follows from the index unless it is given."""
    kind = kind or kind_of(index)
    if kind not in KINDS:
        raise ValueError(f"no such kind: {kind}")
    rng = Random(f"{seed} {index} {kind}")
    while True:
        # Many models are tried on one plan, or plans that suit few models would be rare.
        steps = plan(kind, rng)
        for _ in range(200):
            with suppress(Unsuitable):
                return _build(kind, steps, rng)


def plan(kind: str, rng: Random) -> list[tuple[str, str]]:
    """Which side takes which step."""
    if kind == "stacked":
        pool = _NEUTRAL | (NEW_VALUES if rng.random() < 0.25 else _NEW_VARIABLES)
        return _stack(rng.sample(list(pool), rng.randint(2, 4)), rng.choice("ab"), rng)
    if kind == "stacked-mistake":
        side, mistake = rng.choice("ab"), rng.choice(list(_HARD_MISTAKES))
        pool = [step for step in _NEUTRAL | _NEW_VARIABLES if step != "substituted-equality"]
        extended = side if mistake == "too-few-digits" else rng.choice("ab")
        return [(side, mistake), *_stack(rng.sample(pool, rng.randint(1, 3)), extended, rng)]
    if kind == "deleted-row":
        return [("a", "valid-row")]
    if kind == "renamed":
        return []
    # EquivaFormulation always changes the second model.
    return [("b" if kind in EQUIVA_FORMULATION else rng.choice("abb"), kind)]


def _stack(steps: list[str], extended: str, rng: Random) -> list[tuple[str, str]]:
    return [(extended if step in _EXTENDING else rng.choice("ab"), step) for step in steps]


def _build(kind: str, plan: list[tuple[str, str]], rng: Random) -> Pair:
    equivalent = kind in EQUIVALENT
    base = word_problem(rng, plain=not equivalent)
    taken = set(base.variables)
    sides = {side: Draft.of(base, rng, taken) for side in "ab"}
    if kind == "stacked-mistake":
        # Otherwise the stack itself could undo the mistake: a shift, if the feasible set is
        # unbounded, or a change of units, if it reaches every variable.
        require(all(ceiling(base, name) is not None for name in base.variables))
        spared = rng.choice(list(base.variables))
        for draft in sides.values():
            draft.decisions.remove(spared)
    for side, step in plan:
        (CHANGES | _MISTAKES)[step](sides[side])
    # Unrelated models that share some names by chance would need `--on`.
    renamed = kind in ("renamed", "unrelated", "constant-objective")
    names: Names = rng.choice(("positional", "fresh") + (() if renamed else ("kept",)))
    b, new = disguise(sides["b"].model, rng, names=names, scale_rows=rng.random() < 0.25)
    require(names == "kept" or taken.isdisjoint(new.values()))
    steps = tuple(f"{side}:{step}" for side, step in plan)
    return Pair(
        kind, equivalent, sides["a"].model, b, base, steps, names, rng.choice((".lp", ".mps"))
    )
