"""The marks as CSV, and a page of feedback for each student."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

from jazzlab.course.assignments.grading import Result
from jazzlab.course.assignments.questions import Question
from jazzlab.display import render
from jazzlab.host.files import csv_cell

MARKS = "marks.csv"
_LONGEST_NOTE = 300
_LONGEST_FILE_NAME = 200


def report_files(questions: Sequence[Question], results: Sequence[Result]) -> dict[str, bytes]:
    template = Path(__file__).with_name("feedback.html")
    texts = {MARKS: _marks(questions, results)}
    for name, result in zip(
        feedback_names(each.submission.student for each in results), results, strict=True
    ):
        earned, waiting = _earned(questions, result), points(questions, result, "not graded")
        texts[name] = render(template, questions=questions, result=result, earned=earned, waiting=waiting)
    return {name: text.encode(errors="replace") for name, text in texts.items()}


def feedback_names(students: Iterable[str]) -> list[str]:
    """A path for each student's page: distinct even where case is ignored, and not too long."""
    names: dict[str, str] = {}
    for student in students:
        stem = student.encode()[:_LONGEST_FILE_NAME].decode(errors="ignore")
        while stem.casefold() in names:
            stem += "_"
        names[stem.casefold()] = f"feedback/{stem}.html"
    return list(names.values())


def points(questions: Sequence[Question], result: Result, status: str) -> float:
    """The total worth of the questions whose marks have this status."""
    return sum(question.points for question in questions if result.marks[question.name].status == status)


def _earned(questions: Sequence[Question], result: Result) -> float:
    return sum(result.marks[question.name].earned(question.points) for question in questions)


def _marks(questions: Sequence[Question], results: Sequence[Result]) -> str:
    rows = [
        ["student", "points", "out of", "not graded", *(question.name for question in questions), "notes"]
    ]
    for result in results:
        totals = (_earned(questions, result), sum(question.points for question in questions))
        row = [f"{number:g}" for number in (*totals, points(questions, result, "not graded"))]
        notes = list(result.submission.notes)
        for question in questions:
            mark = result.marks[question.name]
            row.append(mark.status if mark.status == "not graded" else f"{mark.earned(question.points):g}")
            if mark.reason and (result.submission.found or mark.status == "by hand"):
                notes.append(f"{question.name}: {' '.join(mark.reason.split())[:_LONGEST_NOTE]}")
            if mark.comment:
                notes.append(f"comment on {question.name}: {' '.join(mark.comment.split())}")
        rows.append([result.submission.student, *row, " | ".join(notes)])
    return csv_text(rows)


def csv_text(rows: Iterable[Iterable[str]]) -> str:
    # Everything is quoted, so that a spreadsheet that splits at `;` cannot find a formula inside a name.
    csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL).writerows(map(csv_cell, row) for row in rows)
    return text.getvalue()
