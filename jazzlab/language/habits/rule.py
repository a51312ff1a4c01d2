"""One habit: how to recognise it, and what to write in its place."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

Match = re.Match[str]
Rewrite = str | Callable[[Match], str] | None

PARENTHESES = r"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"
"""A pattern for balanced parentheses, up to three deep."""


class Rule(NamedTuple):
    pattern: re.Pattern[str]
    cause: str
    """The error's message. It may use the pattern's groups."""
    rewrite: Rewrite
    """As for `re.sub`. None where Jasmin has no equivalent, and the note is the whole hint."""
    note: str


def rule(pattern: str, cause: str, rewrite: Rewrite, note: str = "") -> Rule:
    return Rule(re.compile(pattern, re.DOTALL), cause, rewrite, note)
