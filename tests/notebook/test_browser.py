"""The extension and the views, in JupyterLab in Chromium."""

import re

import nbformat
import pytest
from browser_helpers import CHROMIUM, lab
from playwright.sync_api import expect

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs Chromium on PATH")

KEYWORD_COLOUR = """() => {
    const probe = document.body.appendChild(document.createElement('span'));
    probe.style.color = 'var(--jp-mirror-editor-keyword-color)';
    return getComputedStyle(probe).color;
}"""
LEMMA = "lemma flip (a b : bool) : a /\\ b => b /\\ a.\nproof. (* 😀😀 *)\nmove=> [ha hb]."
COUNT = "fn count(reg u64 x) -> reg u64 {\n  x += 1;\n  x += 1;\n  x += 1;\n  return x;\n}\n%trace count(4)"


@pytest.fixture(scope="module")
def jupyter(tmp_path_factory):
    with lab(tmp_path_factory.mktemp("lab")) as jupyter:
        yield jupyter


@pytest.fixture(autouse=True)
def no_script_errors(jupyter):
    errors = []
    jupyter.page.on("pageerror", lambda error: errors.append(error.stack))
    jupyter.page.on("console", lambda message: errors.append(message.text))
    yield
    assert not [error for error in errors if "extensions/jazzlab" in error]


def expect_keyword(editor, word):
    colour = editor.page.evaluate(KEYWORD_COLOUR)
    expect(editor.locator(".cm-line span").get_by_text(word, exact=True).first).to_have_css("color", colour)


def test_each_cell_is_highlighted_in_its_language(jupyter):
    cells = ("export fn f() {}", "%%easycrypt\nlemma a : true.", "%%python\nlambda: 0", "qed.")
    jupyter.new_notebook("colours", "jasmin", *cells)
    for index, word in enumerate(("export", "lemma", "lambda")):
        expect_keyword(jupyter.cell(index), word)
    jupyter.cell(3).locator(".cm-content").click()
    jupyter.page.keyboard.press("Control+Home")
    jupyter.page.keyboard.type("%%easycrypt\n")
    expect_keyword(jupyter.cell(3), "qed")


def test_a_markdown_fence_takes_the_name_that_pygments_needs(jupyter):
    jupyter.new_notebook("fence", "jasmin", nbformat.v4.new_markdown_cell("```jazz\nexport fn f() {}\n```"))
    keyword = jupyter.cell(0).locator(".jp-RenderedMarkdown span").get_by_text("export", exact=True)
    expect(keyword).to_have_css("color", jupyter.page.evaluate(KEYWORD_COLOUR))


@pytest.mark.parametrize(("name", "word"), [("a.jazz", "stack"), ("a.jinc", "inline"), ("a.ec", "lemma")])
def test_files_are_highlighted(jupyter, name, word):
    (jupyter.folder / name).write_text(f"{word} x")
    jupyter.open(name)
    expect_keyword(jupyter.document, word)


def test_the_kernel_is_told_the_order_of_cells(jupyter):
    report = "%%python\nprint(get_ipython().kernel.lab.request.metadata['jazzlab']['cellOrder'])"
    cells = [nbformat.v4.new_code_cell(code, id=name) for name, code in (("a", report), ("b", ""))]
    jupyter.new_notebook("order", "jasmin", *cells)
    jupyter.run(0)
    expect(jupyter.cell(0)).to_contain_text("['a', 'b']")
    jupyter.command("notebook:move-cell-down")
    jupyter.run(1)
    expect(jupyter.cell(1)).to_contain_text("['b', 'a']")


def test_trace_steps_forward_and_back(jupyter):
    jupyter.new_notebook("trace", "jasmin", COUNT)
    jupyter.run(0)
    values = jupyter.cell(0).locator(".values > div:visible")
    expect(values).to_have_text(["x 4"])
    for button, value in (("Next", 5), ("Next", 6), ("Back", 5)):
        jupyter.cell(0).locator("label:visible", has_text=button).click()
        expect(values).to_have_text([f"x {value}"])
    jupyter.page.keyboard.press("ArrowRight")
    expect(values).to_have_text(["x 6"])
    expect(values.locator("b")).not_to_have_css("background-color", "rgba(0, 0, 0, 0)")


def test_the_panel_cleans_the_goals_of_an_untrusted_notebook(jupyter):
    html = "<b>a goal</b><img src='' onerror='window.ran = true'>"
    goals = {"version": 1, "stale": False, "by": "<i>", "recorded": True, "before": html, "sentences": []}
    output = nbformat.v4.new_output(
        "display_data", {"application/vnd.jazzlab.goals+json": goals, "text/plain": ""}
    )
    jupyter.new_notebook(
        "untrusted", "jasmin", nbformat.v4.new_code_cell("%%easycrypt\nqed.", outputs=[output])
    )
    jupyter.command("jazzlab:show-goals")
    panel = jupyter.page.locator("#jazzlab-goals")
    expect(panel).to_contain_text("a goal")
    expect(panel).to_contain_text("recorded")
    assert panel.locator("[onerror], i").count() == 0


