"""A failure in the user's own variables, checked once more against the models as written."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from gmpy2 import mpq

from reformal.certificate import require
from reformal.certificate.obligations import Completion
from reformal.certificate.pair import OTHER
from reformal.certificate.rays import improves_for_ever
from reformal.certificate.statement import Side, Statement
from reformal.model import text
from reformal.model.model import Model, row_name
from reformal.model.special import Special, special_name
from reformal.model.system import Constraint, Domain, Point, Row, System
from reformal.prove.facts import Contrast
from reformal.prove.order import Valued
from reformal.prove.outcome import Excluded, Failure, Misvalued
from reformal.prove.prover import Prover
from reformal.simplify.way_back import original_point

_MOST_VIOLATIONS = 50
Originals = Callable[[Side], System]


class _Located(NamedTuple):
    """A point in a model, whose variable j is `places[j]` in the system and the point."""

    model: Model
    system: System
    places: Sequence[int]
    point: Point

    def named(self) -> dict[str, str]:
        values = zip(
            self.model.variables.names, map(self.point.__getitem__, self.places), strict=True
        )
        return {name: text.number(value) for name, value in values if value}


def as_written(model: Model, value: mpq) -> mpq:
    """A minimised objective's value in the model's own sense."""
    return -value if model.objective.maximize else value


def _located(prover: Prover, originals: Originals, side: Side, point: Point) -> _Located:
    pair = prover.pair
    reduced, places = pair.reduced(side), pair.place(side)
    if not reduced.steps:
        return _Located(reduced.model, pair.system(side), places, point)
    lifted = original_point(reduced, [point[place] for place in places])
    return _Located(reduced.original, originals(side), range(len(lifted)), lifted)


def allowed_point(prover: Prover, originals: Originals, side: Side, point: Point) -> dict[str, str]:
    located = _located(prover, originals, side, point)
    require(located.system.allows(located.point), "a counterexample is not feasible")
    return located.named()


def _entry(rules_out: str, kind: str, side: Side, point: dict[str, str]) -> dict[str, Any]:
    return {
        "rules_out": rules_out,
        "kind": kind,
        "feasible_in": side,
        "point": point,
        "violates": [],
    }


def of_failure(failure: Failure, prover: Prover, originals: Originals) -> dict[str, Any]:
    if isinstance(failure, Excluded):
        point = allowed_point(prover, originals, failure.source, failure.point)
        violations = _violations(failure, prover, originals)
        require(violations, "a counterexample violates nothing")
        entry = _entry("this-map", "feasibility", failure.source, point)
        names = [violation["name"] for violation in violations]
        return {**entry, "violates": names, "violations": violations}
    a, b = prover.pair.statement[:2]

    def values(valued: Valued) -> dict[str, str]:
        return {
            "a": text.number(as_written(a, valued.a)),
            "b": text.number(as_written(b, valued.b)),
        }

    if isinstance(failure, Misvalued):
        points = [allowed_point(prover, originals, "a", one.point) for one in failure.points]
        entry = _entry("this-map", "order" if len(points) > 1 else "value", "a", points[0])
        if len(points) > 1:
            first, second = failure.points
            entry["prefers"] = {"a": _better(first.a, second.a), "b": _better(first.b, second.b)}
        return {**entry, "points": points, "objectives": list(map(values, failure.points))}
    point = allowed_point(prover, originals, "b", failure.point.point)
    best = prover.pair.system("a").objective.value(failure.best)
    return {
        **_entry("this-map", "optimum", "b", point),
        "objectives": [values(failure.point)],
        "optima": values(failure.point._replace(a=best)),
        "better_in_a": allowed_point(prover, originals, "a", failure.best),
    }


def _better(first: mpq, second: mpq) -> str:
    return "neither" if first == second else "first" if first < second else "second"


def of_contrast(contrast: Contrast, statement: Statement, originals: Originals) -> dict[str, Any]:
    side, system = contrast.source, originals(contrast.source)
    model = statement.a if side == "a" else statement.b

    def named(point: Point) -> dict[str, str]:
        return _Located(model, system, range(len(point)), point).named()

    require(all(map(system.allows, contrast.points)), "a counterexample is not feasible")
    points = list(map(named, contrast.points))
    entry = _entry(contrast.rules_out, contrast.kind, side, points[0])
    if contrast.ray is not None:
        require(improves_for_ever(system, contrast.points[0], contrast.ray), "a bad ray")
        entry["direction"] = named(contrast.ray)
    if len(points) > 1:
        worth = (as_written(model, system.objective.value(point)) for point in contrast.points)
        entry.update(points=points, objectives=[{side: text.number(value)} for value in worth])
    return entry


def _violations(failure: Excluded, prover: Prover, originals: Originals) -> list[dict[str, Any]]:
    pair, side = prover.pair, OTHER[failure.source]
    if not pair.own[side]:
        lifted = _located(prover, originals, side, failure.point)
        if found := _broken(lifted, failure, prover):
            return found
    # The rewritten model also has the auxiliaries' rows, and the equations of a given map.
    where = _Located(pair.reduced(side).model, pair.system(side), pair.place(side), failure.point)
    return _broken(where, failure, prover)


def _broken(where: _Located, failure: Excluded, prover: Prover) -> list[dict[str, Any]]:
    own, target = prover.pair.own[OTHER[failure.source]], failure.target
    model, system, places, point = where
    names = dict(zip(places, model.variables.names, strict=True))
    block = (
        set(target.auxiliaries) if isinstance(target, Completion) else own if not target else set()
    )
    labelled: list[tuple[Constraint, str, int]] = [
        *(
            (row, row_name(model, index), model.rows.lines.item(index))
            for index, row in enumerate(system.rows)
        ),
        *zip(
            map(system.domains.__getitem__, places),
            names.values(),
            model.variables.lines.tolist(),
            strict=True,
        ),
        *((one, special_name(one), one.line) for one in system.special),
    ]
    broken = [
        entry
        for entry in labelled
        if prover.misses(entry[0], point) and own.isdisjoint(entry[0].variables())
    ]
    # With auxiliaries, it is these rows together that no completion meets.
    jointly = not broken and bool(own)
    if jointly:
        involved = [entry for entry in labelled if block & entry[0].variables()]
        broken = [entry for entry in involved if not isinstance(entry[0], Domain)] or involved
    elif not broken:
        broken = [entry for entry in labelled if not entry[0].holds(point)]
    return [
        {
            "name": name,
            "line": line or None,
            "text": text.constraint(constraint, names),
            "value": None if jointly else _value(constraint, point),
        }
        for constraint, name, line in broken[:_MOST_VIOLATIONS]
    ]


def _value(constraint: Constraint, point: Point) -> str | None:
    if isinstance(constraint, Special):
        return None
    value = constraint.value(point) if isinstance(constraint, Row) else point[constraint.variable]
    return text.number(value)
