import json
import shlex
import signal
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest
import z3
from core.short import write
from core.test_extended import PAIRS, tour
from core.test_rewrites import PLAN, SAME

import reformal
from reformal.cli.arguments import parse
from reformal.cli.commands import run

LOOSER = PLAN.replace("<= 10", "<= 11")


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Run a command on a.lp and b.lp, and return its exit status and all that it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")

    def call(name, a, b, *words):
        write(tmp_path, a, b)
        status = run(parse([name, "a.lp", "b.lp", *words]))
        return status, "".join(capsys.readouterr())

    return call


@pytest.mark.parametrize(
    ("b", "words", "verdict", "status"),
    [
        (SAME["slacks"][1], (), "proved", 0),
        (PLAN.replace("<= 10", "<= 10.00000000001"), (), "within-tolerance", 0),
        (LOOSER, (), "refuted", 1),
        ("max x; c: x <= <= 3", (), "error", 2),
        (PLAN, ("--timeout", "0"), "error", 2),
        (LOOSER, ("--claim", "reformulation"), "unknown", 3),
    ],
)
def test_exit_status_and_json(command, b, words, verdict, status):
    code, printed = command("check", PLAN, b, "--json", *words)
    result = json.loads(printed)
    assert (code, result["verdict"]) == (status, verdict)
    assert result.keys() >= {"claim", "scope", "evidence", "map", "changes", "counterexample"}
    assert command("check", PLAN, b, *words)[0] == status


def test_an_error_names_the_file_and_the_line(command):
    assert command("check", PLAN, "max x; c: x <= <= 3")[1].startswith("error: b.lp, line 4")


def test_recheck(command):
    assert command("check", PLAN, PLAN, "--certificate", "proof.json")[0] == 0
    assert command("recheck", PLAN, PLAN, "proof.json")[0] == 0
    assert command("recheck", PLAN, LOOSER, "proof.json")[0] == 1
    assert command("recheck", PLAN, PLAN, "missing.json")[0] == 2


def test_cuts(command):
    status, printed = command("cuts", PLAN, f"{PLAN}; weak: x <= 9; wrong: x <= 1")
    assert status == 1
    assert "implied by the relaxation" in printed
    assert "cuts off the optimum" in printed


def test_a_long_report_fits_one_screen(command):
    names = [f"{'very_long_name_' * 8}{k}" for k in range(60)]
    every = " + ".join(names)
    a, b = (
        f"max {every}; " + "; ".join(f"{name}_row: {every} + {name} >= {side}" for name in names)
        for side in (500, 10**19)
    )
    status, printed = command("check", a, b)
    lines = printed.splitlines()
    assert status == 1
    assert len(lines) < 24
    assert max(map(len, lines)) <= 80


@pytest.mark.parametrize("name", ["check", "cuts"])
def test_control_characters_do_not_reach_the_terminal(command, name):
    model = "max x\u202e\x9b1m; c\x9b2J: x\u202e\x9b1m <= {}"
    _, printed = command(name, model.format(2), model.format(1))
    assert "\\x9b" in printed
    assert printed.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("option", "path"),
    [
        ("--certificate", "a.lp"),
        ("--certificate", "data.json"),
        ("--certificate", "missing/proof.json"),
        ("--save-map", "b.lp"),
        ("--save-map", "data.json"),
        ("--save-map", "proof.json"),
        ("--emit-smt", "a.lp"),
        ("--emit-smt", "queries"),
    ],
)
def test_an_output_replaces_no_other_file(command, tmp_path, option, path):
    command("check", PLAN, PLAN, "--certificate", "proof.json")
    (tmp_path / "data.json").write_text('{"demand": [1, 2]}')
    (tmp_path / "queries").mkdir()
    (tmp_path / "queries" / "1-a-implies-b.smt2").write_text("(check-sat)")
    before = {file: file.read_bytes() for file in tmp_path.rglob("*.*")}
    assert command("check", PLAN, PLAN, option, path)[0] == 2
    assert {file: file.read_bytes() for file in tmp_path.rglob("*.*")} == before


def test_two_outputs_cannot_share_a_path(command):
    assert command("check", PLAN, PLAN, "--certificate", "out", "--save-map", "out")[0] == 2


def test_an_output_replaces_one_of_its_own_kind(command):
    words = ("--certificate", "proof.json", "--save-map", "map.json", "--emit-smt", "queries")
    assert [command("check", PLAN, PLAN, *words)[0] for _ in range(2)] == [0, 0]


def answers(folder):
    solvers = []
    for path in sorted(folder.iterdir()):
        solvers.append(z3.Solver())
        solvers[-1].from_file(str(path))
    return {str(solver.check()) for solver in solvers}


@pytest.mark.parametrize("name", PAIRS)
def test_z3_agrees_on_the_emitted_queries(command, tmp_path, name):
    a, b, right, wrong = PAIRS[name]
    assert command("check", a, b.format(right), "--emit-smt", "right")[0] == 0
    assert answers(tmp_path / "right") == {"unsat"}
    assert command("check", a, b.format(wrong), "--emit-smt", "wrong")[0] == 1
    assert "sat" in answers(tmp_path / "wrong")


@pytest.fixture
def hard(tmp_path):
    paths = write(tmp_path, tour(12, "mtz"), tour(12, "flow"))
    return [sys.executable, "-m", "reformal", "check", *paths, "--on", "x", "--json"]


