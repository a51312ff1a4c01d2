"""Puts definitions from many cells in an order that one Jasmin file allows: each after what it uses."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from jazzlab.errors import JasminError

if TYPE_CHECKING:
    from jazzlab.language.syntax import Definition

_COMMENT = re.compile(r'"(?:\\.|[^"\\])*"|//[^\n]*|/\*[\s\S]*?\*/')
_APPLIED = re.compile(r"(\bfn\s+)?(?<![#\w:])([A-Za-z_][\w:]*)\s*\(")


def dependency_order(definitions: Sequence[Definition]) -> tuple[Definition, ...]:
    """Keeps the given order wherever it already works."""
    uses = _uses(definitions)
    placed: dict[int, None] = {}
    for root in range(len(definitions)):
        # The path from the root, with what each definition on it still waits for.
        path: dict[int, Iterator[int]] = {root: iter(uses[root])}
        while path:
            current = next(reversed(path))
            used = next((index for index in path[current] if index not in placed), None)
            if used is None:
                placed[current] = None
                del path[current]
            elif used in path:
                _refuse_recursion([definitions[index] for index in list(path)[list(path).index(used) :]])
            else:
                path[used] = iter(uses[used])
    return tuple(definitions[index] for index in placed)


def function_names(definition: Definition) -> list[str]:
    declared, _ = _declared_and_called(definition.span.text)
    return [name for name in definition.names if name.rpartition("::")[2] in declared]


@lru_cache(maxsize=4096)
def _declared_and_called(text: str) -> tuple[frozenset[str], frozenset[str]]:
    found = _APPLIED.findall(_COMMENT.sub(" ", text))
    return frozenset(name for fn, name in found if fn), frozenset(name for fn, name in found if not fn)


def _uses(definitions: Sequence[Definition]) -> list[list[int]]:
    """A variable may share a function's name, so a function counts as used only where it is called."""
    functions: dict[str, list[int]] = defaultdict(list)
    others: dict[str, list[int]] = defaultdict(list)
    for index, definition in enumerate(definitions):
        own_functions = function_names(definition)
        for name in definition.names:
            (functions if name in own_functions else others)[name].append(index)
    uses = []
    for index, definition in enumerate(definitions):
        _, called = _declared_and_called(definition.span.text)
        used = {other for name in called for other in functions.get(name, ())}
        used |= {other for name in definition.mentions for other in others.get(name, ())}
        uses.append(sorted(used - {index}))
    return uses


def _refuse_recursion(cycle: Sequence[Definition]) -> None:
    """Other cycles may only be apparent, and are left to the type checker."""
    if all(len(definition.names) == 1 and function_names(definition) for definition in cycle):
        names = [function_names(definition)[0] for definition in (*cycle, cycle[0])]
        raise JasminError(
            f"these functions would call each other in a circle: {' -> '.join(names)}",
            cycle[0].span,
            hint="Jasmin has no recursion. Use a loop.",
        )
