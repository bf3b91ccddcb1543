"""Reports as plain text that fits one screen."""

from __future__ import annotations

import json
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

from gmpy2 import mpq

from reformal.model.numbers import approximate
from reformal.pipeline.cuts import Cuts, Effect
from reformal.report.phrases import (
    changes_of,
    coverage_lines,
    evidence_text,
    point_text,
    short,
    witness_title,
)
from reformal.report.printable import printable
from reformal.result import Result

SCREEN_LINES = 24
_KEPT_END = 20
_EFFECTS: Mapping[Effect, str] = {
    "implied": "implied by the relaxation",
    "tightens": "valid and tightening",
    "keeps-optimum": "removes points but keeps the optimum",
    "cuts-optimum": "cuts off the optimum",
    "removes-points": "removes points; the effect on the optimum is unknown",
    "unknown": "unknown",
}


def render(result: Result, paths: Mapping[str, str], width: int) -> str:
    """The most detail that fits the screen."""
    for detail in (6, 4, 3, 2, 1):
        lines = _Page(paths, width, detail).of(result)
        if len(lines) < SCREEN_LINES:
            break
    else:
        lines = [*lines[: SCREEN_LINES - 3], "  ... (--json shows everything)", lines[-1]]
    return "\n".join(lines)


class _Page:
    def __init__(self, paths: Mapping[str, str], width: int, detail: int) -> None:
        self.paths, self.width, self.detail = paths, width, detail
        self.lines: list[str] = []

    def add(self, text: str, indent: int = 2, most: int | None = None) -> None:
        """A text that is too long keeps its end, where a row has its limit."""
        most, room = most or min(3, 1 + self.detail // 2), self.width - 2 - indent
        start = printable(text[: (most + 1) * self.width])
        lines = textwrap.wrap(start, room, break_on_hyphens=False) or [""]
        if len(lines) > most:
            end = " ... " + printable(text[-_KEPT_END:])[-_KEPT_END:].split(" ", 1)[-1]
            lines[most - 1 :] = [lines[most - 1][: room - len(end)].rstrip() + end]
        self.lines += [" " * (indent + 2 * bool(k)) + line for k, line in enumerate(lines)]

    def each(self, items: Sequence[str], most: int, lines: int | None = None) -> None:
        for item in items[:most]:
            self.add(item, most=lines)
        self.more(len(items) - most)

    def more(self, count: int) -> None:
        if count > 0:
            self.add(f"... and {count:,} more")

    def of(self, result: Result) -> list[str]:
        self.add(f"{result.verdict}: {result.summary}", 0, 3)
        self.each(changes_of(result), 2 + self.detail)
        if result.differences:
            self.add("Differences", 0)
            for difference in result.differences[: self.detail]:
                self._difference(difference)
            self.more(len(result.differences) - self.detail)
        if result.counterexample:
            self._counterexample(result.counterexample)
        if result.coverage and result.verdict in ("tested", "unknown"):
            self._coverage(result.coverage)
        notes = [note for note in result.notes if note not in result.changes]
        if notes:
            self.add("Notes", 0)
            self.each(notes, 2 + self.detail, 3)
        self.add(evidence_text(result), 0)
        return self.lines

    def _difference(self, difference: Mapping[str, Any]) -> None:
        for side, other in ("ab", "ba"):
            if item := difference[side]:
                line = f", line {item['line']}" if item["line"] else ""
                alone = "" if difference[other] else " (no partner)"
                self.add(f"{side.upper()}{line}{alone}, {item['name']}: {item['text']}")
        for words in (difference["edits"], difference["reasons"]):
            if words:
                self.add("; ".join(words[:20]), 4)

    def _data(self, data: Mapping[str, Any]) -> None:
        """JSON that is cut short could not be saved, so it is shown whole if it can be."""
        self.add(json.dumps(data, ensure_ascii=False), most=1 + self.detail)

    def _instances(self, instances: Sequence[Mapping[str, Any]]) -> None:
        self.add("Data, to save and pass to --data", 0)
        for instance in instances:
            self._data(instance["data"])
            said = (
                f"{side.upper()}'s optimum is {short(one['value'])}"
                if one["value"]
                else f"{side.upper()} is {one['status'].replace('unknown', 'unsolved')}"
                for side, one in instance["results"].items()
            )
            self.add(" and ".join(said), 4)

    def _coverage(self, coverage: Mapping[str, Any]) -> None:
        if refused := coverage["refused"]:
            self.add("Data that A accepts and B does not", 0)
            self._data(refused["data"])
        self.add("Tested", 0)
        count, *unseen = coverage_lines(coverage)
        self.add(count)
        self.each(unseen, self.detail)

    def _counterexample(self, found: Mapping[str, Any]) -> None:
        if "results" in found:
            self._instances(found.get("instances", [found]))
            if found["kind"] == "optima":
                return
        side = found["feasible_in"]
        there = "B" if side == "a" else "A"
        self.add(witness_title(found), 0)
        objectives = found.get("objectives", [])
        for index, point in enumerate(found.get("points", [found["point"]])):
            self.add(point_text(point, self.width * min(2, self.detail) - 12))
            if index < len(objectives):
                worth = (f"{short(v)} in {s.upper()}" for s, v in objectives[index].items())
                self.add("worth " + " and ".join(worth), 4)
        if radii := found.get("within"):
            widest = approximate(max(map(mpq, radii.values())))
            self.add(f"each to within {widest:.2g}", 4)
        if "direction" in found:
            self.add("direction: " + point_text(found["direction"], self.width - 16))
        path = self.paths[there.lower()]
        violations, most = found.get("violations", []), max(1, self.detail // 2)
        for one in violations[:most]:
            place = f"{path}, line {one['line']}" if one["line"] else path
            value = f" with the value {short(one['value'])}" if one["value"] else ""
            self.add(f"violates {one['name']} ({place}){value}")
            self.add(one["text"], 4)
        self.more(len(violations) - most)


def render_cuts(found: Cuts, width: int) -> str:
    lines = []
    for cut in found.cuts:
        line = f" (line {cut.line})" if cut.line else ""
        witness = "" if cut.witness is None else f": it excludes {point_text(cut.witness, width)}"
        lines.append(f"{cut.name}{line}: {_EFFECTS[cut.effect]}{witness}")
    if found.together is not None:
        lines.append(f"all together: {_EFFECTS[found.together]}")
    return "\n".join(map(printable, [*(lines or ["B adds no rows"]), *found.notes]))
