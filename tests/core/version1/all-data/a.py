import gurobipy as gp


def build(n, value, weight, limit):
    model = gp.Model()
    take = model.addVars(n, vtype="B")
    model.addConstr(gp.quicksum(weight[i] * take[i] for i in range(n)) <= limit)
    model.setObjective(gp.quicksum(value[i] * take[i] for i in range(n)), gp.GRB.MAXIMIZE)
    return model
