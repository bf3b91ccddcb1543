"""An LLM's maps, against a scripted server."""

import json

import pytest
from llm.server import CACHED, HANG, INPUT, OUTPUT, Call, Failure, serving

import reformal
from reformal.flare import NoReply, opinion

# B is A in the coordinates u = x + 2 y + z, v = x - y and w = y + 3 z, which no search tries.
A = """max
 o: 2 x + 2 y + 4 z
st
 a: x + 2 y + z <= 8
 b: x - y <= 2
 c: y + 3 z <= 5
 d: 2 x + y + z >= -7
 e: x + 3 y + 4 z >= -9
bounds
 x free
 y free
 z free
end
"""
B = """max
 o: u + v + w
st
 d: u + v >= -7
 e: u + w >= -9
bounds
 -inf <= u <= 8
 -inf <= v <= 2
 -inf <= w <= 5
end
"""
RIGHT = {"x + 2 y + z": "u", "x - y": "v", "y + 3 z": "w"}
WRONG = {"x + 2 y + z": "v", "x - y": "u", "y + 3 z": "w"}
KEY = "sk-not-a-real-key-123"


def answer(variables, parameters=()):
    return {
        "variables": [{"in_a": a, "in_b": b} for a, b in variables.items()],
        "parameters": [{"name": k, "expression": v} for k, v in dict(parameters).items()],
    }


def said(*maps):
    return json.dumps(answer(*maps))


def written(folder, a, b, suffix=".lp"):
    paths = folder / f"a{suffix}", folder / f"b{suffix}"
    for path, text in zip(paths, (a, b), strict=True):
        path.write_text(text)
    return paths


@pytest.fixture
def pair(tmp_path):
    return written(tmp_path, A, B)


def check(pair, server, **options):
    return reformal.check(*pair, llm=f"small@{server.url}/v1", **options)


def test_a_wrong_map_goes_back_with_its_counterexample_and_the_right_one_is_proved(pair, tmp_path):
    assert reformal.check(*pair).verdict == "unknown"
    certificate, saved = tmp_path / "proof.json", tmp_path / "map.json"
    with serving(said(WRONG), said(RIGHT)) as server:
        result = check(pair, server, certificate=certificate, save_map=saved)
    assert result.verdict == "proved" and "an LLM proposed the map" in result.changes
    first, second = server.requests
    assert first["temperature"] == 0 and first["response_format"]["type"] == "json_schema"
    assert "feasible_in" in second["messages"][-1]["content"]
    assert result.usage == {
        "input_tokens": 2 * INPUT,
        "cached_input_tokens": 2 * CACHED,
        "output_tokens": 2 * OUTPUT,
        "cost_usd": None,
    }
    assert reformal.recheck(*pair, certificate).verdict == "proved"
    assert reformal.check(*pair, map=saved).verdict == "proved"


def test_replies_are_cached(pair):
    with serving(said(WRONG), said(RIGHT)) as server:
        check(pair, server)
        again = check(pair, server)
    assert again.verdict == "proved" and len(server.requests) == 2
    assert again.usage["input_tokens"] == 0 and again.usage["cost_usd"] == 0


def test_wrong_maps_never_refute_and_the_rounds_are_bounded(pair):
    maps = WRONG, {"x": "u", "y": "v", "z": "w"}, {"nothing": "u"}, RIGHT
    with serving(*map(said, maps)) as server:
        result = check(pair, server)
    assert (result.verdict, result.counterexample, len(server.requests)) == ("unknown", None, 3)


@pytest.mark.parametrize(
    ("a", "b", "proposed"),
    [
        # Both the variables and the objective's values change.
        (A, B.replace("o: u + v + w", "o: 3 u + 3 v + 3 w"), RIGHT),
        # Only the objectives are compared.
        (A, B, {"2 x + 2 y + 4 z": "u + v + w"}),
        # B only hard-codes the values of A's objective.
        ("min\n 2 x + 3 z\nst\n x + z >= 3\nend", "min\n y\nst\n y >= 6\nend", {"2 x + 3 z": "y"}),
        # A shared name gets another meaning.
        (A, B.replace(" w", " z"), {"x + 2 y + z": "u", "x - y": "v", "y + 3 z": "z"}),
    ],
)
def test_the_rules_for_found_maps_apply(tmp_path, a, b, proposed):
    pair = written(tmp_path, a, b)
    assert reformal.check(*pair, map=proposed)
    with serving(said(proposed)) as server:
        assert check(pair, server).verdict == reformal.check(*pair).verdict != "proved"


