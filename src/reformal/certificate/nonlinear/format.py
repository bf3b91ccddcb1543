"""Nonlinear plans as JSON. `docs/certificates.md` describes the format."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from gmpy2 import mpq

from reformal.certificate import Rejected, require
from reformal.certificate.format import index, rational
from reformal.certificate.nonlinear.cover import Inverse, Part, Polar, Sweep
from reformal.certificate.nonlinear.elimination import Define, Press, Step
from reformal.certificate.nonlinear.existence import Spot
from reformal.certificate.nonlinear.fates import Ray
from reformal.certificate.nonlinear.plan import Cutoff, Hint, Optimum, Plan
from reformal.model.formulas import FUNCTIONS, MANY_OPERANDS, TWO_OPERANDS
from reformal.model.nonlinear.expression import Expr, apply, number, variable, walk

KIND = "nonlinear"
KIND_OF_INFEASIBLE, KIND_OF_UNBOUNDED = "nonlinear-infeasible", "nonlinear-unbounded"
T = TypeVar("T")


def encode(plan: Plan) -> dict[str, Any]:
    inverses = (part.value for part in plan.cover if isinstance(part, Inverse))
    steps = [step for step in (*plan.steps_a, *plan.steps_b) if isinstance(step, Press)]
    roots = [*plan.forward.values(), *inverses, *(e for step in steps for _, e in step.limits)]
    places = {expr: place for place, expr in enumerate(walk(roots))}

    def node(expr: Expr) -> list[Any]:
        if expr.operands:
            return [expr.op, *map(places.get, expr.operands)]
        return [expr.op, expr.index if expr.variables else str(expr.value)]

    return {"nodes": list(map(node, places)), **_plain(plan, places)}


def encode_rays(rays: Sequence[Ray]) -> dict[str, Any]:
    return {"rays": _plain(rays, {})}


def _plain(value: Any, places: Mapping[Expr, int]) -> Any:
    if isinstance(value, Expr | mpq):
        return places[value] if isinstance(value, Expr) else str(value)
    if hasattr(value, "_asdict"):
        fields = {name: _plain(field, places) for name, field in value._asdict().items()}
        named = isinstance(value, Step | Part)
        return {"step": type(value).__name__.lower(), **fields} if named else fields
    if isinstance(value, dict):
        return [[key, _plain(item, places)] for key, item in value.items()]
    return [_plain(item, places) for item in value] if isinstance(value, list | tuple) else value


def decode(document: Any) -> Plan:
    return _read(_plan, document)


def decode_rays(document: Any) -> tuple[Ray, Ray]:
    return _read(_rays, document)


def _read(reader: Callable[[Any], T], document: Any) -> T:
    try:
        return reader(document)
    except (KeyError, IndexError, TypeError, ValueError, OverflowError) as error:
        raise Rejected(f"it is malformed ({type(error).__name__}: {error})") from error


def _rays(document: Any) -> tuple[Ray, Ray]:
    a, b = (Ray(*(_numbers(one[name]) or {} for name in Ray._fields)) for one in document["rays"])
    return a, b


def _plan(document: Any) -> Plan:
    nodes: list[Expr] = []
    for op, *operands in document["nodes"]:
        if op in ("number", "variable"):
            (value,) = operands
            nodes.append(number(rational(value)) if op == "number" else variable(index(value)))
        else:
            known = {1: FUNCTIONS, 2: TWO_OPERANDS}.get(len(operands), ())
            require(operands and op in (*known, *MANY_OPERANDS), "an operation is unknown")
            nodes.append(apply(op, *(nodes[index(place)] for place in operands)))
    require(document["source"] in ("a", "b"), "its source is neither model")
    return Plan(
        [_step(fields, nodes) for fields in document["steps_a"]],
        [_step(fields, nodes) for fields in document["steps_b"]],
        document["source"],
        {index(image): nodes[index(place)] for image, place in document["forward"]},
        [_part(fields, nodes) for fields in document["cover"]],
        document["rounded"] is True,
        {index(goal): Hint(_numbers(hint["multipliers"])) for goal, hint in document["hints"]},
        document["approximate"] is True,
        _limit(document["gap"]),
        [_optimum(fields) for fields in document["optima"]],
        _cutoff(document["cutoff"]) if document.get("cutoff") else None,
    )


def _limit(text: Any) -> mpq | None:
    return None if text is None else rational(text)


def _numbers(pairs: Any) -> dict[int, mpq] | None:
    return None if pairs is None else {index(key): rational(value) for key, value in pairs}


def _whole(value: Any) -> int:
    require(type(value) is int, "a count is not a whole number")
    return int(value)


def _step(fields: Any, nodes: list[Expr]) -> Step:
    if fields["step"] == "define":
        return Define(index(fields["variable"]), index(fields["constraint"]))
    require(fields["step"] == "press", "a step is unknown")
    limits = tuple((index(row), nodes[index(place)]) for row, place in fields["limits"])
    return Press(index(fields["variable"]), _whole(fields["way"]), limits)


def _part(fields: Any, nodes: list[Expr]) -> Part:
    if fields["step"] == "inverse":
        return Inverse(index(fields["variable"]), nodes[index(fields["value"])])
    if fields["step"] == "sweep":
        least, most = _limit(fields["least"]), _limit(fields["most"])
        rising = fields["rising"] is True
        return Sweep(index(fields["variable"]), index(fields["image"]), least, most, rising)
    require(fields["step"] == "polar", "a part of the cover is unknown")
    radius = None if fields["radius"] is None else index(fields["radius"])
    return Polar(radius, *(_whole(fields[name]) for name in Polar._fields[1:]))


def _spot(fields: Any) -> Spot:
    values, moving = _numbers(fields["values"]) or {}, list(map(index, fields["moving"]))
    require(all(one in values for one in moving), "a point leaves out a variable")
    return Spot(values, moving)


def _optimum(fields: Any) -> Optimum:
    return Optimum(_spot(fields["spot"]), rational(fields["floor"]))


def _cutoff(fields: Any) -> Cutoff:
    return Cutoff(_spot(fields["spot"]), rational(fields["source"]), _limit(fields["target"]))
