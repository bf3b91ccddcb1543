"""Check that a model is unbounded."""

from __future__ import annotations

from reformal.model.special import Sos
from reformal.model.system import ZERO, Domain, Point, Row, System


def directions_from(system: System, point: Point) -> System:
    """The directions along which an allowed point stays allowed, and keeps its discrete choices."""
    domains = [one._replace(semi=False) if point[one.variable] else one for one in system.domains]
    for one in system.special:
        for member in one.members if isinstance(one, Sos) else ():
            if not point[member]:
                domains[member] = Domain(member, ZERO, ZERO)
    rows = [
        Row({}, None, None, guard=row.guard)
        if row.guard and point[row.guard.variable] != row.guard.value
        else row
        for row in system.rows
    ]
    functions = [one for one in system.special if not isinstance(one, Sos)]
    return System(domains, rows, functions, system.objective).recession_cone()


def improves_for_ever(system: System, point: Point, ray: Point) -> bool:
    if not system.allows(point):
        return False
    cone = directions_from(system, point)
    return cone.allows(ray) and cone.objective.value(ray) < 0
