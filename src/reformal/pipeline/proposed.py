"""A map that an LLM proposed is a found map: it obeys their rules, and never refutes."""

from __future__ import annotations

from dataclasses import replace

from reformal.deadline import Deadline
from reformal.errors import Forbidden
from reformal.model.names import binding_stems, shared_names, stem
from reformal.model.nonlinear.expression import terms, variable, walk
from reformal.model.nonlinear.problem import problem_of
from reformal.pipeline.options import Options
from reformal.pipeline.posing import Posed, named_decisions
from reformal.result import Result


def restricted(question: Posed, options: Options, deadline: Deadline) -> Posed:
    """Where in doubt, the objectives must be equal."""
    statement, given = question.statement, question.given
    if given is None:
        return question
    names_a, names_b = (model.variables.names for model in statement[:2])
    first, equations = len(names_a), set(given.equations)
    used = frozenset().union(*(side.variables for equation in equations for side in equation))
    shared = {} if options.ignore_names else shared_names(names_a, names_b).binding
    for i, j in shared.items():
        if {i, first + j} & used and (variable(i), variable(first + j)) not in equations:
            raise Forbidden(f"{names_a[i]} is in both models, so the map must keep it")
    stems = set() if options.ignore_names or options.on else binding_stems(names_a, names_b)
    names = [*names_a, *names_b]
    for in_a, in_b in equations:
        found = {stem(names[one]) for one in in_a.variables | in_b.variables}
        if len(found) > 1 and found & stems:
            raise Forbidden("the map may not match numbered names that have different stems")
    alone = {side.index for equation in equations for side in equation if side.op == "variable"}
    alone.update(shared, (first + j for j in shared.values()))
    sides = [set(range(first)), set(range(first, first + len(names_b)))]
    if options.on is not None:
        ours, theirs = named_decisions(options.on, statement.a, statement.b)
        if not used & {*ours, *(first + j for j in theirs)} <= alone:
            raise Forbidden("the map must give each decision by itself")
    if options.on is not None or statement.decisions is None:
        sides = [side & used for side in sides]
    if not any(side <= alone for side in sides):
        raise Forbidden("the map must give each variable of one model by itself")
    if min(first, len(names_b)) == 1 and len(used) > 2:  # such as a model that is only an objective
        raise Forbidden("the map may not stand one variable for a whole model")
    plain = first == len(names_b) and not statement.links and given.linear
    if not given.linear:
        problems = problem_of(statement.a, 0, deadline), problem_of(statement.b, first, deadline)
        written = set(walk(one.body for problem in problems for one in problem.constraints))
        parts = {part for equation in equations for expr in equation for part in terms(expr)[0]}
        plain = all(part.op == "variable" or part in written for part in parts)
    same = statement.same_objective or not plain
    return question._replace(statement=statement._replace(same_objective=same))


def without_refutation(result: Result) -> Result:
    """The counterexample stays, to be shown to the LLM."""
    if not result.counterexample or result.counterexample["rules_out"] == "any-map":
        return result
    return replace(
        result, verdict="unknown", summary="the proposed map fails", scope=None, evidence=None
    )
