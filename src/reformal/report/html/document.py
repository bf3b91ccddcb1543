"""What every page has: its mark, its style, and a policy that lets it load nothing."""

from __future__ import annotations

import base64
import hashlib
import re
from collections.abc import Sequence
from importlib.resources import files

import htpy as h
from markupsafe import Markup

from reformal.report.printable import printable

_START = '<!doctype html><html lang="en" data-generator="reformal">'
_UNUSUAL = re.compile(r"[^\n -~]+")
_LONGEST_TEXT = 2000


def is_page(text: str) -> bool:
    return text.startswith(_START)


def _asset(name: str) -> str:
    return files("reformal.report.html").joinpath(name).read_text(encoding="utf-8")


def _allowed(source: str) -> str:
    digest = base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
    return f"'sha256-{digest}'" if source else "'none'"


def document(title: str, content: h.Node, script_name: str | None = None) -> str:
    style, script = _asset("page.css"), _asset(script_name) if script_name else ""
    policy = f"default-src 'none'; style-src {_allowed(style)}; script-src {_allowed(script)}"
    page = h.html(lang="en", data_generator="reformal")[
        h.head[
            h.meta(charset="utf-8"),
            h.meta(http_equiv="Content-Security-Policy", content=policy),
            h.meta(name="viewport", content="width=device-width, initial-scale=1"),
            h.title[f"Reformal: {clipped(title, 120)}"],
            h.style[Markup(style)],
        ],
        h.body[h.main[content], h.script[Markup(script)] if script else None],
    ]
    # Control characters could reorder what is shown, and lone surrogates cannot be written.
    return _UNUSUAL.sub(lambda match: printable(match[0]), str(page)) + "\n"


def clipped(text: str, most: int = _LONGEST_TEXT) -> str:
    """Keeps the end too, where a row has its limit and a path its file."""
    return text if len(text) <= most else f"{text[: most * 2 // 3]} … {text[-(most // 3) :]}"


def section(title: str, *content: h.Node) -> h.Node:
    return h.section[h.h2[title], content]


def table(heads: Sequence[h.Node], rows: Sequence[h.Node], kind: str, left_out: int = 0) -> h.Node:
    head = h.thead[h.tr[[h.th(scope="col")[one] for one in heads]]]
    return h.table(class_=kind)[head, h.tbody[rows]], more(left_out)


def bullets(items: Sequence[str], most: int = 100) -> h.Node:
    shown = [h.li[clipped(item)] for item in items[:most]]
    return (h.ul[shown], more(len(items) - most)) if items else None


def more(count: int) -> h.Node:
    return h.p(".muted")[f"… and {count:,} more"] if count > 0 else None


def badge(verdict: str) -> h.Node:
    return h.span(".badge", data_verdict=verdict)[verdict]


def model_tag(side: str) -> h.Node:
    return h.span(class_=["tag", side])[side.upper()]
