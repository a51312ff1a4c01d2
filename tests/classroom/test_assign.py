import shutil
import tomllib

import nbformat
import pytest
from classroom_helpers import SAMPLE, cell_named, write_notebook
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from nbgrader.nbgraderformat import MetadataValidator
from nbgrader.utils import compute_checksum

from jazzlab import resources
from jazzlab.course.assignments.questions import read_assignment
from jazzlab.course.assignments.release import release_files
from jazzlab.course.exercises import all_exercises, load_exercise
from jazzlab.course.judges.jasmin_rules import answer_program
from jazzlab.course.judging import judge
from jazzlab.source import Source

DOUBLE = (
    "fn double(reg u64 x) -> reg u64 {\n  // BEGIN SOLUTION\n  x += x;\n  // END SOLUTION\n  return x;\n}"
)
TEST = "%%python\n# BEGIN HIDDEN TESTS\nassert program().call('double', 21) == 42\n# END HIDDEN TESTS"


def everything_in(folder):
    return "\n".join(path.read_text() for path in folder.rglob("*") if path.is_file())


def test_the_sample_loses_its_solutions_and_hidden_tests(jazzlab, tmp_path):
    status, said = jazzlab("assign", SAMPLE, "-o", tmp_path, "--no-check")
    assert status == 0 and "10  points in all" in said and "warning" not in said
    released, source = everything_in(tmp_path), everything_in(SAMPLE)
    secrets = (
        "h + word",
        "P - 4",
        "less -= p",
        "top >>= 61",
        "rewrite modzMDl",
        "ensures",
        "2^{59}",
        "%solution",
    )
    for secret in secrets:
        assert secret in source and secret not in released
    assert "== 1230" in released and "How large can that sum be?" in released

    notebook = nbformat.read(tmp_path / "mersenne.ipynb", 4)
    MetadataValidator().validate_nb(notebook)
    test = cell_named(notebook, "hash")
    assert test.metadata.editable is False and test.metadata.nbgrader.checksum == compute_checksum(test)


def test_a_student_can_check_but_meets_only_the_visible_judges(jazzlab, tmp_path):
    jazzlab("assign", SAMPLE, "-o", tmp_path, "--no-check", "--no-hints")
    theirs, ours = (load_exercise(folder / "exercises/reduce61.toml") for folder in (tmp_path, SAMPLE))
    assert not theirs.hints
    assert judge(theirs, theirs.starter).status == "not yet"
    assert judge(theirs, ours.wrong[0].answer).passed and not judge(ours, ours.wrong[0].answer).passed


def test_an_exercise_with_only_hidden_judges_is_never_called_solved(jazzlab, tmp_path):
    path = shutil.copytree(SAMPLE, tmp_path / "source") / "exercises/reduce61.toml"
    path.write_text(
        path.read_text().replace("hidden = true\n", "").replace("[[judge]]", "[[judge]]\nhidden = true")
    )
    jazzlab("assign", tmp_path / "source", "-o", tmp_path / "out", "--no-check")
    theirs = load_exercise(tmp_path / "out/exercises/reduce61.toml")
    assert judge(theirs, theirs.starter).status == "not checked"


def test_every_lesson_can_be_assigned_and_its_jasmin_still_checked(jazzlab, tmp_path):
    status, said = jazzlab("assign", resources.NOTEBOOKS, "-o", tmp_path, "--no-check")
    assert status == 0 and "are public" in said
    assert not (tmp_path / "recordings").exists() and list(tmp_path.glob("figures/*.svg"))
    solutions = {exercise.name: exercise.solution for exercise in all_exercises()}
    released = list(all_exercises(tmp_path / "exercises"))
    assert released
    for exercise in released:
        assert not {"solution", "explanation", "wrong"} & tomllib.loads(exercise.path.read_text()).keys()
        if exercise.language == "jasmin":
            answer_program(exercise, Source.of(solutions[exercise.name]))


def test_each_language_gets_its_own_stub_and_outputs_go(tmp_path):
    proof = "lemma t : true.\nproof.\n(* BEGIN SOLUTION *)\ntrivial.\n(* END SOLUTION *)\nqed."
    role = {"nbgrader": {"grade_id": "whole", "solution": True}}
    whole = new_code_cell("%%python\nx = 1234", metadata=role, outputs=[new_output("stream", text="1234")])
    path = write_notebook(tmp_path / "a.ipynb", proof, f"%%jasmin\n{DOUBLE}", TEST, whole, kernel="easycrypt")
    (sheet,) = read_assignment([path])
    assert [cell.source for cell in sheet.student.cells] == [
        "lemma t : true.\nproof.\n(* YOUR PROOF HERE *)\nadmit.\nqed.",
        "%%jasmin\nfn double(reg u64 x) -> reg u64 {\n  // YOUR CODE HERE\n  return x;\n}",
        "%%python",
        "%%python\n# YOUR CODE HERE\nraise NotImplementedError()",
    ]
    assert not sheet.student.cells[3].outputs
    assert [question.exercise is not None for question in sheet.questions] == [True, True, False]


