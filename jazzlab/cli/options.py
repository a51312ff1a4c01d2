"""Options that several commands share."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Annotated

import typer

Include = Annotated[
    list[str] | None,
    typer.Option("--include", "-I", metavar="NAME=FOLDER", help="Where `from NAME require` looks."),
]


def include_folders(options: list[str] | None) -> dict[str, Path]:
    folders = {}
    for option in options or ():
        match = re.fullmatch(r"(\w+)[=:](.+)", option)
        if match is None:
            raise typer.BadParameter(f"expected NAME=FOLDER, not {option!r}", param_hint="--include")
        folders[match[1]] = Path(match[2])
    return folders
