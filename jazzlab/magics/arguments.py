"""The text of a command: where it ends, and its words and options."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from jazzlab.errors import JazzLabError

_PIECE = re.compile(
    r"""(?P<string>'''[\s\S]*?'''|\"\"\"[\s\S]*?\"\"\"|'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*")
      | (?P<comment>\#[^\n]*)
      | (?P<open>[(\[{]) | (?P<close>[)\]}])
      | (?P<newline>\n) | (?P<space>\\\n|[^\S\n])
      | (?P<other>.)""",
    re.VERBOSE,
)


class CommandError(JazzLabError):
    """A command was not written as it should be."""


def _pieces(text: str, start: int) -> Iterator[tuple[re.Match[str], bool]]:
    """Each piece of Python text, and whether it is inside brackets."""
    depth = 0
    for piece in _PIECE.finditer(text, start):
        depth += {"open": 1, "close": -1}.get(piece.lastgroup or "", 0)
        yield piece, depth > 0


def command_end(text: str, start: int) -> int:
    """Where the command at `start` ends: at the first line end outside brackets and after no backslash."""
    ends = (piece.start() for piece, inside in _pieces(text, start) if piece[0] == "\n" and not inside)
    return next(ends, len(text))


def split_words(line: str) -> list[str]:
    """Splits at white space outside brackets and quotes. A comment, `#` or `//`, is dropped."""
    words = [""]
    for piece, inside in _pieces(line, 0):
        if not inside and not words[-1] and line.startswith("//", piece.start()):
            break
        if piece.lastgroup in ("space", "newline") and not inside:
            words.append("")
        elif piece.lastgroup != "comment":
            words[-1] += piece[0]
    return [word for word in words if word]


def unclosed(text: str) -> str:
    """The closing brackets that the text lacks."""
    missing = ""
    for piece, _ in _pieces(text, 0):
        if piece.lastgroup == "open":
            missing = ")]}"["([{".index(piece[0])] + missing
        elif piece.lastgroup == "close":
            missing = missing[1:]
    return missing


def unquoted(word: str) -> str:
    return word[1:-1] if len(word) > 1 and word[0] == word[-1] and word[0] in "'\"" else word


@dataclass(frozen=True)
class Arguments:
    """A command's line, taken apart but not evaluated."""

    words: tuple[str, ...]
    options: Mapping[str, str]
    flags: frozenset[str]

    @classmethod
    def parse(cls, line: str, options: Collection[str] = (), flags: Collection[str] = ()) -> Arguments:
        """Understands `--option VALUE`, `--option=VALUE` and `--flag`, before or after the other words."""
        words, values, present = [], {}, set()
        remaining = iter(split_words(line))
        for word in remaining:
            name, equals, value = word.removeprefix("--").partition("=")
            if not word.startswith("--"):
                words.append(word)
            elif name in flags and not equals:
                present.add(name)
            elif name in options:
                values[name] = value if equals else next(remaining, "")
                if not values[name] or values[name].startswith("--"):
                    raise CommandError(f"--{name} needs a value")
            else:
                known = ", ".join(f"--{known}" for known in (*options, *flags)) or "none"
                raise CommandError(f"there is no option {word}", hint=f"This command's options: {known}.")
        return cls(tuple(words), values, frozenset(present))

    @property
    def text(self) -> str:
        """All that is not an option."""
        return " ".join(self.words)

    def choice(self, option: str, choices: Sequence[str]) -> str | None:
        """The value of an option that takes one of a few words, or None if it was not given."""
        if option not in self.options:
            return None
        value = unquoted(self.options[option])
        if value not in choices:
            raise CommandError(f"--{option} cannot be {value}", hint=f"Choose from: {', '.join(choices)}.")
        return value
