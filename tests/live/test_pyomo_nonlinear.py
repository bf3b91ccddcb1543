import math
from random import Random

import pytest
from live.readings import assert_refused, exact_row
from live.trees import evaluate_all, random_tree, text

from reformal import check
from reformal.read import load_model

pyo = pytest.importorskip("pyomo.environ")
NAMES = "exp log log10 sqrt sin cos tan asin acos atan sinh cosh tanh asinh atanh"


@pytest.fixture
def m():
    model = pyo.ConcreteModel()
    model.x, model.y, model.fixed = pyo.Var(), pyo.Var(), pyo.Var()
    model.fixed.fix(1.5)
    model.p = pyo.Param(initialize=0, mutable=True)
    return model


@pytest.mark.parametrize("seed", range(30))
def test_agrees_with_pyomo_at_a_random_point(m, seed):
    from pyomo.core.expr.numeric_expr import MaxExpression, MinExpression

    rng = Random(seed)
    m.x, m.y, m.p = (rng.uniform(0.5, 2) for _ in range(3))
    m.named = pyo.Expression(expr=pyo.exp(-m.x) + m.y)
    functions = [
        *(getattr(pyo, name) for name in NAMES.split()),
        lambda e: abs(e - 0.5),
        lambda e: pyo.acosh(1 + e),
        lambda e: e**m.y,
        lambda e: MaxExpression((e, m.y / 2, 0.5)) - MinExpression((e, m.x / 2)),
        lambda e: pyo.Expr_if(m.p >= 1, e, m.y),
    ]

    def tree():
        return m.x * random_tree(rng, [m.x, m.y, m.named, m.p * m.y, m.x + m.fixed], functions)

    m.goal = pyo.Objective(expr=tree())
    m.rows = pyo.ConstraintList()
    for relation in tree() <= tree(), tree() >= m.p, tree() == 2, (-1, tree(), 9), m.x * m.y <= 1:
        m.rows.add(relation)
    objective, above, below = evaluate_all(load_model(m), [m.x.value, m.y.value, 1.5])
    assert objective == pytest.approx(m.goal())
    assert above == pytest.approx([row.lslack() for row in m.rows.values()])
    assert below == pytest.approx([row.uslack() for row in m.rows.values()])


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (lambda m: m.x / m.x, "(/ x x)"),
        (lambda m: m.y + 0 * pyo.log(m.x), "(+ y (* 0 (log x)))"),
        (lambda m: pyo.exp(m.p * pyo.log(m.x)), "(exp (* 0 (log x)))"),
        (lambda m: pyo.log(m.x) ** m.p, "(^ (log x) 0)"),
        (lambda m: pyo.exp(pyo.log(m.x)), "(exp (log x))"),
        (lambda m: m.x * m.y - pyo.sqrt(m.y), "(+ (* x y) (* -1 (^ y 1/2)))"),
        (lambda m: (m.x - 1) ** 3 / m.fixed, "(/ (^ (+ x -1) 3) 3/2)"),
    ],
)
def test_the_whole_body_is_kept_as_written(m, body, expected):
    m.x = 2
    m.before = pyo.Constraint(expr=m.x + 2 * m.y <= 1)
    m.row = pyo.Constraint(expr=body(m) <= 1)
    model = load_model(m)
    assert text(model, 1) == expected
    assert (exact_row(model, 0), exact_row(model, 1)) == ({"x": "1", "y": "2"}, {})
    assert not model.products


def test_a_quadratic_model_has_no_formulas(m):
    m.goal = pyo.Objective(expr=(m.x - 1) ** 2 / m.fixed + pyo.exp(m.fixed) * m.y)
    assert load_model(m).formulas is None


def test_a_free_row_and_a_variable_from_outside_are_kept(m):
    outside = pyo.Var(bounds=(0, 4))
    outside.construct()
    m.row = pyo.Constraint(expr=pyo.log(outside) <= math.inf)
    model = load_model(m)
    assert (text(model, 0), model.variables.upper.at(3)) == ("(log C3)", 4)


def test_long_products_and_shared_parts(m):
    product, shared = m.x, m.x
    for _ in range(3000):
        product = product * m.y
    for _ in range(40):
        shared = pyo.sin(shared) + pyo.cos(shared)
    m.long, m.goal = pyo.Constraint(expr=product <= 1), pyo.Objective(expr=shared)
    assert len(load_model(m).formulas.nodes) == 3 + 40 * 3


def test_deep_nesting_is_refused(m):
    deep = m.x
    for _ in range(3000):
        deep = pyo.sin(deep)
    m.goal = pyo.Objective(expr=deep)
    assert_refused(m, "the objective is nested 3001 deep")


def test_a_function_of_a_zero_multiple_needs_no_value_of_its_variable(m):
    m.cost = pyo.Objective(expr=m.x + m.y)
    plain = m.clone()
    m.row = pyo.Constraint(expr=pyo.exp(m.p * m.x) + m.y <= 2)
    plain.row = pyo.Constraint(expr=plain.y <= 1)
    assert check(m, plain).verdict == "proved"
