"""`jazzlab exercises`."""

from __future__ import annotations

from pathlib import Path
from time import perf_counter
from typing import Annotated

import typer

from jazzlab.cli.course import lessons_here
from jazzlab.course.exercises import FOLDER, exercise_files, load_exercise
from jazzlab.course.judging import Judge
from jazzlab.errors import JazzLabError
from jazzlab.settings import need_tool


def main(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(exists=True, help="Exercise files, or folders of them. By default, the course's."),
    ] = None,
    record: Annotated[
        bool, typer.Option("--record", help="Also write the recordings of proof exercises.")
    ] = False,
    show: Annotated[bool, typer.Option("--show", help="Also print each judgement.")] = False,
    timed: Annotated[bool, typer.Option("--timed", help="Also measure cycle budgets.")] = False,
) -> None:
    """Try exercises: each solution must pass, and each starter and wrong answer must fail."""
    if record:
        need_tool("easycrypt")
    places = paths or [lessons_here() / FOLDER]
    files = [file for place in places for file in (exercise_files(place) if place.is_dir() else [place])]
    if not files:
        raise JazzLabError("there is no exercise to try", hint="An exercise is a file that ends in .toml.")
    failures = 0
    with Judge() as judge:
        for file in files:
            start = perf_counter()
            try:
                found = _try(file, judge, record, show, timed)
            except JazzLabError as error:
                found = [str(error)]
            failures += bool(found)
            heading = f"{'FAILED' if found else 'ok    '} {file.stem} ({perf_counter() - start:.1f} s)"
            print("\n".join([heading, *found]).replace("\n", "\n       "), flush=True)
    print(f"{len(files) - failures} of {len(files)} passed")
    raise typer.Exit(1 if failures else 0)


def _try(file: Path, judge: Judge, record: bool, show: bool, timed: bool) -> list[str]:
    from jazzlab.course import review
    from jazzlab.display.judgement import judgement_view

    exercise = load_exercise(file)
    if show:
        answers = {"solution": exercise.solution, "starter": exercise.starter}
        for what, answer in (answers | {each.why: each.answer for each in exercise.wrong}).items():
            print(f"--- {what}\n{judgement_view(judge.judge(exercise, answer)).text}\n")
    if not record or exercise.language != "easycrypt":
        return list(review.faults(exercise, judge, timed=timed))
    found, recording = review.record(exercise, judge)
    if not found:
        recording.write(review.recording_path(exercise))
    return found
