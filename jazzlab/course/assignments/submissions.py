"""Takes the text of the answers from a folder of submissions. Their outputs and checks are ignored."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from jazzlab.course.answers import CHECK_LINE
from jazzlab.course.assignments.questions import Sheet
from jazzlab.course.assignments.sheets import role_of
from jazzlab.errors import JazzLabError

LARGEST_NOTEBOOK = 50 << 20


@dataclass(frozen=True)
class Submission:
    student: str
    answers: Mapping[str, str]
    """The text of each answer cell that was found, by its `grade_id`."""
    notes: tuple[str, ...]


@dataclass(frozen=True)
class _Cell:
    id: object
    grade_id: object
    source: str


def read_submissions(folder: Path, sheets: Sequence[Sheet], ignored: Path | None = None) -> list[Submission]:
    """A student is a notebook `NAME.ipynb`, or a folder `NAME` with notebooks anywhere in it."""
    entries = defaultdict(list)
    for entry in sorted(folder.glob("[!.]*")):
        if ignored is None or entry.resolve() != ignored.resolve():
            entries[_printable(entry.stem if entry.suffix == ".ipynb" else entry.name)].append(entry)
    if not entries:
        raise JazzLabError(f"there is no submission in {folder}")
    return [_read_submission(student, paths, sheets) for student, paths in entries.items()]


def _read_submission(student: str, entries: list[Path], sheets: Sequence[Sheet]) -> Submission:
    files = [file for entry in entries for file in _notebooks(entry)]
    answers: dict[str, str] = {}
    notes = [] if files else ["there is no notebook (archives and links are not opened)"]
    others = {sheet.path.name for sheet in sheets}
    for sheet in sheets:
        named = [file for file in files if file.name == sheet.path.name]
        # nbgrader collects STUDENT/ASSIGNMENT/NOTEBOOK, where two assignments may use one notebook name.
        named = [file for file in named if file.parent.name == sheet.path.resolve().parent.name] or named
        chosen = named or [file for file in files if file.name not in others]
        cells = []
        for file in chosen:
            try:
                cells += _read_cells(file)
            except JazzLabError as error:
                notes.append(f"{_printable(file.name)} {error.message}")
        if len(chosen) > 1:
            notes.append(
                f"{len(chosen)} notebooks could be {sheet.path.name}: the last answer by name counts"
            )
        for grade_id in {question.cell for question in sheet.questions}:
            if (answer := _answer(cells, sheet, grade_id)) is not None:
                answers[grade_id] = answer
        notes += _edited_checks(cells, sheet)
    return Submission(student, answers, tuple(dict.fromkeys(notes)))


def _notebooks(entry: Path) -> Iterator[Path]:
    """A link could lead to the lecturer's own notebook."""
    if entry.is_symlink() or entry.name.startswith(".") or entry.name == "__MACOSX":
        return
    if entry.is_dir():
        for inner in sorted(entry.glob("*")):
            yield from _notebooks(inner)
    elif entry.suffix == ".ipynb" and entry.is_file():
        yield entry


def _read_cells(path: Path) -> list[_Cell]:
    """More forgiving than nbformat: damage elsewhere in the file need not cost the answers."""
    try:
        if path.stat().st_size > LARGEST_NOTEBOOK:
            raise JazzLabError(f"is larger than {LARGEST_NOTEBOOK >> 20} MB")
        cells = json.loads(path.read_bytes())["cells"]
        return [
            _Cell(
                cell.get("id"),
                cell.get("metadata", {}).get("nbgrader", {}).get("grade_id"),
                _printable("".join(cell.get("source", ""))),
            )
            for cell in cells
        ]
    except OSError as error:
        raise JazzLabError(f"cannot be read: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise JazzLabError(f"is corrupt: {error}") from None
    except (KeyError, TypeError, AttributeError):
        raise JazzLabError("is corrupt: it has no list of cells") from None


def _answer(cells: Sequence[_Cell], sheet: Sheet, grade_id: str) -> str | None:
    """Of several copies of an answer cell, the last that was worked on."""
    released = sheet.cell(grade_id)
    found = [cell.source for cell in cells if _question_of(cell, sheet) == grade_id]
    worked_on = [source for source in found if source.split() != released.source.split()]
    return (worked_on or found)[-1] if found else None


def _question_of(cell: _Cell, sheet: Sheet) -> object:
    """`%check` comes first, since a pasted cell keeps the metadata of the one it was copied from."""
    check = CHECK_LINE.search(cell.source)
    if check and any(check[1] == question.cell for question in sheet.questions):
        return check[1]
    same = (released for released in sheet.student.cells if cell.id and released.get("id") == cell.id)
    return cell.grade_id or next((role_of(released).get("grade_id") for released in same), None)


def _edited_checks(cells: Sequence[_Cell], sheet: Sheet) -> Iterator[str]:
    for released in sheet.student.cells:
        role = role_of(released)
        if role.get("grade") and not role["solution"] and not role["task"]:
            copies = [cell.source for cell in cells if cell.grade_id == role["grade_id"]]
            if any(source != released.source for source in copies):
                yield f"the test {role['grade_id']} was edited; the original was used"


def _printable(text: str) -> str:
    """JSON and file names can hold half a surrogate pair, which UTF-8 cannot."""
    return text.encode(errors="backslashreplace").decode()
