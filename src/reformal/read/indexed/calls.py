"""Translate calls of Python's built-in functions, of its library, and of collections' methods."""

from __future__ import annotations

import ast
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import cast

from reformal.model.indexed.expressions import (
    Apply,
    Constant,
    Expression,
    Fold,
    FoldKind,
    For,
    Name,
    When,
    apply,
    substituted,
    upto,
)
from reformal.model.indexed.library import CHANGERS, OPERATORS
from reformal.read.indexed import effects
from reformal.read.indexed.containers import grouped, key_of
from reformal.read.indexed.draft import folded_sum, is_data, total
from reformal.read.indexed.terms import INFINITY, Terms
from reformal.read.indexed.things import (
    DATA,
    MODEL,
    Frame,
    Function,
    Group,
    Heap,
    Imported,
    Special,
    Thing,
    Untranslatable,
    View,
    quoted,
)

# The operator, and the least and most arguments.
_PLAIN = {
    **{f"builtins.{name}": (name, 1, 1) for name in ("len", "abs", "int", "round", "reversed")},
    **{f"builtins.{name}": (f"to_{name}", 1, 1) for name in ("list", "tuple", "set", "dict")},
    **{f"{owner}.{n}": (n, 1, 1) for owner in ("math", "numpy") for n in ("floor", "ceil")},
    **{
        f"itertools.{name}": (name, 2, 2)
        for name in ("combinations", "combinations_with_replacement")
    },
    "itertools.permutations": ("permutations", 1, 2),
    "itertools.pairwise": ("pairwise", 1, 1),
    "itertools.chain": ("chain", 0, 99),
    "builtins.zip": ("zip", 1, 99),
    "builtins.frozenset": ("to_set", 1, 1),
    "builtins.pow": ("**", 2, 2),
    "builtins.str": ("format", 1, 1),
    "math.fabs": ("abs", 1, 1),
    "math.trunc": ("int", 1, 1),
    "copy.deepcopy": ("deepcopy", 1, 1),
    "gurobipy.tuplelist": ("to_list", 1, 1),
    "gurobipy.tupledict": ("to_dict", 1, 1),
}
_EMPTY: dict[str, Expression] = {
    **{f"builtins.{name}": apply(name) for name in ("list", "tuple", "set")},
    **dict.fromkeys(("builtins.dict", "gurobipy.tupledict"), apply("to_dict", apply("list"))),
    **dict.fromkeys(("gurobipy.LinExpr", "gurobipy.QuadExpr"), Constant(0)),
    "gurobipy.tuplelist": apply("list"),
}
_SUMS = ("builtins.sum", "gurobipy.quicksum", "math.fsum")


def arguments_of(node: ast.Call, *names: str) -> dict[str, ast.expr]:
    """By name, whether they were given by position or by keyword."""
    given = dict(zip(names, node.args, strict=False))
    given.update((one.arg or "", one.value) for one in node.keywords)
    if len(given) < len(node.args) + len(node.keywords) or not given.keys() <= set(names):
        raise Untranslatable(f"the arguments of {quoted(node.func)} are not supported")
    return given


