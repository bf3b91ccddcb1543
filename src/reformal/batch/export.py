"""A batch's results as CSV, JUnit XML or a page."""

from __future__ import annotations

import csv
import io
import json
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from xml.etree.ElementTree import Element, SubElement, tostring

from reformal.batch.store import replacing
from reformal.batch.summary import agrees, kind_of_difference, passes
from reformal.batch.task import Line
from reformal.errors import InputError
from reformal.pipeline.files import guard_output
from reformal.report.printable import printable

Lines = Callable[[], Iterator[Line]]

_COLUMNS = (
    *("id", "verdict", "label", "agrees", "difference", "claim", "scope", "evidence"),
    *("rules_out", "seconds", "summary"),
)
_FORMULA_STARTS = ("=", "+", "-", "@")
_SUITES = '<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="reformal batch">\n'


def guard(exports: Mapping[str, str], others: Iterable[str]) -> None:
    """Refuse, before any work is done, a file that is not an earlier export of the same kind."""
    used = list(others)
    for kind, path in exports.items():
        if os.path.exists(path) and not os.path.isfile(path):
            raise InputError(f"--{kind} needs an ordinary file", path)
        guard_output(path, FORMATS[kind][1], used)
        used.append(path)


def export(kind: str, path: str, lines: Lines) -> None:
    write, is_own = FORMATS[kind]
    guard_output(path, is_own)
    with replacing(path) as file:
        for text in write(lines):
            file.write(text.encode(errors="backslashreplace"))


def _csv(lines: Lines) -> Iterator[str]:
    yield "\ufeff"  # Without it, Excel does not read UTF-8.
    yield _record(_COLUMNS)
    for line in lines():
        derived = {
            "agrees": agrees(line),
            "difference": kind_of_difference(line),
            "rules_out": (line.get("counterexample") or {}).get("rules_out"),
        }
        yield _record(map((line | derived).get, _COLUMNS))


def _record(values: Iterable[object]) -> str:
    text = io.StringIO()
    csv.writer(text).writerow(map(_cell, values))
    return text.getvalue()


def _cell(value: object) -> str:
    if not isinstance(value, str):
        return "" if value is None else json.dumps(value, ensure_ascii=False)
    # A spreadsheet would run it as a formula.
    risky = value.startswith(("\t", "\r", "\n")) or value.lstrip().startswith(_FORMULA_STARTS)
    return "'" * risky + value


def _is_csv(text: str) -> bool:
    """Not once the user has added a column."""
    return text.partition("\n")[0] == ",".join(_COLUMNS)


def _junit(lines: Lines) -> Iterator[str]:
    outcomes: Counter[bool | None] = Counter()
    seconds = 0.0
    for line in lines():
        outcomes[passes(line)] += 1
        seconds += line.get("seconds", 0)
    yield _SUITES
    yield (
        f'<testsuite name="reformal" tests="{outcomes.total()}" failures="{outcomes[False]}"'
        f' errors="{outcomes[None]}" skipped="0" time="{seconds:.3f}">\n'
    )
    yield from (tostring(_case(line), "unicode") + "\n" for line in lines())
    yield "</testsuite>\n</testsuites>\n"


def _case(line: Line) -> Element:
    """An undecided pair is an error and not a skip, which a gate would let through."""
    name, time = printable(str(line["id"])), f"{line.get('seconds', 0):.3f}"
    case = Element("testcase", classname="reformal", name=name, time=time)
    if not (outcome := passes(line)):
        message = f"{line['verdict']}: {line.get('summary')}"
        if agrees(line) is False:
            message += f" (labelled {line['label']})"
        tag = "error" if outcome is None else "failure"
        fault = SubElement(case, tag, type=line["verdict"], message=printable(message))
        fault.text = "\n".join(map(printable, _details(line)))
    return case


def _details(line: Line) -> Iterator[str]:
    for difference in (line.get("differences") or [])[:10]:
        for side in "ab":
            if row := difference.get(side):
                yield f"{side.upper()}'s {row['name']}: {row['text']}"
    if line.get("counterexample"):
        yield f"counterexample: {json.dumps(line['counterexample'], ensure_ascii=False):.4000}"
    yield from line.get("notes") or ()


def _page(lines: Lines) -> Iterator[str]:
    from reformal.report.html import batch_page

    yield batch_page(lines())


def _is_page(text: str) -> bool:
    from reformal.report.html import is_page

    return is_page(text)


FORMATS: Mapping[str, tuple[Callable[[Lines], Iterator[str]], Callable[[str], bool]]] = {
    "csv": (_csv, _is_csv),
    "junit": (_junit, lambda text: text.startswith(_SUITES)),
    "html": (_page, _is_page),
}
