"""Every notebook of the course runs from top to bottom, with the official tools and without them."""

import pytest

from jazzlab.cli.course import copy_course
from jazzlab.cli.notebooks import run_notebook
from jazzlab.resources import COURSE, NOTEBOOKS

LESSONS = sorted(path.name for path in NOTEBOOKS.glob("*.ipynb"))
WITH_TOOLS = pytest.param(
    "required", marks=pytest.mark.needs("jasminc", "jasmin-ct", "jasmin2ec", "easycrypt")
)


def test_the_course_starts_with_the_tour():
    assert "01-tour.ipynb" in LESSONS


@pytest.mark.parametrize("toolchain", ["none", WITH_TOOLS])
@pytest.mark.parametrize("lesson", LESSONS)
def test_lesson_runs(lesson, toolchain, tmp_path, monkeypatch):
    monkeypatch.setenv("JAZZLAB_TOOLCHAIN", toolchain)
    copy_course(COURSE, tmp_path)
    notebook = run_notebook(tmp_path / "notebooks" / lesson, timeout=600)
    for cell in notebook.cells:
        outputs = cell.get("outputs", [])
        failed = any(output.output_type == "error" for output in outputs)
        assert failed == ("raises-exception" in cell.metadata.get("tags", ())), cell.source
        assert not [output.text for output in outputs if output.get("name") == "stderr"], cell.source
