"""Unions of polyhedra in a few dimensions, exactly, by Fourier-Motzkin elimination."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from typing import Literal, NamedTuple

from gmpy2 import mpq

from benchmarks.exact import Limit, Number, Terms, plus, times


class Face(NamedTuple):
    terms: Terms
    sign: Literal["<", "<=", "="]
    limit: Number


Polyhedron = list[Face]
Union = list[Polyhedron]


def between(terms: Terms, lower: Limit, upper: Limit) -> Polyhedron:
    if lower is not None and lower == upper:
        return [Face(terms, "=", lower)]
    above = [] if lower is None else [Face(times(terms, -1), "<=", -lower)]
    return above + ([] if upper is None else [Face(terms, "<=", upper)])


def _added(face: Face, factor: Number, other: Face) -> Face:
    terms = plus(face.terms, times(other.terms, factor))
    return Face(terms, "<" if other.sign == "<" else face.sign, face.limit + factor * other.limit)


def _without(faces: Polyhedron, name: str) -> Polyhedron:
    rest, holders = [], []
    for face in faces:
        (holders if name in face.terms else rest).append(face)
    if pivot := next((face for face in holders if face.sign == "="), None):
        pairs = [(face, pivot) for face in holders if face is not pivot]
    else:
        pairs = [(p, q) for p in holders for q in holders if p.terms[name] > 0 > q.terms[name]]
    return rest + [_added(p, -mpq(p.terms[name]) / q.terms[name], q) for p, q in pairs]


def _pruned(faces: Polyhedron) -> Polyhedron | None:
    """Of parallel faces the tightest, or None if a face without terms fails."""
    kept: dict[object, tuple[object, Face]] = {}
    for face in faces:
        terms, sign, limit = face
        if not terms:
            if limit < 0 or (limit == 0 and sign == "<") or (limit > 0 and sign == "="):
                return None
            continue
        size = mpq(abs(terms[min(terms)]))
        direction = frozenset((name, value / size) for name, value in terms.items())
        key, rank = (direction, sign == "=" and (limit / size,)), (limit / size, sign)
        if key not in kept or rank < kept[key][0]:
            kept[key] = rank, face
    return [face for _, face in kept.values()]


def shadow(faces: Polyhedron | None, names: Collection[str]) -> Polyhedron | None:
    """The projection on these names. On no names, it is None exactly if there is no point."""
    while faces and (faces := _pruned(faces)):
        others = [(f.sign != "=", name) for f in faces for name in f.terms if name not in names]
        if not others:
            break
        faces = _without(faces, min(others)[1])
    return faces


def inhabited(pieces: Iterable[Polyhedron]) -> bool:
    return any(shadow(piece, ()) is not None for piece in pieces)


def shadows(pieces: Iterable[Polyhedron], names: Collection[str]) -> Union:
    found: Union = []
    for piece in (shadow(piece, names) for piece in pieces):
        if piece is not None and piece not in found and inhabited([piece]):
            found.append(piece)
    return found


def _beyond(face: Face) -> Iterator[Face]:
    yield Face(times(face.terms, -1), "<=" if face.sign == "<" else "<", -face.limit)
    if face.sign == "=":
        yield face._replace(sign="<")


def minus(pieces: Union, holes: Union) -> Iterator[Polyhedron]:
    """Lazily, so that asking whether anything is left stops at the first piece."""
    if not holes:
        yield from pieces
        return
    hole, *others = holes
    for piece in pieces:
        if piece in holes:
            continue
        if not inhabited([piece + hole]):
            yield from minus([piece], others)
            continue
        cuts = [face for face in hole if face not in piece]
        for place, face in enumerate(cuts):
            parts = ([*piece, *cuts[:place], beyond] for beyond in _beyond(face))
            yield from minus([part for part in parts if inhabited([part])], others)


def inside(pieces: Union, others: Union) -> bool:
    return next(minus(pieces, others), None) is None


def renamed(piece: Polyhedron, names: dict[str, str]) -> Polyhedron:
    return [f._replace(terms={names.get(x, x): c for x, c in f.terms.items()}) for f in piece]


def extent(pieces: Iterable[Polyhedron], name: str) -> tuple[Limit, Limit] | None:
    """The least and greatest values over closed pieces, if they have a point."""
    lows, highs = [], []
    for piece in shadows(pieces, [name]):
        ends = [(f.sign == "=", f.terms[name], f.limit / mpq(f.terms[name])) for f in piece]
        lows.append(max((end for both, c, end in ends if both or c < 0), default=None))
        highs.append(min((end for both, c, end in ends if both or c > 0), default=None))
    if not lows:
        return None
    return None if None in lows else min(lows), None if None in highs else max(highs)
