"""Checks and rechecks of nonlinear models."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from reformal.certificate import Rejected, require
from reformal.certificate import format as documents
from reformal.certificate.nonlinear import format
from reformal.certificate.nonlinear.checker import Check
from reformal.certificate.nonlinear.fates import is_infeasible, is_unbounded
from reformal.certificate.nonlinear.goals import Goals
from reformal.certificate.nonlinear.plan import Leeway, Question
from reformal.deadline import Deadline
from reformal.model.nonlinear.problem import problem_of
from reformal.model.numbers import shortest_decimal
from reformal.model.system import ZERO
from reformal.pipeline.nonlinear.explain import explain, of_fate, of_proof, shown_map
from reformal.pipeline.nonlinear.fates import Alike
from reformal.pipeline.nonlinear.search import Attempt, Search
from reformal.pipeline.options import Options
from reformal.pipeline.posing import Posed
from reformal.pipeline.settled import Settled
from reformal.prove.nonlinear.smt import implies
from reformal.result import Result

_SECONDS_WITHOUT_NAMES = 1.0
_TOO_LARGE = "an expression or a number grows too large to work with"
_EPSILON, _DELTA, _MARGIN = 1e-3, 1e-5, 1e-3


def _leeway(options: Options) -> Leeway:
    given = options.epsilon or _EPSILON, options.delta or _DELTA, options.margin or _MARGIN
    return Leeway(*(shortest_decimal(float(value)) for value in given))


def _question(posed: Posed, options: Options, deadline: Deadline) -> Question:
    statement = posed.statement
    a = problem_of(statement.a, 0, deadline)
    b = problem_of(statement.b, len(a.variables), deadline)
    equations = posed.given.equations if posed.given else ()
    return Question(statement, a, b, equations, _leeway(options) if options.epsilon else None)


def settle(posed: Posed, options: Options, deadline: Deadline, quickly: bool = False) -> Settled:
    """`quickly` seeks only a proof by the checker's fixed rules."""
    try:
        with np.errstate(all="ignore"):
            return _settle(posed, options, deadline, quickly)
    except (OverflowError, RecursionError):
        result = Result("unknown", posed.statement.claim, _TOO_LARGE)
        return Settled(result, lambda: None, lambda _: False)


def _settle(posed: Posed, options: Options, deadline: Deadline, quickly: bool) -> Settled:
    question = _question(posed, options, deadline)
    guesses = {i: j + len(question.a.variables) for i, j in posed.guesses.items()}
    search = Search(question, guesses, deadline)
    found = search.by_fixed_rules() if quickly else search.run()
    with deadline.waived():
        result = explain(search, found)
    if isinstance(found, Attempt) and question.bound and not question.equations:
        result = replace(result, notes=(*_without_names(question, deadline), *result.notes))

    def certificate() -> str | None:
        if isinstance(found, Check):
            kind, fields = format.KIND, format.encode(found.plan._replace(hints=found.goals.hints))
        elif isinstance(found, Alike) and found.rays:
            kind, fields = format.KIND_OF_UNBOUNDED, format.encode_rays(found.rays)
        elif isinstance(found, Alike):
            kind, fields = format.KIND_OF_INFEASIBLE, {}
        else:
            return None
        return documents.document_text(documents.Subject.of(question.statement), kind, fields)

    def queries(folder: str) -> bool:
        from reformal.pipeline.nonlinear.queries import write_queries

        check = found if isinstance(found, Check) else search.closest and search.closest.check
        if check:
            write_queries(folder, check, _leeway(options))
        return bool(check)

    return Settled(result, certificate, queries)


def _without_names(question: Question, deadline: Deadline) -> list[str]:
    unbound = question._replace(statement=question.statement._replace(bound={}))
    with deadline.attempt(0.3, _SECONDS_WITHOUT_NAMES):
        if check := Search(unbound, {}, deadline).by_fixed_rules():
            how = "pass --ignore-names if it is meant"
            return [f"the map {shown_map(check)} would match, but shared names bind; {how}"]
    return []


def recheck(posed: Posed, options: Options, document: Any, deadline: Deadline) -> Result:
    """Raises `Rejected` if the certificate does not prove the claim."""
    documents.require_made_for(document, documents.Subject.of(posed.statement))
    try:
        return _recheck(_question(posed, options, deadline), document, deadline)
    except (OverflowError, RecursionError) as error:
        raise Rejected(_TOO_LARGE) from error


def _recheck(question: Question, document: Any, deadline: Deadline) -> Result:
    if document.get("kind") == format.KIND_OF_INFEASIBLE:
        for problem in (question.a, question.b):
            shown = is_infeasible(problem, question.statement.tolerance, deadline)
            require(shown, "a model is not shown to be infeasible")
        return of_fate(question, Alike())
    if document.get("kind") == format.KIND_OF_UNBOUNDED:
        require(question.statement.claim == "optimum", "unbounded models need not be equivalent")
        rays = format.decode_rays(document)
        for problem, ray in zip((question.a, question.b), rays, strict=True):
            shown = is_unbounded(problem, ray, question.statement.tolerance, deadline)
            require(shown, "a model is not shown to be unbounded")
        return of_fate(question, Alike(rays))
    require(document.get("kind") == format.KIND, "it is not about nonlinear models")
    plan = format.decode(document)
    delta = question.leeway.delta if question.leeway and plan.approximate else ZERO
    goals = Goals(lambda goal, *_: [plan.hints[goal]] if goal in plan.hints else [], implies, delta)
    check = Check(question, plan, goals, deadline).run(patient=False)
    if not check.holds:
        raise Rejected("its plan leaves part of the claim open")
    return of_proof(check)
