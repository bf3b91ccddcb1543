"""Translate what the code does to its gurobipy model."""

from __future__ import annotations

import ast
import re
from contextlib import suppress
from dataclasses import replace
from typing import Literal

from reformal.model.indexed.expressions import (
    Apply,
    Constant,
    Entry,
    Expression,
    Fold,
    For,
    Name,
    Procedure,
    Target,
    Variable,
    When,
    apply,
    free_names,
    upto,
)
from reformal.model.indexed.form import Change, Family, Goal, Relation, RowFamily, VariableKind
from reformal.model.indexed.values import NUMBERS, exact
from reformal.read.indexed import effects
from reformal.read.indexed.calls import Calls, arguments_of
from reformal.read.indexed.containers import is_upto, key_of, parts_of
from reformal.read.indexed.draft import folded_sum
from reformal.read.indexed.terms import INFINITY, RELATIONS
from reformal.read.indexed.things import (
    MODEL,
    Constraint,
    Frame,
    Special,
    Thing,
    Unknown,
    Untranslatable,
    View,
    quoted,
)

_KINDS: dict[Thing, VariableKind] = {
    Constant("B"): "binary",
    Constant("I"): "integer",
    Constant("C"): "continuous",
}
_SENSES: dict[str, Relation] = {"<": "<=", "=": "==", ">": ">=", **RELATIONS}
_HARMLESS_CALLS = {"update", "setParam", "write", "resetParams", "printStats"}
_HINTS = {"start", "branchpriority", "varhintval", "varhintpri", "partition", "modelname"}
_INDEX_NAMES = "ijklmn"
_NO_BOUND = 10**20


class Finished(Exception):
    """The model is solved or returned: what follows is no part of it."""


