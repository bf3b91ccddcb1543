"""The functions that programs call."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from reformal.deadline import OutOfTime
from reformal.errors import InputError
from reformal.model.model import Model
from reformal.pipeline import run
from reformal.pipeline.cuts import Cuts
from reformal.pipeline.options import DEFAULT_TOLERANCE, Options, Outputs, Path, deadline_for
from reformal.pipeline.run import error_result, run_check, run_cuts, run_recheck
from reformal.result import Result

__all__ = ["Cuts", "InputError", "Model", "Result", "check", "cuts", "load", "recheck"]


def check(
    a: object,
    b: object,
    *,
    claim: str = "equivalent",
    scope: str = "instance",
    map: Path | Mapping[str, str] | None = None,
    on: str | Iterable[str] | None = None,
    ignore_names: bool = False,
    same_objective: bool = False,
    tolerance: float = DEFAULT_TOLERANCE,
    parameter_map: Path | Mapping[str, str] | None = None,
    max_size: int | None = None,
    epsilon: float | None = None,
    delta: float | None = None,
    margin: float | None = None,
    data: Path | Mapping[str, object] | None = None,
    python: Path | None = None,
    timeout: float | None = None,
    certificate: Path | None = None,
    save_map: Path | None = None,
    emit_smt: Path | None = None,
    html: Path | None = None,
    llm: str | None = None,
    agent: str | None = None,
    max_cost: float | None = None,
    agent_runner: str | None = None,
) -> Result:
    """Prove or refute that model B is the same problem as model A.

    The options are those of `reformal check`. Bad input gives the verdict `error`.
    """
    options = Options.among(locals())
    try:
        deadline = deadline_for(timeout, a, b, options=options)
    except InputError as error:
        return error_result(claim, error)
    return run_check(a, b, options, Outputs(certificate, save_map, emit_smt, html), deadline)


def recheck(
    a: object,
    b: object,
    certificate: Path,
    *,
    claim: str = "equivalent",
    scope: str = "instance",
    map: Path | Mapping[str, str] | None = None,
    on: str | Iterable[str] | None = None,
    ignore_names: bool = False,
    same_objective: bool = False,
    tolerance: float = DEFAULT_TOLERANCE,
    parameter_map: Path | Mapping[str, str] | None = None,
    max_size: int | None = None,
    epsilon: float | None = None,
    delta: float | None = None,
    margin: float | None = None,
    data: Path | Mapping[str, object] | None = None,
    python: Path | None = None,
    timeout: float | None = None,
) -> Result:
    """Check a stored certificate without searching. One that fails gives the verdict `rejected`."""
    options = Options.among(locals())
    try:
        deadline = deadline_for(timeout, a, b)
    except InputError as error:
        return error_result(claim, error)
    return run_recheck(a, b, certificate, options, deadline)


def cuts(
    a: object,
    b: object,
    *,
    map: Path | Mapping[str, str] | None = None,
    on: str | Iterable[str] | None = None,
    ignore_names: bool = False,
    tolerance: float = DEFAULT_TOLERANCE,
    data: Path | Mapping[str, object] | None = None,
    python: Path | None = None,
    timeout: float | None = None,
) -> Cuts:
    """Say what each row that B adds does to A."""
    options = Options.among(locals())
    try:
        deadline = deadline_for(timeout, a, b)
    except InputError as error:
        return Cuts(message=str(error))
    return run_cuts(a, b, options, deadline)


def load(
    source: object,
    *,
    data: Path | Mapping[str, object] | None = None,
    python: Path | None = None,
    timeout: float | None = None,
) -> Model:
    """Read a model once, to check it many times. Raises `InputError` if it cannot be used."""
    deadline = deadline_for(timeout, source)
    try:
        return run.load(source, Options(data=data, python=python), deadline)
    except OutOfTime:
        raise InputError(f"time ran out while {deadline.step}") from None
