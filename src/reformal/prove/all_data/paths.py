"""One path through the data: decisions under which the unrolled models have one shape."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from gmpy2 import mpq

from reformal.model.indexed.data import Index, assumed, fill
from reformal.model.indexed.form import Data, Parameter, Schema
from reformal.model.indexed.values import TooLarge, Undefined, exact
from reformal.prove.all_data.algebra import (
    Algebra,
    Formula,
    Number,
    Polynomial,
    Truth,
    combination,
    conjuncts,
    joined,
    negation,
)
from reformal.prove.all_data.script import Script
from reformal.prove.all_data.sizes import Limits, Span
from reformal.prove.all_data.solver import Solver, Values
from reformal.prove.relaxation import Stuck

_FAR = 64  # An index or the end of a range that can be beyond this needs a limit.
_SECONDS_FOR_PRODUCTS = 4


class Outside(Exception):
    """No data on this path is part of the claim."""


class Restricted(Exception):
    """A parameter got a limit, so the paths start again."""


class Meaning(NamedTuple):
    name: str
    place: Index
    side: str = ""  # for a variable

    def __str__(self) -> str:
        place = f"[{', '.join(map(str, self.place))}]" if self.place else ""
        return f"{self.name}{place}{self.side and f' of {self.side.upper()}'}"


class Answer(NamedTuple):
    """Values of the data's symbols, unless the question has no solution."""

    values: Values | None
    certain: bool
    question: str
    exact: bool  # whether it took the products' definitions


@dataclass
class Step:
    """A decision, or a value that was tried. A path replays the steps of the one before it."""

    outcome: Any
    other_way_left: bool = False


