"""The text of %equiv, %prove and %safety: function names, then clauses that each start with a keyword."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from jazzlab.magics.arguments import Arguments, CommandError, split_words
from jazzlab.magics.session import Session

_KEYWORDS = ("given", "requires", "adapter", "ensures")


def read_clauses(
    session: Session, line: str, arguments: Arguments, usage: str, functions: int, allowed: Sequence[str]
) -> tuple[list[str], dict[str, Any]]:
    """The names, and the keyword arguments of the check."""
    names: list[str] = []
    clauses: dict[str, list[str]] = {}
    current = names
    for word in arguments.words:
        keyword, bracket, rest = word.partition("(")
        if keyword not in _KEYWORDS:
            current.append(word)
        elif keyword in clauses or keyword not in allowed:
            problem = "is written twice" if keyword in clauses else "has no meaning here"
            raise CommandError(f"`{keyword}` {problem}", hint=f"Write it as in {usage}")
        else:
            current = clauses[keyword] = [bracket + rest] if bracket else []
    if len(names) != functions:
        wanted = "the name of one function" if functions == 1 else f"the names of {functions} functions"
        raise CommandError(
            f"expected {wanted}, not `{' '.join(names)}`" if names else f"expected {wanted}",
            hint=f"Write it as in {usage}",
        )
    if clauses and any(word.startswith("\0") for word in split_words(line.replace("//", "\0"))):
        hint = "For a division, put brackets round it: (x // 4). For a comment, use #."
        raise CommandError("`//` here could be a division or a comment", hint=hint)
    if empty := [keyword for keyword, words in clauses.items() if not words]:
        hint = "To continue on the next line, end this one with \\, or open a bracket."
        raise CommandError(f"nothing follows `{empty[0]}`", hint=hint)
    options: dict[str, Any] = {keyword: " ".join(words) for keyword, words in clauses.items()}
    if "timeout" in arguments.options:
        options["timeout"] = session.evaluate(arguments.options["timeout"])
    return names, options | {"where": session.namespace}
