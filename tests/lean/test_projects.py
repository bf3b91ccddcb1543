"""From the user's commands to a Lake project, and back."""

import json
import os
import subprocess
import sys

import pytest

import reformal
from reformal.deadline import Deadline
from reformal.errors import InputError
from reformal.lean import process, project, toolchain
from reformal.lean.audit import UNCONFINED
from reformal.pipeline import lean
from reformal.pipeline.options import Options

SQUARES = """
def a(c):
    m = gp.Model()
    x = m.addVar(lb=-GRB.INFINITY)
    m.setObjective(c * x)
    return m


def b(c):
    m = gp.Model()
    x = m.addVar(lb=-GRB.INFINITY)
    m.addConstr(x * x >= 0)
    m.setObjective(c * x)
    return m
"""
FIRST = "max\n 3 x + 2.5 y\nst\n c: 2 x + 2 y <= 7\n d: x - y <= 1.5\ngeneral\n x y\nend\n"
SECOND = """min
 -6 x - 5 y + 3
st
 c: 2 x + 2 y + s = 7
 d: x - y <= 1.5
 rounded: x + y <= 3
 branched: x <= 2
general
 x y
end
"""


def command(*words, **environment):
    words = [sys.executable, "-m", "reformal", *map(str, words)]
    return subprocess.run(words, capture_output=True, text=True, env=os.environ | environment)


def test_a_proof_for_all_sizes_is_written_built_by_lake_and_rechecked(prefix, example, tmp_path):
    (a, b), folder = example("transport"), tmp_path / "proof"
    options = {"scope": "all-sizes", "timeout": 600}
    result = reformal.check(a, b, certificate=folder, **options)
    assert (result.verdict, result.scope, result.evidence) == ("proved", "all-sizes", "lean")
    assert result.map and result.parameter_map
    path = f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}"
    built = subprocess.run(["lake", "build"], cwd=folder, env=os.environ | {"PATH": path})
    assert built.returncode == 0 and list(folder.rglob("Reformulation.olean"))

    for name in ("Common.lean", "A/Formulation.lean", "Statement.lean"):
        (folder / name).write_text("def Claim := True\n")
    again = reformal.recheck(a, b, folder, timeout=600)
    assert (again.verdict, again.scope, again.evidence) == ("proved", "all-sizes", "lean")
    other = reformal.recheck(*example("diet"), folder, **options)
    assert other.verdict == "rejected" and "its statement is not the one" in other.summary


def test_a_person_finishes_what_init_leaves_open(script, tmp_path, monkeypatch):
    path, folder = script(SQUARES), tmp_path / "proof"
    models, proof = (f"{path}:a", f"{path}:b"), folder / "Reformulation.lean"
    started = command("lean", "init", *models, folder, "--json", "--timeout", 600)
    assert started.returncode == 0
    assert json.loads(started.stdout)["notes"][0].startswith("forward_row_1: B's row_1 (line 15)")
    text = proof.read_text(encoding="utf-8")
    assert text.count("sorry") == 1

    finished = text.replace("sorry", "have := Lean.Grind.OrderedRing.sq_nonneg (a := v.x); grind")
    proof.write_text(finished, encoding="utf-8")
    with pytest.raises(InputError, match="not overwritten"):
        lean.init(*models, str(folder), Options(), Deadline())
    assert proof.read_text(encoding="utf-8") == finished
    monkeypatch.setattr(process, "confined", lambda: False)
    result = reformal.recheck(*models, folder, timeout=600)
    assert result.verdict == "proved" and UNCONFINED in result.notes


def test_without_lean_a_claim_for_all_sizes_stays_tested(example, tmp_path, monkeypatch):
    monkeypatch.setattr(toolchain, "find", lambda: None)
    result = reformal.check(*example("vertex_cover"), scope="all-sizes", timeout=20)
    assert result.verdict == "tested" and any(toolchain.MISSING in note for note in result.notes)
    started = lean.init(*example("knapsack"), str(tmp_path), Options(), Deadline())
    assert started.exit_code == 0 and not started
    assert started.verdict == "unknown" and (tmp_path / "Reformulation.lean").exists()
    assert reformal.recheck(*example("knapsack"), tmp_path).message == toolchain.MISSING


def test_only_files_that_reformal_wrote_are_replaced(tmp_path):
    project.write(tmp_path, {"Statement.lean": "one", "Instance.lean": "one"})
    project.write(tmp_path, {"Statement.lean": "two"})
    assert [one.read_text() for one in tmp_path.glob("*.lean")] == ["two"]
    (tmp_path / "lakefile.toml").write_text("mine")
    with pytest.raises(InputError, match="lakefile"):
        project.write(tmp_path, {"Statement.lean": "three"})
    assert (tmp_path / "Statement.lean").read_text() == "two"


def test_a_matching_lean_on_the_path_is_used_as_it_is(prefix, tmp_path, monkeypatch):
    monkeypatch.setenv("REFORMAL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", str(prefix / "bin"))
    assert toolchain.install(print, Deadline()) == prefix and not (tmp_path / "cache").exists()
    (tmp_path / "lean").write_text("#!/bin/sh\necho 'Lean (version 4.1.0, Release)'\n")
    (tmp_path / "lean").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert toolchain.find() is None


def test_install_says_where_lean_is(prefix):
    done = command("lean", "install")
    assert done.returncode == 0 and str(prefix) in done.stdout


@pytest.fixture
def files(tmp_path):
    for name, text in (("a.lp", FIRST), ("b.lp", SECOND), ("c.lp", SECOND.replace("<= 2", "<= 1"))):
        (tmp_path / name).write_text(text)
    return tmp_path / "a.lp", tmp_path / "b.lp", tmp_path / "c.lp"


def test_multipliers_for_one_instance_are_exported(files, tmp_path):
    (a, b, c), folder = files, f"{tmp_path}/proof/"
    options = {"claim": "reformulation", "timeout": 600}
    result = reformal.check(a, b, certificate=folder, **options)
    assert (result.verdict, result.scope, result.evidence) == ("proved", "instance", "lean")
    assert ".split" in (tmp_path / "proof/Reformulation.lean").read_text(encoding="utf-8")
    assert reformal.recheck(a, b, folder, **options).evidence == "lean"
    assert reformal.recheck(a, c, folder, **options).verdict == "rejected"
    assert reformal.recheck(a, b, folder, scope="all-sizes", **options).verdict == "rejected"


def test_where_lean_cannot_follow_the_certificate_is_kept(files, tmp_path):
    (a, b, _), folder = files, f"{tmp_path}/proof/"
    result = reformal.check(a, b, claim="optimum", certificate=folder)
    assert result.evidence == "certificate" and "without a Lean project" in result.notes[0]
    assert reformal.recheck(a, b, folder, claim="optimum").evidence == "certificate"
