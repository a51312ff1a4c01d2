"""nbgrader's Validate button, through the class that it calls."""

import nbformat
import pytest
from classroom_helpers import SAMPLE, cell_named, write_notebook
from nbgrader.validator import Validator
from traitlets.config import Config

from jazzlab.course.exercises import find_exercise
from jazzlab.course.lessons import answer_cell

LEMMA = "lemma t : true.\nproof.\n{}\nqed."


@pytest.fixture
def validate(jazzlab, tmp_path):
    def run(source, answers):
        assert jazzlab("assign", source, "-o", tmp_path / "release", "--no-check")[0] == 0
        notebook = nbformat.read(tmp_path / "release" / source.name, 4)
        for name, answer in answers.items():
            cell_named(notebook, name).source = answer
        nbformat.write(notebook, path := tmp_path / "release/mine.ipynb")
        result = Validator(config=Config({"Execute": {"timeout": 900}})).validate(str(path))
        assert result.keys() <= {"failed"}
        return " ".join(each["raw_error"] for each in result.get("failed", ()))

    return run


def test_an_edited_but_wrong_answer_fails_and_a_right_one_passes(validate, tmp_path, monkeypatch):
    monkeypatch.setenv("JAZZLAB_TOOLCHAIN", "none")
    exercise, source = find_exercise("warm-up"), write_notebook(tmp_path / "a.ipynb", "%check warm-up")
    wrong, right = (answer_cell(exercise, each) for each in (exercise.wrong[0].answer, exercise.solution))
    assert "not solved: warm-up (not yet)" in validate(source, {"warm-up": wrong})
    assert validate(source, {"warm-up": right}) == ""


@pytest.mark.needs("easycrypt")
def test_a_proof_between_markers_must_not_be_admitted(validate, tmp_path):
    cell = LEMMA.format("(* BEGIN SOLUTION *)\ntrivial.\n(* END SOLUTION *)")
    source = write_notebook(tmp_path / "a.ipynb", cell, kernel="easycrypt")
    assert "t (not proved)" in validate(source, {"a-cell-1": LEMMA.format("admit.")})
    assert validate(source, {"a-cell-1": LEMMA.format("done.")}) == ""


@pytest.mark.needs("easycrypt")
def test_the_samples_careful_student_passes(validate):
    careful = nbformat.read(SAMPLE / "submissions/careful.ipynb", 4)
    names = ("hash-answer", "reduce61", "multiply61", "fold-is-sound", "missed-mistake")
    assert (
        validate(SAMPLE / "mersenne.ipynb", {name: cell_named(careful, name).source for name in names}) == ""
    )