STEMS = "min\n {} + 2 {}\nst\n x1 + y1 >= 1\nend"


@pytest.mark.parametrize(
    ("a", "b", "lax"),
    [
        (A, B, {"2 x + 2 y + 4 z": "u + v + w"}),
        (STEMS.format("x1", "y1"), STEMS.format("y1", "x1"), {"x1": "y1", "y1": "x1"}),
    ],
)
def test_a_certificate_cannot_smuggle_in_a_forbidden_map(tmp_path, a, b, lax):
    pair, certificate = written(tmp_path, a, b), tmp_path / "proof.json"
    assert reformal.check(*pair, map=lax, certificate=certificate)
    document = json.loads(certificate.read_text())
    certificate.write_text(
        json.dumps(document | {"proposed": {"variables": lax, "parameters": {}}})
    )
    assert reformal.recheck(*pair, certificate).verdict == "rejected"


def test_nothing_is_sent_for_a_pair_that_the_search_settles(tmp_path):
    with serving(said(RIGHT)) as server:
        assert check(written(tmp_path, A, A), server).verdict == "proved"
        assert check(written(tmp_path, A, A.replace("8", "9")), server).verdict == "refuted"
    assert not server.requests


def test_malformed_output_is_retried_and_paid_for(pair):
    with serving("I think x is u.", said(RIGHT)) as server:
        result = check(pair, server)
    assert result.verdict == "proved" and result.usage["input_tokens"] == 2 * INPUT
    with serving('{"variables": 7}') as server:
        result = check(pair, server, ignore_names=True)
    assert result.verdict == "unknown" and "no usable reply" in result.notes[0]


def test_rate_limits(pair):
    with serving(Failure(429, "slow down"), said(RIGHT)) as server:
        assert check(pair, server).verdict == "proved"
    with serving(Failure(429, "slow down")) as server:
        result = check(pair, server, ignore_names=True)
    assert result.verdict == "unknown" and "429" in result.notes[0]


def test_a_server_that_hangs_meets_the_deadline(pair):
    with serving(HANG) as server:
        result = check(pair, server, timeout=2)
    assert result.verdict == "unknown" and "time ran out" in result.notes[0]


def test_keys_reach_only_their_server(pair, tmp_path, monkeypatch):
    monkeypatch.setenv("REFORMAL_LLM_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-another-server")
    with serving(said({KEY: "u"}), Failure(401, f"{KEY} is not valid")) as server:
        result = check(pair, server)
    assert KEY in server.headers[0] and "sk-for-another" not in server.headers[0]
    cached = [path.read_text() for path in (tmp_path / "cache" / "llm").iterdir()]
    assert cached and "401" in result.notes[0] and KEY not in repr((result, cached))


@pytest.mark.parametrize(
    ("name", "variable", "path"),
    [("anthropic:claude-sonnet-4-5", "ANTHROPIC", ""), ("openai:gpt-4o", "OPENAI", "/v1")],
)
def test_providers_are_priced_and_the_cost_is_limited(pair, monkeypatch, name, variable, path):
    script = (Call("final_result", answer(one)) for one in (WRONG, RIGHT))
    with serving(*script) as server:
        monkeypatch.setenv(f"{variable}_API_KEY", KEY)
        monkeypatch.setenv(f"{variable}_BASE_URL", server.url + path)
        limited = reformal.check(*pair, llm=name, max_cost=1e-6)
        assert "limit on cost" in limited.notes[0] and len(server.requests) == 1
        result = reformal.check(*pair, llm=name)
    assert result.verdict == "proved" and 0 < result.usage["cost_usd"] < 0.01


@pytest.mark.parametrize(
    "options",
    [
        {"llm": "gpt"},
        {"llm": "m@http://me:secret@127.0.0.1/v1"},
        {"llm": "openai:gpt-4o", "max_cost": -1},
        {"agent": "nobody"},
        {"agent": "codex", "agent_runner": "nowhere"},
    ],
)
def test_bad_options_are_errors(pair, options):
    result = reformal.check(*pair, **options)
    assert result.verdict == "error" and "secret" not in result.message


def test_a_missing_key_is_a_note(pair):
    result = reformal.check(*pair, llm="anthropic:claude-sonnet-4-5")
    assert result.verdict == "unknown" and "ANTHROPIC_API_KEY" in result.notes[0]


