"""`by-hand.csv`, where the lecturer enters marks and comments. Grading again keeps every row that has one."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path

from jazzlab import host
from jazzlab.course.assignments.grading import Result
from jazzlab.course.assignments.questions import Question
from jazzlab.course.assignments.reports import csv_text
from jazzlab.course.assignments.submissions import Submission
from jazzlab.errors import JazzLabError

FILE = "by-hand.csv"
_DIGEST = "answer id (format 1)"
"""The column that tells whether an answer has changed since it was marked. Its name has the version."""
OUTDATED = "marked by hand, before the answer changed"
_NEEDED = ("student", "question", "points", "comment")
_COLUMNS = ("student", "question", "out of", "points", "comment", "why", "answer", _DIGEST)
_LONGEST_ANSWER = 4000


@dataclass(frozen=True)
class Entry:
    """A row in which the lecturer has written something."""

    points: float | None
    row: dict[str, str]


Entries = dict[tuple[str, str], Entry]
"""By student and question."""


def read_entries(path: Path, questions: Sequence[Question], students: Iterable[str]) -> Entries:
    """Raises for a row that cannot be used, so that no mark is dropped in silence."""
    if not path.exists():
        return {}
    text = host.read_text(path)
    # A spreadsheet saves with the separator of its locale.
    delimiter = max(",;\t", key=text.partition("\n")[0].count)
    reader = csv.DictReader(io.StringIO(text), delimiter=delimiter, restval="")
    reader.fieldnames = names = [name.strip().lower() for name in reader.fieldnames or _COLUMNS]
    if missing := [name for name in _NEEDED if name not in names]:
        raise JazzLabError(f"the first line of {path} names no column `{missing[0]}`")
    if any(name.startswith("answer id") and name != _DIGEST for name in names):
        raise JazzLabError(f"{path} is in a later format, and this JazzLab reads format 1")
    entries: Entries = {}
    most, known = {each.name: each.points for each in questions}, list(students)
    try:
        for row in reader:
            if None in row:
                raise ValueError("it has more cells than the first line. Put a comma's text in quotes")
            if any(
                row[name].strip() for name in names if name in ("points", "comment") or name not in _COLUMNS
            ):
                key = _named(row, "student", known), _named(row, "question", list(most))
                if key in entries:
                    raise ValueError(f"{key[1]} of {key[0]} is marked twice")
                entries[key] = Entry(_points(row["points"].strip(), most[key[1]]), row)
    except (ValueError, csv.Error) as error:
        raise JazzLabError(f"{path}, line {reader.line_num}: {error}", hint="No file was changed.") from None
    return entries


def _named(row: dict[str, str], column: str, names: list[str]) -> str:
    """A spreadsheet drops the zeros that lead a number, and may keep our `'`."""
    if (written := row[column]) in names:
        return written
    close = [name for name in names if name.strip().lstrip("0") == _unquoted(written).strip().lstrip("0")]
    if len(close) != 1:
        raise ValueError(f"there is no {column} `{written}`")
    return close[0]


def _unquoted(text: str) -> str:
    """Without the `'` that keeps a spreadsheet from taking the text for a formula."""
    return re.sub(r"^'(?=\s*[-+=@])", "", text)


def _points(text: str, most: float) -> float | None:
    if not text:
        return None
    try:
        if 0 <= (points := float(text.replace(",", "."))) <= most:
            return points
    except ValueError:
        pass
    raise ValueError(f"`{text}` is not a number of points from 0 to {most:g}")


def with_entries(result: Result, questions: Sequence[Question], entries: Entries) -> Result:
    marks = dict(result.marks)
    for question in questions:
        if entry := entries.get((result.submission.student, question.name)):
            mark = replace(marks[question.name], comment=_unquoted(entry.row["comment"]).strip())
            if entry.points is not None:
                changed = entry.row.get(_DIGEST) not in (None, "", _digest(result.submission, question))
                reason = OUTDATED if changed else "marked by hand"
                mark = replace(mark, status="by hand", points=entry.points, reason=reason)
            marks[question.name] = mark
    return replace(result, marks=marks)


def write_entries(
    path: Path, questions: Sequence[Question], results: Sequence[Result], entries: Entries
) -> None:
    """The lecturer's rows as they are, and an empty one for each answer that has no mark."""
    rows = []
    for question in questions:
        for result in results:
            submission, mark = result.submission, result.marks[question.name]
            if entry := entries.get((submission.student, question.name)):
                rows.append(entry.row)
            elif mark.status == "not graded":
                answer = submission.answers.get(question.cell, "").strip()[:_LONGEST_ANSWER]
                cells = (
                    submission.student,
                    question.name,
                    f"{question.points:g}",
                    "",
                    "",
                    mark.reason,
                    answer,
                )
                rows.append(dict(zip(_COLUMNS, (*cells, _digest(submission, question)), strict=True)))
    columns = list(dict.fromkeys([*_COLUMNS, *(name for row in rows for name in row)]))
    table = [columns, *([row.get(name, "") for name in columns] for row in rows)]
    # Without the byte-order mark, Excel neither reads nor saves UTF-8.
    host.write_file(path, f"\ufeff{csv_text(table)}")


def _digest(submission: Submission, question: Question) -> str:
    words = submission.answers.get(question.cell, "").split()
    return f"id{sha256(' '.join(words).encode()).hexdigest()[:10]}"
