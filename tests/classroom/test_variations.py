"""A right answer never loses marks in silence, however it is handed in."""

from copy import deepcopy

import nbformat
import pytest
from classroom_helpers import SAMPLE, cell_named
from nbformat.v4 import new_code_cell, new_markdown_cell
from submission_variations import EDITS, LAYOUTS, answer_in_a_new_cell, no_metadata, quoted_wrong_code, save

from jazzlab.course.assignments import grading
from jazzlab.course.assignments.isolation import Limits, Mark
from jazzlab.course.assignments.questions import read_assignment
from jazzlab.course.assignments.submissions import other_files, read_submissions
from jazzlab.course.assignments.worker import mark

(SHEET,) = read_assignment([SAMPLE])
CAREFUL, HASTY = (nbformat.read(SAMPLE / f"submissions/{name}.ipynb", 4) for name in ("careful", "hasty"))
PROOF = cell_named(CAREFUL, "fold-is-sound").source.removeprefix("%%easycrypt").partition("%check")[0]
HASH = cell_named(CAREFUL, "hash-answer").source
RIGHT = {"hash": "passed", "reduce61": "passed", "multiply61": "passed", "fold-is-sound": "passed"}
JUDGED = {}


@pytest.fixture
def grade(tmp_path, monkeypatch):
    """Judges in this process, for speed. A proof passes if it is the careful student's."""

    def judge(self, name, answer, cancelled):
        key = name, "\n".join(filter(str.strip, answer.splitlines()))
        if name == "fold-is-sound":
            return Mark("passed" if answer.split() == PROOF.split() else "failed")
        if key not in JUDGED:
            JUDGED[key] = mark(self._exercises[name], answer)
        return JUDGED[key]

    def run():
        grader = grading.Grader([SHEET], Limits(), jobs=1, sandbox=False)
        results = grader.grade(read_submissions(tmp_path, [SHEET]), {"missed-mistake": "by hand"})
        return {result.submission.student: result for result in results}

    monkeypatch.setenv("JAZZLAB_TOOLCHAIN", "none")
    monkeypatch.setattr(grading.Grader, "_judge_one", judge)
    return run


def statuses(result):
    return {name: result.marks[name].status for name in RIGHT}


@pytest.mark.parametrize("edit", [edit for group in EDITS for edit in group], ids=lambda edit: edit.__name__)
def test_a_rearranged_notebook_is_graded_as_the_clean_one(edit, grade, tmp_path):
    edit(notebook := deepcopy(CAREFUL))
    save(tmp_path, "ann", LAYOUTS[0], notebook, None)
    assert statuses(grade()["ann"]) == RIGHT


def test_a_quotation_is_no_rival_to_an_answer_that_has_lost_its_marking(grade, tmp_path):
    notebook = deepcopy(CAREFUL)
    for edit in (quoted_wrong_code, answer_in_a_new_cell, no_metadata):
        edit(notebook)
    save(tmp_path, "ann", LAYOUTS[0], notebook, None)
    result = grade()["ann"]
    assert statuses(result) == RIGHT and "2^59" in result.submission.answers["missed-mistake"]


def test_rearranging_wrong_jasmin_earns_nothing(grade, tmp_path):
    for edit in (*EDITS[2], *EDITS[3], *EDITS[6]):
        edit(notebook := deepcopy(HASTY))
        save(tmp_path, edit.__name__, LAYOUTS[0], notebook, None)
    assert {result.marks["reduce61"].status for result in grade().values()} == {"failed"}


def test_the_name_of_the_file_does_not_matter(grade, tmp_path):
    for number, layout in enumerate(LAYOUTS):
        save(tmp_path, f"s{number}", layout, CAREFUL, SHEET.student)
    for stray in ("README.txt", "Thumbs.db", "s3/notes.pdf", "__MACOSX/s0.ipynb"):
        (tmp_path / stray).parent.mkdir(exist_ok=True)
        (tmp_path / stray).touch()
    marks = {student: statuses(result) for student, result in grade().items()}
    assert marks == {f"s{number}": RIGHT for number in range(len(LAYOUTS))}
    assert other_files(tmp_path) == ["README.txt", "Thumbs.db"]