NONLINEAR = """
import pyomo.environ as pyo
m = pyo.ConcreteModel()
m.{0} = pyo.Var(bounds={2})
m.{1} = pyo.Var(bounds={2})
"""


def test_a_nonlinear_map(tmp_path):
    pytest.importorskip("pyomo")
    a = NONLINEAR.format("x", "y", (None, None))
    a += "m.c = pyo.Constraint(expr=m.x >= 0)\nm.o = pyo.Objective(expr=m.y**4 + m.x)"
    b = NONLINEAR.format("u", "v", (None, None))
    b += "m.c = pyo.Constraint(expr=m.u + pyo.sin(m.v) * m.v >= 0)\n"
    b += "m.o = pyo.Objective(expr=m.v**4 + m.u + pyo.sin(m.v) * m.v)"
    pair, certificate = written(tmp_path, a, b, ".py"), tmp_path / "proof.json"
    with serving(said({"x": "u + sin(v) * v", "y": "v"})) as server:
        result = check(pair, server, certificate=certificate)
    assert result.verdict == "proved" and server.requests
    assert reformal.recheck(*pair, certificate).verdict == "proved"


PACKING = """
import gurobipy as gp

def build({arguments}):
    m = gp.Model()
    {x} = m.addVars(len(weights), ub=1, name="{x}")
    m.addConstr(gp.quicksum(w * {x}[i] for i, w in enumerate(weights)) <= {limit})
    m.setObjective({x}.sum(), gp.GRB.MAXIMIZE)
    return m
"""


def packing(folder, arguments, limit, x="x"):
    pytest.importorskip("gurobipy")
    a = PACKING.format(arguments="weights, capacity", limit="2 * capacity", x="x")
    return written(folder, a, PACKING.format(arguments=arguments, limit=limit, x=x), ".py")


def test_a_parameter_map_is_proposed_and_rechecked_offline(tmp_path):
    pair = packing(tmp_path, "weights, front, back, spare", "front + back - spare", "y")
    certificate, options = tmp_path / "proof.json", {"scope": "all-data", "max_size": 2}
    wrong, right = ({"front": "capacity", "back": "capacity", "spare": s} for s in "10")
    with serving(said({}, wrong), said({"x[i]": "y[i]"}, right)) as server:
        result = check(pair, server, certificate=certificate, **options)
    assert result.verdict == "proved" and len(server.requests) == 2
    assert "as the LLM proposed" in result.changes[0]
    again = reformal.recheck(*pair, certificate, **options)
    assert again.verdict == "proved" and again.parameter_map == result.parameter_map


def test_the_rules_apply_to_families(tmp_path):
    from reformal.deadline import Deadline
    from reformal.maps.llm.proposal import Proposal
    from reformal.pipeline.assisted.rules import admitted
    from reformal.pipeline.options import Options

    def admit(pair, variables, parameters=()):
        proposal = Proposal(variables, dict(parameters))
        return admitted(*pair, proposal, Options(scope="all-data"), Deadline(60))

    pair = packing(tmp_path, "weights, room", "2 * room - 2")
    with pytest.raises(reformal.InputError, match="shared names"):
        admit(pair, {"x[i]": "1 - x[i]"})
    for arguments in ("weights, room", "weights, room=5"):
        with pytest.raises(reformal.InputError, match="a different one of A's"):
            admit(packing(tmp_path, arguments, "2 * room - 2"), {}, {"room": "capacity + 1"})
    pair = packing(tmp_path, "weights, capacity", "2 * capacity", "y")
    assert admit(pair, {}, {"capacity": "capacity + 1"}).parameter_map is None
    assert admit(pair, {"x[i]": "3 * y[i]"}).same_objective
    assert not admit(pair, {"x[i]": "y[i]"}).same_objective


def test_an_opinion_is_no_verdict():
    with serving('{"reasoning": "They look alike.", "is_reformulation": true}') as server:
        found = opinion("min x", "min y", llm=f"small@{server.url}/v1")
    assert (found.label, found.thinks_reformulation) == ("opinion", True)
    with pytest.raises(TypeError, match="not a verdict"):
        bool(found)
    with serving(Failure(400, "no")) as server, pytest.raises(NoReply):
        opinion("min x", "max y", llm=f"small@{server.url}/v1")