class Path:
    """The `Symbols` of one path."""

    def __init__(self, solver: Solver, limits: Limits, trail: list[Step]) -> None:
        self.solver, self.limits, self.trail = solver, limits, trail
        self.algebra = Algebra()
        self.script = Script(self.algebra)
        self.values: dict[int, int | mpq] = {}  # of atoms that the path fixes
        self.numbers: dict[Meaning, Number] = {}
        self.data: Data = {}
        self._depth = 0

    def apply(self, operator: str, *operands: Any) -> Any:
        algebra = self.algebra
        if operator in ("and", "or"):
            return joined(operator, operands)
        if operator == "not":
            return negation(operands[0])
        if operator == "if":
            return algebra.choice(operands[0], *map(self.known, operands[1:]))
        first, last = self.known(operands[0]), self.known(operands[-1])
        if operator in ("+", "-"):
            return combination([(1, first), (1 if operator == "+" else -1, last)])
        if operator in ("*", "/"):
            if operator == "/" and last == 0:  # The decisions contradict each other.
                raise Outside
            return (algebra.times if operator == "*" else algebra.divided)(first, last)
        return (
            algebra.floor(first) if operator == "floor" else algebra.compared(operator, first, last)
        )

    def known(self, number: Number) -> Number:
        return self.algebra.with_values(number, self.values) if self.values else number

    def prefer(self, condition: Formula) -> bool | None:
        facts = self.script.facts
        return True if condition in facts else False if negation(condition) in facts else None

    def decide(self, condition: Truth) -> bool:
        known = condition if isinstance(condition, bool) else self.prefer(condition)
        if known is not None:
            return known
        outcome: bool = self._step(lambda: self._branch(condition))
        self.assume(condition if outcome else negation(condition))
        return outcome

    def _step(self, new: Callable[[], Step]) -> Any:
        if self._depth == len(self.trail):
            self.trail.append(new())
        self._depth += 1
        return self.trail[self._depth - 1].outcome

    def _branch(self, condition: Truth) -> Step:
        return Step(True, self.may(negation(condition))) if self.may(condition) else Step(False)

    def choose(self, number: Number) -> int | mpq:
        for tries in range(2 * _FAR + 2):
            number = self.known(number)
            if not isinstance(number, Polynomial):
                return number
            value: int | mpq = self._step(lambda: self._some_value(number, not tries))  # noqa: B023
            if self.decide(self.algebra.compared("==", number, value)):
                return value
        raise TooLarge("an index or a key takes too many values")

    def _some_value(self, number: Polynomial, first: bool) -> Step:
        compared = self.algebra.compared
        near = joined("and", [compared("<=", -_FAR, number), compared("<=", number, _FAR)])
        if first and self.may(negation(near)):
            atoms = [self.algebra.atoms[one] for one in sorted(self._sources(number))]
            names = [one.parts[0].name for one in atoms if not one.parts[0].side]
            if self.limits.restrict(names):
                raise Restricted
            raise TooLarge("a range or an index depends on data that no size limits")
        probe = self.algebra.symbol(Meaning("a value to try", ()), "continuous")
        question = self.script.question(compared("==", probe, number))
        name = self.script.names[min(probe.terms)]
        values = self.solver.ask(self.script, question, [name])
        if values is None:
            raise Outside
        return Step(exact(values[name]))

    def _sources(self, number: Polynomial, rounded: bool = False) -> set[int]:
        """The symbols whose size the number's depends on, but for quantities that it rounds."""
        found = set()
        for place in number.atoms():
            atom = self.algebra.atoms[place]
            if atom.kind == "symbol" and (atom.whole or not rounded):
                found.add(place)
            inner = (one for one in atom.parts if isinstance(one, Polynomial))
            found.update(*(self._sources(one, rounded or atom.kind != "choice") for one in inner))
        return found

    def assume(self, truth: Truth) -> None:
        if truth is False:
            raise Outside
        self.script.assume(truth)
        for part in conjuncts(truth):
            if isinstance(part, tuple) and part[0] == "==":
                terms = part[1].terms  # in normal form, so the first weight is 1
                if len(lead := max(terms)) == 1 and terms.keys() <= {lead, ()}:
                    self.values[lead[0]] = exact(-terms.get((), 0))

    def may(self, truth: Truth) -> bool:
        """False only if the condition cannot hold on this path."""
        if truth is False:
            return False
        return self.solver.ask(self.script, self.script.question(truth)) is not None

    def solve(self, truth: Truth) -> Answer:
        """Look for data and a point with this condition, in ever more exact terms."""
        script, deadline = self.script, self.solver.deadline
        question = script.question(truth)
        values = self.solver.ask(script, question, self._data_names())
        if values is not None and script.exact and script.multiply_facts():
            question = script.question(truth)
            values = self.solver.ask(script, question, self._data_names())
        if values is None or not script.exact:
            return Answer(values, True, question, False)
        with deadline.attempt(0.5, _SECONDS_FOR_PRODUCTS), suppress(Stuck):
            solver = Solver(deadline, script.standalone(question, True))
            return Answer(solver.solution(self._data_names()), True, question, True)
        return Answer(values, False, question, True)

    def _data_names(self) -> Iterator[str]:
        for number in self.numbers.values():
            if isinstance(number, Polynomial) and min(number.terms) in self.script.names:
                yield self.script.names[min(number.terms)]

    def concrete(self, schema: Schema, values: Values) -> Data:
        def entry(parameter: Parameter, index: Index) -> int | mpq:
            number = self.known(self._symbol(parameter, index))
            if not isinstance(number, Polynomial):
                return number
            return values.get(self.script.names.get(min(number.terms), ""), 0)

        return fill(schema, entry)

    def start(self, schema: Schema, scalars: Schema) -> None:
        """Make the data. What is assumed of single numbers comes first, to rule out sizes early."""
        for part, entry in ((scalars, self._symbol), (schema, self._entry)):
            try:
                self.data = fill(part, entry, self)
            except Undefined as error:
                raise Outside from error
            for truth in assumed(part, self.data, self, self.solver.deadline):
                self.assume(truth)
        if self.values:  # Plain numbers are much faster.
            self.data = fill(schema, lambda *place: self.known(self._symbol(*place)), self)

    def _symbol(self, parameter: Parameter, index: Index) -> Number:
        meaning = Meaning(parameter.name, index)
        if meaning not in self.numbers:
            number = self.numbers[meaning] = self.algebra.symbol(meaning, parameter.kind)
            least, most = self.limits.spans.get(parameter.name, Span(None, None))
            self.assume(least is None or self.algebra.compared("<=", least, number))
            self.assume(most is None or self.algebra.compared("<=", number, most))
        return self.numbers[meaning]

    def _entry(self, parameter: Parameter, index: Index) -> Number:
        number = self._symbol(parameter, index)
        least, most = self.limits.spans.get(parameter.name, Span(None, None))
        return self._size(number, most) if least == 0 and most is not None else number

    def _size(self, number: Number, most: int) -> Number:
        """The smallest first, where a wrong map fails cheaply."""
        for size in range(most + 1):
            if self.decide(self.apply("==", number, size)):
                return size
        raise Outside
