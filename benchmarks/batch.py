"""`reformal batch` against a plain loop, through Dask, and against fresh interpreters.

Each time is that of a whole command, from its start. The Dask cluster is already running. Memory is
the resident size of the command and all its processes. Small pairs are copies of a few hundred
generated ones, each in files of its own, so that no model is shared.
"""

from __future__ import annotations

import json
import logging
import subprocess
import sys
import time
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from random import Random
from typing import NamedTuple

import psutil

from benchmarks.exact import Model
from benchmarks.harness import add_choices, table, workspace
from benchmarks.pairs import make_pair
from benchmarks.word_problems import word_problem
from benchmarks.write import decimal

_LOOP = """
import json, sys, reformal
for line in open(sys.argv[1]):
    pair = json.loads(line)
    print(json.dumps({"id": pair["id"], **reformal.check(pair["a"], pair["b"]).to_dict()}))
"""
_SOLVE = "m.optimize()\nif m.Status == GRB.OPTIMAL:\n    print(m.ObjVal)\n"
_CANDIDATES_A_REFERENCE = 10


class Run(NamedTuple):
    seconds: float
    megabytes: list[float]  # one sample a second


def measure(command: list[object], folder: Path, output: str = "printed") -> Run:
    start, samples = time.perf_counter(), []
    with open(folder / output, "w") as printed:
        words = [sys.executable, *map(str, command)]
        process = subprocess.Popen(words, cwd=folder, stdout=printed)
        while process.poll() is None:
            with suppress(psutil.Error):
                root = psutil.Process(process.pid)
                tree = [root, *root.children(recursive=True)]
                samples.append(sum(one.memory_info().rss for one in tree) / 1e6)
            with suppress(subprocess.TimeoutExpired):
                process.wait(1)
    assert process.returncode == 0, command
    return Run(time.perf_counter() - start, samples)


def batch(folder: Path, results: str, *flags: object) -> Run:
    (folder / results).unlink(missing_ok=True)
    words = ["-m", "reformal", "batch", "pairs.jsonl", "-o", results, "--exit-zero", *flags]
    return measure(words, folder)


def verdicts(path: Path) -> dict[int, str]:
    with open(path) as file:
        return {line["id"]: line["verdict"] for line in map(json.loads, file)}


def write_pairs(folder: Path, pairs: Iterable[dict]) -> None:
    (folder / "pairs.jsonl").write_text("".join(json.dumps(pair) + "\n" for pair in pairs))


@contextmanager
def cluster(workers: int) -> Iterator[str]:
    from distributed import LocalCluster

    settings = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    # Workers log a lost heartbeat when the cluster closes.
    with LocalCluster(n_workers=workers, silence_logs=logging.CRITICAL, **settings) as running:
        yield running.scheduler_address


