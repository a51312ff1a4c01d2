"""The definitions of one notebook. The latest definition of a name wins."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path

from jazzlab.errors import JasminError, JazzLabError, Unsupported
from jazzlab.language import load, typecheck
from jazzlab.language.syntax import Definition, Function
from jazzlab.program import Program, with_second_opinion
from jazzlab.source import Remark, Source
from jazzlab.workspace.order import affected, dependency_order, leaves, with_dependencies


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
        self._program_of = lru_cache(maxsize=32)(Program.from_definitions)

    @property
    def functions(self) -> tuple[str, ...]:
        return tuple(name for name, leaf in self._leaves().items() if isinstance(leaf, Function))

    def find(self, name: str) -> Definition | None:
        return self._leaves().get(name)

    def is_exported(self, name: str) -> bool:
        definition = self.find(name)
        return isinstance(definition, Function) and definition.linkage == "export"

    def define(self, cell: Source, search: Sequence[Path] = (), include: Mapping[str, Path] = {}) -> Outcome:
        """Adds a cell's definitions. If any of them has an error, raises it and changes nothing."""
        new = load(cell, include=include, search=search)
        names = {name: leaf for definition in new for name, leaf in leaves(definition)}
        merged = dependency_order(self._with(new))
        # Only what the cell can have changed is checked again, so a large library costs nothing afterwards.
        lost = self._leaves().keys() - {name for definition in merged for name in definition.names}
        touched = affected(merged, {*names, *lost, *self.broken})
        module = typecheck(with_dependencies(merged, touched))
        broken = {name: error for name, error in module.errors.items() if not isinstance(error, Unsupported)}
        for name in names:
            if name in broken:
                raise with_second_opinion(module, name)
        sources = {leaf.span.source for definition in new for _, leaf in leaves(definition)}
        outcome = Outcome(
            defined=tuple(name for name, definition in names.items() if definition.span.source is cell),
            required=_by_file(names, cell),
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
        usable = [each for each in self.definitions if self.broken.keys().isdisjoint(each.names)]
        named = [each for each in usable if not set(names).isdisjoint(each.names)]
        return self._program_of(with_dependencies(usable, named) if names else tuple(usable))

    def _leaves(self) -> dict[str, Definition]:
        return {name: leaf for definition in self.definitions for name, leaf in leaves(definition)}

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
            for name, old in self._leaves().items()
            if name in new
            and new[name].span.source.path != old.span.source.path
            and new[name].span.text != old.span.text
        }

    def _check_usable(self, name: str) -> None:
        # A namespace stands or falls whole.
        mates = (mate for each in self.definitions if name in each.names for mate in (name, *each.names))
        if culprit := next((mate for mate in mates if mate in self.broken), None):
            error = self.broken[culprit]
            message = f"{culprit} is broken: {error.message}"
            hint = "A later cell changed something that it uses. Fix either one and run it again."
            raise JasminError(message, error.span, hint=hint, related=error.related)
        if self.find(name) is None:
            close = get_close_matches(name, self.functions, n=1)
            hint = f"Did you mean {close[0]}?" if close else "Run the cell that defines it first."
            raise JazzLabError(f"no Jasmin function is named {name}", hint=hint)


def _by_file(definitions: Mapping[str, Definition], cell: Source) -> dict[str, tuple[str, ...]]:
    files: dict[str, tuple[str, ...]] = {}
    for name, definition in definitions.items():
        source = definition.span.source
        if source is not cell:
            files[source.name] = (*files.get(source.name, ()), name)
    return files
