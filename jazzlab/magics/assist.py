"""Tab and Shift-Tab. Commands are handled here, and the rest goes to the cell's language."""

from __future__ import annotations

import re

from jazzlab.display import View
from jazzlab.errors import JazzLabError
from jazzlab.magics import commands, languages
from jazzlab.magics.languages import Completion
from jazzlab.magics.session import Session

_COMMAND = re.compile(r"\s*%(\w+)")


def as_python(code: str) -> str:
    return re.sub(r"\A\s*%%python\b", lambda header: languages.blanked(header[0]), code)


def complete(session: Session, code: str, cursor: int, default: str) -> Completion | None:
    """None leaves it to Python."""
    if header := re.fullmatch(r"\s*(%%\w*)", code[:cursor]):
        return matching([f"%%{name}" for name in (*languages.NAMES, "python")], header[1], cursor)
    cell = languages.read_cell(code, default)
    line = code[:cursor].rpartition("\n")[2]
    if cell.language != "python" and (start := re.fullmatch(r"\s*(%\w*)", line)):
        return matching([f"%{name}" for name in commands.names()], start[1], cursor)
    if command := _command_in(line):
        return _complete_argument(session, command, line, cursor)
    if cell.language == "python":
        return None
    try:
        return languages.load(cell.language).complete(session, cell, cursor)
    except JazzLabError:
        return Completion((), cursor, cursor)


def inspect(session: Session, code: str, cursor: int, default: str) -> View | None:
    cell = languages.read_cell(code, default)
    line_start = code.rfind("\n", 0, cursor) + 1
    command = _command_in(code[line_start:])
    in_name = re.fullmatch(r"\s*%?\w*", code[line_start:cursor])
    try:
        language = languages.load("jasmin" if command else cell.language)
        view = None if command and in_name else language.inspect(session, cell, cursor)
    except JazzLabError as error:
        return View("", str(error))
    return View("", commands.help_text(command)) if command and view is None else view


def matching(candidates: list[str], prefix: str, cursor: int) -> Completion:
    matches = sorted({candidate for candidate in candidates if candidate.startswith(prefix)})
    return Completion(tuple(matches), cursor - len(prefix), cursor)


def _command_in(line: str) -> str | None:
    command = _COMMAND.match(line)
    return command[1] if command and command[1] in commands.names() else None


def _complete_argument(session: Session, command: str, line: str, cursor: int) -> Completion:
    usage = commands.usage(command)
    if typed := re.search(r"\s(--[\w-]*)$", line):
        return matching([f"--{option.name}" for option in usage.options], typed[1], cursor)
    given = re.search(r"--([\w-]+)[ =]([\w-]*)$", line)
    if given and (option := usage.option(given[1])) and option.choices:
        return matching(list(option.choices), given[2], cursor)
    prefix = re.split(r"[^\w:]", line)[-1]
    if line.count("(") > line.count(")"):
        hidden = session.shell.user_ns_hidden
        return matching([name for name in session.namespace if name not in hidden], prefix, cursor)
    return matching([*session.workspace.functions, *usage.clauses], prefix, cursor)