def test_a_timeout_gives_unknown(hard):
    done = subprocess.run([*hard, "--timeout", "0.5"], capture_output=True, timeout=60)
    assert (done.returncode, json.loads(done.stdout)["verdict"]) == (3, "unknown")


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_long_work_shows_progress_and_stops_at_ctrl_c(hard):
    def default_interrupt():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(
        [*hard, "--timeout", "50"], stderr=subprocess.PIPE, text=True, preexec_fn=default_interrupt
    ) as process:
        progress = process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert "interrupted" in process.communicate(timeout=60)[1]
    assert " s: " in progress
    assert process.returncode == 130


def test_a_folder_for_the_certificate_of_a_refuted_pair_stays_empty(tmp_path):
    examples = Path(__file__).parents[2] / "examples"
    pair = examples / "furniture.lp", examples / "furniture-slip.lp"
    assert reformal.check(*pair, certificate=tmp_path).verdict == "refuted"
    assert not list(tmp_path.iterdir())


def test_a_mistake_in_the_words_gets_one_plain_line():
    words = [sys.executable, "-m", "reformal", "check", "a.lp", "b.lp", "--\x1b[31m"]
    done = subprocess.run(words, capture_output=True, text=True, timeout=60)
    assert done.returncode == 2
    assert done.stderr == "error: unrecognized arguments: --\\x1b[31m; see reformal --help\n"


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize(("ending", "status"), [(">&-", 0), ("2>&-", 0), (">/dev/full", 2)])
def test_a_broken_stream_never_reads_as_refuted(tmp_path, ending, status):
    words = shlex.join(
        [sys.executable, "-m", "reformal", "check", *map(str, write(tmp_path, PLAN, PLAN))]
    )
    done = subprocess.run(f"{words} {ending}", shell=True, capture_output=True, timeout=60)
    assert (done.returncode, b"Traceback" in done.stderr) == (status, False)


def test_an_error_of_cuts_has_the_keys_of_cuts(command):
    status, printed = command("cuts", PLAN, PLAN, "--timeout", "0", "--json")
    assert (status, json.loads(printed).keys()) == (2, {"cuts", "notes", "together", "message"})


@pytest.mark.parametrize(
    "options",
    [{"on": 5}, {"ignore_names": "false"}, {"certificate": ""}, {"html": "a\0b"}, {"emit_smt": 5}],
    ids=str,
)
def test_a_bad_argument_is_an_error(tmp_path, options):
    assert reformal.check(*write(tmp_path, PLAN, PLAN), **options).verdict == "error"


def test_data_that_no_model_takes_gets_a_note(command):
    assert "--data is for scripts" in command("check", PLAN, PLAN, "--data", "data.json")[1]


@pytest.mark.parametrize(
    ("a", "b", "claim", "plain"),
    [
        ("max x + y; c: x + 2 y <= 1", "max y + x; c: 2 y + x <= 1", "equivalent", True),
        ("max x; c: x + 2 y <= 1", "max x; c: x + 2 y <= 1; d: x + 2 y <= 1", "equivalent", False),
        ("max x + y; c: x - y <= 1", "max u; c: u - 3 v + w <= 7; d: v >= 2", "optimum", False),
    ],
)
def test_only_a_reordering_is_called_one(command, a, b, claim, plain):
    status, printed = command("check", a, b, "--claim", claim)
    assert (status, "nothing but order" in printed) == (0, plain)


@pytest.mark.parametrize(("limit", "tightens"), [(0.5, False), (1.5, True)])
def test_a_cut_is_said_to_tighten_only_if_it_does(command, limit, tightens):
    a = f"max x + y; c: 2 x + 2 y <= 3; d: x + w <= 0.5; e: y - w <= {limit}{{}}; bounds w free"
    status, printed = command(
        "check", *(a.format(cut) + "; int x y" for cut in ("", "; x + y <= 1"))
    )
    assert (status, "tightens" in printed) == (0, tightens)


def test_cuts_of_a_model_with_an_indicator(command):
    a = "max 2 x - 3 z; c: z = 0 -> x <= 0{}; bounds x <= 10; bin z"
    status, printed = command("cuts", a.format(""), a.format("; link: x - 10 z <= 0"))
    assert (status, "link (line 5): valid and tightening" in printed) == (0, True)


def test_a_long_row_keeps_its_limit(command):
    every = " + ".join(f"item_{k}" for k in range(300))
    printed = command("check", *(f"max {every}; c: {every} <= {side}" for side in (777, 776)))[1]
    assert "<= 776" in printed.partition("violates c")[2]


@pytest.mark.parametrize("objective", ["min x", "max y"])
def test_a_change_of_order_says_which_point_each_model_prefers(command, objective):
    pair = "max x; c: x + y <= 9", f"{objective}; c: x + y <= 9"
    found = json.loads(command("check", *pair, "--json")[1])["counterexample"]
    first, second = ({v: Fraction(point.get(v, 0)) for v in "xy"} for point in found["points"])
    gains = {v: second[v] - first[v] for v in "xy"}
    for side, gain in ("a", gains["x"]), ("b", -gains["x"] if objective == "min x" else gains["y"]):
        assert found["prefers"][side] == ("second" if gain > 0 else "first" if gain else "neither")
    assert "of which A prefers" in command("check", *pair)[1]
