"""The command line's grammar and help."""

from __future__ import annotations

from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Sequence
from typing import Any, NoReturn

from reformal import __version__
from reformal.errors import InputError
from reformal.pipeline.options import CLAIMS, SCOPES

_OTHER_EXITS = "2 unusable input, 3 unknown"


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """Without the dozen lines of usage, which would bury the cause."""
        raise InputError(f"{message}; see {self.prog} --help")


def parse(words: Sequence[str]) -> Namespace:
    """Options that were not given are left out, so that the library's defaults apply."""
    parser = _Parser(
        prog="reformal",
        description="Prove two optimization models the same problem, or show a counterexample.",
    )
    parser.add_argument("--version", action="version", version=f"reformal {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for add in (_check, _recheck, _cuts, _batch, _lean, _mcp):
        add(commands)
    return parser.parse_args(words)


def _command(group: Any, name: str, purpose: str, exits: str | None = None) -> ArgumentParser:
    parser: ArgumentParser = group.add_parser(
        name,
        help=purpose,
        description=f"{purpose[0].upper()}{purpose[1:]}.",
        epilog=exits and f"Exit status: {exits}.",
        argument_default=SUPPRESS,
        allow_abbrev=False,
    )
    return parser


def _check(commands: Any) -> None:
    purpose = "prove or refute that B is the same problem as A"
    exits = f"0 proved or within tolerance, 1 refuted, {_OTHER_EXITS} or only tested"
    parser = _command(commands, "check", purpose, exits)
    for group in (_models, _comparison, _claim, _assistants):
        group(parser)
    add = parser.add_argument
    purpose = "write the proof, for recheck; a folder gets a Lean project"
    add("--certificate", metavar="PATH", help=purpose)
    add("--save-map", metavar="FILE", help="write the map, to edit and pass to --map")
    add("--emit-smt", metavar="DIR", help="write the queries as SMT-LIB files")
    add("--html", metavar="FILE", help="write the result as one self-contained page")


def _recheck(commands: Any) -> None:
    purpose = "check a stored certificate, without searching"
    parser = _command(commands, "recheck", purpose, f"0 accepted, 1 rejected, {_OTHER_EXITS}")
    for group in (_models, _comparison, _claim):
        group(parser)
    purpose = "written by check --certificate or lean init"
    parser.add_argument("certificate", metavar="CERTIFICATE", help=purpose)


def _cuts(commands: Any) -> None:
    exits = f"0 the optimum survives, 1 it is cut off, {_OTHER_EXITS}"
    parser = _command(commands, "cuts", "say what each row that B adds does to A", exits)
    _models(parser)
    _comparison(parser)


def _batch(commands: Any) -> None:
    exits = (
        "0 every pair holds or agrees with its label, 1 one is refuted or contradicts its label,"
        " 2 the batch could not run, 3 one has an error or is undecided"
    )
    parser = _command(commands, "batch", "check many pairs; the same command resumes", exits)
    add = parser.add_argument
    add("pairs", metavar="PAIRS.jsonl", help='a line for each pair: its "id", "a" and "b"')
    add("-o", "--output", metavar="RESULTS.jsonl", required=True, help="gets a line for each pair")
    add("-j", "--jobs", type=int, metavar="N", help="pairs at a time (default: one for each core)")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    _limits(parser)
    add("--retry", action="store_true", help="redo the pairs that ended as error or unknown")
    add("--csv", metavar="FILE", help="write a table of the results")
    add("--junit", metavar="FILE", help="write the results as JUnit XML")
    add("--html", metavar="FILE", help="write the results as one self-contained page")
    add("--certificate", metavar="DIR", help="write each pair's proof in this folder")
    add("--save-map", metavar="DIR", help="write each pair's map in this folder")
    add("--emit-smt", metavar="DIR", help="write each pair's SMT-LIB queries in this folder")
    add("--json", action="store_true", default=False, help="print the summary as JSON")
    add("--exit-zero", action="store_true", help="exit with 0 whatever the verdicts")
    each = parser.add_argument_group("for each pair, unless its line says otherwise")
    for group in (_comparison, _claim, _assistants):
        group(each)


def _lean(commands: Any) -> None:
    parser = _command(commands, "lean", "set up Lean, or start a proof for all sizes")
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    _command(actions, "install", "download the pinned Lean to your cache, unless it is on the PATH")
    purpose = "write a Lean project, with `sorry` for what is left open"
    init = _command(actions, "init", purpose, "0 written, 2 unusable input, 3 out of time")
    for group in (_models, _comparison, _claim):
        group(init)
    init.add_argument("folder", metavar="DIR", help="the proof goes in DIR/Reformulation.lean")


def _mcp(commands: Any) -> None:
    parser = _command(commands, "mcp", "serve check, cuts and recheck as MCP tools over stdio")
    _limits(parser)
    _interpreter(parser)


def _models(parser: Any) -> None:
    add = parser.add_argument
    add("a", metavar="A", help="the reference: an LP or MPS file, a script, Markdown or a folder")
    add("b", metavar="B", help="the model to compare with it")
    add("--json", action="store_true", default=False, help="print the whole result as JSON")


def _comparison(parser: Any) -> None:
    add = parser.add_argument
    add("--map", metavar="FILE", help='a JSON object {"expression in A": "expression in B"}')
    add("--on", metavar="NAMES", help="the decisions, as names or families: x,open[1]")
    add("--ignore-names", action="store_true", help="do not let shared names bind")
    purpose = "relative rounding to forgive (1e-11; 0 for none)"
    add("--tolerance", type=float, metavar="T", help=purpose)
    purpose = "default: 60, plus 1 for each MB of input; more with an LLM or an agent"
    add("--timeout", type=float, metavar="SECONDS", help=purpose)
    add("--data", metavar="FILE", help="a JSON object of arguments for a script's function")
    _interpreter(parser)


def _interpreter(parser: Any) -> None:
    parser.add_argument("--python", metavar="PATH", help="the interpreter that runs scripts")


def _claim(parser: Any) -> None:
    add = parser.add_argument
    add("--claim", choices=CLAIMS, help="what to prove (default: equivalent)")
    add("--scope", choices=SCOPES, help="for which data (default: instance)")
    add("--parameter-map", metavar="FILE", help="B's data in terms of A's")
    add("--max-size", type=int, metavar="N", help="the largest dimension for all-data")
    for name, purpose in (
        ("epsilon", "accept nonlinear models whose minimisers are this close to optimal"),
        ("delta", "with --epsilon: the narrowest box to split (1e-5)"),
        ("margin", "with --epsilon: the violation to overlook (1e-3)"),
    ):
        add(f"--{name}", type=float, metavar=name[0].upper(), help=purpose)
    add("--same-objective", action="store_true", help="require equal objective values")


def _assistants(parser: Any) -> None:
    add = parser.add_argument
    purpose = "let an LLM propose maps: provider:model, or MODEL@URL if OpenAI-compatible"
    add("--llm", metavar="MODEL", help=purpose)
    purpose = "let claude-code, codex or opencode, or NAME:MODEL, finish a proof for all sizes"
    add("--agent", metavar="NAME", help=purpose)
    add("--agent-runner", choices=("bubblewrap", "docker", "podman"), help="where the agent runs")
    add("--max-cost", type=float, metavar="USD", help="the most to spend on a pair (default: 5)")


def _limits(parser: Any) -> None:
    add = parser.add_argument
    add("--memory", type=float, metavar="GIB", help="for each check and each script (default: 8)")
    add("--unconfined", action="store_true", help="run scripts even where they cannot be confined")
