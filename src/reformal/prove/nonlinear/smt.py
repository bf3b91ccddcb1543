"""Z3 on the algebraic part of a nonlinear question."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from gmpy2 import mpq

from reformal.certificate.nonlinear.context import Context, nearby
from reformal.certificate.nonlinear.factors import NEGATIVE, NULL, POSITIVE
from reformal.certificate.nonlinear.goals import violations
from reformal.deadline import Deadline
from reformal.model.nonlinear.expression import walk
from reformal.model.nonlinear.interval import Empty
from reformal.model.nonlinear.problem import Condition, Relation
from reformal.model.nonlinear.ranges import Ranges
from reformal.model.numbers import approximate
from reformal.prove.nonlinear.smtlib import AlgebraicScript, symbol
from reformal.prove.relaxation import Stuck
from reformal.prove.smt import Session

_SECONDS = 2.0
_RELATIONS: dict[int, Relation] = {POSITIVE: ">", POSITIVE | NULL: ">=", POSITIVE | NEGATIVE: "!="}


def implies(context: Context, goal: Condition) -> bool:
    """Whether Z3 shows the goal. Normal forms let equal functions become one unknown."""
    algebra, deadline = context.algebra, context.deadline

    def normal(condition: Condition) -> Condition:
        return Condition(algebra.normal(condition.expr), condition.relation)

    failures = list(map(normal, violations(goal)))
    if not failures:
        return False
    near = nearby(context.conditions, goal.expr.variables)
    for known in (
        [near, list(context.conditions)] if len(near) < len(context.conditions) else [near]
    ):
        facts = list(map(normal, known))
        used = set(walk(c.expr for c in (*facts, *failures)))
        for place, atom in list(algebra.atoms.items()):
            if atom.expr in used and (relation := _RELATIONS.get(algebra.sign_of_atom(place))):
                facts.append(Condition(atom.expr, relation))
        with (
            deadline.attempt(1.0 if len(known) == len(context.conditions) else 0.3),
            suppress(Stuck),
        ):
            if not Session(
                AlgebraicScript(context.ranges).text(facts, failures), deadline
            ).satisfiable():
                return True
    return False


def points(
    conditions: Sequence[Condition], variables: Sequence[int], deadline: Deadline
) -> Iterator[dict[int, float]]:
    """Z3's point, if the conditions are algebraic and it finds one quickly."""
    found = []
    with deadline.attempt(0.2, _SECONDS), suppress(Stuck, Empty):
        script = AlgebraicScript(Ranges())
        text = script.text(conditions)
        if script.exact and (session := Session(text, deadline)).satisfiable():
            model = session.solver.model()
            values = {item.name(): model[item] for item in model.decls()}
            close = {
                name: v.approx(20) if hasattr(v, "approx") else v for name, v in values.items()
            }
            texts = {
                j: close[symbol(j)].as_string() if symbol(j) in close else "0" for j in variables
            }
            found.append({index: approximate(mpq(text)) for index, text in texts.items()})
    return iter(found)
