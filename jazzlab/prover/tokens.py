"""EasyCrypt's tokens.

A full stop ends a sentence only where EasyCrypt's lexer says so, so these patterns must agree with it:
whatever it is sent that is not exactly one sentence either hangs it or makes it answer twice.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from jazzlab.source import comment_end

_SYMBOL = r"[=<>+\-*/\\%&^|:#$]"
_LETTER = r"[A-Za-z0-9_']"
_LOWER_NAME = rf"(?:[a-z]{_LETTER}*|_{_LETTER}+)"
_INFIX = rf"(?:{_SYMBOL}+|`{_SYMBOL}+`|\\{_LETTER}+)"
_BLANK = r"[ \t\r]"

_PATTERNS = {
    "space": r"[ \t\r\n]+",
    "name": rf"[A-Za-z]{_LETTER}*|_{_LETTER}+|'{_LOWER_NAME}|&(?:{_LOWER_NAME}|[0-9]+)|\\{_LETTER}+",
    "number": r"0x[0-9a-fA-F]+|[0-9]+(?:\.[0-9]+)?|'[0-9]+",
    "short_comment": rf"\(\*{_INFIX}\*\)",
    # An operator in brackets: `(*)` is multiplication, and opens no comment.
    "operator_name": rf"\({_BLANK}*(?:{_INFIX}|'[0-9]+|%{_LOWER_NAME}){_BLANK}*\)",
    "comment": r"\(\*",
    "string": r'"(?:[^"\\]|\\[\s\S])*+"',
    "open_string": r'"[\s\S]*',
    "stop": r"\.(?=[ \t\r\n]|\Z)",
    "symbol": (
        rf"\.[.\[`]?|\{{0,1\}}|\{{\||\|\}}|`{_SYMBOL}+`|`[|{{]|<@|:~|//?~=|{_SYMBOL}+|[_(){{}}\[\],;?~!@]"
    ),
    "illegal": r"[\s\S]",
}
_TOKEN = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _PATTERNS.items()))


class Token(NamedTuple):
    kind: str
    start: int
    end: int


def scan(text: str) -> Iterator[Token]:
    """The tokens and comments of a text. What is left open runs to the end, as an `open_` kind."""
    position = 0
    while match := _TOKEN.match(text, position):
        kind, end = str(match.lastgroup), match.end()
        if kind == "comment":
            closed = comment_end(text, position, "(*", "*)")
            kind, end = (kind, closed) if closed else ("open_comment", len(text))
        if kind != "space":
            yield Token("comment" if kind == "short_comment" else kind, position, end)
        position = end
