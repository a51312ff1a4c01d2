"""The notebook commands. `%name` is the module `name` here, imported on first use.

A module has `run(session, line)` and, if it has options, a `USAGE`. Its docstring begins the help: a summary
line, then how to write it. It may import what `magics` may.

    run(session, "%asm f --engine embedded")
"""

from __future__ import annotations

import pkgutil
import re
from difflib import get_close_matches
from importlib import import_module
from types import ModuleType
from typing import Any, Protocol

from jazzlab.magics.arguments import CommandError
from jazzlab.magics.usage import LANGUAGES, Usage


class _Session(Protocol):
    """All that dispatch needs of the session, which it passes on to the command."""

    @property
    def shell(self) -> Any: ...


def names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_")]


def load(name: str) -> ModuleType:
    return import_module(f"{__name__}.{name}")


def help_text(name: str) -> str:
    options = [f"{option.spelling}\n    {option.description}" for option in usage(name).options]
    return "\n".join([load(name).__doc__ or "", *options]).strip()


def usage(name: str) -> Usage:
    return getattr(load(name), "USAGE", Usage())


def split(text: str) -> tuple[str, str]:
    """The name of a command, without its `%`, and the rest of its text."""
    text = text.strip().removeprefix("%")
    name = re.split(r"\W", text)[0]
    return name, text.removeprefix(name).strip()


def run(session: _Session, text: str) -> None:
    text = text.strip()
    if text.startswith("%%"):
        raise misplaced(text.split()[0])
    name, line = split(text)
    if name in names() and line == "?":
        print(help_text(name))
    elif name in names():
        load(name).run(session, line)
    elif session.shell.find_line_magic(name):
        _run_line_magic(session, name, line)
    else:
        hint = f"The commands are %{', %'.join(names())}."
        raise CommandError(f"there is no command %{name}", hint=hint)


def misplaced(header: str) -> CommandError:
    """The error for a `%%name` that is unknown, or not at the top of its cell."""
    known = [f"%%{name}" for name in ("python", *LANGUAGES)]
    if header in known:
        return CommandError(f"{header} must be the first line of its cell")
    close = get_close_matches(header, known, n=1)
    hint = f"Did you mean {close[0]}?" if close else f"A cell's first line may be {', '.join(known)}."
    return CommandError(f"{header} means nothing here", hint=hint)


def _run_line_magic(session: _Session, name: str, line: str) -> None:
    try:
        result = session.shell.run_line_magic(name, line)
    except Exception as error:
        raise CommandError(f"%{name} failed: {type(error).__name__}: {error}") from error
    if result is not None:
        session.shell.display_pub.publish(*session.shell.display_formatter.format(result))
