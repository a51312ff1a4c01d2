"""A definition that a lesson shows has the tokens of the one with its name in examples/.

It may leave out the whole of its contract, which most lessons come too early for.
"""

from collections import defaultdict
from difflib import SequenceMatcher

import pytest
from course_helpers import LESSONS, answers, read_lesson, shown_definitions, stem, text_definitions

from jazzlab.course.clauses import without_clauses
from jazzlab.course.exercises import find_exercise
from jazzlab.resources import EXAMPLES, NOTEBOOKS

LANGUAGES = {".jazz": "jasmin", ".jinc": "jasmin", ".ec": "easycrypt", ".eca": "easycrypt"}


def by_name(definitions):
    versions = defaultdict(list)
    for language, name, words in definitions:
        versions[language, name].append(words)
    return dict(versions)


@pytest.fixture(scope="module")
def examples():
    files = (path for path in sorted(EXAMPLES.rglob("*")) if path.suffix in LANGUAGES)
    return by_name(
        each for path in files for each in text_definitions(LANGUAGES[path.suffix], path.read_text())
    )


def drifted(definitions, originals):
    found = []
    for language, name, words in definitions:
        versions = originals.get((language, name), [words])
        if words not in versions and words not in map(without_clauses, versions):
            changes = SequenceMatcher(None, words, versions[0], autojunk=False).get_opcodes()
            _, ours, _, theirs, _ = next(change for change in changes if change[0] != "equal")
            here, there = " ".join(words[ours : ours + 8]), " ".join(versions[0][theirs : theirs + 8])
            found.append(f"{name}: `{here}` in place of `{there}`")
    return found


@pytest.mark.parametrize("path", LESSONS, ids=stem)
def test_a_lesson_shows_the_code_of_the_examples(path, examples):
    assert drifted(shown_definitions(read_lesson(path)), examples) == []


@pytest.mark.parametrize("path", LESSONS, ids=stem)
def test_exercises_are_given_the_definitions_that_their_lesson_shows(path):
    lesson = read_lesson(path)
    for position, answer in answers(lesson):
        exercise = find_exercise(answer.exercise)
        above = lesson.copy()
        above.cells = lesson.cells[:position]
        given = text_definitions(exercise.language, exercise.context)
        assert drifted(given, by_name(shown_definitions(above))) == [], exercise.name


@pytest.mark.parametrize(
    ("old", "new", "culprit"),
    [
        ("excess *= 5", "excess *= 4", "fold"),
        ("130 - 5.", "130 - 3.", "p"),
        ("  ring.", "  done.", "the proof of horner"),
    ],
)
def test_an_edit_to_the_tour_is_noticed_unless_it_is_a_variation(old, new, culprit, examples):
    tour = read_lesson(NOTEBOOKS / "01-tour.ipynb")
    cell = next(cell for cell in tour.cells if cell.cell_type == "code" and old in cell.source)
    cell.source = cell.source.replace(old, new)
    assert [line.split(":")[0] for line in drifted(shown_definitions(tour), examples)] == [culprit]
    cell.metadata["tags"] = ["variation"]
    assert drifted(shown_definitions(tour), examples) == []


def test_a_contract_that_is_shown_must_be_the_examples(examples):
    lab = read_lesson(NOTEBOOKS / "18-x25519.ipynb")
    cell = next(cell for cell in lab.cells if 'requires = "bit <= 1"' in cell.source)
    cell.source = cell.source.replace('requires = "bit <= 1"', 'requires = "bit <= 0"')
    assert [line.split(":")[0] for line in drifted(shown_definitions(lab), examples)] == ["swap4"]
