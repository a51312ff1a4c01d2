"""Reads the text of a cell as it stands in the editor, without running it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

from jazzlab.course.answers import read_answer
from jazzlab.magics.arguments import command_end
from jazzlab.magics.languages import blanked, read_cell
from jazzlab.prover.errors import EasyCryptError
from jazzlab.prover.sentences import Sentence, between_sentences, split
from jazzlab.prover.tokens import scan as scan_easycrypt
from jazzlab.source import Source
from jazzlab.workspace.cells import scan as scan_jasmin

FILE = "file"
"""In place of a language: the text is a whole `.ec` file, which has no commands and no `%%` line."""

Kind = Literal["script", "aside", "answer", "file", "jasmin", "other"]
_COMMAND = re.compile(r"^[ \t]*(%%?[A-Za-z_])", re.MULTILINE)
_EXTRACT = re.compile(r"^[ \t]*(%extract\b.*\S)", re.MULTILINE)


@dataclass(frozen=True)
class Reading:
    """A script is EasyCrypt that later cells build on. An aside or an answer is checked and then undone."""

    kind: Kind
    frame: tuple[str, ...]
    """All that matters apart from `sentences`: options and commands, or the text in another language."""
    sentences: tuple[Sentence, ...] = ()
    rest: str = ""
    """The text that follows the last whole sentence, if it is more than comments."""
    jasmin: str = ""
    """The definitions in a Jasmin cell."""

    @property
    def changes_state(self) -> bool:
        return bool(self.rest) or not all(sentence.is_query for sentence in self.sentences)

    def shared_sentences(self, other: Reading) -> int:
        """How many sentences the two start with in common, apart from comments and spacing."""
        if (self.kind, self.frame) != (other.kind, other.frame):
            return 0
        same = [a.words == b.words for a, b in zip(self.sentences, other.sentences, strict=False)]
        return [*same, False].index(False)

    def means_the_same(self, other: Reading) -> bool:
        alike = (self.kind, self.frame, self.rest) == (other.kind, other.frame, other.rest)
        return alike and len(self.sentences) == len(other.sentences) == self.shared_sentences(other)


def texts_of(cells: Any) -> dict[str, str]:
    """A front end's list of cells, as text by id from top to bottom."""
    return {str(cell["id"]): str(cell["text"]) for cell in cells}


def extractions(text: str) -> set[str]:
    return set(_EXTRACT.findall(text))


@lru_cache(maxsize=512)
def read(text: str, language: str) -> Reading:
    """`language` is that of a cell that names none. Offsets are those of the editor."""
    text = Source.of(text.replace("\ufeff", " ", 1) if text.startswith("\ufeff") else text).text
    if language == FILE:
        return _easycrypt("file", (), text)
    cell, answer = read_cell(text, language), read_answer(text)
    if cell.language == "easycrypt" and answer:
        lines = zip(answer.text.split("\n"), text.split("\n"), strict=False)
        return _easycrypt("answer", (answer.exercise,), "\n".join(a.ljust(len(b)) for a, b in lines))
    if cell.language == "easycrypt":
        code, commands = take_commands(cell.code)
        kind: Kind = "aside" if is_undone_afterwards(cell.options) else "script"
        return _easycrypt(kind, (cell.options, *commands.values()), code)
    if cell.language != "jasmin" or answer:
        return Reading("other", (text.strip(),))
    code, layout = cell.code, scan_jasmin(cell.code, command_end)
    for start, end in layout.commands:
        code = code[:start] + blanked(code[start:end]) + code[end:]
    return Reading("jasmin", (text.strip(),), jasmin=code if layout.has_code else "")


def is_undone_afterwards(options: str) -> bool:
    return not {"--fails", "--aside"}.isdisjoint(options.split())


def take_commands(text: str) -> tuple[str, dict[int, str]]:
    """A `%` starts a command only first on its line and between sentences. Elsewhere it is an operator."""
    commands: dict[int, str] = {}
    settled = position = 0
    while match := _COMMAND.search(text, position):
        start, position = match.span(1)
        if between_sentences(text[settled:start]):
            settled = position = command_end(text, start)
            commands[start] = text[start:position]
            text = text[:start] + blanked(commands[start]) + text[position:]
    return text, commands


def _easycrypt(kind: Kind, frame: tuple[str, ...], code: str) -> Reading:
    try:
        return Reading(kind, frame, split(Source("", code)))
    except EasyCryptError as error:
        broken = error.span.start if error.span else 0
    end = max(
        (each.end for each in scan_easycrypt(code) if each.kind == "stop" and each.end <= broken), default=0
    )
    return Reading(kind, frame, split(Source("", code[:end])), code[end:].strip())
