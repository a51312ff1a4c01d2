"""Marks and comments that the lecturer enters."""

import csv

import pytest
from classroom_helpers import hand_in, read_marks, write_notebook
from nbformat.v4 import new_markdown_cell

from jazzlab.course.assignments.questions import read_assignment


@pytest.fixture
def sheet(tmp_path):
    role = {"nbgrader": {"grade_id": "why", "points": 2}}
    cell = new_markdown_cell("BEGIN SOLUTION\nyes\nEND SOLUTION", metadata=role)
    (sheet,) = read_assignment([write_notebook(tmp_path / "a.ipynb", cell)])
    for student in ("007", "Zoë", "=x"):
        hand_in(tmp_path / f"in/{student}.ipynb", sheet, {"why": f"because of {student}"})
    return sheet


@pytest.fixture
def grade(jazzlab, sheet, tmp_path):
    return lambda: jazzlab("grade", sheet.path, tmp_path / "in", "-o", tmp_path / "out")


def enter(path, changes, delimiter=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = [row | {"my note": ""} | changes.get(row["student"], {}) for row in csv.DictReader(file)]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)


@pytest.mark.parametrize(("delimiter", "points"), [(",", "1.5"), (";", "1,5")])
def test_they_reach_the_marks_and_the_feedback_and_survive(grade, sheet, tmp_path, delimiter, points):
    assert "by-hand.csv" in grade()[1]
    path = tmp_path / "out/by-hand.csv"
    assert "because of Zoë" in path.read_text(encoding="utf-8")
    changes = {
        "Zoë": {"points": points, "comment": "- <b>Bien</b>,\nmais…", "my note": "ask her"},
        "007": {"student": "7", "points": "0"},
        "'=x": {"points": "2"},
    }
    enter(path, changes, delimiter)
    for _ in range(2):
        assert grade()[0] == 0
        marks = read_marks(tmp_path / "out")
        assert {name: row["why"] for name, row in marks.items()} == {"007": "0", "Zoë": "1.5", "'=x": "2"}
        assert (marks["Zoë"]["points"], marks["Zoë"]["not graded"]) == ("1.5", "0")
        assert "why: - <b>Bien</b>, mais…" in marks["Zoë"]["notes"] and "changed" not in marks["Zoë"]["notes"]
        feedback = (tmp_path / "out/feedback/Zoë.html").read_text(encoding="utf-8")
        assert "1.5 of 2 points" in feedback and "&lt;b&gt;Bien" in feedback
        assert "ask her" in path.read_text(encoding="utf-8")
    hand_in(tmp_path / "in/Zoë.ipynb", sheet, {"why": "something else"})
    assert "Zoë" in grade()[1].partition("warning")[2]
    assert "before the answer changed" in read_marks(tmp_path / "out")["Zoë"]["notes"]


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"points": "3"}, "line 2: `3` is not a number of points from 0 to 2"),
        ({"points": "nan"}, "not a number"),
        ({"points": "1", "student": "nobody"}, "no student `nobody`"),
        ({"points": "1", "question": "how"}, "no question `how`"),
        ({"points": "1", "student": "Zoë"}, "marked twice"),
    ],
)
def test_a_row_that_cannot_be_used_stops_everything(grade, tmp_path, change, complaint):
    grade()
    enter(path := tmp_path / "out/by-hand.csv", {"007": change, "Zoë": {"points": "1"}})
    before = path.read_bytes()
    status, said = grade()
    assert status == 1 and complaint in said and path.read_bytes() == before
