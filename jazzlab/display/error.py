"""Errors as a notebook shows them: text for the traceback, and a fold with an official tool's own words."""

from __future__ import annotations

import re

from jazzlab.display.view import View, render
from jazzlab.errors import JasminError, JazzLabError

# No red: JupyterLab shows errors on a red ground, on which its dark theme makes red text unreadable.
_BOLD, _PLAIN = "\x1b[1m", "\x1b[0m"
_CARETS = re.compile(r"^( +\| \s*)(\^+)$")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")


def error_lines(error: JazzLabError) -> list[str]:
    """What stands in place of a traceback."""
    first, *rest = _CONTROL.sub("\ufffd", str(error)).split("\n")
    by = f" ({error.by})" if isinstance(error, JasminError) else ""
    return [f"{_BOLD}{type(error).__name__}{_PLAIN}{by}: {first}", *map(_emphasised, rest)]


def _emphasised(line: str) -> str:
    if line.startswith("Hint:"):
        return f"{_BOLD}Hint:{_PLAIN}{line.removeprefix('Hint:')}"
    return _CARETS.sub(rf"\1{_BOLD}\2{_PLAIN}", line)


def details_view(error: JazzLabError) -> View | None:
    if not isinstance(error, JasminError) or not error.details:
        return None
    summary = "The tool's own text"
    return View(render("details.html", summary=summary, text=error.details), f"{summary}:\n{error.details}")
