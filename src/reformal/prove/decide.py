"""Decide whether every point of a system meets a constraint.

A `Proof` without a tree says that Z3 proved it, and a check trusts that. So any other prover has to
return a tree or a point.
"""

from __future__ import annotations

import math
import random
from collections.abc import Iterator, Sequence
from contextlib import suppress

from gmpy2 import mpq

from reformal.certificate.checker import BY_Z3, Proof
from reformal.certificate.implication import IMPOSSIBLE, Leaf, is_whole
from reformal.deadline import Deadline
from reformal.model.system import ONE, ZERO, Constraint, Domain, Form, Point, Row, System
from reformal.prove import smt
from reformal.prove.linear import decide_row
from reformal.prove.relaxation import Stuck

Answer = Proof | Point | None  # it holds, it fails at this point, or it is open
_SAMPLES = 6


def decide(system: System, target: Constraint, deadline: Deadline) -> Answer:
    answer = decide_quickly(system, target, deadline)
    return decide_thoroughly(system, target, deadline) if answer is None else answer


def decide_quickly(system: System, target: Constraint, deadline: Deadline) -> Answer:
    if is_whole(system, target):
        return Proof([Leaf({})])
    with suppress(Stuck):
        if isinstance(target, Row) and not target.products:
            return decide_row(system, target, deadline, thorough=False)
        for point in _probes(system, target, deadline):
            if not target.holds(point):
                return point
    return None


def decide_thoroughly(system: System, target: Constraint, deadline: Deadline) -> Answer:
    """Z3 is often at once right where branching is slow, and the other way round."""
    if isinstance(target, Row) and not target.products and system.linear:
        with deadline.attempt(0.05, 1.0):
            if (answer := _ask_z3(system, target, deadline)) is not None:
                return answer
        with deadline.attempt(0.6), suppress(Stuck):
            return decide_row(system, target, deadline, thorough=True)
    return _ask_z3(system, target, deadline)


def _ask_z3(system: System, target: Constraint, deadline: Deadline) -> Answer:
    with suppress(Stuck):
        point = smt.counterexample(system, target, deadline)
        return BY_Z3 if point is None else point
    return None


def any_point(system: System, deadline: Deadline) -> Answer:
    """A point of the system, or a proof that it has none."""
    return decide(system, IMPOSSIBLE, deadline)


def samples(system: System, variables: Sequence[int], deadline: Deadline) -> Iterator[Point]:
    """Points that lie far apart in these variables, and points between them."""
    first = decide_quickly(system, IMPOSSIBLE, deadline)
    if not isinstance(first, list):
        return
    yield first
    chance, last = random.Random(0), first
    for turn in range(_SAMPLES if variables else 0):
        weights = {
            j: mpq(chance.choice((-2, -1, 1, 2)) if turn > 1 else 1 - 2 * turn) for j in variables
        }
        form = Form(weights)
        point = decide_quickly(system, form.between(None, form.value(last)), deadline)
        if isinstance(point, list):
            yield point
            between = [(2 * x + y) / 3 for x, y in zip(point, last, strict=True)]
            if system.allows(between):
                yield between
            last = point


def _probes(system: System, target: Constraint, deadline: Deadline) -> Iterator[Point]:
    """Points that are likely to miss a target which is not a linear row."""
    for point in samples(system, sorted(target.variables()), deadline):
        yield point
        if isinstance(target, Domain):
            for lower, upper in _gaps(target, point[target.variable]):
                band = system.with_rows(Row({target.variable: ONE}, lower, upper))
                if isinstance(found := decide_quickly(band, IMPOSSIBLE, deadline), list):
                    yield found


def _gaps(domain: Domain, value: mpq) -> Iterator[tuple[mpq, mpq]]:
    """Intervals near a value that lie outside the domain."""
    ends = [(mpq(math.floor(value) + k), mpq(math.floor(value) + k + 1)) for k in (0, -1)]
    if not domain.integer:
        ends = []
    if domain.semi:
        ends += [(min(end, ZERO), max(end, ZERO)) for end in (domain.lower, domain.upper) if end]
    for lower, upper in ends:
        yield (lower + upper) / 2, (lower + upper) / 2
        yield lower + (upper - lower) / 1000, upper - (upper - lower) / 1000
