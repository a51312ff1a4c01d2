"""The errors that users are meant to read. Front ends print these without a traceback."""

from __future__ import annotations

from collections.abc import Iterable

from jazzlab.source import Remark, Span

EMBEDDED = "embedded engine"


class JazzLabError(Exception):
    """Something the user can put right: what happened, where if it has a place, and a hint on how."""

    related: tuple[Remark, ...] = ()

    def __init__(self, message: str, span: Span | None = None, *, hint: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.span = span
        self.hint = hint

    def __str__(self) -> str:
        parts = [str(Remark(self.message, self.span)), *map(str, self.related)]
        return "\n".join([*parts, f"Hint: {self.hint}"] if self.hint else parts)


class Unavailable(JazzLabError):
    """This machine lacks a tool, a C compiler or a CPU feature."""


class JasminError(JazzLabError):
    """A fault in the user's program.

    `related` points at other places that explain it, `by` names the engine that found it, and `details`
    keeps an official tool's own text.
    """

    def __init__(
        self,
        message: str,
        span: Span | None = None,
        *,
        hint: str = "",
        related: Iterable[Remark] = (),
        by: str = EMBEDDED,
        details: str = "",
    ) -> None:
        super().__init__(message, span, hint=hint)
        self.related = tuple(related)
        self.by = by
        self.details = details

    @property
    def line(self) -> int | None:
        return self.span.line if self.span else None

    @property
    def column(self) -> int | None:
        return self.span.column if self.span else None


class Unsupported(JasminError):
    """Possibly good Jasmin, which the embedded engine does not handle. `jasminc` still may."""


class TooLarge(JasminError):
    """The program passes one of JazzLab's limits, and no tool is asked to try it."""
