"""`jazzlab grade`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from jazzlab.errors import JazzLabError

_UNCONFINED = (
    "warning: Python answers are NOT confined, because {}. They run with your rights, and can read your "
    "solutions, other students' work and your other files."
)


def main(
    paths: Annotated[list[Path], typer.Argument(exists=True, help="What you gave to `jazzlab assign`.")],
    submissions: Annotated[
        Path, typer.Argument(exists=True, file_okay=False, help="A notebook or a folder for each student.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The results' folder.")] = Path("graded"),
    jobs: Annotated[
        int | None, typer.Option("--jobs", "-j", min=1, help="Answers at a time. Default: one for each CPU.")
    ] = None,
    timeout: Annotated[int, typer.Option(min=1, help="Seconds allowed for one answer.")] = 120,
    memory: Annotated[int, typer.Option(min=1, help="Megabytes allowed for one answer.")] = 2048,
    sandbox: Annotated[bool, typer.Option(help="Confine Python answers with bubblewrap.")] = True,
) -> None:
    """Mark a folder of submissions with your own checks. Writes marks.csv and a page for each student.

    Enter marks and comments of your own in by-hand.csv, and run this again.
    """
    from jazzlab.cli.progress import progress_bars
    from jazzlab.course.assignments import hand_marks
    from jazzlab.course.assignments.grading import Grader
    from jazzlab.course.assignments.isolation import Limits
    from jazzlab.course.assignments.questions import read_assignment
    from jazzlab.course.assignments.reports import MARKS, feedback_names, report_files
    from jazzlab.course.assignments.submissions import other_files, read_submissions
    from jazzlab.course.output import check_output, write_output

    sheets = read_assignment(paths)
    handed_in = read_submissions(submissions, sheets, ignored=output)
    students, by_hand = [each.student for each in handed_in], output / hand_marks.FILE
    questions = [question for sheet in sheets for question in sheet.questions]
    # A fault in the output folder should be found before the hour of grading, and not after it.
    try:
        check_output(output, [MARKS, *feedback_names(students)])
    except JazzLabError as error:
        advice = f"{error.hint} Marks and comments of your own go in {by_hand}."
        raise JazzLabError(error.message, hint=advice) from None
    hand_marks.read_entries(by_hand, questions, students)
    output.mkdir(parents=True, exist_ok=True)
    if others := other_files(submissions):
        print(f"Left out, as neither a notebook nor a folder: {', '.join(others)}")
    with progress_bars() as progress:
        hidden = (submissions, output)
        grader = Grader(sheets, Limits(timeout, memory), jobs, progress, sandbox=sandbox, hidden=hidden)
        if grader.unconfined:
            print(_UNCONFINED.format(grader.unconfined), flush=True)
        ungradable = grader.ungradable()
        results = grader.grade(handed_in, ungradable)
    entries = hand_marks.read_entries(by_hand, questions, students)  # It may have been edited meanwhile.
    results = [hand_marks.with_entries(result, questions, entries) for result in results]
    write_output(output, report_files(questions, results))
    hand_marks.write_entries(by_hand, questions, results, entries)

    for question in questions:
        statuses: list[str] = [result.marks[question.name].status for result in results]
        shown = ("passed", "failed", "not graded", *["by hand"] * ("by hand" in statuses))
        why = f" ({ungradable[question.name]})" if question.name in ungradable else ""
        print(f"{question.name}: {', '.join(f'{statuses.count(each)} {each}' for each in shown)}{why}")
    for result in results:
        for name in (name for name, mark in result.marks.items() if mark.reason == hand_marks.OUTDATED):
            print(f"warning: {name} of {result.submission.student} was {hand_marks.OUTDATED}")
    print(f"Wrote {output / MARKS}, and a page for each of its {len(results)} rows in {output / 'feedback'}")
    if any(mark.status == "not graded" for result in results for mark in result.marks.values()):
        print(f"What is not graded is listed in {by_hand}. Enter points and comments there, and grade again.")
