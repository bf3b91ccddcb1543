"""Time Reformal against highspy's reader and against plain Z3, as ratios from one run."""

from __future__ import annotations

import gc
import json
import os
import subprocess
import sys
import sysconfig
import time
from argparse import Namespace
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from random import Random
from statistics import geometric_mean, median
from typing import Any, TypeVar

import reformal
from benchmarks.changes import Draft, add_implied_rows, add_slacks
from benchmarks.disguise import Names, disguise
from benchmarks.exact import Model
from benchmarks.families import FAMILIES, HIGHLY_SYMMETRIC, TEXTBOOK
from benchmarks.harness import add_choices, command_line, load_baseline, table, timed, workspace
from benchmarks.solve import quiet_highs
from benchmarks.write import write

T = TypeVar("T")
_COMMAND_HEADINGS = ("nonzeros", "verdict", "check s", "highspy s", "ratio", "target", "peak MB")


def _elsewhere(function: Callable[..., T], *arguments: Any) -> T:
    """Run in a new process. Linux counts a parent's peak memory in that of its children."""
    with ProcessPoolExecutor(1, get_context("spawn"), gc.disable) as pool:
        return pool.submit(function, *arguments).result()


def _write_large(
    family: str, nonzeros: int, seed: int, names: Names, extended: bool, paths: list[Path]
) -> tuple[int, float]:
    """Write the pair. Return A's nonzeros, and the seconds that highspy takes to read both."""
    rng = Random(seed)
    model = FAMILIES[family](nonzeros, rng)
    nonzeros = model.nonzeros
    write(model, paths[0])
    if extended:
        draft = Draft.of(model, rng)
        add_implied_rows(draft, 1000)
        add_slacks(draft, everywhere=True)
        model = draft.model
    model, _ = disguise(model, rng, names=names, scale_rows=not extended)
    write(model, paths[1])
    seconds = 0.0
    for path in paths:
        highs = quiet_highs()
        status, elapsed = timed(highs.readModel, str(path))
        if status.name == "kError":
            raise RuntimeError(f"highspy cannot read {path}")
        seconds += elapsed
    return nonzeros, seconds


def _run_command(paths: list[Path], timeout: float) -> tuple[str, float, float]:
    """The verdict, the seconds and the peak megabytes of `reformal check`."""
    program = Path(sysconfig.get_path("scripts"), "reformal")
    command = [program, "check", *paths, "--json", "--timeout", str(timeout)]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    seconds = time.perf_counter() - start
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    return json.loads(output)["verdict"] if output else "crash", seconds, megabytes


def _command_part(args: Namespace, folder: Path, extended: bool) -> list[str]:
    size = args.nonzeros or (100_000 if extended else 1_000_000)
    change = "slacks and 1,000 implied rows" if extended else "renamed, shuffled and row-scaled"
    row = table(f"The whole command: {change}", 33, "family", *_COMMAND_HEADINGS)
    verdicts = []
    for family in args.families:
        for names in ("kept", "positional") if extended else ("positional",):
            label = f"{family}, {'names kept' if names == 'kept' else 'renamed'}"
            stem = f"{'slacks' if extended else 'large'}-{family}-{size}-{names}"
            paths = [folder / f"{stem}-{side}.{args.format}" for side in "ab"]
            nonzeros, read = _elsewhere(
                _write_large, family, size, args.seed, names, extended, paths
            )
            verdict, seconds, peak = _run_command(paths, args.timeout)
            target = 10 if extended else 5 if family in HIGHLY_SYMMETRIC else 2
            times = (f"{value:.2f}" for value in (seconds, read, seconds / read))
            row(label, f"{nonzeros:,}", verdict, *times, f"<= {target}", round(peak))
            verdicts.append(verdict)
            for path in () if args.keep else paths:
                path.unlink()
    return verdicts


