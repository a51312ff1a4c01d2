"""A JupyterLab started by `jazzlab start`, and a Chromium page on it."""

import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import nbformat
import psutil
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
ADDRESS = re.compile(r"http://127\.0\.0\.1:[1-9]\d*/\S*token=\w+\s")
TIMEOUT = 120
expect.set_options(timeout=TIMEOUT * 1000)


def listening(pid):
    return {each.laddr.ip for each in psutil.Process(pid).net_connections() if each.status == "LISTEN"}


@contextmanager
def served(folder, env=None):
    """Yields the address that `jazzlab start` prints. Jupyter keeps its settings in `folder` too."""
    homes = {
        f"JUPYTER_{name}_DIR": str(folder / f".{name.lower()}") for name in ("CONFIG", "DATA", "RUNTIME")
    }
    log = folder / ".server.log"
    with log.open("w") as output:
        server = subprocess.Popen(
            [sys.executable, "-m", "jazzlab", "start", str(folder), "--no-browser", "--port", "0"],
            stdout=output,
            stderr=output,
            env={**os.environ, **homes, **(env or {})},
        )
    try:
        deadline = time.monotonic() + TIMEOUT
        # Jupyter prints its address a moment before it listens.
        while not (address := ADDRESS.search(log.read_text())) or not listening(server.pid):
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

    @property
    def document(self):
        """The tab in front."""
        return self.page.locator(f"[id='{self.page.evaluate('jupyterapp.shell.currentWidget.id')}']")

    def cell(self, index):
        return self.document.locator(".jp-Cell").nth(index)

    def run(self, index):
        self.cell(index).locator(".jp-InputPrompt").click()
        self.command("notebook:run-cell")
