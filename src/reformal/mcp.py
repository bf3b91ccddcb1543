"""`check`, `cuts` and `recheck` as MCP tools. Workers do the work, so no call harms the server."""

import json
import os
import signal
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal

import anyio
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, ToolAnnotations
from pydantic import BaseModel, Field

from reformal import __version__
from reformal.batch.pairs import checked, seconds_for
from reformal.batch.task import Limits, Line, Task, failure
from reformal.batch.worker import Worker, cores
from reformal.certificate.statement import Claim
from reformal.errors import InputError
from reformal.pipeline.options import Scope
from reformal.read import READERS
from reformal.report.abridged import abridged

_INSTRUCTIONS = """Reformal decides whether optimization model B is the same problem as model A.
It answers with a proof or an exact counterexample, and says so when it has neither. Only the
verdicts `proved` and `within-tolerance` mean that the claim holds."""
_FORMATS = (*(suffix.removeprefix(".") for suffix in READERS), "py", "md")


class Text(BaseModel):
    """A model that is not in a file."""

    format: Literal[_FORMATS]  # type: ignore[valid-type]
    text: str


_MODEL = (
    "the path of an LP or MPS file, a Python script, script.py:name, a Markdown answer or a"
    " FormulationBench folder; or the model's text"
)
A = Annotated[str | Text, Field(description=f"The reference: {_MODEL}")]
B = Annotated[str | Text, Field(description=f"The model to compare with it: {_MODEL}")]
Claimed = Annotated[
    Claim,
    Field(
        description="equivalent: the same decisions are allowed, and ranked alike. reformulation:"
        " maps both ways keep feasibility and the objective. optimum: B's optima are optima of A"
    ),
]
Scoped = Annotated[
    Scope,
    Field(description="These numbers only, all data up to some sizes, or all sizes (needs Lean)"),
]
Object = dict[str, Any] | str | None
Map = Annotated[Object, Field(description='{"expression in A": "expression in B"}, or its file')]
Parameters = Annotated[Object, Field(description="B's data in terms of A's, or its file")]
Data = Annotated[Object, Field(description="Arguments for a script's function, or their file")]
On = Annotated[list[str] | str | None, Field(description="The decisions, as names or families")]
IgnoreNames = Annotated[bool, Field(description="Do not let shared names bind")]
SameObjective = Annotated[bool, Field(description="Require equal objective values")]
Tolerance = Annotated[float | None, Field(description="Relative rounding to forgive (1e-11)")]
MaxSize = Annotated[int | None, Field(description="The largest dimension for all-data")]
Epsilon = Annotated[
    float | None, Field(description="Accept nonlinear models whose minimisers are this close")
]
Delta = Annotated[float | None, Field(description="With epsilon: the narrowest box to split")]
Margin = Annotated[float | None, Field(description="With epsilon: the violation to overlook")]
Timeout = Annotated[float | None, Field(description="Seconds; by default about 60")]
Output = Annotated[str | None, Field(description="A path to write the proof to, for recheck")]


