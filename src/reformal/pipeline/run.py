"""One check, recheck or judgement of cuts, from paths to a result."""

from __future__ import annotations

import gc
import os
from collections.abc import Callable
from dataclasses import replace
from time import perf_counter

from reformal.certificate import Rejected
from reformal.deadline import Deadline, OutOfTime, in_background
from reformal.errors import Forbidden, InputError
from reformal.model.model import Model
from reformal.pipeline import files, instance
from reformal.pipeline.cuts import Cuts, classify
from reformal.pipeline.options import Options, Outputs, Path, as_path, text_size
from reformal.pipeline.posing import Posed, pose
from reformal.pipeline.search import Search
from reformal.read import load_model, read_text
from reformal.result import Result

_SECONDS_TO_DRAW = 20.0
_LARGE_FILE, _HUGE_FILE = 2_000_000, 75_000_000


def error_result(claim: str, error: InputError | str) -> Result:
    return Result("error", claim, str(error), message=str(error))


def timed_out(claim: str, deadline: Deadline) -> Result:
    note = f"time ran out while {deadline.step}; a longer --timeout may help"
    return Result("unknown", claim, "no answer in the time allowed", notes=(note,))


def stopped(claim: str, deadline: Deadline, error: Exception) -> Result:
    """The result of work that ended in this exception."""
    if isinstance(error, Rejected):
        # The search and the checker disagree, and only the checker's word counts.
        return Result("unknown", claim, f"an answer was found but failed its check: {error}")
    if isinstance(error, OutOfTime):
        return timed_out(claim, deadline)
    if isinstance(error, InputError):
        return error_result(claim, error)
    if isinstance(error, MemoryError):
        return error_result(claim, f"memory ran out while {deadline.step}")
    cause = f"{type(error).__name__}: {error}"
    return error_result(claim, f"Reformal itself failed while {deadline.step}: {cause}")


def guarded(claim: str, deadline: Deadline, work: Callable[[], Result]) -> Result:
    start, collecting = perf_counter(), gc.isenabled()
    # A large model is millions of small objects in no cycles, which the collector would rescan.
    gc.disable()
    try:
        result = work()
    except (InputError, OutOfTime, Rejected) as error:
        result = stopped(claim, deadline, error)
    finally:
        if collecting:
            gc.enable()
    return replace(result, seconds=round(perf_counter() - start, 6))


def load(source: object, options: Options, deadline: Deadline) -> Model:
    python = None if options.python is None else as_path(options.python, "the interpreter")
    return load_model(source, deadline, data=options.data, python=python)


def _reads_well_in_parallel(source: object) -> bool:
    """The MPS reader works in NumPy, which lets two threads run; but memory grows too."""
    return _LARGE_FILE < text_size(source) < _HUGE_FILE and ".mps" in str(source).lower()


def _may_take_data(source: object) -> bool:
    """A loaded model may have come from a script."""
    from reformal.read.scripts.program import is_code

    if isinstance(source, str | os.PathLike):
        return is_code(os.fsdecode(source))
    return isinstance(source, Model)


def _both(a: object, b: object, options: Options, deadline: Deadline) -> tuple[Model, Model]:
    if _reads_well_in_parallel(a) and _reads_well_in_parallel(b):
        later = in_background(lambda: load(b, options, deadline))
        first, second = load(a, options, deadline), later.result()
    else:
        first, second = load(a, options, deadline), load(b, options, deadline)
    if options.data is not None and not (_may_take_data(a) or _may_take_data(b)):
        first = first._replace(notes=[*first.notes, "--data is for scripts, and was not used"])
    return first, second


def question_of(a: object, b: object, options: Options, deadline: Deadline) -> Posed:
    options.validate()
    first, second = _both(a, b, options, deadline)
    deadline.step = "matching names"
    question = pose(first, second, options, deadline)
    if not options.map_is_proposed:
        return question
    from reformal.pipeline.proposed import restricted

    return restricted(question, options, deadline)


