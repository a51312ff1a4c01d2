"""Grades a generated class for the sample assignment, checks every mark, and prints the time.

    python benchmarks/grading.py [--students 200] [--spellings 2] [--jobs N]

Each student has a right or a wrong answer to each question, in a notebook that is rearranged and named in a
random mixture of the ways in tests/submission_variations.py. Equal answers are judged once, so the time
depends on how many differ: `--spellings` is the number of versions of each, which differ in a comment.
"""

import argparse
import random
import resource
import sys
import time
from collections import Counter
from copy import deepcopy
from pathlib import Path

import nbformat

from jazzlab import host
from jazzlab.course.assignments.questions import read_assignment
from jazzlab.course.assignments.submissions import read_submissions
from jazzlab.course.assignments.validation import with_validation
from jazzlab.settings import find_tool

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from classroom_helpers import SAMPLE, cell_named, read_marks
from submission_variations import EDITS, LAYOUTS, save

# The answer cell of each question, its points, how to comment in it, and an edit that makes it wrong.
QUESTIONS = {
    "hash": ("hash-answer", "2", "# {}", ("(h + m) * r", "(h * r + m)")),
    "reduce61": ("reduce61", "2", "// {}", ("low = less if !cf;", "")),
    "multiply61": ("multiply61", "3", "// {}", ("high <<= 3;", "high <<= 2;")),
    "fold-is-sound": ("fold-is-sound", "2", "(* {} *)", ("by rewrite modzMDl.", "move=>/#.")),
}


def write_class(folder, students, spellings):
    """Writes the submissions, and returns the marks that each student should get."""
    (sheet,) = read_assignment([SAMPLE])
    released, careful = with_validation(sheet), nbformat.read(SAMPLE / "submissions/careful.ipynb", 4)
    generator, expected = random.Random(61), {}
    for number in range(students):
        notebook, marks = deepcopy(released), {"missed-mistake": "not graded"}
        for name, (cell, points, comment, mistake) in QUESTIONS.items():
            is_right = generator.random() < 0.75
            first, rest = cell_named(careful, cell).source.split("\n", 1)
            note = comment.format(f"version {generator.randrange(spellings)}")
            cell_named(
                notebook, cell
            ).source = f"{first}\n{note}\n{rest if is_right else rest.replace(*mistake)}"
            marks[name] = points if is_right else "0"
        other = released
        if number % 20 == 19:  # Two notebooks that disagree on one answer.
            other, layout = deepcopy(notebook), LAYOUTS[6]
            right = cell_named(careful, "reduce61").source
            wrong = right.replace(*QUESTIONS["reduce61"][3])
            cell_named(other, "reduce61").source = right if marks["reduce61"] == "0" else wrong
            marks["reduce61"] = "not graded"
        else:
            layout = generator.choice(LAYOUTS)
        for group in EDITS:
            if generator.random() < 0.5:
                generator.choice(group)(notebook)
        if not find_tool("easycrypt"):
            marks["fold-is-sound"] = "not graded"
        save(folder, student := f"student{number:03}", layout, notebook, other)
        expected[student] = marks
    (folder / "README.txt").write_text("Downloaded on Friday.", encoding="utf-8")
    found = (each for submission in read_submissions(folder, [sheet]) for each in submission.found.items())
    distinct = {(name, attempt.readings[0]) for name, each in found for attempt in each.attempts}
    print(f"{students} students, {len(distinct)} distinct answers", flush=True)
    return expected


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=200)
    parser.add_argument("--spellings", type=int, default=2)
    parser.add_argument("--jobs", default="2")
    options = parser.parse_args()
    with host.temporary_folder() as folder:
        expected = write_class(folder / "in", options.students, options.spellings)
        command = [sys.executable, "-m", "jazzlab", "grade", SAMPLE, folder / "in", "-o", folder / "out"]
        start = time.perf_counter()
        print(host.run([*command, "--jobs", options.jobs, "--timeout", "900"]).text)
        seconds, usage = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
        marks = read_marks(folder / "out")
    wrong = [
        f"{student}, {name}: {marks[student][name]}, not {mark} ({marks[student]['notes']})"
        for student, row in expected.items()
        for name, mark in row.items()
        if marks[student][name] != mark
    ] + [f"{student} is no student" for student in marks.keys() - expected.keys()]
    kinds = Counter(
        mark if mark in ("0", "not graded") else "full" for row in expected.values() for mark in row.values()
    )
    print(
        *wrong,
        f"{len(wrong)} of {kinds.total()} marks are not as expected; expected: {dict(kinds)}",
        sep="\n",
    )
    print(f"Grading took {seconds:.0f} s, and {usage.ru_utime + usage.ru_stime:.0f} s of processor time")
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main())
