"""Reproduce every figure in docs/benchmarks.md, one benchmark after another.

Those that need a path which is not given are skipped, and named at the end.
"""

from __future__ import annotations

import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path

from benchmarks.harness import add_choices

_FOLDER = "{data}/formulation-bench"
_FOUR = "random-sparse transportation facility-location multicommodity-flow"
SECTIONS = {
    "soundness": [
        "campaign linear --seed 7000000 --trials 100000",
        "campaign nonlinear --seed 7000000 --trials 2000",
        "campaign parametric --seed 7000000 --trials 2000",
        "campaign certificates --seed 7000000 --trials 1000",
        "campaign nonlinear_certificates --seed 7000000 --trials 1000",
        *(f"fuzz {target} --seconds 20" for target in ("lp", "mps", "map", "certificate")),
    ],
    "large": [
        "speed --parts large slacks --seed 41",
        "speed --parts large --format lp --families random-sparse facility-location --seed 41",
        f"edits --nonzeros 50000 --families {_FOUR} --seed 41",
    ],
    "z3": [
        "speed --parts textbook z3 --seed 41 --baseline {baseline}",
        "reformulations --seed 41 --baseline {baseline}",
    ],
    "real": ["real {data}"],
    "libraries": ["live", "scripts"],
    "nonlinear": [
        "nonlinear --seed 41 --recheck",
        "nonlinear --folder {data}/nonlinear",
        "nonlinear --separable --seed 41",
    ],
    "all-data": [f"formulation_bench {_FOLDER}"],
    "lean": [f"lean {_FOLDER} --timeout 40 --no-recheck"],
    "batch": ["batch --parts pairs dask --seed 2027", "batch --parts scripts --seed 41"],
}


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    add_choices(parser, "--sections", list(SECTIONS))
    parser.add_argument("--data", type=Path, help="the folder of public models")
    parser.add_argument("--baseline", type=Path, help="the path of plain_z3.py")
    options = parser.parse_args()
    paths = {name: path for name in ("data", "baseline") if (path := getattr(options, name))}
    problems = []
    for line in (line for section in options.sections for line in SECTIONS[section]):
        try:
            module, *words = (word.format_map(paths) for word in line.split())
        except KeyError as missing:
            problems.append(f"skipped for want of --{missing.args[0]}: {line}")
            continue
        print(f"\n$ python -m benchmarks.{module}", *words, flush=True)
        if subprocess.run([sys.executable, "-m", f"benchmarks.{module}", *words]).returncode:
            problems.append(f"failed: {line}")
    print(*problems, sep="\n")
    return any(problem.startswith("failed") for problem in problems)


if __name__ == "__main__":
    raise SystemExit(main())
