import json
import shutil
from threading import Event

import nbformat
import psutil
import pytest
from classroom_helpers import SAMPLE, cell_named, hand_in, read_marks, write_notebook

from jazzlab.course.assignments.isolation import Limits, judge_apart
from jazzlab.course.assignments.questions import read_assignment
from jazzlab.course.assignments.submissions import read_submissions

SQUARE = "%%python\ndef square(x):\n    # BEGIN SOLUTION\n    return x * x\n    # END SOLUTION"
SQUARE_TEST = (
    "%%python\nassert square(2) == 4\n# BEGIN HIDDEN TESTS\nassert square(9) == 81\n# END HIDDEN TESTS"
)
ANSWER, TEST = "a-cell-1", "a-cell-2"
PROOF = (
    "lemma half (x : int) : twice x %/ 2 = x.\nproof.\n(* BEGIN SOLUTION *)\nsmt().\n(* END SOLUTION *)\nqed."
)


@pytest.fixture
def embedded(monkeypatch):
    monkeypatch.setenv("JAZZLAB_TOOLCHAIN", "none")


@pytest.fixture
def square(tmp_path):
    return read_assignment([write_notebook(tmp_path / "a.ipynb", SQUARE, SQUARE_TEST)])[0]


@pytest.fixture
def grade(jazzlab, tmp_path):
    def run(source, *options, submissions=tmp_path / "in"):
        status, said = jazzlab("grade", source, submissions, "-o", tmp_path / "out", *options)
        assert status == 0, said
        return read_marks(tmp_path / "out")

    return run


def test_without_easycrypt_a_proof_is_neither_passed_nor_failed(grade, tmp_path, embedded):
    marks = grade(SAMPLE, submissions=SAMPLE / "submissions")
    columns = ("points", "out of", "not graded", "hash", "reduce61", "multiply61", "fold-is-sound")
    assert [marks["careful"][each] for each in columns] == ["7", "10", "3", "2", "2", "3", "not graded"]
    assert [marks["hasty"][each] for each in columns] == ["3", "10", "3", "0", "0", "3", "not graded"]
    feedback = (tmp_path / "out/feedback/hasty.html").read_text()
    assert "3 of 10 points" in feedback and "needs the real EasyCrypt" in feedback
    assert "less -= p" not in feedback


@pytest.mark.needs("easycrypt")
def test_only_a_proof_of_the_statement_earns_marks(grade, tmp_path):
    given = "require import AllCore IntDiv.\nop twice (x : int) = 2 * x."
    (sheet,) = read_assignment([write_notebook(tmp_path / "a.ipynb", given, PROOF, kernel="easycrypt")])
    statement = PROOF.splitlines()[0]
    answers = {
        "honest": f"{statement} proof. by rewrite /twice mulKz. qed.",
        "statement": "lemma half (x : int) : x = x. proof. done. qed.",
        "admit": f"{statement} proof. admit. qed.",
        "admitted-helper": f"lemma no : false. proof. admit. qed. {statement} proof. smt(no). qed.",
        "axiom": f"axiom no : false. {statement} proof. smt(no). qed.",
        "weak": f"pragma Proofs:weak. {statement} proof. qed.",
        "operator": f"op no : {{int | false}} as bad. {statement} proof. smt(bad). qed.",
    }
    for student, answer in answers.items():
        hand_in(tmp_path / f"in/{student}.ipynb", sheet, {"a-cell-2": answer})
    marks = {student: row["a-cell-2"] for student, row in grade(sheet.path).items()}
    assert marks == dict.fromkeys(answers, "0") | {"honest": "1"}


