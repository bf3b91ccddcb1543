"""Why each point x of the target has a point u of the source that the map takes to it.

The pairs of such points are described by some of the target's variables and some of the source's.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from reformal.certificate import require
from reformal.certificate.nonlinear.context import Context
from reformal.certificate.nonlinear.factors import NEGATIVE, POSITIVE
from reformal.certificate.nonlinear.monotone import defined
from reformal.certificate.nonlinear.polynomials import varying
from reformal.model.nonlinear.expression import Expr, apply, number, replaced, terms, variable
from reformal.model.nonlinear.problem import Condition, between, domain
from reformal.model.system import Limit


class Inverse(NamedTuple):
    """The source's variable, in terms of the target's."""

    variable: int
    value: Expr


class Sweep(NamedTuple):
    """A continuous function takes every value between those at the ends of an interval."""

    variable: int
    image: int
    least: Limit  # where the image is least; None is an infinite end, for a polynomial
    most: Limit
    rising: bool


class Polar(NamedTuple):
    """`x = r cos(t)` and `y = r sin(t)`, with t from `first` to `last` quarter turns.

    Each of x and y may be scaled and shifted. Without a radius, r is 1.
    """

    radius: int | None
    angle: int
    x: int
    y: int
    first: int
    last: int


Part = Inverse | Sweep | Polar


class Cover(NamedTuple):
    source: dict[int, Expr]  # the variables of each model that do not describe the pairs
    target: dict[int, Expr]
    given: list[Condition]  # what the pairs may be taken to meet
    needs: list[tuple[int, Condition]]  # of the target's points, each about one of its variables


def cover_of(parts: Sequence[Part], forward: Mapping[int, Expr], like: Context) -> Cover:
    cover = Cover({}, {}, [], [])
    own: list[int] = []
    for part in parts:
        if isinstance(part, Inverse):
            require(part.value.variables <= forward.keys(), "an inverse is not of the target")
            cover.source[part.variable] = part.value
            continue
        images = [part.image] if isinstance(part, Sweep) else [part.x, part.y]
        for image in images:
            require(image in forward and image not in cover.target, "a variable is covered twice")
            cover.target[image] = forward[image]
        own += _own(part)
        given, needs = (
            _sweep(part, forward, like) if isinstance(part, Sweep) else _polar(part, forward)
        )
        cover.given.extend(given)
        cover.needs.extend((images[0], need) for need in needs)
    require(
        len({*own, *cover.source}) == len(own) + len(cover.source), "a variable is chosen twice"
    )
    return cover


def chosen(parts: Sequence[Part]) -> set[int]:
    return {index for part in parts for index in _own(part)}


def _own(part: Part) -> list[int]:
    return [j for j in part[:2] if j is not None] if isinstance(part, Polar) else [part.variable]


def _sweep(
    part: Sweep, forward: Mapping[int, Expr], like: Context
) -> tuple[list[Condition], list[Condition]]:
    index, image, least, most, rising = part
    function, x = forward[image], variable(image)
    low, high = (least, most) if rising else (most, least)
    require(function.variables == {index}, "a swept function has another variable")
    require(low is None or high is None or low < high, "a swept interval is empty")
    given = between(variable(index), low, high)
    context = Context(given, like.numbers, like.deadline)
    require(defined(context, function), "a swept function may be undefined")
    needs = []
    for end, way in ((least, -1), (most, 1)):
        if end is None:
            limit = _limit(context, function, way if rising else -way)
            require(limit == way, "a swept function is not shown to be unbounded")
        else:
            needs.append(Condition((replaced(function, index, number(end)) - x) * way, ">="))
    return [*given, *domain(function)], needs


def _limit(context: Context, function: Expr, end: int) -> int:
    """The sign of a polynomial's infinite limit at this end, or 0."""
    algebra = context.algebra
    poly = algebra.form(function)
    powers = [power for monomial in poly for power in varying(monomial)]
    if not powers or not all(
        algebra.atoms[a].kind == "variable" and e > 0 and e.denominator == 1 for a, e in powers
    ):
        return 0
    top = varying(max(poly))
    leading = algebra.sign({m[1:]: value for m, value in poly.items() if varying(m) == top})
    return {POSITIVE: 1, NEGATIVE: -1}.get(leading, 0) * int(end ** int(top[0][1]))


def quarter_turns(count: int) -> Expr:
    return apply("acos", number(0)) * count if count else number(0)


def polar_parts(function: Expr) -> tuple[str, int | None, int] | None:
    """For `r * cos(t)` or `r * sin(t)` in any units, the name of the wave, r if any, and t."""
    weights = terms(function)[0]
    for term in weights if len(weights) == 1 and all(weights.values()) else ():
        wave, *others = sorted(term.operands if term.op == "*" else [term], key=lambda e: -e.depth)
        inner = [*wave.operands, *others]
        if wave.op in ("sin", "cos") and len(others) < 2 and all(e.op == "variable" for e in inner):
            return wave.op, others[0].index if others else None, inner[0].index
    return None


def lemmas(parts: Sequence[Part]) -> Iterator[tuple[list[Condition], list[Condition]]]:
    """Limits of an angle, and the signs of its sine and cosine within them."""
    for part in parts:
        if isinstance(part, Polar):
            angle = variable(part.angle)
            limits = angle - quarter_turns(part.first), quarter_turns(part.last) - angle
            signs = _sides(apply("cos", angle), apply("sin", angle), part.first, part.last)
            yield [Condition(e, ">=") for e in limits], [Condition(e, ">=") for e in signs]


def _polar(part: Polar, forward: Mapping[int, Expr]) -> tuple[list[Condition], list[Condition]]:
    plain = []
    for image, wave in ((part.x, "cos"), (part.y, "sin")):
        require(polar_parts(forward[image]) == (wave, *part[:2]), "the map is not polar")
        weights, shift = terms(forward[image])
        plain.append((variable(image) - shift) / next(iter(weights.values())))
    (x, y), ((limits, signs),) = plain, lemmas([part])
    needs = [Condition(side, ">=") for side in _sides(x, y, part.first, part.last)]
    if part.radius is None:
        return [*limits, *signs], [*needs, Condition(x**2 + y**2 - 1, "=")]
    return [Condition(variable(part.radius), ">="), *limits, *signs], needs


def _sides(x: Expr, y: Expr, first: int, last: int) -> Iterator[Expr]:
    """Each is not negative on the half plane that starts at 0, 1, 2 or 3 quarter turns."""
    require(last - first in (1, 2, 4), "the angles are no quadrant, half or whole plane")
    halves = (y, -x, -y, x)
    if last - first < 4:
        yield from dict.fromkeys((halves[first % 4], halves[(last - 2) % 4]))
