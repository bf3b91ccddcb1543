"""The LP reader on texts as people type them."""

import random
from fractions import Fraction
from types import SimpleNamespace

import pytest

from reformal.deadline import Deadline, OutOfTime
from reformal.errors import InputError
from reformal.read import lp, words
from reformal.read.lp import read_lp

BASE = "Minimize| obj: x + 2 y|Subject To| c1: x + 3 y >= 4|"
GUROBI = "\\ LP format - for model browsing.|"


@pytest.fixture(autouse=True, params=["as usual", "in bulk"])
def sizes(request, monkeypatch):
    """What large files meet must give the same readings and the same refusals."""
    if request.param == "in bulk":
        monkeypatch.setattr(lp, "SHORTEST_IN_BULK", 0)
        monkeypatch.setattr(words, "MANY", 0)


def model_of(text):
    return read_lp(text.replace("@", BASE).replace("|", "\n"), "m.lp", Deadline())


def read(text):
    """A model's parts as plain values. In the text, | ends a line and @ is the base model."""
    model = model_of(text)
    variables, rows, matrix = model.variables, model.rows, model.rows.matrix
    names = variables.names
    columns = names + [f"{names[a]}*{names[b]}" for a, b in model.products]
    terms = [{} for _ in rows.names]
    for row, column, value in zip(matrix.rows, matrix.columns, matrix.values.values(), strict=True):
        terms[row][columns[column]] = value
    bounds = zip(variables.lower.limits(), variables.upper.limits(), strict=True)
    return SimpleNamespace(
        maximize=model.objective.maximize,
        costs={n: c for n, c in zip(columns, model.objective.costs.values(), strict=True) if c},
        constant=model.objective.constant,
        rows=list(zip(rows.lower.limits(), terms, rows.upper.limits(), strict=True)),
        bounds=dict(zip(names, bounds, strict=True)),
        integer={n for n, flag in zip(names, variables.integer, strict=True) if flag},
        semi={n for n, flag in zip(names, variables.semi, strict=True) if flag},
        guards={row: (names[g.variable], g.value) for row, g in rows.guards.items()},
        sos=[(s.name, s.width, [names[m] for m in s.members]) for s in model.sos],
    )


def test_base_model():
    model = read("@End")
    assert (model.maximize, model.costs, model.constant) == (False, {"x": 1, "y": 2}, 0)
    assert model.rows == [(4, {"x": 1, "y": 3}, None)]
    assert model.bounds == {"x": (0, None), "y": (0, None)}
    assert not model_of("@End").notes


@pytest.mark.parametrize(
    "text",
    [
        "MIN x + 2 y|ST x + 3 y >= 4|END",
        "minimise: x+2y|such that|c1:x+3y>=4|end",
        "Minimum|obj :x +2 y|s.t. c1 : x + 3*y => 4|End",
        "min|x + 2 * y|Subject To:|x|+|3|y|>|4|End",
        "  Minimize|\tx + y + y|  subject   to|\t4 <= x + 3 y|  Bounds|  General|  End||",
        "min|x + 0.5 y + 1.5 y|st|x >= 4 - 3 y|end",
        "min|x - -2 y|st|x + 3 y + 1 >= 5|end",
        "min|x + 2e0 y|st|x + .3E+1y >= 40e-1|end",
        "\\ a|min \\ b|x + 2 y|\\* c *\\|st|\\* d| end| e *\\|x + 3 y >= 4 \\ <= 9|end|\\ f",
        "```lp|@End|```|",
        "min|x\xa0+\xa02\xa0y|subject\xa0to|c1\xa0: x \u2212 -3 y \u2265 4|end",
        "min\r|x + 2 y\r|st\r|x + 3 y >= 4\r|end\r|",
        "min|x + 2 y|st|Lazy Constraints 2|x + 3 y >= 4|User Cuts|end",
    ],
)
def test_spellings_of_the_base_model(text):
    assert read(text) == read("@End")


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("a: x <= 1 b: y = 2", [(None, {"x": 1}, 1), (2, {"y": 1}, 2)]),
        ("x >= 1|- y >= -3", [(1, {"x": 1}, None), (-3, {"y": -1}, None)]),
        ("x >= 1|y =< 3", [(1, {"x": 1}, None), (None, {"y": 1}, 3)]),
        ("x<-3", [(None, {"x": 1}, -3)]),
        ("a: x >= y|+ 2", [(2, {"x": 1, "y": -1}, None)]),
        ("-2 <= x - y + 1 <= 3", [(-3, {"x": 1, "y": -1}, 2)]),
        ("a: 1e3 >= x|+ y >= -inf", [(None, {"x": 1, "y": 1}, 1000)]),
        ("a: >= 1|b: 0 x == 0", [(1, {}, None), (0, {}, 0)]),
        ("0.1 x + 0.2 x + 0.1 <= 0.3", [(None, {"x": Fraction("0.3")}, Fraction("0.2"))]),
        ("- 1.00000000000000000001 x <= 1e20", [(None, {"x": -1 - Fraction(1, 10**20)}, None)]),
        ("1e-14 x = 9007199254740993", [(2**53 + 1, {"x": Fraction(1, 10**14)}, 2**53 + 1)]),
        ("x <= 1.8e308", [(None, {"x": 1}, None)]),
        ("x - [ x ^ 2 - 2 x * y + y*x ] <= 1", [(None, {"x": 1, "x*x": -1, "x*y": 1}, 1)]),
        ("[x^2] <= [3y^2]", [(None, {"x*x": 1, "y*y": -3}, 0)]),
        ("bin: x + y <= 1|end: x <= 2", [(None, {"x": 1, "y": 1}, 1), (None, {"x": 1}, 2)]),
    ],
)
def test_rows(text, rows):
    assert read(f"min|x + y|st|{text}|end").rows == rows


