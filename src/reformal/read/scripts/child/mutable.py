"""A Pyomo model's mutable parameters: the model in terms of them, and its other instances.

An expression is a list: its kind, then its parts.
"""

from __future__ import annotations

import math
from fractions import Fraction
from importlib import import_module
from typing import Any

from ... import live
from ...live.description import Lines, Refusal, line_of
from ...live.labels import subscript
from ...live.wire import to_bytes
from .job import Reply

_core = import_module("pyomo.core")
_expr = import_module("pyomo.core.expr")
_OPERATORS = (
    (_expr.SumExpression, "+"),
    (_expr.ProductExpression, "*"),
    (_expr.DivisionExpression, "/"),
    (_expr.PowExpression, "**"),
    (_expr.NegationExpression, "neg"),
    (_expr.numeric_expr.MinExpression, "min"),
    (_expr.numeric_expr.MaxExpression, "max"),
)
_DEEPEST = 60
Node = list[Any]


def _name(member: Any) -> str:
    parent = member.parent_component()
    return str(parent.name if parent is member else f"{parent.name}[{subscript(member.index())}]")


def _parameters(model: Any) -> dict[str, Any]:
    families = [one for one in model.component_objects(_core.Param) if one.mutable]
    members = [member for family in families for member in family.values()]
    return {_name(one): one for one in members if _is_number(_core.value(one, exception=False))}


def _is_number(value: Any) -> bool:
    return hasattr(value, "__float__") and math.isfinite(value)


def assign(model: Any, values: dict[str, Any]) -> list[str]:
    """Set parameters by their names. Gives the names that are no parameter's."""
    parameters = _parameters(model)
    for name in values.keys() & parameters.keys():
        parameters[name].set_value(values[name])
    return [name for name in values if name not in parameters]


def replies(model: Any, settings: list[dict[str, Any]], lines: Lines) -> list[bytes]:
    """The model for each setting of its parameters, which get their own values back."""
    parameters = _parameters(model)
    own = {name: one.value for name, one in parameters.items()}
    blank, found = Reply(-1, -1), []
    try:
        for setting in settings:
            stage = "AssertionError: "  # Pyomo checks a value against the parameter's domain.
            try:
                assign(model, setting)
                stage = ""
                found.append(blank.header() + to_bytes(live.describe(model, lines)))
            except Exception as error:
                cause = " ".join(str(error).split()) or type(error).__name__
                found.append(blank.header(stage + cause, getattr(error, "line", 0)))
    finally:
        for name, value in own.items():
            parameters[name]._value = value
    return found


def outline(model: Any, lines: Lines) -> dict[str, Any]:
    parameters = _parameters(model)
    result: dict[str, Any] = {"parameters": [], "untranslated": None}
    writer = _Writer({id(one): name for name, one in parameters.items()}, lines)
    for name, one in parameters.items():
        line, family = line_of(lines, "parameter", one), one.parent_component()
        domain = _domain(family.domain)
        if domain is None or getattr(family, "_validate", None):
            result["untranslated"] = [line, f"the domain or the rule that validates {name}"]
        value = one.value if isinstance(one.value, int) else float(one.value)
        result["parameters"].append([name, *(domain or (False, None, None)), value, line])
    try:
        result.update(writer.model(model))
    except Refusal as refusal:
        result["untranslated"] = [writer.line, str(refusal)]
    return result


def _domain(domain: Any) -> tuple[bool, Any, Any] | None:
    """Whether it has only integers, and each bound with its sign."""
    if domain.name in ("Any", "AnyWithNone") or type(domain).__name__ == "_ImplicitAny":
        return False, None, None
    interval = domain.get_interval()
    if not interval or interval[2] not in (0, 1) or (interval[2] and (interval[0] or 0) % 1):
        return None
    lower, upper, step = interval
    return (
        bool(step),
        None if lower is None else [">=" if lower in domain else ">", lower],
        None if upper is None else ["<=" if upper in domain else "<", upper],
    )


