"""Exact operations on numbers and conditions, any of which may be symbolic."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from typing import Any

from gmpy2 import mpq

from reformal.deadline import Deadline
from reformal.model.indexed.values import (
    COLLECTIONS,
    NUMBERS,
    Condition,
    Members,
    Symbols,
    TooLarge,
    Undefined,
    Unordered,
    Unsupported,
    exact,
    is_plain,
    is_symbolic,
)

Truth = bool | Condition
MOST_STEPS = 5_000_000
MOST_BITS = 4096
_STEPS_BETWEEN_CHECKS = 2000
_PLAIN: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda first, second: exact(mpq(first) / second),
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
}


class Arithmetic:
    def __init__(self, symbols: Symbols | None = None, deadline: Deadline | None = None) -> None:
        self._symbols, self.deadline = symbols, deadline or Deadline()
        self.steps = self.next_check = 0
        self.deciding = False  # so that code with effects runs only where it is reached

    @property
    def symbols(self) -> Symbols:
        if self._symbols is None:
            raise Unsupported("a value is neither an exact number nor a collection")
        return self._symbols

    def spend(self, steps: int = 1) -> None:
        self.steps += steps
        if self.steps > self.next_check:
            self.next_check = self.steps + _STEPS_BETWEEN_CHECKS
            self.deadline.check()
            if self.steps > MOST_STEPS:
                raise TooLarge(f"evaluation takes more than {MOST_STEPS:,} steps")

    def number(self, value: Any) -> Any:
        if type(value) in NUMBERS:
            return int(value) if type(value) is bool else value
        if type(value) is Condition:
            return self.symbols.apply("if", value.term, 1, 0)
        if not is_symbolic(value):
            raise Unsupported(f"a {type(value).__name__} is used as an exact number")
        return value

    def calculate(self, sign: str, first: Any, second: Any) -> Any:
        """One of `+ - * /`."""
        if sign == "/" and self.decide(self.equal(second, 0)):
            raise Undefined("division by zero")
        if type(first) in NUMBERS and type(second) in NUMBERS:
            result = _PLAIN[sign](first, second)
            if result.numerator.bit_length() + result.denominator.bit_length() > MOST_BITS:
                raise TooLarge(f"a number has more than {MOST_BITS} bits")
            return result
        first, second = self.number(first), self.number(second)
        neutral = 0 if sign in "+-" else 1
        if type(second) in NUMBERS and second == neutral:
            return first
        if type(first) in NUMBERS and first == neutral and sign in "+*":
            return second
        if sign == "*" and any(type(one) in NUMBERS and not one for one in (first, second)):
            return 0
        return self.symbols.apply(sign, first, second)

    def negated(self, value: Any) -> Any:
        return -value if type(value) is float else self.calculate("-", 0, value)

    def floor(self, value: Any) -> Any:
        value = self.number(value)
        return self.symbols.apply("floor", value) if is_symbolic(value) else int(value // 1)

    def power(self, base: Any, exponent: Any) -> Any:
        count = self.settled(self.number(exponent))
        if count.denominator != 1 or abs(count) > MOST_BITS:
            raise Unsupported(f"a power of {count} cannot be taken exactly")
        result = 1
        for _ in range(abs(int(count))):
            self.spend()
            result = self.calculate("*", result, base)
        return result if count >= 0 else self.calculate("/", 1, result)

    def settled(self, value: Any) -> Any:
        """The value with a choice made for each symbolic number, so that it can be a key."""
        if type(value) is tuple:
            self.spend(len(value))
            return tuple(map(self.settled, value))
        if type(value) is Condition:
            return self.decide(value)
        if is_symbolic(value):
            return exact(self.symbols.choose(value))
        if not is_plain(value):
            raise Unsupported("a set of symbolic numbers is used as a key")
        return exact(value) if type(value) is mpq else value

    def whole(self, value: Any) -> int:
        if is_symbolic(value) and not self.decide(self.equal(self.floor(value), value)):
            raise Undefined("a number that the data gives is not an integer")
        value = self.settled(value)
        if not isinstance(value, int):
            raise Undefined(f"{value} is not an integer")
        return value

    def _condition(self, name: str, *operands: Any) -> Truth:
        result = self.symbols.apply(name, *operands)
        return result if type(result) is bool else self.truth(Condition(result))

    def truth(self, value: Any) -> Truth:
        if type(value) is Condition:
            return self.decide(value) if self.deciding else value
        return self.opposite(self.equal(value, 0)) if is_symbolic(value) else bool(value)

    def opposite(self, truth: Truth) -> Truth:
        return self._condition("not", truth.term) if isinstance(truth, Condition) else not truth

    def decide(self, truth: Truth) -> bool:
        return self.symbols.decide(truth.term) if isinstance(truth, Condition) else truth

    def prefer(self, truth: Truth) -> Truth:
        answer = self.symbols.prefer(truth.term) if isinstance(truth, Condition) else None
        return truth if answer is None else answer

    def joined(self, word: str, truths: Iterable[Truth]) -> Truth:
        """`and` or `or`. As in Python, an error in a part counts only if that part is reached."""
        deciding, open_ = word == "or", list[Condition]()

        def so_far() -> Truth:
            if len(open_) > 1:
                return self._condition(word, *(one.term for one in open_))
            return open_[0] if open_ else not deciding

        try:
            for truth in truths:
                if isinstance(truth, Condition):
                    open_.append(truth)
                elif truth == deciding:
                    return deciding
        except Undefined:
            if self.decide(so_far()) != deciding:
                raise
            return deciding
        return so_far()

    def either(self, truth: Truth, if_so: Any, if_not: Any) -> Any:
        """One of two values. Only numbers can stay undecided."""
        if all(type(one) in (int, mpq) or is_symbolic(one) for one in (if_so, if_not)):
            truth = self.prefer(truth)
            if isinstance(truth, Condition):
                return self.symbols.apply("if", truth.term, if_so, if_not)
        return if_so if self.decide(truth) else if_not

    def less(self, first: Any, second: Any, sign: str = "<") -> Truth:
        """`<` or `<=`."""
        kinds = {type(first), type(second)}
        if kinds <= NUMBERS or kinds == {str}:
            return bool(_PLAIN[sign](first, second))
        if float in kinds:
            return bool(
                _PLAIN[sign](*(one if type(one) is float else 0 for one in (first, second)))
            )
        if kinds == {Members}:
            fits = _PLAIN[sign](len(first), len(second))
            return fits and self.joined("and", (self.contains(second, one) for one in first))
        if kinds in ({tuple}, {list}):
            for one, other in zip(first, second, strict=False):
                if not self.decide(self.equal(one, other)):
                    return self.less(one, other)
            return self.less(len(first), len(second), sign)
        return self._compared(sign, first, second)

    def _compared(self, sign: str, first: Any, second: Any) -> Truth:
        first, second = self.number(first), self.number(second)
        if type(first) in NUMBERS and type(second) in NUMBERS:
            return bool(_PLAIN[sign](first, second))
        return self._condition(sign, first, second)

    def equal(self, first: Any, second: Any) -> Truth:
        kinds = {type(first), type(second)}
        if kinds <= NUMBERS or not kinds.isdisjoint((str, float, type(None))):
            return (kinds <= NUMBERS or len(kinds) == 1) and bool(first == second)
        if kinds.isdisjoint(COLLECTIONS):
            return self._compared("==", first, second)
        if Unordered in kinds:
            raise Unsupported("the order of a set is compared")
        if len(kinds) > 1 or len(first) != len(second):
            return False
        self.spend(len(first))
        if kinds == {Members}:
            return self.less(first, second, "<=")
        if kinds == {dict}:
            parts = (key in second and self.equal(one, second[key]) for key, one in first.items())
            return self.joined("and", parts)
        return self.joined("and", map(self.equal, first, second))

    def contains(self, collection: Any, value: Any) -> Truth:
        if type(collection) not in COLLECTIONS:
            raise Unsupported(f"a {type(collection).__name__} is used as a collection")
        if is_plain(value) and type(collection) is dict:
            return value in collection
        if is_plain(value) and type(collection) is Members:
            if value in collection.plain:
                return True
            collection = collection.symbolic
        self.spend(len(collection))
        return self.joined("or", (self.equal(value, one) for one in collection))

    def extreme(self, kind: str, values: Iterable[Any]) -> Any:
        """`min` or `max`, or None if there are no values."""
        best = None
        for value in values:
            if best is None:
                best = value
            else:
                better = self.less(value, best) if kind == "min" else self.less(best, value)
                best = self.either(better, value, best)
        return best
