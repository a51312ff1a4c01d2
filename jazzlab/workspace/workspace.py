"""The definitions of one notebook. The latest definition of a name wins."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from jazzlab.errors import JasminError, JazzLabError, Unsupported
from jazzlab.language import load, needed, typecheck
from jazzlab.source import Remark, Source
from jazzlab.workspace.order import dependency_order, function_names

if TYPE_CHECKING:
    from jazzlab.language.syntax import Definition
    from jazzlab.program import Program


@dataclass(frozen=True)
class Outcome:
    """What accepting a cell did."""

    defined: tuple[str, ...]
    """Written in the cell itself."""
    required: Mapping[str, tuple[str, ...]]
    """For each file that the cell required, what it defines."""
    replaced: Mapping[str, str]
    """Names that a cell wrote and a file took over, or the reverse, with where they were before."""
    broken: Mapping[str, JasminError]
    """Definitions from elsewhere that no longer fit."""
    repaired: tuple[str, ...]
    unsupported: Mapping[str, JasminError]
    """New definitions that only `jasminc` may handle."""
    warnings: tuple[Remark, ...]


class Workspace:
    def __init__(self) -> None:
        self.definitions: tuple[Definition, ...] = ()
        self.broken: Mapping[str, JasminError] = {}
        self.listeners: list[Callable[[], None]] = []
        """Each is called after a cell is accepted."""
        # A Program keeps what it has compiled, so an edit costs nothing to functions that it leaves alone.
        self._program_of = lru_cache(maxsize=32)(_program_of)

    @property
    def functions(self) -> tuple[str, ...]:
        return tuple(name for definition in self.definitions for name in function_names(definition))

    def find(self, name: str) -> Definition | None:
        return next((definition for definition in self.definitions if name in definition.names), None)

    def define(self, cell: Source, search: Sequence[Path] = (), include: Mapping[str, Path] = {}) -> Outcome:
        """Adds a cell's definitions. If any of them has an error, raises it and changes nothing."""
        new = load(cell, include=include, search=search)
        names = {name: definition for definition in new for name in definition.names}
        merged = dependency_order(self._with(new))
        module = typecheck(merged)
        broken = {name: error for name, error in module.errors.items() if not isinstance(error, Unsupported)}
        for name in names:
            if name in broken:
                raise broken[name]
        sources = {definition.span.source for definition in new}
        outcome = Outcome(
            defined=tuple(name for name, definition in names.items() if definition.span.source is cell),
            required=_by_file(new, cell),
            replaced=self._taken_over(names),
            broken={name: error for name, error in broken.items() if name not in self.broken},
            repaired=tuple(name for name in self.broken if name not in broken and name not in names),
            unsupported={name: module.errors[name] for name in names if name in module.errors},
            warnings=tuple(each for each in module.warnings if each.span and each.span.source in sources),
        )
        self.definitions, self.broken = merged, broken
        for listener in self.listeners:
            listener()
        return outcome

    def program(self, *names: str) -> Program:
        """The named definitions and what they need; with no names, all that are not broken."""
        for name in names:
            self._check_usable(name)
        chosen = needed(self.definitions, names) if names else self.definitions
        # `needed` errs on the side of too much, which may take in something broken that is not used.
        return self._program_of(
            _Identical(each for each in chosen if self.broken.keys().isdisjoint(each.names))
        )

    def _with(self, new: Sequence[Definition]) -> list[Definition]:
        """The new definitions stand where the first one that they replace stood."""
        names = {name for definition in new for name in definition.names}
        stays = [names.isdisjoint(definition.names) for definition in self.definitions]
        kept = [definition for definition, stay in zip(self.definitions, stays, strict=True) if stay]
        place = [*stays, False].index(False)
        return [*kept[:place], *new, *kept[place:]]

    def _taken_over(self, new: Mapping[str, Definition]) -> dict[str, str]:
        return {
            name: old.span.source.name
            for old in self.definitions
            for name in old.names
            if name in new
            and new[name].span.source.path != old.span.source.path
            and new[name].span.text != old.span.text
        }

    def _check_usable(self, name: str) -> None:
        if error := self.broken.get(name):
            message = f"{name} is broken: {error.message}"
            hint = (
                error.hint or "A later cell changed something that it uses. Fix either one and run it again."
            )
            raise JasminError(message, error.span, hint=hint, related=error.related)
        if self.find(name) is None:
            close = get_close_matches(name, self.functions, n=1)
            hint = f"Did you mean {close[0]}?" if close else "Run the cell that defines it first."
            raise JazzLabError(f"no Jasmin function is named {name}", hint=hint)


class _Identical(tuple["Definition", ...]):
    """A cache key that compares definitions by identity: equal text in another cell has other lines."""

    def __hash__(self) -> int:
        return hash(tuple(map(id, self)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, tuple) and list(map(id, self)) == list(map(id, other))


def _program_of(definitions: _Identical) -> Program:
    from jazzlab.program import Program

    return Program.from_definitions(tuple(definitions))


def _by_file(definitions: Sequence[Definition], cell: Source) -> dict[str, tuple[str, ...]]:
    files: dict[str, tuple[str, ...]] = {}
    for definition in definitions:
        source = definition.span.source
        if source is not cell:
            files[source.name] = (*files.get(source.name, ()), *definition.names)
    return files
