"""`jazzlab start`."""

from __future__ import annotations

import os
import secrets
from pathlib import Path
from typing import Annotated

import typer

from jazzlab import resources
from jazzlab.cli.course import DEFAULT_FOLDER, MANIFEST, copy_course

FIRST_NOTEBOOK = "notebooks/00-start.ipynb"


def main(
    folder: Annotated[
        Path | None,
        typer.Argument(help=f"Where to keep your copy. Default: the checkout, or else ./{DEFAULT_FOLDER}."),
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The first port to try.")] = 8888,
    browser: Annotated[bool, typer.Option(help="Open a browser.")] = True,
    copy_only: Annotated[bool, typer.Option("--copy-only", help="Copy the course and stop.")] = False,
) -> None:
    """Open the course in JupyterLab, on this machine only and behind a token."""
    root = (folder or _default_folder()).resolve()
    if root != resources.COURSE:
        copied = copy_course(resources.COURSE, root)
        print(f"The course is in {root} ({len(copied.written)} files copied).", flush=True)
        for name in copied.kept:
            print(f"Kept your {name}. To get the course's newer version, rename yours and start again.")
    if not copy_only:
        _serve(root, port, browser)


def _default_folder() -> Path:
    if (resources.COURSE / "pyproject.toml").is_file():
        return resources.COURSE
    return Path() if Path(MANIFEST).is_file() else DEFAULT_FOLDER


def _serve(root: Path, port: int, browser: bool) -> None:
    from jupyterlab.labapp import LabApp

    # These win over any Jupyter configuration that opens the server up or turns its token off. They are
    # passed within this process, so the token is in no process list.
    options = [
        "--ServerApp.ip=127.0.0.1",
        f"--IdentityProvider.token={os.environ.get('JUPYTER_TOKEN') or secrets.token_hex(24)}",
        f"--ServerApp.port={port}",
        f"--ServerApp.root_dir={root}",
        f"--ServerApp.open_browser={browser}",
        f"--LabApp.open_browser={browser}",
        f"--LabApp.default_url=/lab/tree/{FIRST_NOTEBOOK}",
        "--ServerApp.allow_root=True",
    ]
    os.chdir(root)  # Jupyter looks for a terminal's folder here first, and only then in its root.
    server = LabApp.initialize_server(argv=options)
    server.identity_provider.token_generated = True  # or Jupyter prints an address without the token
    server.start()
