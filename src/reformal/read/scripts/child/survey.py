"""What a piece of code mentions, from one walk over its syntax tree."""

from __future__ import annotations

import ast
from functools import cache
from typing import NamedTuple


class Survey(NamedTuple):
    tree: ast.Module
    statements: list[ast.AST]  # and the aliases of imports
    words: set[str]  # the names and attributes that it reads
    packages: set[str]  # that it imports
    strings: list[str]


@cache
def survey(code: str | bytes, path: str) -> Survey:
    tree = ast.parse(code, path)
    found = Survey(tree, [], set(), set(), [])
    nodes: list[ast.AST] = [tree]
    # `ast.walk` would take longer than the parser and the compiler together.
    for node in nodes:
        if isinstance(node, ast.Name):
            found.words.add(word(node))
        elif isinstance(node, ast.Constant):
            if isinstance(node.value, str):
                found.strings.append(node.value)
        elif isinstance(node, ast.BinOp):
            nodes += node.left, node.right
        else:
            nodes += ast.iter_child_nodes(node)
            found.words.add(word(node))
            if isinstance(node, (ast.stmt, ast.alias)):
                found.statements.append(node)
            if isinstance(node, ast.Import):
                found.packages.update(alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                found.packages.add(node.module.partition(".")[0])
    return found


def word(node: ast.AST) -> str:
    """The name or attribute that a node reads, if it is one."""
    if isinstance(node, (ast.Name, ast.Attribute)) and isinstance(node.ctx, ast.Load):
        return node.id if isinstance(node, ast.Name) else node.attr
    return ""
