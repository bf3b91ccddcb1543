"""Z3, asked many small questions about one path after another."""

from __future__ import annotations

from collections.abc import Iterable

from gmpy2 import mpq

from reformal.deadline import Deadline
from reformal.prove.all_data.script import Script, declaration
from reformal.prove.smt import Session

Values = dict[str, mpq]
_QUICK_EFFORT = 200_000  # in Z3's own units: some hundredths of a second
_NO_TIMEOUT = 2**32 - 1
_DIGITS = 6  # of an irrational number


class Solver(Session):
    def __init__(self, deadline: Deadline, text: str = "") -> None:
        super().__init__(text, deadline)
        self.solver.set(rlimit=_QUICK_EFFORT)
        self.script: Script | None = None
        self.declared: set[str] = set()
        self.names_sent = self.assertions_sent = 0

    def ask(self, script: Script, question: str, wanted: Iterable[str] = ()) -> Values | None:
        """The wanted part of a solution of the linear assertions and the question, if any."""
        if script is not self.script:
            self.solver.pop(self.solver.num_scopes())
            self.solver.push()
            self.script, self.names_sent, self.assertions_sent = script, 0, 0
        # Z3 keeps a declaration beyond its scope.
        names = [
            one for one in [*script.names.values()][self.names_sent :] if one not in self.declared
        ]
        lines = [*map(declaration, names), *script.assertions[self.assertions_sent :]]
        self.declared.update(names)
        self.names_sent, self.assertions_sent = len(script.names), len(script.assertions)
        if lines:
            self.solver.from_string("\n".join(lines))
        self.solver.push()
        self.solver.from_string(question)
        self.deadline.check()
        # Most questions take less time than starting the thread that lets a deadline stop them.
        quick = str(self.solver.check())
        if quick == "unknown":
            values = self.solution(wanted)
            self.solver.set(rlimit=_QUICK_EFFORT, timeout=_NO_TIMEOUT)
        else:
            values = self._values(wanted) if quick == "sat" else None
        self.solver.pop()
        return values

    def shows(self, truth: str) -> bool:
        """Whether a quick effort shows that this follows from the assertions."""
        self.deadline.check()
        self.solver.push()
        self.solver.from_string(f"(assert (not {truth}))")
        answer = str(self.solver.check())
        self.solver.pop()
        return answer == "unsat"

    def solution(self, wanted: Iterable[str]) -> Values | None:
        self.solver.set(rlimit=0)
        return self._values(wanted) if self.satisfiable() else None

    def _values(self, wanted: Iterable[str]) -> Values:
        import z3

        names, values = list(wanted), {}
        model = self.solver.model() if names else None
        for name in names:
            make = {"b": z3.Bool, "i": z3.Int, "r": z3.Real}[name[0]]
            value = model.eval(make(name, self.context), True)  # type: ignore[union-attr]
            if z3.is_algebraic_value(value):
                value = value.approx(_DIGITS)
            values[name] = mpq(int(z3.is_true(value)) if name[0] == "b" else value.as_string())
        return values
