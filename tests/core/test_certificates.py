import json
from pathlib import Path
from random import Random

import pytest
from core.short import TIMEOUT, write

import reformal
from benchmarks import fuzz
from benchmarks.campaign import certificates
from benchmarks.campaign._mutation import mutate
from reformal.certificate.format import fingerprint

STORED = Path(__file__).with_name("version1")
PLAN = "max 3 x + 2 y; c: x + 2 y <= 10; d: 3 x + y <= 12"
ROWS = "c: p + 2 q <= 10; d: 3 p + q <= 12"
# Each entry: A, B with a gap, a number that makes the claim true, one that makes it false, options.
CASES = {
    "renamed": (PLAN, "max 2 q + 3 p; d: 6 p + 2 q <= {}; c: p + 2 q <= 10", 24, 25, {}),
    "multipliers": (PLAN, f"{PLAN}; e: 4 x + 3 y <= {{}}", 22, 21, {}),
    "steps": (
        PLAN,
        "max z; e: z - 3 p - 3 r - 2 q = 0; c: p + r + 2 q + s = {}; d: 3 p + 3 r + q <= 12",
        10,
        11,
        {},
    ),
    "units": (PLAN, "max 3 p + 20 q; c: p + 20 q <= {}; d: 3 p + 10 q <= 12", 10, 9, {}),
    "splits": (
        "max 2 x - 3 z; c: z = 0 -> x <= 0; bounds x <= 10; bin z",
        "max 2 x - 3 z; c: x - {} z <= 0; bounds x <= 10; bin z",
        50,
        9,
        {},
    ),
    "pieces": (
        "max x + y; c: x + y <= 3; bounds x <= 3; y <= 3; sos s: S1 :: x:1 y:2",
        "max x + y; c: x - 3 z <= 0; d: y + {} z <= 3; bounds x <= 3; y <= 3; bin z",
        3,
        2,
        {},
    ),
    "optimum": (PLAN, f"{PLAN}; e: x >= {{}}", 2, 3, {"claim": "optimum"}),
    "infeasible": ("min x; c: x + y + z <= -1", "min p; c: 2 p + 4 q = {}; int p q", 3, 2, {}),
    "unbounded": ("max x", "max p + q; c: p + {} q <= 4; d: p <= 3", -1, 1, {"claim": "optimum"}),
}


def certified(folder, a, b, **options):
    path = folder / "proof.json"
    result = reformal.check(*write(folder, a, b), certificate=path, timeout=TIMEOUT, **options)
    assert result.verdict == "proved"
    return json.loads(path.read_text())


class Checker:
    def __init__(self, folder, a, b, **options):
        self.models = [reformal.load(path) for path in write(folder, a, b)]
        self.path, self.options = folder / "other.json", options

    def signed(self, document):
        """The certificate with this pair's fingerprints, so that only its proof can fail."""
        return {**document, **dict(zip("ab", map(fingerprint, self.models), strict=True))}

    def __call__(self, document):
        self.path.write_text(json.dumps(document))
        return reformal.recheck(*self.models, self.path, timeout=TIMEOUT, **self.options)


@pytest.mark.parametrize("path", sorted(STORED.glob("*/proof.json")), ids=lambda p: p.parent.name)
def test_a_stored_version_1_certificate_stays_accepted(path):
    document = json.loads(path.read_text())
    scope = "all-data" if document["kind"] == "all-data" else "instance"
    models = sorted(path.parent.glob("[ab].*"))
    result = reformal.recheck(*models, path, claim=document["claim"], scope=scope)
    assert (result.verdict, result.scope) == ("proved", scope)


@pytest.mark.parametrize(
    ("kind", "a", "b"),
    [
        ("infeasible", "min x + u; c: x + 2 u <= 1; d: 2 x + 3 u >= 2", "min p; c: 2 p = 1; int p"),
        ("infeasible", "min x + u; c: x + 2 u <= 1; d: 2 x + 3 u >= 4", "min p; c: 2 p = 2; int p"),
        ("unbounded", "max x + y; c: x - y <= 1; d: y - 2 x <= 1", "max x; c: y <= 4; d: x <= 7"),
    ],
)
def test_a_proof_without_a_map_cannot_be_forged(kind, a, b, tmp_path):
    document, rng = json.loads((STORED / kind / "proof.json").read_text()), Random(0)
    checker = Checker(tmp_path, a, b, claim=document["claim"])
    for changed in (document, *(mutate(document, rng)[0] for _ in range(60))):
        assert checker(checker.signed(changed)).verdict == "rejected", changed


def test_a_slice_of_the_campaign():
    trials = [certificates.trial(seed) for seed in range(60)]
    assert [trial.fault for trial in trials if trial.fault] == []
    assert sum(trial.verdict == "forged" for trial in trials) > 30


@pytest.mark.parametrize("target", fuzz.TARGETS)
def test_the_fuzzer_runs_its_seeds(target, tmp_path):
    seeds = fuzz.seeds(target, tmp_path)
    assert len(seeds) > 1
    for data in seeds:
        fuzz.TARGETS[target](data)


