"""A second look at a proof that rests on rounding: do sample points plainly contradict it?"""

from __future__ import annotations

import numpy as np

from reformal.certificate.nonlinear.checker import Check, Space
from reformal.model.nonlinear.floats import Program
from reformal.prove.nonlinear.numeric import Region, are_ordinary

_PLAINLY = 1e-4  # of a row's usual size


def is_contradicted(check: Check) -> bool:
    least = max(_PLAINLY, 1000 * check.question.statement.tolerance)
    spaces: tuple[Space, Space] = "source", "pairs"
    for space in spaces:
        goals = [
            g.condition.expr
            for g in check.asked
            if g.space == space and g.condition.relation == ">="
        ]
        roots = [*check.objectives(space), *goals]
        known = check.assumed[space]
        variables = sorted(
            frozenset().union(*(e.variables for e in (*roots, *(c.expr for c in known))))
        )
        region = Region(known, variables, check.deadline)
        samples = region.samples()
        values = region.values(samples, Program(roots))
        sizes = least * (np.median(np.abs(values), axis=1, keepdims=True) + 1e-6)
        reliable = are_ordinary(values) & are_ordinary(region.values(samples))
        inside = values[:, reliable & region.holds(samples)] / sizes
        if (inside[2:] < -1).any():
            return True
        ours, theirs = np.diff(inside[:2])
        if ((ours * theirs < 0) & (np.minimum(np.abs(ours), np.abs(theirs)) > 1)).any():
            return True
    return False