def test_objectives():
    assert read("max|obj:|st|x <= 1|end").costs == {}
    model = read("Maximise|3 + x - [ 3 x ^2 - 0.1 x * y ]/2 + 4.5|End")
    assert (model.maximize, model.constant) == (True, 7.5)
    assert model.costs == {"x": 1, "x*x": -1.5, "x*y": Fraction(1, 20)}


@pytest.mark.parametrize(
    ("text", "bounds"),
    [
        ("y free", (None, None)),
        ("y FREE|y <= 5", (None, 5)),
        ("-Infinity <= y <= +inf", (None, None)),
        ("- inf <= y", (None, None)),
        ("-1e30 <= y <= 1e20", (None, None)),
        ("5 >= y >= -1", (-1, 5)),
        ("3 >= y", (0, 3)),
        ("y = - 2", (-2, -2)),
        ("y<=5|y<=9", (0, 9)),
        ("y <= -5", (0, -5)),
        ("0.5 <= y <= 2.5|General y", (0.5, 2.5)),
        ("-3 <= y <= 5|Binary|y", (0, 1)),
        ("y free|Binary: y", (0, 1)),
        ("y = 1|Binaries|y", (1, 1)),
        ("y <= 1.00000000000000000001|bin|y", (0, 1)),
        ("Binary|y|Bounds|y = 0", (0, 0)),
    ],
)
def test_bounds(text, bounds):
    assert read(f"@Bounds|{text}|End").bounds["y"] == bounds


def test_types_sets_and_indicators():
    model = read(
        "@ c2: b = 0 -> x - y <= 2| s0: S1:: x:1 y:2| c3: 2 x <= 7|Bounds| 2 <= y <= 5|"
        "Binary| b|Integers| y|Semi-Continuous| x y|"
        "SOS| s1: S2 :: y:2 b:-1| x: 3| s2: S1:: x:1| S1::|b:1|End"
    )
    assert (model.integer, model.semi, model.guards) == ({"b", "y"}, {"x", "y"}, {1: ("b", 0)})
    assert model.rows[1:] == [(None, {"x": 1, "y": -1}, 2), (None, {"x": 2}, 7)]
    assert model.sos == [
        ("s0", 1, ["x", "y"]),
        ("s1", 2, ["b", "y", "x"]),
        ("s2", 1, ["x"]),
        ("", 1, ["b"]),
    ]


