"""`jazzlab upgrade`."""

from __future__ import annotations

import difflib
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from jazzlab import host
from jazzlab.errors import JazzLabError
from jazzlab.source import Source

_SUFFIXES = (".jazz", ".jinc", ".jahh")


def main(
    paths: Annotated[list[Path], typer.Argument(exists=True, help="Jasmin files, or folders of them.")],
    write: Annotated[bool, typer.Option("--write", help="Change the files.")] = False,
) -> None:
    """Show the changes that bring code in Jasmin's older syntax up to date."""
    files, changed, failed = list(dict.fromkeys(_files(paths))), 0, 0
    if not files:
        raise JazzLabError(f"there is no {' or '.join(_SUFFIXES)} file there")
    for file in files:
        try:
            changed += _upgrade(file, write)
        except (JazzLabError, OSError) as error:
            failed += 1
            print(f"{file} is left as it was: {error}", file=sys.stderr)
    outcome = "changed" if write else "would change" + "; add --write to do so" * bool(changed)
    print(f"{changed} of {len(files)} files {outcome}", file=sys.stderr)
    raise typer.Exit(1 if failed else 0)


def _files(paths: list[Path]) -> Iterator[Path]:
    for path in paths:
        inside = (file for file in path.rglob("*") if file.suffix in _SUFFIXES and file.is_file())
        yield from sorted(inside) if path.is_dir() else [path]


def _upgrade(file: Path, write: bool) -> bool:
    """Whether it changes. A file that would still not parse raises the parser's error."""
    from jazzlab.language.upgrade import upgraded

    # Every byte of a comment, and every line end, is written back as it was.
    old = file.read_bytes().decode(errors="surrogateescape")
    new = upgraded(Source(file.name, old, file))
    for line in difflib.unified_diff(_lines(old), _lines(new), str(file), str(file)):
        ending = "" if line.endswith("\n") else "\n\\ No newline at end of file\n"
        sys.stdout.buffer.write((line + ending).encode(errors="surrogateescape"))
    if write and new != old:
        host.write_file(file, new.encode(errors="surrogateescape"))
    return new != old


def _lines(text: str) -> list[str]:
    """As `patch` sees them."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)
