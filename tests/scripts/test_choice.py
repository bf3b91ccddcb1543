"""Which model a script means."""

from __future__ import annotations

import json
import textwrap

import pytest

from reformal.errors import InputError
from reformal.read.scripts import read_script

pytest.importorskip("pulp")
pytestmark = pytest.mark.usefixtures("helper")


@pytest.fixture
def helper(write):
    write(
        """
        import pulp
        SOLVER = pulp.HiGHS(msg=False)
        def make(limit):
            m = pulp.LpProblem("p", pulp.LpMaximize)
            x = m.add_variable("x", 0)
            m += x
            m += x <= limit
            return m
        """,
        "helper.py",
    )


@pytest.fixture
def load(write):
    def load(code: str, choice: str = "", **options):
        code = "import pulp; from helper import SOLVER, make\n" + textwrap.dedent(code).lstrip("\n")
        return read_script(write(code) + choice, **options)

    return load


def limits(model) -> list[float]:
    return model.rows.upper.floats.tolist()


@pytest.mark.parametrize(
    "code",
    [
        "try:\n make(4).solve()\nexcept:\n make(5)\nfinally:\n raise SystemExit",
        "def main():\n m = make(4)\n m.solve()\n m.result\nif __name__ == '__main__':\n main()",
        "class A:\n def solve(self):\n  make(4).solve()\n  return 1\nprint(A().solve())",
        "m = make(4)\nif m:\n m.solve()\nelse:\n make(5).solve()",
        "m = make(4)\nm.solve()\nif m.status != 1:\n print('again')\n m.solve(pulp.GLPK_CMD())",
        "m = make(4)\ntry:\n m.solve(pulp.GUROBI())\nexcept Exception:\n m.solve()",
        "m = make(4)\nfor s in [None, SOLVER]:\n m.solve(s)\n if m.status: break",
        "for k in [4, 5]:\n make(k).solve()\n break",
        "import numpy as np\nmake(4).solve()\nnp.linalg.solve(1, 2)",
        "make(4).solve()\ndef unused():\n make(5).solve()",
        "import sys\ndef main():\n m = make(4)\nsys.exit(main())",
        "try:\n import absent\nexcept ImportError:\n pass\nm = make(4)",
        "m = make(4)\ntry:\n a = {}[1]\nexcept KeyError:\n a = 0",
        "def build(limit=4):\n return make(limit)",
    ],
)
def test_one_model(code, load):
    assert limits(load(code)) == [4]


@pytest.mark.parametrize(
    "code",
    [
        "a = make(4)\na.solve()\nprint(a.objective.value() + 1)\nmake(5).solve()",
        "for k in [4, 5]:\n make(k).solve()",
        "for k in [4, 5]: make(k).solve()",
        "for m in make(4), make(5):\n m.solve()",
        "[make(k).solve() for k in [4, 5]]",
        "def go(k):\n return make(k).solve()\ngo(4)\ngo(5)",
        "def go(k):\n return make(k).solve()\nlist(map(go, [4, 5]))",
        "def go(k):\n return make(k).solve()\nprint(go(4),\n go(5))",
        "def go(k):\n make(k).solve()\n if k < 5:\n  go(k + 1)\ngo(4)",
        "go = lambda k: make(k).solve()\ngo(4)\ngo(5)",
        "class A:\n def __init__(self, k):\n  make(k).solve()\nA(4)\nA(5)",
        "m = make(4)\nwhile True:\n m.solve()\n if m.status: break\n m += m.objective <= 3",
        "m = make(4)\nwhile m.solve():\n m += m.objective <= 3",
        "m = make(4)\nm.solve()\nm.sense = 1\nm.solve()",
        "m = make(4)\nm.solve()\nm = make(5)\nm.solve()",
        "m = make(4)\nm.solve()\nm.variables()[0].bounds(0, 1)\nm.solve()",
        "m = make(4)\ngo = m.solve\ngo()\nm.sense = 1\ngo()",
        "from concurrent.futures import ThreadPoolExecutor as T\n"
        "list(T(1).map(lambda k: make(k).solve(), [4, 5]))",
    ],
)
def test_several_solves_need_a_choice(code, load):
    with pytest.raises(InputError, match=r"several models.*model\.py:1"):
        load(code)
    assert limits(load(code, ":1")) == [4]


def test_a_later_model_gets_the_true_results_of_earlier_ones(load):
    code = """
        first = make(4)
        first.solve(SOLVER)
        second = make(first.objective.value() + 1)
        second.solve(SOLVER)
        """
    with pytest.raises(InputError, match=r"line 3: .* at line 5; .*model\.py:first"):
        load(code)
    assert limits(load(code, ":first")) == [4]
    assert limits(load(code, ":2")) == [5]
    model = load(code, ":second")
    assert limits(model) == [5]
    assert "the solve at line 3 was run to reach the chosen model" in model.notes
    with pytest.raises(InputError, match="no solve 3: the script has 2"):
        load(code, ":3")


