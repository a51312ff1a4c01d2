"""Every exercise of the course, with the official tools hidden."""

from collections import Counter

import pytest
from course_helpers import EXERCISES, LESSONS, answers, read_lesson, stem

from jazzlab.course.exercises import load_exercise
from jazzlab.course.judging import Judge
from jazzlab.course.review import faults


@pytest.fixture(scope="module")
def judge():
    with Judge() as shared:
        yield shared


@pytest.mark.parametrize("path", EXERCISES, ids=stem)
def test_the_solution_passes_and_the_rest_fail(path, judge, monkeypatch):
    monkeypatch.setenv("JAZZLAB_TOOLCHAIN", "none")
    exercise = load_exercise(path)
    assert exercise.solution and exercise.wrong and exercise.hints
    assert list(faults(exercise, judge)) == []


def test_each_exercise_has_its_own_name_and_one_place_in_the_course():
    used = Counter(answer.exercise for path in LESSONS for _, answer in answers(read_lesson(path)))
    assert used == Counter(map(stem, EXERCISES))
    assert set(used.values()) == {1}
