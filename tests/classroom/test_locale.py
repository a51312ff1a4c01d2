"""Under an ASCII locale, commands still read and write UTF-8: in files, in their names and on the screen."""

import sys

from classroom_helpers import hand_in, read_marks, write_notebook
from nbformat.v4 import new_markdown_cell

from jazzlab import host
from jazzlab.course.assignments.questions import read_assignment

ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": "ascii"}


def jazzlab(folder, *arguments):
    return host.run([sys.executable, "-m", "jazzlab", *arguments], folder=folder, environment=ASCII)


def test_grading(tmp_path):
    role = {"nbgrader": {"grade_id": "why"}}
    path = write_notebook(
        tmp_path / "é.ipynb", new_markdown_cell("BEGIN SOLUTION\nEND SOLUTION", metadata=role)
    )
    hand_in(tmp_path / "in/Zoë.ipynb", read_assignment([path])[0], {"why": "x ≡ 5"})
    assert "noté/marks.csv" in jazzlab(tmp_path, "grade", "é.ipynb", "in", "-o", "noté").output
    assert read_marks(tmp_path / "noté").keys() == {"Zoë"}
    assert "x ≡ 5" in host.read_text(tmp_path / "noté/feedback/Zoë.html")


def test_an_error_quotes_its_line(tmp_path):
    host.write_file(tmp_path / "é.jazz", "export fn f() { x = 1; } // ≡")
    said = jazzlab(tmp_path, "compile", "é.jazz").text
    assert "é.jazz" in said and "// ≡" in said
