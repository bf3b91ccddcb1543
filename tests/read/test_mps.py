"""Small texts, with `|` for a line break."""

import random
from fractions import Fraction

import pytest

from reformal.deadline import Deadline, OutOfTime
from reformal.errors import InputError
from reformal.read import words
from reformal.read.mps import read_mps, scan

BASE = (
    "NAME demo|ROWS| N cost| G need| L cap|COLUMNS| a cost 3 need 2| a cap 1| b cost 5 need 7"
    "|RHS| v need 6 cap 8|ENDATA"
)


@pytest.fixture(autouse=True, params=["as usual", "packed words", "a block a line"])
def sizes(request, monkeypatch):
    """What large files meet must give the same readings and the same refusals."""
    if request.param == "packed words":
        monkeypatch.setattr(words, "MANY", 0)
    elif request.param == "a block a line":
        monkeypatch.setattr(scan, "BLOCK", 1)


def read(text):
    return read_mps(text.replace("|", "\n"), "m.mps", Deadline())


def plus(sections, text=BASE):
    return text.replace("ENDATA", sections + "|ENDATA")


def limits(part):
    pairs = zip(part.lower.limits(), part.upper.limits(), strict=True)
    return dict(zip(part.names, pairs, strict=True))


def terms(model):
    """Each coefficient by row and column name; the objective's row is None."""
    names = model.variables.names
    columns = names + [f"{names[i]}*{names[j]}" for i, j in model.products]
    _, rows, places, values = model.rows.matrix
    entries = zip(rows, places, values.values(), strict=True)
    costs = zip(columns, model.objective.costs.values(), strict=True)
    return {(model.rows.names[row], columns[place]): value for row, place, value in entries} | {
        (None, column): cost for column, cost in costs if cost
    }


def content(model):
    objective = model.objective
    return terms(model), limits(model.rows), limits(model.variables), objective.maximize


def test_base():
    model = read(BASE)
    linear = {("need", "a"): 2, ("need", "b"): 7, ("cap", "a"): 1, (None, "a"): 3, (None, "b"): 5}
    assert terms(model) == linear
    assert limits(model.rows) == {"need": (6, None), "cap": (None, 8)}
    assert limits(model.variables) == {"a": (0, None), "b": (0, None)}
    assert (model.rows.lines.tolist(), model.objective.line, model.notes) == ([4, 5], 3, [])
    assert not model.objective.maximize


@pytest.mark.parametrize(
    "text",
    [
        BASE.lower(),
        BASE.replace(" ", "\t"),
        BASE.replace(" ", "\N{NO-BREAK SPACE}"),
        BASE.replace("|", "  ||* ENDATA| \t|"),
        BASE.replace("| ", "|").replace("v need", "RHS need"),
        BASE.replace("NAME demo|", ""),
        BASE.replace(" v need", " need"),
        BASE.replace(" N cost| G need", " G need| N cost"),
        BASE.replace(" L cap", "LAZYCONS| L2 cap"),
        BASE.replace("cap 1", "cap 1 $ a remark").replace("G need", "G need $remark"),
        BASE.replace(" L cap", "LAZYCONS 2|LAZYCONS 3| L cap"),
        BASE.replace("cap 1", "cap 1 need 0"),
        BASE.replace("need 7", "need .7D+1"),
        BASE.replace("cap 8", "cap 8| w cap 9"),
        f"```mps|{BASE}|```|",
        BASE + "|PRIORITIES|a 2",
        plus("RANGES|BOUNDS|QUADOBJ|SOS"),
    ],
)
def test_spellings(text):
    assert content(read(text)) == content(read(BASE))


@pytest.mark.parametrize(
    "name", ["$a", "*a", "RHS", "größe", "x[1,2]", "7", "abcdefgh", "n" * 64, "n" * 300, "b\0"]
)
def test_names(name):
    model = read(plus(f"BOUNDS| UP s {name} 4", BASE.replace(" a ", f" {name} ")))
    assert limits(model.variables) == {name: (0, 4), "b": (0, None)}
    model = read(BASE.replace("cap", name))
    assert (terms(model)[name, "a"], limits(model.rows)[name]) == (1, (None, 8))


