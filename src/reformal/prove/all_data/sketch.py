"""Expressions at every size as SMT-LIB terms, in which whatever is hard to say is left unknown."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

from gmpy2 import mpq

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
)
from reformal.prove.all_data.passes import Collection, Part, Passes, Term, every
from reformal.prove.smtlib import number as numeral

Names = Mapping[str, Any]
_LONGEST_TERM = 2000  # as each definition may double it
_ORDERS = ("<", "<=", ">=", ">")
_CONDITIONS = (*_ORDERS, "==", "!=", "in", "and", "or", "not", "truth")
_SAME_MEMBERS = ("to_list", "to_tuple", "to_set", "sorted", "reversed", ".copy")


class Sketch(Passes, ABC):
    """A value is a `Term`, a `Part` that is a list or table, a `Collection` or a tuple."""

    @abstractmethod
    def used(self, term: Term, how: str) -> None:
        """As a `position`, which is an `int`; as `whole` in value; as a `name` or a `quantity`."""

    @abstractmethod
    def subscripted(self, part: Part, index: Any) -> Any: ...

    @abstractmethod
    def opened(self, part: Part, method: str, ordered: bool = True) -> Collection:
        """All of a list, or a dictionary's `.keys`, `.values` or `.items`."""

    @abstractmethod
    def unpacked(self, part: Part, count: int) -> tuple[Any, ...]: ...

    @abstractmethod
    def variable(self, node: Variable, names: Names) -> None: ...

    def collection(self, value: Any, ordered: bool = True) -> Collection:
        if isinstance(value, Part):
            return self.opened(value, ".keys", ordered)
        if isinstance(value, Collection):
            return value
        self.consume(value)
        return self.listing(self.unknown("Int"), lambda _: Term(self.unknown()))

    def consume(self, value: Any, how: str = "quantity") -> str:
        """Note that all of a value may matter, and give a term for it."""
        if isinstance(value, Term):
            self.used(value, how)
            return value.text
        self.deadline.check()
        with self.inside(certain=False):
            if isinstance(value, Part):
                value = self.opened(value, ".values")
            for part in value if isinstance(value, tuple) else [value.member()]:
                self.consume(part, how)
        return self.unknown()

    def number(self, node: Expression, names: Names, how: str = "quantity") -> str:
        return self.consume(self.value(node, names), how)

    def _domain(self, node: Expression, names: Names, ordered: bool) -> Collection:
        match node:
            case Apply(".keys" | ".values" | ".items" as method, (inner,)):
                if isinstance(table := self.value(inner, names), Part):
                    return self.opened(table, method, ordered)
        return self.collection(self.value(node, names), ordered)

    def enter(self, clauses: Sequence[Clause], names: Names, ordered: bool = False) -> Names:
        names = dict(names)
        for clause in clauses:
            if isinstance(clause, For):
                member = self._domain(clause.domain, names, ordered).member()
                names.update(self.bound(clause.target, member))
            else:
                self.context.append((None, self.truth(clause.condition, names)))
        return names

    def bound(self, target: Target, value: Any) -> Iterator[tuple[str, Any]]:
        if isinstance(target, str):
            yield target, value
            return
        if isinstance(value, Part):
            value = self.unpacked(value, len(target))
        elif not isinstance(value, tuple) or len(value) != len(target):
            self.consume(value)
            value = [Term(self.unknown()) for _ in target]
        for name, part in zip(target, value, strict=True):
            yield from self.bound(name, part)

    def value(self, node: Expression, names: Names) -> Any:
        self.deadline.check()
        found = self._value(node, names)
        if isinstance(found, Term) and len(found.text) > _LONGEST_TERM:
            return replace(found, text=self.unknown())
        return found

    def _value(self, node: Expression, names: Names) -> Any:
        match node:
            case Name(name):
                return names.get(name) or Term(self.unknown())
            case Constant(int() as whole):
                return Term(f"{whole:d}" if whole >= 0 else f"(- {-whole})")
            case Constant(str() | None as label):
                text = self.function(f"label{len(self.labels)}", (), "Int")
                return self.labels.setdefault(label, Term(text))
            case Constant(mpq() as fraction):
                return Term(numeral(fraction))
            case Entry(base, index):
                return self._entry(self.value(base, names), self.value(index, names))
            case Variable():
                self.variable(node, names)
            case Procedure(inputs):
                self.consume(tuple(self.value(one, names) for _, one in inputs))
            case Fold("list" | "set" as kind, clauses, body):
                return self._comprehension(clauses, body, names, kind == "list")
            case Fold("all" | "any"):
                return Term(f"(ite {self.truth(node, names)} 1 0)")
            case Fold(_, clauses, body, default):
                with self.inside():
                    self.number(body, self.enter(clauses, names))
                with self.inside(certain=False):
                    self.number(default or Constant(0), names)
            case Apply(sign) if sign in _CONDITIONS:
                return Term(f"(ite {self.truth(node, names)} 1 0)")
            case Apply("if", (condition, *branches)):
                truth, texts = self.truth(condition, names), []
                for guard, branch in zip((truth, f"(not {truth})"), branches, strict=True):
                    with self.inside(guard):
                        texts.append(self.number(branch, names))
                return Term(f"(ite {truth} {' '.join(texts)})")
            case Apply(sign, operands):
                values = tuple(self.value(one, names) for one in operands)
                if (found := self._collected(sign, values)) is not None:
                    return found
                return self._computed(sign, values)
        return Term(self.unknown())

    def _entry(self, base: Any, index: Any) -> Any:
        if isinstance(base, Part):
            return self.subscripted(base, index)
        if isinstance(base, tuple) and isinstance(index, Term):
            if found := [one for place, one in enumerate(base) if str(place) == index.text]:
                return found[0]
        elif isinstance(base, Collection) and base.at:
            place = self.consume(index, "position")
            return base.at(f"(ite (< {place} 0) (+ {place} {base.length}) {place})")
        self.consume(base)
        self.consume(index, "name")
        return Term(self.unknown())

    def _comprehension(
        self, clauses: Sequence[Clause], body: Expression, names: Names, ordered: bool
    ) -> Collection:
        def member() -> Any:
            before, self.quiet = self.quiet, True
            found = self.value(body, self.enter(clauses, names))
            self.quiet = before
            return found

        with self.inside():
            self.value(body, self.enter(clauses, names, ordered))
        match clauses:
            case [For(target, domain)] if ordered:
                with self.inside(quiet=True):
                    over = self.collection(self.value(domain, names))
            case _:
                return Collection(member)

        def at(place: str) -> Any:
            assert over.at is not None
            with self.inside(quiet=True):
                return self.value(body, {**names, **dict(self.bound(target, over.at(place)))})

        return Collection(member, over.length, at if over.at else None)

    def _collected(self, sign: str, values: tuple[Any, ...]) -> Any:
        """For the operators that make or measure a collection."""
        match sign, values:
            case "tuple", _:
                return values
            case "range", _:
                start, stop, *step = (self.consume(one, "position") for one in values)
                if step:
                    low, high = _extreme("min", start, stop), _extreme("max", start, stop)
                    first = f"(ite (< {stop} {start}) (+ {low} 1) {low})"
                    end = f"(ite (< {stop} {start}) (+ {high} 1) {high})"
                    return self.some_of(lambda: Term(self.loop(end, first)))
                return Collection(
                    lambda: Term(self.loop(stop, start)),
                    _extreme("max", f"(- {stop} {start})", "0"),
                    lambda place: Term(f"(+ {start} {place})"),
                )
            case "len", [inner]:
                return Term(self.collection(inner, False).length or self.unknown("Int"))
            case ".keys" | ".values" | ".items", [Part() as table]:
                return self.opened(table, sign)
            case "product", _:
                lists = list(map(self.collection, values))
                return Collection(lambda: tuple(one.member() for one in lists))
            case "combinations" | "permutations", [inner, Term("2" | "3" as count)]:
                each = self.collection(inner).member
                return self.some_of(lambda: tuple(each() for _ in range(int(count))))
            case ("zip", _) | ("enumerate", [_]):
                lists = list(map(self.collection, values))
                if not all(one.at for one in lists):
                    return Term(self.consume(tuple(lists)))
                parts = [Term] * (sign == "enumerate") + [one.at for one in lists if one.at]
                length = _extreme("min", *(str(one.length) for one in lists))
                return self.listing(length, lambda place: tuple(at(place) for at in parts))
            case "slice", [inner, *ends]:
                for end in ends:
                    self.consume(end, "position")
                return self.some_of(self.collection(inner).member)
            case _, [inner, *rest] if sign in _SAME_MEMBERS:
                self.consume(tuple(rest))
                found = self.collection(inner)
                if sign in ("sorted", "to_set"):
                    self.consume(found, "quantity" if sign == "sorted" else "name")
                kept = sign in ("to_list", "to_tuple")
                return found if kept else Collection(found.member)
        return None

    def _computed(self, sign: str, values: tuple[Any, ...]) -> Term:
        numbers = all(isinstance(one, Term) for one in values)
        if numbers and sign in ("+", "-", "neg", "*", "abs", "//", "%"):
            sources = tuple(source for one in values for source in one.sources)
            plain = sign in ("+", "-", "neg") and len(sources) < 2
            text = self._arithmetic(sign, [one.text for one in values])
            return Term(
                text, tuple(dict.fromkeys(sources)), plain and all(one.plain for one in values)
            )
        texts = [self.consume(one, "name" if sign == "format" else "quantity") for one in values]
        chooses = numbers and sign in ("min", "max")
        return Term(_extreme(sign, *texts) if chooses else self.unknown())

    def _arithmetic(self, sign: str, texts: Sequence[str]) -> str:
        last = texts[-1]
        if sign == "//":
            fixed = last.isdecimal() and last != "0"
            return f"(to_int (/ {texts[0]} {last}.0))" if fixed else self.unknown()
        if sign == "%":
            rest = self.unknown()
            return f"(ite (or (<= {last} 0) (and (<= 0 {rest}) (< {rest} {last}))) {rest} 0)"
        return f"({sign.replace('neg', '-')} {' '.join(texts)})"

    def truth(self, node: Expression, names: Names) -> str:
        match node:
            case Apply("and" | "or" as word, operands):
                parts = []
                with self.inside():
                    for one in operands:
                        parts.append(self.truth(one, names))
                        going_on = parts[-1] if word == "and" else f"(not {parts[-1]})"
                        self.context.append((None, going_on))
                return f"({word} {' '.join(parts)})"
            case Apply("not", (inner,)):
                return f"(not {self.truth(inner, names)})"
            case Apply("truth", (inner,)):
                return self.truth(inner, names)
            case Fold("all" | "any" as kind, clauses, body):
                with self.inside(certain=False) as depth:
                    truth = self.truth(body, self.enter(clauses, names))
                    if kind == "all":
                        return self.closed(truth, depth)
                    return f"(not {self.closed(f'(not {truth})', depth)})"
            case Apply("in", (left, Apply("tuple" | "list" | "set", options))):
                member = self.value(left, names)
                cases = (self._equal(member, self.value(one, names)) for one in options)
                return f"(or false {' '.join(cases)})"
            case Apply("in", (left, right)):
                member, among = self.value(left, names), self.value(right, names)
                with self.inside(certain=False) as depth:
                    same = self._equal(member, self.collection(among).member())
                    return f"(not {self.closed(f'(not {same})', depth)})"
            case Apply("==" | "!=" as sign, (left, right)):
                same = self._equal(self.value(left, names), self.value(right, names))
                return same if sign == "==" else f"(not {same})"
            case Apply(sign, (left, right)) if sign in _ORDERS:
                return f"({sign} {self.number(left, names)} {self.number(right, names)})"
        value = self.value(node, names)
        if isinstance(value, Term):
            return f"(distinct {self.consume(value)} 0)"
        length = self.collection(value, False).length
        return f"(> {length} 0)" if length else self.unknown("Bool")

    def _equal(self, first: Any, second: Any) -> str:
        if isinstance(first, tuple) and isinstance(second, tuple) and len(first) == len(second):
            return every(list(map(self._equal, first, second)))
        if isinstance(first, Term) and isinstance(second, Term):
            # A fraction that is only set against indices and its like is one more name.
            plain = all(one.sources or one.text[0] == "i" for one in (first, second))
            texts = (self.consume(one, "name" if plain else "quantity") for one in (first, second))
            return f"(= {' '.join(texts)})"
        self.consume((first, second), "name")
        return self.unknown("Bool")


def _extreme(kind: str, *texts: str) -> str:
    sign = "<" if kind == "min" else ">"
    return reduce(lambda a, b: f"(let ((a {a}) (b {b})) (ite ({sign} a b) a b))", texts)
