"""A nonlinear map, its differences and its counterexample, in the user's names."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from gmpy2 import mpq

from reformal.certificate.nonlinear.checker import Check
from reformal.certificate.nonlinear.elimination import Define, Eliminator
from reformal.certificate.nonlinear.rules import units
from reformal.certificate.pair import OTHER
from reformal.certificate.statement import Side
from reformal.model import text
from reformal.model.nonlinear import interval
from reformal.model.nonlinear.expression import variable
from reformal.model.nonlinear.interval import Interval
from reformal.model.nonlinear.problem import Constraint
from reformal.model.nonlinear.ranges import Ranges
from reformal.model.nonlinear.text import written
from reformal.model.numbers import approximate, shortest_decimal
from reformal.prove.nonlinear.refute import Witness
from reformal.report.changes import listed

_MOST_DIFFERENCES = 1000
_MOST_VIOLATIONS = 50


def equations(check: Check) -> dict[str, str]:
    """The map in the form that `--map` reads."""
    names, found = check.question.names, {}
    for index, function in check.plan.forward.items():
        image = names[function.index] if function.op == "variable" else written(function, names)
        ours, theirs = (names[index], image) if check.plan.source == "b" else (image, names[index])
        found[ours] = theirs
    return found


def changes(check: Check) -> list[str]:
    names, forward = check.question.names, check.plan.forward
    said, renamed = [], []
    for index, function in forward.items():
        if function.op != "variable":
            said.append(f"{names[index]} = {written(function, names)}")
        elif names[index] != names[function.index]:
            renamed.append(" to ".join(names[j] for j in sorted((index, function.index))))
    linear = all(units(function) for function in forward.values())
    lines = [f"renames {listed(renamed)}"] if renamed else []
    lines += [f"changes {'units' if linear else 'variables'}: {listed(said)}"] if said else []
    for side, reduction in zip(
        (check.plan.source, OTHER[check.plan.source]), check.reductions, strict=True
    ):
        for defined, how in ((True, "an equality determines"), (False, "its rows bound")):
            gone = [names[s.variable] for s in reduction.steps if isinstance(s, Define) == defined]
            lines += [f"takes out of {side.upper()} what {how}: {listed(gone)}"] if gone else []
    used = frozenset().union(*(function.variables for function in forward.values()))
    if own := [names[index] for index in check.source.variables if index not in used]:
        lines.append(f"projects out of {check.plan.source.upper()}: {listed(own)}")
    if check.order == "same":
        lines.append("objective values: B's are a strictly increasing function of A's")
        if len({model.objective.maximize for model in check.question.statement[:2]}) > 1:
            lines[-1] = lines[-1].replace("increasing", "decreasing")
    return lines


def differences(check: Check) -> list[dict[str, Any]]:
    """The constraints that the other model was not shown to imply. Like ones are side by side."""
    goals, found = [*check.open, *check.loosened], []
    objectives_differ = check.order is None or (check.order == "near" and not check.loosened)
    for problem, space in ((check.mapped, "source"), (check.source, "pairs")):
        places = dict.fromkeys(goal.constraint for goal in goals if goal.space == space)
        last = len(problem.constraints) - 1
        objectives_differ |= last in places
        found.append([problem.constraints[k] for k in places if k is not None and k != last])
    theirs, ours = found
    waiting: dict[frozenset[int], list[Constraint]] = {}
    for constraint in ours:
        waiting.setdefault(constraint.body.variables, []).append(constraint)
    pairs: list[tuple[Constraint | None, Constraint | None]] = []
    for constraint in theirs:
        partners = waiting.get(constraint.body.variables)
        pairs.append((partners.pop(0) if partners else None, constraint))
    pairs += [(one, None) for left in waiting.values() for one in left]
    if objectives_differ:
        pairs.append((check.source.constraints[-1], check.target.constraints[-1]))
    sides = check.plan.source, OTHER[check.plan.source]
    return [
        {
            "a": None,
            "b": None,
            **dict(zip(sides, map(_entry, pair), strict=True)),
            "edits": [],
            "reasons": [],
        }
        for pair in pairs[:_MOST_DIFFERENCES]
    ]


def _entry(constraint: Constraint | None) -> dict[str, Any] | None:
    return constraint and {
        "name": constraint.name,
        "line": constraint.line or None,
        "text": constraint.text,
    }


def shown(ends: Interval) -> str:
    """The number itself, or one within the interval's last certain digits."""
    if ends[0] == ends[1]:
        return text.number(ends[0])
    return text.number(shortest_decimal(approximate(interval.middle(ends))))


def located(ranges: Ranges, reduction: Eliminator, names: Sequence[str]) -> dict[str, Any]:
    """A point, and how far the true one may be from it in each variable that is irrational."""
    values = reduction.values()
    point, within = {}, {}
    for index in reduction.original.variables:
        ends = ranges.of(values.get(index, variable(index)))
        value = mpq(number := shown(ends))
        point.update({names[index]: number} if value else {})
        if radius := max(value - ends[0], ends[1] - value):
            within[names[index]] = text.number(mpq(f"{1.5 * approximate(radius) + 1e-300:.0e}") * 2)
    return {"point": point, "within": within}


def _of_optima(check: Check, witness: Witness) -> dict[str, Any]:
    sides = zip(witness.points, check.reductions, strict=True)
    places = [located(ranges, reduction, check.question.names) for ranges, reduction in sides]
    a, b = places[:: 1 if check.plan.source == "a" else -1]
    entry = {"rules_out": "this-map", "kind": "optimum", "feasible_in": "b", "violates": []}
    return {**entry, **b, "better_in_a": a["point"]}


def counterexample(check: Check, witness: Witness) -> dict[str, Any]:
    names, source = check.question.names, check.plan.source
    if witness.kind == "optimum":
        return _of_optima(check, witness)
    side: Side = OTHER[source] if witness.in_target else source
    points = [
        located(ranges, check.reductions[witness.in_target], names) for ranges in witness.points
    ]
    other = check.source if witness.in_target else check.target
    violations = [
        {**(_entry(other.constraints[place]) or {}), "value": value and shown(value)}
        for place, value in list(witness.violated.items())[:_MOST_VIOLATIONS]
    ]
    radii = [entry for point in points for entry in point["within"].items()]
    found = {
        "rules_out": "this-map",
        "kind": witness.kind,
        "feasible_in": side,
        "point": points[0]["point"],
        "violates": [violation["name"] for violation in violations],
        "within": dict(sorted(radii, key=lambda entry: mpq(entry[1]))),
    }
    if witness.kind == "feasibility":
        return {**found, "violations": violations}
    bodies = {
        source: check.source.constraints[-1].body,
        OTHER[source]: check.mapped.constraints[-1].body,
    }
    objectives = [{s: shown(ranges.of(bodies[s])) for s in OTHER} for ranges in witness.points]
    return {**found, "points": [point["point"] for point in points], "objectives": objectives}
