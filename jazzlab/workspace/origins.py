"""Where a definition came from: the cell that wrote or required it, and the files that were read for it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from jazzlab import targets
from jazzlab.errors import JasminError
from jazzlab.language import read_source, tokens
from jazzlab.language.loader import load_with_files
from jazzlab.language.syntax import Definition
from jazzlab.source import Source
from jazzlab.workspace.order import leaves


@dataclass(eq=False)
class Origin:
    """One run of a Jasmin cell."""

    source: Source
    search: tuple[Path, ...]
    include: Mapping[str, Path]
    arch: str = targets.DEFAULT
    """The target that its definitions are for."""
    files: Mapping[Path, str] = field(default_factory=dict)
    """The text of each required file when it was last loaded."""
    error: JasminError | None = None
    """Set while the files on disk do not load."""

    def load(self) -> tuple[tuple[Definition, ...], dict[Path, str]]:
        return load_with_files(self.source, self.include, self.search)

    def files_changed(self) -> bool:
        try:
            return any(read_source(path).text != text for path, text in self.files.items())
        except JasminError:
            return True


@dataclass(frozen=True)
class Use:
    """A definition that a result was computed from."""

    definition: Definition
    origin: Origin

    def matches(self, other: Definition | None) -> bool:
        """Whether the two differ at most in comments and spacing."""
        return other is self.definition or (other is not None and _tokens(other) == _tokens(self.definition))


@lru_cache(maxsize=32)
def defined_by_edit(origin: Origin, code: str) -> dict[str, Definition]:
    """What the origin's cell would define if it held this code: nothing, if the code does not parse."""
    try:
        definitions, _ = load_with_files(Source.of(code), origin.include, origin.search)
    except JasminError:
        return {}
    return {name: leaf for definition in definitions for name, leaf in leaves(definition)}


@lru_cache(maxsize=4096)
def _tokens(definition: Definition) -> list[str]:
    return tokens(Source.of(definition.span.text))
