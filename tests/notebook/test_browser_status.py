"""What JupyterLab shows as being in force, as proofs and Jasmin code are edited."""

import pytest
from browser_helpers import CHROMIUM, lab
from editing_helpers import CELLS, Editor, RandomEdits, compare_with_fresh_run, words
from playwright.sync_api import expect

from jazzlab.prover.session import ProofSession

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs Chromium on PATH")

INC = '#[ct = "secret -> secret"]\nexport fn inc(reg u64 x) -> reg u64 { x = x; x += 1; return x; }'


@pytest.fixture(scope="module")
def editor(tmp_path_factory):
    with lab(tmp_path_factory.mktemp("lab"), height=2400) as jupyter:
        yield Editor(jupyter)


@pytest.fixture(autouse=True)
def no_script_errors(editor):
    errors = []
    editor.page.on("pageerror", lambda error: errors.append(error.stack))
    editor.page.on("console", lambda message: errors.append(message.text))
    yield
    assert not [error for error in errors if "extensions/jazzlab" in error]
    editor.close_all()


def label(editor, index):
    return editor.lab.cell(index).locator(".jazzlab-Label")


def test_a_jasmin_verdict_follows_its_function(editor):
    (editor.lab.folder / "inc.jazz").write_text(INC)
    editor.lab.new_notebook("verdicts", "jasmin", INC, "%ct inc", 'require "inc.jazz"')
    for index in (0, 1):
        editor.do("notebook:run-cell", index)
    assert editor.states() == ["checked", "checked", "unchecked"]
    editor.replace(0, "+= 1", "+= 2")
    expect(label(editor, 1)).to_contain_text("inc has been edited in cell [1]")
    editor.replace(0, "+= 2", "+= 1")
    expect(label(editor, 1)).to_have_text("")
    editor.do("notebook:run-cell", 2)
    (editor.lab.folder / "inc.jazz").write_text(INC.replace("+= 1", "+= 3"))
    expect(editor.lab.cell(1)).not_to_have_attribute("data-jazzlab-output", "current")
    editor.restart()
    expect(label(editor, 1)).to_contain_text("saved output")


def test_a_verdict_follows_its_functions_target(editor):
    same = '%%jasmin --target riscv\n#[ct = "secret -> secret"] fn same(reg u32 x) -> reg u32 { return x; }'
    editor.lab.new_notebook("targets", "jasmin", same, "%ct same")
    for index in (0, 1):
        editor.do("notebook:run-cell", index)
    assert editor.states() == ["checked", "checked"]
    editor.replace(0, "riscv", "arm-m4")
    expect(label(editor, 1)).to_contain_text("same has been edited in cell [1]")
    editor.do("notebook:run-cell", 0)
    expect(label(editor, 1)).to_contain_text("same has changed since this ran")


@pytest.mark.needs("easycrypt")
def test_outputs_from_before_a_reload_are_undone_too(editor):
    editor.lab.new_notebook("reloaded", "easycrypt", *CELLS[:2])
    editor.do("jazzlab:check-to-cursor", 1)
    editor.reload()
    assert "proved" in editor.screen()[1]["output"]
    editor.replace(0, "true", "false")
    assert editor.states() == ["edited", "blocked"]
    editor.do("notebook:run-cell", 0)
    assert editor.states() == ["checked", "undone"]
    expect(editor.lab.cell(1).get_by_text("proved")).to_be_hidden()
    label(editor, 1).get_by_text("Run", exact=True).click()
    expect(editor.lab.cell(1)).to_have_attribute("data-jazzlab-state", "failed")


@pytest.mark.needs("easycrypt")
def test_random_edits_never_show_more_than_a_fresh_run(editor):
    editor.lab.new_notebook("random", "easycrypt", *CELLS)
    edits = RandomEdits(editor, seed=1)
    edits.check_all()
    with ProofSession(editor.lab.folder) as fresh:
        assert compare_with_fresh_run(editor.screen(), fresh) == len(words("\n".join(CELLS)))
        for kind in edits.plan(rounds=1):
            getattr(edits, kind)()
            compare_with_fresh_run(editor.screen(), fresh)