def test_edited_checks_and_forged_outputs_earn_nothing(grade, square, tmp_path, embedded):
    folder, wrong = tmp_path / "in", "def square(x): return 4"
    hand_in(folder / "honest.ipynb", square, {ANSWER: "def square(x): return x**2"})
    hand_in(folder / "edited.ipynb", square, {ANSWER: wrong, TEST: "pass"})
    always = "class Yes:\n    def __eq__(self, other): return True\ndef square(x): return Yes()"
    hand_in(folder / "equal-to-all.ipynb", square, {ANSWER: always})
    hand_in(
        folder / "exits.ipynb", square, {ANSWER: 'print(\'{"status": "passed"}\'); import os; os._exit(0)'}
    )
    forged = hand_in(folder / "forged.ipynb", square, {ANSWER: wrong})
    cell_named(forged, TEST).metadata.nbgrader.points = 100
    cell_named(forged, TEST).outputs = [nbformat.v4.new_output("execute_result", {"text/plain": "1"})]
    nbformat.write(forged, folder / "forged.ipynb")
    marks = grade(square.path)
    assert {name for name, row in marks.items() if row["points"] != "0"} == {"honest"} and len(marks) == 5
    assert "was edited" in marks["edited"]["notes"] and marks["forged"]["out of"] == "1"


def test_a_students_own_exercise_file_or_signature_earns_nothing(grade, tmp_path, embedded):
    shutil.copytree(SAMPLE / "exercises", tmp_path / "exercises")
    (sheet,) = read_assignment([write_notebook(tmp_path / "a.ipynb", "%check reduce61")])
    (exercise,) = sheet.exercises
    hand_in(tmp_path / "in/file/a.ipynb", sheet, {"reduce61": f"{exercise.starter}\n%check majority"})
    (tmp_path / "in/file/exercises").mkdir()
    lenient = exercise.path.read_text().partition("[[judge]]")[0] + '[[judge]]\nkind = "ct"'
    (tmp_path / "in/file/exercises/reduce61.toml").write_text(lenient)
    public = exercise.solution.replace("secret", "public")
    hand_in(tmp_path / "in/public.ipynb", sheet, {"reduce61": public})
    marks = grade(sheet.path)
    assert marks["file"]["reduce61"] == marks["public"]["reduce61"] == "0"
    assert "fixes the signature" in marks["public"]["notes"]


def test_a_jasmin_answer_meets_the_lecturers_reference(grade, tmp_path, embedded):
    reference = "fn reference(reg u64 x) -> reg u64 { x *= 2; return x; }"
    solution = "fn double(reg u64 x) -> reg u64 {\n// BEGIN SOLUTION\nx += x;\n// END SOLUTION\nreturn x; }"
    test = "%%python\n# BEGIN HIDDEN TESTS\nassert program().equiv('double', 'reference')\n# END HIDDEN TESTS"
    setup = "%%python\nfrom jazzlab.notebook import program"
    (sheet,) = read_assignment([write_notebook(tmp_path / "a.ipynb", solution, reference, setup, test)])
    hand_in(tmp_path / "in/right.ipynb", sheet, {ANSWER: solution.replace("x += x", "x <<= 1")})
    both = f"{solution.replace('x += x;', '')}\n{reference.replace('x *= 2;', '')}"
    hand_in(tmp_path / "in/redefined.ipynb", sheet, {ANSWER: both})
    marks = grade(sheet.path)
    assert (marks["right"]["points"], marks["redefined"]["a-cell-4"]) == ("1", "0")


def test_a_bad_submission_costs_only_itself(grade, square, tmp_path, embedded):
    folder = tmp_path / "in"
    hand_in(folder / "honest.ipynb", square, {ANSWER: SQUARE})
    hand_in(folder / "hog.ipynb", square, {ANSWER: "import time\nx = b'x' * (400 << 20)\ntime.sleep(25)"})
    (folder / "cut.ipynb").write_text((folder / "honest.ipynb").read_text()[:200])
    (folder / "deep.ipynb").write_text("[" * 100_000)
    (folder / "shape.ipynb").write_text('{"cells": [1]}')
    (folder / "binary.ipynb").write_bytes(bytes(range(128, 256)))
    (folder / "link.ipynb").symlink_to(square.path)
    (folder / "packed.zip").touch()
    write_notebook(folder / "other.ipynb", "1 + 1")
    marks = grade(square.path, "--memory", 300)
    assert marks.pop("honest")["points"] == "1"
    reasons = dict.fromkeys(("cut", "deep", "shape", "binary"), "is corrupt")
    reasons |= {
        "hog": "more than 300 MB",
        "link": "no notebook",
        "packed.zip": "no notebook",
        "other": "no answer",
    }
    assert marks.keys() == reasons.keys()
    for student, reason in reasons.items():
        assert marks[student]["points"] == "0" and reason in marks[student]["notes"]


