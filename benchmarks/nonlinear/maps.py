"""Changes of one variable, and a base model rewritten through them."""

from __future__ import annotations

from collections.abc import Mapping
from random import Random
from typing import NamedTuple

from benchmarks.nonlinear.bases import Base, Term, written
from benchmarks.nonlinear.labels import Pair
from benchmarks.nonlinear.programs import Program, Row, Variable, bracketed, decimal, total, value


class Form(NamedTuple):
    """`x = forward(w)`, with a constant c. `{top}` lies above x's upper bound."""

    forward: str
    inverse: str
    # Shapes of x as a modeller would write them in w. They hold wherever x is within its bounds.
    simplified: Mapping[str, str] = {}
    # "rising" to infinity, "reals" if also from minus infinity, or "bounded" if x must be.
    reach: str = "rising"
    injective: bool = True


_LOG, _ROOT, _OVER, _SQUARE = "log({0})", "sqrt({0})", "1/{0}", "{0}**2"
_DECAY, _SHARE = "exp(-{0}/4)", "{0}/(1 + {0})"
FAMILIES = {
    "exp_log": [
        Form(
            "{c}*exp({w})",
            "log({x}/{c})",
            {
                _LOG: "log({c}) + {w}",
                _OVER: "exp(-{w})/{c}",
                _SQUARE: "{c}**2*exp(2*{w})",
                _ROOT: "sqrt({c})*exp({w}/2)",
            },
        ),
        Form("{c}*log({w})", "exp({x}/{c})", {_DECAY: "{w}**(-{c}/4)"}, "reals"),
    ],
    "softplus": [
        Form("{c}*log(1 + exp({w}))", "log(exp({x}/{c}) - 1)", {_DECAY: "(1 + exp({w}))**(-{c}/4)"})
    ],
    "reciprocal": [
        Form(
            "{c}/{w}",
            "{c}/{x}",
            {_OVER: "{w}/{c}", _LOG: "log({c}) - log({w})", _SHARE: "{c}/({c} + {w})"},
            "bounded",
        )
    ],
    "square_root": [
        Form("{c}*{w}**2", "sqrt({x}/{c})", {_SQUARE: "{c}**2*{w}**4", _OVER: "{w}**-2/{c}"}),
        Form(
            "{c}*sqrt({w})",
            "({x}/{c})**2",
            {_SQUARE: "{c}**2*{w}", _LOG: "log({c}) + log({w})/2", _ROOT: "sqrt({c})*{w}**0.25"},
        ),
    ],
    "logistic_odds": [
        Form(
            "{top}/(1 + exp(-{w}))",
            "log({x}/({top} - {x}))",
            {_OVER: "(1 + exp(-{w}))/{top}", _LOG: "log({top}) - log(1 + exp(-{w}))"},
            "bounded",
        ),
        Form(
            "{w}/(1 - {w})",
            "{x}/(1 + {x})",
            {_SHARE: "{w}", _OVER: "1/{w} - 1", _LOG: "log({w}) - log(1 - {w})"},
            "bounded",
        ),
    ],
    "hyperbolic": [
        Form("{c}*sinh({w})", "asinh({x}/{c})", {_SQUARE: "{c}**2*(cosh({w})**2 - 1)"}, "reals"),
        Form("{top}*tanh({w})", "atanh({x}/{top})", reach="bounded"),
        Form("{c}*asinh({w})", "sinh({x}/{c})", reach="reals"),
    ],
    "shifted_exp": [
        Form("exp({w}) - {c}", "log({x} + {c})"),
        Form("exp({w}) - 1", "log({x} + 1)", {_SHARE: "1 - exp(-{w})"}),
    ],
    "cubic": [
        Form(
            "{w}**3 + {c}*{w}",
            "2*sqrt({c}/3)*sinh(asinh(1.5*{x}/{c}*sqrt(3/{c}))/3)",
            {"{0}": "{w}*({w}**2 + {c})"},
            "reals",
        )
    ],
}
ALL_FORMS = [form for forms in FAMILIES.values() for form in forms]
NOT_INJECTIVE = [
    Form("{top}*tanh({w})**2", "atanh(sqrt({x}/{top}))", reach="bounded", injective=False),
    Form("{top}*sin({w})**2", "asin(sqrt({x}/{top}))", reach="bounded", injective=False),
    Form("{c}*{w}**2", "sqrt({x}/{c})", {_ROOT: "sqrt({c})*abs({w})"}, injective=False),
    Form("{c}*(cosh({w}) - 1)", "acosh({x}/{c} + 1)", injective=False),
]
IDENTITY = Form("{w}", "{x}", reach="reals")
# The objective's new form, whether that reverses the sense, and whether it must be positive.
TRANSFORMS = [
    *[("exp(({})/64)", False, False), ("2.5*({}) - 7", False, False), ("-({})", True, False)],
    *[("({})**3", False, False), ("log({})", False, True), ("({})**2", False, True)],
    *[("sqrt({})", False, True), ("1/({})", True, True)],
]
_INNER = [
    ("{u}", "{w}"),
    ("{u}", "{w}"),
    ("{u}/2", "2*{w}"),
    ("{u} - 0.75", "{w} + 0.75"),
    ("2*{u} + 1", "({w} - 1)/2"),
    ("1.5 - {u}", "1.5 - {w}"),
]
_ROUNDED_INNER = [("{u}/3", "3*{w}"), ("{u} + log(2)", "{w} - log(2)"), ("{u}/7", "7*{w}")]


