import io
import math
import random

import pytest
from live.readings import assert_refused, assert_states, domains, evaluate, exact_row

from reformal.read import load_model

pyo = pytest.importorskip("pyomo.environ")
INF = math.inf


def random_expression(rng, m, degree, depth=3):
    def part(degree=degree):
        return random_expression(rng, m, degree, depth - 1)

    def named():
        name = f"e{rng.random()}"
        m.add_component(name, pyo.Expression(expr=part()))
        return m.component(name)

    if not degree:
        return rng.choice([2, -1, 0.3, m.p, m.p / 7, m.fixed, pyo.exp(m.fixed), m.fixed**3])
    if not depth:
        return rng.choice([*m.x.values(), m.fixed])
    forms = [
        lambda: part() + part() + part(0),
        lambda: part() - part(),
        lambda: -part(),
        lambda: part(0) * part(),
        lambda: part() * part(0),
        lambda: part() / part(0),
        lambda: (shared := named()) + 2 * shared,
    ]
    if degree == 2:
        forms += [lambda: part(1) * part(1), lambda: part(1) ** 2] * 2
    return rng.choice(forms)()


@pytest.mark.parametrize("seed", range(40))
def test_agrees_with_pyomo_at_a_random_point(seed):
    rng = random.Random(seed)
    m = pyo.ConcreteModel()
    m.p = pyo.Param(initialize=1, mutable=True)
    m.x = pyo.Var(range(2), "ab", initialize=lambda *_: rng.uniform(-3, 3))
    m.fixed = pyo.Var()
    m.fixed.fix(1.5)

    def expression():
        return random_expression(rng, m, rng.choice([1, 2]))

    m.goal = pyo.Objective(expr=expression(), sense=rng.choice([pyo.minimize, pyo.maximize]))
    m.rows = pyo.ConstraintList()
    for relation in (
        expression() <= expression(),
        expression() >= m.p,
        expression() == 2,
        m.p == expression(),
        (-m.p, expression(), 9),
        (None, expression(), m.p),
    ):
        m.rows.add(relation)
    m.p = rng.uniform(1, 2)

    model = load_model(m)
    values = [m.find_component(name).value for name in model.variables.names]
    objective, above, below = evaluate(model, values)
    assert model.objective.maximize == (m.goal.sense == pyo.maximize)
    assert objective == pytest.approx(m.goal())
    assert above == pytest.approx([row.lslack() for row in m.rows.values()])
    assert below == pytest.approx([row.uslack() for row in m.rows.values()])


def test_arithmetic_is_exact():
    m = pyo.ConcreteModel()
    m.x, m.y = pyo.Var(), pyo.Var()
    m.row = pyo.Constraint(expr=0.1 * (3 * m.x + m.y) + (m.y + 1) / 3 + 0.2 * m.y <= 1)
    model = load_model(m)
    assert exact_row(model, 0) == {"x": "3/10", "y": "19/30"}
    assert str(model.rows.upper.at(0)) == "2/3"


def test_domains_and_unused_variables():
    m = pyo.ConcreteModel()
    m.cap = pyo.Param(initialize=1, mutable=True)
    m.a = pyo.Var(domain=pyo.Binary, bounds=(-3, 3))
    m.b = pyo.Var(domain=pyo.PositiveIntegers, bounds=(None, 2 * m.cap))
    m.c = pyo.Var(domain=pyo.RangeSet(2, 5))
    m.d = pyo.Var(domain=pyo.UnitInterval)
    m.e = pyo.Var([(1, "n")], domain=pyo.NonPositiveReals)
    m.f = pyo.Var(domain=pyo.Binary)
    m.f.fix(1)
    m.alias = pyo.Reference(m.e[:, "n"])
    m.cap = 4
    assert domains(load_model(m)) == {
        "a": (0, 1, True),
        "b": (1, 8, True),
        "c": (2, 5, True),
        "d": (0, 1, False),
        "e[1,n]": (-INF, 0, False),
        "f": (1, 1, True),
    }


def test_deactivated_parts_are_left_out_but_not_their_used_variables():
    m = pyo.ConcreteModel()
    m.part = pyo.Block([1, 2])
    for block in m.part.values():
        block.x = pyo.Var([1, 2], bounds=(0, 9))
        block.row = pyo.Constraint([1, 2], rule=lambda b, i: b.x[i] <= i)
        block.goal = pyo.Objective(expr=block.x[1])
    m.link = pyo.Constraint(expr=m.part[1].x[1] == m.part[2].x[2])
    m.part[2].deactivate()
    m.part[1].row[1].deactivate()
    before, after = io.StringIO(), io.StringIO()
    m.pprint(before)
    model = load_model(m)
    m.pprint(after)
    assert before.getvalue() == after.getvalue()
    assert model.rows.names == ["link", "part[1].row[2]"]
    names = ["part[1].x[1]", "part[1].x[2]", "part[2].x[2]"]
    assert domains(model) == dict.fromkeys(names, (0, 9, False))


