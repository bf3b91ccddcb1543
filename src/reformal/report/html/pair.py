"""The page for one check."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import islice
from typing import Any

import htpy as h

from reformal.certificate.pair import OTHER
from reformal.deadline import Deadline
from reformal.model.model import Model
from reformal.report.changes import counted
from reformal.report.html.counterexample import counterexample_section, data_block, data_section
from reformal.report.html.differences import differences_section
from reformal.report.html.document import (
    badge,
    bullets,
    clipped,
    document,
    model_tag,
    section,
    table,
)
from reformal.report.html.evaluation import Evaluation, bears_out, evaluate
from reformal.report.html.overlay import Overlay, overlay_of, pair_of
from reformal.report.html.picture.figures import region_figures
from reformal.report.html.picture.sparsity import patterns
from reformal.report.phrases import changes_of, coverage_lines, evidence_text
from reformal.result import Result

_SECONDS_TO_DRAW = 5.0
_MOST_MAP_ENTRIES, _MOST_UNFOLDED = 500, 12


def pair_page(result: Result, a: Model | None, b: Model | None, deadline: Deadline) -> str:
    """When time runs out, the page has less on it."""
    evaluation, picture, sources = None, None, None
    if a is not None and b is not None:
        evaluation, picture = _examined(result, a, b, deadline)
        sources = h.p(".sources")[
            [h.span[model_tag(side), clipped(m.source, 200)] for side, m in (("a", a), ("b", b))]
        ]
    notes = [note for note in result.notes if note not in result.changes]
    scope = f", scope {result.scope}" if result.scope else ""
    remarks = [
        section("Notes", bullets(notes)) if notes else None,
        _map("Map", result.map),
        _map("Parameter map", result.parameter_map, "ba"),
    ]
    content = [
        h.header[badge(result.verdict), h.h1[clipped(result.summary)], sources],
        bullets(changes_of(result)),
        differences_section(result.differences, result.map or {}),
        h.div(".columns")[picture, h.div[remarks]] if picture else None,
        data_section(result.counterexample or {}),
        counterexample_section(result, evaluation),
        _coverage(result.coverage),
        None if picture else remarks,
        h.footer[f"Reformal: claim {result.claim}{scope}. {evidence_text(result)}"],
    ]
    return document(f"{result.verdict}: {result.summary}", content)


def _examined(
    result: Result, a: Model, b: Model, deadline: Deadline
) -> tuple[Evaluation | None, h.Node]:
    found, evaluation, figures = result.counterexample, None, []
    with deadline.attempt(1, _SECONDS_TO_DRAW):
        if pair := pair_of(a, b, result.map or {}, deadline):
            homes = [found["feasible_in"]] if found else list(OTHER)
            overlays = [overlay_of(pair, home, deadline) for home in homes]
            if found:
                first = evaluate(overlays[0], found, deadline)
                if not bears_out(first, overlays[0], found):
                    overlays = [Overlay(pair, homes[0], {})]
                    first = evaluate(overlays[0], found, deadline)
                evaluation = first
            figures = region_figures(result, overlays, evaluation, deadline)
    if figures:
        return evaluation, section("Feasible regions", figures)
    return evaluation, section("Structure", patterns({"a": a, "b": b}, result.differences))


def _map(title: str, entries: Mapping[str, str] | None, sides: str = "ab") -> h.Node:
    if not entries:
        return None
    rows = [
        h.tr[[h.td[h.code[clipped(text, 300)]] for text in entry]]
        for entry in islice(entries.items(), _MOST_MAP_ENTRIES)
    ]
    shown = table(list(map(model_tag, sides)), rows, "even", len(entries) - len(rows))
    if len(rows) > _MOST_UNFOLDED:
        shown = h.details[h.summary[counted(len(entries), "equation")], shown]
    return section(title, shown)


def _coverage(coverage: Mapping[str, Any] | None) -> h.Node:
    if not coverage:
        return None
    refused = coverage["refused"]
    return [
        section("Data that A accepts and B does not", data_block(refused["data"]))
        if refused
        else None,
        section("Tested", bullets(coverage_lines(coverage))),
    ]
