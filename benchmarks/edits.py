"""Large models after one everyday edit, harmless or not, against highspy's time to read both.

Times are of the processor, in process. A blind edit may do no harm, so only the harmless edits
have a known verdict.
"""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random
from statistics import median
from typing import Any

import reformal
from benchmarks import changes
from benchmarks.changes import Draft, Unsuitable
from benchmarks.disguise import disguise
from benchmarks.families import FAMILIES
from benchmarks.harness import add_choices, command_line, table, workspace
from benchmarks.solve import quiet_highs
from benchmarks.write import write


def _mistype_coefficient(draft: Draft) -> None:
    rows = draft.model.rows
    row = rows[index := draft.rng.randrange(len(rows))]
    name = draft.one(list(row.terms))
    rows[index] = row._replace(terms={**row.terms, name: 3 * row.terms[name]})


def _mistype_side(draft: Draft) -> None:
    rows = draft.model.rows
    row = rows[index := draft.rng.randrange(len(rows))]
    lower, upper = (None if side is None else side + 1 for side in (row.lower, row.upper))
    rows[index] = row._replace(lower=lower, upper=upper)


def _mistype_cost(draft: Draft) -> None:
    costs = draft.model.objective
    name = draft.one(list(costs))
    draft.model.objective = {**costs, name: costs[name] + 7}


def _drop_row(draft: Draft) -> None:
    del draft.model.rows[draft.rng.randrange(len(draft.model.rows))]


def _add_row(draft: Draft) -> None:
    draft.model.row(dict.fromkeys(draft.rng.sample(draft.decisions, 3), 1), upper=1)


def _lose_integrality(draft: Draft) -> None:
    name = draft.one(draft.where(lambda var: var.integer))
    draft.model.variables[name] = draft.model.variables[name]._replace(integer=False)


def _on_a_few(change: Callable[[Draft], None], draft: Draft) -> None:
    draft.decisions = draft.rng.sample(draft.decisions, 5)
    change(draft)


HARMLESS: dict[str, Callable[[Draft], None]] = {
    "none": lambda draft: None,
    "implied-rows": partial(changes.add_implied_rows, number=10),
    "objective-variable": changes.add_objective_variable,
    "bounds-as-rows": changes.bounds_to_rows,
    "units": partial(_on_a_few, changes.change_units),
    "split": partial(_on_a_few, changes.split_variables),
}
BLIND: dict[str, Callable[[Draft], None]] = {
    "coefficient": _mistype_coefficient,
    "right-hand-side": _mistype_side,
    "cost": _mistype_cost,
    "dropped-row": _drop_row,
    "added-row": _add_row,
    "integrality": _lose_integrality,
}
EDITS = HARMLESS | BLIND


def _spent(function: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[Any, float]:
    start = time.process_time()
    return function(*arguments, **options), time.process_time() - start


def _read(*paths: Path) -> None:
    for path in paths:
        quiet_highs().readModel(str(path))


def main() -> int:
    parser = command_line(__doc__)
    add_choices(parser, "--families", list(FAMILIES))
    add_choices(parser, "--edits", list(EDITS))
    add_choices(parser, "--names", ["kept", "positional"])
    parser.add_argument("--nonzeros", type=int, default=100_000)
    parser.add_argument("--verbose", action="store_true", help="print each pair")
    options = parser.parse_args()
    models = {f: FAMILIES[f](options.nonzeros, Random(options.seed)) for f in options.families}
    title = f"One edit at {options.nonzeros:,} nonzeros, as multiples of highspy's reading"
    row = table(title, 32, "edit, names", "proved", "refuted", "unknown", "median", "most")
    wrong = False
    with workspace(options.keep) as folder:
        originals = {f: write(model, folder / f"{f}.mps") for f, model in models.items()}
        for edit, names in ((edit, names) for edit in options.edits for names in options.names):
            verdicts, ratios = Counter(), []
            for family, model in models.items():
                draft = Draft.of(model, Random(f"{options.seed} {edit}"))
                try:
                    EDITS[edit](draft)
                except Unsuitable:
                    continue
                copy = disguise(draft.model, draft.rng, names=names, scale_rows=False)[0]
                pair = originals[family], write(copy, folder / f"{family}-{edit}-{names}.mps")
                result, seconds = _spent(reformal.check, *pair, timeout=options.timeout)
                verdicts[result.verdict] += 1
                ratios.append(seconds / _spent(_read, *pair)[1])
                if options.verbose:
                    print(f"  {pair[1].stem}: {result.verdict}, {seconds:.2f} s, {ratios[-1]:.1f}")
            wrong |= edit in HARMLESS and "refuted" in verdicts
            if ratios:
                counts = (verdicts[verdict] for verdict in ("proved", "refuted", "unknown"))
                row(f"{edit}, {names}", *counts, f"{median(ratios):.1f}", f"{max(ratios):.1f}")
    return wrong


if __name__ == "__main__":
    raise SystemExit(main())