def test_special_ordered_sets(tmp_path):
    m = pyo.ConcreteModel()
    m.w = pyo.Var([1, 2, 3], bounds=(0, 1))
    m.curve = pyo.SOSConstraint(var=m.w, sos=2, weights={1: 5, 2: 9, 3: 7})
    m.goal = pyo.Objective(expr=m.w[1] + m.w[2], sense=pyo.maximize)
    text = """max\n w_1 + w_2\nst\nbounds\n w_1 <= 1\n w_2 <= 1\n w_3 <= 1
        sos\n curve: S2:: w_1:1 w_3:2 w_2:3\nend"""
    assert_states(m, text, tmp_path)


def test_an_infeasible_rule_is_kept():
    m = pyo.ConcreteModel()
    m.row = pyo.Constraint(rule=lambda _: pyo.Constraint.Infeasible)
    assert load_model(m).rows.upper.at(0) < 0


def test_long_chains_of_expressions():
    m = pyo.ConcreteModel()
    m.x = pyo.Var()
    m.level = pyo.Expression(range(50))
    deep = m.level[0] = m.x
    for t in range(1, 50):
        m.level[t] = m.level[t - 1] + m.level[t - 1]
    for _ in range(3000):
        deep = -1 * deep + m.x
    m.rows = pyo.Constraint([0, 1], rule=lambda m, i: [m.level[49], deep][i] <= 1)
    model = load_model(m)
    assert [exact_row(model, row) for row in (0, 1)] == [{"x": str(2**49)}, {"x": "1"}]


def disjunction(m):
    return pytest.importorskip("pyomo.gdp").Disjunction(expr=[[m.x <= 1], [m.x >= 2]])


def complementarity(m):
    mpec = pytest.importorskip("pyomo.mpec")
    return mpec.Complementarity(expr=mpec.complements(m.x >= 0, m.y >= 0))


def numbered_sets(m):
    m.sosno = pyo.Suffix(direction=pyo.Suffix.EXPORT)
    m.sosno[m.x] = 1
    return pyo.Var()


def fixed_outside(m):
    m.x.setub(1)
    m.x.fix(2)
    return pyo.Var()


@pytest.mark.parametrize(
    ("component", "cause"),
    [
        (lambda m: pyo.Constraint(expr=pyo.floor(m.x) <= 1), "constraint extra, the nonl.* floor"),
        (lambda m: pyo.Constraint(expr=pyo.Expr_if(m.x <= 0, m.x, m.y) <= 1), "Expr_if"),
        (lambda m: pyo.Constraint(expr=m.unset * m.x <= 1), "unset has no real value"),
        (lambda m: pyo.Constraint(expr=pyo.inequality(m.y, m.x, 1)), "variable as its limit"),
        (lambda m: pyo.Objective(expr=m.y), "multiple objectives"),
        (lambda m: pyo.Var(domain=pyo.RangeSet(0, 8, 2)), "domain of extra"),
        (lambda m: pyo.LogicalConstraint(expr=m.flag.implies(m.flag)), "LogicalConstraint extra"),
        (disjunction, "the Disjunct"),
        (complementarity, "Complementarity extra"),
        (numbered_sets, "sosno"),
        (fixed_outside, "x is fixed at 2, outside its bounds"),
    ],
)
def test_refusals(component, cause):
    m = pyo.ConcreteModel()
    m.x, m.y, m.flag, m.unset = pyo.Var(), pyo.Var(), pyo.BooleanVar(), pyo.Param(mutable=True)
    m.goal = pyo.Objective(expr=m.x)
    m.extra = component(m)
    assert_refused(m, cause)


def test_other_kinds_of_model_are_refused():
    assert_refused(pyo.AbstractModel(), "create_instance")
    assert_refused(pytest.importorskip("pyomo.kernel").block(), "pyomo.kernel")


def test_a_disjunction_is_read_once_it_is_transformed():
    m = pyo.ConcreteModel()
    m.x = pyo.Var(bounds=(0, 3))
    m.either = disjunction(m)
    pyo.TransformationFactory("gdp.bigm").apply_to(m)
    model = load_model(m)
    assert (len(model.rows.names), model.variables.integer.tolist()) == (3, [False, True, True])


def test_a_matrix_constraint_is_refused():
    from pyomo.core.base.matrix_constraint import MatrixConstraint

    m = pyo.ConcreteModel()
    m.x = pyo.Var()
    m.rows = MatrixConstraint([1.0], [0], [0, 1], [None], [4.0], [m.x])
    assert_refused(m, "MatrixConstraint rows")


def test_a_power_of_zero_and_a_settled_choice_are_linear(tmp_path):
    m = pyo.ConcreteModel()
    m.x, m.y, m.p = (
        pyo.Var(bounds=(0, 4)),
        pyo.Var(bounds=(0, 4)),
        pyo.Param(default=1, mutable=True),
    )
    m.cost = pyo.Objective(expr=sum(3 * m.x**k for k in range(2)))
    m.row = pyo.Constraint(expr=pyo.Expr_if(m.p >= 1, m.x + m.y, m.y) >= 1)
    assert load_model(m).formulas is None
    assert_states(m, "min\n3 x + 3\nst\nx + y >= 1\nbounds\nx <= 4\ny <= 4\nend", tmp_path)
