import shutil

import pytest
from browser_helpers import CHROMIUM
from classroom_helpers import SAMPLE, write_notebook
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from playwright.sync_api import sync_playwright

from jazzlab import resources
from jazzlab.course.notebook_files import read_notebook

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="20" height="20"/>'
PLOT = "%%python\nimport matplotlib.pyplot as plt\nplt.plot([1, 2]);"


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_the_site_works_offline_without_scripts(jazzlab, tmp_path, monkeypatch):
    monkeypatch.setenv("JAZZLAB_TOOLCHAIN", "none")
    source = tmp_path / "source"
    shutil.copytree(resources.NOTEBOOKS / "recordings", source / "recordings")
    (source / "figure.svg").write_text(SVG)
    (source / "f.jazz").write_text("export fn linked() {}")
    tour = read_notebook(resources.NOTEBOOKS / "01-tour.ipynb")
    proofs = [cell for cell in tour.cells if cell.source.startswith("%%easycrypt")]
    prose = "# First\n\n$2^{130}$ ![](figure.svg) [code](f.jazz) [on](2%20b.ipynb#Deep-down)"
    write_notebook(source / "1.ipynb", new_markdown_cell(prose), "fn f() {}", PLOT, *proofs)
    write_notebook(source / "2 b.ipynb", new_markdown_cell("# Second\n\n## Deep down"))
    status, said = jazzlab("export", source, "-o", tmp_path / "site")
    assert status == 0 and "warning" not in said, said
    shutil.rmtree(source)

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page = browser.new_context(offline=True).new_page()
        failed = []
        page.on("requestfailed", lambda request: failed.append(request.url))
        page.goto((tmp_path / "site/index.html").as_uri())
        assert page.locator("script").count() == 0 and page.locator("math msup").is_visible()
        assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True, True]
        keyword = page.locator(".input .k").first
        assert keyword.inner_text() == "fn"
        assert keyword.evaluate("k => getComputedStyle(k).color != getComputedStyle(document.body).color")
        step = page.locator(".output details").first
        assert not step.locator("div").first.is_visible()
        step.locator("summary").first.click()
        assert step.locator("div").first.is_visible()
        page.get_by_role("link", name="on", exact=True).click()
        page.locator("h2:target").wait_for()
        page.locator("[rel=prev]").click()
        page.get_by_role("link", name="code").click()
        page.get_by_text("linked").wait_for()
        assert not failed


def test_text_stays_text_and_indentation_stays(jazzlab, tmp_path):
    listing = '<div style="white-space: pre"><b>a</b>\n    <b>b</b></div>'
    outputs = [
        new_output("stream", text="<i>printed"),
        new_output("error", ename="E", evalue="", traceback=["<i>raised"]),
        new_output("execute_result", {"text/plain": "<i>value"}),
        new_output("display_data", {"text/html": listing, "text/plain": "unused"}),
    ]
    title = new_markdown_cell(r"# `<i>`title" "\n" r"$\text{<i>}$ $a < b$ $\frac{$")
    path = write_notebook(tmp_path / "index.ipynb", title, new_code_cell("// <i>code", outputs=outputs))
    assert jazzlab("export", path, "-o", tmp_path / "site", "--no-run")[0] == 0
    html = (tmp_path / "site/index.html").read_text()
    assert "<i>" not in html and listing in html and "unused" not in html
    assert all(f"&lt;i&gt;{word}" in html for word in ("printed", "raised", "value", "code", "title"))


def test_solutions_are_published_only_on_request(jazzlab, tmp_path):
    path = write_notebook(tmp_path / "a.ipynb", "%check reduce61")
    shutil.copytree(SAMPLE / "exercises", tmp_path / "exercises")
    for options, shown in (((), False), (("--solutions",), True)):
        assert jazzlab("export", path, "-o", tmp_path / "site", "--no-run", *options)[0] == 0
        assert ("0x1fffffffffffffff" in (tmp_path / "site/a.html").read_text()) == shown


def test_a_failing_cell_or_a_broken_link_is_reported(jazzlab, tmp_path):
    path = write_notebook(tmp_path / "a.ipynb", new_markdown_cell("[x](gone.ec)"), "fn (")
    status, said = jazzlab("export", path, "-o", tmp_path / "site")
    assert status == 1 and "a.ipynb: code cell 1 failed" in said and not (tmp_path / "site").exists()
    assert "gone.ec is not in the site" in jazzlab("export", path, "-o", tmp_path / "site", "--no-run")[1]


def test_a_second_export_removes_its_own_old_pages_and_nothing_else(jazzlab, tmp_path):
    site = tmp_path / "site"
    jazzlab("export", write_notebook(tmp_path / "old.ipynb"), "-o", site, "--no-run")
    (site / "mine.html").touch()
    jazzlab("export", write_notebook(tmp_path / "new.ipynb"), "-o", site, "--no-run")
    assert {path.name for path in site.glob("*.html")} == {"index.html", "new.html", "mine.html"}


@pytest.mark.parametrize("place", [".", "jazzlab-course", "jazzlab-course/notebooks"])
def test_an_edited_copy_of_the_course_exports_its_own_lessons(jazzlab, tmp_path, monkeypatch, place):
    lesson = write_notebook(tmp_path / "jazzlab-course/notebooks/01-a.ipynb", new_markdown_cell("# My own"))
    (lesson.parent / "exercises").mkdir()
    monkeypatch.chdir(tmp_path / place)
    assert jazzlab("export", "--no-run", "-o", tmp_path / "site")[0] == 0
    assert "My own" in (tmp_path / "site/index.html").read_text(encoding="utf-8")


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_formulas_are_laid_out_as_latex_would(jazzlab, tmp_path):
    wide = r" \qquad ".join(["a + b + c + d + e + f + g + h"] * 4)
    prose = rf"$$a \xrightarrow{{\text{{a long label}}}} b \pmod p \texttt{{c}}$$ $${wide}$$ $\nosuch x$"
    jazzlab(
        "export",
        write_notebook(tmp_path / "a.ipynb", new_markdown_cell(prose)),
        "--no-run",
        "-o",
        tmp_path / "site",
    )
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page(
            viewport={"width": 900, "height": 600}
        )
        page.goto((tmp_path / "site/index.html").as_uri())
        label, after = page.locator("mtext").first.bounding_box(), page.locator("mover + mi").bounding_box()
        assert label["x"] + label["width"] <= after["x"]
        assert page.locator("mtext").last.evaluate("e => getComputedStyle(e).fontFamily") == "monospace"
        assert page.locator("math").last.evaluate("e => e.scrollWidth <= e.clientWidth")
        assert page.locator("code").inner_text() == r"\nosuch x"