class Change(NamedTuple):
    """A variable of A in terms of one of B."""

    name: str  # in B
    forward: str
    inverse: str  # in `{x}`
    simplified: dict[str, str]
    keeps_bounds: bool  # whether x's bounds become those of B's variable, rather than a row


def fits(form: Form, variable: Variable) -> bool:
    needed = ["reals"] if variable.lower is None else ["reals", "rising"]
    return variable.upper is not None or form.reach in needed


def random_change(rng: Random, form: Form, variable: Variable, u: str, rounded: bool) -> Change:
    inner, undo = (
        _INNER[0] if form is IDENTITY else rng.choice(_ROUNDED_INNER if rounded else _INNER)
    )
    parts = {
        "c": rng.choice(["3", "0.7", "1.5"] if rounded else ["1", "2", "4"]),
        "top": decimal(float(variable.upper or 0) + rng.randint(1, 4)),
        "w": bracketed(inner.format(u=u)),
        "x": "{x}",
    }
    inverse = undo.format(w=f"({form.inverse.format(**parts)})")
    # A bound that cancels to nearly zero is not right to the last digits.
    accurate = all(abs(value(inverse.format(x=x), {})) > 1e-3 for x in variable[:2] if x)
    # Without bounds, only the map's own domain limits B's variable, and a shorter form may lose it.
    simplified = form.simplified if variable.lower else {}
    return Change(
        u,
        form.forward.format(**parts),
        inverse,
        {shape: text.format(**parts) for shape, text in simplified.items()},
        form is IDENTITY or (form.injective and accurate and (rounded or rng.random() < 0.25)),
    )


def _domain(change: Change, variable: Variable) -> tuple[Variable, list[Row]]:
    if change.forward == change.name:
        return variable, []
    lower, upper, _ = variable
    if not (change.keeps_bounds and lower):
        return Variable(), [Row(lower, change.forward, upper)] if lower else []
    ends = [x and change.inverse.format(x=x) for x in (lower, upper)]
    rises = value(change.inverse.format(x=float(lower) + 0.5), {}) > value(ends[0], {})
    return Variable(*(ends if rises else ends[::-1])), []


def rewrite(
    rng: Random, base: Base, other: Base, changes: dict[str, Change], transform: int | None = None
) -> Pair:
    """A is the base. B is the other through the changes, with one of `TRANSFORMS`."""

    def term_in_b(term: Term) -> str:
        shorter = changes[term.names[0]].simplified.get(term.shape)
        if shorter and rng.random() < 0.6:
            return f"{term.factor}*({shorter})"
        return term._replace(names=[bracketed(changes[x].forward) for x in term.names]).text()

    def in_b(terms: list[Term]) -> str:
        return total(map(term_in_b, rng.sample(terms, len(terms))))

    variables, rows = {}, [each.row(in_b) for each in other.inequalities + other.equalities]
    for x, variable in other.variables.items():
        variables[changes[x].name], limits = _domain(changes[x], variable)
        rows += limits
    form, reverses, _ = ("{}", False, False) if transform is None else TRANSFORMS[transform]
    b = Program(variables, rows, form.format(in_b(other.objective)), other.maximize != reverses)
    rows = [each.row(written) for each in base.inequalities + base.equalities]
    a = Program(base.variables, rows, written(base.objective), base.maximize)
    backward = {change.name: change.inverse.format(x=x) for x, change in changes.items()}
    forward = {x: change.forward for x, change in changes.items()}
    return Pair(a, b.shuffled(rng), backward, base.anchor, base.solved(), forward)
