"""Every exercise of the course, with the official tools."""

import pytest
from course_helpers import EXERCISES

from jazzlab.course.exercises import load_exercise
from jazzlab.course.judging import Judge
from jazzlab.course.review import faults, record, recording_path
from jazzlab.prover.recordings import Recording


def written_in(language):
    paths = [path for path in EXERCISES if f'language = "{language}"' in path.read_text(encoding="utf-8")]
    return pytest.mark.parametrize("path", paths, ids=[path.stem for path in paths])


@pytest.fixture(scope="module")
def judge():
    with Judge() as shared:
        yield shared


@pytest.mark.needs("jasminc", "jasmin-ct")
@written_in("jasmin")
def test_jasmin(path, judge):
    assert list(faults(load_exercise(path), judge)) == []


@pytest.mark.needs("easycrypt", "jasmin2ec")
@written_in("easycrypt")
def test_proofs_and_their_recordings(path, judge):
    exercise = load_exercise(path)
    found, fresh = record(exercise, judge)
    assert found == []
    assert Recording.read(recording_path(exercise)).differences(fresh) == []
