"""The result for a pair that the search did not break and no proof settled."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import Any

from reformal.errors import InputError
from reformal.model.indexed.data import to_json
from reformal.model.indexed.text import show
from reformal.model.model import Model
from reformal.pipeline.parametric.hunt import Hunt
from reformal.prove.instances.instance import Refusal
from reformal.report.changes import counted
from reformal.result import Result

_MOSTLY = 5  # times as many instances with a map as without


def coverage_of(hunt: Hunt) -> dict[str, Any]:
    coverage = hunt.coverage
    return {
        "instances": coverage.instances,
        "feasible": coverage.feasible,
        "sizes": {name: list(span) for name, span in coverage.sizes.items()},
        "never_exercised": list(_never_exercised(hunt)),
        "refused": None,
        "suspect": False,
        "mistranslated": hunt.pairing.a.mistranslated or hunt.pairing.b.mistranslated,
    }


def _never_exercised(hunt: Hunt) -> Iterator[dict[str, Any]]:
    for source in hunt.pairing.a, hunt.pairing.b:
        for number, row in enumerate(source.formulation.rows if source.formulation else ()):
            if (source.side, number) not in hunt.coverage.row_families:
                yield {"model": source.side, "name": row.name, "line": row.line, "text": show(row)}


def described(refusal: Refusal, hunt: Hunt) -> str:
    source = hunt.pairing.a if refusal.side == "a" else hunt.pairing.b
    fault = "breaks an assumption of" if refusal.asserted else "raises an error in"
    return f"{fault} {source.side.upper()} ({source.place(refusal.line)}): {refusal.cause}"


def _refused_by_b(hunt: Hunt) -> Refusal | None:
    """As the real code has it, where the data gets that far."""
    pairing = hunt.pairing
    if "b" not in hunt.refusals:
        return None
    refusal = hunt.shrunk_refusal(hunt.refusals["b"])
    if isinstance(image := pairing.for_b(refusal.data), dict) and not refusal.asserted:
        real = pairing.b.real([image])[0]
        return refusal if isinstance(real, Model) else real._replace(data=refusal.data)
    return refusal


def survived(hunt: Hunt, notes: Sequence[str], *, doubtful: bool) -> Result:
    """`doubtful` says that something was found which could not be confirmed."""
    judge, count, coverage = hunt.judge, hunt.coverage.instances, coverage_of(hunt)
    coverage["suspect"] = doubtful
    claim, remarks = judge.options.claim, [*notes, *_remarks(hunt)]

    def unknown(summary: str, *advice: str) -> Result:
        return Result("unknown", claim, summary, notes=(*advice, *remarks), coverage=coverage)

    if refusal := _refused_by_b(hunt):
        if not refusal.asserted and not count and not hunt.unsolved:
            raise InputError(f"all data that was tried {described(refusal, hunt)}")
        coverage["refused"] = {
            "data": to_json(hunt.pairing.a.schema, refusal.data),
            "line": refusal.line or None,
            "cause": refusal.cause,
        }
        return unknown(
            f"data that meets A's assumptions {described(refusal, hunt)}",
            "B has no model for that data; if it cannot occur, assert so in A",
        )
    if not count:
        if "a" in hunt.refusals and not hunt.unsolved:
            cause = f"all data that was tried {described(hunt.refusals['a'], hunt)}"
            raise InputError(f"{cause}; --data can give one valid instance to start from")
        if hunt.unsolved:
            return unknown("no instance could be solved exactly in time", "try a longer --timeout")
        advice = "give one valid instance with --data, or a larger --max-size"
        return unknown("no data was found that meets A's assumptions", advice)
    if judge.unusable is not None and not judge.proved + judge.unmatched:
        causes = judge.unusable, hunt.pairing.a.obstacle, hunt.pairing.b.obstacle
        raise InputError("; ".join(str(one) for one in causes if one))
    if doubtful:
        advice = "the real code's rounding may hide the difference, or time may have run out"
        return unknown("the models seem to differ on some data, but that is unconfirmed", advice)
    if judge.needs_map and _MOSTLY * judge.unmatched > judge.proved:
        advice = "give a map with --map, or name the decisions with --on"
        return unknown(f"the claim is open on {counted(judge.unmatched, 'instance')}", advice)
    summary = f"no proof, but the models' statuses and optima agree on {counted(count, 'instance')}"
    if judge.needs_map:
        if hunt.coverage.feasible and not judge.proved:
            return unknown("no map was found in time on any instance", "try a longer --timeout")
        held = count - hunt.coverage.feasible + judge.proved
        summary = f"no proof, but the claim held on {held:,} of {counted(count, 'instance')}"
        summary += ", and only the statuses were compared on the rest" * (held < count)
    return Result(
        "tested",
        claim,
        summary,
        "instance" if judge.needs_map else None,
        notes=tuple(remarks),
        coverage=coverage,
    )


def left_out(hunt: Hunt) -> list[str]:
    """Data on which A has no model is no part of the claim."""
    if "a" not in hunt.refusals:
        return []
    return [f"left out: data that passes the assumptions but {described(hunt.refusals['a'], hunt)}"]


def _remarks(hunt: Hunt) -> Iterator[str]:
    if hunt.coverage.instances and not hunt.coverage.feasible:
        yield "the models agree only because both are infeasible on every instance tried"
    if (instance := hunt.judge.optima.bend()) is not None:
        data = json.dumps(to_json(hunt.pairing.a.schema, instance.data))
        yield f"the optima rise together, but not in proportion; see the data {data}"
    yield from left_out(hunt)
    if hunt.unsolved:
        yield f"not counted: {counted(len(hunt.unsolved), 'instance')} that took too long to solve"