def run_check(
    a: object, b: object, options: Options, outputs: Outputs, deadline: Deadline
) -> Result:
    def work() -> Result:
        outputs.validate()
        return (_answer if outputs.html is None else _with_page)(a, b, options, outputs, deadline)

    return guarded(options.claim, deadline, work)


def _answer(a: object, b: object, options: Options, outputs: Outputs, deadline: Deadline) -> Result:
    options.validate()
    if options.llm is None and options.agent is None:
        return _check(a, b, options, outputs, deadline)
    from reformal.pipeline import assisted

    return assisted.check(a, b, options, outputs, deadline, _plain)


def _with_page(
    a: object, b: object, options: Options, outputs: Outputs, deadline: Deadline
) -> Result:
    from reformal.report import html

    path = as_path(outputs.html, "an output")
    files.guard_output(path, html.is_page, [a, b, options.map, options.data, *outputs[:3]])
    models: list[Model] = []

    def work() -> Result:
        options.validate()
        if options.scope == "instance":
            models.extend(_both(a, b, options, deadline))
        # An agent or an LLM is shown the sources themselves.
        sources = models if models and not (options.llm or options.agent) else (a, b)
        return _answer(sources[0], sources[1], options, outputs._replace(html=None), deadline)

    result = guarded(options.claim, deadline, work)
    deadline.step = "drawing the page"
    with deadline.waived():
        first, second = models or (None, None)
        files.write(path, html.pair_page(result, first, second, Deadline(_SECONDS_TO_DRAW)))
    return result


def _plain(a: object, b: object, options: Options, outputs: Outputs, deadline: Deadline) -> Result:
    return guarded(options.claim, deadline, lambda: _check(a, b, options, outputs, deadline))


def _check(a: object, b: object, options: Options, outputs: Outputs, deadline: Deadline) -> Result:
    if options.scope != "instance":
        from reformal.pipeline import parametric

        return parametric.check(a, b, options, outputs, deadline)
    return instance.check(lambda: question_of(a, b, options, deadline), options, outputs, deadline)


def run_recheck(
    a: object, b: object, certificate: Path, options: Options, deadline: Deadline
) -> Result:
    def work() -> Result:
        from reformal.pipeline.assisted.record import as_certified, credited

        path = as_path(certificate, "a certificate")
        text = None if os.path.isdir(path) else read_text(path, deadline)
        try:
            used = as_certified(a, b, path, text, options, deadline)
            return credited(_recheck(a, b, path, text, used, deadline), used, options)
        except (Rejected, Forbidden) as rejection:
            return Result("rejected", options.claim, f"{path} proves nothing here: {rejection}")

    return guarded(options.claim, deadline, work)


def _recheck(
    a: object, b: object, path: str, text: str | None, options: Options, deadline: Deadline
) -> Result:
    if text is None:
        from reformal.pipeline import lean

        return lean.recheck(a, b, path, options, deadline)
    options.validate()
    if options.scope != "instance":
        from reformal.pipeline import parametric

        return parametric.recheck(a, b, text, options, deadline)
    return instance.recheck(lambda: question_of(a, b, options, deadline), text, options, deadline)


def run_cuts(a: object, b: object, options: Options, deadline: Deadline) -> Cuts:
    try:
        question = question_of(a, b, options, deadline)
        if question.nonlinear:
            raise InputError("cuts takes linear and quadratic models; use check for nonlinear ones")
        return classify(Search(question, deadline))
    except (InputError, OutOfTime, Rejected) as error:
        return without_cuts(stopped(options.claim, deadline, error))


def without_cuts(result: Result) -> Cuts:
    """An `error` or an `unknown`, as `cuts` gives it."""
    if result.message is not None:
        return Cuts(message=result.message)
    return Cuts(notes=(result.summary, *result.notes), together="unknown")