class Gurobi(Calls):
    def call_model(self, method: str, node: ast.Call) -> Thing:
        line = node.lineno
        if method == "gurobipy.Env":
            return Special("environment")
        if method == "gurobipy.Model":
            if self.has_model or self.context:
                raise Untranslatable("there is more than one model, or the data decides which")
            self.has_model = True
            return MODEL
        if method == "addVar":
            given = arguments_of(node, "lb", "ub", "obj", "vtype", "name")
            return self._family(given, self._key(), (), line)
        if method == "addVars":
            return self._variables(node)
        if method == "optimize":
            self._at_top("the model is solved")
            self.solved_at = line
            raise Finished
        if method == "setObjective":
            given = arguments_of(node, "expr", "sense")
            self._at_top("the objective is set")
            self.goal = Goal(self.goal.maximize, self.number(self.thing(given["expr"])), line)
            if "sense" in given:
                self._set_sense(given["sense"])
        elif method == "setAttr" and len(node.args) == 2:
            self.set_attribute(
                MODEL, ast.unparse(node.args[0]).strip("'").split(".")[-1], node.args[1]
            )
        elif method not in _HARMLESS_CALLS:
            self._constrain(method, node)
        return Unknown(f"the result of `{method}` is used", line)

    def _at_top(self, action: str) -> None:
        if self.context:
            raise Untranslatable(f"{action} within a loop or under a condition")

    def _set_sense(self, node: ast.expr) -> None:
        self._at_top("the sense of the objective is set")
        if (sense := self.thing(node)) not in (Constant(1), Constant(-1), Constant(None)):
            raise Untranslatable("the data decides the sense of the objective")
        if sense != Constant(None):
            self.goal = replace(self.goal, maximize=sense == Constant(-1))

    def set_attribute(self, owner: Thing, name: str, value: ast.expr) -> None:
        word, clauses = name.lower(), tuple(self.context)
        if owner == MODEL and word == "modelsense":
            self._set_sense(value)
        elif isinstance(owner, Variable) and word in ("lb", "ub"):
            bound = _bound(self.data(value), word)
            side: Literal["lower", "upper"] = "lower" if word == "lb" else "upper"
            self.changes.append(Change(clauses, owner, side, bound, self.line))
        elif isinstance(owner, Variable) and word == "vtype":
            kind = Constant(self._kind(value))
            for place, one in enumerate(self.families):
                if one.name == owner.family and one.kind == "binary":
                    # A variable that was made binary keeps that upper bound.
                    upper = apply("min", one.upper, Constant(1)) if one.upper else Constant(1)
                    self.families[place] = replace(one, upper=upper)
            self.changes.append(Change(clauses, owner, "kind", kind, self.line))
        elif owner == MODEL and name.startswith("_"):
            self._at_top("a value is attached to the model")
            self.attached[name] = self.thing(value)
            self.frame.shared |= effects.sources(value)
        elif word not in _HINTS:
            raise Untranslatable(f"setting the attribute `{name}` is not supported")

    def _kind(self, node: ast.expr) -> VariableKind:
        if (kind := _KINDS.get(self.thing(node))) is None:
            raise Untranslatable(f"the type {quoted(node)} is not one of the three plain ones")
        return kind

    def _key(self) -> tuple[Expression, ...]:
        """The key that a new variable is stored under, if it tells the passes apart."""
        key, bound = self.naming[1], tuple(map(Name, self.bound()))
        if key is None:
            return bound
        return tuple(one for one in bound if one.name not in free_names(key)) + key

    def _variables(self, node: ast.Call) -> View:
        given = arguments_of(
            ast.Call(node.func, [], node.keywords), "lb", "ub", "obj", "vtype", "name"
        )
        collections, outer = list(map(self.thing, node.args)), self._key()
        if len(collections) == 1 and self._may_repeat(keys := collections[0]):
            assert isinstance(keys, Expression)
            distinct = apply("==", apply("len", apply("to_set", keys)), apply("len", keys))
            self.assume(distinct, ast.copy_location(ast.Raise(), node))
        with self.inside() as depth:
            key = tuple(
                part for place, one in enumerate(collections) for part in self._axis(one, place)
            )
            if not key:
                raise Untranslatable("`addVars` has no indices")
            variable = self._family(given, outer, key, node.lineno)
            return View(tuple(self.context[depth:]), key, variable)

    def _may_repeat(self, keys: Thing) -> bool:
        """Whether these are numbers or tuples from an argument. gurobipy takes no key twice."""
        match keys:
            case Name(name) | Fold("list", (For(tuple(), Name(name)),)) if name in self.parameters:
                listed = self.container(Name(name)) == "list"
                return listed and self.parameters[name].kind != "label"
        return False

    def _axis(self, collection: Thing, place: int) -> tuple[Expression, ...]:
        if isinstance(collection, Fold) and collection.kind == "list":
            collection = View(collection.clauses, None, collection.body)
        target: Target = _INDEX_NAMES[place % len(_INDEX_NAMES)]
        if isinstance(collection, Expression):
            whole = self.resolved(collection)
            if not self.container(collection) and not isinstance(whole, Procedure):
                collection = upto(collection)
            elif (width := self._width(whole)) > 1:
                target = tuple((_INDEX_NAMES * width)[place : place + width])
        return parts_of(self.number(self.element(collection, target)))

    def _width(self, collection: Expression) -> int:
        """How many parts the members of a collection have, where its form shows it."""
        match self.resolved(collection):
            case Fold("list" | "set", _, Apply("tuple", parts)):
                return len(parts)
            case Fold("dict", _, Apply("tuple", (Apply("tuple", parts), _))):
                return len(parts)
            case Apply("product" | "zip", parts):
                return len(parts)
            case Apply("combinations" | "permutations", (_, Constant(int() as count))):
                return count if count < len(_INDEX_NAMES) else 1
            case Apply("to_list" | "to_set" | "sorted" | ".keys", (inner, *_)):
                return self._width(inner)
        return 1

    def _family(
        self,
        given: dict[str, ast.expr],
        outer: tuple[Expression, ...],
        key: tuple[Expression, ...],
        line: int,
    ) -> Variable:
        def value(name: str, default: Expression) -> Expression:
            found = self.data(given[name]) if name in given else default
            kind = self.container(found) if key else None
            if kind == "list" and not self._is_position(key):
                raise Untranslatable(f"a list for `{name}` needs variables indexed by one range")
            return Entry(found, key_of(key)) if kind else found

        name, clauses = self.claim(self.naming[0]), tuple(self.context)
        variable = Variable(name, outer + key)
        kind = self._kind(given["vtype"]) if "vtype" in given else "continuous"
        lower, upper = _bound(value("lb", Constant(0)), "lb"), _bound(value("ub", INFINITY), "ub")
        label = self._label(given.get("name"), variable, key)
        self.families.append(Family(name, clauses, variable.index, kind, lower, upper, line, label))
        if (cost := value("obj", Constant(0))) != Constant(0):
            term, old = folded_sum(clauses, apply("*", cost, variable)), self.goal.value
            costs = term if old == Constant(0) else apply("+", old, term)
            self.goal = Goal(self.goal.maximize, costs, self.goal.line or line)
        return variable

    def _is_position(self, key: tuple[Expression, ...]) -> bool:
        domain = self.domain_of(key[0].name) if isinstance(key[0], Name) else None
        return len(key) == 1 and domain is not None and is_upto(self.resolved(domain))

    def _text(self, node: ast.expr | None) -> tuple[Expression, ...]:
        """The pieces of a name. A name that cannot be followed changes nothing that matters."""
        with suppress(Untranslatable):
            match node:
                case ast.BinOp(left, ast.Add(), right):
                    pieces = self._text(left), self._text(right)
                    return pieces[0] + pieces[1] if all(pieces) else ()
                case ast.BinOp(ast.Constant(str() as form), ast.Mod(), values):
                    return _filled(re.split("%[dsi]", form), parts_of(self.data(values)))
                case ast.Call(ast.Attribute(ast.Constant(str() as form), "format"), values, []):
                    return _filled(form.split("{}"), tuple(map(self.data, values)))
                case ast.expr():
                    if isinstance(text := self.data(node), Apply) and text.operator == "format":
                        return text.operands
                    return (text,)
        return ()

    def _label(
        self, node: ast.expr | None, variable: Variable, key: tuple[Expression, ...]
    ) -> Expression | None:
        pieces = self._text(node)
        if not all(isinstance(x, Constant) or _is_counter(x, variable.index) for x in pieces):
            return None
        if not pieces or (pieces == (Constant(variable.family),) and variable.index == key):
            return None
        if key:
            pieces += _filled(["[", *[","] * (len(key) - 1), "]"], key)
        return apply("format", *pieces)

    def _constrain(self, method: str, node: ast.Call) -> None:
        if method == "addConstrs":
            given = arguments_of(node, "constrs", "name")
            if not isinstance(rows := given.get("constrs"), ast.GeneratorExp | ast.ListComp):
                raise Untranslatable("`addConstrs` is supported with a generator written in place")
            with self.inside(Frame(self.frame)):
                self.enter(rows.generators)
                self._add_rows(rows.elt, given.get("name"), node.lineno)
        elif method in ("addConstr", "addLConstr", "addQConstr"):
            named_second = method == "addConstr" and len(node.args) == 2
            names = ("lhs", "name") if named_second else ("lhs", "sense", "rhs", "name")
            given = arguments_of(node, *names)
            if "rhs" in given:
                self._add_row(self._constraint(given), given.get("name"), node.lineno)
            else:
                self._add_rows(given["lhs"], given.get("name"), node.lineno)
        elif method == "addRange":
            given = arguments_of(node, "expr", "lower", "upper", "name")
            body = self.number(self.thing(given["expr"]))
            for side, relation in ("lower", _SENSES[">"]), ("upper", _SENSES["<"]):
                row = Constraint(body, relation, self.data(given[side]))
                self._add_row(row, given.get("name"), node.lineno)
        elif method == "addGenConstrIndicator":
            given = arguments_of(node, "binvar", "binval", "lhs", "sense", "rhs", "name")
            switch = self.number(self.thing(given["binvar"]))
            trigger = Constraint(switch, "==", self.data(given["binval"]))
            then = self._constraint(given) if "rhs" in given else self.thing(given["lhs"])
            self._add_row(self.implication(trigger, then), given.get("name"), node.lineno)
        else:
            raise Untranslatable(f"the model's method `{method}` is not supported")

    def _constraint(self, given: dict[str, ast.expr]) -> Constraint:
        match self.thing(given["sense"]):
            case Constant(str() as sense) if sense in _SENSES:
                left, right = (self.number(self.thing(given[side])) for side in ("lhs", "rhs"))
                return Constraint(left, _SENSES[sense], right)
        raise Untranslatable("the data decides the sense of a constraint")

    def _add_rows(self, node: ast.expr, name: ast.expr | None, line: int) -> None:
        if not isinstance(node, ast.IfExp):
            self._add_row(self.thing(node), name, line)
            return
        condition = self.condition(node.test)
        for guard, branch in (condition, node.body), (apply("not", condition), node.orelse):
            with self.inside():
                self.context.append(When(guard, line))
                self._add_rows(branch, name, line)

    def _add_row(self, row: Thing, name: ast.expr | None, line: int) -> None:
        if isinstance(row, Apply) and row.operator in RELATIONS:
            row = Constraint(row.operands[0], RELATIONS[row.operator], row.operands[1])
        if not isinstance(row, Constraint):
            raise Untranslatable("what is added is not a linear or quadratic constraint")
        match row:
            case Constraint(body, "==", Apply("list", (lower, upper)), None):
                self._add_row(Constraint(body, ">=", lower), name, line)
                row = Constraint(body, "<=", upper)
        first = (*self._text(name), None)[0]
        stem = str(first.value).rstrip("_[(,- ") if isinstance(first, Constant) else ""
        clauses = tuple(self.context)
        self.rows.append(
            RowFamily(stem, clauses, row.left, row.relation, row.right, line, row.indicator)
        )


def _is_counter(piece: Expression, index: tuple[Expression, ...]) -> bool:
    """An index, perhaps counted from another start, as in `f"x_{i + 1}"`."""
    match piece:
        case Apply("+" | "-", (Name() as inner, Constant(int()))) if inner in index:
            return True
    return piece in index


def _filled(texts: list[str], values: tuple[Expression, ...]) -> tuple[Expression, ...]:
    if len(texts) != len(values) + 1:
        return ()
    pairs = zip(values, map(Constant, texts[1:]), strict=True)
    return (Constant(texts[0]), *(piece for pair in pairs for piece in pair))


def _bound(value: Expression, side: str) -> Expression | None:
    if isinstance(value, Constant) and type(value.value) in NUMBERS:
        return None if exact(value.value) * (1 if side == "ub" else -1) >= _NO_BOUND else value
    return None if value == (INFINITY if side == "ub" else apply("neg", INFINITY)) else value
