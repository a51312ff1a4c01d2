"""The figure of what EasyCrypt proves about the examples: `python -m jazzlab.display.theorems FILE.svg`."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from jazzlab import host, resources
from jazzlab.display.view import render
from jazzlab.prover.theorems import Claim, Export, proved_exports
from jazzlab.settings import find_tool

_HEADINGS: dict[Claim, str] = {
    "correct": "Correct, and ends",
    "constant time": "Constant time",
    "secure": "Secure",
}
_TOP, _LINE, _PADDING, _GAP = 44, 16, 10, 12


@dataclass(frozen=True)
class _Row:
    export: str
    top: int
    height: int
    cells: list[list[str]]


def figure(exports: Sequence[Export]) -> str:
    """An SVG table with a row for each export. Folders with no theorem share one line at the foot."""
    rows, unproved, top = [], [], _TOP
    for folder, group in groupby(exports, lambda export: export.folder):
        members = list(group)
        if not any(export.theorems for export in members):
            unproved.append(folder)
            continue
        for export in members:
            cells = [[each.name for each in export.theorems if each.claim == claim] for claim in _HEADINGS]
            rows.append(_Row(export.name, top, _LINE * max(1, *map(len, cells)) + _PADDING, cells))
            top += rows[-1].height
        top += _GAP
    drawn = render(
        "theorems.svg", headings=_HEADINGS.values(), rows=rows, unproved=unproved, foot=top, line=_LINE
    )
    return drawn + "\n"


if __name__ == "__main__":
    if not (find_tool("easycrypt") and find_tool("jasmin2ec")):
        sys.exit("The figure shows the theorems that check, so it needs easycrypt and jasmin2ec.")
    host.write_file(Path(sys.argv[1]), figure(proved_exports(resources.EXAMPLES)))
