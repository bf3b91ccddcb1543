"""The user's own code: the script and the modules beside it."""

from __future__ import annotations

import ast
import builtins
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from types import CodeType, FrameType
from typing import Any

from .patching import wrap
from .survey import survey

_CAUGHT = "__reformal_caught__"
_INSTALLED = ("/site-packages/", "/dist-packages/", os.path.dirname(os.__file__) + "/")
_OURS = os.path.dirname(os.path.dirname(os.path.dirname(__file__))) + "/"
_QUIET = (ast.Pass, ast.Continue, ast.Break, ast.Assign, ast.AugAssign)


class Sources:
    def __init__(self, caught: Callable[[], None]) -> None:
        """`caught` is called at the start of each handler that may hide a failure."""
        self.trees: dict[str, ast.Module] = {}
        self.statements: list[ast.AST] = []
        self.words: set[str] = set()
        self.packages: set[str] = set()
        self.outermost: FrameType | None = None  # that calls a chosen function
        setattr(builtins, _CAUGHT, caught)
        wrap(SourceFileLoader, ["get_code"], self._get_code)
        wrap(suppress, ["__exit__"], self._suppressed)

    def _suppressed(self, original: Callable[..., Any], /, *given: Any) -> Any:
        hidden = original(*given)
        if hidden and sys._getframe(2).f_code.co_filename in self.trees:
            getattr(builtins, _CAUGHT)()
        return hidden

    def _get_code(self, original: Callable[..., Any], loader: Any, name: str) -> Any:
        path = loader.path
        if path.startswith(_OURS) or any(part in path for part in _INSTALLED):
            return original(loader, name)
        return self.compile(loader.get_data(path), path)

    def compile(self, code: str | bytes, path: str) -> CodeType:
        tree, statements, words, packages, _ = survey(code, path)
        self.trees[path] = tree
        self.statements += statements
        self.words |= words
        self.packages |= packages
        blocks = [b for one in statements if hasattr(one, "finalbody") for b in _hiding_blocks(one)]
        for block in blocks:
            call = ast.Expr(ast.Call(ast.Name(_CAUGHT, ast.Load()), [], []))
            block.insert(0, ast.fix_missing_locations(ast.copy_location(call, block[0])))
        # Python compiles a long sum from its text three times as deep as from its tree.
        sys.setrecursionlimit(4 * (limit := sys.getrecursionlimit()))
        try:
            compiled = compile(tree, path, "exec", dont_inherit=True)
        finally:
            sys.setrecursionlimit(limit)
        for block in blocks:
            del block[0]
        return compiled

    def frames(self) -> Iterator[FrameType]:
        """Those of the user's code, innermost first."""
        frame: FrameType | None = sys._getframe()
        while frame and frame is not self.outermost:
            if frame.f_code.co_filename in self.trees:
                yield frame
            frame = frame.f_back


def _hiding_blocks(statement: Any) -> list[list[ast.stmt]]:
    """The parts of a `try` statement in which an exception may end."""
    blocks = [one.body for one in statement.handlers if not _is_routine(statement, one)]
    final = (node for one in statement.finalbody for node in ast.walk(one))
    leaves = any(isinstance(node, (ast.Return, ast.Break, ast.Continue)) for node in final)
    return [*blocks, statement.finalbody] if leaves else blocks


def _is_routine(statement: Any, handler: ast.ExceptHandler) -> bool:
    """As in `try: cost = table[key]`, `except KeyError: cost = 0`."""
    lookup = isinstance(handler.type, ast.Name) and handler.type.id in ("KeyError", "IndexError")
    only = statement.body[0] if len(statement.body) == 1 else None
    direct = isinstance(only, (ast.Assign, ast.AugAssign, ast.Expr)) and any(
        isinstance(node, ast.Subscript) for node in ast.walk(only)
    )
    return lookup and direct and all(isinstance(one, _QUIET) for one in handler.body)
