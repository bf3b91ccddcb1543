"""That no point of the source which is mapped into a box meets some conditions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, product

from reformal.certificate.nonlinear.algebra import Algebra
from reformal.certificate.nonlinear.arithmetic import Exact
from reformal.certificate.nonlinear.boxes import Box, is_empty, pieces_of
from reformal.certificate.nonlinear.checker import Check
from reformal.certificate.nonlinear.context import nearby, repeats
from reformal.certificate.nonlinear.cover import Inverse
from reformal.certificate.nonlinear.goals import by_rules
from reformal.certificate.nonlinear.polynomials import TooLarge
from reformal.model.nonlinear import interval
from reformal.model.nonlinear.expression import Expr, Substitution, variable
from reformal.model.nonlinear.interval import EVERYTHING, Empty, Interval
from reformal.model.nonlinear.problem import Condition, between, domain
from reformal.model.nonlinear.ranges import Ranges

_FEW_BOXES, _MANY_BOXES = 4, 200
_MOST_BRANCHES = 256


def value_of(ranges: Ranges, body: Expr) -> Interval | None:
    """None where it is undefined, or not known to several digits."""
    if not all(map(ranges.decides, domain(body))):
        return None
    ends = ranges.of(body)
    return ends if (ends[1] - ends[0]) * 10**8 <= 1 + interval.magnitude(ends)[0] else None


class Preimages:
    """A box gives a range for each variable of the target."""

    def __init__(self, check: Check) -> None:
        self.check, self.forward = check, check.plan.forward
        self.blur = check.question.statement.tolerance
        self.inverses = {p.variable: p.value for p in check.plan.cover if isinstance(p, Inverse)}
        self.unique: dict[int, bool] = {}
        self.found: dict[tuple[Condition, ...], list[Interval]] = {}
        self.images: dict[int, list[int]] = {index: [] for index in check.source.variables}
        for image, function in self.forward.items():
            for index in function.variables:
                self.images[index].append(image)

    def ruled_out(self, box: Box, likely: int | None) -> dict[int, Interval | None] | None:
        """If the source allows no preimage, the constraint to blame and its value there."""
        source = self.check.source
        if likely is not None:
            constraint = source.constraints[likely]
            if self.none(box, constraint.conditions):
                return {likely: self._value(box, constraint.body)}
            variables = frozenset().union(*(c.expr.variables for c in constraint.conditions))
            if self.none(box, nearby(source.conditions, variables)):
                return {likely: self._value(box, constraint.body)}
            if all(len(self.images[index]) for index in source.variables):
                return None
        if not self.none(box, source.conditions):
            return None
        blamed = (
            place
            for place, one in enumerate(source.constraints)
            if one.conditions and len(one.body.variables) < 2 and self.none(box, one.conditions)
        )
        return dict.fromkeys(islice(blamed, 1) if likely is None else [likely])

    def none(self, box: Box, conditions: Sequence[Condition]) -> bool:
        variables = frozenset().union(*(c.expr.variables for c in conditions))
        images = dict.fromkeys(image for index in variables for image in self.images[index])
        links = [link for image in images for link in self._links(image, box)]
        starts = list(islice(self._starts(box, variables), _MOST_BRANCHES + 1))
        loose = any(EVERYTHING in start.box(variables).values() for start in starts[:1])
        budget = _MANY_BOXES if loose else _FEW_BOXES
        return len(starts) <= _MOST_BRANCHES and all(
            is_empty([*conditions, *links], start, budget, self.check.deadline) for start in starts
        )

    def _value(self, box: Box, body: Expr) -> Interval | None:
        values = [value_of(start, body) for start in islice(self._starts(box, body.variables), 2)]
        return values[0] if len(values) == 1 else None

    def _starts(self, box: Box, variables: frozenset[int]) -> Iterator[Ranges]:
        order = sorted(variables)
        for pieces in product(*(self._pieces(index, box) for index in order)):
            yield Ranges.on(dict(zip(order, pieces, strict=True)), self.blur)

    def _pieces(self, index: int, box: Box) -> list[Interval]:
        alone = [image for image in self.images[index] if self.forward[image].variables == {index}]
        if alone:
            links = tuple(self._links(alone[0], box))
            if links not in self.found:
                self.found[links] = pieces_of(links, index, self.blur)
            return self.found[links]
        if not self._is_unique(index):
            return [EVERYTHING]
        try:
            inverse = self.inverses[index]
            return [Ranges.on({j: box[j] for j in inverse.variables}, self.blur).of(inverse)]
        except Empty:
            return []

    def _is_unique(self, index: int) -> bool:
        """Whether the inverse leads each of the source's points back to itself."""
        if index not in self.unique:
            self.unique[index] = False
            if index in self.inverses:
                back = Substitution.of(self.forward)(self.inverses[index])
                needs = [*domain(back), Condition(back - variable(index), "=")]
                context = self.check.contexts["source"]
                with suppress(Empty, TooLarge):
                    self.unique[index] = all(by_rules(context, need) for need in needs)
        return self.unique[index]

    def _links(self, image: int, box: Box) -> list[Condition]:
        """That the map is defined, and gives this variable a value in the box."""
        forms = [function := self.forward[image]]
        if len(function.variables) == 1 and repeats(function):
            with suppress(Empty, TooLarge):
                algebra = Algebra(Ranges(), Exact(), self.check.deadline)
                forms.append(algebra.normal(function))
        return [*domain(function), *(link for form in forms for link in between(form, *box[image]))]
