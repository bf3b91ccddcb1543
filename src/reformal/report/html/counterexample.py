"""The counterexample, evaluated in both models side by side."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import htpy as h

from reformal.certificate.pair import OTHER
from reformal.certificate.statement import Side
from reformal.model.nonlinear.expression import terms
from reformal.report.changes import counted
from reformal.report.html.differences import place
from reformal.report.html.document import clipped, model_tag, section, table
from reformal.report.html.evaluation import Evaluated, Evaluation, point_names, points_of
from reformal.report.phrases import short, witness_title
from reformal.result import Result

_MOST_VARIABLES, _MOST_CONSTRAINTS = 16, 8
_LONGEST_DATA = 1_000_000
_TIMES = re.compile(r"(?<![^ -])([0-9./]+) \* ")
_RULES_OUT = {
    "any-map": "It rules out every map.",
    "this-map": "It rules out this map.",
    "renamings": "It rules out every renaming and change of units.",
}


class _Line(NamedTuple):
    row: Mapping[str, Any]
    values: Sequence[str]
    statuses: Sequence[str]


def data_block(data: Mapping[str, Any]) -> h.Node:
    """JSON that is cut short could not be saved, so it is shown whole or not at all."""
    text = json.dumps(data)
    return h.pre[text] if len(text) <= _LONGEST_DATA else h.p["Too long to show; --json has it."]


def data_section(found: Mapping[str, Any]) -> h.Node:
    if "results" not in found:
        return None
    shown: list[h.Node] = []
    for instance in found.get("instances", [found]):
        rows = [
            h.tr[h.td[model_tag(side)], h.td[one["status"]], h.td[short(one["value"] or "")]]
            for side, one in instance["results"].items()
        ]
        shown += [data_block(instance["data"])]
        if any(instance["data"].get(k) != v for k, v in instance["data_b"].items()):
            shown += [h.p["For B:"], data_block(instance["data_b"])]
        shown += [table(["Model", "Status", "Optimum"], rows, "even")]
    return section("Data, to save and pass to --data", shown)


def counterexample_section(result: Result, evaluation: Evaluation | None) -> h.Node:
    if not (found := result.counterexample):
        return None
    sides = [
        h.div[
            h.h3[model_tag(side)],
            _variables(found, side, evaluation),
            _constraints(result, found, side, evaluation),
        ]
        for side in OTHER
    ]
    lead = h.p[f"{witness_title(found)}. {_RULES_OUT[found['rules_out']]}"]
    rough = h.p(".muted")["Some coordinates are irrational; --json bounds their error."]
    return section(
        "Counterexample", lead, h.div(".columns")[sides], rough if found.get("within") else None
    )


def _number(text: str) -> str:
    return text if text.startswith("~") else short(text)


def _variables(found: Mapping[str, Any], side: Side, evaluation: Evaluation | None) -> h.Node:
    points, own = points_of(found), side == found["feasible_in"]
    if not own:
        points = list(evaluation.images) if evaluation and evaluation.images[0] else []
    columns = dict(zip(point_names(len(points)), points, strict=True))
    if own and "direction" in found:
        columns["direction"] = found["direction"]
    if side == "a" and "better_in_a" in found:
        columns["better point"] = found["better_in_a"]
    if not columns:
        return None
    names = list(
        dict.fromkeys(n for point in columns.values() for n, x in point.items() if x != "0")
    )
    # A point leaves out zeros, but an image leaves out what the map does not determine.
    absent = ["0" if own or name == "better point" else "?" for name in columns]
    rows = [
        h.tr[
            h.td[h.code[clipped(name, 200)]],
            [
                h.td[_number(point.get(name, default))]
                for point, default in zip(columns.values(), absent, strict=True)
            ],
        ]
        for name in names
    ]
    shown: h.Node = table(["Variable", *columns], rows[:_MOST_VARIABLES], "values")
    if rest := rows[_MOST_VARIABLES:]:
        whole = table(["Variable", *columns], rest[:2000], "values", len(rest) - 2000)
        shown = shown, h.details[h.summary(".muted")[counted(len(rest), "more variable")], whole]
    if evaluation and len(names) == evaluation.sizes[side]:
        return shown
    others = "Any other is 0"
    if not own and not (evaluation and evaluation.complete):
        others += ", or is not determined by the map"
    return shown, h.p(".muted")[f"{others}."]


def _line(one: Evaluated) -> _Line:
    row = one.constraint._asdict()
    if all(part.op == "variable" for part in terms(row["body"])[0]):
        row["text"] = _TIMES.sub(r"\1 ", row["text"])  # as the differences write a linear row
    return _Line(row, one.values, one.statuses)


def _constraints(
    result: Result, found: Mapping[str, Any], side: Side, evaluation: Evaluation | None
) -> h.Node:
    """What the checker found comes first, then what else is violated, and the rows that differ."""
    violations = found.get("violations", []) if side != found["feasible_in"] else []
    evaluated = list(map(_line, evaluation.constraints[side])) if evaluation else []
    broken = {place(one.row): one for one in evaluated if "violated" in one.statuses}
    lines = [
        _Line(row, [row["value"]], ["violated"])
        if row["value"]
        else broken.get(place(row), _Line(row, [""], ["cannot be met"]))
        for row in violations
    ]
    objective = [
        line._replace(statuses=[""] * len(line.values)) for line in evaluated if _is_objective(line)
    ]
    if worth := [one[side] for one in found.get("objectives", []) if side in one]:
        row = objective[0].row if objective else {"name": "objective", "line": None, "text": ""}
        objective = [_Line(row, worth, [""] * len(worth))]
    reported = set(map(place, violations))
    differing = {place(one[side]) for one in result.differences if one[side]}
    lines += sorted(
        (one for one in evaluated if not _is_objective(one) and place(one.row) not in reported),
        key=lambda one: (
            "violated" not in one.statuses,
            place(one.row) not in differing,
            one.row["body"].op == "variable",
        ),
    )
    rows = [_table_row(line) for line in [*objective, *lines[:_MOST_CONSTRAINTS]]]
    heads = ["Constraint", *point_names(len(points_of(found)))]
    return table(heads, rows, "values", len(lines) - _MOST_CONSTRAINTS) if rows else None, _optimum(
        found, side
    )


def _is_objective(line: _Line) -> bool:
    return not line.row["limits"] and line.row["name"] == "objective"


def _optimum(found: Mapping[str, Any], side: Side) -> h.Node:
    value = found.get("optima", {}).get(side)
    return h.p[f"{side.upper()}'s optimum is {short(value)}."] if value else None


def _table_row(line: _Line) -> h.Node:
    tones = {"holds": "holds", "at its limit": "muted"}
    return h.tr[
        h.td[h.div(".muted")[place(line.row)], h.code[clipped(line.row["text"], 240)]],
        [
            h.td[h.div(class_=tones.get(status, "fails"))[status], _number(value)]
            for value, status in zip(line.values, line.statuses, strict=True)
        ],
    ]