class Calls(Terms):
    @abstractmethod
    def call_model(self, method: str, node: ast.Call) -> Thing: ...

    @abstractmethod
    def call_function(self, function: Function, node: ast.Call) -> Thing: ...

    @abstractmethod
    def assume(self, condition: Expression, node: ast.stmt) -> None: ...

    def call(self, node: ast.Call) -> Thing:
        if isinstance(node.func, ast.Attribute):
            owner = self.thing(node.func.value)
            if owner == MODEL:
                return self.call_model(node.func.attr, node)
            if not isinstance(owner, Imported):
                return self._method(owner, node.func.attr, node)
        callee = self.thing(node.func)
        if isinstance(callee, Function):
            return self.call_function(callee, node)
        if isinstance(callee, Name) and self.locals is not None and not node.keywords:
            return apply("call", callee, *map(self.data, node.args))
        if isinstance(callee, Imported) and (result := self._library(callee.path, node)):
            return result
        raise Untranslatable(f"this call of {quoted(node.func)} is not supported")

    def _library(self, path: str, node: ast.Call) -> Thing | None:
        name, count = path.removeprefix("builtins."), len(node.args)
        if path in _EMPTY and not count and not node.keywords:
            return _EMPTY[path]
        if name in ("gurobipy.Model", "gurobipy.Env"):
            return self.call_model(name, node)
        if name in ("print", "open") and self.locals is None and not effects.mutated([node]):
            return Special("file")
        if path == "json.load" and count == 1 and self.frame.find("data file") == DATA:
            return DATA
        if count and (result := self._with_keywords(path, name, node)):
            return result
        if node.keywords or not count:
            return None
        if name in ("any", "all") and count == 1:
            return self._fold(cast(FoldKind, name), node.args[0])
        if name == "isinstance" and count == 2:
            return self._is_instance(self.data(node.args[0]), node.args[1])
        things = list(map(self.thing, node.args))
        if name == "gurobipy.LinExpr" and count == 2:
            if not isinstance(things[1], View):
                return self.combined("*", self.number(things[0]), self.number(things[1]))
            if isinstance(pairs := self._of_views("zip", things), View):
                factors = (self.entry(pairs.element, Constant(place)) for place in (0, 1))
                return folded_sum(pairs.clauses, self.number(self.combined("*", *factors)))
        if any(isinstance(one, View) for one in things):
            return self._of_views(name, things)
        if name in ("float", "gurobipy.LinExpr", "gurobipy.QuadExpr") and count == 1:
            infinite: dict[Expression, Expression]
            infinite = {Constant("inf"): INFINITY, Constant("-inf"): apply("neg", INFINITY)}
            value = self.number(things[0])
            return infinite.get(value, value)
        if not all(map(is_data, things)):
            return None
        values = cast(list[Expression], things)
        if name == "range" and count <= 3:
            return upto(values[0]) if count == 1 else apply("range", *values)
        if name == "bool" and count == 1:
            return self.as_condition(values[0])
        if path in _PLAIN and _PLAIN[path][1] <= count <= _PLAIN[path][2]:
            return apply(_PLAIN[path][0], *values)
        return None

    def _with_keywords(self, path: str, name: str, node: ast.Call) -> Thing | None:
        if path in _SUMS:
            given = arguments_of(node, "iterable", "start")
            start = [self.number(self.thing(given["start"]))] if "start" in given else []
            return total([*start, self._sum(node.args[0], path == "gurobipy.quicksum")])
        if name in ("min", "max"):
            return self._extreme(cast(FoldKind, name), node)
        if name == "sorted":
            return apply("sorted", *self._sorting(self.data(node.args[0]), node, "iterable"))
        if name == "enumerate":
            given = arguments_of(node, "iterable", "start")
            start = [self.data(given["start"])] if "start" in given else []
            if isinstance(things := self.thing(node.args[0]), View) and not start:
                return self._of_views(name, [things])
            return apply(name, self.data(node.args[0]), *start)
        if name == "zip" and [one.arg for one in node.keywords] == ["strict"]:
            if (strict := self.condition(node.keywords[0].value)) != Constant(False):
                if strict != Constant(True) or self.locals is not None:
                    return None
                for lengths in pairwise(self._length(self.thing(one)) for one in node.args):
                    self.assume(apply("==", *lengths), ast.copy_location(ast.Expr(node), node))
            return self._library(path, ast.Call(node.func, node.args, []))
        if name == "itertools.product":
            repeat = arguments_of(ast.Call(node.func, [], node.keywords), "repeat").get("repeat")
            match self.data(repeat) if repeat else Constant(1):
                case Constant(int() as times) if 0 < times < 10:
                    return apply("product", *[*map(self.data, node.args)] * times)
        return None

    def _is_instance(self, value: Expression, kinds: ast.expr) -> Expression | None:
        things = set(map(self.thing, kinds.elts if isinstance(kinds, ast.Tuple) else [kinds]))
        if things == {Imported("builtins.int")}:
            return apply("==", apply("floor", value), value)
        if things == {Imported("builtins.int"), Imported("builtins.float")}:
            return Constant(True)
        return None

    def _passes(self, node: ast.expr) -> View:
        """The clauses and element of a generator or any other collection."""
        thing = self.thing(node)
        if isinstance(thing, Fold) and thing.kind == "list":
            return View(thing.clauses, None, thing.body)
        return self._spread(thing)

    def _spread(self, thing: Thing) -> View:
        with self.inside() as depth:
            element = self.element(thing)
            return View(tuple(self.context[depth:]), None, element)

    def _fold(self, kind: FoldKind, node: ast.expr, default: Expression | None = None) -> Fold:
        view = self._passes(node)
        if not isinstance(view.element, Expression) or not is_data(view.element):
            raise Untranslatable(f"{kind}() is applied to variables")
        body = self.as_condition(view.element) if kind in ("all", "any") else view.element
        return Fold(kind, view.clauses, body, default)

    def _sum(self, node: ast.expr, of_values: bool) -> Expression:
        def summed(thing: Thing) -> Expression:
            if isinstance(thing, Heap):
                return total(list(map(summed, thing.parts)))
            if isinstance(thing, Group):
                return total(list(map(self.number, thing.parts)))
            if isinstance(thing, Apply) and thing.operator in ("list", "tuple"):
                return total(list(map(self.number, thing.operands)))
            if isinstance(thing, Fold) and thing.kind == "list":
                return folded_sum(thing.clauses, self.number(thing.body))
            if not isinstance(thing, View) or (thing.key and not of_values):
                thing = self._spread(thing)
            return folded_sum(thing.clauses, self.number(thing.element))

        return summed(self.thing(node))

    def _extreme(self, kind: FoldKind, node: ast.Call) -> Expression:
        if len(node.args) > 1 and not node.keywords:
            return apply(kind, *map(self.data, node.args))
        given = arguments_of(node, "iterable", "key", "default")
        if len(node.args) > 1 or {"key", "default"} <= given.keys():
            raise Untranslatable(f"the arguments of {kind}() are not supported")
        if "key" in given:
            items = self.data(node.args[0])
            ranked = apply(
                "sorted", items, self._keys(items, given["key"]), Constant(kind == "max")
            )
            return cast(Expression, self.entry(ranked, Constant(0)))
        default = self.data(given["default"]) if "default" in given else None
        return self._fold(kind, node.args[0], default)

    def _sorting(self, items: Expression, node: ast.Call, *first: str) -> list[Expression]:
        given = arguments_of(node, *first, "key", "reverse")
        keys = self._keys(items, given["key"]) if "key" in given else Constant(None)
        return [items, keys, self.data(given.get("reverse", ast.Constant(False)))]

    def _keys(self, items: Expression, function: ast.expr) -> Expression:
        name, body = "the item", None
        if isinstance(function, ast.Lambda) and len(function.args.args) == 1:
            name, body = function.args.args[0].arg, function.body
        with self.inside(Frame(self.frame)) as depth:
            self.bind(name, self.element(items, name if body else "k"))
            key = self.data(body or ast.Call(function, [ast.Name(name, ast.Load())], []))
            return Fold("list", tuple(self.context[depth:]), key)

    def _of_views(self, name: str, things: list[Thing]) -> Thing | None:
        first = things[0]
        if isinstance(first, View) and len(things) == 1:
            if name == "len":
                return self._length(first)
            if name == "list":
                return self.listed(self._spread(first))
            if name in ("dict", "gurobipy.tupledict") and first.key:
                return first
        if name not in ("zip", "enumerate") or any(getattr(one, "key", None) for one in things):
            return None
        lengths = list(dict.fromkeys(map(self._length, things)))
        with self.inside() as depth:
            place = self.loop_over("i", upto(apply("min", *lengths) if lengths[1:] else lengths[0]))
            parts = [place] * (name == "enumerate") + [self.entry(one, place) for one in things]
            return View(tuple(self.context[depth:]), None, grouped("tuple", parts))

    def _length(self, thing: Thing) -> Expression:
        if isinstance(thing, View):
            if len(thing.clauses) == 1 and not isinstance(thing.clauses[0], When):
                return apply("len", thing.clauses[0].domain)
            return Fold("sum", thing.clauses, Constant(1))
        return apply("len", self.number(thing))

    def _method(self, owner: Thing, name: str, node: ast.Call) -> Thing:
        if isinstance(owner, View) and owner.key and not node.keywords:
            if result := self._of_dictionary(owner, name, node.args):
                return result
        elif owner == Special("environment"):
            return Constant(None)
        elif isinstance(owner, Expression) and not is_data(owner) and name == "copy":
            return owner
        elif isinstance(owner, Expression) and is_data(owner):
            if name == "sort" and self.locals is not None:
                return apply(".sort", *self._sorting(owner, node))
            if name == "select" and not node.keywords:
                with self.inside() as depth:
                    names = tuple("ijklmn"[: len(node.args)])
                    key = cast(Apply, self.loop_over(names, owner))
                    view = View(tuple(self.context[depth:]), key.operands, key)
                return self.listed(self._selected(view, node.args))
            known = f".{name}" in OPERATORS or (f".{name}" in CHANGERS and self.locals is not None)
            if known and not node.keywords:
                return apply(f".{name}", owner, *map(self.data, node.args))
        raise Untranslatable(f"this call of {quoted(node.func)} is not supported")

    def _of_dictionary(self, view: View, name: str, given: Sequence[ast.expr]) -> Thing | None:
        key = key_of(view.key or ())
        if name in ("keys", "values", "items") and not given:
            elements = {"keys": key, "values": view.element, "items": Group((key, view.element))}
            return self.listed(View(view.clauses, None, elements[name]))
        if name == "get" and len(given) == 2:
            index = self.data(given[0])
            present = apply("in", index, Fold("set", view.clauses, key))
            return self.merged(present, self.entry(view, index), self.thing(given[1]))
        if name == "select":
            return replace(self._selected(view, given), key=None)
        if name == "sum":
            view = self._selected(view, given)
            return folded_sum(view.clauses, self.number(view.element))
        if name != "prod" or not given:
            return None
        weights, view = self.data(given[0]), self._selected(view, given[1:])
        key = key_of(view.key or ())
        # A parameter's shape gives it every key.
        whole = isinstance(weights, Name) and weights.name in self.parameters
        present_only = () if whole else (When(apply("in", key, weights), self.line),)
        term = self.combined("*", self.entry(weights, key), view.element)
        return folded_sum(view.clauses + present_only, self.number(term))

    def _selected(self, view: View, pattern: Sequence[ast.expr]) -> View:
        """The part of a `tupledict` whose keys match, where `"*"` matches anything."""
        wanted = list(map(self.data, pattern))
        with self.inside() as depth:
            view = self.opened(view)
            view = replace(view, clauses=tuple(self.context[depth:]))
        for place, value in enumerate(wanted):
            if value == Constant("*"):
                continue
            key = view.key or ()
            if len(key) not in (1, len(wanted)):
                raise Untranslatable("a pattern must have a part for each part of the keys")
            part = key[place] if len(key) == len(wanted) else self.entry(key[0], Constant(place))
            view = self._matching(view, self.number(part), value)
        return view

    def _matching(self, view: View, part: Expression, value: Expression) -> View:
        domain = self.domain_of(value.name) if isinstance(value, Name) else None
        for loop in view.clauses:
            same = (
                isinstance(loop, For)
                and domain
                and self.resolved(loop.domain) == self.resolved(domain)
            )
            if same and isinstance(part, Name) and getattr(loop, "target", None) == part.name:
                rest = tuple(one for one in view.clauses if one is not loop)
                return substituted(replace(view, clauses=rest), {part.name: value})
        guard = apply("in" if self.container(value) else "==", part, value)
        return replace(view, clauses=(*view.clauses, When(guard, self.line)))
