"""Finds which definitions depend on which, and sorts them so that each follows what it uses."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache

from jazzlab.errors import JasminError
from jazzlab.language import needed
from jazzlab.language.syntax import Definition, Function, Namespace

_CALLED = re.compile(r'"(?:\\.|[^"\\])*"|//[^\n]*|/\*[\s\S]*?\*/|(?<![#\w:])([A-Za-z_][\w:]*)\s*\(')


def leaves(definition: Definition, prefix: str = "") -> Iterator[tuple[str, Definition]]:
    """The definitions that this one makes, by qualified name: itself, or all that is inside a namespace."""
    if isinstance(definition, Namespace):
        for inner in definition.definitions:
            yield from leaves(inner, f"{prefix}{definition.name.text}::")
    else:
        yield prefix + definition.name.text, definition


def dependency_order(definitions: Sequence[Definition]) -> tuple[Definition, ...]:
    """A topological order of the definitions, which keeps the given order wherever it can."""
    uses = _uses(definitions)
    placed: dict[Definition, None] = {}
    for root in definitions:
        # The path from the root, with what each definition on it still waits for.
        path = {root: iter(uses[root])}
        while path:
            current = next(reversed(path))
            used = next((each for each in path[current] if each not in placed), None)
            if used is None:
                placed[current] = None
                del path[current]
            elif used in path:
                _refuse_recursion(list(path)[list(path).index(used) :])
            else:
                path[used] = iter(uses[used])
    return tuple(placed)


def affected(ordered: Sequence[Definition], names: Collection[str]) -> list[Definition]:
    """The definitions of `names`, and all that may use them, directly or not."""
    changed, found = set(names), []
    for definition in ordered:
        if not changed.isdisjoint(definition.names) or not changed.isdisjoint(_references(definition)[0]):
            changed.update(definition.names)
            found.append(definition)
    return found


def with_dependencies(
    ordered: Sequence[Definition], chosen: Collection[Definition]
) -> tuple[Definition, ...]:
    """By the same dependencies as the order, which are fewer than every name that is mentioned."""
    uses = _uses(ordered)
    return needed(ordered, _names(chosen), lambda definition: _names(uses[definition]))


def _names(definitions: Collection[Definition]) -> list[str]:
    return [name for definition in definitions for name in definition.names]


@lru_cache(maxsize=8192)
def _references(definition: Definition) -> tuple[frozenset[str], frozenset[str]]:
    """The qualified names that a definition may refer to, and those among them that it may call."""
    mentioned: set[str] = set()
    called: set[str] = set()
    for name, leaf in leaves(definition):
        for prefix in ["", *(name[: separator.end()] for separator in re.finditer("::", name))]:
            mentioned.update(prefix + word for word in leaf.mentions | leaf.quotes)
            called.update(prefix + word for word in _CALLED.findall(leaf.span.text))
    return frozenset(mentioned.difference(definition.names)), frozenset(called.difference(definition.names))


def _uses(definitions: Sequence[Definition]) -> dict[Definition, list[Definition]]:
    """For each definition, those that it depends on.

    A variable may share a function's name, so a function counts only where it is called.
    """
    owners: dict[tuple[bool, str], list[int]] = defaultdict(list)
    for index, definition in enumerate(definitions):
        for name, leaf in leaves(definition):
            owners[isinstance(leaf, Function), name].append(index)
    uses = {}
    for definition in definitions:
        mentioned, called = _references(definition)
        keys = [*((False, name) for name in mentioned), *((True, name) for name in called)]
        used = {owner for key in keys for owner in owners.get(key, ())}
        uses[definition] = [definitions[owner] for owner in sorted(used)]
    return uses


def _refuse_recursion(cycle: Sequence[Definition]) -> None:
    """Raises an error for a cycle of calls.

    Other cycles may only be apparent, and are left to the type checker.
    """
    if all(isinstance(definition, Function) for definition in cycle):
        names = [definition.name.text for definition in (*cycle, cycle[0])]
        message = f"these functions would call each other in a circle: {' -> '.join(names)}"
        raise JasminError(message, cycle[0].name.span, hint="Jasmin has no recursion. Use a loop.")
