"""`jazzlab check`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from jazzlab.errors import JazzLabError


def main(
    paths: Annotated[
        list[Path], typer.Argument(exists=True, help="Notebooks, .ec files, or folders of them.")
    ],
    timeout: Annotated[int, typer.Option(min=1, help="Seconds allowed for one cell.")] = 600,
) -> None:
    """Run notebooks and check EasyCrypt files. Nothing is written. Fails unless every one passes."""
    files = list(dict.fromkeys(file for path in paths for file in _files_at(path)))
    failures = 0
    for file in files:
        try:
            passed, report = _CHECKERS[file.suffix](file, timeout)
        except JazzLabError as error:
            passed, report = False, str(error)
        failures += not passed
        print(f"{'ok    ' if passed else 'FAILED'} {file}: {report}".replace("\n", "\n       "), flush=True)
    print(f"{len(files) - failures} of {len(files)} passed")
    raise typer.Exit(1 if failures else 0)


def _files_at(path: Path) -> list[Path]:
    inside = sorted(_visible_files(path)) if path.is_dir() else [path]
    files = [file for file in inside if file.suffix in _CHECKERS]
    if not files:
        raise JazzLabError(f"{path}: nothing to check", hint=f"Files must end in {', '.join(_CHECKERS)}.")
    return files


def _visible_files(folder: Path) -> Iterator[Path]:
    for path in folder.iterdir():
        if path.name.startswith("."):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and not path.is_symlink():
            yield from _visible_files(path)


def _check_theory(file: Path, timeout: int) -> tuple[bool, str]:
    from jazzlab.prover.checking import check_file

    verdict = check_file(file)
    return bool(verdict), str(verdict)


def _check_notebook(file: Path, timeout: int) -> tuple[bool, str]:
    from jazzlab.cli.notebooks import execute, read_notebook
    from jazzlab.cli.proof_report import proof_report
    from jazzlab.prover.required import VERIFY

    notebook = execute(read_notebook(file), file.parent, timeout, {VERIFY: "1"})
    cells = sum(cell.cell_type == "code" for cell in notebook.cells)
    passed, lines = proof_report(notebook)
    return passed, "\n".join([f"ran {cells} code cell{'s' * (cells != 1)}", *lines])


_CHECKERS: dict[str, Callable[[Path, int], tuple[bool, str]]] = {
    ".ipynb": _check_notebook,
    ".ec": _check_theory,
    ".eca": _check_theory,
}
