"""A lecturer's notebook with nbgrader's metadata filled in, and the students' version of it."""

from __future__ import annotations

import logging
import re
from copy import deepcopy
from typing import Any

import nbformat

from jazzlab.course.answers import HEADER, read_answer
from jazzlab.course.exercises import DIFFICULTIES, Exercise
from jazzlab.course.lessons import answer_cell
from jazzlab.errors import JazzLabError, Unavailable

try:
    from nbgrader import preprocessors
    from nbgrader.nbgraderformat import SCHEMA_VERSION as SCHEMA_VERSION
    from nbgrader.nbgraderformat import MetadataValidator, ValidationError
except ImportError:
    raise Unavailable(
        "assignments need nbgrader, which is not installed",
        hint="In the clone, run `make setup`, or `pip install '.[teach]'`.",
    ) from None

STUBS = {
    "jasmin": "// YOUR CODE HERE",
    "easycrypt": "(* YOUR PROOF HERE *)\nadmit.",
    "python": "# YOUR CODE HERE\nraise NotImplementedError()",
}
_SOLUTION_COMMAND = re.compile(r"^[ \t]*%solution\b.*\n?| · `%solution [\w-]+`", re.MULTILINE)
# nbgrader knows only the exact spelling, and would hand out what a misspelt marker was meant to hide.
_STRAY_MARKER = re.compile(r"^\W*(?:BEGIN|END)[ _-]*(?:SOLUTION|HIDDEN|MARK[ _-]*SCHEME).*", re.I | re.M)
_QUIET = logging.Logger(__name__, logging.CRITICAL)


def language_of(cell: Any, notebook: Any) -> str:
    header = HEADER.match(cell.source)
    return header[1] if header else str(notebook.metadata.get("kernelspec", {}).get("language", "python"))


def role_of(cell: Any) -> dict[str, Any]:
    """A cell's nbgrader metadata."""
    return dict(cell.metadata.get("nbgrader", {}))


def is_passing(cell: Any) -> bool:
    """False for a cell that is meant to fail, or that leaves nothing behind."""
    header = HEADER.match(cell.source)
    return "raises-exception" not in cell.metadata.get("tags", ()) and not (header and header[2].strip())


def annotate(notebook: Any, name: str, exercises: dict[int, Exercise]) -> None:
    """Adds nbgrader's metadata to the cells with markers or `%check`. What the lecturer set is kept."""
    for index, cell in enumerate(notebook.cells):
        role = role_of(cell)
        if exercise := exercises.get(index):
            points = role.get("points", DIFFICULTIES.index(exercise.difficulty) + 1)
            role = {"grade_id": exercise.name, "points": points, "solution": True, "grade": True}
        elif "BEGIN SOLUTION" in cell.source:
            role = {"grade": cell.cell_type != "code", **role, "solution": True}
        elif "BEGIN HIDDEN TESTS" in cell.source:
            role = {**role, "grade": True, "locked": True}
        if role:
            plain = {"grade": False, "solution": False, "locked": False, "task": False}
            role = {
                **plain,
                "grade_id": f"{name}-cell-{index + 1}",
                "points": 1,
                **role,
                "schema_version": SCHEMA_VERSION,
            }
            cell.metadata.nbgrader = nbformat.from_dict(role)
    try:
        MetadataValidator().validate_nb(notebook)
    except (ValidationError, ValueError) as error:
        raise JazzLabError(f"its nbgrader metadata is at fault: {str(error).splitlines()[0]}") from None


def student_version(notebook: Any, exercises: dict[int, Exercise]) -> Any:
    """A copy with starters in place of solutions, and without hidden tests, mark schemes or outputs."""
    student = deepcopy(notebook)
    default = str(notebook.metadata.get("kernelspec", {}).get("language", "python"))
    for index, cell in enumerate(student.cells):
        try:
            if index in exercises:
                _restart(cell, exercises[index], default)
            else:
                _clear(cell, language_of(cell, notebook), index)
        except RuntimeError as error:
            raise JazzLabError(f"cell {index + 1}: {error}") from None
        cell.source = _SOLUTION_COMMAND.sub("", cell.source)
        cell.metadata.pop("jazzlab", None)  # other proofs, for the recordings
    student.metadata.pop("widgets", None)
    return locked(student)


def locked(notebook: Any) -> Any:
    """Clears the outputs, locks the tests, and adds the checksums by which nbgrader sees an edit."""
    for step in (preprocessors.ClearOutput, preprocessors.LockCells, preprocessors.ComputeChecksums):
        notebook, _ = step(log=_QUIET).preprocess(notebook, {})
    return notebook


def _restart(cell: Any, exercise: Exercise, default_language: str) -> None:
    answer = read_answer(cell.source)
    commands = answer.commands if answer else ()
    opening = answer_cell(exercise, exercise.starter, default_language).rpartition("\n")[0]
    cell.source = "\n".join([opening, *commands])


def _clear(cell: Any, language: str, index: int) -> None:
    if language not in STUBS:
        raise RuntimeError(f"it is in {language}, and not in one of: {', '.join(STUBS)}")
    for marker in ("SOLUTION", "HIDDEN TESTS", "MARK SCHEME"):
        if cell.source.count(f"BEGIN {marker}") != cell.source.count(f"END {marker}"):
            raise RuntimeError(f"BEGIN {marker} and END {marker} do not pair up")
    header = HEADER.match(cell.source)
    steps = (
        preprocessors.ClearSolutions(code_stub=STUBS, log=_QUIET),
        preprocessors.ClearHiddenTests(enforce_metadata=False, log=_QUIET),
        preprocessors.ClearMarkScheme(enforce_metadata=False, log=_QUIET),
    )
    for step in steps:
        step.preprocess_cell(cell, {"language": language}, index)
    if header and not HEADER.match(cell.source):
        cell.source = f"{header[0].strip()}\n{cell.source}"
    if stray := _STRAY_MARKER.search(cell.source):
        raise RuntimeError(f"nbgrader does not know the marker `{stray[0].strip()}`")
