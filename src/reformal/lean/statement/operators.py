"""Python's operators and built-in functions, on values that are translated already."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce

from reformal.lean.statement import Unstatable
from reformal.lean.statement.collections import START, Collections
from reformal.lean.statement.values import (
    Collection,
    Value,
    as_number,
    as_whole,
    before,
    nonzero,
    same,
)
from reformal.lean.terms import (
    Term,
    apply,
    both,
    choice,
    less,
    negation,
    number,
    real,
)

_ORDERS = {"<": "<", "<=": "≤", ">": "<", ">=": "≤"}
_PAIRINGS = {"combinations": "<", "combinations_with_replacement": "≤", "permutations": "≠"}
_POWERS = {number(power, "int"): power for power in range(9)}


class Operators(Collections):
    def applied(self, operator: str, values: list[Value]) -> Value:
        if operator in ("==", "!="):
            equation = same(*values)
            if operator == "==":
                return equation
            return replace(equation, op="≠") if equation.op == "=" else negation(equation)
        if operator in _ORDERS:
            left, right = values[::-1] if operator.startswith(">") else values
            return before(left, right, _ORDERS[operator])
        if operator in ("truth", "not"):
            return (negation if operator == "not" else both)(self.truth(values[0]))
        if operator == "in":
            return self.contains(self.collection(values[1]), values[0])
        if operator == "tuple":
            return tuple(values)
        if operator in ("list", "set"):
            found = self.written_out(values)
            return found if operator == "list" else self.as_set(found)
        if operator == "range":
            return self.span(*map(as_whole, values))
        if all(isinstance(one, Term) for one in values):
            return self._arithmetic(operator, [as_number(one) for one in values])
        return self._of_collections(operator, values)

    def _of_collections(self, operator: str, values: list[Value]) -> Value:
        first = self.collection(values[0])
        if operator in _PAIRINGS and values[1:] == [number(2, "int")]:
            return self.pairs(first, _PAIRINGS[operator])
        if operator == "enumerate" and (size := first.size):
            start = as_whole(values[1]) if values[1:] else START
            stop = size if start == START else apply("+", start, size)
            return self.zipped(replace(self.span(start, stop), size=size), first)
        if operator == "*" and first.size == number(1, "int") and first.is_list and first.entry:
            only = first.entry(START)
            return self.listed(as_whole(values[1]), lambda _: only)
        is_table = first.entry is not None and not first.is_list
        if operator in (".values", ".items") and is_table and (entry := first.entry):
            pairs = operator == ".items"
            return Collection(
                lambda: ((key, entry(key)) if pairs else entry(key) for key in first.passes()),
                size=first.size,
                repeats=first.repeats,
            )
        methods: dict[str, Callable[..., Value]] = {
            "len": self.length,
            "zip": self.zipped,
            "reversed": self.backwards,
            "pairwise": self.neighbours,
            "product": self.product,
            **dict.fromkeys(("to_set", "|", ".union"), self.as_set),
            **dict.fromkeys(("+", "chain"), self.chained),
            **dict.fromkeys(("to_list", "to_tuple", ".keys"), _as_list),
        }
        if operator not in methods:
            raise Unstatable(f"`{operator.lstrip('.')}` is applied to a collection")
        return methods[operator](*map(self.collection, values))

    def _arithmetic(self, operator: str, terms: list[Term]) -> Term:
        if operator in ("+", "-", "*", "neg"):
            return apply(operator, *terms)
        if operator in ("min", "max"):
            return reduce(partial(apply, "larger" if operator == "max" else "smaller"), terms)
        if operator in ("/", "//", "%"):
            return self._divided(operator, *terms)
        if operator == "**" and terms[1] in _POWERS:
            return reduce(partial(apply, "*"), [terms[0]] * _POWERS[terms[1]] or [number(1, "int")])
        if operator == "abs":
            return apply("larger", terms[0], apply("neg", terms[0]))
        if operator in ("floor", "ceil", "int"):
            down, up = _floor(terms[0]), apply("neg", _floor(apply("neg", terms[0])))
            towards_zero = choice(less(terms[0], START), up, down)
            rounded = {"floor": down, "ceil": up, "int": towards_zero}[operator]
            return terms[0] if terms[0].sort == "int" else rounded
        raise Unstatable(f"`{operator}` is used")

    def _divided(self, operator: str, dividend: Term, divisor: Term) -> Term:
        self.need(nonzero(divisor))
        quotient = apply("/", real(dividend), divisor)
        if operator == "/":
            return quotient
        whole = dividend.sort == divisor.sort == "int"
        if whole and self.evident(less(START, divisor)):  # then Lean rounds as Python does
            return apply("/" if operator == "//" else "%", dividend, divisor)
        if operator == "//":
            return _floor(quotient)
        return apply("-", dividend, apply("*", divisor, _floor(quotient)))


def _floor(term: Term) -> Term:
    return Term("floor", "int", (real(term),))


def _as_list(collection: Collection) -> Collection:
    return collection if collection.is_list else replace(collection, entry=None)
