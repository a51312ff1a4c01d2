"""The result of a call, and the buffers that it changed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from jazzlab.display.view import View, render

_BYTES_A_ROW = 16
_MOST_ROWS = 16
_MOST_WORDS = 256


@dataclass(frozen=True)
class BufferChange:
    name: str
    before: bytes
    after: bytes

    @property
    def summary(self) -> str:
        count = sum(old != new for old, new in zip(self.before, self.after, strict=True))
        return f"{count} of {len(self.after)} bytes changed"

    def changed_rows(self) -> list[int]:
        starts = range(0, len(self.after), _BYTES_A_ROW)
        return [
            at for at in starts if self.before[at : at + _BYTES_A_ROW] != self.after[at : at + _BYTES_A_ROW]
        ]

    def runs(self, start: int) -> list[tuple[bool, str]]:
        """One row in hexadecimal, cut into stretches that changed and stretches that did not."""
        offsets = range(start, min(start + _BYTES_A_ROW, len(self.after)))
        groups = groupby(offsets, lambda offset: self.before[offset] != self.after[offset])
        return [(changed, " ".join(f"{self.after[offset]:02x}" for offset in run)) for changed, run in groups]


def call_view(
    call: str, value: object, changes: Sequence[BufferChange], by: str, notes: Sequence[str]
) -> View:
    values = value if isinstance(value, tuple) else () if value is None else (value,)
    results = [described(each) for each in values]
    html = render(
        "call.html", call=call, results=results, changes=changes, by=by, notes=notes, most=_MOST_ROWS
    )
    lines = [f"{call}  [{by}]", *(f"= {result}" for result in results)]
    for change in changes:
        shown = change.after[: _MOST_ROWS * _BYTES_A_ROW]
        lines.append(
            f"{change.name} = {shown.hex()}{'' if shown == change.after else '...'} ({change.summary})"
        )
    if not results and not changes:
        lines.append("No result, and no buffer changed.")
    return View(html, "\n".join([*lines, *notes]))


def described(value: object) -> str:
    if isinstance(value, list):
        more = f", ... {len(value) - _MOST_WORDS} more" if len(value) > _MOST_WORDS else ""
        return f"[{', '.join(map(_word, value[:_MOST_WORDS]))}{more}]"
    if type(value) is int and abs(value) > 9:
        return f"{value} ({value:#x})" if value.bit_length() <= 64 else f"{value:#x}"
    return _word(value)


def _word(value: object) -> str:
    if value is None:
        return "undefined"
    return f"{value:#x}" if type(value) is int and value > 255 else str(value).lower()
