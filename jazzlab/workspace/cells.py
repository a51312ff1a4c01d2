"""Finds the commands in a Jasmin cell, without parsing the code around them."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass

from jazzlab.source import comment_end

_PIECE = re.compile(
    r"""(?P<skip>\s+|//[^\n]*) | (?P<comment>/\*) | "(?:\\[\s\S]|[^"\\])*+" | \w+ | .""", re.VERBOSE
)
_COMMAND = re.compile(r"%%?[A-Za-z_]")


@dataclass(frozen=True)
class Layout:
    commands: tuple[tuple[int, int], ...]
    """Where each command starts and ends."""
    has_code: bool
    finished: bool
    """False inside a definition or a comment."""


def scan(text: str, command_end: Callable[[str, int], int]) -> Layout:
    """A `%` starts a command only first on its line and between definitions. Elsewhere it is a remainder."""
    commands: list[tuple[int, int]] = []
    position = depth = 0
    between, has_code, first_word = True, False, ""
    while piece := _PIECE.match(text, position):
        start, position = piece.span()
        if piece.lastgroup == "comment":
            if (end := comment_end(text, start)) is None:
                return Layout(tuple(commands), True, False)
            position = end
        elif piece.lastgroup == "skip":
            continue
        elif (
            between
            and _COMMAND.match(text, start)
            and not text[text.rfind("\n", 0, start) + 1 : start].strip()
        ):
            position = command_end(text, start)
            commands.append((start, position))
        else:
            token, has_code = piece[0], True
            first_word = token if between else first_word
            depth += (token in "{([") - (token in "})]")
            ends_require = first_word in ("require", "from") and token.startswith('"')
            ends_require |= between and token.startswith('"')
            between = depth <= 0 and (token in ";}" or ends_require)
    return Layout(tuple(commands), has_code, between)
