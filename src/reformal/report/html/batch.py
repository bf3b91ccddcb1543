"""The page for a batch. The rows are data, of which a script shows one screenful at a time."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import htpy as h
from markupsafe import Markup

from reformal.batch.summary import agrees, kind_of_difference
from reformal.report.changes import counted
from reformal.report.html.document import badge, clipped, document
from reformal.report.phrases import point_text
from reformal.report.printable import printable
from reformal.result import EXIT_CODES

_COLUMNS = ("id", "verdict", "label", "graded", "kind", "seconds", "summary")
_GRADES = {True: "agrees", False: "disagrees", None: None}
_MOST_DETAILS = 3
_DETAIL_BUDGET = 8_000_000  # characters in all, so that a huge batch still opens at once


class _Texts:
    """Most texts recur, so a row holds their numbers."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}
        self.size = 0

    def number(self, value: object) -> int:
        text = "" if value is None else value if isinstance(value, str) else json.dumps(value)
        text = clipped(text, 600)
        if text not in self.numbers:
            self.numbers[text] = len(self.numbers)
            self.size += len(text)
        return self.numbers[text]


def _details(line: Mapping[str, Any]) -> list[str]:
    said = list((line.get("changes") or ())[:_MOST_DETAILS])
    for difference in (line.get("differences") or ())[:_MOST_DETAILS]:
        rows = ((side, difference[side]) for side in "ab" if difference[side])
        said += [f"{side.upper()}, {row['name']}: {row['text']}" for side, row in rows]
    if found := line.get("counterexample"):
        said.append(f"point of {found['feasible_in'].upper()}: {point_text(found['point'], 200)}")
        if "data" in found:
            said.append(f"data: {json.dumps(found['data'])}")
    return [*said, *(line.get("notes") or ())[:_MOST_DETAILS]]


def batch_page(lines: Iterable[Mapping[str, Any]]) -> str:
    texts, details, rows = _Texts(), _Texts(), []
    verdicts: Counter[str] = Counter()
    labelled = shortened = False
    for line in lines:
        verdicts[line["verdict"]] += 1
        labelled |= line.get("label") is not None
        shortened |= details.size > _DETAIL_BUDGET
        cells = {**line, "graded": _GRADES[agrees(line)], "kind": kind_of_difference(line)}
        row: list[object] = [
            round(cells.get(key) or 0, 3) if key == "seconds" else texts.number(cells.get(key))
            for key in _COLUMNS
        ]
        rows.append([*row, [] if shortened else list(map(details.number, _details(line)))])
    data = {
        "columns": _COLUMNS,
        "rows": rows,
        "texts": list(map(printable, texts.numbers)),
        "details": list(map(printable, details.numbers)),
    }
    # Without a "<", nothing in the data can end its element.
    embedded = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    title = counted(len(rows), "pair")
    content = [
        h.header[h.p(".muted")["Reformal batch"], h.h1[title]],
        _summary(verdicts),
        _table([key for key in _COLUMNS if labelled or key not in ("label", "graded")]),
        h.p(".muted")["Later pairs have their details only in the results file."]
        if shortened
        else None,
        h.script("#data", type="application/json")[Markup(embedded)],
    ]
    return document(title, content, "batch.js")


def _summary(verdicts: Counter[str]) -> h.Node:
    ordered = [one for one in dict.fromkeys([*EXIT_CODES, *verdicts]) if verdicts[one]]
    return h.div("#verdicts", role="group", aria_label="Filter by verdict")[
        [
            h.button(type="button", value=verdict, aria_pressed="false")[
                badge(verdict),
                h.strong[f"{verdicts[verdict]:,}"],
                h.span(".muted")[f"{verdicts[verdict] / verdicts.total():.1%}"],
            ]
            for verdict in ordered
        ]
    ]


def _table(columns: list[str]) -> h.Node:
    heads = [h.th(scope="col", data_key=key)[h.button(type="button")[key]] for key in columns]
    return h.section[
        h.div(".controls")[
            h.input("#filter", type="search", placeholder="Filter by words", aria_label="Filter"),
            h.span("#shown.muted", role="status"),
            h.button("#previous", type="button")["Previous"],
            h.button("#next", type="button")["Next"],
        ],
        h.noscript["The table needs JavaScript."],
        h.table("#pairs")[h.thead[h.tr[heads]], h.tbody],
    ]