@pytest.mark.parametrize("size", [7, 8, 15, 16, 63, 64, 65])
def test_names_that_differ_only_at_the_end(size):
    stem = "n" * size
    text = BASE.replace("need", stem).replace("cap", stem + "1")
    model = read(text.replace(" a ", f" {stem}2 ").replace(" b ", f" {stem} "))
    assert (terms(model)[stem, stem], terms(model)[stem + "1", stem + "2"]) == (7, 1)
    with pytest.raises(InputError, match=r"line 8: .* is not a row"):
        read(text.replace(f"a {stem}1", f"a {stem}123456789"))


def test_fixed_layout_with_spaces_in_names():
    model = read(
        "NAME          TWO WORDS|ROWS| N  NET COST| L  ROW  1    $ a remark|COLUMNS"
        "|    MARK 1    'MARKER'                 'INTORG'"
        "|    COL A     NET COST            2.   ROW  1             1.5"
        "|    MARK 2    'MARKER'                 'INTEND'"
        "|RHS|              ROW  1              4."
        "|BOUNDS| UP           COL A               9.|ENDATA"
    )
    assert terms(model) == {(None, "COL A"): 2, ("ROW  1", "COL A"): Fraction(3, 2)}
    assert (limits(model.rows), limits(model.variables)) == (
        {"ROW  1": (None, 4)},
        {"COL A": (0, 9)},
    )
    with pytest.raises(InputError, match="line 4: 'ROW 2' is not a row"):
        read("ROWS| L  ROW 1|COLUMNS|    X         ROW 2               1.|ENDATA")


@pytest.mark.parametrize(
    ("head", "maximize", "noted"),
    [
        ("OBJSENSE MAX", True, False),
        ("OBJSENS|maximise", True, False),
        ("OBJSENSE|  MIN", False, False),
        ("*SENSE:Maximize", True, True),
        ("*SENSE:Minimize", False, False),
        ("*SENSE:Maximize|OBJSENSE MIN", False, False),
    ],
)
def test_sense(head, maximize, noted):
    model = read(f"{head}|{BASE}")
    assert (model.objective.maximize, bool(model.notes)) == (maximize, noted)


def test_objective_rows():
    text = BASE.replace("L cap", "N cap").replace("cap 8", "cap 8| v cost -0.1")
    model = read(text)
    assert (model.objective.constant, limits(model.rows)["cap"]) == (Fraction(1, 10), (None, None))
    model = read("OBJNAME cap|" + text)
    assert (model.objective.costs.values(), model.objective.constant) == ([1, 0], -8)
    model = read(BASE.replace("N cost", "E cost"))
    assert (model.objective.costs.values(), limits(model.rows)["cost"]) == ([0, 0], (0, 0))
    assert content(read("ROWS|COLUMNS|ENDATA")) == ({}, {}, {}, False)


@pytest.mark.parametrize(
    ("kind", "side", "width", "expected"),
    [
        ("G", "0.1", "-0.2", ("0.1", "0.3")),
        ("L", "0.3", "0.1", ("0.2", "0.3")),
        ("E", "1", "2", ("1", "3")),
        ("E", "1", "-2", ("-1", "1")),
        ("E", "1", "0", ("1", "1")),
        ("G", "1e15", "1e-9", ("1e15", "1000000000000000.000000001")),
        ("L", "9007199254740993", "2", ("9007199254740991", "9007199254740993")),
        ("E", "5", "1e30", ("5", None)),
        ("L", "5", "inf", (None, "5")),
    ],
)
def test_ranges_are_exact(kind, side, width, expected):
    text = BASE.replace("L cap", f"{kind} cap").replace("cap 8", f"cap {side}")
    found = limits(read(plus(f"RANGES| r cap {width}", text)).rows)
    assert found == {"need": (6, None), "cap": tuple(x and Fraction(x) for x in expected)}


