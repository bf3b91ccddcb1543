"""The rules that keep a found nonlinear map from explaining away a mistake."""

from __future__ import annotations

import re
from collections.abc import Hashable, Mapping
from contextlib import suppress

from gmpy2 import mpq

from reformal.certificate import require
from reformal.certificate.nonlinear.algebra import Algebra
from reformal.certificate.nonlinear.arithmetic import Exact, Rounded
from reformal.certificate.nonlinear.context import Context
from reformal.certificate.nonlinear.elimination import Eliminator
from reformal.certificate.nonlinear.plan import Question
from reformal.certificate.nonlinear.polynomials import key, varying
from reformal.deadline import Deadline
from reformal.model.nonlinear.expression import Expr, replaced, terms, variable, walk
from reformal.model.nonlinear.interval import Empty
from reformal.model.nonlinear.problem import Problem
from reformal.model.nonlinear.ranges import Ranges
from reformal.model.system import ONE, ZERO

_NOISE = 1e-11


def require_respect(question: Question, forward: Mapping[int, Expr], *sides: Eliminator) -> None:
    decisions = question.decisions
    for side in sides:
        require(decisions.isdisjoint(side.definitions), "a decision is left out")
        require(
            not side.presses_a_cost or question.statement.claim != "reformulation",
            "an auxiliary with a cost has values that the other model lacks",
        )
    require(may_be_compared(question, *sides), "both models have variables of their own")
    for ours, theirs in question.bound.items():
        same = forward.get(ours) is variable(theirs) or forward.get(theirs) is variable(ours)
        require(same, "a shared name does not keep its meaning")
    require(forward or not any(side.definitions for side in sides), "no decision is compared")


def may_be_compared(question: Question, *sides: Eliminator) -> bool:
    """Without `--on`, one side may project, and not against a cost that the other determines.

    That would pass `<=` mistyped as `=`. Objective variables are exempt.
    """
    pressed = [side.pressed - side.objectives for side in sides]
    costly = [side.costly - side.objectives for side in sides]
    clash = any(
        own & ours and theirs
        for own, ours, theirs in zip(pressed, costly, costly[::-1], strict=True)
    )
    return question.statement.decisions is not None or not (all(pressed) or clash)


def _is_curved(function: Expr) -> bool:
    """Whether it is more than linear pieces, once simplified."""
    algebra = Algebra(Ranges(), Exact(), Deadline())
    with algebra.rationed(1000), suppress(Empty):
        monomials = [varying(monomial) for monomial in algebra.form(function)]
        kinds = {(len(m), e, algebra.atoms[a].kind) for m in monomials for a, e in m}
        return not kinds <= {(1, ONE, kind) for kind in ("variable", "abs", "max")}
    return True


def units(function: Expr) -> tuple[mpq, mpq] | None:
    """The scale and shift of a linear function of one variable."""
    weights, shift = terms(function)
    linear = len(weights) == 1 and next(iter(weights)).op == "variable"
    return (next(iter(weights.values())), shift) if linear else None


def _pieces(problem: Problem) -> list[Expr]:
    """Every subexpression, and every term with its weight."""
    bodies = [one.body for one in problem.constraints]
    weighted = (part * weight for body in bodies for part, weight in terms(body)[0].items())
    return [expr for expr in walk([*bodies, *weighted]) if expr.variables]


def _has_own_number(function: Expr) -> bool:
    """Powers, signs and reciprocals do not count."""
    return any(
        one.op == "number" and (expr.op == "+" or abs(one.value) != 1)
        for expr in walk((function,))
        for one in (() if expr.op == "^" else expr.operands)
    )


def _are_read_off(curved: Mapping[int, Expr], source: Eliminator, target: Eliminator) -> bool:
    """Each function with a number of its own turns a piece of the target into one of the source.

    The two may differ in sign and, unless the target's piece is linear, by a constant.
    """
    ours = _pieces(source.problem)
    written = set(ours)
    doubtful = {i: h for i, h in curved.items() if h not in written and _has_own_number(h)}
    if not doubtful:
        return True
    algebra = Context(source.problem.conditions, Rounded(_NOISE), source.deadline).algebra

    def shapes(piece: Expr, shifted: bool) -> set[Hashable]:
        form = {m: value for m, value in algebra.form(piece).items() if varying(m) or not shifted}
        return {(shifted, key(algebra.scale(form, sign))) for sign in (ONE, -ONE) if form}

    theirs = _pieces(target.problem)
    for index, function in doubtful.items():
        alike = [piece for piece in ours if piece.variables == function.variables]
        known = set().union(*(shapes(one, shifted) for one in alike for shifted in (False, True)))
        own = [variable(index), *(piece for piece in theirs if piece.variables == {index})]
        images = (shapes(replaced(piece, index, function), not units(piece)) for piece in own)
        if all(map(known.isdisjoint, images)):
            return False
    return True


def need_for_equal_values(
    question: Question, forward: Mapping[int, Expr], *sides: Eliminator
) -> str | None:
    """Why the objectives must be equal, if they must. The source is the first side."""
    statement = question.statement
    if statement.same_objective:
        return "--same-objective requires equal objective values"
    if statement.decisions is None and any(side.presses_a_cost for side in sides):
        return "an auxiliary with a cost is projected out, which requires equal objective values"
    given = question.decisions
    found = {index: function for index, function in forward.items() if index not in given}
    curved = {index: h for index, h in found.items() if not units(h) and _is_curved(h)}
    changes = {units(function) for index, function in found.items() if index not in curved}
    if not _are_read_off(curved, *sides):
        return "a scale that only the bounds suggest requires equal objective values"
    if curved:
        # Beside a nonlinear change, a linear one that a model spells out is read off it too.
        bodies = (one.body for side in sides for one in side.original.constraints)
        spelled = set(walk(bodies)).intersection(found.values())
        changes -= set(map(units, spelled)) - {None, (ONE, ZERO)}
    tens = all(one and not one[1] and re.fullmatch("(1/)?10*", str(one[0])) for one in changes)
    if changes <= {(1, 0)} or (tens and len(changes) > 1):
        return None
    return "a found map may change units or the objective's values, but not both"
