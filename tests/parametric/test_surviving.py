"""Proofs, their files, and what is said when there is no proof."""

import json
from dataclasses import replace

import pytest
import z3

import reformal
from reformal.model.indexed.expressions import Constant
from reformal.pipeline.parametric import settling
from reformal.report.terminal import render

CLAIM = {"claim": "reformulation", "scope": "all-data"}
VALID_CUT = "m.addConstrs(x[i] == 0 for i in range(n) if weight[i] > room)"
OPAQUE = "# more", "import statistics; room = statistics.mean([room, room])"


def test_a_proof_its_files_and_its_recheck(script, tmp_path):
    a, b = script("knapsack"), script("knapsack", "# more", VALID_CUT, "x", "pick", "room", "r")
    proof, saved, queries = (tmp_path / name for name in ("proof.json", "map.json", "smt"))
    result = reformal.check(a, b, **CLAIM, certificate=proof, save_map=saved, emit_smt=queries)
    assert (result.verdict, result.scope, result.evidence) == ("proved", "all-data", "smt")
    assert result.sizes["n"][1] >= 3
    assert reformal.check(a, b, **CLAIM, map=saved).verdict == "proved"
    for path in queries.iterdir():
        context = z3.Context()
        answers = z3.Z3_eval_smtlib2_string(context.ref(), path.read_text()).split()
        assert set(answers) <= {"unsat"}
    assert reformal.recheck(a, b, proof, **CLAIM).verdict == "proved"
    other = script("knapsack", "# more", VALID_CUT.replace(">", ">="), "x", "pick", "room", "r")
    assert reformal.recheck(a, other, proof, **CLAIM).verdict == "rejected"
    assert reformal.recheck(a, b, proof, scope="all-data").verdict == "rejected"
    assert reformal.recheck(a, b, proof, **CLAIM | {"scope": "all-sizes"}).verdict == "rejected"
    document = json.loads(proof.read_text())
    document["parameter_map"]["worth"] = "weight"
    proof.write_text(json.dumps(document))
    assert reformal.recheck(a, b, proof, **CLAIM).verdict == "rejected"


def test_no_other_file_is_overwritten(script, tmp_path):
    (path := tmp_path / "notes.txt").write_text("mine")
    a = script("blend")
    assert reformal.check(a, a, **CLAIM, certificate=path).verdict == "error"
    assert path.read_text() == "mine"


def test_all_sizes_without_a_lean_proof_is_tested(script):
    never = "m.addConstrs(x[i] <= 1 for i in range(n) if weight[i] < 0)"
    a, b = (
        script("knapsack", "# more", never),
        script("knapsack", "# more", f"{never}; {VALID_CUT}"),
    )
    result = reformal.check(a, b, claim="optimum", scope="all-sizes")
    assert (result.verdict, result.scope) == ("tested", "all-data")
    assert result.coverage["instances"] > 20
    assert result.coverage["sizes"]["n"][1] > 3
    assert [row["line"] for row in result.coverage["never_exercised"]] == [11, 11]
    assert "never exercised: A, line 11" in render(result, {"a": a, "b": b}, 80)


def test_code_that_cannot_be_translated_is_at_best_tested(script):
    result = reformal.check(script("knapsack"), script("knapsack", *OPAQUE), **CLAIM)
    assert result.verdict == "tested"
    assert "line 11" in result.notes[0]


def test_code_that_cannot_be_translated_is_still_refuted(script):
    b = script("knapsack", OPAQUE[0], f"{OPAQUE[1]}; m.addConstr(x[0] == 0)")
    assert reformal.check(script("knapsack"), b, **CLAIM).verdict == "refuted"


@pytest.mark.parametrize("wrong_cut", [False, True])
def test_a_faulty_translation_neither_proves_nor_refutes(script, monkeypatch, wrong_cut):
    """B's translation loses its last row, or else has it changed."""
    load = settling.load_parametric

    def faulty(source, deadline, like=None, **options):
        found = load(source, deadline, like=like, **options)
        if like is None:
            return found
        *rows, last = found.formulation.rows
        rows += [] if wrong_cut else [replace(last, right=Constant(1))]
        return replace(found, formulation=replace(found.formulation, rows=tuple(rows)))

    monkeypatch.setattr(settling, "load_parametric", faulty)
    cut = "m.addConstr(x[0] == 0)" if wrong_cut else VALID_CUT
    result = reformal.check(script("knapsack"), script("knapsack", "# more", cut), **CLAIM)
    assert result.verdict == ("refuted" if wrong_cut else "tested")


def test_assumptions_that_nothing_meets_prove_nothing(script):
    a = script("blend", "rate >= 0", "rate < 0 < rate")
    assert reformal.check(a, a, **CLAIM).verdict == "unknown"


@pytest.mark.parametrize("entry", [float("nan"), float("inf"), None, "n/a"])
def test_data_that_is_no_number_is_an_error(script, entry):
    a, data = script("knapsack"), {"n": 2, "worth": [1, 2], "weight": [1, entry], "room": 3}
    assert "weight" in reformal.check(a, a, **CLAIM, data=data).message


def test_a_model_that_is_never_small_is_refused(script):
    a = script("knapsack", "addVars(n,", "addVars(10**7,")
    assert "5,000,000 steps" in reformal.check(a, a, **CLAIM).message


def test_definitions_that_double_are_not_written_out(script):
    a = script("knapsack", "# more", "k = n; " + "k = k + k - n; " * 60 + "m.addVars(k)")
    assert reformal.check(a, a, **CLAIM).verdict == "proved"


def test_a_model_without_data_is_an_error(tmp_path):
    (path := tmp_path / "a.lp").write_text("min\n x\nst\n x >= 1\nend\n")
    assert reformal.check(path, path, **CLAIM).verdict == "error"


def test_rounding_in_untranslated_code_does_not_refute(script):
    exact = "m.addConstr(3 * x == need)"
    edits = "vtype=GRB.INTEGER, ", "", "m.addConstr(rate * x >= need)"
    rounded = f"{exact}; import statistics; m.addConstr(x >= statistics.fmean([need]) / 3)"
    result = reformal.check(
        script("blend", *edits, exact), script("blend", *edits, rounded), **CLAIM
    )
    assert result.verdict == "tested"