@pytest.mark.parametrize(
    ("records", "expected"),
    [
        ("UP s b 4| LO s b -1", (-1, 4, False, False)),
        ("UP s b -4| MI s b", (None, -4, False, False)),
        ("UP s b -4| LO s b 0", (0, -4, False, False)),
        ("UP s b 0", (0, 0, False, False)),
        ("FX s b 0.1", (Fraction(1, 10), Fraction(1, 10), False, False)),
        ("FR s b", (None, None, False, False)),
        ("MI b| UP b 3", (None, 3, False, False)),
        ("LO s b -1e20| UP s b Infinity", (None, None, False, False)),
        ("PL s b", (0, None, False, False)),
        ("BV s b 1.00000000000000001", (0, 1, True, False)),
        ("BV b 1", (0, 1, True, False)),
        ("bv s b| UP s b 1.0000000000000000", (0, 1, True, False)),
        ("LI s b 0.5| UI s b 2.5", (0.5, 2.5, True, False)),
        ("SC s b 5| LO s b 2", (2, 5, False, True)),
        ("SI s b 1e30", (0, None, True, True)),
    ],
)
def test_bounds(records, expected):
    variables = read(plus("BOUNDS| " + records)).variables
    assert (*limits(variables)["b"], variables.integer[1], variables.semi[1]) == expected
    assert variables.lines.tolist() == [0, 13 + records.count("|")]


def test_markers():
    opens, ends = " m 'MARKER' 'INTORG'", " m 'MARKER' 'INTEND'"
    columns = f"{opens}| m o 1| q o 1|{ends}| r o 1|{opens}|{ends}|{opens}| s o 1"
    model = read(f"ROWS| N o|COLUMNS|{columns}|BOUNDS| LO v q 2|ENDATA")
    assert limits(model.variables) == {"m": (0, 1), "q": (2, None), "r": (0, None), "s": (0, 1)}
    assert model.variables.integer.tolist() == [True, True, False, True]
    assert model.variables.lines.tolist() == [5, 14, 0, 12]
    assert model.notes == ["a marked integer without bounds is read as binary"]


@pytest.mark.parametrize(
    ("section", "row"),
    [
        ("QUADOBJ| a a 0.6| b a 4", None),
        ("QUADOBJ| a a 0.6 b 4| b b 0", None),
        ("QUADOBJ| a a 0.6| b a 1| a b 3", None),
        ("QMATRIX| a a 0.6| a b 4| b a 4", None),
        ("QSECTION cost| a a 0.6| a b 4", None),
        ("QSECTION cap| a a 0.6| a b 4", "cap"),
        ("QCMATRIX cap| a a 0.3| a b 2| b a 2", "cap"),
    ],
)
def test_quadratic_factors(section, row):
    model = read(plus(section))
    assert terms(model) == terms(read(BASE)) | {(row, "a*a"): Fraction(3, 10), (row, "a*b"): 4}
    assert model.products == [(0, 0), (0, 1)]


def test_column_with_only_quadratic_terms():
    model = read(plus("BOUNDS| UP s z 2|QUADOBJ| z z 0.30000000000000001"))
    assert limits(model.variables)["z"] == (0, 2)
    assert terms(model)[None, "z*z"] == Fraction("0.150000000000000005")


@pytest.mark.parametrize(
    "section",
    [
        "SOS| S2 set| a 2| b 1",
        "SOS| S2 SOS set 5| set a 2| set b 1",
        "SETS| s2 set 5| a:2| b:-1.5",
    ],
)
def test_sos_layouts(section):
    assert read(plus(section)).sos == [("set", 2, (1, 0), 13)]


def test_sos_markers():
    columns = " a o 1| S2 set 'MARKER' 'SOSORG'| b o 1| c o 1| end 'MARKER' 'SOSEND'| d o 1"
    assert read(f"ROWS| N o|COLUMNS|{columns}|ENDATA").sos == [("set", 2, (1, 2), 5)]