@pytest.mark.parametrize(
    "name",
    [
        *("y[1,2]", "y[-1]", "y(-1,-2)", "y[a:b]", "y_('a',_1)", "x#1", "a.b", "größe", "e1", "E"),
        *("inflow", "nancy", "end", "End", "max", "min", "bin", "gen", "free", "st", "bounds"),
        *("binary", "semi", "sos", "s1", "cones", "subject"),
    ],
)
@pytest.mark.parametrize("bound", ["{} free", "-inf <= {}"])
def test_names(name, bound):
    model = read(
        f"Minimize| {name} + x|Subject To| {name} >= 1| c: x + 3| {name} <= 4|"
        f"Bounds| {bound.format(name)}|General| {name}| x|End"
    )
    assert model.costs == {name: 1, "x": 1}
    assert model.rows == [(1, {name: 1}, None), (None, {"x": 1, name: 3}, 4)]
    assert (model.bounds[name], model.integer) == ((None, None), {name, "x"})


def test_a_solver_parts_names_by_spaces_only():
    text = "min| New-York + 2nd + [ 2 a/b^2 ] / 2|st| a<=b: New-York >= 1|end"
    assert read(GUROBI + text).costs == {"New-York": 1, "2nd": 1, "a/b*a/b": 1}
    assert read("min|New-York + 2nd|end").costs == {"New": 1, "York": -1, "nd": 2}


def test_order_and_lines():
    model = model_of("\\ a|min||0 z + y|st|a: y|+ x >= 1||x <= 2|bounds|w <= 1|y <= 1|gen|y|end")
    assert model.variables.names == ["z", "y", "x", "w"]
    assert model.variables.lines.tolist() == [0, 14, 0, 11]
    assert (model.rows.names, model.rows.lines.tolist()) == (["a", ""], [6, 9])
    assert model.objective.line == 4


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("@x <= 1e20|y <= 1e30|End", "1e20"),
        ("@Bounds|y <= -5|x <= -1|End", "negative upper bound"),
        ("@Bounds|y <= 5|y <= 6|End", "stated twice"),
        ("@Bounds|y <= 5|Binary|y|End", "cut to 0 and 1"),
        ("@General|z1 z2|End", "in no row"),
        ("@x-y <= 1|End", "hyphen"),
        ("@e1 <= 2e1|End", "read as a number"),
    ],
)
def test_one_note_for_each_convention(text, note):
    (only,) = model_of(text).notes
    assert note in only


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("Maximze|x|End", 1, "expected Minimize or Maximize"),
        ("max: x + 2y;|c1: x <= 4;", 1, "lp_solve"),
        ("Minimize multi-objectives|o1: Priority=2|x|End", 1, "multiple objectives"),
        ("min|x|Subjct To|x >= 1|end", 3, "Subjct"),
        ("min|x + [ x ^ 2 ]|end", 2, "/ 2"),
        ("@", 4, "no End"),
        ("@End|c2: x <= 1", 6, "after End"),
        ("@End|Bounds|x <= 1|End", 6, "after End"),
        ("@Maximize|x|End", 5, "second objective"),
        ("@General Constraints|g: y = ABS ( x )|End", 5, "general constraints"),
        ("@PWLObj|x: (1, 1)|End", 5, "piecewise"),
        ("@Scenario s|End", 5, "scenarios"),
        ("@User Cuts|x <= 1|End", 6, "user cuts"),
        ("@Bonds|-5 <= x|End", 5, "not a keyword"),
        ("@Bounds: x >= -5|End", 5, "name a row"),
        ("@Bounds|x <= 1|Generl|x|End", 7, "not a keyword"),
        ("@General|x|Binarys|y|End", 7, "neither a keyword"),
        (GUROBI + "@General| x|Binarys| y|End", 8, "neither a keyword"),
        (GUROBI + "@ c: x+y <= 1|End", 6, "may be one name"),
        (GUROBI + "@ c: x + -y <= 3|End", 6, "signed term"),
        (GUROBI + "@ c: x + 1 <= 3|End", 6, "as a name"),
        ("@Binary|x, y|End", 6, "commas"),
        ("@Binary|x,y|End", 6, "commas"),
        ("min|bin + x|st|General|x|bin|x|End", 6, "variable or a keyword"),
        ("@x + 3e1 >= 4|End", 5, "3 times e1"),
        ("@1/3 x >= 4|End", 5, "division"),
        ("@x/2 >= 4|End", 5, "division"),
        ("@2(x+y) >= 4|End", 5, "parentheses"),
        ("@x*y >= 4|End", 5, "quadratic"),
        ("@[ x ^ 3 ] >= 4|End", 5, "inside"),
        ("@[ x ^ 2 ] / 2 >= 4|End", 5, "only the objective"),
        ("@x y >= 4|End", 5, "found 'y'"),
        ("@x!=4|End", 5, "!="),
        ("@x <= nan|End", 5, "not a number"),
        ("@x <= 1,000|End", 5, "commas"),
        ("@x <= 1_000|End", 5, "cannot read"),
        ("@x <= 4;|End", 5, "lp_solve"),
        ("@1e-400 x <= 4|End", 5, "range"),
        ("@1e400 x <= 4|End", 5, "found 'x'"),
        ("@x + inf <= 4|End", 5, "infinity"),
        ("@x >= inf|End", 5, "no value meets"),
        ("@x <= 4 hours|y <= 5 hours|End", 5, "only on the right"),
        ("@x <= 4 y <= 2|End", 5, "where this row ends"),
        ("@x <= y|- x <= 2|End", 5, "where this row ends"),
        ("@4 <= x|- y <= 9|End", 5, "where this row ends"),
        ("@1 <= x >= 0|End", 5, "two comparisons"),
        ("@x <=|End", 5, "right-hand side"),
        ("@\\* a *\\ x <= 1|End", 5, "solvers skip"),
        ("@y = 1 <-> x <= 1|Binary|y|End", 5, "<->"),
        ("@y = 1 <- x <= 1|Binary|y|End", 5, "<-"),
        ("@y = 1 -> x <= 1|End", 5, "not binary"),
        ("@y >= 1 -> x <= 1|Binary|y|End", 5, "indicator"),
        ("@2 y = 1 -> x <= 1|Binary|y|End", 5, "indicator"),
        ("@S1:: x:1 y:2|c:3 x <= 1|End", 6, "SOS member"),
        ("@SOS|s: S3:: x:1|End", 6, "S1::"),
        ("@Bounds|2 x <= 4|End", 6, "no coefficient"),
        ("min|x + : y|End", 2, "expected +, - or Subject To"),
        ("@Bounds|x <= 4 y|End", 6, "own line"),
        ("@Bounds|x <= 4|x free|End", 7, "some solvers keep"),
        ("@Binary|y|Bounds|y <= 5|End", 8, "wider bound"),
        ("@Binary|y|Semi|y|End", 8, "both binary and semi"),
    ],
)
def test_refusals(text, line, cause):
    with pytest.raises(InputError) as caught:
        model_of(text)
    assert str(caught.value).startswith(f"m.lp, line {line}: ")
    assert cause in str(caught.value)


