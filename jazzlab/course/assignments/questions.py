"""Reads the questions from a lecturer's notebooks. Each question is a column of the marks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jazzlab.course.answers import read_answer
from jazzlab.course.assignments.cell_exercises import proof_exercise, tested_exercise
from jazzlab.course.assignments.sheets import annotate, language_of, role_of, student_version
from jazzlab.course.exercises import Exercise, find_exercise
from jazzlab.course.notebook_files import notebook_paths, read_notebook
from jazzlab.errors import JazzLabError


@dataclass(frozen=True)
class Question:
    name: str
    points: float
    cell: str
    """The `grade_id` of the cell that holds the answer."""
    exercise: Exercise | None
    """None if a person has to mark it."""


@dataclass(frozen=True)
class Sheet:
    """One notebook of an assignment."""

    path: Path
    student: Any
    questions: tuple[Question, ...]
    exercises: tuple[Exercise, ...]
    """Those that have a file, which a student needs for `%check`."""

    def cell(self, grade_id: str) -> Any:
        return next(cell for cell in self.student.cells if role_of(cell).get("grade_id") == grade_id)


def read_assignment(paths: Iterable[Path]) -> tuple[Sheet, ...]:
    sheets = tuple(map(_read_sheet, notebook_paths(paths)))
    questions = [question.name for sheet in sheets for question in sheet.questions]
    if not questions:
        hint = "A question is a cell with `%check NAME`, or with BEGIN SOLUTION and END SOLUTION."
        raise JazzLabError("these notebooks have no question", hint=hint)
    for what, names in (("notebooks", [sheet.path.name for sheet in sheets]), ("questions", questions)):
        name, count = Counter(names).most_common(1)[0]
        if count > 1:
            raise JazzLabError(f"{count} {what} are named {name}")
    return sheets


def _read_sheet(path: Path) -> Sheet:
    notebook = read_notebook(path)
    try:
        exercises = {
            index: find_exercise(answer.exercise, path.resolve().parent)
            for index, cell in enumerate(notebook.cells)
            if cell.cell_type == "code" and (answer := read_answer(cell.source))
        }
        annotate(notebook, path.stem, exercises)
        student = student_version(notebook, exercises)
        questions = tuple(_questions(path.resolve(), notebook, student, exercises))
    except JazzLabError as error:
        raise JazzLabError(f"{path}: {error.message}", hint=error.hint) from None
    return Sheet(path, student, questions, tuple(exercises.values()))


def _questions(path: Path, notebook: Any, student: Any, exercises: dict[int, Exercise]) -> Iterator[Question]:
    roles = [role_of(cell) for cell in notebook.cells]
    marked = [index for index, role in enumerate(roles) if role.get("solution") or role.get("task")]
    tests = [index for index, role in enumerate(roles) if role.get("grade") and index not in marked]
    # A test belongs to the nearest answer above it that is code.
    coded = [index for index in marked if notebook.cells[index].cell_type == "code"]
    owners = {test: max((index for index in coded if index < test), default=None) for test in tests}
    for test, owner in owners.items():
        if owner is None or owner in exercises:
            hint = "A test follows a cell with BEGIN SOLUTION. An exercise keeps its tests in its own file."
            raise JazzLabError(f"cell {test + 1} is a test of no answer", hint=hint)

    for index in marked:
        name, points = roles[index]["grade_id"], roles[index].get("points", 1)
        own = [test for test in tests if owners[test] == index]
        if index in exercises:
            yield Question(name, points, name, exercises[index])
        elif index in coded and language_of(notebook.cells[index], notebook) == "easycrypt":
            # The statement is fixed, so whatever a test could do with the lemma is settled by its proof.
            points = sum(roles[test]["points"] for test in own) if own else points
            yield Question(name, points, name, proof_exercise(path, notebook, student, index))
        else:
            if roles[index]["grade"] or not own:
                yield Question(name, points, name, None)
            for test in own:
                exercise = tested_exercise(path, notebook, student, index, test)
                yield Question(roles[test]["grade_id"], roles[test]["points"], name, exercise)