@pytest.mark.parametrize("case", CASES)
def test_no_mutation_proves_a_false_claim_or_crashes(case, tmp_path):
    a, b, right, wrong, options = CASES[case]
    document, rng = certified(tmp_path, a, b.format(right), **options), Random(case)
    true, false = (Checker(tmp_path, a, b.format(number), **options) for number in (right, wrong))
    assert true(document).verdict == "proved"
    assert "not made for" in false(document).summary
    assert false(false.signed(document)).verdict == "rejected"
    for _ in range(60):
        changed, _ = mutate(document, rng)
        assert true(changed).verdict in ("proved", "rejected"), changed
        assert false(false.signed(changed)).verdict == "rejected", changed


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "version 2"),
        ({"version": True}, "version True"),
        ({"format": "other"}, "not a certificate"),
        ({"claim": "optimum"}, "claim 'optimum'"),
        ({"kind": "infeasible"}, "do not match"),
        ({"proofs": []}, "do not match"),
        ({"phi": {"scale": "-1", "offset": "0"}}, "improve together"),
        ({"alignment": {"partners": [0, 0], "rows_a": [], "rows_b": []}}, "share a partner"),
        ({"steps_b": [{"step": "drop", "row": 2}]}, "do not imply"),
        (
            {"proofs": [{"tree": [{"multipliers": [[0, "1"]]}], "slack": "0", "pieces": None}]},
            "mul",
        ),
        ({"proofs": [{"tree": None, "slack": "1/1000000000000", "pieces": None}]}, "rounded"),
    ],
)
def test_a_rejection_gives_its_cause(change, cause, tmp_path):
    b = f"{PLAN}; e: 4 x + 3 y <= 22"
    result = Checker(tmp_path, PLAN, b)({**certified(tmp_path, PLAN, b), **change})
    assert (result.verdict, result.exit_code) == ("rejected", 1)
    assert cause in result.summary


@pytest.mark.parametrize(
    ("b", "made", "asked"),
    [
        ("max 3 y + 2 x; c: y + 2 x <= 10; d: 3 y + x <= 12", {"ignore_names": True}, {}),
        (f"max 6 p + 4 q; {ROWS}", {}, {"same_objective": True}),
        (f"max 3 p + 2 q; {ROWS}", {}, {"map": {"x": "q"}}),
        (f"max 3 p + 2 q; {ROWS}", {}, {"map": {"x": "2 p"}}),
        (
            "max 3 p + 2 q; c: p + 2 q <= 20; d: 3 p + q <= 24",
            {"map": {"2 x": "p", "2 y": "q"}},
            {},
        ),
    ],
    ids=["names", "values", "renaming", "units", "a forbidden map"],
)
def test_a_certificate_does_not_prove_a_stricter_statement(b, made, asked, tmp_path):
    document = certified(tmp_path, PLAN, b, **made)
    assert Checker(tmp_path, PLAN, b, **asked)(document).verdict == "rejected"


def test_definitions_cannot_hide_a_change_of_units(tmp_path):
    a, b = "max x; bounds x <= 5", "max p; bounds p <= 10"
    checker, document = Checker(tmp_path, a, b), certified(tmp_path, a, "max p; bounds p <= 5")
    document["phi"] = {"scale": "2", "offset": "0"}
    document["steps_b"] = [
        {"step": "define", "terms": [[0, "1/2"]], "constant": "0"},
        {"step": "substitute", "variable": 0, "row": 0},
        {"step": "bound", "row": 0},
    ]
    assert checker(checker.signed(document)).verdict == "rejected"


def step(name, **fields):
    return {"step": name, **fields}


def leaf(row, multiplier, slack="0"):
    return {"tree": [{"multipliers": [[row, multiplier]]}], "slack": slack, "pieces": None}


def rounded(name, row, **fields):
    return step(name, row=row, tolerance=f"1/{10**11}", **fields)


def defined(row, *terms):
    """Variable 0 gives way to a new one, which equals these terms."""
    definition = step("define", terms=terms, constant="0")
    return [definition, step("substitute", variable=0, row=row)]