def test_two_answers_with_different_marks_are_not_graded(grade, tmp_path):
    save(tmp_path, "files", ("/mersenne.ipynb", "/mersenne-Copy1.ipynb"), CAREFUL, HASTY)
    right, wrong = (cell_named(each, "reduce61").source for each in (CAREFUL, HASTY))
    for student, notebook, extra in (
        ("cells", CAREFUL, wrong),
        ("draft", HASTY, right.partition("%check")[0]),
    ):
        (notebook := deepcopy(notebook)).cells.append(new_code_cell(extra))
        save(tmp_path, student, LAYOUTS[0], notebook, None)
    results = grade()
    for result in results.values():
        assert statuses(result)["reduce61"] == "not graded" and statuses(result)["multiply61"] == "passed"
    reason = results["files"].marks["reduce61"].reason
    assert "cell 7 of files/mersenne.ipynb: passed" in reason and "mersenne-Copy1.ipynb: failed" in reason


def test_a_right_answer_in_another_place_is_not_given_zero(grade, tmp_path):
    save(tmp_path, "folder", ("/final/mersenne.ipynb", "/mersenne/mersenne.ipynb"), CAREFUL, SHEET.student)
    save(tmp_path, "script", LAYOUTS[3], SHEET.student, None)
    (tmp_path / "script/mine.py").write_text(HASH.removeprefix("%%python"))
    (tmp_path / "script/report.pdf").touch()
    results = grade()
    assert set(statuses(results["folder"]).values()) == {"not graded"}
    assert statuses(results["script"]) == dict.fromkeys(RIGHT, "failed") | {"hash": "not graded"}
    assert "script/mine.py: passed" in results["script"].marks["hash"].reason
    assert results["script"].submission.notes == ("script/report.pdf was not read",)


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        ("\n", "\n  ", "passed"),
        ("h = 0", "from galois import GF; h = int(GF(2)(0))", "not graded"),
        ("return h", "import numpy; return numpy.int64(h)", "not graded"),
        ("return h", "return h\nP = 2**31 - 1", "failed"),
        ("return h", "return h\ndef polynomial_hash(r, words): return 1230", "failed"),
    ],
    ids=["indented", "own module", "NumPy", "another prime", "redefined"],
)
def test_python_is_marked_as_it_runs_in_the_students_kernel(old, new, status, grade, tmp_path):
    cell_named(notebook := deepcopy(CAREFUL), "hash-answer").source = HASH.replace(old, new)
    save(tmp_path, "ann", LAYOUTS[0], notebook, None)
    assert grade()["ann"].marks["hash"].status == status


def test_a_file_that_cannot_be_read_leaves_the_marks_open(grade, tmp_path):
    save(tmp_path, "packed", LAYOUTS[3], SHEET.student, None)
    (tmp_path / "packed/answers.zip").touch()
    (tmp_path / "cut.ipynb").write_text("{")
    save(tmp_path, "idle", LAYOUTS[0], SHEET.student, None)
    found = {student: set(statuses(result).values()) for student, result in grade().items()}
    assert found == {"packed": {"not graded"}, "cut": {"not graded"}, "idle": {"failed"}}


def test_prose_in_a_new_cell_reaches_the_marker(tmp_path):
    notebook = deepcopy(SHEET.student)
    notebook.cells.insert(
        notebook.cells.index(cell_named(notebook, "missed-mistake")) + 1, new_markdown_cell("2^59")
    )
    save(tmp_path, "ann", LAYOUTS[0], notebook, None)
    assert "2^59" in read_submissions(tmp_path, [SHEET])[0].answers["missed-mistake"]
