"""The expressions of a map file. The text is parsed, never evaluated."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator, Mapping

from gmpy2 import mpq

from reformal.model.formulas import FUNCTIONS
from reformal.model.model import Model
from reformal.model.names import spelling, spellings
from reformal.model.nonlinear.expression import Expr, apply, number, terms, total, variable
from reformal.model.numbers import decimal_ratio

_DEEPEST = 50
_CALLS = (*FUNCTIONS, "sqrt", "min", "max")
_OPENING = re.compile(r"\s*\(")
_TOKEN = re.compile(
    r"""\s*(?:(?P<number>(?:[0-9]{1,400}\.?[0-9]{0,400}|\.[0-9]{1,400})(?:[eE][+-]?[0-9]{1,3})?(?![0-9.]))
    |(?P<name>(?P<stem>[^\W\d][\w.\#@$]*)(?:\[[^\[\]`]*\]|\([^()`]*\))*)
    |`(?P<quoted>(?:[^`]|``)+)`
    |(?P<sign>\*\*|\S))""",
    re.VERBOSE,
)


class BadExpression(Exception):
    pass


class Parser:
    """Expressions over one model's variables, which are numbered from `first`."""

    def __init__(self, model: Model, first: int) -> None:
        self.source, self.names, self.first = model.source, model.variables.names, first
        self.exact: Mapping[str, int] = {name: index for index, name in enumerate(self.names)}
        self.spelled: dict[str, int | None] = {}
        for index, key in enumerate(spellings(self.names)):
            self.spelled[key] = None if key in self.spelled else index
        self.tokens: list[tuple[str, str]] = []

    def parse(self, text: str) -> Expr:
        if text in self.exact:
            return variable(self.first + self.exact[text])
        self.tokens = [("end", "the end"), *list(self._tokens(text.rstrip()))[::-1]]
        try:
            expr = self._sum(0)
            weights, _ = terms(expr)
        except OverflowError:
            raise BadExpression("its numbers multiply out to one that is too long") from None
        if len(self.tokens) > 1:
            raise BadExpression(f"{self.tokens[-1][1]!r} is not expected in {text[:200]!r}")
        if not any(weight and part.variables for part, weight in weights.items()):
            raise BadExpression(f"{text[:200]!r} names no variable")
        return expr

    def _tokens(self, text: str) -> Iterator[tuple[str, str]]:
        place = 0
        while match := _TOKEN.match(text, place):
            kind, place = match.lastgroup or "", match.end()
            called = match["stem"] in _CALLS and _OPENING.match(text, match.end("stem"))
            if called and self._index(match[kind]) is None:
                kind, place = "stem", match.end("stem")
            yield kind, "^" if match[kind] == "**" and kind == "sign" else match[kind]

    def _accept(self, signs: str) -> str | None:
        kind, text = self.tokens[-1]
        return self.tokens.pop()[1] if kind == "sign" and text in signs else None

    def _sum(self, depth: int) -> Expr:
        parts, sign = [], self._accept("+-") or "+"
        while sign:
            parts.append(self._product(depth) * (-1 if sign == "-" else 1))
            sign = self._accept("+-") or ""
        return total(parts)

    def _product(self, depth: int) -> Expr:
        expr = self._power(depth)
        while True:
            kind, text = self.tokens[-1]
            adjacent = not expr.variables and (kind in ("name", "quoted", "stem") or text == "(")
            sign = self._accept("*/") or ("*" if adjacent else None)
            if sign is None:
                return expr
            other = self._power(depth + expr.depth // 2)
            if sign == "/" and other is number(0):
                raise BadExpression("the expression divides by zero")
            expr = apply(sign, expr, other)

    def _power(self, depth: int) -> Expr:
        if depth > _DEEPEST:
            raise BadExpression(f"the expression is nested more than {_DEEPEST} deep")
        if self._accept("-"):
            return -self._power(depth + 1)
        base = self._factor(depth)
        return base ** self._power(depth + 1) if self._accept("^") else base

    def _factor(self, depth: int) -> Expr:
        name = self.tokens.pop()[1] if self.tokens[-1][0] == "stem" else None
        if self._accept("("):
            operands = [self._sum(depth + 1)]
            while name in ("min", "max") and self._accept(","):
                operands.append(self._sum(depth + 1))
            if not self._accept(")"):
                raise BadExpression("a parenthesis is not closed")
            if name == "sqrt":
                return operands[0] ** mpq(1, 2)
            return operands[0] if name is None else apply(name, *operands)
        kind, text = self.tokens[-1]
        if kind in ("sign", "end"):
            raise BadExpression(f"a name or a number is missing before {text}")
        self.tokens.pop()
        if kind == "number":
            return number(mpq(*decimal_ratio(text)))
        name = text.replace("``", "`")
        if (index := self._index(name)) is None:
            close = difflib.get_close_matches(name[:100], self.names[:5000], 1)
            hint = f"; did you mean {close[0]!r}?" if close else ""
            raise BadExpression(f"{self.source} has no variable {name[:200]!r}{hint}")
        return variable(self.first + index)

    def _index(self, name: str) -> int | None:
        return self.exact.get(name, self.spelled.get(spelling(name)))