def _constant(value: Any) -> Node:
    if not _is_number(value):
        return ["text", str(value)]
    return ["number", str(Fraction(repr(float(value))) if value % 1 else int(value))]


def _index(variable: Any) -> list[Node]:
    index = variable.index()
    parts = () if index is None else index if isinstance(index, tuple) else (index,)
    return [["text", part] if isinstance(part, str) else _constant(part) for part in parts]


class _Writer:
    def __init__(self, parameters: dict[int, str], lines: Lines) -> None:
        self.parameters, self.lines, self.line = parameters, lines, 0
        self.variables: set[int] = set()

    def model(self, model: Any) -> dict[str, Any]:
        families: dict[str, Any] = {}
        for one in model.component_data_objects(_core.Var, active=True):
            self.line, name = line_of(self.lines, "variable", one), one.parent_component().name
            families.setdefault(name, [name, self.line, []])[2].append(self.variable(one))
            self.variables.add(id(one))
        for one in model.component_data_objects(_core.SOSConstraint, active=True):
            self.line = line_of(self.lines, "sos", one)
            raise Refusal("SOS constraints are not supported")
        rows = []
        for one in model.component_data_objects(_core.Constraint, active=True):
            self.line, sides = line_of(self.lines, "row", one), one.expr.args
            sign = "==" if isinstance(one.expr, _expr.EqualityExpression) else "<="
            for left, right in zip(sides, sides[1:]):
                if not _is_open(left) and not _is_open(right):
                    rows.append([_name(one), self.side(left), sign, self.side(right), self.line])
        objective = [False, _constant(0), 0]
        for one in model.component_data_objects(_core.Objective, active=True):
            self.line = line_of(self.lines, "objective", one)
            objective = [not one.is_minimizing(), self.side(one.expr), self.line]
        return {"families": list(families.values()), "rows": rows, "objective": objective}

    def variable(self, one: Any) -> list[Any]:
        if one.fixed:
            if not all(_is_open(b) or _core.is_constant(b) for b in (one.lower, one.upper)):
                raise Refusal(f"{one.name} is fixed, and its bounds depend on parameters")
            value = _constant(one.value)
            return [_index(one), one.is_integer() and one.value % 1 == 0, value, value]
        bounds = [None if _is_open(bound) else self.term(bound) for bound in (one.lower, one.upper)]
        return [_index(one), one.is_integer(), *bounds]

    def side(self, node: Any) -> Node:
        degree = _core.polynomial_degree(node) if hasattr(node, "polynomial_degree") else 0
        if degree is None or degree > 2:
            raise Refusal("the expression is more than quadratic")
        return self.term(node)

    def term(self, node: Any, depth: int = 0) -> Node:
        if depth > _DEEPEST:
            raise Refusal(f"the expression is nested more than {_DEEPEST} deep")
        if id(node) in self.parameters:
            return ["parameter", self.parameters[id(node)]]
        if id(node) in self.variables:
            if node.fixed:
                return _constant(node.value)
            return ["variable", node.parent_component().name, *_index(node)]
        if _core.is_constant(node) and _is_number(_core.value(node)):
            return _constant(_core.value(node))
        if hasattr(node, "is_named_expression_type") and node.is_named_expression_type():
            return self.term(node.expr, depth + 1)
        sign = next((sign for kind, sign in _OPERATORS if isinstance(node, kind)), None)
        if isinstance(node, _expr.UnaryFunctionExpression) and node.getname() in (
            "abs",
            "floor",
            "ceil",
        ):
            sign = node.getname()
        if sign is None:
            raise Refusal(f"`{str(node)[:60]}` is not supported")
        return [sign, *(self.term(part, depth + 1) for part in node.args)]


def _is_open(bound: Any) -> bool:
    return bound is None or (isinstance(bound, float) and math.isinf(bound))