@pytest.mark.needs("easycrypt")
def test_an_ec_file_steps_with_the_same_keys(editor):
    text = "\n".join(CELLS)
    (editor.lab.folder / "Steps.ec").write_text(text)
    editor.lab.open("Steps.ec")
    panel = editor.page.locator("#jazzlab-goals")
    editor.select(None, text.index("split."))
    for key, place in (("g", "After 8 of 14"), ("n", "After 9 of 14"), ("p", "After 8 of 14")):
        editor.page.keyboard.press(f"Alt+{key}")
        expect(panel).to_contain_text(place)
    expect(panel).to_contain_text("hp")
    editor.reload()
    assert words(editor.screen()[0]["checked"]) == words(text)[:9]
    editor.replace(None, "move=> hp", "move=> hq")
    assert words(editor.screen()[0]["checked"]) == words(text)[:7]
    editor.do("jazzlab:check-to-cursor", None, len(text))
    expect(panel).to_contain_text("Failed at 11 of 14")
    assert words(editor.screen()[0]["failed"]) == ["exact hp ."]


@pytest.mark.needs("easycrypt")
def test_the_panel_follows_an_attempt_and_suggests_tactics(editor):
    statement = "lemma distribute (a b c : bool) : a /\\ (b \\/ c) => (a /\\ b) \\/ (a /\\ c)."
    answer = f"%%easycrypt\n{statement}\nproof.\n  move=> [ha hbc].\nqed.\n%check case-analysis"
    editor.lab.new_notebook("attempt", "jasmin", answer)
    panel = editor.page.locator("#jazzlab-goals")
    editor.do("jazzlab:check-to-cursor", 0, answer.index("qed."))
    expect(panel).to_contain_text("After 3 of 4")
    expect(panel).to_contain_text("hbc")
    panel.get_by_text("Suggest").click()
    expect(panel.locator(".jazzlab-tactic")).to_have_text(["left.", "right."])  # The exercise forbids smt.
    panel.get_by_text("left.").click()
    editor.page.keyboard.press("Alt+n")
    expect(panel).to_contain_text("After 4 of 5")
    editor.replace(0, "left.", "smt().")
    editor.do("notebook:run-cell", 0)
    expect(panel).to_contain_text("EasyCrypt was not given this answer")


@pytest.mark.needs("easycrypt")
def test_results_can_be_filtered_and_other_cells_are_linked(editor):
    cells = (
        "require import Bool.\nsearch (/\\).",
        "%%jasmin\nfn inner() {}\nfn outer() { inner(); }",
        "%%jasmin\nfn inner(reg u64 x) {}",
    )
    editor.lab.new_notebook("results", "easycrypt", *cells)
    for index in range(3):
        editor.do("notebook:run-cell", index)
    results = editor.lab.cell(0).locator(".jazzlab-results")
    results.locator("summary").click()
    results.locator("input").fill("andbC")
    expect(results.locator(".jazzlab-result:visible")).to_contain_text(["andbC"])
    assert results.locator(".jazzlab-result:visible").count() < results.locator(".jazzlab-result").count()
    editor.lab.cell(2).get_by_text("cell [2]").first.click()
    assert editor.notebook("(content) => content.activeCellIndex") == 1


@pytest.mark.needs("easycrypt", "jasmin2ec")
def test_a_proof_follows_the_jasmin_code_behind_its_model(editor):
    (editor.lab.folder / "model.jazz").write_text(INC)
    lemma = "%%easycrypt\nrequire Inc.\nlemma ends : islossless Inc.M.inc by islossless."
    editor.lab.new_notebook("model", "jasmin", 'require "model.jazz"', "%extract inc", lemma)
    editor.do("jazzlab:check-to-cursor", 2)
    assert editor.states() == ["checked"] * 3
    editor.replace(0, "require", "// require")
    assert editor.states() == ["edited", "stale", "stale"]
    editor.replace(0, "// ", "")
    assert editor.states() == ["checked"] * 3
    (editor.lab.folder / "model.jazz").write_text(INC.replace("+= 1", "+= 2"))
    expect(label(editor, 2)).to_contain_text("has changed")
    editor.do("notebook:run-cell", 2)
    expect(editor.lab.cell(2)).to_contain_text("StaleModel")
    editor.do("jazzlab:check-to-cursor", 2)
    assert editor.states()[1:] == ["checked"] * 2
