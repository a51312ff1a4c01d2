"""The languages that a cell can be in. Each is a module here, imported on first use.

They may import what `magics` may.

    load("jasmin").run(session, Source.of("param int N = 4;"), options="")
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Protocol, cast

from jazzlab.magics.usage import LANGUAGES

if TYPE_CHECKING:
    from jazzlab.display import View
    from jazzlab.magics.session import Session
    from jazzlab.source import Source

NAMES = LANGUAGES

_HEADER = re.compile(r"\ufeff?\s*%%(\w+)([^\n]*)")


@dataclass(frozen=True)
class Completion:
    """Each of `matches` can replace `code[start:end]`."""

    matches: tuple[str, ...]
    start: int
    end: int


class Language(Protocol):
    """What such a module defines. Offsets are those of the editor: a `%%` line arrives as spaces."""

    def run(self, session: Session, cell: Source, options: str) -> None:
        """`options` is the rest of the `%%` line."""

    def complete(self, session: Session, cell: Cell, cursor: int) -> Completion: ...

    def inspect(self, session: Session, cell: Cell, cursor: int) -> View | None: ...

    def is_complete(self, code: str) -> bool:
        """Whether a console should run this, rather than wait for another line."""


def load(name: str) -> Language:
    return cast("Language", import_module(f"{__name__}.{name}"))


@dataclass(frozen=True)
class Cell:
    language: str
    options: str
    code: str

    @property
    def target(self) -> str:
        """The processor that its options name, even while the rest of them is half typed."""
        named = re.findall(r"--(?:target|arch)[\s=]+[\"']?([\w-]+)", self.options)
        return named[-1] if named else "x86-64"


def read_cell(code: str, default: str) -> Cell:
    """Takes the `%%` line off a cell. Any cell magic that is not a language of ours belongs to Python."""
    header = _HEADER.match(code)
    if header is None:
        return Cell(default, "", code)
    if header[1] not in NAMES:
        return Cell("python", "", code)
    return Cell(header[1], header[2].strip(), blanked(header[0]) + code[header.end() :])


def blanked(text: str) -> str:
    """Spaces in place of text, so that what follows keeps its line and column."""
    return re.sub(r"[^\r\n]", " ", text)
