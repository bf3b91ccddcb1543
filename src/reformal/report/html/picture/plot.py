"""Regions and marked points in a window, as SVG."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import htpy as h
import numpy as np
from contourpy import contour_generator

from reformal.certificate.statement import Side
from reformal.model.arrays import Floats
from reformal.report.html.document import clipped
from reformal.report.html.picture.region import Lattice, Region
from reformal.report.html.picture.window import Mark, Span, View

_LEFT, _RIGHT, _TOP, _BOTTOM = 56, 476, 26, 346
_LARGEST_DOT = 5.0
_PATH, _TEXT, _RECT, _CIRCLE = map(h.Element, ("path", "text", "rect", "circle"))


def _ticks(span: Span, whole: bool) -> list[tuple[float, str]]:
    power = 10.0 ** math.floor(math.log10(span.width / 7))
    step = next(power * k for k in (1, 2, 5, 10, 20) if span.width / (power * k) <= 7)
    step = max(step, 1) if whole and span.width > 1 else step
    digits = max(6, math.ceil(math.log10(max(map(abs, span)) / step)) + 1)
    ticks = [(at, f"{at + 0.0:.{digits}g}") for at in Lattice(0, step).between(*span).tolist()]
    return ticks[:: 1 + (max(len(label) for _, label in ticks) > 7)]


class Plot:
    def __init__(self, view: View) -> None:
        self.view, self.window = view, view.window

    def x(self, value: Any) -> Any:
        return _LEFT + (value - self.window[0].low) / self.window[0].width * (_RIGHT - _LEFT)

    def y(self, value: Any) -> Any:
        return _BOTTOM - (value - self.window[1].low) / self.window[1].width * (_BOTTOM - _TOP)

    def svg(self, names: Sequence[str], marks: Mapping[str, Mark]) -> h.Node:
        regions = self.view.regions
        across, up = (clipped(name, 44) for name in names)
        models = " and ".join(side.upper() for side in regions)
        whole = [any(one.lattices[k] == (0, 1) for one in regions.values()) for k in (0, 1)]
        x_ticks, y_ticks = map(_ticks, self.window, whole)
        # Long numbers on the vertical axis need more room.
        room = max(0, 10 * max(len(label) for _, label in y_ticks) - _LEFT + 6)
        box = f"{-room} 0 {_RIGHT + 14 + room} {_BOTTOM + 46}"
        return h.svg(viewBox=box, role="img", aria_label=f"What {models} allow of {across}, {up}")[
            self._axes(x_ticks, y_ticks),
            _TEXT(".name", x=_RIGHT, y=_BOTTOM + 40, text_anchor="end")[across],
            _TEXT(".name", x=_LEFT, y=_TOP - 9)[up],
            [self._area(side, region) for side, region in regions.items()],
            [
                self._points(side, one)
                for side, one in regions.items()
                if self.view.shows_points(side)
            ],
            [self._mark(name, mark, k % 2 == 1) for k, (name, mark) in enumerate(marks.items())],
        ]

    def _axes(self, *ticks: Sequence[tuple[float, str]]) -> h.Node:
        xs = [(f"{self.x(at):.1f}", label) for at, label in ticks[0]]
        ys = [(f"{self.y(at):.1f}", label) for at, label in ticks[1]]
        grid = [f"M{x} {_TOP}V{_BOTTOM}" for x, _ in xs] + [f"M{_LEFT} {y}H{_RIGHT}" for y, _ in ys]
        return [
            _PATH(".grid", d="".join(grid)),
            _RECT(".frame", x=_LEFT, y=_TOP, width=_RIGHT - _LEFT, height=_BOTTOM - _TOP),
            [_TEXT(x=x, y=_BOTTOM + 18, text_anchor="middle")[label] for x, label in xs],
            [_TEXT(x=_LEFT - 6, y=y, dy=4, text_anchor="end")[label] for y, label in ys],
        ]

    def _area(self, side: Side, region: Region) -> h.Node:
        """The outline stays open at the frame, where the region goes on."""
        xs, ys, depth = self.view.xs, self.view.ys, self.view.depths[side].clip(-2, 2)
        contours: Any = contour_generator(self.x(xs), self.y(ys), depth, line_type="Separate")
        rings = [
            ring
            for points, starts in zip(*contours.filled(0, 3), strict=True)
            for ring in np.split(points, starts[1:-1])
        ]
        kind = [side, "relaxed" if region.whole else None]
        return [
            _PATH(class_=["area", *kind], d=_outline(rings)),
            _PATH(class_=["edge", *kind], d=_outline(contours.lines(0))),
        ]

    def _points(self, side: Side, region: Region) -> h.Node:
        """Dots where both axes are whole, and lines where one is."""
        axes = list(zip(self.window, region.lattices, strict=True))
        xs, ys = (one.between(*span) if one else span.samples() for span, one in axes)
        allowed = region.depth(xs, ys, [0 if one else span.step for span, one in axes]) > 0
        x, y = np.meshgrid(self.x(xs), self.y(ys))
        if all(region.lattices):
            spacing = (_BOTTOM - _TOP) / max(*allowed.shape, 1)
            radius = min(_LARGEST_DOT, spacing * 0.36) * (0.5 if side == "a" else 1)
            dots = (_dot(*at, radius) for at in zip(x[allowed], y[allowed], strict=True))
            return _PATH(class_=["dots", side], d="".join(dots))
        if region.lattices[0]:
            x, y, allowed = x.T, y.T, allowed.T
        rows, ends = np.diff(allowed, prepend=False, append=False).nonzero()
        runs = zip(rows[::2], ends[::2], ends[1::2] - 1, strict=True)
        lines = (f"M{x[k, i]:.1f} {y[k, i]:.1f}L{x[k, j]:.1f} {y[k, j]:.1f}" for k, i, j in runs)
        return _PATH(class_=["lines", side], d="".join(lines))

    def _mark(self, name: str, mark: Mark, below: bool) -> h.Node:
        """Two near marks would cover each other's names, so the second has its name below."""
        x, y = self.x(mark[0]), self.y(mark[1])
        anchor, dx = ("end", -10) if x > _RIGHT - 80 else ("start", 10)
        return [
            _CIRCLE(".witness", cx=f"{x:.1f}", cy=f"{y:.1f}", r="6.5"),
            _TEXT(
                ".witness-name",
                x=f"{x + dx:.1f}",
                y=f"{y + (17 if below else -8):.1f}",
                text_anchor=anchor,
            )[name],
        ]


