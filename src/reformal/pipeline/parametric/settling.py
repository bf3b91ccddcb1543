"""Load both sources, settle the parameter map, and compare the translations with the real code."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from time import monotonic

from reformal.deadline import Deadline
from reformal.maps.families.indices import key
from reformal.model.indexed.form import Data, Formulation, ParameterMap
from reformal.model.indexed.text import show
from reformal.model.indexed.values import TooLarge, Undefined
from reformal.pipeline.options import Options, as_path
from reformal.pipeline.parametric.parameters import Choice, choose
from reformal.pipeline.parametric.sources import Pairing, Source
from reformal.prove.all_data.accepted import Gap, gaps
from reformal.prove.instances.coverage import structure_of
from reformal.prove.instances.instance import Instance, Refusal
from reformal.read.indexed.parametric import Parametric, load_parametric
from reformal.result import Result

_DRAWS, _MOST_DRAWS = 12, 200
_PLAIN, _REFUSED = 3, 3  # instances compared although they reach nothing new, or build no model


@dataclass
class Settled:
    sources: tuple[Source, Source]
    choice: Choice | None
    start: float  # when the check began
    no_map: str | None = None  # why there is no choice
    drawn: list[Data] = field(default_factory=list)  # valid data that a search may start from
    compared: set[Hashable] = field(default_factory=set)  # the parts of the code cross-checked

    @property
    def a(self) -> Formulation | None:
        return self.sources[0].formulation

    @property
    def b(self) -> Formulation | None:
        return self.sources[1].formulation

    @property
    def parameter_map(self) -> ParameterMap | None:
        return self.choice and self.choice.parameter_map

    @property
    def obstacles(self) -> list[str]:
        """Why no proof is possible."""
        found = list(filter(None, (self.no_map, *(one.obstacle for one in self.sources))))
        return found or [*dict.fromkeys(map(self._described, self.gaps)), *self._other_defaults()]

    def _other_defaults(self) -> Iterator[str]:
        """Data that leaves such an argument out gives A and B different numbers."""
        a, b = ({x.name: x.default for x in one.schema.parameters} for one in self.sources)
        for name, value in (self.choice.shown() if self.choice else {}).items():
            ours, theirs = a.get(name), b.get(name)
            if name == value and ours and theirs and key(ours) != key(theirs):
                yield f"`{name}` is {show(ours)} by default in A, but {show(theirs)} in B"

    @cached_property
    def gaps(self) -> list[Gap]:
        """Where A accepts data that its inferred shapes and types do not stand for."""
        a, b = (one.parametric for one in self.sources)
        if not (self.a and self.a.schema.inferred and a.inference and self.parameter_map):
            return []
        theirs = b.inference.written if self.b and b.inference else self.b
        written, integers, _ = a.inference
        return gaps(written, integers, theirs, self.parameter_map, self.sources[0].deadline)

    def is_of_type(self, gap: Gap) -> bool:
        parameters = self.sources[0].schema.parameters
        return any((one.name, len(one.shape)) == gap[:2] for one in parameters)

    def _described(self, gap: Gap) -> str:
        if self.is_of_type(gap):
            return f"A may accept a fraction in `{gap.name}`; annotate it as int or float"
        return (
            f"`{gap.name}` is read to its end in {gap.side.upper()}, and A may accept more entries"
            " than its shape has, or keys in another order; assert its length in A"
        )

    @property
    def pairing(self) -> Pairing:
        assert self.choice is not None
        return Pairing(*self.sources, self.choice.parameter_map)

    def reported(self, result: Result) -> Result:
        """The result with the parameter map and the readers' notes."""
        said = (f"{one.side.upper()}: {n}" for one in self.sources for n in one.parametric.notes)
        result = replace(result, notes=tuple(dict.fromkeys((*result.notes, *said))))
        if self.choice is None:
            return result
        changes = self.choice.described(), *result.changes
        return replace(result, parameter_map=self.choice.shown(), changes=changes)

    def cross_check(self, instances: Iterable[Instance], extra: Iterable[Data] = ()) -> bool:
        """Compare the instances that reach new code. False if a translation has been dropped."""
        chosen = list(extra)
        for instance in instances:
            if not (reached := structure_of(instance)) <= self.compared:
                self.compared |= reached
                chosen.append(instance.data)
        images = [one for one in map(self.pairing.for_b, chosen) if isinstance(one, dict)]
        a, b = self.sources
        return all([a.cross_check(chosen), b.cross_check(images)])


def settle(a: object, b: object, options: Options, deadline: Deadline) -> Settled:
    """The same input always gives the same parameter map. Nothing is solved."""
    start = monotonic()
    python = None if options.python is None else as_path(options.python, "the interpreter")
    wide: set[tuple[str, int]] = set()
    load = partial(load_parametric, deadline=deadline, data=options.data, python=python, wide=wide)
    while True:
        ours = load(a)
        theirs = load(b, like=ours)
        if _knows_better(theirs, ours):
            ours = load(a, like=load(b))
            theirs = load(b, like=ours)
        sources = Source("a", ours, deadline), Source("b", theirs, deadline)
        choice = choose(*sources, options, deadline)
        if isinstance(choice, str):
            return Settled(sources, None, start, f"{choice}; give B's data with --parameter-map")
        settled = Settled(sources, choice, start)
        # A tail that only B reads stays a gap: it stops a proof, but is too idle to refute with.
        narrow = {x[:2] for x in settled.gaps if x.side == "a" or settled.is_of_type(x)}
        if narrow <= wide:
            break
        wide |= narrow
    if settled.a or settled.b:
        _cross_check_samples(settled, deadline)
    return settled


def _knows_better(b: Parametric, a: Parametric) -> bool:
    """Code that cannot be translated says little of its data, and `addVars(items)` is ambiguous."""
    depths = {one.name: len(one.shape) for one in b.schema.parameters}
    deeper = any(len(one.shape) < depths.get(one.name, 0) for one in a.schema.parameters)
    return a.schema.inferred and b.formulation is not None and (deeper or a.formulation is None)


def _cross_check_samples(settled: Settled, deadline: Deadline) -> None:
    """Invalid data is compared too: an assumption read too strictly would narrow a proof."""
    deadline.step = "drawing data"
    pairing, valid, invalid = settled.pairing, list[Data](), list[Data]()
    generator = pairing.generator("cross-check")
    for draws in range(_MOST_DRAWS):
        if draws >= _DRAWS and len(valid) >= _PLAIN:
            break
        draft = generator.mutated(valid[-1]) if valid and draws % 2 else generator.fresh()
        with suppress(Undefined, TooLarge):
            drawn = draft.data()
            if (data := generator.repair.of(draft)) is not None:
                valid.append(data)
            if data != drawn:
                invalid.append(drawn)
    built, settled.drawn = pairing.build(valid), valid
    refused = [one.data for one in built if isinstance(one, Refusal)]
    instances = [one for one in built if isinstance(one, Instance)]
    instances.sort(key=lambda one: -len(structure_of(one)))
    small = [data for data, one in zip(valid, built, strict=True) if one is not None]
    extra = [*small[:_PLAIN], *invalid[-_REFUSED:], *refused[:_REFUSED]]
    settled.cross_check(instances, extra)
