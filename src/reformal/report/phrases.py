"""Parts of a result in the words that both the terminal and the page use."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from gmpy2 import mpq

from reformal.model.numbers import approximate
from reformal.report.changes import counted
from reformal.result import Result

_LONGEST_NUMBER = 22
_EVIDENCE = {
    "certificate": "checked in exact arithmetic",
    "lean": "checked by Lean's kernel",
    "smt": "rests partly on Z3",
    "symbolic": "by identities, monotonicity and ranges",
    "interval": "checked with rigorous intervals",
}


def changes_of(result: Result) -> Sequence[str]:
    """Only a linear proof under a map lists every change and difference."""
    listed = result.map is not None and (result.evidence, result.scope) == (
        "certificate",
        "instance",
    )
    plain = result and listed and not result.changes and not result.differences
    return ["nothing but order changed"] if plain else result.changes


def evidence_text(result: Result) -> str:
    kind = result.evidence
    evidence = f"Evidence: {kind}, {_EVIDENCE[kind]}. " if kind else ""
    return f"{evidence}{result.seconds:.2f} s"


def witness_title(found: Mapping[str, Any]) -> str:
    if prefers := found.get("prefers"):
        a, b = (which if which == "neither" else f"the {which}" for which in prefers.values())
        return f"Two points of which A prefers {a}, and B {b}"
    here, there = ("A", "B") if found["feasible_in"] == "a" else ("B", "A")
    return {
        "feasibility": f"A point that {here} allows and {there} does not",
        "order": "Two points that A and B rank differently",
        "value": "A point where the objective values differ",
        "optimum": "An optimum of B that is not optimal in A",
        "infeasible": f"A point that {here} allows",
        "unbounded": f"A point of {here}, and a direction that improves it for ever",
        "constant": f"Two points of {here} with different values",
        "optima": "An optimum of A",
    }[found["kind"]]


def coverage_lines(coverage: Mapping[str, Any]) -> list[str]:
    """What was tested, then the rows that never were."""
    count = f"{counted(coverage['instances'], 'instance')} ({coverage['feasible']:,} feasible)"
    unseen = (
        f"never exercised: {row['model'].upper()}, line {row['line']}: {row['text']}"
        for row in coverage["never_exercised"]
    )
    return [", ".join([count, *_sizes_text(coverage["sizes"])]), *unseen]


def _sizes_text(sizes: Mapping[str, Sequence[int]]) -> list[str]:
    """Dimensions with the same range are named together."""
    names: dict[tuple[int, ...], list[str]] = {}
    for name, span in sizes.items():
        names.setdefault(tuple(span), []).append(name)
    return [
        f"{', '.join(together)} {f'= {low}' if low == high else f'from {low} to {high}'}"
        for (low, high), together in names.items()
    ]


def short(number: str) -> str:
    return number if len(number) <= _LONGEST_NUMBER else f"~{approximate(mpq(number)):.12g}"


def point_text(point: Mapping[str, str], room: int) -> str:
    if not point:
        return "every variable 0"
    shown: list[str] = []
    for name, value in point.items():
        entry = f"{name} = {short(value)}"
        room -= len(entry) + 2
        if room < 24 and shown and len(shown) + 1 < len(point):
            return f"{', '.join(shown)}, and {len(point) - len(shown):,} more nonzeros"
        shown.append(entry)
    return ", ".join(shown) + "; any other is 0"