LONG = "d: 0.3333333333333 y <= 1"
SHIFT = [step("rescale", variable=0, scale="1", shift=str(10**12))]
PRODUCT = [step("linearise", binary=1, other=2)]
IDLE = [step("rescale", variable=2, scale="1", shift="0")]
DOUBLED = {"phi": {"scale": "2", "offset": "0"}}
# Each entry: A, B, the number of paired variables and of paired rows, and the forged fields.
FORGERIES = {
    "a common shift makes numbers look close": (
        *(f"max {x}; {LONG}; bounds {x} <= {most}" for x, most in (("x", 5.5), ("p", 9.5))),
        (2, 1),
        {"steps_a": SHIFT, "steps_b": SHIFT},
    ),
    "a huge phi makes room for rounding": (
        *(f"min {costs}; c: x + y = 1; {LONG}" for costs in ("x + y", "0.4 x + 0 y")),
        (2, 2),
        {
            "phi": {"scale": str(10**12), "offset": str(-(10**12))},
            "proofs": [leaf(0, "-1999999999999/2", "1/2"), leaf(0, str(10**12))],
        },
    ),
    "a change of units makes two integers look close": (
        *(f"max {x}; bounds {x} <= {most}" for x, most in (("x", 10**12), ("p", 10**12 + 1))),
        (1, 0),
        {"steps_b": [step("rescale", variable=0, scale=f"{10**12}/{10**12 + 1}", shift="0")]},
    ),
    "a row is rounded after its last digit was used": (
        "max x; c: x + y <= 2.9999999999999; r: x + y <= 2; int x y",
        "max x; c: x + y <= 3; int x y",
        (2, 1),
        {"steps_a": [step("implied", row=1, trees=[leaf(0, "1")["tree"]]), rounded("round", 0)]},
    ),
    "repeats add up": (
        "max x; " + "; ".join(f"x + y <= 1.{k * 9:012}" for k in range(9, -1, -1)),
        "max x; x + y <= 1.000000000081",
        (2, 1),
        {"steps_a": [rounded("repeat", k, other=k - 1) for k in range(9, 0, -1)]},
    ),
    "a product hides a change of units": (
        "max x + 0 b + 0 y; bounds x <= 5; y <= 1; bin b",
        "max p + 0 b + 0 y; bounds p <= 10; y <= 1; bin b",
        (4, 5),
        {
            "steps_a": PRODUCT + defined(4, [0, "1"], [3, "1"]),
            "steps_b": PRODUCT + defined(4, [0, "1/2"], [3, "1"]),
            **DOUBLED,
        },
    ),
    "a spare variable hides a change of units": (
        "max x; bounds x <= 5",
        "max p + 0 u; bounds p <= 10; u free",
        (1, 0),
        {
            "steps_b": [
                *defined(0, [1, "1"], [0, "-1/2"]),
                step("merge", kept=1, gone=2),
                step("bound", row=0),
            ],
            **DOUBLED,
        },
    ),
    "a definition poses as a change of units": (
        "max x + 0 y; bounds x <= 5; y <= 1",
        "max p + 0 y; bounds p <= 10; y <= 1",
        (2, 1),
        {
            "steps_a": defined(0, [0, "1"], [1, "1"]) + IDLE,
            "steps_b": defined(0, [0, "1/2"], [1, "1"]) + IDLE,
            **DOUBLED,
        },
    ),
}


@pytest.mark.parametrize("forgery", FORGERIES)
def test_a_crafted_forgery_is_rejected(forgery, tmp_path):
    a, b, (variables, rows), fields = FORGERIES[forgery]
    paired = list(range(rows))
    alignment = {"partners": list(range(variables)), "rows_a": paired, "rows_b": paired}
    document = {**certified(tmp_path, a, a), "alignment": alignment, **fields}
    checker = Checker(tmp_path, a, b)
    assert checker(checker.signed(document)).verdict == "rejected"


def test_huge_definitions_make_no_room_for_rounding(tmp_path):
    a, b = (
        f"max x; c: x + {u} + {cost} t <= 9; {LONG}; e: {u} >= 0; bounds {u} free; 1 <= t <= 2"
        for u, cost in (("u", 3.5), ("v", 4.5))
    )
    definition = step("define", terms=[[1, "1"], [2, str(10**13)]], constant="0")
    steps = [definition, step("substitute", variable=1, row=3)]
    rows = [0, 1, 2]
    alignment = {"partners": [0, 1, 2, 3], "rows_a": rows, "rows_b": rows}
    forged = {"steps_a": steps, "steps_b": steps, "alignment": alignment}
    checker = Checker(tmp_path, a, b, on="x")
    document = {**certified(tmp_path, a, a), **forged}
    assert checker(checker.signed(document)).verdict == "rejected"


def test_a_proof_of_the_optimum_is_not_one_of_equivalence(tmp_path):
    b = f"{PLAN}; e: x >= 2"
    document = {**certified(tmp_path, PLAN, b, claim="optimum"), "claim": "equivalent"}
    assert "only the optima" in Checker(tmp_path, PLAN, b)(document).summary


@pytest.mark.parametrize("text", ["", "{", "[]", "null", "[" * 100_000], ids=len)
def test_a_file_that_is_no_certificate(text, tmp_path):
    path = tmp_path / "proof.json"
    path.write_text(text)
    assert reformal.recheck(*write(tmp_path, PLAN, PLAN), path).verdict == "rejected"


def test_a_removed_variable_cannot_lend_its_empty_bounds(tmp_path):
    a, b = "max x; c: x + s = 1; bounds x <= 4; 3 <= s <= 2", "max x; bounds x <= 4"
    checker, document = Checker(tmp_path, a, b), certified(tmp_path, b, b)
    document["steps_a"] = [
        {"step": "substitute", "variable": 1, "row": 0},
        {"step": "implied", "row": 0, "trees": [[{"multipliers": []}]] * 2},
    ]
    assert checker(checker.signed(document)).verdict == "rejected"
