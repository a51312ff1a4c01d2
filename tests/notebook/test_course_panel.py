"""The course panel, the terminal and the look of outputs, in JupyterLab in Chromium."""

import shutil
from pathlib import Path

import pytest
from browser_helpers import CHROMIUM, lab
from playwright.sync_api import expect

from jazzlab import resources
from jazzlab.course import attempts
from jazzlab.course.exercises import find_exercise
from jazzlab.course.lessons import answer_cell

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs Chromium on PATH")
START = "notebooks/00-start.ipynb"


@pytest.fixture(scope="module")
def jupyter(tmp_path_factory):
    with lab(
        tmp_path_factory.mktemp("lab"), {"JAZZLAB_TOOLCHAIN": "none", "PATH": "/usr/bin:/bin"}
    ) as jupyter:
        yield jupyter


def test_work_survives_a_session_that_forgets_everything(jupyter, tmp_path):
    page, panel, exercise = jupyter.page, jupyter.page.locator("#jazzlab-course"), find_exercise("warm-up")
    jupyter.command("jazzlab:show-course")
    expect(panel).to_contain_text("0 of")
    panel.get_by_role("link", name=exercise.title).click()
    expect(page.locator(".jp-Cell.jp-mod-active")).to_contain_text(f"Exercise: {exercise.title}")
    jupyter.open(START)  # This waits for its kernel.
    editor = jupyter.document.locator(".jp-CodeCell .cm-content", has_text="%check warm-up")
    editor.click()
    editor.fill(answer_cell(exercise, f"// my own\n{exercise.solution}"))
    editor.press("Control+Enter")
    expect(panel).to_contain_text("1 of")
    with page.expect_download() as download:
        panel.get_by_role("button", name="Download my work").click()
    download.value.save_as(tmp_path / "work.zip")

    shutil.rmtree(jupyter.folder / attempts.FOLDER)
    shutil.copy(resources.COURSE / START, jupyter.folder / START)
    page.evaluate("jupyterapp.shell.currentWidget.context.revert()")
    expect(jupyter.document).not_to_contain_text("my own")
    with page.expect_file_chooser() as chooser:
        panel.get_by_role("button", name="Restore").click()
    chooser.value.set_files(tmp_path / "work.zip")
    expect(panel).to_contain_text("Restored 1 file, and progress on 1 exercise.")
    expect(panel).to_contain_text("1 of")
    assert "my own" in page.evaluate("jupyterapp.shell.currentWidget.context.model.toString()")


def test_a_wrong_file_is_refused_with_its_cause(jupyter):
    jupyter.command("jazzlab:show-course")
    with jupyter.page.expect_file_chooser() as chooser:
        jupyter.page.get_by_role("button", name="Restore").click()
    chooser.value.set_files(resources.COURSE / START)
    expect(jupyter.page.locator("#jazzlab-course")).to_contain_text("not an archive of JazzLab work")


def test_the_terminal_finds_jazzlab(jupyter):
    jupyter.command("terminal:create-new", cwd="notebooks")
    jupyter.page.locator(".xterm-screen").click()
    jupyter.page.keyboard.type("jazzlab --help; echo $? > .status; exit\n")
    expect(jupyter.page.locator(".xterm-screen")).to_have_count(0)
    assert (jupyter.folder / "notebooks/.status").read_text() == "0\n"


DISPLAYS = [
    "fn v(reg u256 a b) -> reg u256 { a +4u64= b; return a; }  // This makes it a long line.\n"
    "fn w(reg u256 a b) -> reg u256 { a +8u32= b; return a; }\n"
    "%equiv v w\n%trace v(2**255 - 1, 77)\n%asm v\n%progress",
    "export fn f(reg u64 p) { *p = 0; }",
    "export fn g(reg u64 x) -> reg u64 { x = x; x += 1; return x; }\n"
    "%prove g ensures res == (x + 1) % 2**64\n%asm g",
    "export fn g(reg u64 x) -> reg u64 { x = x; x += 2; return x; }",
]


def test_outputs_are_whole_and_legible_in_a_narrow_window(jupyter):
    jupyter.page.set_viewport_size({"width": 900, "height": 2400})
    jupyter.new_notebook("displays", "jasmin", *DISPLAYS)
    for index, last in enumerate(("exercises solved", "Hint:", "holds", "Defined")):
        jupyter.run(index)
        expect(jupyter.cell(index)).to_contain_text(last)
    expect(jupyter.cell(2)).to_have_attribute("data-jazzlab-output", "superseded")
    for theme in ("JupyterLab Light", "JupyterLab Dark"):
        jupyter.command("apputils:change-theme", theme=theme)
        expect(jupyter.page.locator("body")).to_have_attribute("data-jp-theme-name", theme)
        assert jupyter.document.evaluate(Path(__file__).with_name("legibility.js").read_text()) == []
