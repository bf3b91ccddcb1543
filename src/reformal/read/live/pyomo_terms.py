"""Pyomo's expression trees, expanded into terms.

Pyomo's own expansion multiplies and sums in floating point. Here only parts without variables are
left to Pyomo, so a mutable parameter gives the number that a plain one would.
"""

from __future__ import annotations

from importlib import import_module
from typing import Any

from .arithmetic import plus, reciprocal, times
from .description import NotQuadratic, Refusal

_expr = import_module("pyomo.core.expr")
_NUMBERS = import_module("pyomo.core.expr.numvalue").native_numeric_types
_MONOMIAL = _expr.MonomialTermExpression


def is_constant(node: Any) -> bool:
    return type(node) in _NUMBERS or not (
        hasattr(node, "is_potentially_variable") and node.is_potentially_variable()
    )


def number(node: Any) -> Any:
    """The present value of a parameter, a fixed variable or an expression in them."""
    if type(node) in _NUMBERS:
        return node
    try:
        value = _expr.value(node, exception=False)
    except (ArithmeticError, TypeError, ValueError):
        value = None
    if value is None or isinstance(value, (complex, str)):
        raise Refusal(f"{node} has no real value")
    return value


def _is_settled(node: Any) -> bool:
    """Pyomo also calls `exp(0 * x)` fixed, but needs a value of x to work it out."""
    return bool(node.is_fixed()) and not list(_expr.identify_variables(node, include_fixed=False))


def chosen(choice: Any) -> Any:
    """The branch of an `Expr_if` that holds."""
    condition, then, otherwise = choice.args
    if not (is_constant(condition) or condition.is_fixed()):
        raise Refusal("an Expr_if whose condition has variables is not supported")
    return then if number(condition) else otherwise


class Terms:
    """`values[k] * variables[k]`, with None as the variable of a constant, and products."""

    def __init__(self) -> None:
        self.variables: list[Any] = []
        self.values: list[Any] = []
        self.products: list[tuple[Any, Any, Any]] = []  # first, second, value

    def add(self, other: Terms, scale: Any) -> None:
        self.variables += other.variables
        self.values += [times(scale, value) for value in other.values]
        self.products += [(x, y, times(scale, value)) for x, y, value in other.products]

    def cut(self, terms: int, products: int) -> None:
        """Keep only so many."""
        del self.variables[terms:], self.values[terms:], self.products[products:]

    def merged(self) -> Terms:
        """With one term for each variable or product, and none that is zero."""
        sums: dict[tuple[int, int], tuple[Any, Any, Any]] = {}
        linear = [(x, None, value) for x, value in zip(self.variables, self.values)]
        for x, y, value in linear + self.products:
            key = id(x), id(y)
            sums[key] = x, y, plus(sums[key][2], value) if key in sums else value
        merged = Terms()
        for x, y, value in sums.values():
            if value and y is None:
                merged.variables.append(x)
                merged.values.append(value)
            elif value:
                merged.products.append((x, y, value))
        return merged

    def constant(self) -> Any:
        """The value of merged terms, or None if they hold a variable."""
        if self.products or any(x is not None for x in self.variables):
            return None
        return self.values[0] if self.values else 0


class Expander:
    def __init__(self) -> None:
        self.named: dict[int, Terms] = {}

    def expand(self, root: Any, factor: Any, terms: Terms) -> None:
        """Add `factor * root` to the terms, or add a part and raise `NotQuadratic`."""
        variables, values = terms.variables, terms.values
        pending = [((root,), factor)]
        while pending:
            nodes, scale = pending.pop()
            start = len(values)
            others = []
            for node in nodes:
                if type(node) is _MONOMIAL:
                    value, variable = node.args
                    variables.append(variable)
                    values.append(value if type(value) in _NUMBERS else number(value))
                elif is_constant(node):
                    variables.append(None)
                    values.append(number(node))
                elif node.is_variable_type():
                    variables.append(node)
                    values.append(1)
                else:
                    others.append(node)
            if scale != 1:
                values[start:] = [times(scale, value) for value in values[start:]]
            for node in others:
                if isinstance(node, _expr.SumExpression):
                    pending.append((node.args, scale))
                elif isinstance(node, _expr.NegationExpression):
                    pending.append((node.args, times(-1, scale)))
                elif isinstance(node, _expr.ProductExpression) and any(map(is_constant, node.args)):
                    value, rest = node.args if is_constant(node.args[0]) else node.args[::-1]
                    pending.append(((rest,), times(scale, number(value))))
                else:
                    terms.add(self.compound(node), scale)

    def merged(self, node: Any) -> Terms:
        terms = Terms()
        self.expand(node, 1, terms)
        return terms.merged()

    def operand(self, node: Any) -> Terms:
        """In a product, quotient or power, a fixed variable is its value."""
        terms = Terms()
        self.expand(node, 1, terms)
        for place, x in enumerate(terms.variables):
            if x is not None and x.fixed:
                terms.variables[place] = None
                terms.values[place] = times(terms.values[place], number(x))
        return terms.merged()

    def compound(self, node: Any) -> Terms:
        if node.is_named_expression_type():
            if id(node) not in self.named:
                self.named[id(node)] = self.merged(node.expr)
            return self.named[id(node)]
        terms = Terms()
        if isinstance(node, _expr.ProductExpression):
            return _product(*map(self.operand, node.args))
        if isinstance(node, _expr.DivisionExpression):
            divisor = self.operand(node.args[1]).constant()
            if divisor is None:
                raise NotQuadratic
            self.expand(node.args[0], reciprocal(divisor), terms)
            return terms
        if isinstance(node, _expr.Expr_ifExpression):
            return self.merged(chosen(node))
        # Pyomo calls `exp(0 * log(x))` fixed, so the operands are expanded before it is asked.
        operands = list(map(self.operand, node.args))
        exponent = operands[1].constant() if isinstance(node, _expr.PowExpression) else None
        if exponent == 0 or _is_settled(node):
            terms.variables, terms.values = [None], [1 if exponent == 0 else number(node)]
            return terms
        if exponent in (1, 2):
            return operands[0] if exponent == 1 else _product(operands[0], operands[0])
        raise NotQuadratic


def _product(left: Terms, right: Terms) -> Terms:
    terms = Terms()
    for one, other in (left, right), (right, left):
        scale = one.constant()
        if scale is not None:
            terms.add(other, scale)
            return terms
    if left.products or right.products:
        raise NotQuadratic
    for x, a in zip(left.variables, left.values):
        for y, b in zip(right.variables, right.values):
            if x is None or y is None:
                terms.variables.append(y if x is None else x)
                terms.values.append(times(a, b))
            else:
                terms.products.append((x, y, times(a, b)))
    return terms
