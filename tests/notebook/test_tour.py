"""The tour runs in a learner's copy of the course. tests/course runs every lesson where it stands."""

import pytest

from jazzlab.cli.course import copy_course
from jazzlab.cli.notebooks import run_notebook
from jazzlab.resources import COURSE

WITH_TOOLS = pytest.mark.needs("jasminc", "jasmin-ct", "jasmin2ec", "easycrypt")


@pytest.mark.parametrize("toolchain", ["none", pytest.param("required", marks=WITH_TOOLS)])
def test_the_tour_runs_and_says_who_produced_its_results(toolchain, tmp_path, monkeypatch):
    monkeypatch.setenv("JAZZLAB_TOOLCHAIN", toolchain)
    copy_course(COURSE, tmp_path)
    tour = run_notebook(tmp_path / "notebooks/01-tour.ipynb", timeout=600)
    outputs = [output for cell in tour.cells for output in cell.get("outputs", ())]
    text = "\n".join(output.get("data", {}).get("text/plain", "") for output in outputs)
    assert ("[jasminc" in text) == (toolchain == "required")
    assert ("recorded" in text.lower()) == (toolchain == "none")
    assert "DISAGREE" not in text
