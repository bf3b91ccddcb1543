"""What docs/architecture.md promises to someone who extends the code."""

import re
from pathlib import Path

from core.short import proved

from reformal.report import changes

ROOT = Path(__file__).parent.parent


def test_every_path_that_the_page_names_exists():
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    paths = set(re.findall(r"`(\w+/[\w/.]*)`", page)) - {"src/reformal/"}
    assert paths
    assert [path for path in paths if not (ROOT / "src/reformal" / path).exists()] == []


def test_a_rewrite_without_words_of_its_own_is_still_reported(monkeypatch):
    monkeypatch.delitem(changes._STEP_WORDS, changes.steps.Substitute)
    a = "max 3 x + 2 y; x + 2 y <= 10; 3 x + y <= 12"
    b = "max 3 x + 2 y; x + 2 y + s = 10; 3 x + y <= 12"
    assert "in B, leaves out s" in proved(a, b).changes
