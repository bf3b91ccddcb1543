"""The proof generator, with Lean's kernel as the judge."""

import pytest

from reformal.deadline import Deadline
from reformal.lean.workspace import workspace
from reformal.pipeline.lean.all_sizes import problem_of
from reformal.pipeline.options import Options
from reformal.pipeline.parametric import settle

EXAMPLES = """
    bin_packing colouring diet knapsack lot_sizing makespan network_flow team transport vertex_cover
"""
COMPILED = ("bin_packing", "makespan", "network_flow", "vertex_cover")
METHODS = """
def common(n, u, big):
    m = gp.Model()
    x, y = m.addVars(n), m.addVars(n, vtype=GRB.BINARY)
    m.addConstrs(x[i] <= u[i] for i in range(n))
    m.addConstrs(x[i] <= big[i] * y[i] for i in range(n))
    m.addConstrs(x[i] - x[i - 1] <= 1 for i in range(1, n))
    return m, x, y


def a(n, u):
    assert n >= 1 and all(u[i] >= 0 for i in range(n))
    m, x, y = common(n, u, [max(u[j] for j in range(n)) for i in range(n)])
    m.setObjective(quicksum(u[j] * x[i] for i in range(n) for j in range(i + 1, n)))
    return m


def b(n, u):
    m, x, y = common(n, u, u)
    m.addConstrs(x[i] <= x[0] + {} for i in range(n))
    m.setObjective(quicksum(u[j] * x[i] for j in range(n) for i in range(n) if i < j))
    return m
"""


def best(a, b, claim="reformulation"):
    options = Options(claim=claim, scope="all-sizes")
    return problem_of(settle(a, b, options, Deadline()), options, Deadline()).best(thorough=False)


def complaints(prefix, draft):
    """All files as one, which saves starting Lean for each. Other tests run the audit."""
    texts = [*draft.statement.values(), draft.proof]
    bodies = (f"section\n{text[text.index('open Reformal') :]}\nend\n" for text in texts)
    with workspace(prefix, {}, Deadline()) as space:
        outcome = space.compile("import Common\n" + "".join(bodies), Deadline())
    return outcome if isinstance(outcome, list) else []


@pytest.mark.parametrize("name", EXAMPLES.split())
def test_each_example_is_proved(prefix, example, name):
    draft = best(*example(name))
    assert draft.complete and "sorry" not in draft.proof
    assert name not in COMPILED or complaints(prefix, draft) == []


def test_a_maximum_an_induction_and_a_triangle(prefix, script):
    path = script(METHODS.format("i"))
    draft = best(f"{path}:a", f"{path}:b")
    assert draft.complete and complaints(prefix, draft) == []
    assert all(one in draft.proof for one in ("le_maximum", "by_induction", "sum_extend"))


def test_a_cut_that_fails_only_at_large_sizes_is_left_open(script):
    path = script(METHODS.format("50"))
    assert best(f"{path}:a", f"{path}:b").stuck.name == "forward_row_4"


UNITS = """
def a(n, k: int, c, need):
    assert k >= 1
    m = gp.Model()
    x = m.addVars(n, ub=k, vtype=GRB.INTEGER)
    m.addConstr(quicksum(c[i] * x[i] for i in range(n)) >= need)
    m.setObjective(x.sum())
    return m


def b(n, k: int, c, need):
    m = gp.Model()
    y = m.addVars(n, k, vtype=GRB.BINARY)
    m.addConstr(quicksum(c[i] * y[i, j] for i in range(n) for j in range(k)) >= need)
    m.setObjective(y.sum())
    return m
"""


def test_a_count_is_poured_into_binaries(prefix, script):
    path = script(UNITS)
    draft = best(f"{path}:a", f"{path}:b")
    assert draft.complete and "sum_pour" in draft.proof and complaints(prefix, draft) == []


EVERYDAY = """
def common(n, d, first):
    assert n >= 1
    m = gp.Model()
    x, s = m.addVars(n), m.addVars(n)
    m.addConstrs((first if t == 0 else s[t - 1]) + x[t] == d[t] + s[t] for t in range(n))
    m.addConstr(s[n - 1] == 0)
    return m, x, s


def a(n, d, first):
    m, x, s = common(n, d, first)
    m.addConstrs(quicksum(s[k] for k in range(t + 1)) <= 9 for t in range(n))
    m.setObjective(x[0])
    return m


def b(n, d, first):
    m, x, s = common(n, d, first)
    m.addConstrs(quicksum(s[t - k] for k in range(t + 1)) <= 9 for t in range(n))
    m.addConstr(first + x.sum() == quicksum(d[t] for t in range(n)))
    m.addConstrs(s[t] == first + quicksum(x[k] - d[k] for k in range(t + 1)) for t in range(n))
    m.setObjective(x[0] / n)
    return m


def assignment(n):
    assert n >= 1
    m = gp.Model()
    x, y = m.addVars(n, n), m.addVars(n)
    m.addConstrs(x.sum(i, "*") == 1 for i in range(n))
    m.addConstrs(x[i, j] <= y[j] for i in range(n) for j in range(n))
    m.setObjective(y.sum())
    return m, x, y


def exactly(n):
    m, x, y = assignment(n)
    m.addConstrs(x.sum("*", j) == 1 for j in range(n))
    m.addConstr(y.sum() >= 1)
    return m


def at_most(n):
    m, x, y = assignment(n)
    m.addConstrs(x.sum("*", j) <= 1 for j in range(n))
    return m
"""


def test_stocks_telescope_a_window_is_mirrored_and_a_total_becomes_a_mean(prefix, script):
    path = script(EVERYDAY)
    draft = best(f"{path}:a", f"{path}:b", "equivalent")
    assert draft.complete and complaints(prefix, draft) == []
    assert all(one in draft.proof for one in ("sum_mirror", "increasing_affine"))


def test_limits_that_add_up_to_the_total_are_met_exactly(prefix, script):
    path = script(EVERYDAY)
    draft = best(f"{path}:exactly", f"{path}:at_most")
    assert draft.complete and complaints(prefix, draft) == []


PRODUCTS = """
def a(n, q, w, room):
    assert room > 0
    m = gp.Model()
    x, k = m.addVars(n, vtype=GRB.BINARY), m.addVar(vtype=GRB.INTEGER)
    m.addConstr(quicksum(w[i] * x[i] for i in range(n)) <= 1)
    m.addConstr(room * k >= 7)
    m.setObjective(quicksum(q[i][j] * x[i] * x[j] for i in range(n) for j in range(n)))
    return m


def b(n, q, w, room):
    m = gp.Model()
    x, k, z = m.addVars(n, vtype=GRB.BINARY), m.addVar(vtype=GRB.INTEGER), m.addVars(n, n)
    m.addConstr(quicksum(w[i] * x[i] for i in range(n) if w[i] != 0) <= 1)
    m.addConstr(k >= math.ceil(7 / room))
    for i, j in itertools.product(range(n), range(n)):
        m.addConstr(z[i, j] <= x[i])
        m.addConstr(z[i, j] <= x[j])
        m.addConstr(z[i, j] >= x[i] + x[j] - 1)
    m.setObjective(quicksum(q[i][j] * z[i, j] for i in range(n) for j in range(n)))
    return m
"""


def test_products_are_linearised_zeros_skipped_and_a_quotient_rounded(prefix, script):
    path = script(PRODUCTS)
    draft = best(f"{path}:a", f"{path}:b", "equivalent")
    assert draft.complete and complaints(prefix, draft) == []