@pytest.mark.parametrize("joint", [" + ", "+", "| + "])
def test_text_longer_than_a_chunk(joint):
    count = 12_000
    terms = joint.join(f"{i + 1}{' ' * (' ' in joint)}x{i}" for i in range(count))
    text = f"min|st|a : {terms} <= 1|b : x0 >= 2|end"
    assert read(text).rows[0] == (None, {f"x{i}": i + 1 for i in range(count)}, 1)
    assert model_of(text).rows.lines.tolist() == [3, 4 + terms.count("|")]


def test_deadline():
    with pytest.raises(OutOfTime):
        read_lp("min\nx\nend", "m.lp", Deadline(0))


def test_damaged_text_is_read_or_refused():
    text = (
        "max| o: 3 x - y + [ x ^ 2 ] / 2 + 1|st| a: 1 <= x + 2 y <= 4| b = 1 -> x >= y|"
        " q: [ x * y ] <= 2|bounds| x free| -1 <= y <= 3|bin| b|sos| s: S2:: x:1 y:2|end"
    )
    extras = [*"|+-*/^[]():<>=\\,;.", "inf", "free", "1e400", "S1::", "::", "|end|", "²", "\0", ""]
    rng = random.Random(0)
    outcomes = set()
    for _ in range(1000):
        parts = text.replace("|", " | ").split(" ")
        for _ in range(rng.randint(1, 3)):
            place = rng.randrange(len(parts))
            glued = "".join(parts[place : place + 2])
            parts[place : place + rng.randint(0, 2)] = [rng.choice([*extras, *parts, glued])]
        try:
            read(rng.choice(["", GUROBI]) + " ".join(parts))
            outcomes.add("read")
        except InputError:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}
