"""Decide whether a certificate proves a statement."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from gmpy2 import mpq

from reformal.certificate import Rejected, obligations, require, rules
from reformal.certificate.compare import Alignment
from reformal.certificate.implication import IMPOSSIBLE, Tree, implies, is_whole
from reformal.certificate.obligations import Completion, Knot, Obligation, Optima, Piece
from reformal.certificate.pair import IDENTITY, Pair, Phi
from reformal.certificate.rays import improves_for_ever
from reformal.certificate.rewriter import Step, replay
from reformal.certificate.statement import Statement, shows_rounding
from reformal.deadline import Deadline
from reformal.model.convert import to_system
from reformal.model.system import ZERO, Point, Row


class Proof(NamedTuple):
    """How one obligation is met. Without a tree it rests on an SMT solver."""

    tree: Tree | None
    slack: mpq = ZERO  # rounding added to the target's right-hand side
    pieces: Sequence[Piece] | None = None


BY_Z3 = Proof(None)


class Mapped(NamedTuple):
    """The claim holds under a map."""

    steps_a: Sequence[Step]
    steps_b: Sequence[Step]
    alignment: Alignment
    phi: Phi | None
    optima: Optima | None  # for `optimum`, where the models are not equivalent
    proofs: Sequence[Proof]
    knots: Sequence[Knot] = ()  # of a piecewise linear function, in place of phi


class Infeasible(NamedTuple):
    """Neither model allows any point."""

    proofs: Sequence[Proof]


class Unbounded(NamedTuple):
    """Each model allows a point, and a direction in which its objective improves for ever."""

    points: Sequence[Point]
    rays: Sequence[Point]


Certificate = Mapped | Infeasible | Unbounded


class Accepted(NamedTuple):
    """The certificate holds if an SMT solver confirms the obligations left to it."""

    rounding: float
    stated: Sequence[Obligation]
    for_smt: Sequence[Obligation]
    pair: Pair | None = None


def accept(statement: Statement, certificate: Certificate, deadline: Deadline) -> Accepted:
    """Check a certificate, or raise `Rejected`."""
    try:
        return _accept(statement, certificate, deadline)
    except IndexError as error:
        raise Rejected("it names a row or a variable that does not exist") from error


def _accept(statement: Statement, certificate: Certificate, deadline: Deadline) -> Accepted:
    if isinstance(certificate, Mapped):
        a = replay(statement.a, certificate.steps_a, deadline)
        b = replay(statement.b, certificate.steps_b, deadline)
        require(len(certificate.alignment.partners) == len(b.kept), "the pairing does not fit B")
        return accept_pair(Pair(statement, a, b, certificate.alignment, deadline), certificate)
    systems = [to_system(model, deadline) for model in (statement.a, statement.b)]
    if isinstance(certificate, Infeasible):
        stated = [Obligation("a", systems[0], IMPOSSIBLE), Obligation("b", systems[1], IMPOSSIBLE)]
        require(not any(proof.slack for proof in certificate.proofs), "infeasibility is exact")
        return _discharge(statement, stated, certificate.proofs, deadline)
    require(statement.claim == "optimum", "unbounded models need not be equivalent")
    for system, point, ray in zip(systems, certificate.points, certificate.rays, strict=True):
        require(improves_for_ever(system, point, ray), "a model is not shown to be unbounded")
    return Accepted(0.0, (), ())


def accept_pair(pair: Pair, certificate: Mapped) -> Accepted:
    """The rest of `accept`, once the steps have been replayed and the models compared."""
    phi, optima = certificate.phi, certificate.optima
    if certificate.knots:
        unrounded = not any(proof.slack for proof in certificate.proofs)
        require(phi is None and optima is None and unrounded, "knots stand alone")
        stated = obligations.piecewise(pair, certificate.knots)
    elif optima is None:
        require(phi is None or phi.scale > 0, "the objectives must improve together")
        stated = obligations.equivalence(pair, phi)
    else:
        require(pair.statement.claim == "optimum", "the certificate covers only the optima")
        stated = obligations.optimality(pair, optima)
        phi = phi_at_optimum(pair, optima)
    fault = rules.map_fault(pair) or rules.objective_fault(pair, phi)
    require(fault is None, f"the map is not allowed: {fault}")
    if optima is None and not may_round_values(pair, phi):
        exact = (
            proof for one, proof in zip(stated, certificate.proofs, strict=False) if not one.part
        )
        require(not any(proof.slack for proof in exact), "a chosen phi has to be exact")
    statement = pair.statement._replace(tolerance=pair.tolerance)
    accepted = _discharge(statement, stated, certificate.proofs, pair.deadline)
    in_steps = max(pair.a.liberties.rounding, pair.b.liberties.rounding)
    if in_steps:
        allowed = in_steps <= pair.statement.tolerance and shows_rounding(pair.statement)
        require(allowed, "too much rounding")
    rounding = max(
        in_steps, accepted.rounding, pair.comparison.rounding, pair.objective_rounding(phi) or 0
    )
    return accepted._replace(rounding=rounding, pair=pair)


def may_round_values(pair: Pair, phi: Phi | None) -> bool:
    """Rounding is relative to phi's numbers, so they must be the models' own."""
    return phi in (None, IDENTITY, pair.written_phi)


def phi_at_optimum(pair: Pair, optima: Optima) -> Phi | None:
    equal = pair.system("b").objective.value(optima.point) == optima.value
    return IDENTITY if equal else pair.written_phi if pair.written_phi != IDENTITY else None


def _discharge(
    statement: Statement, stated: Sequence[Obligation], proofs: Sequence[Proof], deadline: Deadline
) -> Accepted:
    require(len(stated) == len(proofs), "the proofs do not match what is left to prove")
    if any(proof.slack for proof in proofs):
        require(shows_rounding(statement), "neither model has a rounded number")
    rounding, met = 0.0, []
    for obligation, proof in zip(stated, proofs, strict=True):
        target = obligation.target
        if proof.slack:
            require(0 < proof.slack <= most_slack(target, statement.tolerance), "too much rounding")
            assert isinstance(target, Row) and target.upper is not None
            rounding = max(rounding, float(proof.slack / abs(target.upper)), 1e-300)
            target = target._replace(upper=target.upper + proof.slack)
        if proof.tree is not None:
            system = obligation.system
            holds = is_whole(system, target) or (
                isinstance(target, Row) and implies(system, target, proof.tree, deadline)
            )
            require(holds, "a row does not follow from its multipliers")
        elif isinstance(target, Completion):
            for piece in proof.pieces or ():
                require(piece.keys() == set(target.auxiliaries), "a forward map is incomplete")
                used = set().union(*(form.variables() for form in piece.values()))
                require(all(j < len(obligation.system.domains) for j in used), "no such variable")
            target = target._replace(pieces=proof.pieces)
        met.append(obligation._replace(target=target))
    for_smt = [one for one, proof in zip(met, proofs, strict=True) if proof.tree is None]
    return Accepted(rounding, met, for_smt)


def most_slack(target: object, tolerance: float) -> mpq:
    """How far rounding may move a target's right-hand side: never to the next integer."""
    if not isinstance(target, Row) or target.upper is None:
        return ZERO
    return min(mpq(repr(tolerance)) * abs(target.upper), mpq(1, 2))
