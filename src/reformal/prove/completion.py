"""Show that a model's auxiliaries can always be completed, by explicit forward maps."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from reformal.certificate.checker import BY_Z3
from reformal.certificate.obligations import Completion, Piece
from reformal.deadline import Deadline
from reformal.model.special import General, Sos, Special
from reformal.model.system import ONE, ZERO, Constraint, Domain, Form, Point, Row, System
from reformal.prove import smt
from reformal.prove.decide import Answer, samples
from reformal.prove.optimum import Optimum, optimum
from reformal.prove.relaxation import Stuck
from reformal.prove.smtlib import Writer

_PIECES_BEFORE_QUANTIFYING = 24


def pinned(system: System, point: Point, free: Collection[int]) -> System:
    """The system with all but the free variables held at the point."""
    domains = [
        domain if index in free else Domain(index, point[index], point[index])
        for index, domain in enumerate(system.domains)
    ]
    return replace(system, domains=domains)


def best_completion(target: Completion, cost: Form, point: Point, deadline: Deadline) -> Optimum:
    constraints, free = target.constraints, set(target.auxiliaries)
    domains = [Domain(index) for index in range(len(point))]
    for domain in constraints:
        if isinstance(domain, Domain):
            domains[domain.variable] = domain
    rows = [row for row in constraints if isinstance(row, Row)]
    special = [one for one in constraints if isinstance(one, Special)]
    own_cost = Form({j: value for j, value in cost.terms.items() if j in free})
    return optimum(pinned(System(domains, rows, special, own_cost), point, free), deadline)


def decide_completion(system: System, target: Completion, cost: Form, deadline: Deadline) -> Answer:
    """Each point that no map so far completes yields a new map, or is a counterexample."""
    writer, pieces = Writer(system, deadline), list[Piece]()

    def completes(point: Point) -> bool:
        found = best_completion(target, cost, point, deadline)
        if found.status == "unknown":
            raise Stuck
        if found.point is not None:
            pieces.append(_piece(target, found.point))
        return found.point is not None

    with suppress(Stuck):
        used = set().union(*(constraint.variables() for constraint in target.constraints))
        for point in samples(system, sorted(used.difference(target.auxiliaries)), deadline):
            if not completes(point):
                return point
        pieces[:] = {repr(piece): piece for piece in pieces}.values()
        question = writer.assumptions() + writer.violation([target._replace(pieces=pieces)])
        session = smt.Session(question, deadline)
        while session.satisfiable():
            found = next(filter(system.allows, session.points(system)), None)
            if found is None or not completes(found):
                return found
            session.add(writer.violation([target._replace(pieces=pieces[-1:])]))
            if len(pieces) == _PIECES_BEFORE_QUANTIFYING:
                with deadline.attempt(0.1, 1.0), suppress(Stuck):
                    found = smt.counterexample(system, target, deadline)
                    if found is None:
                        return BY_Z3
                    if not completes(found):
                        return found
                    pieces.pop()
        return BY_Z3._replace(pieces=pieces)
    return None


def _piece(target: Completion, point: Point) -> Piece:
    """Keep the discrete choices of a completion, and let the rest follow its tight rows."""
    movable = set(target.auxiliaries) - _choices(target.constraints, point)
    solved = {index: Form({}, point[index]) for index in target.auxiliaries if index not in movable}
    for equation in _tight(target.constraints, point):
        for index in equation.terms.keys() & solved.keys():
            equation = _substituted(equation, index, solved[index])
        unknown = next((j for j in equation.terms if j in movable and j not in solved), None)
        if unknown is not None:
            value = Form({unknown: ONE}).plus(-1 / equation.terms[unknown], equation)
            solved = {j: _substituted(form, unknown, value) for j, form in solved.items()}
            solved[unknown] = value
    for index in movable - solved.keys():
        value = Form({}, point[index])
        solved = {j: _substituted(form, index, value) for j, form in solved.items()}
        solved[index] = value
    return dict(sorted(solved.items()))


def _choices(constraints: Sequence[Constraint], point: Point) -> set[int]:
    chosen: set[int] = set()
    for constraint in constraints:
        if isinstance(constraint, Row):
            chosen.update(*constraint.products)
        elif isinstance(constraint, Sos) or (isinstance(constraint, Domain) and constraint.semi):
            chosen.update(index for index in constraint.variables() if not point[index])
        if isinstance(constraint, Domain) and constraint.integer:
            chosen.add(constraint.variable)
    return chosen


def _tight(constraints: Sequence[Constraint], point: Point) -> list[Form]:
    """Forms that are zero at the point: equalities first, since they must stay so."""
    rows = [
        Row({one.variable: ONE}, one.lower, one.upper) if isinstance(one, Domain) else one
        for one in constraints
        if not isinstance(one, Special)
    ]
    tight = [
        row
        for row in rows
        if not row.products
        and (row.guard is None or point[row.guard.variable] == row.guard.value)
        and row.value(point) in (row.lower, row.upper)
    ]
    equalities = {(frozenset(row.terms), row.value(point)) for row in tight if row.upper is None}
    tight.sort(
        key=lambda row: (
            not (
                row.equality
                or (row.lower is None and (frozenset(row.terms), row.value(point)) in equalities)
            )
        )
    )
    functions = [_in_force(one, point) for one in constraints if isinstance(one, General)]
    return functions + [Form(row.terms, -row.value(point)) for row in tight]


def _in_force(function: General, point: Point) -> Form:
    """The linear equation that a function amounts to near the point."""
    result, *operands = (Form({member: ONE}) for member in function.members)
    if function.kind == "pwl" and (segment := function.segment_at(point)):
        return result._replace(constant=-segment.level).plus(-segment.slope, operands[0])
    options = [*operands, operands[0].times(-ONE)] if function.kind == "abs" else operands
    value = result.value(point)
    return result.plus(
        -ONE, next((one for one in options if one.value(point) == value), Form({}, value))
    )


def _substituted(form: Form, variable: int, value: Form) -> Form:
    factor = form.terms.get(variable, ZERO)
    return form.plus(factor, value.plus(-ONE, Form({variable: ONE}))) if factor else form