def test_sos_member_named_like_a_type():
    text = BASE.replace(" b ", " S1 ")
    sets = read(plus("SOS| S2 p|    a 1|    S1 2| S1 q|    S1 1", text)).sos
    assert sets == [("p", 2, (0, 1), 13), ("q", 1, (1,), 16)]
    with pytest.raises(InputError, match="line 15: S1 may open a set or be a member"):
        read(plus("SOS| S2 p| a 1| S1 2", text))


def test_indicators():
    assert read(plus("BOUNDS| BV s b|INDICATORS| IF cap b 0")).rows.guards == {1: (1, 0)}


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("", 1, "no MPS model"),
        ("Here is the model.", 1, "expected an MPS section"),
        (BASE.removesuffix("ENDATA"), 11, "without ENDATA"),
        (BASE + "|QUADOBJ| a a 1", 13, "QUADOBJ follows ENDATA"),
        (BASE + "|" + BASE, 13, "NAME follows ENDATA"),
        ("OBJSENSE|" + BASE, 1, "OBJSENSE has no value"),
        ("OBJSENSE UP|" + BASE, 1, "must be MIN or MAX"),
        ("OBJSENSE MAX| MIN|" + BASE, 2, "unexpected 'MIN'"),
        ("OBJNAME cap|" + BASE, 1, "not an N row"),
        ("ROWS| N o|RHS|ENDATA", 3, "COLUMNS must come before RHS"),
        (BASE.replace("N cost", "N cost 2 1 0 0"), 3, "multiple objectives"),
        (BASE.replace("L cap", "X cap"), 5, "not a row type"),
        (BASE.replace("L cap", "L need"), 5, "two rows are named 'need'"),
        (BASE.replace("L cap", "L cost"), 5, "two rows are named 'cost'"),
        (BASE.replace(" L cap", "USERCUTS| L cap"), 5, "USERCUTS is not supported"),
        (BASE.replace("a cap 1", "a cup 1"), 8, "'cup' is not a row"),
        (BASE.replace("a cap 1", "a cap"), 8, "expected a column"),
        (BASE.replace("a cap 1", "a cap 1,5"), 8, "'1,5' is not a number"),
        (BASE.replace("a cap 1", "a cap inf"), 8, "infinite"),
        (BASE.replace("a cap 1", "a need 1"), 8, "second entry in the same row"),
        (BASE.replace("a cap 1", "m 'MARKER' 'SOSORG'"), 8, "expected S1 or S2"),
        (BASE.replace("a cap 1", "S1 m 'MARKER' 'SOSORG'"), 8, "no 'SOSEND'"),
        (BASE.replace(" a cap", " m 'MARKER' 'INTORG'| a cap"), 9, "not together"),
        (BASE.replace("|RHS", "| b cap 1| a cap 0|RHS"), 11, "not together"),
        (BASE.replace("RHS| v", "RHS"), 10, "unexpected 'need' after RHS"),
        (BASE.replace("cap 8", "need 8"), 11, "a second value"),
        (BASE.replace(" cap 8", "| w cap 8"), 12, "a second RHS vector"),
        (BASE.replace("cap 8", "cost inf"), 11, "constant is infinite"),
        (BASE.replace("need 6", "need 1e30"), 4, "lower limit of need is +inf"),
        (plus("RANGES| r cap 1", BASE.replace("8", "1e30")), 13, "infinite right-hand side"),
        (plus("RHS"), 12, "a second RHS section"),
        (plus("ROWS"), 12, "a second ROWS section"),
        (plus("BOUND| UP s a 1"), 12, "'BOUND'"),
        (plus("GENCONS| ABS g"), 12, "GENCONS is not supported"),
        (plus("CSECTION k 0 QUAD| a"), 12, "CSECTION is not supported"),
        (plus("BOUNDS| XX s a 1"), 13, "not a bound type"),
        (plus("BOUNDS| UP s a 1| UP s b"), 14, "expected a type"),
        (plus("BOUNDS| UP s z 1"), 13, "'z' is not a column"),
        (plus("BOUNDS| UP s a -1"), 13, "negative upper bound"),
        (plus("BOUNDS| LO s a inf"), 13, "lower limit of a is +inf"),
        (plus("BOUNDS| UP s a 1| UP t b 1"), 14, "a second BOUNDS vector"),
        (plus("BOUNDS| FR s a| UP s a 1"), 14, "given twice"),
        (plus("BOUNDS| UP s a 1| UP s a 1.00000000000000001"), 14, "given twice"),
        (plus("QMATRIX| a b 1"), 12, "must be symmetric"),
        (plus("QCMATRIX cap| a b 1| b a 1.00000000000000001"), 12, "entries for a and b differ"),
        (plus("QCMATRIX cap| a b 1|QCMATRIX need| b a 1"), 14, "must be symmetric"),
        (plus("QCMATRIX cost| a a 1"), 12, "must name a constraint"),
        (plus("QUADOBJ| a a 1|QMATRIX| a a 1"), 14, "second quadratic section"),
        (plus("QUADOBJ| a z 1"), 13, "'z' is not a column"),
        (plus("SOS| a 1"), 13, "expected S1 or S2"),
        (plus("SOS| S3 s| a 1"), 13, "only types 1 and 2"),
        (plus("SOS| S1 s| a 1| a 2"), 13, "lists a variable twice"),
        (plus("BOUNDS| PL s z|SOS| S2 s| a 1| b 1| z 2"), 15, "equal weights"),
        (plus("INDICATORS| IF cap b 1"), 13, "b is not binary"),
        (plus("BOUNDS| BV s b|INDICATORS| IF cap b 2"), 15, "not 0 or 1"),
        (plus("BOUNDS| BV s b|INDICATORS| IF cost b 1"), 15, "must be of type G, L or E"),
        (plus("BOUNDS| BV s b|INDICATORS| IF cap b 1| IF cap b 0"), 16, "second indicator"),
    ],
)
def test_refusals(text, line, cause):
    with pytest.raises(InputError) as error:
        read(text)
    assert str(error.value).startswith(f"m.mps, line {line}: ")
    assert cause in str(error.value)


