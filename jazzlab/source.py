"""Source text, and positions in it."""

from __future__ import annotations

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple


@dataclass(frozen=True, eq=False)
class Source:
    """One cell or file. Lines and columns count from 1."""

    name: str
    text: str
    path: Path | None = None

    @classmethod
    def of(cls, text: str, name: str = "<program>", path: Path | None = None) -> Source:
        """A source with its byte-order mark dropped and its line ends made plain."""
        return cls(name, re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")), path)

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def line_at(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset)

    def line_text(self, line: int) -> str:
        start = self.line_starts[line - 1]
        end = self.text.find("\n", start)
        return self.text[start:] if end < 0 else self.text[start:end]

    def line_span(self, line: int) -> Span:
        """The line without its indentation."""
        text, start = self.line_text(line), self.line_starts[line - 1]
        return Span(self, start + len(text) - len(text.lstrip()), start + len(text))

    def __repr__(self) -> str:
        return f"Source({self.name!r})"


class Span(NamedTuple):
    """A stretch of a source, as character offsets."""

    source: Source
    start: int
    end: int

    @property
    def line(self) -> int:
        return self.source.line_at(self.start)

    @property
    def column(self) -> int:
        return self.start - self.source.line_starts[self.line - 1] + 1

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def place(self) -> str:
        return f"{self.source.name}, line {self.line}"

    def to(self, last: Span) -> Span:
        return Span(self.source, self.start, last.end)

    def excerpt(self) -> str:
        """The first line of the span, numbered, with carets under the span."""
        line, before = self.source.line_text(self.line), self.column - 1
        width = max(1, min(self.end - self.start, len(line) - before))
        if len(line) > _WIDEST_EXCERPT:
            skip = max(0, before - _WIDEST_EXCERPT // 2)
            line, before = line[skip : skip + _WIDEST_EXCERPT], before - skip
            width = max(1, min(width, len(line) - before))
        indent = re.sub(r"[^\t]", " ", line[:before])
        return f"{self.line:>4} | {line}\n{'':>{max(4, len(str(self.line)))}} | {indent}{'^' * width}"


_WIDEST_EXCERPT = 160


class Remark(NamedTuple):
    """A sentence about one place: a warning, or a step in an explanation."""

    message: str
    span: Span | None = None

    def __str__(self) -> str:
        if self.span is None:
            return self.message
        return f"{self.span.place}: {self.message}\n{self.span.excerpt()}"


def comment_end(text: str, start: int, opening: str = "/*", closing: str = "*/") -> int | None:
    """Where the block comment at `start` ends, or None if it is never closed. Such comments nest."""
    depth = 0
    for mark in re.compile(f"{re.escape(opening)}|{re.escape(closing)}").finditer(text, start):
        depth += 1 if mark[0] == opening else -1
        if depth == 0:
            return mark.end()
    return None
