"""Separates an answer cell, which is any cell with a line `%check NAME`, into its code and its commands."""

from __future__ import annotations

import re
from dataclasses import dataclass

CHECK_LINE = re.compile(r"^[ \t]*%check[ \t]+([\w-]+)[ \t]*\r?$", re.MULTILINE)
HEADER = re.compile(r"\s*%%(python|jasmin|easycrypt)\b(.*)")
# A remainder can begin a line too, but is then indented or followed by a space.
_COMMAND = re.compile(r"%[a-z]")


@dataclass(frozen=True)
class Answer:
    exercise: str
    text: str
    """The cell with its `%%` line and its commands left empty, so that line numbers are the editor's."""
    commands: tuple[str, ...]
    """All of them, in order, with `%check` among them."""


def read_answer(cell: str, language: str = "") -> Answer | None:
    """None if the cell is not an answer cell. `language` is that of a cell with no `%%` line."""
    check = CHECK_LINE.search(cell)
    if check is None:
        return None
    if header := HEADER.match(cell):
        cell = "\n" * header[0].count("\n") + cell[header.end() :]
        language = header[1]
    code: list[str] = []
    commands: list[str] = []
    continued = False
    for line in cell.replace("\r\n", "\n").split("\n"):
        is_timed_code = language == "python" and line.startswith("%time ")
        if CHECK_LINE.match(line) or (not continued and _COMMAND.match(line) and not is_timed_code):
            commands.append(line.strip())
        elif continued:
            commands[-1] += f"\n{line}"
        else:
            code.append(line)
            continue
        code.append("")
        continued = _is_unfinished(commands[-1])
    return Answer(check[1], "\n".join(code), tuple(commands))


def code_of(cell: str, language: str = "") -> str:
    """Any cell without its `%%` line and its commands. Line numbers stay as they are."""
    answer = read_answer(f"{cell}\n%check _", language)
    return answer.text.rstrip() if answer else ""


def _is_unfinished(command: str) -> bool:
    bare = re.sub(r"""'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|#.*""", "", command)
    return command.endswith("\\") or sum(map(bare.count, "([{")) > sum(map(bare.count, ")]}"))
