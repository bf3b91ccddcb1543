from __future__ import annotations

import pytest

from reformal.errors import InputError
from reformal.read.scripts import read_script

START = "import highspy\nh = highspy.Highs()\nx = h.addVariable(name='x')\n"


def block(code: str, language: str = "python") -> str:
    return f"Some words.\n```{language}\n{code}\n```\n"


def whole(limit: object) -> str:
    return f"{START}h.addConstr(x <= {limit})\nh.run()"


@pytest.mark.parametrize(
    "answer",
    [
        block(whole(4)),
        block(whole(4), ""),
        block(whole(4)).replace("```", "~~~~").replace("\n", "\r\n"),
        block(whole(4)).removesuffix("```\n"),
        "1. Step\n" + "".join(f"   {line}\n" for line in block(whole(4)).split("\n")),
        "".join(f"> {line}\n" for line in block(whole(4)).split("\n")),
        block("pip install highspy", "bash") + block(whole(4)) + block("Optimal value: 4", ""),
        block("x + y <= 9", "") + block("!pip install highspy\n" + whole(4)),
        block("k = 2") + block(START) + block("h.addConstr(x <= 4 + 0 * k)") + block("h.run()"),
        block("h.addConstr(x <= 9)") + block("for each x ...") + block(whole(4)),
        block(START) + block("h.addConstr(x <= 9)") + block(whole(4)),
        block(whole("4.0")) + block(whole("4.00") + "  # again"),
    ],
)
def test_the_code_keeps_its_lines(answer, write):
    model = read_script(write(answer, "answer.md"))
    assert model.rows.upper.floats.tolist() == [4]
    assert "h.addConstr(x <= 4" in answer.split("\n")[model.rows.lines.item() - 1]


def test_two_programs_need_a_choice(write):
    path = write(block(whole(4)) + block(whole(5)), "answer.md")
    with pytest.raises(InputError, match="several models, in programs from lines 3, 11"):
        read_script(path)
    assert read_script(f"{path}:2").rows.upper.floats.tolist() == [5]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("Only words.", "no block of Python code"),
        (block(whole("unknown")), "line 6: NameError"),
        (block(START) + block("h.addConstr(x <=)") + block("h.run()"), "line 10: SyntaxError"),
        (block(whole(4)) + block(whole("(")), "line 14: SyntaxError"),
        (
            block(START) + block("h.addConstr(", "") + block("import highspy\nh.run()"),
            "line 10: Syn",
        ),
        (f"```python\n{START}", "line 2: the code block is cut off"),
        (block(whole(4)) + block("h.addConstr(x <= 3)\nh.run()"), "solves several models"),
    ],
)
def test_a_doubtful_answer_is_refused(answer, cause, write):
    with pytest.raises(InputError, match=cause):
        read_script(write(answer, "answer.md"))


def test_a_sum_may_be_as_long_as_python_allows(write):
    total = " + ".join(["x"] * 2500)
    answer = block(f"{START}h.addConstr({total} <= 1)\nh.run()")
    assert read_script(write(answer, "answer.md")).rows.matrix.values.floats.tolist() == [2500]


def test_too_many_blocks_are_refused(write):
    with pytest.raises(InputError, match="more than 1,000 blocks"):
        read_script(write(block("x = 1") * 1001, "answer.md"))
