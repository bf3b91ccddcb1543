"""A result's JSON, cut down for an agent whose context a large model would fill."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

_MOST_LISTED = {"differences": 50, "map": 500}
_LONGEST_TEXT, _LONGEST_COLLECTION = 2_000, 20_000  # characters
_HARMLESS = ("implied", "tightens")
_RECORDS = ("counterexample", "coverage")  # these keep all their keys


def abridged(result: Mapping[str, Any]) -> dict[str, Any]:
    """Notes name what was cut."""
    cuts: dict[str, str] = {}

    def shortened(key: str, value: Any) -> Any:
        if isinstance(value, str) and len(value) > _LONGEST_TEXT:
            cuts[""] = "long texts and numbers have … for their middle"
            return f"{value[: _LONGEST_TEXT // 2]} … {value[-_LONGEST_TEXT // 2 :]}"
        if not isinstance(value, dict | list):
            return value
        kept: list[tuple[str, Any]] = []
        room = _LONGEST_COLLECTION
        entries = value.items() if isinstance(value, dict) else ((key, one) for one in value)
        for name, one in entries:
            if key not in _RECORDS and (room < 0 or len(kept) == _MOST_LISTED.get(key)):
                cuts[key] = f"`{key}` shows {len(kept):,} of {len(value):,}"
                break
            kept.append((name, shortened(name, one)))
            room -= len(json.dumps(kept[-1]))
        return dict(kept) if isinstance(value, dict) else [one for _, one in kept]

    if len(json.dumps(result.get("cuts"))) > _LONGEST_COLLECTION:
        harmful_first = sorted(result["cuts"], key=lambda cut: cut["effect"] in _HARMLESS)
        result = {**result, "cuts": harmful_first}
    found = {key: shortened(key, value) for key, value in result.items()}
    found["notes"] += [f"{cut}; `--json` has all" for cut in cuts.values()]
    return found
