"""The README's examples, and the directions in which packages may import."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SOURCE = ROOT / "src/reformal"
# Each may import those before it, except that only `lean` and `flare` may read.
LAYERS = ["model", "read", "certificate", "simplify", "maps", "prove", "lean", "flare"]
FACES = {"pipeline", "batch", "report", "cli", "mcp", "api", "testing", "result"}
SHARED = {"deadline", "errors"}
FLARE_FACE = SOURCE / "flare/verifier.py"


def imports_of(path):
    """Each as the parts of its full name."""
    package = path.relative_to(SOURCE.parent).parent.parts
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = package[: len(package) + 1 - node.level] if node.level else ()
            module = node.module.split(".") if node.module else ()
            yield from ([*start, *module, alias.name] for alias in node.names)


def imports(package):
    for path in set((SOURCE / package).rglob("*.py")) - {FLARE_FACE}:
        yield from imports_of(path)


def test_every_package_has_its_place():
    found = {path.stem for path in SOURCE.iterdir() if path.stem.isalpha() and path.stem != "py"}
    assert found == {*LAYERS, *FACES, *SHARED}


@pytest.mark.parametrize("package", LAYERS)
def test_a_package_imports_only_those_below_it(package):
    allowed = {*LAYERS[: LAYERS.index(package) + 1], *SHARED}
    if package not in ("read", "lean", "flare"):
        allowed.discard("read")
    assert {name[1] for name in imports(package) if name[0] == "reformal"} <= allowed


def test_code_for_a_scripts_own_interpreter_needs_no_other_part():
    folders = ("live",), ("scripts", "child")
    for folder in folders:
        for name in imports("/".join(["read", *folder])):
            assert name[0] != "reformal" or name[2] == "live" or name[2:4] == ["scripts", "child"]


def test_the_checker_imports_no_solver():
    used = {name[0] for package in ("model", "certificate") for name in imports(package)}
    assert used - sys.stdlib_module_names == {"reformal", "numpy", "gmpy2"}


@pytest.mark.parametrize("page", ["README.md", "docs/cuts.md"])
def test_the_shown_output_is_what_the_command_prints(page, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    text = (ROOT / page).read_text(encoding="utf-8")
    command, shown = re.search(r"^\$ reformal (.*?)\n(.*?)```", text, re.M | re.S).groups()
    words = [sys.executable, "-m", "reformal", *command.split()]
    assert subprocess.run(words, cwd=ROOT, capture_output=True, text=True).stdout.startswith(shown)


def test_the_readme_program_runs():
    text = (ROOT / "README.md").read_text(encoding="utf-8")
    program = re.search(r"```python\n(.*?)```", text, re.S)[1]
    assert subprocess.run([sys.executable, "-c", program], cwd=ROOT).returncode == 0
