"""Indices: renaming them, comparing forms whatever they are called, and fixing their values."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any, TypeVar

from reformal.model.indexed.expressions import (
    Apply,
    Clause,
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
    bound_by,
    element_of,
    free_names,
    names_in,
    rewritten,
    substituted,
    unused,
    walk,
)
from reformal.model.indexed.form import Family, RowFamily

T = TypeVar("T")
Namer = Callable[[str, Sequence[str]], str]  # from an index's name, and those of the outer ones
_REMARKS = ("line", "text", "label")


@dataclass(frozen=True)
class Scoped:
    """Expressions under clauses, as one node that the helpers for nodes understand."""

    clauses: tuple[Clause, ...]
    body: tuple[Any, ...]


def _reindexed(node: Any, namer: Namer, names: dict[str, str], outer: tuple[str, ...]) -> Any:
    if isinstance(node, Name):
        return Name(names.get(node.name, node.name))
    if isinstance(node, tuple):
        return tuple(_reindexed(one, namer, names, outer) for one in node)
    if isinstance(node, Procedure):
        return replace(node, inputs=_reindexed(node.inputs, namer, names, outer))
    if not is_dataclass(node) or isinstance(node, Constant | type):
        return node
    parts, changed = {part.name: getattr(node, part.name) for part in fields(node)}, {}
    if "default" in parts:
        changed["default"] = _reindexed(parts.pop("default"), namer, names, outer)
    if "clauses" in parts:
        names, clauses = dict(names), []

        def bind(target: Target) -> Target:
            nonlocal outer
            if not isinstance(target, str):
                return tuple(map(bind, target))
            names[target] = namer(target, outer)
            outer += (names[target],)
            return names[target]

        for clause in parts.pop("clauses"):
            new = _reindexed(clause, namer, names, outer)
            clauses.append(replace(new, target=bind(new.target)) if isinstance(new, For) else new)
        changed["clauses"] = tuple(clauses)
    changed |= {name: _reindexed(part, namer, names, outer) for name, part in parts.items()}
    return replace(node, **changed)


def apart(node: T, taken: Collection[str] = ()) -> T:
    """A copy in which no index has the name of another in scope, or a name that is taken."""
    avoided = free_names(node).union(taken)

    def namer(name: str, outer: Sequence[str]) -> str:
        return unused(name, lambda one: one in avoided or one in outer)

    return _reindexed(node, namer, {}, ())  # type: ignore[no-any-return]


def key(node: object) -> Hashable:
    """Equal for two nodes only if they mean the same, and whatever their indices are called."""
    return _bare(_reindexed(node, lambda _, outer: f"#{len(outer)}", {}, ()))


def _bare(node: Any) -> Hashable:
    if isinstance(node, tuple):
        return tuple(map(_bare, node))
    if isinstance(node, Constant):
        return "Constant", repr(node.value)
    if not is_dataclass(node):
        return node  # type: ignore[no-any-return]
    ignored = (*_REMARKS, "name") if isinstance(node, RowFamily | Family) else _REMARKS
    parts = (getattr(node, part.name) for part in fields(node) if part.name not in ignored)
    return type(node).__name__, *map(_bare, parts)


def families_in(node: object) -> set[str]:
    return {one.family for one in walk(node) if isinstance(one, Variable)}


def members_key(family: Family) -> Hashable:
    return key(Scoped(family.clauses, family.index))


def index_names(family: Family) -> tuple[str, ...]:
    """A name for each position of the index: the family's own, if it has them."""
    bound = set(bound_by(family.clauses))
    own = [bound & free_names(position) for position in family.index]
    if all(len(names) == 1 for names in own) and len(set().union(*own)) == len(own):
        return tuple(names.pop() for names in own)
    return tuple(f"index_{place}" for place in range(len(own)))


def member_of(family: Family) -> Variable:
    return Variable(family.name, tuple(map(Name, index_names(family))))


def pinned(
    clauses: tuple[Clause, ...],
    index: tuple[Expression, ...],
    wanted: Sequence[Expression | None],
    body: tuple[Any, ...] = (),
    known: Collection[Hashable] = (),
) -> Scoped:
    """The passes in which the index is as wanted. Guards whose keys are `known` are left out.

    A loop that has only one such pass becomes a guard. A list of keys is taken to repeat none.
    """
    scoped = apart(Scoped(clauses, (index, body)), free_names(tuple(wanted)))
    fixed = [(x, y) for x, y in zip(scoped.body[0], wanted, strict=True) if y is not None]
    offered, keyed, inner = dict[str, Expression](), {}, set(bound_by(scoped.clauses))
    for own, value in reversed(fixed):
        match own:
            case Name(name):
                offered[name] = value
            case Entry(Name(keys), Name(name)) if name in inner and keys not in inner:
                offered[name] = apply(".index", Name(keys), value)
                keyed[offered[name]] = When(apply("in", value, Name(keys)))
    values: dict[str, Any] = {}
    kept: list[Clause] = []
    for clause in scoped.clauses:
        new = substituted(clause, values)
        if isinstance(new, For) and offered.keys() >= set(names_in(new.target)):
            found = {name: offered[name] for name in names_in(new.target)}
            kept += [keyed[one] for one in found.values() if one in keyed]
            values |= found
            new = When(apply("in", substituted(element_of(new.target), values), new.domain))
        kept.append(new)

    def final(node: T) -> T:
        node = substituted(node, values)
        return rewritten(node, _key_itself) if keyed else node

    kept = [rewritten(one, _key_itself) for one in kept] if keyed else kept
    kept += [When(apply("==", final(own), value)) for own, value in fixed if final(own) != value]
    kept = [one for one in kept if not isinstance(one, When) or key(one) not in known]
    return Scoped(tuple(kept), final(scoped.body[1]))


def _key_itself(node: Any) -> Any:
    match node:
        case Entry(keys, Apply(".index", (same, value))) if keys == same:
            return value
    return node


def facts(family: Family) -> set[Hashable]:
    """The keys of the guards that hold for every member, over the family's `index_names`."""
    clauses = pinned(family.clauses, family.index, member_of(family).index).clauses
    guards, inner = (one for one in clauses if isinstance(one, When)), set(bound_by(clauses))
    return {key(one) for one in guards if inner.isdisjoint(free_names(one))}


def folded(
    kind: Any, clauses: tuple[Clause, ...], body: Expression, empty: Expression
) -> Expression:
    """A `sum`, `min` or `max`, which is a plain choice where the clauses have no loop."""
    guards = [one.condition for one in clauses if isinstance(one, When)]
    if len(guards) < len(clauses):
        return Fold(kind, clauses, body, None if kind == "sum" else empty)
    if not guards:
        return body
    return apply("if", guards[0] if len(guards) == 1 else apply("and", *guards), body, empty)
