"""Floating-point searches for points. SciPy's optimiser is wrapped here."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from gmpy2 import mpq

from reformal.deadline import Deadline
from reformal.model.arrays import Bools, Floats
from reformal.model.nonlinear.expression import Expr, apply
from reformal.model.nonlinear.floats import Program, as_floats, spread
from reformal.model.nonlinear.interval import Empty
from reformal.model.nonlinear.problem import Condition, integers_of
from reformal.model.nonlinear.ranges import Ranges
from reformal.prove.nonlinear.chain import Chain

Point = dict[int, float]
_SAMPLES = 300
_MOST_MOVING, _MOST_STEPS = 30, 40
_ENOUGH_ROOM = 0.05
_UNDEFINED, _ENDLESS = -1e3, 1e30
_NOISE = 1e-12


def are_ordinary(values: Floats) -> Bools:
    """For each point, whether none of its values is undefined or has overflowed."""
    return np.asarray(((values != _UNDEFINED) & (np.abs(values) < _ENDLESS)).all(axis=0))


def _with_room(condition: Condition) -> Condition:
    """Whole points often lie just where a strict condition fails."""
    expr, relation = condition
    if relation not in (">", "!="):
        return condition
    return Condition((expr if relation == ">" else apply("abs", expr)) - mpq(1, 10**8), ">=")


class Region:
    """The points that meet some conditions. Only the checker can say that one really does."""

    def __init__(
        self, conditions: Sequence[Condition], variables: Sequence[int], deadline: Deadline
    ) -> None:
        chain, integers = Chain(conditions), integers_of(conditions)
        variables = [index for index in variables if index not in chain.values]
        self.determined = list(chain.values), Program(list(chain.values.values()))
        self.variables, self.deadline = variables, deadline
        self.places = {index: place for place, index in enumerate(variables)}
        ranges = Ranges()
        with suppress(Empty):
            ranges.narrow(conditions)
        self.spans = [as_floats(ranges.box([index])[index]) for index in variables]
        kept = (_with_room(c) if c.expr.variables <= integers else c for c in chain.conditions)
        self.conditions = [c for c in kept if c.relation in (">=", ">", "=") and c.expr.variables]
        self.equal = np.array([c.relation == "=" for c in self.conditions], bool)
        self.whole = np.array([index in integers for index in variables], bool)
        self.program = Program([c.expr for c in self.conditions])

    def values(self, points: Floats, program: Program | None = None) -> Floats:
        """A row for each condition, given a row for each variable."""
        point, count = dict(zip(self.variables, points, strict=True)), points.shape[1]
        program = program or self.program
        if any(index not in point for _, index in program.inputs):
            point = self._completed(point, count)
        found = program(point, count)
        return np.nan_to_num(found, nan=_UNDEFINED, posinf=_ENDLESS, neginf=-_ENDLESS)

    def jacobian(
        self, point: Floats, moving: Sequence[int], program: Program | None = None
    ) -> Floats:
        steps = 1e-6 * np.maximum(np.abs(point[moving]), 1e-2)
        points = np.repeat(point[:, None], 2 * len(moving) + 1, axis=1)
        columns = np.arange(len(moving))
        points[moving, columns] += steps
        points[moving, columns + len(moving)] -= steps
        values = self.values(points, program)
        ahead, behind, here = values[:, : len(moving)], values[:, len(moving) : -1], values[:, -1:]
        sides = 2.0 - (ahead == _UNDEFINED) - (behind == _UNDEFINED)
        ahead, behind = (np.where(side == _UNDEFINED, here, side) for side in (ahead, behind))
        return np.asarray((ahead - behind) / (steps * np.maximum(sides, 1)))

    def _shortfalls(self, values: Floats) -> Floats:
        return np.where(self.equal[:, None], np.abs(values), np.maximum(-values, 0))

    def holds(self, points: Floats, slack: float = 0.0) -> Bools:
        return np.asarray(np.all(self._shortfalls(self.values(points)) <= slack, axis=0))

    def samples(self, seed: int = 0) -> Floats:
        """Random points, the nearest to the region first."""
        generator = np.random.default_rng(seed)
        parts = generator.random((len(self.variables), _SAMPLES))
        parts[:, :40] = np.linspace(0.01, 0.99, 40) + 0.02 * (parts[:, :40] - 0.5)
        points = np.array(
            [
                np.concatenate((spread(span, row[:240], 5), spread(span, row[240:], 1e4)))
                for span, row in zip(self.spans, parts, strict=True)
            ]
        ).reshape(parts.shape)
        points[self.whole] = points[self.whole].round()
        self._keep_to_own_rows(points, generator)
        values = self.values(points)
        scales = np.median(np.abs(values), axis=1, keepdims=True) + _NOISE
        distances = (self._shortfalls(values) / scales).sum(axis=0)
        return np.asarray(points[:, distances.argsort(kind="stable")])

    def _keep_to_own_rows(self, points: Floats, generator: np.random.Generator) -> None:
        """With many variables, hardly any random point meets the rows of each one alone."""
        own = [
            (row, self.places[min(c.expr.variables)])
            for row, c in enumerate(self.conditions)
            if len(c.expr.variables) == 1 and c.relation != "="
        ]
        values, good = self.values(points), np.ones(points.shape, bool)
        for row, place in own:
            good[place] &= values[row] >= 0
        for row, kept in zip(points, good, strict=True):
            if kept.any() and not kept.all():
                row[~kept] = generator.choice(row[kept], (~kept).sum())

    def _completed(self, free: Mapping[int, Floats], count: int) -> dict[int, Floats]:
        indices, program = self.determined
        return {**free, **dict(zip(indices, program(free, count), strict=True))}

    def named(self, point: Floats) -> Point:
        whole = self._completed(dict(zip(self.variables, point[:, None], strict=True)), 1)
        return {index: float(value[0]) for index, value in whole.items()}

    def inner_points(self, tries: int, focus: Sequence[int] = ()) -> Iterator[Point]:
        """Points with as much room as can be found in every inequality."""
        samples = self.samples()
        flat = (np.abs(self.values(samples)) <= _NOISE).all(axis=1)
        places = [0, *np.linspace(1, _SAMPLES // 2, tries - 1).astype(int).tolist()]
        for start in samples[:, places].T:
            point = self._stepped(start.copy())
            for _ in range(3 + min(8, len(self.variables) // _MOST_MOVING)):
                short = self._shortfalls(self.values(point[:, None]))[:, 0] > np.where(
                    self.equal, 1e-10, 0
                )
                if not short.any():
                    break
                point = self._centred(point, self._moving(short, focus), ~flat)
            if self.holds(point[:, None], 1e-9).all():
                yield self.named(point)

    def _stepped(self, point: Floats) -> Floats:
        """Move integers by one, for as long as that brings the point nearer to the region."""
        places = np.repeat(self.whole.nonzero()[0], 2)[: 2 * _SAMPLES]
        steps = np.zeros((len(point), len(places) + 1))
        steps[places, np.arange(len(places)) + 1] = np.resize((1, -1), len(places))
        low, high = np.array(self.spans).reshape(-1, 2).T[..., None]

        def distances(moves: Floats) -> Floats:
            self.deadline.check()
            points = np.clip(point[:, None] + moves, low, high)
            return np.asarray(np.log1p(self._shortfalls(self.values(points))).sum(axis=0))

        for _ in range(_MOST_MOVING if len(places) else 0):
            found = distances(steps)
            if not (better := found < found[0]).any():
                break
            moves = np.column_stack((steps[:, found.argmin()], steps[:, better].sum(axis=1)))
            point = point + moves[:, distances(moves).argmin()]
        return point

    def _moving(self, short: Any, focus: Sequence[int]) -> list[int]:
        failing = sorted(
            (c.expr.variables for c, bad in zip(self.conditions, short, strict=True) if bad),
            key=len,
        )
        order = [
            *focus,
            *(index for variables in failing for index in sorted(variables)),
            *self.variables,
        ]
        places = [self.places[index] for index in dict.fromkeys(order) if index in self.places]
        return [place for place in places if not self.whole[place]][:_MOST_MOVING]

    def _centred(self, point: Floats, moving: list[int], counted: Any) -> Floats:
        if not moving:
            return point
        slopes = self.jacobian(point, moving)
        sizes = np.linalg.norm(slopes, axis=1)
        rows = counted & (sizes > 0)
        room = np.where(self.equal, 0, 1) * np.clip(sizes, 1e-3, 1e3)
        point, margin, _ = self._solved(point, moving, rows, room, None)
        # The optimiser crawls along a thin curved region, and may stop just outside it.
        for _ in range(4 if margin > 0 else 0):
            values = self.values(point[:, None])[:, 0]
            tight = rows & (self.equal | (values < 2 * margin * room))
            gaps = np.where(self.equal, -values, np.maximum(0, margin * room / 2 - values))[tight]
            if not 1e-13 < np.abs(gaps).max(initial=0) < 1:
                break
            point[moving] += np.linalg.lstsq(self.jacobian(point, moving)[tight], gaps)[0]
        return point

    def least(self, objective: Expr, tries: int) -> tuple[Point, Mapping[Condition, float]] | None:
        """A local minimum, and the conditions' multipliers there."""
        goal, best = Program([objective]), None
        moving = [place for place, whole in enumerate(self.whole) if not whole]
        if len(moving) > 4 * _MOST_MOVING:
            return None
        samples = self.samples()
        samples = samples[:, : _SAMPLES // 3] if moving else samples[:, self.holds(samples, _NOISE)]
        samples = samples[:, self.values(samples, goal)[0].argsort()]
        for start in samples[:, :: max(1, samples.shape[1] // tries)].T:
            rows = np.ones(len(self.conditions), bool)
            lower = self._descended(start, goal)
            point, _, weights = self._solved(lower, moving, rows, np.zeros(len(rows)), goal)
            value = self.values(point[:, None], goal).item()
            inside = self.holds(point[:, None], 1e-8).all()
            if inside and (best is None or value < best[0] - 1e-10):
                best = (
                    value,
                    self.named(point),
                    dict(zip(self.conditions, weights.tolist(), strict=True)),
                )
        return best and best[1:]

    def _descended(self, point: Floats, goal: Program) -> Floats:
        """By steps of one in the integers, which the solver leaves as they are."""
        places = np.flatnonzero(self.whole)[:_MOST_MOVING]
        units = np.arange(len(point))[:, None] == places
        steps = np.column_stack((np.zeros(len(point)), units, -1.0 * units))
        for _ in range(_MOST_STEPS if len(places) else 0):
            self.deadline.check()
            near = point[:, None] + steps
            best = np.where(self.holds(near, _NOISE), self.values(near, goal)[0], np.inf).argmin()
            if not best:
                break
            point = near[:, best]
        return point

    def _solved(
        self, start: Floats, moving: list[int], rows: Any, room: Floats, goal: Program | None
    ) -> tuple[Floats, float, Floats]:
        """Minimise the goal, or else maximise a last unknown that each inequality must exceed."""
        from scipy.optimize import minimize

        def full(z: Floats) -> Floats:
            self.deadline.check()
            point = start.copy()
            point[moving] = z[:-1]
            return point

        here = dict(zip(self.variables, start.tolist(), strict=True))
        program = self.program.around(here, {self.variables[place] for place in moving}, rows)
        room, equal = room[rows], self.equal[rows]
        memo: dict[bytes, Floats] = {}

        def values(z: Floats) -> Floats:
            if (key := z.tobytes()) not in memo:
                memo[key] = self.values(full(z)[:, None], program)[:, 0] - room * z[-1]
            return memo[key]

        def slopes(z: Floats) -> Floats:
            if (key := b"slopes" + z.tobytes()) not in memo:
                memo[key] = np.column_stack((self.jacobian(full(z), moving, program), -room))
            return memo[key]

        def objective(z: Floats) -> tuple[float, Floats]:
            if goal is None:
                return -z[-1], -np.eye(len(z))[-1]
            point = full(z)
            return self.values(point[:, None], goal).item(), np.append(
                self.jacobian(point, moving, goal), 0
            )

        kinds = [(kind, which) for kind, which in (("eq", equal), ("ineq", ~equal)) if which.any()]
        constraints = [
            {
                "type": kind,
                "fun": lambda z, w=which: values(z)[w],
                "jac": lambda z, w=which: slopes(z)[w],
            }
            for kind, which in kinds
        ]
        bounds = [*(self.spans[place] for place in moving), (-np.inf, _ENOUGH_ROOM)]
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")
            found = minimize(
                objective,
                np.append(start[moving], 0.0),
                jac=True,
                method="SLSQP",
                bounds=bounds,
                constraints=constraints,
                options={"maxiter": 100 if goal else 40, "ftol": 1e-13},
            )
        weights = np.zeros(len(rows))
        order = [place for _, which in kinds for place in rows.nonzero()[0][which].tolist()]
        weights[order] = np.nan_to_num(found.get("multipliers", np.zeros(len(order))))
        return (full(found.x) if np.isfinite(found.x).all() else start), found.x[-1], weights
