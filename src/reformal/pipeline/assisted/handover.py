"""Hand what the proof generator leaves open to an agent, and judge what comes back."""

from __future__ import annotations

import json
from dataclasses import dataclass, replace
from pathlib import Path

from reformal.deadline import Deadline
from reformal.errors import InputError
from reformal.flare import folder
from reformal.flare.harness.base import Ended, Harness
from reformal.lean import toolchain
from reformal.lean.workspace import PROOF, Broken, library
from reformal.maps.llm.address import one_line
from reformal.pipeline import lean
from reformal.pipeline.assisted.tasks import Judgement, Proving, Stating
from reformal.pipeline.options import Options
from reformal.result import Result

_SHARE_TO_GENERATE, _SECONDS_TO_GENERATE = 0.5, 90.0
_SHARE_TO_JUDGE, _SECONDS_TO_JUDGE = 0.25, 180.0
_ENDINGS = {
    "finished": "finished",
    "error": "failed",
    "time": "was stopped before it finished",
    "cost": "was stopped at the limit on cost",
}


def is_open(result: Result) -> bool:
    """Whether a proof for all sizes is worth paying for."""
    undecided = result.verdict in ("tested", "unknown")
    doubtful = any(map((result.coverage or {}).get, ("refused", "suspect")))
    return undecided and result.claim != "optimum" and not doubtful


@dataclass
class Handover:
    """`result` starts as the search's. The fields after `deadline` record what then happened."""

    a: object
    b: object
    options: Options
    result: Result
    wd: Path
    deadline: Deadline
    task: Proving | Stating | None = None
    ended: Ended | None = None
    judgement: Judgement | None = None

    def run(self, harness: Harness | None, dollars: float) -> None:
        """Whatever goes wrong, the search's result stands, with a note."""
        self.deadline.interrupted, finished = None, False
        with self.deadline.attempt(1.0):
            try:
                self._run(harness, dollars)
            except (InputError, Broken, OSError) as error:
                self._note(f"the agent could not be used: {one_line(error)}")
            finished = True
        if not finished:
            self._note(f"time ran out while {self.deadline.step}; a longer --timeout may help")

    def _note(self, *notes: str) -> None:
        self.result = replace(self.result, notes=(*notes, *self.result.notes))

    def _run(self, harness: Harness | None, dollars: float) -> None:
        if (prefix := toolchain.find()) is None:
            raise InputError(toolchain.MISSING)
        deadline, wd = self.deadline, self.wd
        started = self._started()
        if isinstance(started, Result):
            self.task, known = Proving(self.a, self.b, self.options, wd), _known(started)
            if started:
                self.result, harness = started, None
        elif harness is None:
            return self._note(started)
        else:
            self.task = Stating(self.a, self.b, self.options, wd, prefix, deadline)
            known = [started, *_known(replace(self.result, notes=()))]
            self._note(started)
        folder.write(wd, {"prompt.txt": folder.prompt(self.task.states_too, known)})
        folder.equip(wd, library(prefix, deadline))
        if harness is None:
            return None
        left = deadline.left()
        with deadline.attempt(1.0, left - min(_SHARE_TO_JUDGE * left, _SECONDS_TO_JUDGE)):
            self.ended = harness.run(wd, prefix, wd.with_name(folder.LOG), dollars, deadline)
        assert self.ended is not None
        searched, story = self.result, self._story(harness, self.ended)
        self._note(story)
        self.judgement = self.task.judge(wd, deadline)
        if (result := self.judgement.result) is None:
            gave_up = "the agent believes that the claim is false, which decides nothing"
            rejected = f"the agent's proof is not accepted: {self.judgement.fault}"
            return self._note(gave_up if self.gave_up else one_line(rejected, 400))
        notes = story, *result.notes, *(searched.notes if self.task.states_too else ())
        if not result and searched.verdict == "tested":  # what the search established still stands
            result = replace(searched, summary=f"{searched.summary}; {result.summary}")
        self.result = replace(result, notes=notes, coverage=searched.coverage)
        return None

    @property
    def gave_up(self) -> bool:
        return folder.read_back(self.wd, PROOF).lstrip().startswith(folder.GIVES_UP)

    def _story(self, harness: Harness, ended: Ended) -> str:
        cause = f": {ended.error}" if ended.error else ""
        story = f"{harness.name} {_ENDINGS[ended.stop_reason]}{cause} ({ended.usage.described()})"
        return f"{story}; its files are in {self.wd}"

    def _started(self) -> Result | str:
        """The result of `lean init`, or why no statement can be generated."""
        searched, options, deadline = self.result, self.options, self.deadline
        # The search compares a translation with the real code on more data than `lean init` does.
        if (searched.coverage or {}).get("mistranslated"):
            return "a model's translation cannot be trusted"
        started = None
        with deadline.attempt(_SHARE_TO_GENERATE, _SECONDS_TO_GENERATE):
            try:
                started = lean.init(self.a, self.b, str(self.wd), options, deadline)
                if searched.parameter_map not in (None, started.parameter_map):
                    # The first guess at the parameter map failed, and a rival survived.
                    options = options._replace(parameter_map=searched.parameter_map)
                    started = lean.init(self.a, self.b, str(self.wd), options, deadline)
            except InputError as error:
                return f"no statement can be generated: {one_line(error)}"
        if started is None:
            raise InputError("time ran out in stating the claim; a longer --timeout may help")
        return started


def _known(result: Result) -> list[str]:
    facts = [result.summary, *result.notes]
    for what, found in ("parameter map", result.parameter_map), ("map so far", result.map):
        if found:
            facts.append(f"the {what}: {json.dumps(dict(found), ensure_ascii=False)}")
    return facts