def small_pairs(folder: Path, options: Namespace) -> None:
    distinct = min(options.distinct, options.pairs)
    made = [make_pair(options.seed, k).write(folder / f"made/{k}") for k in range(distinct)]

    def copies() -> Iterator[dict]:
        for k in range(options.pairs):
            names = [f"{k}{path.name}" for path in made[k % distinct]]
            for name, path in zip(names, made[k % distinct], strict=True):
                (folder / name).write_bytes(path.read_bytes())
            yield {"id": k, "a": names[0], "b": names[1]}

    write_pairs(folder, copies())
    title = f"{options.pairs:,} small pairs, {options.jobs} jobs"
    row = table(title, 8, "", "seconds", "pairs/s", "x loop", "MB early", "MB late", "same verdict")
    loop = measure(["-c", _LOOP, "pairs.jsonl"], folder, "loop.jsonl")
    wanted = verdicts(folder / "loop.jsonl")

    def show(name: str, run: Run) -> None:
        fifth = max(1, len(run.megabytes) // 5)
        parts = run.megabytes[fifth : 2 * fifth], run.megabytes[-fifth:]
        same = len(verdicts(folder / f"{name}.jsonl").items() & wanted.items())
        speeds = f"{options.pairs / run.seconds:.0f}", f"{loop.seconds / run.seconds:.2f}"
        row(name, f"{run.seconds:.1f}", *speeds, *(f"{max(p, default=0):.0f}" for p in parts), same)

    show("loop", loop)
    show("batch", local := batch(folder, "batch.jsonl", "-j", options.jobs))
    if "dask" in options.parts:
        with cluster(options.jobs) as address:
            show("dask", remote := batch(folder, "dask.jsonl", "--scheduler", address))
        print(f"Dask takes {remote.seconds / local.seconds:.2f} times as long as the local batch")


def gurobi_script(model: Model, prefix: str, solves: bool) -> str:
    names = {name: f"{prefix}{k}" for k, name in enumerate(model.variables)}

    def total(terms: dict) -> str:
        return " + ".join(f"{decimal(value)} * {names[name]}" for name, value in terms.items())

    lines = ["import gurobipy as gp", "from gurobipy import GRB", 'm = gp.Model("plan")']
    for name, kind in model.variables.items():
        lower = "-GRB.INFINITY" if kind.lower is None else decimal(kind.lower)
        upper = "GRB.INFINITY" if kind.upper is None else decimal(kind.upper)
        settings = f"lb={lower}, ub={upper}, vtype={'CI'[kind.integer]!r}, name={names[name]!r}"
        lines.append(f"{names[name]} = m.addVar({settings})")
    for one in model.rows:
        for sign, limit in ((">=", one.lower), ("<=", one.upper)):
            if limit is not None:
                lines.append(f"m.addConstr({total(one.terms)} {sign} {decimal(limit)})")
    sense = "MAXIMIZE" if model.maximize else "MINIMIZE"
    lines.append(f"m.setObjective({total(model.objective)}, GRB.{sense})")
    return "\n".join([*lines, _SOLVE if solves else ""])


def scripts(folder: Path, options: Namespace) -> None:
    for solves in (True, False):
        _grade_scripts(folder, options, solves)


def _grade_scripts(folder: Path, options: Namespace, solves: bool) -> None:
    """Each candidate renames and reorders its reference, and every third has a wrong number."""
    rng, pairs = Random(options.seed), []
    for k in range(options.scripts):
        reference = f"reference{k // _CANDIDATES_A_REFERENCE}.py"
        if k % _CANDIDATES_A_REFERENCE == 0:
            model = word_problem(rng, plain=True)
            (folder / reference).write_text(gurobi_script(model, "use_", solves))
        candidate = model.copy()
        rng.shuffle(candidate.rows)
        if k % 3 == 2:
            terms = {name: value + 1 for name, value in candidate.rows[0].terms.items()}
            candidate.rows[0] = candidate.rows[0]._replace(terms=terms)
        (folder / f"candidate{k}.py").write_text(gurobi_script(candidate, "amount_", solves))
        pairs.append({"id": k, "a": reference, "b": f"candidate{k}.py"})
    write_pairs(folder, pairs)
    graded = batch(folder, "batch.jsonl", "-j", options.jobs)
    sample, start = pairs[: options.fresh], time.perf_counter()
    for pair in sample:
        subprocess.run([sys.executable, pair["b"]], cwd=folder, check=True, capture_output=True)
    fresh = (time.perf_counter() - start) * len(pairs) / len(sample)
    title = f"{len(pairs):,} gurobipy scripts that {'solve' if solves else 'only build'} a model"
    row = table(title, 48, "", "seconds", "x fresh")
    row(f"each run afresh, in turn, ungraded ({len(sample)} timed)", f"{fresh:.1f}", "1.00")
    row(f"batch, {options.jobs} jobs", f"{graded.seconds:.1f}", f"{fresh / graded.seconds:.2f}")
    print(dict(Counter(verdicts(folder / "batch.jsonl").values())))


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    add_choices(parser, "--parts", ["pairs", "dask", "scripts"])
    parser.add_argument("--pairs", type=int, default=10_000)
    parser.add_argument("--distinct", type=int, default=250, help="pairs to generate and copy")
    parser.add_argument("--scripts", type=int, default=1_000)
    parser.add_argument("--fresh", type=int, default=200, help="how many scripts also run afresh")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the generated files here")
    options = parser.parse_args()
    with workspace(options.keep) as folder:
        for parts, work in (({"pairs", "dask"}, small_pairs), ({"scripts"}, scripts)):
            if parts & set(options.parts):
                (own := folder / work.__name__).mkdir(exist_ok=True)
                work(own, options)


if __name__ == "__main__":
    main()
