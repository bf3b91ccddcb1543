"""Follow a plan, and list what it leaves open. The claim holds only if nothing is."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from reformal.certificate import Rejected, require
from reformal.certificate.nonlinear import rules
from reformal.certificate.nonlinear.arithmetic import Exact, Rounded
from reformal.certificate.nonlinear.cases import same_order_at_each_point
from reformal.certificate.nonlinear.context import Context, nearby
from reformal.certificate.nonlinear.cover import chosen, cover_of, lemmas
from reformal.certificate.nonlinear.elimination import Eliminator
from reformal.certificate.nonlinear.existence import allowed
from reformal.certificate.nonlinear.fates import is_compact
from reformal.certificate.nonlinear.goals import Goals, violations
from reformal.certificate.nonlinear.order import same_order, same_values
from reformal.certificate.nonlinear.plan import Leeway, Plan, Question
from reformal.deadline import Deadline
from reformal.model.nonlinear.expression import Expr, Substitution, variable, walk
from reformal.model.nonlinear.interval import Empty, finite
from reformal.model.nonlinear.problem import Condition, Constraint, domain
from reformal.model.nonlinear.ranges import Ranges

# Where a goal is asked: at the source's points, at the target's, or at the pairs of the cover.
Space = Literal["source", "target", "pairs"]


class Goal(NamedTuple):
    space: Space
    condition: Condition
    constraint: int | None  # of the other model; None if the goal is about the map itself


class Check:
    """That the source's points map into the target, cover it, and keep their order."""

    def __init__(self, question: Question, plan: Plan, goals: Goals, deadline: Deadline) -> None:
        self.question, self.plan, self.goals, self.deadline = question, plan, goals, deadline
        tolerance = question.statement.tolerance
        require(tolerance or not plan.rounded, "it needs rounding, which is not allowed")
        require(question.leeway or not plan.approximate, "it needs --epsilon")
        self.leeway = question.leeway if plan.approximate else None
        self.numbers = Rounded(tolerance) if plan.rounded else Exact()
        a = Eliminator(question.a, deadline, plan.steps_a)
        b = Eliminator(question.b, deadline, plan.steps_b)
        self.reductions = (a, b) if plan.source == "a" else (b, a)
        self.source, self.target = (side.problem for side in self.reductions)
        if (cutoff := plan.cutoff) and cutoff.target is not None:
            require(question.statement.claim == "optimum", "it leaves out some points")
            self.source = self.source.below(cutoff.source)
            self.target = self.target.below(cutoff.target)
        forward, ours = plan.forward, set(self.source.variables)
        require(forward.keys() == set(self.target.variables), "the map leaves out a variable")
        require(all(h.variables <= ours for h in forward.values()), "the map is not of the source")
        require(chosen(plan.cover) <= ours, "the cover is not of the source")
        rules.require_respect(question, forward, a, b)
        self.mapped = self.target.under(Substitution.of(forward), self.source.variables)
        self.contexts: dict[Space, Context] = {}
        self.assumed: dict[Space, list[Condition]] = {}
        self.asked: list[Goal] = []
        self.open: list[Goal] = []
        self.loosened: list[Goal] = []  # met only within the margin
        self.covered = chosen(plan.cover) == ours
        self.order: Literal["equal", "same", "near"] | None = None
        self.pairs_of_source = self.pairs_of_target = Substitution({})

    @property
    def holds(self) -> bool:
        ordered = self.order == "equal" or (self.order is not None and self.need is None)
        return not self.open and self.covered and ordered and self.attained

    @cached_property
    def need(self) -> str | None:
        """Why the objectives must be equal, if they must."""
        try:
            return rules.need_for_equal_values(self.question, self.plan.forward, *self.reductions)
        except (Empty, OverflowError, RecursionError):
            return "a map that cannot be simplified requires equal objective values"

    @cached_property
    def attained(self) -> bool:
        statement, problems = self.question.statement, [self.target, self.source]
        if cutoff := self.plan.cutoff:
            problems.append(self.source.below(cutoff.source))
            if not allowed(problems[-1].conditions, cutoff.spot, statement.tolerance):
                return False
        compact = (is_compact(one, self.numbers, self.deadline) for one in problems)
        return statement.claim != "optimum" or any(compact)

    def run(self, patient: bool = True) -> Check:
        """Unless `patient`, the first open goal raises `Rejected`."""
        self.patient = patient
        try:
            require(self._fits_elsewhere(), "a found map fits only near the optimum")
            self._into_target()
            if self.covered:
                self._onto_target()
            if not any(
                goal.constraint in (None, len(self.target.constraints) - 1)
                for goal in self.open
                if goal.space == "source"
            ):
                self._order(self.objectives("source"))
            if self.leeway and not self.open and self.covered and (self.loosened or not self.order):
                self.order = "near" if self._minimisers_agree(self.leeway) else None
            _ = self.holds
        except Empty as error:
            raise Rejected("a model allows no point") from error
        except (OverflowError, RecursionError) as error:
            raise Rejected("an expression is too large to simplify") from error
        return self

    def _fits_elsewhere(self) -> bool:
        """Near its optimum any model looks like another, under some change of variables."""
        cutoff, forward, given = self.plan.cutoff, self.plan.forward, self.question.decisions
        renames = all(h.op == "variable" or index in given for index, h in forward.items())
        if renames or not cutoff or cutoff.target is None:
            return True
        whole, theirs = self.reductions[0].problem, self.mapped.objective
        conditions = [*whole.conditions, *domain(*forward.values(), theirs)]
        both = Context(conditions, self.numbers, self.deadline), whole.objective, theirs
        return same_values(*both) or (self.need is None and same_order(*both))

    def _context(self, space: Space, conditions: Sequence[Condition]) -> Context:
        self.assumed[space] = list(dict.fromkeys(conditions))
        self.contexts[space] = Context(conditions, self.numbers, self.deadline)
        return self.contexts[space]

    def _reach(self, goal: Goal, loose: bool = False) -> bool:
        context, loose = self.contexts[goal.space], loose and self.leeway is not None
        self.asked.append(goal)
        essential = goal.constraint is None and goal.condition.relation != "="
        if self.goals.reach(
            context, goal.condition, essential or not (loose or self.goals.sparing)
        ):
            context.assume(goal.condition)
            return True
        if loose and self.leeway and self._nearly(goal, self.leeway):
            self.loosened.append(goal)
            return True
        require(self.patient, "its plan leaves part of the claim open")
        self.open.append(goal)
        return False

    def _all(self, space: Space, conditions: Sequence[Condition], constraint: int | None) -> bool:
        """Each is defined only if those before it hold."""
        return all(self._reach(Goal(space, one, constraint)) for one in conditions)

    def _constraints(self, space: Space, constraints: Sequence[Constraint]) -> None:
        for place, constraint in enumerate(constraints):
            if self._all(space, constraint.domain, place):
                for limit in constraint.limits:
                    self._reach(Goal(space, limit, place), loose=limit.relation in (">=", "="))

    def _into_target(self) -> None:
        context = self._context("source", self.source.conditions)
        for limits, signs in lemmas(self.plan.cover):
            for sign in signs if all(map(context.holds, limits)) else ():
                context.assume(sign)
        put = Substitution.of(self.plan.forward)
        given = [Condition(put(ours - theirs), "=") for ours, theirs in self.question.equations]
        needs = [*domain(*self.plan.forward.values(), *(c.expr for c in given)), *given]
        if self._all("source", needs, None):
            self._constraints("source", self.mapped.constraints)

    def _onto_target(self) -> None:
        forward = self.plan.forward
        cover = cover_of(self.plan.cover, forward, self.contexts["source"])
        if cover.needs:
            self._context("target", self.target.conditions)
            for _, need in cover.needs:
                self._reach(Goal("target", need, None))
        of_target = self.pairs_of_target = Substitution.of(cover.target)
        inverses = {index: of_target(value) for index, value in cover.source.items()}
        of_source = self.pairs_of_source = Substitution.of(inverses)
        self._context(
            "pairs", [*cover.given, *(c.under(of_target) for c in self.target.conditions)]
        )
        images = {i: of_source(h) for i, h in forward.items() if i not in cover.target}
        returns = [Condition(image - variable(i), "=") for i, image in images.items()]
        needs = [c.under(of_source) for c in domain(*forward.values())]
        if self._all("pairs", [*domain(*inverses.values()), *needs, *returns], None):
            self._constraints("pairs", [one.under(of_source) for one in self.source.constraints])

    def _order(self, objectives: tuple[Expr, Expr]) -> None:
        ways = [(self.contexts["source"], objectives)]
        for context, (ours, theirs) in ways:
            if same_values(context, ours, theirs):
                self.order = "equal"
                return
            if not self.order and same_order(context, ours, theirs):
                self.order = "same"
            if (
                len(ways) == 1
                and (not self.order or self.need)
                and (other := context.on_equalities)
            ):
                ways.append((other[1], (other[0](ours), other[0](theirs))))
        equal = Condition(objectives[0] - objectives[1], "=")
        if (not self.order or self.need) and self.goals.reach(
            ways[0][0], equal, not (self.leeway or self.goals.sparing)
        ):
            self.order = "equal"
        elif not self.order and same_order_at_each_point(ways[0][0], *objectives):
            self.order = "same"
        elif not self.order and not self.leeway and (idle := dict(self._idle_limits(objectives))):
            put = Substitution(idle)
            self._order((put(objectives[0]), put(objectives[1])))

    def _idle_limits(self, roots: Sequence[Expr]) -> Iterator[tuple[Expr, Expr]]:
        """Each `max(c, f)` that is always f, as an epigraph variable's loose bound leaves it."""
        for expr in walk(roots):
            if expr.op in ("min", "max") and len(expr.operands) == 2:
                limit, other = sorted(expr.operands, key=lambda one: one.op != "number")
                goal = Condition((other - limit) * (1 if expr.op == "max" else -1), ">=")
                context, advised = self.contexts["source"], not self.goals.sparing
                if limit.op == "number" and self.goals.reach(context, goal, advised):
                    yield expr, other

    def _nearly(self, goal: Goal, leeway: Leeway) -> bool:
        """No point breaks the goal by more than the margin, nor does a bound lose that much."""
        context, (expr, relation) = self.contexts[goal.space], goal.condition
        for side in (expr, -expr) if relation == "=" else (expr,):
            if not self.goals.reach(context, Condition(side + leeway.margin, ">=")):
                return False
        if goal.space == "source" or len(expr.variables) != 1:
            return True
        images = [self.pairs_of_target(variable(index)) for index in self.target.variables]
        for violation in violations(goal.condition):
            lost = Ranges(context.ranges.known)
            try:
                near = nearby(context.conditions, expr.variables)
                lost.narrow([violation, Condition(expr + leeway.margin, ">="), *near], 4)
                ends = [lost.of(image) for image in images if image.variables == expr.variables]
            except Empty:
                continue
            if any(high - low > leeway.margin for low, high in ends):
                return False
        return True

    def objectives(self, space: Space) -> tuple[Expr, Expr]:
        """That of the model whose points these are, and the other's."""
        if space == "source":
            return self.source.objective, self.mapped.objective
        return self.pairs_of_target(self.target.objective), self.pairs_of_source(
            self.source.objective
        )

    def _minimisers_agree(self, leeway: Leeway) -> bool:
        """Each model's minimisers are within epsilon of the other's least value."""
        reach, plan = self.goals.reach, self.plan
        if plan.gap is not None:
            ours, theirs = self.objectives("source")
            sides = (ours - theirs - plan.gap, theirs - ours + plan.gap)
            goals = [Condition(side + leeway.epsilon / 2, ">=") for side in sides]
            return not self.loosened and all(reach(self.contexts["source"], g) for g in goals)
        spaces: tuple[Space, Space] = "source", "pairs"
        for space, other, (spot, floor) in zip(spaces, spaces[::-1], plan.optima, strict=False):
            conditions = list(self.contexts[space].conditions)
            (ours, theirs), (their_own, _) = self.objectives(space), self.objectives(other)
            ranges = allowed(self.assumed[space], spot)
            if ranges is None or not finite(best := ranges.of(ours)[1]):
                return False
            good = Context(
                [*conditions, Condition(-ours + best, ">=")], self.numbers, self.deadline
            )
            if not (
                reach(self.contexts[other], Condition(their_own - floor, ">="))
                and reach(good, Condition(-theirs + (floor + leeway.epsilon), ">="))
            ):
                return False
        return len(plan.optima) == len(spaces)
