"""`jazzlab export`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from jazzlab.cli.course import lessons_here
from jazzlab.errors import JazzLabError


def main(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            exists=True, help="Notebooks, or folders of them, in order. Default: your copy of the course."
        ),
    ] = None,
    output: Annotated[Path, typer.Option("--output", "-o", help="The site's folder.")] = Path("site"),
    run: Annotated[bool, typer.Option(help="Run the notebooks, or else use their saved outputs.")] = True,
    solutions: Annotated[
        bool, typer.Option("--solutions", help="Fold each exercise's hints and solution under it.")
    ] = False,
    timeout: Annotated[int, typer.Option(min=1, help="Seconds allowed for one cell.")] = 600,
) -> None:
    """Make a static site of the executed course, which can be read offline."""
    from jazzlab.cli.notebooks import run_notebook
    from jazzlab.course.notebook_files import notebook_paths, read_notebook
    from jazzlab.course.output import check_output, write_output
    from jazzlab.course.site.pages import INDEX, build_site

    if not paths:
        paths = [lessons_here()]
        print(f"Exporting the lessons in {paths[0]}", flush=True)
    files = notebook_paths(paths)
    notebooks = {file: read_notebook(file) for file in files}
    check_output(output, [INDEX])
    for number, file in enumerate(files if run else (), 1):
        print(f"[{number}/{len(files)}] Running {file.name}", flush=True)
        try:
            notebooks[file] = run_notebook(file, timeout)
        except JazzLabError as error:
            raise JazzLabError(f"{file}: {error.message}", hint=error.hint) from None
    site = build_site(notebooks, solutions=solutions)
    write_output(output, site.files)
    for warning in site.warnings:
        print(f"warning: {warning}")
    print(f"Open {output / INDEX}")
