"""Prepares a students' notebook so that nbgrader's Validate button fails on unsolved work.

Validate fails on a graded answer cell only if it is untouched, and on a test cell only if it raises.
`%check` never raises, so a last test cell asks what it said.
"""

from __future__ import annotations

from copy import deepcopy
from typing import Any

import nbformat

from jazzlab.course.assignments.questions import Sheet
from jazzlab.course.assignments.sheets import SCHEMA_VERSION, locked, role_of
from jazzlab.prover.sentences import split
from jazzlab.source import Source

GRADE_ID = "jazzlab-validate"


def with_validation(sheet: Sheet) -> Any:
    notebook = deepcopy(sheet.student)
    for cell in notebook.cells:
        if role_of(cell).get("solution"):
            cell.metadata.nbgrader.grade = True
    # What has only hidden judges cannot be solved before it is graded.
    words = [
        each.name
        for each in sheet.exercises
        if any(not judge.get("hidden") or judge["kind"] == "proof" for judge in each.judges)
    ]
    lemmas = [
        split(Source.of(exercise.judges[0]["lemma"]))[0].command[1]
        for exercise in (question.exercise for question in sheet.questions)
        if exercise and exercise.language == "easycrypt" and exercise not in sheet.exercises
    ]
    words += ["--lemmas", ",".join(lemmas)] if lemmas else []
    if words:
        role = {"grade_id": GRADE_ID, "grade": True, "locked": True, "solution": False, "task": False}
        metadata = {"nbgrader": role | {"points": 0, "schema_version": SCHEMA_VERSION}}
        last = nbformat.v4.new_code_cell(f"%validate {' '.join(words)}", id=GRADE_ID, metadata=metadata)
        if notebook.nbformat_minor < 5:
            del last["id"]
        notebook.cells.append(last)
    return locked(notebook)
