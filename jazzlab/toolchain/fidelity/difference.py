"""One place where a model may not mean what the code does."""

from __future__ import annotations

from dataclasses import dataclass

from jazzlab.source import Span


@dataclass(frozen=True)
class Difference:
    message: str
    span: Span
    hint: str = ""
    certain: bool = True
    """False if the check could neither confirm it nor rule it out."""