@pytest.mark.needs("easycrypt")
def test_keys_and_the_cursor_move_the_goal_panel(jupyter):
    jupyter.new_notebook(
        "keys", "easycrypt", LEMMA, nbformat.v4.new_markdown_cell("Text"), "split.\nexact ha."
    )
    page, panel = jupyter.page, jupyter.page.locator("#jazzlab-goals")
    jupyter.cell(0).locator(".cm-content").click()
    page.keyboard.press("Control+Home")
    for key, place in (("n", "After 1 of 3"), ("n", "After 2 of 3"), ("n", "After 3 of 3")):
        page.keyboard.press(f"Alt+{key}")
        expect(panel).to_contain_text(place)
    expect(panel).to_contain_text("hb")
    assert "".join(jupyter.document.locator(".jazzlab-sentence").all_inner_texts()) == "move=> [ha hb]."
    for key, place in (
        ("n", "After 1 of 2"),
        ("n", "Failed at 2 of 2"),
        ("p", "After 1 of 2"),
        ("p", "After 3 of 3"),
    ):
        page.keyboard.press(f"Alt+{key}")
        expect(panel).to_contain_text(place)
    page.keyboard.press("ArrowLeft")
    expect(panel).to_contain_text("After 2 of 3")
    expect(panel).not_to_contain_text("hb")
    page.keyboard.type(" ")
    expect(panel).to_contain_text("edited")


@pytest.mark.needs("easycrypt")
def test_a_cell_moved_into_a_proof_runs_where_it_stands(jupyter):
    jupyter.new_notebook("moved", "easycrypt", LEMMA, "by split.\nqed.", "pose c := a.")
    jupyter.run(0)
    jupyter.run(1)
    jupyter.cell(2).locator(".jp-InputPrompt").click()
    jupyter.command("notebook:move-cell-up")
    jupyter.run(1)
    expect(jupyter.cell(1).locator(".jp-OutputArea")).to_contain_text("hb")
    expect(jupyter.cell(2).locator(".jp-OutputArea")).to_contain_text(re.compile("undone", re.I))


def step_from_the_top_of(jupyter, index):
    jupyter.cell(index).locator(".cm-content").click()
    jupyter.page.keyboard.press("Control+Home")
    jupyter.page.keyboard.press("Alt+n")


@pytest.mark.needs("easycrypt")
def test_next_first_runs_the_cells_above_that_the_kernel_lacks(jupyter):
    aside = "%%easycrypt --aside\nfail."
    jupyter.new_notebook("behind", "easycrypt", LEMMA, aside, "split.", "exact hb.\nexact ha.\nqed.")
    page, panel = jupyter.page, jupyter.page.locator("#jazzlab-goals")
    step_from_the_top_of(jupyter, 2)
    expect(panel).to_contain_text("After 1 of 1")
    expect(jupyter.cell(1).locator(".jp-OutputArea-child")).to_have_count(0)
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    step_from_the_top_of(jupyter, 3)
    for place in ("After 1 of 3", "After 2 of 3"):
        expect(panel).to_contain_text(place)
        page.keyboard.press("Alt+n")
    expect(panel).to_contain_text("proved")


@pytest.mark.needs("easycrypt")
def test_next_stops_at_a_failure_above_and_the_panel_says_why(jupyter):
    jupyter.new_notebook("stops", "easycrypt", LEMMA, "split.\nexact nonsense.", "exact ha.")
    panel = jupyter.page.locator("#jazzlab-goals")
    step_from_the_top_of(jupyter, 2)
    expect(panel).to_contain_text("Failed at 2 of 2")
    expect(panel).to_contain_text(re.compile("unknown.*nonsense"))
    expect(jupyter.cell(2).locator(".jp-OutputArea-child")).to_have_count(0)


def test_the_panel_opens_wide_and_can_be_narrowed(jupyter):
    jupyter.command("jazzlab:show-goals")
    page, panel = jupyter.page, jupyter.page.locator("#jazzlab-goals")
    expect(panel).not_to_have_class(re.compile("opensWide"))
    before = panel.bounding_box()
    assert before["width"] > 500
    page.mouse.move(before["x"] - 2, 400)
    page.mouse.down()
    page.mouse.move(before["x"] + 200, 400, steps=5)
    page.mouse.up()
    page.wait_for_function("document.getElementById('jazzlab-goals').offsetWidth < 400")
