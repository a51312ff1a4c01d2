"""`%check`, `%hint` and `%solution` in real kernels."""

import pytest
from notebook_helpers import Notebook

from jazzlab.course.exercises import find_exercise
from jazzlab.course.lessons import answer_cell


@pytest.fixture(scope="module")
def notebook(tmp_path_factory):
    with Notebook(
        "jasmin", cwd=tmp_path_factory.mktemp("lesson"), env={"JAZZLAB_TOOLCHAIN": "none"}
    ) as kernel:
        yield kernel


@pytest.mark.parametrize("name", ["majority", "message-blocks", "even-sum"])
def test_a_garbled_answer_says_not_yet_and_raises_nothing(notebook, name):
    assert f"{name}: not yet" in notebook.succeed(answer_cell(find_exercise(name), "{ ( oops")).text


def test_an_answer_is_seen_by_its_own_cell_alone(notebook):
    exercise = find_exercise("majority")
    notebook.succeed("export fn majority(reg u64 a b c) -> reg u64 { a = 77; return a; }")
    shown = notebook.succeed(
        f"{answer_cell(exercise, exercise.solution)}\n%call majority(1, 3, 2)\n%call nothing()"
    ).text
    assert "majority: solved" in shown and "= 3" in shown and "%call could not run" in shown
    assert "= 77" in notebook.succeed("%call majority(1, 3, 2)").text


def test_the_notebook_cannot_redefine_the_specification_of_a_verify_judge(notebook):
    exercise = find_exercise("promise-enough")
    notebook.succeed("%%python\ndef total(message, count):\n    return 0")
    # Under the notebook's `total`, the loop's invariant would be false of this solution.
    assert "promise-enough: solved" in notebook.succeed(answer_cell(exercise, exercise.solution)).text


def test_an_attempt_leaves_the_lessons_proof_where_it_was(notebook):
    exercise = find_exercise("even-sum")
    opening = "require import AllCore IntDiv List. op double (x : int) : int = x + x."
    notebook.succeed(f"%%easycrypt\n{opening} lemma and_swap (a b : bool) : a /\\ b => b /\\ a. proof.")
    assert "even-sum: recorded" in notebook.succeed(answer_cell(exercise, exercise.solution)).text
    assert "hb: b" in notebook.succeed("%%easycrypt\nmove=> [ha hb].").text


def test_hints_come_one_at_a_time_and_then_the_solution(notebook):
    exercise = find_exercise("majority")
    for count in range(1, len(exercise.hints) + 1):
        shown = notebook.succeed("%hint majority").text
        assert [hint for hint in exercise.hints if hint in shown] == list(exercise.hints[:count])
    assert "%solution majority" in shown
    assert exercise.solution in notebook.succeed("%solution majority").text


def test_an_empty_cell_gets_the_starter_back(notebook):
    assert find_exercise("majority").starter in notebook.succeed("%check majority").text


def test_a_python_notebook_finds_an_exercise_beside_it(written, tmp_path):
    written(
        "python",
        "starter = ''\n[[judge]]\nkind = 'script'\ncode = 'def judge(a): assert a.x == 1; return \"one\"'",
    )
    with Notebook("python3", cwd=tmp_path) as python:
        python.succeed("%load_ext jazzlab\nx = 5")
        assert "private: solved" in python.succeed("x = 1\n%check private").text
        assert python.succeed("print(x)").text == "5\n"
        assert "without a solution" in python.run("%solution private").error
