"""Run seeded trials against independent truth. The exit status is 1 if any verdict is wrong."""

from __future__ import annotations

import importlib
import os
import pkgutil
import sys
import time
import traceback
from argparse import ArgumentParser
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from benchmarks import campaign
from benchmarks.campaign import Trial
from benchmarks.harness import table

_SEEDS_SHOWN = 12


def attempt(part: str, seed: int) -> Trial:
    try:
        return importlib.import_module(f"{campaign.__name__}.{part}").trial(seed)
    except Exception:
        return Trial("crash", "none", False, traceback.format_exc(limit=-3))


def run(part: str, seeds: range, jobs: int) -> bool:
    start = time.perf_counter()
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    undecided: dict[str, list[int]] = defaultdict(list)
    with ProcessPoolExecutor(jobs) as pool:
        chunk = max(1, len(seeds) // 1000)
        trials = pool.map(partial(attempt, part), seeds, chunksize=chunk)
        for seed, trial in zip(seeds, trials, strict=True):
            for kind in (trial.kind, "all"):
                counts[kind].update(trials=1, decided=+trial.decided, wrong=+bool(trial.fault))
                counts[kind][trial.verdict] += 1
            if trial.fault:
                print(f"WRONG, seed {seed}, {trial.kind}: {trial.fault}", flush=True)
            elif not trial.decided:
                undecided[trial.kind].append(seed)
    columns = list(counts["all"])
    title = f"{part}, seeds {seeds[0]} to {seeds[-1]}, {time.perf_counter() - start:.0f} s"
    row = table(title, max(map(len, counts)), "", *columns)
    for kind in sorted(counts, key=lambda kind: (kind == "all", kind)):
        row(kind, *(counts[kind][column] for column in columns))
    for kind, left in sorted(undecided.items()):
        print(f"undecided, {kind}:", *left[:_SEEDS_SHOWN])
    return not counts["all"]["wrong"]


def main() -> None:
    parts = [one.name for one in pkgutil.iter_modules(campaign.__path__) if one.name[0] != "_"]
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    seeds = range(options.seed, options.seed + options.trials)
    sys.exit(0 if run(options.part, seeds, options.jobs) else 1)


if __name__ == "__main__":
    main()