def _race(
    args: Namespace, model: Model, path: Path, scaled: bool, repeats: int
) -> tuple[str, float, str, float]:
    """Reformal's verdict and median seconds, then those of Z3, which is handed the map."""
    copy, mapping = disguise(model, args.seed, scale_rows=scaled)
    a, b = write(model, path), write(copy, path.with_stem(f"{path.stem}-disguised"))
    ours, theirs = [], []
    for _ in range(repeats):  # in turns, so that a busy machine slows both
        result, seconds = timed(reformal.check, a, b, timeout=args.timeout)
        ours.append(seconds)
        if not theirs or max(theirs) < 0.2:
            answer, seconds = timed(args.baseline, a, b, mapping)
            theirs.append(seconds)
    return result.verdict, median(ours), answer, median(theirs)


def _z3_part(args: Namespace, folder: Path) -> list[str]:
    size, verdicts = args.nonzeros or 10_000, []
    for scaled in (True, False):
        rows = "scaled" if scaled else "unscaled"
        title = f"In process, {size:,} nonzeros, rows {rows} (> marks a Z3 timeout)"
        row = table(title, 24, "family", "verdict", "check ms", "Z3 ms", "times faster")
        ratios, any_mark = [], ""
        for family in args.families:
            model = FAMILIES[family](size, Random(args.seed))
            path = folder / f"z3-{family}-{rows}.mps"
            verdict, ours, answer, theirs = _race(args, model, path, scaled, 5)
            mark = {"pass": "", "inconclusive": ">"}[answer]
            any_mark = any_mark or mark
            ratios.append(theirs / ours)
            verdicts.append(verdict)
            row(
                family,
                verdict,
                f"{ours * 1e3:.1f}",
                f"{mark}{theirs * 1e3:.0f}",
                f"{mark}{ratios[-1]:.1f}",
            )
        row("geometric mean", "", "", "", f"{any_mark}{geometric_mean(ratios):.1f}")
        if scaled:
            row("target", "", "", "", ">= 50")
    return verdicts


def _textbook_part(args: Namespace, folder: Path) -> list[str]:
    title = f"In process, textbook-size renamings, medians of {args.repeats}"
    row = table(title, 28, "model", "verdict", "check ms", "Z3 ms", "ratio")
    ratios, verdicts = [], []
    for name, build in TEXTBOOK.items():
        for path in (folder / f"{name}.lp", folder / f"{name}.mps"):
            verdict, ours, _, theirs = _race(
                args, build(Random(args.seed)), path, False, args.repeats
            )
            ratios.append(ours / theirs)
            verdicts.append(verdict)
            row(path.name, verdict, f"{ours * 1e3:.2f}", f"{theirs * 1e3:.2f}", f"{ratios[-1]:.2f}")
    row("geometric mean", "", "", "", f"{geometric_mean(ratios):.2f}")
    row("target", "", "", "", "<= 0.5")
    return verdicts


# The commands come first, while this process is still smaller than they are.
_PARTS: dict[str, Callable[[Namespace, Path], list[str]]] = {
    "large": lambda args, folder: _command_part(args, folder, extended=False),
    "slacks": lambda args, folder: _command_part(args, folder, extended=True),
    "textbook": _textbook_part,
    "z3": _z3_part,
}


def main() -> int:
    parser = command_line(__doc__)
    add_choices(parser, "--parts", list(_PARTS))
    add_choices(parser, "--families", list(FAMILIES))
    parser.add_argument("--nonzeros", type=int, help="instead of each part's own size")
    parser.add_argument("--format", choices=["mps", "lp"], default="mps", help="of large files")
    parser.add_argument("--repeats", type=int, default=31, help="for the textbook models")
    parser.add_argument("--baseline", type=Path, help="the path of plain_z3.py")
    parser.set_defaults(timeout=600)
    args = parser.parse_args()
    if not args.baseline and {"textbook", "z3"} & set(args.parts):
        parser.error("the parts textbook and z3 need --baseline")
    args.baseline = args.baseline and load_baseline(args.baseline)
    with workspace(args.keep) as folder:
        parts = [part for name, part in _PARTS.items() if name in args.parts]
        verdicts = [verdict for part in parts for verdict in part(args, folder)]
    print(f"\n{verdicts.count('proved')} of {len(verdicts)} pairs proved")
    return set(verdicts) != {"proved"}


if __name__ == "__main__":
    raise SystemExit(main())
