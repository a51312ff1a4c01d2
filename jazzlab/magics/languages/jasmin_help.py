"""Completion and Shift-Tab help in Jasmin code."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from jazzlab import targets
from jazzlab.display import View
from jazzlab.display.help import definition_view, instruction_view
from jazzlab.lexers.words import JASMIN_BUILTINS, JASMIN_KEYWORDS, JASMIN_STORAGE, JASMIN_TYPES
from jazzlab.magics.assist import matching
from jazzlab.magics.languages import Cell, Completion, blanked
from jazzlab.source import Source, Span
from jazzlab.targets.target import InstructionTable
from jazzlab.workspace.folders import search_path

if TYPE_CHECKING:
    from jazzlab.magics.session import Session

_NAME = re.compile(r"#?[A-Za-z_]\w*(?:::\w+)*")


def complete(session: Session, cell: Cell, cursor: int) -> Completion:
    code = cell.code
    line = code[:cursor].rpartition("\n")[2]
    if path := re.search(r'\brequire\s+"([^"]*)$', line):
        return matching(_files(session, path[1]), path[1], cursor)
    prefix = re.split(r"[^\w:#]|(?<!:):(?!:)", line)[-1]
    if prefix.startswith("#"):
        return matching([f"#{name}" for name in _operators(prefix[1:], _instructions(cell))], prefix, cursor)
    defined = [name for definition in session.workspace.definitions for name in definition.names]
    nearby = [word[0] for word in _NAME.finditer(code) if word.end() != cursor and word[0][0] != "#"]
    return matching([*defined, *nearby, *JASMIN_KEYWORDS, *JASMIN_STORAGE, *JASMIN_TYPES], prefix, cursor)


def inspect(session: Session, cell: Cell, cursor: int) -> View | None:
    """Explains the name under the cursor, or else the call whose arguments it is among."""
    code = cell.code
    under = (word[0] for word in _NAME.finditer(code) if word.start() <= cursor <= word.end())
    views = (
        _written_here(code, name) or _explain(session, name, _instructions(cell))
        for name in (*under, *_enclosing_calls(code[:cursor]))
    )
    return next(filter(None, views), None)


def _instructions(cell: Cell) -> InstructionTable:
    return targets.lookup(cell.target).instructions


def _operators(prefix: str, table: InstructionTable) -> list[str]:
    """Families first: their sized forms would be thousands of entries."""
    families = [*table.families(), *JASMIN_BUILTINS]
    return [*families, *table.names()] if prefix in families or "_" in prefix else families


def _files(session: Session, typed: str) -> list[str]:
    parent = typed[: typed.rfind("/") + 1]
    folders = [folder / parent for folder in search_path(session.folder) if (folder / parent).is_dir()]
    return [
        parent + path.name + "/" * path.is_dir()
        for folder in folders
        for path in folder.iterdir()
        if not path.name.startswith((".", "__")) and (path.is_dir() or path.suffix in (".jazz", ".jinc"))
    ]


def _enclosing_calls(before: str) -> list[str]:
    open_calls: list[str] = []
    for bracket in re.finditer(rf"({_NAME.pattern})?\s*\(|\)", before.rpartition(";")[2]):
        if bracket[0] == ")":
            del open_calls[-1:]
        else:
            open_calls.append(bracket[1] or "")
    return open_calls[::-1]


def _written_here(code: str, name: str) -> View | None:
    """A function in the cell as it now stands, which may not have run, or may be an exercise's answer."""
    bare = re.sub(r"//[^\n]*|/\*.*?\*/", lambda comment: blanked(comment[0]), code, flags=re.DOTALL)
    header = re.search(rf"(?:#\[[^\]]*\]\s*)*(?:\b(?:export|inline)\s+)?\bfn\s+{re.escape(name)}\s*\(", bare)
    if header is None:
        return None
    depth, end = 0, len(code)
    for brace in re.compile(r"[{}]").finditer(bare, header.end()):
        depth += 1 if brace[0] == "{" else -1
        if depth <= 0:
            end = brace.end()
            break
    return definition_view(name, Span(Source("this cell", code), header.start(), end))


def _explain(session: Session, name: str, table: InstructionTable) -> View | None:
    if not name.startswith("#"):
        definition = session.workspace.find(name)
        return definition_view(name, definition.span) if definition else None
    if builtin := JASMIN_BUILTINS.get(name[1:].rstrip("_0123456789")):
        return View("", builtin)
    instruction = table.find(name[1:])
    family = table.families().get(instruction.family if instruction else name[1:], [])
    return instruction_view(instruction or family[0], family) if family else None
