"""A map, as equations and in words."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from reformal.certificate import steps
from reformal.certificate.pair import IDENTITY, OTHER, Pair, Phi
from reformal.certificate.rewriter import Assign, Reduced
from reformal.certificate.statement import Side
from reformal.model import text
from reformal.model.names import spelling
from reformal.model.system import Form

_NAMED = 3
_STEP_WORDS: dict[type, str] = {
    steps.Substitute: "equalities determine {}",
    steps.Epigraph: "the objective holds {} at the limit of a row",
    steps.Settle: "the objective holds {} at a bound",
    steps.Project: "{} projected out, as auxiliary",
}


def listed(items: Sequence[str], count: int | None = None) -> str:
    count = len(items) if count is None else count
    more = f" and {count - _NAMED:,} more" if count > _NAMED else ""
    return ", ".join(items[:_NAMED]) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def equations(pair: Pair) -> dict[str, str]:
    """The map in the form that `--map` reads."""
    paired = (pair.partners >= 0).nonzero()[0]
    if auxiliaries := _auxiliaries(pair, "b"):
        paired = paired[[auxiliaries.isdisjoint(pair.b.meaning(j).terms) for j in paired.tolist()]]
    ours, theirs = _expressions(pair.a), _expressions(pair.b)
    found = dict(
        zip(
            map(ours.__getitem__, pair.partners[paired].tolist()),
            map(theirs.__getitem__, paired.tolist()),
            strict=True,
        )
    )
    if pair.a.meanings or pair.b.meanings:
        return {left: right for left, right in found.items() if left and right}
    return found


def _auxiliaries(pair: Pair, side: Side) -> set[int]:
    """The variables that `--on` leaves out."""
    decisions, bound, links = pair.statement.decisions, pair.statement.bound, pair.statement.links
    if decisions is None or not any(decisions):
        return set()
    named = decisions[side == "b"].union(bound.values() if side == "b" else bound)
    named.update(*(getattr(link, side).terms for link in links))
    return set(range(len(pair.reduced(side).original.variables.names))) - named if named else set()


def _expressions(reduced: Reduced) -> Sequence[str]:
    """Empty for a product, which a map cannot state."""
    names = (
        list(reduced.model.variables.names) if reduced.meanings else reduced.model.variables.names
    )
    original = reduced.original.variables.names
    for place, variable in enumerate(reduced.kept if reduced.meanings else ()):
        if form := reduced.meanings.get(variable):
            quoted = {j: text.quoted(original[j]) for j in form.terms}
            names[place] = "" if form.products else text.expression(form, quoted)
    return names


def changes(
    pair: Pair, found: dict[str, str], phi: Phi | None, *, ordered: bool = False
) -> list[str]:
    """`ordered` says that the objectives agree in order without an affine relation."""
    said = []
    rewritten = {
        expression
        for reduced in (pair.a, pair.b)
        if reduced.meanings
        for expression, variable in zip(_expressions(reduced), reduced.kept, strict=True)
        if variable in reduced.meanings
    }
    if rewritten:
        forms = [f"{x} = {y}" for x, y in found.items() if x in rewritten or y in rewritten]
        said += [f"changes variables, A's = B's: {listed(forms)}"] if forms else []
    renamed = [x for x, y in found.items() if x != y and x not in rewritten and y not in rewritten]
    if renamed and spelling(renamed[0]) == spelling(found[renamed[0]]):
        renamed = [name for name in renamed if spelling(name) != spelling(found[name])]
    if renamed:
        examples = [f"{name} to {found[name]}" for name in renamed[:_NAMED]]
        said.append(f"renames {listed(examples, len(renamed))}")
    for side in OTHER:
        if auxiliaries := sorted(_auxiliaries(pair, side)):
            names = pair.reduced(side).original.variables.names
            said.append(f"auxiliary in {side.upper()}: {listed([names[j] for j in auxiliaries])}")
        elif pair.reduced(side).steps or pair.own[side]:
            said += [f"in {side.upper()}, {words}" for words in _rewrites(pair, side)]
    if pair.comparison.scaled_rows and not pair.a.way_back and not pair.b.way_back:
        said.append(f"scales {counted(pair.comparison.scaled_rows, 'row')}")
    heights = [len(model.rows.names) for model in pair.statement[:2]]
    rewrites = pair.a.steps or pair.b.steps or pair.statement.links
    if heights[0] != heights[1] and not (rewrites or pair.comparison.open_parts):
        said.append(
            f"the same constraints take {counted(heights[0], 'row')} in A and {heights[1]:,} in B"
        )
    if phi is not None and (relation := objective_relation(pair, phi)):
        said.append(f"objective values: {relation}")
    if ordered:
        said.append("objective values differ, but rank the points in one order")
    return said


def objective_relation(pair: Pair, phi: Phi) -> str | None:
    ours, theirs = (-1 if m.objective.maximize else 1 for m in (pair.a.model, pair.b.model))
    if phi == IDENTITY and ours == theirs:
        return None
    return "B = " + text.expression(
        Form({0: phi.scale * ours * theirs}, phi.offset * theirs), ["A"]
    )


def _rewrites(pair: Pair, side: Side) -> list[str]:
    reduced = pair.reduced(side)
    names = reduced.original.variables.names
    grouped: dict[str, list[str]] = defaultdict(list)
    values = {undo.variable: undo.form for undo in reduced.way_back if isinstance(undo, Assign)}
    bounds, starts = 0, reduced.original.rows.matrix.starts
    written_alone = set((starts[1:] - starts[:-1] == 1).nonzero()[0].tolist())
    gone = set(range(len(names))).difference(reduced.kept, reduced.meanings)
    for step in reduced.steps:
        variable = getattr(step, "variable", len(names))
        if isinstance(step, steps.Fix) and variable < len(names):
            value = text.number(values[variable].constant)
            grouped["{}"].append(f"{names[variable]} is fixed at {value}")
        elif isinstance(step, steps.Linearise):
            grouped["linearises {}"].append(f"{names[step.binary]} * {names[step.other]}")
        elif type(step) in _STEP_WORDS and variable < len(names):
            grouped[_STEP_WORDS[type(step)]].append(names[variable])
        elif variable in gone:
            grouped["leaves out {}"].append(names[variable])
        bounds += isinstance(step, steps.Bound) and step.row in written_alone
    own = pair.own[side]
    if own:
        kept = zip(pair.place(side), reduced.model.variables.names, strict=True)
        grouped[_STEP_WORDS[steps.Project]] += [name for place, name in kept if place in own]
    said = [words.format(listed(items)) for words, items in grouped.items()]
    return said + [f"reads {counted(bounds, 'row')} as bounds"] * bool(bounds)