def test_an_earlier_solve_does_not_need_its_own_solver(load):
    code = "a = make(4)\na.solve(pulp.GLPK_CMD(path='absent'))\nb = make(a.objective.value() + 1)"
    assert limits(load(code, ":b")) == [5]


def test_a_name_that_is_solved_twice_needs_its_turn(load):
    code = "m = make(4)\nm.solve(SOLVER)\nm += m.objective <= 3\nm.solve(SOLVER)"
    with pytest.raises(InputError, match=r"model\.py:m:1"):
        load(code, ":m")
    assert limits(load(code, ":m:2")) == [4, 3]


def test_unsolved_models_are_chosen_by_name(load):
    code = "a, b = make(4), make(5)"
    with pytest.raises(InputError, match=r"several models \(`a`, `b`\)"):
        load(code)
    assert limits(load(code, ":b")) == [5]
    with pytest.raises(InputError, match=r"named `c` \(it has: a, b\)"):
        load(code, ":c")


@pytest.mark.parametrize(
    "ending", ["", "build(1, 1).solve()", "if __name__ == '__main__':\n    raise SystemExit"]
)
def test_data_goes_to_the_chosen_function(ending, load, write):
    code = f"def build(size, extra=0.5):\n    return make(size + extra)\n{ending}"
    assert limits(load(code, ":build", data={"size": 2})) == [2.5]
    model = load(code, ":build", data=write(json.dumps({"size": 2, "extr": 1}), "data.json"))
    assert limits(model) == [2.5]
    assert "`build` does not take these keys of the data: extr" in model.notes
    with pytest.raises(InputError, match="line 2: `build` needs size"):
        load(code, ":build")


def test_other_shapes_of_function(load):
    data = {"size": 2}
    for code in [
        "def build(data): return 1, make(data['size'])",
        "def build(**keys): make(keys['size']).solve()",
        "class build:\n def __init__(self, size): self.model = make(size)",
    ]:
        assert limits(load(code, ":build", data=data)) == [2]
    assert limits(load("", ":make", data={"limit": 2})) == [2]


def test_a_function_is_not_applied_twice_to_a_global_model(load):
    code = "m = make(4)\ndef cut(k=3):\n m.addConstraint(m.objective <= k)\n m.solve()\ncut(2)"
    with pytest.raises(InputError, match="already called it"):
        load(code, ":cut")


def test_unused_data_is_noted(load):
    model = load("m = make(4)", data={"size": 2})
    assert limits(model) == [4]
    assert any(note.startswith("--data was not used") for note in model.notes)


@pytest.mark.parametrize(
    ("data", "cause"),
    [("[1]", "must be a JSON object"), ("{\n'a'}", "line 2: the data is not JSON")],
)
def test_bad_data(data, cause, load, write):
    with pytest.raises(InputError, match=cause):
        load("m = make(4)", data=write(data, "data.json"))
    with pytest.raises(InputError, match="a key is not a string"):
        load("m = make(4)", data={"cost": {1: 2}})


@pytest.mark.parametrize("handler", ["except:", "except Exception:", "except KeyError:"])
def test_a_half_built_model_is_not_taken(handler, load):
    code = f"try:\n m = make(4)\n m += m.objective <= {{}}['a']\n m.solve()\n{handler}\n pass"
    with pytest.raises(InputError, match=r"line 4: KeyError: 'a' \(the script caught this"):
        load(code)


def test_a_return_in_finally_may_leave_a_model_half_built(load):
    code = "def build():\n m = make(4)\n try:\n  m += {}\n finally:\n  return m\nm = build()"
    with pytest.raises(InputError, match=r"line 5: NameError.*caught this"):
        load(code.format("y <= 1"))
    assert len(load(code.format("m.objective <= 1")).rows.names) == 2


def test_a_fallback_before_the_solve_is_noted(load):
    model = load(
        "try:\n k = int(open('size.txt').read())\nexcept OSError:\n k = 4\nmake(k).solve()"
    )
    assert any("error at line 3: FileNotFoundError" in note for note in model.notes)


def test_a_suppressed_error_may_leave_a_model_half_built(load):
    code = "from contextlib import suppress\nm = make(4)\nwith suppress(Exception):\n m += y <= 1"
    with pytest.raises(InputError, match=r"line 5: NameError.*caught this"):
        load(code)


@pytest.mark.parametrize(("seeding", "noted"), [("", True), ("random.seed(1)", False)])
def test_random_data_without_a_seed_is_noted(seeding, noted, load):
    model = load(f"import random\n{seeding}\nm = make(random.randint(1, 9))")
    assert any("without a seed" in note for note in model.notes) == noted
