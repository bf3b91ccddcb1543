"""Pyomo's expression trees that are more than quadratic, copied as they were written."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any

from .description import Description, Refusal
from .nodes import FUNCTIONS, Nodes, Walk
from .pyomo_terms import chosen, is_constant, number

_expr = import_module("pyomo.core.expr.numeric_expr")
_OPS = {
    "SumExpression": "+",
    "ProductExpression": "*",
    "DivisionExpression": "/",
    "PowExpression": "^",
    "MinExpression": "min",
    "MaxExpression": "max",
}


class Copier:
    def __init__(self, description: Description, column: Callable[[Any], int]) -> None:
        self.nodes, self.column = Nodes(description), column
        self.walk = Walk(_parts, self.join)

    def difference(self, sides: Sequence[Any]) -> int:
        """The node of the first side, less the second if there is one."""
        nodes: list[int] = list(map(self.walk, sides))
        return nodes[0] if len(nodes) == 1 else self.nodes.minus(*nodes)

    def join(self, tree: Any, operands: list[int]) -> int:
        nodes = self.nodes
        if is_constant(tree):
            return nodes.number(number(tree))
        if tree.is_variable_type():
            return nodes.number(number(tree)) if tree.fixed else nodes.variable(self.column(tree))
        if tree.is_named_expression_type() or isinstance(tree, _expr.Expr_ifExpression):
            return operands[0]
        if isinstance(tree, _expr.NegationExpression):
            return nodes.scaled(-1, operands[0])
        if isinstance(tree, _expr.UnaryFunctionExpression) and tree.getname() in FUNCTIONS:
            return nodes.function(tree.getname(), operands[0])
        op = next((_OPS[c.__name__] for c in type(tree).__mro__ if c.__name__ in _OPS), None)
        if op is None:
            raise Refusal(f"the nonlinear expression {tree.getname()} is not supported")
        return nodes.total(operands) if op == "+" else nodes.apply(op, *operands)


def _parts(tree: Any) -> Sequence[Any]:
    if is_constant(tree) or tree.is_variable_type():
        return ()
    return [chosen(tree)] if isinstance(tree, _expr.Expr_ifExpression) else list(tree.args)
