"""Taking out variables that an equality determines, or whose best value is their bound."""

from __future__ import annotations

from collections.abc import Container, Iterable
from typing import NamedTuple

from reformal.certificate import Rejected, require
from reformal.certificate.nonlinear.arithmetic import Exact
from reformal.certificate.nonlinear.context import Context
from reformal.certificate.nonlinear.monotone import defined
from reformal.certificate.nonlinear.polynomials import TooLarge
from reformal.deadline import Deadline
from reformal.model.nonlinear.expression import (
    Expr,
    Substitution,
    apply,
    isolated,
    number,
    replaced,
    variable,
)
from reformal.model.nonlinear.interval import Empty
from reformal.model.nonlinear.problem import Condition, Problem, domain

_DEEPEST = 150


class Define(NamedTuple):
    variable: int
    constraint: int


class Press(NamedTuple):
    """The variable takes its least value, or its greatest if `way` is -1."""

    variable: int
    way: int
    limits: tuple[
        tuple[int, Expr], ...
    ] = ()  # constraints that are not linear in it, solved for it


Step = Define | Press


class Eliminator:
    """A step that is rejected changes nothing."""

    def __init__(self, problem: Problem, deadline: Deadline, steps: Iterable[Step] = ()) -> None:
        self.original, self.deadline = problem, deadline
        self.constraints, self.objective = list(problem.constraints), problem.objective
        self.steps: list[Step] = []
        self.definitions: dict[int, Expr] = {}
        self.costly: set[int] = set()  # of the variables taken out
        self.objectives: set[int] = set()  # those of them that were the whole objective
        self.uses: dict[int, set[int]] = {index: set() for index in problem.variables}
        for place, constraint in enumerate(self.constraints):
            for expr in (constraint.body, *(c.expr for c in constraint.conditions)):
                for index in expr.variables:
                    self.uses[index].add(place)
        for step in steps:
            self.take(step)

    @property
    def problem(self) -> Problem:
        return Problem(list(self.uses), self.constraints, self.objective)

    @property
    def pressed(self) -> set[int]:
        return {step.variable for step in self.steps if isinstance(step, Press)}

    @property
    def presses_a_cost(self) -> bool:
        return not self.costly.isdisjoint(self.pressed)

    def values(self) -> dict[int, Expr]:
        """Each variable that was taken out, in terms of those that are left."""
        put = Substitution({})
        for index, value in reversed(self.definitions.items()):
            put.done[variable(index)] = put(value)
        return {index: put(variable(index)) for index in self.definitions}

    def take(self, step: Step) -> None:
        self.deadline.check()
        index = step.variable
        require(index in self.uses, "a step names no variable that is left")
        value, met = self._defined(step) if isinstance(step, Define) else self._pressed(step)
        deepest = max((self.constraints[place].body.depth for place in self.uses[index]), default=0)
        require(value.depth + deepest <= _DEEPEST, "an expression would be nested too deeply")
        self.costly |= self.objective.variables & {index}
        self.objectives |= {index} if self.objective.variables == {index} else set()
        places, needs = self.uses.pop(index), domain(value)
        for place in places:
            old = self.constraints[place]
            inner, limits = (
                [Condition(replaced(c.expr, index, value), c.relation) for c in one if c not in met]
                for one in (old.domain, old.limits)
            )
            body, inner = replaced(old.body, index, value), list(dict.fromkeys(needs + inner))
            self.constraints[place] = old._replace(body=body, domain=inner, limits=limits)
        for other in value.variables:
            self.uses[other] |= places
        self.objective = replaced(self.objective, index, value)
        self.steps.append(step)
        self.definitions[index] = value

    def _defined(self, step: Define) -> tuple[Expr, list[Condition]]:
        require(step.constraint in self.uses[step.variable], "a step names the wrong constraint")
        for condition in self.constraints[step.constraint].limits:
            if condition.relation == "=":
                for _, _, value in isolated(condition.expr, step.variable):
                    return value, [condition]
        raise Rejected("the constraint does not determine the variable")

    def _pressed(self, step: Press) -> tuple[Expr, list[Condition]]:
        """Moving the variable this way never worsens the objective, until limits stop it."""
        index, way, solved = step.variable, step.way, dict(step.limits)
        require(way in (1, -1), "a variable is pressed neither up nor down")
        if index in self.objective.variables:
            costs = [weight for _, weight, _ in isolated(self.objective, index)]
            require(costs and costs[0] * way > 0, "the objective does not press the variable")
        if not self.uses[index]:
            return number(0), []
        stops: dict[Condition, Expr] = {}
        curved: dict[Condition, Expr] = {}
        whole = Condition(variable(index), "integer")
        for place in sorted(self.uses[index]):
            constraint = self.constraints[place]
            inside = any(index in c.expr.variables for c in constraint.domain)
            require(not inside, "a domain depends on the variable")
            for condition in constraint.limits:
                if index not in condition.expr.variables or condition == whole:
                    continue
                require(condition.relation == ">=", "the variable is held by an equality")
                for _, weight, value in isolated(condition.expr, index):
                    stops.update({condition: value} if weight * way > 0 else {})
                    break
                else:
                    require(place in solved, "the variable is not a plain term")
                    curved[condition] = solved[place]
        limits = list(stops.values())
        if any(whole in self.constraints[place].limits for place in self.uses[index]):
            wholes = all(one.op == "number" and one.value.denominator == 1 for one in limits)
            require(wholes and not curved, "an integer may not reach its limit")
        for condition, limit in curved.items():
            free = self._equivalent(condition, limit, step, curved)
            limits = [
                old
                for old in limits
                if old.variables or not free.holds(Condition((limit - old) * way, ">="))
            ]
        require(limits or curved, "nothing stops the variable")
        return apply("max" if way > 0 else "min", *limits, *curved.values()), [*stops, *curved]

    def _equivalent(
        self, condition: Condition, limit: Expr, step: Press, curved: Container[Condition]
    ) -> Context:
        """Require that the limit says what the condition does. Return what holds beside them."""
        index, variables = step.variable, condition.expr.variables
        require(limit.variables <= variables - {index}, "a limit has a stray variable")
        places = sorted({place for other in variables for place in self.uses[other]})
        near = [c for place in places for c in self.constraints[place].conditions]
        near = [c for c in near if c.expr.variables <= variables and c not in curved]
        stop = Condition((variable(index) - limit) * step.way, ">=")
        try:
            before = Context([*near, condition], Exact(), self.deadline)
            require(defined(before, limit) and before.holds(stop), "a limit does not follow")
            after = Context([*near, *domain(limit), stop], Exact(), self.deadline)
            require(after.holds(condition), "a limit is not enough")
            others = [c for c in near if index not in c.expr.variables]
            return Context([*others, *domain(limit)], Exact(), self.deadline)
        except (Empty, TooLarge) as error:
            raise Rejected("a limit cannot be checked") from error
