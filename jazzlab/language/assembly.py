"""Assembly text with the source of each line: what both compilers return."""

from __future__ import annotations

from dataclasses import dataclass

from jazzlab.source import Span


@dataclass(frozen=True)
class Assembly:
    text: str
    by: str
    origins: tuple[Span | None, ...]
    """For each line of `text`, the statement that it came from."""
    notes: tuple[str, ...] = ()
