"""FLARE's interface. Like the command line it is a face of the pipeline, which it loads on use."""

from __future__ import annotations

import json
import os
from concurrent.futures import Future
from itertools import count
from pathlib import Path
from typing import Any

from reformal.deadline import in_background
from reformal.errors import InputError
from reformal.flare import folder
from reformal.flare.cancelling import Cancellable
from reformal.flare.harness.base import Harness
from reformal.flare.records import FLAREResult, FormulationInput, ParameterMapInput

Folder = str | os.PathLike[str]
_WRITTEN = ("config.json", "result.json", "wd", folder.LOG)


class FLARERun:
    def __init__(self, work: Future[FLAREResult], deadline: Cancellable) -> None:
        self._work, self._deadline = work, deadline

    def cancel(self) -> None:
        """Stop soon. The files stay, and `result` still returns."""
        self._deadline.cancel()

    def result(self) -> FLAREResult:
        try:
            return self._work.result()
        except KeyboardInterrupt:
            self.cancel()
            self._work.exception()  # so that the agent has stopped before the program ends
            raise


class FLARE:
    """Without a harness no agent is used. The limits, in seconds and US dollars, are a pair's."""

    def __init__(
        self,
        harness: Harness | None = None,
        *,
        timeout: float = 1800,
        max_cost: float | None = None,
    ) -> None:
        self.harness, self.timeout, self.max_cost = harness, timeout, max_cost

    def get_config_dict(self) -> dict[str, Any]:
        if self.harness is None:
            return dict.fromkeys(("harness", "image", "model", "effort"))
        return self.harness.get_config_dict()

    def verify(
        self,
        a: FormulationInput,
        b: FormulationInput,
        parameter_map: ParameterMapInput | Folder | None = None,
        output_path: Folder | None = None,
    ) -> FLAREResult:
        """Also `verify(a, b, output_path)`."""
        return self.start(a, b, parameter_map, output_path).result()

    def start(
        self,
        a: FormulationInput,
        b: FormulationInput,
        parameter_map: ParameterMapInput | Folder | None = None,
        output_path: Folder | None = None,
    ) -> FLARERun:
        from reformal.pipeline.assisted.stages import dollars_of
        from reformal.pipeline.assisted.verification import verified
        from reformal.pipeline.options import deadline_for

        if isinstance(parameter_map, str | os.PathLike) and output_path is None:
            parameter_map, output_path = None, parameter_map
        if output_path is None or isinstance(parameter_map, str | os.PathLike):
            raise TypeError("give (a, b, output_path) or (a, b, parameter_map, output_path)")
        output, mapped, dollars = (
            Path(output_path).absolute(),
            parameter_map,
            dollars_of(self.max_cost),
        )
        deadline = Cancellable(deadline_for(self.timeout).left())
        _set_aside(output)
        folder.write(output, {"config.json": json.dumps(self.get_config_dict(), indent=2) + "\n"})
        work = in_background(
            lambda: verified(a, b, mapped, output, self.harness, dollars, deadline)
        )
        return FLARERun(work, deadline)


def _set_aside(output: Path) -> None:
    """An earlier run's files move to a folder of their own, as its proof may have cost money."""
    if not (found := [name for name in _WRITTEN if os.path.lexists(output / name)]):
        return
    if '"harness"' not in folder.read_back(output, "config.json"):
        raise InputError(
            "it is not from an earlier run; choose another folder", str(output / found[0])
        )
    earlier = next(path for n in count(1) if not (path := output / f"earlier-{n}").exists())
    earlier.mkdir()
    for name in found:
        (output / name).rename(earlier / name)
