"""One notebook's cells and outputs as HTML, through nbconvert."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

from nbconvert import TemplateExporter

from jazzlab import host
from jazzlab.course.answers import read_answer
from jazzlab.course.exercises import Exercise, find_exercise
from jazzlab.course.site.prose import code_html, markdown_html

TEMPLATES = Path(__file__).parent / "templates"
_PREFERENCE = ("text/html", "text/markdown", "image/svg+xml", "image/png", "image/jpeg", "text/plain")


def cells_html(notebook: Any, folder: Path, finish: Callable[[str], str], solutions: bool) -> str:
    """`finish` is applied to the HTML of each Markdown cell."""
    language = notebook.metadata.get("kernelspec", {}).get("language", "python")

    def exercise_of(source: str) -> Exercise | None:
        answer = read_answer(source) if solutions else None
        return find_exercise(answer.exercise, folder) if answer else None

    # Not HTMLExporter: it passes outputs through a parser that drops the indentation of goals and listings.
    exporter = TemplateExporter(
        raw_template=host.read_text(TEMPLATES / "cells.html.j2"),
        template_name="basic",
        filters={
            "prose": lambda text, attachments=None: finish(markdown_html(text, attachments)),
            "code": lambda text, name=language: code_html(text, name),
            "exercise": exercise_of,
            "filter_data_type": lambda data: [kind for kind in _PREFERENCE if kind in data][:1],
        },
    )
    return str(exporter.from_notebook_node(notebook)[0])
