"""`jazzlab assign`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from jazzlab.errors import JazzLabError


def main(
    paths: Annotated[list[Path], typer.Argument(exists=True, help="Your notebooks, or folders of them.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The students' folder.")] = Path("release"),
    hints: Annotated[bool, typer.Option(help="Hand out the exercises' hints.")] = True,
    check: Annotated[
        bool, typer.Option(help="First see that each solution passes and each starter does not.")
    ] = True,
    sandbox: Annotated[bool, typer.Option(help="Try Python solutions confined, as grading does.")] = True,
) -> None:
    """Make the students' version of notebooks, without solutions or hidden tests."""
    from jazzlab.cli.progress import progress_bars
    from jazzlab.course.assignments.grading import Grader
    from jazzlab.course.assignments.isolation import Limits
    from jazzlab.course.assignments.questions import read_assignment
    from jazzlab.course.assignments.release import leaks, release_files
    from jazzlab.course.output import check_output, write_output

    sheets = read_assignment(paths)
    files = release_files(sheets, hints=hints)
    check_output(output, files)
    warnings = list(leaks(sheets, files))
    if check:
        with progress_bars() as progress:
            found = list(Grader(sheets, Limits(), progress=progress, sandbox=sandbox).try_out())
        if faults := [text for is_certain, text in found if is_certain]:
            raise JazzLabError("\n".join(faults), hint="Nothing was written. --no-check skips this trial.")
        warnings += [text for _, text in found]
    write_output(output, files)

    questions = [question for sheet in sheets for question in sheet.questions]
    for question in questions:
        print(f"{question.points:>5g}  {question.name}{'' if question.exercise else ' (marked by hand)'}")
    print(f"{sum(question.points for question in questions):>5g}  points in all")
    print(f"Wrote to {output}: {', '.join(sorted(files))}")
    for warning in warnings:
        print(f"warning: {warning}")
