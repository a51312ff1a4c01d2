"""`Verdict`, the result of every check."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

from jazzlab.source import Remark, Span

Status = Literal["holds", "fails", "unknown"]


@dataclass(frozen=True)
class Verdict:
    """The answer of a check. Giving up, a time-out and a crash are "unknown", never "holds"."""

    status: Status
    by: str
    message: str
    span: Span | None = None
    hint: str = ""
    witness: Any = None
    """Inputs that show a failure, already replayed in the interpreter."""
    covers: tuple[str, ...] = ()
    """The lengths, aliasing, signature, declassifications and other assumptions it rests on."""
    steps: tuple[Remark, ...] = ()
    """The explanation, line by line, such as the path from a secret to its leak."""
    opinions: tuple[Verdict, ...] = ()
    """What each checker said, when more than one ran."""
    details: str = ""
    """An official tool's own text."""

    @property
    def line(self) -> int | None:
        return self.span.line if self.span else None

    @property
    def disputed(self) -> bool:
        """One checker says "holds" and another "fails"."""
        return {"holds", "fails"} <= {opinion.status for opinion in self.opinions}

    def __bool__(self) -> bool:
        return self.status == "holds"

    def __str__(self) -> str:
        lines = [f"{self.status} ({self.by}): {Remark(self.message, self.span)}"]
        if self.disputed:
            lines.append("THE CHECKERS DISAGREE:")
            lines += [f"  {opinion.by}: {opinion.status}" for opinion in self.opinions]
        lines += map(str, self.steps)
        if self.status == "unknown":
            lines += [
                f"{opinion.by}: {opinion.status}: {Remark(opinion.message, opinion.span)}"
                for opinion in self.opinions
            ]
        lines += [f"Covers: {cover}" for cover in self.covers]
        return "\n".join([*lines, f"Hint: {self.hint}"] if self.hint else lines)
