"""Notebooks for the tests of assign, grade and export."""

import csv
from copy import deepcopy
from pathlib import Path

import nbformat

ROOT = Path(__file__).parent.parent
SAMPLE = ROOT / "assignments/mersenne"


def write_notebook(path, *cells, kernel="jasmin"):
    cells = [nbformat.v4.new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    metadata = {"kernelspec": {"name": kernel, "display_name": kernel, "language": kernel}}
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=metadata), path)
    return path


def cell_named(notebook, grade_id):
    return next(c for c in notebook.cells if c.metadata.get("nbgrader", {}).get("grade_id") == grade_id)


def hand_in(path, sheet, answers):
    """The students' notebook, with the named cells rewritten."""
    notebook = deepcopy(sheet.student)
    for grade_id, source in answers.items():
        cell_named(notebook, grade_id).source = source
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path)
    return notebook


def read_marks(folder):
    with (folder / "marks.csv").open(newline="", encoding="utf-8") as file:
        return {row["student"]: row for row in csv.DictReader(file)}