def _dot(x: float, y: float, radius: float) -> str:
    size = round(radius, 1)
    arc = f"a{size:g} {size:g} 0 1 0"
    return f"M{x - size:.1f} {y:.1f}{arc} {2 * size:g} 0{arc} {-2 * size:g} 0"


def _outline(lines: Iterable[Floats]) -> str:
    return "".join("M" + " ".join(f"{x:.1f} {y:.1f}" for x, y in _corners(one)) for one in lines)


def _corners(line: Floats) -> list[list[float]]:
    """Without the points along straight stretches."""
    moves = np.diff(line, axis=0)
    turns = np.abs(np.diff(np.arctan2(moves[:, 1], moves[:, 0]))) > 1e-4
    return list(line[np.concatenate([[True], turns, [True]])].tolist())


def legend(view: View) -> h.Node:
    def key(side: Side, region: Region) -> h.Node:
        if not view.shows_points(side):
            return [_PATH(class_=[kind, side], d="M1 1H21V13H1Z") for kind in ("area", "edge")]
        if all(region.lattices):
            return _PATH(class_=["dots", side], d=_dot(11, 7, 3 if side == "a" else _LARGEST_DOT))
        return _PATH(class_=["lines", side], d="M3 7H19")

    def words(side: Side, region: Region) -> str:
        if view.depths[side].max() <= 0:
            return "allows nothing in view"
        return "without integrality" if region.whole and not view.shows_points(side) else "allows"

    return h.div(".legend")[
        [
            h.span[
                h.svg(viewBox="0 0 22 14", aria_hidden="true")[key(side, region)],
                f"{side.upper()} {words(side, region)}",
            ]
            for side, region in view.regions.items()
        ]
    ]
