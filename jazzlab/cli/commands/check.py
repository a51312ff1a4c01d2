"""`jazzlab check`."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from jazzlab.errors import JazzLabError

_SUFFIXES = (".ipynb", ".ec", ".eca")


def main(
    paths: Annotated[
        list[Path], typer.Argument(exists=True, help="Notebooks, .ec files, or folders of them.")
    ],
    timeout: Annotated[int, typer.Option(min=1, help="Seconds allowed for one cell.")] = 600,
    expect: Annotated[
        Path | None, typer.Option(help="Fail a notebook that does not give the verdicts in this file.")
    ] = None,
    save: Annotated[
        Path | None, typer.Option(help="Put the notebooks' verdicts into this file, for --expect.")
    ] = None,
    strict: Annotated[
        bool,
        typer.Option(
            help='Fail on "fails" or "unknown", unless the cell is tagged expect-fails or expect-unknown.'
        ),
    ] = False,
) -> None:
    """Run notebooks and check EasyCrypt files, without changing them. Fails unless every one passes."""
    from jazzlab.cli.expected_verdicts import read_expected, unexpected, verdicts_of, write_expected
    from jazzlab.cli.notebooks import execute, read_notebook
    from jazzlab.prover.checking import check_file
    from jazzlab.prover.required import VERIFY

    files = list(dict.fromkeys(file for path in paths for file in _files_at(path)))
    expected = read_expected(expect) if expect else None
    saved = read_expected(save) if save and save.exists() else {}
    failures = 0
    for file in files:
        try:
            if file.suffix == ".ipynb":
                notebook = execute(read_notebook(file), file.parent, timeout, {VERIFY: "1"})
                passed, report = _judge(notebook, None if expected is None else expected.get(file.name, []))
                if strict and (surprises := unexpected(notebook)):
                    passed, report = False, "\n".join([report, *surprises])
                if save and passed:
                    saved[file.name] = verdicts_of(notebook)
                    write_expected(save, saved)
            else:
                verdict = check_file(file)
                passed, report = bool(verdict), str(verdict)
        except JazzLabError as error:
            passed, report = False, str(error)
        failures += not passed
        print(f"{'ok    ' if passed else 'FAILED'} {file}: {report}".replace("\n", "\n       "), flush=True)
    print(f"{len(files) - failures} of {len(files)} passed")
    raise typer.Exit(1 if failures else 0)


def _files_at(path: Path) -> list[Path]:
    inside = sorted(_visible_files(path)) if path.is_dir() else [path]
    files = [file for file in inside if file.suffix in _SUFFIXES]
    if not files:
        raise JazzLabError(f"{path}: nothing to check", hint=f"Files must end in {', '.join(_SUFFIXES)}.")
    return files


def _visible_files(folder: Path) -> Iterator[Path]:
    for path in folder.iterdir():
        if path.name.startswith("."):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and not path.is_symlink():
            yield from _visible_files(path)


def _judge(notebook: Any, expected: list[str] | None) -> tuple[bool, str]:
    from jazzlab.cli.expected_verdicts import compare, verdicts_of
    from jazzlab.cli.proof_report import proof_report

    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    skipped = sum("skip-execution" in cell.metadata.get("tags", ()) for cell in code)
    ran = len(code) - skipped
    summary = f"ran {ran} code cell{'s' * (ran != 1)}" + f", and skipped {skipped}" * (skipped > 0)
    proved, proofs = proof_report(notebook)
    agreed, differences = (True, []) if expected is None else compare(verdicts_of(notebook), expected)
    return proved and agreed, "\n".join([summary, *proofs, *differences])