def test_only_files_that_the_students_version_names_are_handed_out(tmp_path):
    files = {
        "lib/given.jinc": 'require "inner.jinc"', "lib/inner.jinc": "", "plot.svg": "", "Given.ec": "",
        "oracle.py": "", "answers.txt": "", "recordings/a.json": "", "../outside.txt": "",
    }  # fmt: skip
    prose = new_markdown_cell("![](plot.svg) recordings/a.json ../outside.txt")
    cells = ['require "lib/given.jinc"', "%%easycrypt\nrequire import Given.", prose, DOUBLE]
    path = write_notebook(
        tmp_path / "source/a.ipynb", *cells, TEST.replace("assert", "import oracle; assert")
    )
    for name, text in files.items():
        (path.parent / name).parent.mkdir(exist_ok=True)
        (path.parent / name).write_text(text)
    released = release_files(read_assignment([path]))
    assert released.keys() == {"a.ipynb", "lib/given.jinc", "lib/inner.jinc", "plot.svg", "Given.ec"}


def test_a_solution_that_a_later_cell_repeats_is_reported(jazzlab, tmp_path):
    again = "fn double(reg u64 x) -> reg u64 { x += x; return x; }"
    path = write_notebook(tmp_path / "a.ipynb", DOUBLE, TEST, again)
    _, said = jazzlab("assign", path, "-o", tmp_path / "out", "--no-check")
    assert "the solution of a-cell-1 can be read in a.ipynb" in said


@pytest.mark.parametrize(
    ("cells", "complaint"),
    [
        (["fn f() {}"], "no question"),
        ([DOUBLE.replace("// END SOLUTION", "")], "do not pair up"),
        ([DOUBLE, DOUBLE.replace("SOLUTION", "solution")], "does not know the marker"),
        ([TEST], "a test of no answer"),
        ([DOUBLE, "// BEGIN HIDDEN TESTS\n%ct double\n// END HIDDEN TESTS"], "must be plain Python"),
        ([DOUBLE, TEST.replace("double", "other")], "names no function"),
        (["%%easycrypt\nop x = 1.\n(* BEGIN SOLUTION *)\n(* END SOLUTION *)"], "one lemma"),
        (["%check no-such-thing"], "there is no exercise"),
    ],
)
def test_a_faulty_notebook_is_refused(jazzlab, tmp_path, cells, complaint):
    status, said = jazzlab("assign", write_notebook(tmp_path / "a.ipynb", *cells), "-o", tmp_path / "out")
    assert status == 1 and complaint in said and not (tmp_path / "out").exists()


def test_a_test_that_rewards_the_starter_and_not_the_solution_is_refused(jazzlab, tmp_path, monkeypatch):
    monkeypatch.setenv("JAZZLAB_TOOLCHAIN", "none")
    test = TEST.replace("assert", "from jazzlab.notebook import program\nassert").replace("42", "21")
    status, said = jazzlab(
        "assign", write_notebook(tmp_path / "a.ipynb", DOUBLE, test), "-o", tmp_path / "out"
    )
    assert status == 1 and "does not pass" in said and "passes without an answer" in said


def test_no_file_of_yours_is_overwritten(jazzlab, tmp_path):
    source = write_notebook(tmp_path / "a.ipynb", DOUBLE, TEST)
    before = source.read_bytes()
    assert jazzlab("assign", source, "-o", tmp_path, "--no-check")[0] == 1 and source.read_bytes() == before
    again = ("assign", source, "-o", tmp_path / "out", "--no-check")
    assert jazzlab(*again)[0] == jazzlab(*again)[0] == 0
    (tmp_path / "out/a.ipynb").write_text("edited")
    assert "would be overwritten" in jazzlab(*again)[1] and (tmp_path / "out/a.ipynb").read_text() == "edited"


def test_a_little_metadata_is_enough(tmp_path):
    visible = new_code_cell(TEST.replace("HIDDEN TESTS", ""), metadata={"nbgrader": {"grade": True}})
    hidden = new_code_cell(TEST, metadata={"nbgrader": {"points": 2.5, "grade_id": "named"}})
    (sheet,) = read_assignment([write_notebook(tmp_path / "a.ipynb", DOUBLE, visible, hidden)])
    assert [(each.name, each.points) for each in sheet.questions] == [("a-cell-2", 1), ("named", 2.5)]


def test_a_copy_of_a_course_exercise_is_public_under_any_name(jazzlab, tmp_path):
    (tmp_path / "exercises").mkdir()
    text = (resources.NOTEBOOKS / "exercises/02-jasmin/majority.toml").read_text(encoding="utf-8")
    (tmp_path / "exercises/mine.toml").write_text(text.replace("SHA-256 uses", "We use"), encoding="utf-8")
    path = write_notebook(tmp_path / "a.ipynb", "%check mine")
    assert "are public: mine" in jazzlab("assign", path, "-o", tmp_path / "out", "--no-check")[1]
