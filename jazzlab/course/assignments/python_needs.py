"""Gathers from a student's Python cells the statements that an answer needs, and no others.

In a notebook a function may call a helper from any cell, and it stays defined when a later line fails.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator, Sequence
from textwrap import dedent

from jazzlab.course.judges.python_source import parse_python, plain_python

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_IMPORTS = (ast.Import, ast.ImportFrom)


def needed_code(answer: str, others: Sequence[str], starter: str, given: Iterable[str]) -> str:
    """What it takes to define the starter's names and the answer's functions.

    A name comes from `answer` if it can, else from the `given` cells, else from the first of `others`.
    """
    cells = [_statements(text) for text in (answer, *others)]
    asked = _bound(_statements(starter)) | _bound(s for s in cells[0] if isinstance(s, _DEFINITIONS))
    known = _bound(statement for text in given for statement in _statements(text)) - _bound(cells[0])
    kept: dict[ast.stmt, None] = {}

    def gather(name: str) -> None:
        if name in known:
            return
        known.add(name)
        cell = next((cell for cell in cells if name in _bound(cell)), [])
        for statement in _making(name, cell, asked):
            for used in sorted(_used(statement)):
                gather(used)
            kept[statement] = None

    for name in ("*", *sorted(asked)):
        gather(name)
    # Each cell keeps its own order, and comes after the cells that it needs.
    homes = {statement: number for number, cell in enumerate(cells) for statement in cell}
    order = [*dict.fromkeys(homes[statement] for statement in kept if homes[statement]), 0]
    return "\n".join(ast.unparse(each) for number in order for each in cells[number] if each in kept)


def _making(name: str, cell: Sequence[ast.stmt], asked: set[str]) -> Iterator[ast.stmt]:
    """The statements that bind the name, and for a variable those that may fill it in."""
    is_variable = name in _bound(each for each in cell if not isinstance(each, _DEFINITIONS + _IMPORTS))
    for statement in cell:
        used = _used(statement)
        is_trial = isinstance(statement, ast.Assert) or used & ({"print", "display", *asked} - {name})
        if name in _bound([statement]) or (is_variable and name in used and not is_trial):
            yield statement


def _statements(text: str) -> list[ast.stmt]:
    try:
        return parse_python(plain_python(dedent(text))).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []


def _used(statement: ast.stmt) -> set[str]:
    """The global names that a statement reads."""
    names = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
    own = {node.arg for node in ast.walk(statement) if isinstance(node, ast.arg)}
    if isinstance(statement, _DEFINITIONS):
        own |= _bound(statement.body)
    return {node.id for node in names} - own


def _bound(nodes: Iterable[ast.AST]) -> set[str]:
    names = set()
    for node in nodes:
        if isinstance(node, _DEFINITIONS):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif not isinstance(node, ast.comprehension):
            names |= _bound(ast.iter_child_nodes(node))
    return names
