"""`jazzlab grade`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer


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
) -> None:
    """Mark a folder of submissions with your own checks. Writes marks.csv and a page for each student.

    Submissions are code, and run with your rights: grade in a container.
    """
    from jazzlab.cli.progress import progress_bars
    from jazzlab.course.assignments.grading import Grader
    from jazzlab.course.assignments.isolation import Limits
    from jazzlab.course.assignments.questions import read_assignment
    from jazzlab.course.assignments.reports import MARKS, feedback_names, report_files
    from jazzlab.course.assignments.submissions import read_submissions
    from jazzlab.course.output import check_output, write_output

    sheets = read_assignment(paths)
    handed_in = read_submissions(submissions, sheets, ignored=output)
    check_output(output, [MARKS, *feedback_names(each.student for each in handed_in)])
    output.mkdir(parents=True, exist_ok=True)  # A folder that cannot be made should not cost an hour.
    with progress_bars() as progress:
        grader = Grader(sheets, Limits(timeout, memory), jobs, progress)
        ungradable = grader.ungradable()
        results = grader.grade(handed_in, ungradable)
    write_output(output, report_files(grader.questions, results))

    for question in grader.questions:
        statuses = [result.marks[question.name].status for result in results]
        counts = (f"{statuses.count(each)} {each}" for each in ("passed", "failed", "not graded"))
        why = f" ({ungradable[question.name]})" if question.name in ungradable else ""
        print(f"{question.name}: {', '.join(counts)}{why}")
    print(f"Wrote {output / MARKS}, and a page for each of its {len(results)} rows in {output / 'feedback'}")
