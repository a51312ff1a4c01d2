"""Source beside assembly. Each stretch of instructions stands next to its line, and shares its colour."""

from __future__ import annotations

import re
from colorsys import hls_to_rgb
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from jazzlab.display.view import View, render
from jazzlab.source import Source

if TYPE_CHECKING:
    from jazzlab.language.assembly import Assembly

_MOST_LINES = 3000
_GOLDEN_ANGLE = 137.5  # degrees of hue from one line to the next: neighbours never look alike
_LABEL = re.compile(r"[\w.$]+:")


@dataclass
class _Row:
    """Consecutive lines of assembly that came from one line of source, or from none."""

    origin: tuple[Source, int] | None
    lines: list[str] = field(default_factory=list)
    place: str = ""
    """The name of the source, where it is not that of the row before."""
    source: str = ""
    tint: str = ""


def assembly_view(assembly: Assembly, title: str) -> View:
    code = _code_lines(assembly)
    count = sum(not _LABEL.fullmatch(line) for line, _ in code)
    rows = _rows(code[:_MOST_LINES])
    left_out = max(0, len(code) - _MOST_LINES)
    html = render("assembly.html", title=title, assembly=assembly, rows=rows, count=count, left_out=left_out)
    lines = [f"{title}: {count} instructions  [{assembly.by}]"]
    for row in rows:
        comment = f"// {row.origin[1]}: {row.source.strip()}" if row.origin else ""
        lines += [f"{row.lines[0]:<44} {comment}".rstrip(), *row.lines[1:]]
    if left_out:
        lines.append(f"and {left_out} more lines")
    return View(html, "\n".join([*lines, *assembly.notes]))


def _code_lines(assembly: Assembly) -> list[tuple[str, tuple[Source, int] | None]]:
    """Instructions and the labels that lead to them. Directives, comments and data are left out."""
    code: list[tuple[str, tuple[Source, int] | None]] = []
    labels: list[str] = []
    for line, span in zip(assembly.text.splitlines(), assembly.origins, strict=False):
        text = line.strip()
        if _LABEL.fullmatch(text):
            labels.append(text)
        elif text and not text.startswith((".", "#", "/", "@")):
            mnemonic, *operands = text.split(None, 1)
            # jasminc names each entry point twice, the second time with the underscore that macOS wants.
            code += [(label, None) for label in labels if not (label[0] == "_" and label[1:] in labels)]
            code.append((f"  {mnemonic:<7} {''.join(operands)}".rstrip(), span and (span.source, span.line)))
            labels = []
    return code


def _tint(index: int) -> str:
    # As rgba, because JupyterLab drops hsla from untrusted output.
    channels = hls_to_rgb((200 + index * _GOLDEN_ANGLE) % 360 / 360, 0.55, 0.75)
    return f"rgba({', '.join(str(round(255 * channel)) for channel in channels)}, 0.17)"


def _rows(code: list[tuple[str, tuple[Source, int] | None]]) -> list[_Row]:
    rows: list[_Row] = []
    tints: dict[tuple[Source, int], str] = {}
    last_source = None
    for line, origin in code:
        if not rows or rows[-1].origin != origin:
            rows.append(_Row(origin))
            if origin:
                source, number = origin
                rows[-1].source = source.line_text(number).expandtabs(2)
                rows[-1].tint = tints.setdefault(origin, _tint(len(tints)))
                rows[-1].place = "" if source is last_source else source.name
                last_source = source
        rows[-1].lines.append(line)
    return rows
