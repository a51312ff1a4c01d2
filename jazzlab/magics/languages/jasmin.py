"""A Jasmin cell: its definitions join the workspace, all or none, and then its commands run."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from jazzlab.display.outcome import outcome_view, uncompilable_view
from jazzlab.errors import JasminError, Unavailable
from jazzlab.magics.arguments import Arguments, CommandError, command_end, unquoted
from jazzlab.magics.languages import blanked
from jazzlab.magics.languages.jasmin_help import complete, inspect
from jazzlab.source import Source
from jazzlab.workspace.cells import scan
from jazzlab.workspace.folders import search_path

if TYPE_CHECKING:
    from jazzlab.magics.session import Session

__all__ = ["complete", "inspect", "is_complete", "run"]


def run(session: Session, cell: Source, options: str) -> None:
    include = _include_folders(session, options)
    layout = scan(cell.text, command_end)
    code = cell.text
    for start, end in layout.commands:
        code = code[:start] + blanked(code[start:end]) + code[end:]
    if layout.has_code:
        outcome = session.workspace.define(Source(cell.name, code), search_path(session.folder), include)
        session.show(outcome_view(outcome))
        for name, error in _compile_errors(session, outcome.defined):
            session.show(uncompilable_view(name, error))
    for start, end in layout.commands:
        session.run_command(cell.text[start:end])


def is_complete(code: str) -> bool:
    return scan(code, command_end).finished


def _include_folders(session: Session, options: str) -> dict[str, Path]:
    """`%%jasmin Lib=folder` says where `from Lib require` looks."""
    include = {}
    for word in Arguments.parse(options).words:
        name, equals, folder = word.partition("=")
        if not equals:
            hint = (
                "Code starts on the next line. `%%jasmin Lib=folder` names a folder for `from Lib require`."
            )
            raise CommandError(f"%%jasmin does not understand `{word}`", hint=hint)
        include[name] = session.folder / Path(unquoted(folder)).expanduser()
    return include


def _compile_errors(session: Session, names: tuple[str, ...]) -> Iterator[tuple[str, JasminError]]:
    """An export function is meant to become machine code, so say at once if it cannot."""
    for name in names:
        definition = session.workspace.find(name)
        if definition and re.search(rf"\bexport\s+fn\s+{name.rpartition('::')[2]}\b", definition.span.text):
            try:
                session.program(name).compile(name)
            except JasminError as error:
                yield name, error
            except Unavailable:
                return