class Tools:
    """The interpreter is the server's choice, since a caller could name any program."""

    def __init__(self, limits: Limits, python: str | None) -> None:
        self._limits, self._python = limits, python
        self._idle: list[Worker] = []
        self._turns = anyio.Semaphore(max(2, cores()))

    async def check(
        self,
        a: A,
        b: B,
        claim: Claimed = "equivalent",
        scope: Scoped = "instance",
        map: Map = None,
        on: On = None,
        ignore_names: IgnoreNames = False,
        same_objective: SameObjective = False,
        tolerance: Tolerance = None,
        data: Data = None,
        parameter_map: Parameters = None,
        max_size: MaxSize = None,
        epsilon: Epsilon = None,
        delta: Delta = None,
        margin: Margin = None,
        timeout: Timeout = None,
        certificate: Output = None,
    ) -> CallToolResult:
        """Prove or refute that model B is the same optimization problem as model A.

        The verdict is proved, within-tolerance, refuted, tested, unknown or error. A refutation
        has a counterexample, and the constraints that differ with their lines.
        """
        return await self._call("check", locals())

    async def cuts(
        self,
        a: A,
        b: B,
        map: Map = None,
        on: On = None,
        ignore_names: IgnoreNames = False,
        tolerance: Tolerance = None,
        data: Data = None,
        timeout: Timeout = None,
    ) -> CallToolResult:
        """Say what each row that B adds does to A, with a witness.

        The effect is implied, tightens (a valid cut), keeps-optimum, cuts-optimum, removes-points
        or unknown.
        """
        return await self._call("cuts", locals())

    async def recheck(
        self,
        a: A,
        b: B,
        certificate: Annotated[str, Field(description="The path of a proof that check wrote")],
        claim: Claimed = "equivalent",
        scope: Scoped = "instance",
        map: Map = None,
        on: On = None,
        ignore_names: IgnoreNames = False,
        same_objective: SameObjective = False,
        tolerance: Tolerance = None,
        data: Data = None,
        parameter_map: Parameters = None,
        max_size: MaxSize = None,
        epsilon: Epsilon = None,
        delta: Delta = None,
        margin: Margin = None,
        timeout: Timeout = None,
    ) -> CallToolResult:
        """Check a stored certificate without searching, under the options that stated the claim.

        The verdict `rejected` says that the certificate fails, and nothing about the models.
        """
        return await self._call("recheck", locals())

    async def _call(self, command: str, arguments: Mapping[str, Any]) -> CallToolResult:
        given = {key: value for key, value in arguments.items() if key not in ("self", "a", "b")}
        try:
            options = checked(given | {"python": self._python})
            with TemporaryDirectory(prefix="reformal-") as folder:
                a, b = (_as_path(arguments[side], Path(folder, side)) for side in "ab")
                seconds = seconds_for(options, a, b)
                line = await self._run(Task(a, b, options, seconds, os.getcwd(), command))
                # The caller never saw this folder, so its texts go by the names a.lp and b.lp.
                line = json.loads(json.dumps(line).replace(json.dumps(folder + os.sep)[1:-1], ""))
        except InputError as error:
            line = failure(given, str(error))
        line = abridged(line)
        return CallToolResult(
            content=[TextContent(type="text", text=json.dumps(line))],
            structured_content=line,
            is_error=line.get("message") is not None,
        )

    async def _run(self, task: Task) -> Line:
        async with self._turns:
            worker = self._idle.pop() if self._idle else Worker(self._limits)
            try:
                (line,) = await anyio.to_thread.run_sync(
                    lambda: list(worker.run([task], 0)), abandon_on_cancel=True
                )
            except BaseException:
                worker.close()  # The call was cancelled.
                raise
            self._idle.append(worker)
            return line


def _as_path(model: str | Text, stem: Path) -> str:
    if isinstance(model, str):
        if "\n" in model:
            raise InputError('a string is a path; give a text as {"format": "lp", "text": "..."}')
        return model
    path = stem.with_suffix(f".{model.format}")
    path.write_text(model.text, "utf-8", "replace")
    return str(path)


class _Server(MCPServer):
    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        """The library would pass over a misspelt option, and so answer another question."""
        for tool in await self.list_tools():
            known = tool.input_schema["properties"]
            if tool.name == name and (others := arguments.keys() - known):
                raise ToolError(
                    f"{name} has no argument {min(others)!r}; it has {', '.join(known)}"
                )
        return await super().call_tool(name, arguments, context)


def serve(limits: Limits, python: str | None) -> None:
    server = _Server(
        "reformal", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING"
    )
    tools = Tools(limits, python)
    for tool in (tools.check, tools.cuts, tools.recheck):
        hints = ToolAnnotations(read_only_hint=tool != tools.check, open_world_hint=False)
        server.add_tool(tool, annotations=hints)
    # The library would wait for a line of input first. Workers end when this process does.
    signal.signal(signal.SIGINT, lambda number, _: os._exit(128 + number))
    server.run("stdio")
