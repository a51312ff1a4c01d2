"""The lessons of a copy of the course, the state of each exercise, and where to go on."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from jazzlab import resources
from jazzlab.course import exercises
from jazzlab.course.answers import CHECK_LINE
from jazzlab.course.attempts import Attempt, read_attempts
from jazzlab.course.notebook_files import read_notebook
from jazzlab.errors import JazzLabError

LESSONS = "notebooks"


@dataclass(frozen=True)
class Task:
    """An exercise as it stands for this learner."""

    name: str
    title: str
    status: str
    """That of its best attempt, or "left"."""
    cell: str = ""
    """The id of the cell that states it, if the notebook still has one."""

    @property
    def done(self) -> bool:
        """Without EasyCrypt, "recorded" is as far as a proof can get."""
        return self.status in ("solved", "recorded")


@dataclass(frozen=True)
class Lesson:
    path: Path
    title: str
    tasks: tuple[Task, ...]


@dataclass(frozen=True)
class Progress:
    lessons: tuple[Lesson, ...]
    others: tuple[Task, ...]
    """Attempted exercises that belong to no lesson, such as an assignment's."""
    next_lesson: Lesson | None
    """None when every exercise is done."""
    next_task: Task | None
    """None to start `next_lesson` from its top."""
    problems: tuple[str, ...]
    """Files that could not be read."""


def is_course(folder: Path) -> bool:
    return (folder / LESSONS / exercises.FOLDER).is_dir()


def course_root(folder: Path) -> Path:
    """The copy of the course that a folder is in, or else the folder itself. Attempts are kept there."""
    return next(filter(is_course, (folder, *folder.parents)), folder)


def read_progress(root: Path) -> Progress:
    """Outside a copy of the course, the lessons are the packaged ones."""
    attempts, problems = read_attempts(root)
    folder = root / LESSONS if is_course(root) else resources.NOTEBOOKS
    lessons = tuple(_lesson(path, attempts, problems) for path in _lesson_paths(folder))
    names = {task.name for lesson in lessons for task in lesson.tasks}
    others = tuple(Task(name, name, each.status) for name, each in attempts.items() if name not in names)
    latest = max(names & attempts.keys(), key=lambda name: attempts[name].time, default=None)
    return Progress(lessons, others, *_next(lessons, latest), tuple(problems))


def _lesson_paths(folder: Path) -> Iterator[Path]:
    """The numbered notebooks, without copies such as `02-jasmin-Copy1.ipynb`."""
    last = None
    for path in sorted(folder.glob("[0-9]*-*.ipynb"), key=lambda path: path.stem):
        if last is None or not path.stem.startswith(last):
            last = path.stem
            yield path


def _lesson(path: Path, attempts: Mapping[str, Attempt], problems: list[str]) -> Lesson:
    try:
        cells = read_notebook(path).cells
    except JazzLabError as error:
        problems.append(error.message)
        cells = []
    heading = re.match(r"# (?:\d+\. )?(.+)", cells[0].source) if cells else None
    number = path.stem.partition("-")[0].lstrip("0")
    title = f"{number}. " * bool(number) + (heading[1] if heading else path.stem)
    positions: dict[str, int] = {}
    for index, cell in enumerate(cells):
        if cell.cell_type == "code" and (check := CHECK_LINE.search(cell.source)):
            positions.setdefault(check[1], index)
    files = exercises.exercise_files(path.parent / exercises.FOLDER / path.stem)
    tasks = []
    for file in sorted(files, key=lambda file: positions.get(file.stem, len(cells))):
        name, position = file.stem, positions.get(file.stem)
        status = attempts[name].status if name in attempts else "left"
        statement = "" if position is None else cells[max(0, position - 1)].get("id", "")
        try:
            tasks.append(Task(name, exercises.load_exercise(file).title, status, statement))
        except JazzLabError as error:
            problems.append(error.message)
    return Lesson(path, title, tuple(tasks))


def _next(lessons: tuple[Lesson, ...], latest: str | None) -> tuple[Lesson | None, Task | None]:
    """The first open exercise from the one last checked, or the top of a lesson that is not begun."""
    places = [(lesson, task) for lesson in lessons for task in lesson.tasks or (None,)]
    if all(task is None or task.done for _, task in places):
        return None, None
    start = next((n for n, (_, task) in enumerate(places) if task and task.name == latest), 0)
    # A lesson without exercises is offered only until something after it has been checked.
    begun = max((n for n, (_, task) in enumerate(places) if task and task.status != "left"), default=-1)
    order = [*range(start, len(places)), *range(start)]
    lesson, task = next(places[n] for n in order if (not t.done if (t := places[n][1]) else n > begun))
    return lesson, task if any(each.status != "left" for each in lesson.tasks) else None
