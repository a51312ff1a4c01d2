"""A Jasmin cell: its definitions join the workspace, all or none, and then its commands run."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from jazzlab import targets
from jazzlab.display.assembly import assembly_view
from jazzlab.display.outcome import outcome_view, uncompilable_view
from jazzlab.errors import JasminError, Unavailable
from jazzlab.language import load
from jazzlab.magics import commands, slips
from jazzlab.magics.arguments import CommandError, command_end, unquoted
from jazzlab.magics.languages import blanked
from jazzlab.magics.languages.jasmin_help import complete, inspect
from jazzlab.magics.usage import Option, Usage
from jazzlab.program import Program
from jazzlab.source import Source
from jazzlab.workspace.cells import scan
from jazzlab.workspace.folders import search_path

if TYPE_CHECKING:
    from jazzlab.magics.session import Session

__all__ = ["complete", "inspect", "is_complete", "run"]


USAGE = Usage(
    (
        Option(
            "target",
            "The processor that the definitions are for",
            choices=targets.NAMES,
            default=targets.DEFAULT,
        ),
        Option(
            "arch",
            "Defines nothing, and shows the assembly for another processor",
            choices=targets.NAMES,
            default=targets.DEFAULT,
        ),
    )
)


def run(session: Session, cell: Source, options: str) -> None:
    arguments = USAGE.parse(options)
    arch = arguments.options["arch"]
    include = _include_folders(session, arguments.words)
    layout = scan(cell.text, command_end)
    code = cell.text
    for start, end in layout.commands:
        if code.startswith("%%", start):
            raise commands.misplaced(code[start:end].split()[0])
        code = code[:start] + blanked(code[start:end]) + code[end:]
    if layout.has_code and arch == targets.DEFAULT:
        with slips.in_code(code):
            _define(session, Source(cell.name, code), include, arguments.options["target"])
    elif layout.has_code:
        definitions = load(Source(cell.name, code), include, search_path(session.folder))
        program = Program.from_definitions(definitions, arch)
        _refuse_commands_on(program, [cell.text[start:end] for start, end in layout.commands])
        session.show(assembly_view(program.compile(), f"This cell for {arch}"))
    for start, end in layout.commands:
        session.run_command(cell.text[start:end])


def is_complete(code: str) -> bool:
    return scan(code, command_end).finished


def _refuse_commands_on(program: Program, lines: list[str]) -> None:
    """Such a command would answer for an earlier function of the same name, and for that one's target."""
    words = {word for line in lines for word in re.findall(r"(?<![%\w-])\w+(?:::\w+)*", line)}
    if name := next((name for name in program.functions if name in words), None):
        raise CommandError(
            f"a cell with --arch defines nothing, so its commands cannot use this `{name}`",
            hint=f"Start the cell with %%jasmin --target {program.arch}.",
        )


def _define(session: Session, code: Source, include: dict[str, Path], arch: str) -> None:
    try:
        outcome = session.workspace.define(code, search_path(session.folder), include, arch)
    except JasminError as error:
        if language := _other_language(code.text):
            other = f"Cells here are Jasmin. Start this one with the line %%{language} if it is not."
            error.hint = f"{other} If it is: {error.hint}" if error.hint.startswith("Write") else other
        raise
    session.show(outcome_view(outcome))
    for name, refusal in _compile_errors(session, outcome.defined):
        session.show(uncompilable_view(name, refusal))


def _other_language(code: str) -> str | None:
    """A guess, for the commonest first mistake."""
    if re.search(r"(?m)^\s*(require import |lemma |proof\.|qed\.|op )", code):
        return "easycrypt"
    if re.search(r"(?m)^(![a-z]|import |from \S+ import |def |print\(|\w+ = .*[^;,\s]$)", code):
        return "python"
    return None


def _include_folders(session: Session, words: tuple[str, ...]) -> dict[str, Path]:
    """`%%jasmin Lib=folder` says where `from Lib require` looks."""
    include = {}
    for word in words:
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
        if session.workspace.is_exported(name):
            try:
                session.program(name).compile(name)
            except JasminError as error:
                yield name, error
            except Unavailable:
                return
