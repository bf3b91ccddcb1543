from core.short import TIMEOUT, exact, write

import reformal
from benchmarks.campaign.linear.cuts import cuts_trial

MODEL = "max 2 x + y; c: 2 x + 2 y <= 7; {}; int x y"


def judge(folder, a, b):
    return reformal.cuts(*write(folder, a, b), timeout=TIMEOUT)


def test_each_added_row_gets_its_effect_and_witness(tmp_path):
    added = "loose: x + y <= 4; tight: x + y <= 3; order: x - y >= 0; wrong: x <= 2"
    found = judge(tmp_path, MODEL.format(""), MODEL.format(added))
    assert [(cut.name, cut.line, cut.effect, cut.evidence) for cut in found.cuts] == [
        ("loose", 5, "implied", "certificate"),
        ("tight", 6, "tightens", "certificate"),
        ("order", 7, "keeps-optimum", "certificate"),
        ("wrong", 8, "cuts-optimum", "certificate"),
    ]
    loose, tight, order, wrong = (cut.witness for cut in found.cuts)
    assert (loose, order, wrong) == (None, {"y": "1"}, {"x": "3"})
    assert 3 < sum(exact(tight, "xy")) <= 3.5
    assert found.exit_code == 1


def test_rows_that_are_harmless_only_one_at_a_time(tmp_path):
    model = MODEL.replace("2 x + y;", "x + y;")
    found = judge(tmp_path, model.format(""), model.format("d: x <= 1; e: y <= 1"))
    assert [cut.effect for cut in found.cuts] == ["keeps-optimum"] * 2
    assert (found.together, found.exit_code) == ("cuts-optimum", 1)


def test_other_names(tmp_path):
    b = "max q + 2 p; k: p + q <= 3; c: 2 p + 2 q <= 7; int p q"
    found = judge(tmp_path, MODEL.format(""), b)
    assert ([(cut.name, cut.effect) for cut in found.cuts], found.exit_code) == (
        [("k", "tightens")],
        0,
    )


def test_a_missing_file_is_an_error(tmp_path):
    found = reformal.cuts(tmp_path / "a.lp", tmp_path / "b.lp")
    assert (found.exit_code, "a.lp" in found.message) == (2, True)


def test_an_unbounded_model_loses_a_point_that_the_row_excludes(tmp_path):
    (cut,) = judge(tmp_path, "max x", "max x; cap: x <= 3").cuts
    assert cut.effect == "cuts-optimum" and exact(cut.witness, "x")[0] > 3


def test_effects_agree_with_the_campaigns_truth(tmp_path):
    trials = [cuts_trial(seed, tmp_path, TIMEOUT) for seed in range(150)]
    assert [trial for trial in trials if trial.fault or not trial.decided] == []