def test_damaged_files_are_read_or_refused():
    rich = plus(
        "RANGES| r cap 2|BOUNDS| BV s b| SC s a 4|SOS| S2 t| a 1| b 2|QCMATRIX cap| a b 1| b a 1"
        "|INDICATORS| IF need b 1",
        BASE.replace(" b cost", " m 'MARKER' 'INTORG'| b cost"),
    )
    original = rich.replace("|", " | ").split(" ")
    spare = [*original, "$", "1e999", "-1e30", "nan", "1e-400", ":", "\x1c", "é"]
    rng = random.Random(0)
    refused = 0
    for _ in range(300):
        parts = original.copy()
        for _ in range(rng.randint(1, 2)):
            place = rng.randrange(len(parts))
            parts[place : place + rng.randint(0, 2)] = rng.sample(spare, rng.randint(0, 1))
        try:
            content(read(" ".join(parts).replace("| ", "|")))
        except InputError:
            refused += 1
    assert 100 < refused < 300


def test_deadline():
    with pytest.raises(OutOfTime):
        read_mps(BASE.replace("|", "\n"), "m.mps", Deadline(0))


@pytest.mark.parametrize("cost", ["3.000000000000e+00", "-3.000000000000e0"], ids=["3", "4"])
def test_pulp_4_negates_the_costs_that_pulp_3_leaves_to_its_comment(cost):
    text = f"*SENSE:Maximize\nNAME m\nROWS\n N OBJ\nCOLUMNS\n a OBJ {cost}\nENDATA\n"
    objective = read_mps(text, "m.mps", Deadline()).objective
    assert (objective.maximize, objective.costs.at(0)) == (True, 3)
