"""`jazzlab record`: runs notebooks against the real EasyCrypt and keeps its answers."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

import typer

from jazzlab import host, resources
from jazzlab.course.answers import CHECK_LINE
from jazzlab.errors import JazzLabError
from jazzlab.magics.languages import read_cell
from jazzlab.prover.recordings import FOLDER, RECORD_TO, Recording
from jazzlab.settings import need_tool


def main(
    notebooks: Annotated[
        list[Path] | None, typer.Argument(help="Notebooks, or folders of them. By default, the course's.")
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing, and fail if a recording is out of date.")
    ] = False,
) -> None:
    """Record EasyCrypt's answers, so that notebooks can be stepped through without it."""
    need_tool("easycrypt")
    places = notebooks or [resources.NOTEBOOKS]
    out_of_date = False
    for path in (
        file for place in places for file in (sorted(place.glob("*.ipynb")) if place.is_dir() else [place])
    ):
        try:
            fresh, target = record(path), path.parent / FOLDER / f"{path.stem}.json"
        except JazzLabError as error:
            raise JazzLabError(f"{path}: {error.message}", hint=error.hint) from None
        if check:
            differences = (Recording.read(target) if target.exists() else Recording()).differences(fresh)
            print(f"{path}: {'out of date' if differences else 'up to date'}")
            print("".join(f"  {difference[:100]}\n" for difference in differences[:10]), end="")
            out_of_date |= bool(differences)
        elif fresh.entries or fresh.models:
            fresh.write(target)
            print(f"{target}: {len(fresh.entries)} sentences, {len(fresh.models)} extracted models")
        else:
            target.unlink(missing_ok=True)
            print(f"{path}: nothing to record")
    if out_of_date:
        raise typer.Exit(1)


def record(path: Path) -> Recording:
    from jazzlab.cli.notebooks import execute, read_notebook
    from jazzlab.prover.required import VERIFY

    notebook = read_notebook(path)
    notebook.cells = _with_alternatives(notebook)
    if not notebook.cells:
        return Recording()
    with host.temporary_folder() as scratch:
        journal = Path(scratch, "recording.json")
        execute(notebook, path.parent, None, {RECORD_TO: str(journal), VERIFY: "0"})
        for output in (output for cell in notebook.cells for output in cell.get("outputs", ())):
            # A cell may be allowed to fail, but this says nothing about its proof.
            if output.get("ename") in ("MissingSolver", "SolverKilled", "ProverCrashed", "Unavailable"):
                raise JazzLabError(f"cannot be recorded here: {output.evalue}")
        return Recording.read(journal) if journal.exists() else Recording()


def _with_alternatives(notebook: Any) -> list[Any]:
    """The cells as far as the last that needs recording, each after its alternatives, which are asides."""
    from nbformat.v4 import new_code_cell

    from jazzlab.cli.proof_notebooks import default_language

    cells, needed = [], 0
    for cell in notebook.cells:
        alternatives = cell.metadata.get("jazzlab", {}).get("alternatives", [])
        if not isinstance(alternatives, list) or not all(isinstance(text, str) for text in alternatives):
            raise JazzLabError("a cell's jazzlab.alternatives is not a list of strings")
        for text in alternatives:
            code = f"%%easycrypt --aside\n{read_cell(text, 'easycrypt').code}"
            cells.append(new_code_cell(code, metadata={"tags": ["raises-exception"]}))
            needed = len(cells)
        # An answer defines nothing, and its exercise has its own recording.
        if CHECK_LINE.search(cell.source):
            continue
        cells.append(cell)
        language = read_cell(cell.source, default_language(notebook)).language
        if cell.cell_type == "code" and (language == "easycrypt" or "%extract" in cell.source):
            needed = len(cells)
    return cells[:needed]
