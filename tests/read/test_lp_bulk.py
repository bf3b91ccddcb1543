"""Reading in bulk gives what the lexer alone gives, and takes what solvers write."""

from random import Random

import pytest

from reformal.certificate.format import fingerprint
from reformal.deadline import Deadline
from reformal.errors import InputError
from reformal.read import lp, words
from reformal.read.lp import bulk, read_lp
from reformal.read.lp.lexer import Lexer

NAMES = ["x", "y_1", "z[1,2]", "größe", "e1", "w(a,b)", "long_" * 3, "n" * 70, "free", "bin", "End"]
NUMBERS = ["0", "1", "2.5", ".5", "7.", "1e+20", "1e-3", "0.10000000000000001", "9" * 25]
SLIPS = [*"+-*[]:<>=\n\0\xa0\u2212", "->", "<->", "<=>", "inf", "nan", "1e400", "3e1", "S1::", ""]
SLIPS += ["3x", "a-b", "c:x", "Bounds:", "1.2.3", "unknown", "\nunknown\n", "-0", "<=3", "a:b:"]


def text_of(rng):
    names = rng.sample(NAMES, 6)

    def number(signs=("", "", "-", "+")):
        return rng.choice(signs) + rng.choice(NUMBERS[:5] if rng.random() < 0.8 else NUMBERS)

    def term(name):
        return rng.choice(
            [f"+ {name}", f"- {name}", f"- {number()} {name}", f"{number('+-')} {name}"]
        )

    def total(chosen):
        return rng.choice([" ", "\n "]).join(map(term, chosen)).removeprefix("+ ")

    lines = [rng.choice(["", "\\ File written by HiGHS"]), "max", f" obj: {total(names[:4])}", "st"]
    for row in range(rng.randint(1, 6)):
        label, sense = rng.choice([f"c{row}:", ""]), rng.choice(["<=", ">=", "=", "=<", ">"])
        lines.append(f" {label} {total(rng.choices(names[:5], k=3))} {sense} {number()}")
    lines.append("bounds")
    for name in rng.sample(names, 6)[: rng.randint(0, 6)] + names[: rng.randint(0, 1)]:
        forms = ["{x} <= {n}", "{x} >= {n}", "{x} = {n}", "{n} <= {x}", "{n} >= {x}", "{x} Free"]
        forms += ["-inf <= {x} <= {n}", "{n} <= {x} <= +Infinity", "0 <= {x} <= 1"]
        lines.append(" " + rng.choice(forms).format(x=name, n=number()))
    for section in rng.choices(["generals", "binaries", "binaries", "semis"], k=2):
        lines += [section, *(f" {name}" for name in rng.sample(names, 3))]
    parts = " \n".join([*lines, "end"]).split(" ")
    for _ in range(rng.choice([0, 0, 1, 2])):
        place = rng.randrange(len(parts))
        parts[place : place + rng.randint(0, 1)] = [rng.choice(SLIPS + parts[place - 2 : place])]
    return " ".join(parts)


def reading(text):
    try:
        model = read_lp(text, "m.lp", Deadline())
    except InputError as error:
        return str(error)
    lines = model.rows.lines.tolist(), model.variables.lines.tolist(), model.objective.line
    return fingerprint(model), lines, model.notes


@pytest.mark.parametrize(("block", "many"), [(40, 0), (1000, 0), (1000, 1000)])
def test_both_ways_agree(block, many, monkeypatch):
    texts = [text_of(Random(block + many + seed)) for seed in range(250)]
    expected = list(map(reading, texts))
    assert 50 < sum(isinstance(one, str) for one in expected) < 200
    monkeypatch.setattr(lp, "SHORTEST_IN_BULK", 0)
    monkeypatch.setattr(bulk, "BLOCK", block)
    monkeypatch.setattr(words, "MANY", many)
    for text, one in zip(texts, expected, strict=True):
        assert reading(text) == one, text


def test_the_lexer_sees_little_of_a_plain_file(monkeypatch):
    count, seen, analyse = 3000, [], Lexer.__missing__
    monkeypatch.setattr(Lexer, "__missing__", lambda *args: seen.append(1) or analyse(*args))
    lines = ["min", *(f" + {i}.5 x{i}" for i in range(count)), "st"]
    lines += [f" c{i}: x{i} - {i}.25 x{i - 1} >= -{i}" for i in range(1, count)]
    lines += ["bounds", *(f" -inf <= x{i} <= {i}" for i in range(count))]
    lines += ["general", *(f" x{i}" for i in range(count)), "end"]
    model = read_lp("\n".join(lines), "m.lp", Deadline())
    assert len(seen) < 20
    assert model.objective.costs.floats.tolist() == [i + 0.5 for i in range(count)]
    assert model.rows.matrix.values.floats[::2].tolist() == [-i - 0.25 for i in range(1, count)]
    assert model.variables.upper.floats.tolist() == list(range(count))
    assert model.variables.integer.all()
