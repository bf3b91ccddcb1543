"""Checks and rechecks of one instance: choosing the pipeline, and writing what was asked for."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace

from reformal.deadline import Deadline
from reformal.errors import InputError
from reformal.pipeline import files, linear
from reformal.pipeline.options import Options, Outputs
from reformal.pipeline.posing import Posed
from reformal.pipeline.settled import Settled
from reformal.result import Result

_SECONDS_TO_OVERTURN = 10.0


def check(
    posed: Callable[[], Posed], options: Options, outputs: Outputs, deadline: Deadline
) -> Result:
    """`posed` loads the models, once the outputs are known to be safe to write."""
    certificate, save_map, folder = files.paths_of(outputs)
    project = certificate if certificate and files.names_a_folder(certificate) else None
    if project:
        from reformal.pipeline import lean

        lean.guard(project)
    files.prepare(options, outputs, project=bool(project))
    question = posed()
    if project and question.nonlinear:
        raise InputError("only linear proofs go to Lean; name a file for the certificate", project)
    result, proof, write_queries, found = _settle(question, options, deadline)
    if options.map_is_proposed:
        from reformal.pipeline.proposed import without_refutation

        result = without_refutation(result)
    if project and found and result:
        result = lean.export(question.statement, found, result, project, deadline)
    elif project and result:
        note = "only linear proofs go to Lean; name a file for the certificate"
        result = replace(result, notes=(*result.notes, note))
    deadline.step = "writing files"
    with deadline.waived():
        if certificate and not project and (text := proof()):
            files.write(certificate, text)
        if save_map and result.map is not None:
            files.write_map(save_map, result.map)
        if folder and not write_queries(folder):
            note = "without a map there are no queries to write"
            return replace(result, notes=(*result.notes, note))
    return result


def _settle(question: Posed, options: Options, deadline: Deadline) -> Settled:
    if not question.nonlinear and not any(model.products for model in question.statement[:2]):
        return linear.settle(question, deadline)
    first = None
    if not question.nonlinear:
        with deadline.attempt(0.6):
            first = linear.settle(question, deadline)
    if first and first.result.verdict == "within-tolerance" and linear.buries_numbers(question):
        first = None
    failure = first.result.counterexample if first else None
    if first and (first.result or (failure and failure["rules_out"] == "any-map")):
        return first
    from reformal.pipeline import nonlinear

    if first is None:
        return nonlinear.settle(question, options, deadline)
    # Quadratic models may also be related by a nonlinear map.
    with deadline.attempt(0.9, _SECONDS_TO_OVERTURN if failure else math.inf):
        quickly = bool(failure) and options.epsilon is None
        second = nonlinear.settle(question, options, deadline, quickly)
        if second.result or (second.result.verdict == "refuted" and not failure):
            return second
    return first


def recheck(posed: Callable[[], Posed], text: str, options: Options, deadline: Deadline) -> Result:
    """Raises `Rejected` if the certificate does not prove the claim."""
    question = posed()
    deadline.step = "checking the certificate"
    document = files.parsed(text)
    kind = document.get("kind") if isinstance(document, dict) else None
    if question.nonlinear or str(kind).startswith("nonlinear"):
        from reformal.pipeline import nonlinear

        return nonlinear.recheck(question, options, document, deadline)
    return linear.recheck(question, document, deadline)
