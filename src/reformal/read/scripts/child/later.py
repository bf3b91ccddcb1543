"""Whether a script that has reached a solve call may go on to another.

What follows a solve usually reads its results, so it cannot be run to find out. Instead the code
that each frame on the stack may still run is searched for anything that solves.
"""

from __future__ import annotations

import ast
import builtins
from collections.abc import Iterable, Iterator, Sequence
from types import FrameType, ModuleType
from typing import Any

from ...live.libraries import LIBRARIES
from .sources import Sources
from .survey import word

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_LOOPS = (ast.For, ast.AsyncFor, ast.While)
_REPEATERS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_UNRELATED = {"numpy", "scipy", "sympy", "subprocess", "asyncio"}
# Calls that leave a model as it is.
_HARMLESS = {
    *("print", "format", "join", "len", "range", "str", "int", "float", "round", "abs", "exit"),
    *("items", "values", "value", "getVars", "getConstrs", "variables", "time"),
    *("setParam", "setOptionValue", "reset", "computeIIS", "write", "available", "SolverFactory"),
    *("info", "warning", "error", "RuntimeError", "ValueError", "Exception"),
}
_SETTINGS = {"Params", "params", "Param", "options"}


def _walk(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Defining a function runs nothing."""
    for node in nodes:
        if not isinstance(node, _FUNCTIONS):
            yield node
            yield from _walk(ast.iter_child_nodes(node))


def resolve(dotted: str, frame: FrameType) -> Any:
    first, *rest = dotted.split(".")
    value = frame.f_locals.get(first, frame.f_globals.get(first))
    for attribute in rest:
        value = getattr(value, "__dict__", {}).get(attribute)
    return value


def _ahead(block: Sequence[ast.stmt], line: int) -> tuple[list[ast.AST], list[ast.AST], str]:
    """The code at a line, the code that may follow it, and how it is sure to leave the block."""
    here = [k for k, one in enumerate(block) if one.lineno <= line <= (one.end_lineno or line)]
    if not here:
        return [], [], ""
    statement: Any = block[here[0]]
    handlers = getattr(statement, "handlers", [])
    parts = [getattr(statement, name, []) for name in ("body", "orelse", "finalbody")]
    parts += [one.body for one in (*handlers, *getattr(statement, "cases", ()))]
    inner = next((p for p in parts if p and p[0].lineno <= line <= p[-1].end_lineno), None)
    after: list[ast.AST]
    if inner is not None and line == inner[0].lineno == statement.lineno:
        # A header and a body on one line. The header is taken to have run, unless it solves too.
        current, after, leaves = _ahead(inner, line)
        after += [statement] if isinstance(statement, _LOOPS) else []
        current += [one for one in ast.iter_child_nodes(statement) if isinstance(one, ast.expr)]
        leaves = "return" if isinstance(statement, _FUNCTIONS) else ""
    elif inner is None:
        after = [one for part in parts for one in part]
        current = [one for one in ast.iter_child_nodes(statement) if one not in after + handlers]
        leaves = "return" if isinstance(statement, ast.Return) else ""
        if isinstance(statement, ast.While):
            after.append(statement.test)
    else:
        current, after, leaves = _ahead(inner, line)
        if isinstance(statement, _FUNCTIONS):
            return current, after, "return"
        if isinstance(statement, _LOOPS) and inner is statement.body:
            if not leaves or any(isinstance(node, ast.Continue) for node in _walk(after)):
                after, leaves = [statement], ""
            leaves = "" if leaves == "break" else leaves
        elif hasattr(statement, "finalbody"):
            after += statement.finalbody
            if inner is statement.body:
                after += statement.orelse + handlers
                leaves = ""
    for following in () if leaves else block[here[0] + 1 :]:
        after.append(following)
        if isinstance(following, (ast.Return, ast.Break)):
            return current, after, type(following).__name__.lower()
    return current, after, leaves


def solve_words(sources: Sources, adapter: str | None = None) -> set[str]:
    """The names by which the script's libraries solve."""
    return {
        name
        for package, library in LIBRARIES.items()
        if package in sources.packages or library.adapter == adapter
        for name in library.solves
    }


class Later:
    def __init__(self, sources: Sources, adapter: str | None) -> None:
        self.sources = sources
        self.bodies: dict[str, list[ast.AST]] = {}
        for node in sources.statements:
            for name, body in _definitions(node):
                self.bodies.setdefault(name, []).extend(ast.walk(body))
        self.solving = solve_words(sources, adapter)
        while more := {
            name
            for name, nodes in self.bodies.items()
            if name not in self.solving and any(word(node) in self.solving for node in nodes)
        }:
            self.solving |= more

    def lines(self, model: object, name: str | None) -> list[tuple[str, int]]:
        """Where a further solve may start. With a name, only those that involve it."""
        found = []
        for depth, frame in enumerate(self.sources.frames()):
            path = frame.f_code.co_filename
            current, after, _ = _ahead(self.sources.trees[path].body, frame.f_lineno)
            nodes = list(_walk(after))
            sites = self._repeats(list(_walk(current)), frame) + self._sites(nodes, frame)
            if not sites or (not depth and self._retries(sites, nodes, model, frame)):
                continue
            if name:
                calls = {n.func: n for n in _walk(current + after) if isinstance(n, ast.Call)}
                last = name.rpartition(".")[2]
                sites = [site for site in sites if self._involves(calls.get(site, site), last)]
            found += [(path, site.lineno) for site in sites]
        return sorted(set(found))

    def _sites(self, nodes: list[ast.AST], frame: FrameType) -> list[Any]:
        def solves(node: ast.AST) -> bool:
            if word(node) not in self.solving:
                return False
            first = ast.unparse(node).partition(".")[0]
            root = resolve(first, frame)
            if isinstance(root, ModuleType):
                return root.__name__.partition(".")[0] not in _UNRELATED
            # A bare `run` or `solve` is more often a plain variable than the library's function.
            return isinstance(node, ast.Attribute) or first in self.bodies or callable(root)

        return [node for node in nodes if solves(node)]

    def _repeats(self, nodes: list[ast.AST], frame: FrameType) -> list[Any]:
        """The running statement's own solves, unless it has just the one plain call."""
        called = [node.func for node in nodes if isinstance(node, ast.Call)]
        sites = self._sites(nodes, frame)
        if not sites:
            # The solve was reached under another name.
            self.solving.update(word(node) for node in called if not hasattr(builtins, word(node)))
            self.solving.discard("")
            sites = self._sites(nodes, frame)
        repeated = set(_walk(node for node in nodes if isinstance(node, _REPEATERS)))
        once = len(sites) == 1 and sites[0] in called and sites[0] not in repeated
        return [] if once else sites

    def _retries(
        self, sites: list[Any], nodes: list[ast.AST], model: object, at: FrameType
    ) -> bool:
        """Whether these only solve the same model again, say with other solver settings."""
        calls = {node.func: node for node in nodes if isinstance(node, ast.Call)}
        subjects: set[str] = set()
        inside: set[ast.AST] = set()
        for site in sites:
            if site not in calls or word(site) in (*self.bodies, "minimize", "maximize"):
                return False
            candidates = [getattr(site, "value", site), *calls[site].args[:1]]
            same = [one for one in map(ast.unparse, candidates) if resolve(one, at) is model]
            if not same:
                return False
            subjects.update(same[0].split("."))
            inside.update(ast.walk(calls[site]))
        looping = any(site.lineno <= at.f_lineno for site in sites)
        last = max(site.lineno for site in sites)
        return all(
            _is_harmless(node, subjects)
            for node in nodes
            if (looping or getattr(node, "lineno", 0) <= last)
            and (node not in inside or word(getattr(node, "func", node)) in self.bodies)
        )

    def _involves(self, call: ast.AST, name: str) -> bool:
        seen: set[str] = set()
        words = {word(node) for node in ast.walk(call)}
        while pending := (words & self.solving) - seen:
            seen |= pending
            words.update(word(node) for one in pending for node in self.bodies.get(one, ()))
        return name in words


def _definitions(node: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    """Names, and the code that using them may run."""
    if isinstance(node, _FUNCTIONS):
        yield node.name, node
    elif isinstance(node, ast.ClassDef):
        special = (one for one in node.body if getattr(one, "name", "").startswith("__"))
        yield from ((node.name, one) for one in special)
    elif isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda):
        yield from ((one.id, node.value) for one in node.targets if isinstance(one, ast.Name))
    elif isinstance(node, ast.alias) and node.asname:
        yield node.asname, ast.Name(node.name, ast.Load())


def _is_harmless(node: ast.AST, subjects: set[str]) -> bool:
    if isinstance(node, ast.Call):
        return word(node.func) in _HARMLESS
    if not isinstance(getattr(node, "ctx", None), (ast.Store, ast.Del)):
        return not isinstance(node, ast.AugAssign)
    if isinstance(node, ast.Name):
        return node.id not in subjects
    return isinstance(node, ast.Tuple) or word(getattr(node, "value", node)) in _SETTINGS
