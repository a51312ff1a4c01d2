"""The table of lessons and exercises that `%progress` and the course panel show."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from jazzlab.display.view import View, render

if TYPE_CHECKING:
    from jazzlab.course.progress import Lesson, Progress, Task

_MARKS = {"solved": ("✓", "good"), "recorded": ("≈", "info"), "tried": ("✗", "warn"), "left": ("○", "muted")}
_RECORDED = "A recorded proof matches a recording. It is solved only once EasyCrypt has checked it."


def progress_view(progress: Progress, folder: Path | None) -> View:
    """Links are relative to `folder`. With None there are none, for lessons that JupyterLab cannot open."""

    def link(lesson: Lesson, task: Task | None = None) -> str | None:
        if folder is None:
            return None
        path = quote(Path(os.path.relpath(lesson.path, folder)).as_posix())
        return f"{path}#cell-id={quote(task.cell)}" if task and task.cell else path

    tasks = [task for lesson in progress.lessons for task in lesson.tasks]
    counts = Counter(task.status for task in tasks)
    rest = [f"{counts[status]} {status}" for status in ("recorded", "tried", "left") if counts[status]]
    summary = ", ".join([f"{counts['solved']} of {len(tasks)} exercises solved", *rest])
    lesson, task = progress.next_lesson, progress.next_task
    onward = lesson and (f"{task.title}, in {lesson.title}" if task else lesson.title)
    notes = [*[_RECORDED] * bool(counts["recorded"]), *progress.problems]
    html = render(
        "progress.html",
        progress=progress,
        summary=summary,
        onward=onward,
        link=link,
        marks=_MARKS,
        notes=notes,
    )
    lines = [summary, f"Go on with: {onward}" if onward else "Nothing is left to do."]
    lines += [_line(lesson.title, lesson.tasks) for lesson in progress.lessons]
    lines += [_line("Other exercises", progress.others)] * bool(progress.others)
    return View(html, "\n".join([*lines, *notes]))


def _line(title: str, tasks: Sequence[Task]) -> str:
    names = {status: [task.name for task in tasks if task.status == status] for status in _MARKS}
    groups = [f"\n    {status}: {', '.join(group)}" for status, group in names.items() if group]
    return title + "".join(groups)