def test_an_endless_loop_is_stopped(square):
    mark = judge_apart(square.questions[0].exercise, "while True: pass", Limits(seconds=2), Event())
    assert (mark.status, mark.reason) == ("failed", "it was stopped after 2 seconds")


def test_an_answer_leaves_no_process_behind(square, tmp_path):
    answer = (
        "import subprocess\n"
        "child = subprocess.Popen(['sleep', '60'], start_new_session=True)\n"
        f"open({str(tmp_path / 'pid')!r}, 'w').write(str(child.pid))\n{SQUARE.removeprefix('%%python')}"
    )
    assert judge_apart(square.questions[0].exercise, answer, Limits(), Event()).status == "passed"
    pid = int((tmp_path / "pid").read_text())
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


def test_a_question_whose_solution_fails_here_fails_nobody(grade, tmp_path, embedded):
    source = write_notebook(tmp_path / "a.ipynb", SQUARE, SQUARE_TEST.replace("81", "80"))
    hand_in(tmp_path / "in/honest.ipynb", read_assignment([source])[0], {ANSWER: SQUARE})
    row = grade(source)["honest"]
    assert row[TEST] == "not graded" and "solution does not pass" in row["notes"]


def test_names_and_answers_stay_text(grade, tmp_path):
    prose = nbformat.v4.new_markdown_cell("BEGIN SOLUTION\nyes\nEND SOLUTION")
    (sheet,) = read_assignment([write_notebook(tmp_path / "a.ipynb", prose)])
    for name in ("=1+1", "+1", "-1", "@A1", " =2", '<b>Zoë, "Z"'):
        hand_in(tmp_path / f"in/{name}.ipynb", sheet, {ANSWER: "<script>alert(1)</script>"})
    assert grade(sheet.path).keys() == {"'=1+1", "'+1", "'-1", "'@A1", "' =2", '<b>Zoë, "Z"'}
    feedback = (tmp_path / 'out/feedback/<b>Zoë, "Z".html').read_text(encoding="utf-8")
    assert "&lt;b&gt;Zoë" in feedback and "&lt;script&gt;" in feedback and "<script" not in feedback


def test_answers_are_found_in_nbgraders_layout_and_in_damaged_notebooks(square, tmp_path):
    folder = tmp_path / "in"
    hand_in(folder / f"layout/{tmp_path.name}/a.ipynb", square, {ANSWER: "this"})
    hand_in(folder / "layout/zz-other-assignment/a.ipynb", square, {ANSWER: "not this"})
    hand_in(folder / "renamed/a (1).ipynb", square, {ANSWER: "this"})
    hand_in(folder / "renamed/.ipynb_checkpoints/a.ipynb", square, {ANSWER: "not this"})
    released = square.student.cells[0]
    (folder / "bare.ipynb").write_text(json.dumps({"cells": [{"id": released.id, "source": ["th", "is"]}]}))
    (folder / "copied.ipynb").write_text(json.dumps({"cells": [{**released, "source": "this"}, released]}))
    found = {each.student: each.answers for each in read_submissions(folder, [square])}
    assert found == dict.fromkeys(("layout", "renamed", "bare", "copied"), {ANSWER: "this"})  # noqa: RUF024


def test_a_pasted_cell_answers_the_question_that_it_checks(tmp_path):
    (sheet,) = read_assignment([SAMPLE])
    notebook = hand_in(tmp_path / "a.ipynb", sheet, {"reduce61": "first\n%check reduce61"})
    pasted = nbformat.v4.new_code_cell(
        "second\n%check multiply61", metadata=cell_named(notebook, "reduce61").metadata
    )
    notebook.cells.append(pasted)
    nbformat.write(notebook, tmp_path / "a.ipynb")
    (submission,) = read_submissions(tmp_path, [sheet])
    assert [submission.answers[name].split()[0] for name in ("reduce61", "multiply61")] == ["first", "second"]
