"""coptpy. The keys for lines are positions among the things of each kind, as `index` gives.

COPT itself rewrites abs, min, max, and, or and piecewise-linear constraints as they are added, so
they arrive as rows, indicators and ordered sets. The kind "general" holds the indicators.
"""

from __future__ import annotations

from typing import Any

from coptpy import COPT, CoptError

from .description import OBJECTIVE, Description, Lines, Refusal, line_of
from .expressions import Expressions, cut_binaries, in_bulk

_UNREADABLE = {
    "MultiObjs": "multiple objectives",
    "NLConstrs": "nonlinear constraints",
    "HasNLObj": "nonlinear objectives",
    "Cones": "second-order cones",
    "ExpCones": "exponential cones",
    "AffineCones": "affine cones",
    "PsdCols": "semidefinite variables",
    "PsdConstrs": "semidefinite constraints",
    "LmiConstrs": "matrix inequalities",
}
_HIDDEN_ROWS = {"LAZYCONS": "lazy constraints", "USERCUTS": "user cuts"}


def describe(model: Any, lines: Lines) -> Description:
    try:
        _refuse_unreadable(model)
        _refuse_hidden_rows(model)
        return _read(model, lines)
    except CoptError as error:
        raise Refusal(f"coptpy cannot give the model: {error}") from error


def _refuse_unreadable(model: Any) -> None:
    if "this" not in vars(model):
        raise Refusal("the coptpy model has been disposed of")
    if vars(model).get("usercb") is not None:
        raise Refusal("a callback, which may add lazy constraints, is not supported")
    for attribute, what in _UNREADABLE.items():
        if hasattr(COPT.Attr, attribute):
            # A count is negative while a removal is pending. A clone would lose some objectives.
            if model.getAttr(attribute) < 0:
                model.update()
            if model.getAttr(attribute):
                raise Refusal(f"{what} are not supported")


def _refuse_hidden_rows(model: Any) -> None:
    """Only the written model shows these rows, and it is quicker to write without the rest."""
    copy = model.clone()
    copy.setParam("Logging", 0)
    # The variables must stay: COPT 9.0 crashes when one of a lazy constraint is removed.
    copy.remove(copy.getConstrs())
    copy.setObjective(0)
    if (variables := copy.getVars()).getSize():
        copy.setInfo("UB", variables, [COPT.INFINITY] * variables.getSize())
    text = copy.writeMpsStr().getData()
    for section, what in _HIDDEN_ROWS.items():
        if f"\n{section}" in text:
            raise Refusal(f"{what} are not supported, since coptpy cannot list them")


def _read(model: Any, lines: Lines) -> Description:
    d = Description("coptpy", COPT.INFINITY)
    expressions = Expressions(d, lambda variable: variable.getIdx(), lambda e: e.getSize())
    variables, rows = model.getVars(), model.getConstrs()
    width, height = variables.getSize(), rows.getSize()

    listed = variables.getAll()  # quicker than iterating over COPT's array
    names, types = [each.getName() for each in listed], [each.getType() for each in listed]
    lower, upper = model.getInfo("LB", variables), model.getInfo("UB", variables)
    cut_binaries(lower, upper, [kind == "B" for kind in types])
    d.add_variables(
        ["" if name.startswith("C(") else name for name in names],  # the default family
        lower,
        upper,
        [kind != "C" for kind in types],
        lines=lines("variable", range(width)),
    )
    d.add_rows(
        [row.getName() for row in rows.getAll()],
        model.getInfo("LB", rows),
        model.getInfo("UB", rows),
        lines("row", range(height)),
    )
    if in_bulk(model.getAttr("Elems")):
        entries = model.getA().tocoo()
        d.add_terms(entries.row, entries.col, entries.data)
    else:
        for i, row in enumerate(rows):
            expressions.add(i, model.getRow(row))

    d.maximize = model.getAttr("ObjSense") == COPT.MAXIMIZE
    d.objective_line = line_of(lines, "objective", model)
    d.add_terms(OBJECTIVE, range(width), model.getInfo("Obj", variables))
    d.add_constant(OBJECTIVE, model.getAttr("ObjConst"))
    if model.getAttr("HasQObj"):
        expressions.add_products(OBJECTIVE, model.getObjective())

    for i, row in enumerate(model.getQConstrs()):
        line = line_of(lines, "quadratic", i)
        expressions.add_row(
            row.getName(), model.getQuadRow(row), row.getSense(), row.getRhs(), line
        )
    for i, sos in enumerate(model.getSOSBuilders()):
        members, line = map(expressions.column, sos.getVars()), line_of(lines, "sos", i)
        d.add_special("", f"sos{sos.getType()}", members, sos.getWeights(), line)
    for i, general in enumerate(model.getGenConstrs()):
        indicator, line = model.getGenConstrIndicator(general), line_of(lines, "general", i)
        if indicator.getIndType() != COPT.INDICATOR_IF:
            raise Refusal("only-if and if-and-only-if indicators are not supported", line)
        expression, sense = indicator.getExpr(), indicator.getSense()
        guarded = expressions.add_row(general.getName(), expression, sense, 0, line)
        d.add_guard(guarded, indicator.getBinVar().getIdx(), indicator.getBinVal())
    return d
