"""Reads a folder of submissions: who the students are, and the text of their answers."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from jazzlab import host
from jazzlab.course.assignments.answer_cells import Cell, Found, find_answers
from jazzlab.course.assignments.questions import Sheet
from jazzlab.course.assignments.sheets import role_of
from jazzlab.errors import JazzLabError

LARGEST_NOTEBOOK = 50 << 20
# A browser may add a suffix to a download.
_NOTEBOOK = re.compile(r"\.ipynb(\.txt|\.json)?$", re.IGNORECASE)
_ARCHIVES = (".zip", ".tar", ".gz", ".tgz", ".bz2", ".xz", ".7z", ".rar")
_SOURCES = (".py", ".jazz", ".jinc", ".ec", ".txt")
_DOCUMENTS = (".pdf", ".html", ".doc", ".docx", ".odt")
_COPY = re.compile(r"( ?\(\d+\)|-Copy\d+| (- )?copy)$", re.IGNORECASE)


@dataclass(frozen=True)
class Submission:
    student: str
    found: Mapping[str, Found]
    """By the `grade_id` of the answer cell."""
    notes: tuple[str, ...]
    doubt: str = ""
    """Why a right answer may have been missed. A mark of 0 then becomes "not graded"."""

    @property
    def answers(self) -> dict[str, str]:
        """The likeliest text of each answer."""
        return {name: found.attempts[-1].readings[0] for name, found in self.found.items()}


def read_submissions(folder: Path, sheets: Sequence[Sheet], ignored: Path | None = None) -> list[Submission]:
    """A student is a notebook `NAME.ipynb`, or a folder `NAME` with notebooks anywhere in it."""
    entries = defaultdict(list)
    for entry in _entries(folder):
        if _is_work(entry) and (ignored is None or entry.resolve() != ignored.resolve()):
            entries[_printable(_NOTEBOOK.sub("", entry.name))].append(entry)
    if not entries:
        raise JazzLabError(f"there is no submission in {folder}")
    return [_read_submission(student, entries, sheets) for student in entries]


def other_files(folder: Path) -> list[str]:
    """The names of what is in the submissions' folder and is no student, such as a README."""
    return [_printable(entry.name) for entry in _entries(folder) if not _is_work(entry)]


def _entries(folder: Path) -> list[Path]:
    return sorted(entry for entry in folder.glob("[!.]*") if entry.name != "__MACOSX")


def _is_work(entry: Path) -> bool:
    return entry.is_dir() or bool(_NOTEBOOK.search(entry.name)) or entry.suffix.lower() in _ARCHIVES


def _read_submission(student: str, entries: Mapping[str, list[Path]], sheets: Sequence[Sheet]) -> Submission:
    files = {
        file: _printable(file.relative_to(entry.parent).as_posix())
        for entry in entries[student]
        for file in _files(entry)
    }
    elsewhere = _of_other_assignments([*files], entries[student], sheets)
    notebooks, spare, unread = list[list[Cell]](), list[list[Cell]](), []
    for file, name in files.items():
        try:
            if _is_work(file):
                (spare if file in elsewhere else notebooks).append(_read_cells(file, name))
            elif file.suffix.lower() in _SOURCES and _is_small_file(file):
                spare.append([Cell(name, None, None, True, host.read_text(file))])
        except JazzLabError as error:
            if _is_work(file):
                unread.append(f"{name} {error.message}")
    found = find_answers(notebooks, sheets)
    for name, other in find_answers(spare, sheets).items():
        if name in found:
            found[name] = replace(found[name], drafts=(*found[name].drafts, *other.attempts))
        elif found:
            unread.append(f"{other.attempts[0].place} may hold an answer")
    if not found:
        unread.append(
            "no answer to this assignment was found" if notebooks else "there is no notebook to read"
        )
    notes = [
        *unread,
        *(f"{name} was not read" for file, name in files.items() if file.suffix.lower() in _DOCUMENTS),
        *(note for cells in notebooks for sheet in sheets for note in _edited_tests(cells, sheet)),
    ]
    if (original := _COPY.sub("", student)) != student and original in entries:
        notes.append(f"this may be a second submission of {original}")
    return Submission(student, found, tuple(dict.fromkeys(notes)), unread[0] if unread else "")


def _of_other_assignments(files: Sequence[Path], own: Sequence[Path], sheets: Sequence[Sheet]) -> set[Path]:
    """nbgrader collects STUDENT/ASSIGNMENT/NOTEBOOK, where two assignments may use one notebook name."""
    others = set()
    for sheet in sheets:
        home = sheet.path.resolve().parent.name
        named = [file for file in files if file.name == sheet.path.name]
        if any(file.parent.name == home for file in named):
            others |= {file for file in named if home not in file.parent.name and file.parent not in own}
    return others


def _is_small_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink() and path.stat().st_size < 1 << 20


def _files(entry: Path) -> Iterator[Path]:
    if entry.is_dir() and not entry.is_symlink():
        for inner in _entries(entry):
            yield from _files(inner)
    else:
        yield entry


def _read_cells(path: Path, name: str) -> list[Cell]:
    """Reads a notebook without validating it, since damage elsewhere need not cost the answers."""
    # A link could lead to the lecturer's own notebook.
    if path.is_symlink() or not path.is_file() or not _NOTEBOOK.search(path.name):
        raise JazzLabError("is no notebook (archives and links are not opened)")
    try:
        if path.stat().st_size > LARGEST_NOTEBOOK:
            raise JazzLabError(f"is larger than {LARGEST_NOTEBOOK >> 20} MB")
        return [
            Cell(
                f"cell {number} of {name}",
                _text_or_none(cell.get("id")),
                _text_or_none(((cell.get("metadata") or {}).get("nbgrader") or {}).get("grade_id")),
                cell.get("cell_type", "code") == "code",
                _printable("".join(cell.get("source") or "")).replace("\r\n", "\n"),
            )
            for number, cell in enumerate(json.loads(path.read_bytes())["cells"], 1)
        ]
    except OSError as error:
        raise JazzLabError(f"cannot be read: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise JazzLabError(f"is corrupt: {error}") from None
    except (KeyError, TypeError, AttributeError):
        raise JazzLabError("is corrupt: it has no list of cells") from None


def _text_or_none(value: object) -> str | None:
    return value if isinstance(value, str) else None


def _edited_tests(cells: Sequence[Cell], sheet: Sheet) -> Iterator[str]:
    for released in sheet.student.cells:
        role = role_of(released)
        if role.get("grade") and not role["solution"] and not role["task"]:
            copies = [cell.source for cell in cells if cell.grade_id == role["grade_id"]]
            if any(released.source.strip() not in source for source in copies):
                yield f"the test {role['grade_id']} was edited; the original was used"


def _printable(text: str) -> str:
    """Escapes lone surrogates, which JSON and file names can hold and UTF-8 cannot."""
    return text.encode(errors="backslashreplace").decode()
