"""A JupyterLab started by `jazzlab start`, and a Chromium page on it."""

import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import nbformat
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
TIMEOUT = 30
expect.set_options(timeout=TIMEOUT * 1000)


@contextmanager
def served(folder, env=None, command=(sys.executable, "-m", "jazzlab")):
    """Yields the address that `jazzlab start` prints. Jupyter keeps its settings in `folder` too."""
    homes = {
        f"JUPYTER_{name}_DIR": str(folder / f".{name.lower()}") for name in ("CONFIG", "DATA", "RUNTIME")
    }
    log = folder / ".server.log"
    with log.open("w") as output:
        server = subprocess.Popen(
            [*command, "start", str(folder), "--no-browser", "--port", "0"],
            stdout=output,
            stderr=output,
            env={**os.environ, **homes, **(env or {})},
        )
    try:
        deadline = time.monotonic() + TIMEOUT
        while not (address := re.search(r"http://127\.0\.0\.1:[1-9]\d*/\S*token=\w+\s", log.read_text())):
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield address[0].strip()
    finally:
        server.terminate()
        server.wait(TIMEOUT)


@contextmanager
def lab(folder, env=None, height=900):
    settings = folder / ".config/lab/user-settings/@jupyterlab/apputils-extension"
    settings.mkdir(parents=True, exist_ok=True)
    (settings / "notification.jupyterlab-settings").write_text(
        '{"fetchNews": "false", "checkForUpdates": false}'
    )
    (folder / ".config/jupyter_lab_config.py").write_text(
        "c.LabApp.expose_app_in_browser = True\nc.LabApp.extension_manager = 'readonly'\n"
    )
    with served(folder, env) as address, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page(
            viewport={"width": 1400, "height": height}
        )
        page.set_default_timeout(TIMEOUT * 1000)
        page.goto(re.sub(r"/lab\S*\?", "/lab?", address))
        page.wait_for_function("window.jupyterapp")
        page.evaluate("jupyterapp.restored.then(() => null)")
        yield Lab(page, folder)


class Lab:
    def __init__(self, page, folder):
        self.page, self.folder = page, folder

    def command(self, name, **arguments):
        self.page.evaluate(
            "([n, a]) => jupyterapp.commands.execute(n, a).then(() => null)", [name, arguments]
        )

    def open(self, path):
        self.command("docmanager:open", path=path)
        self.page.evaluate(
            """async () => {
                const widget = jupyterapp.shell.currentWidget;
                await Promise.all([widget.revealed, widget.context.ready, widget.sessionContext?.ready]);
                await widget.sessionContext?.session?.kernel?.info;
            }"""
        )

    def new_notebook(self, name, kernel, *cells):
        cells = [nbformat.v4.new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
        metadata = {"kernelspec": {"name": kernel, "display_name": kernel}}
        nbformat.write(
            nbformat.v4.new_notebook(cells=cells, metadata=metadata), self.folder / f"{name}.ipynb"
        )
        self.open(f"{name}.ipynb")

    def cell(self, index):
        return self.page.locator(".jp-NotebookPanel:not(.lm-mod-hidden) .jp-Cell").nth(index)

    def run(self, index):
        self.cell(index).locator(".jp-InputPrompt").click()
        self.command("notebook:run-cell")
