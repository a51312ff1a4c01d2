"""`jazzlab convert`: an EasyCrypt file becomes a notebook, or the other way round."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from jazzlab.errors import JazzLabError


def main(
    file: Annotated[Path, typer.Argument(help="A .ec, .eca or .ipynb file.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="By default, the same name with the other suffix.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the output if it exists.")] = False,
) -> None:
    """Convert an EasyCrypt file to a notebook, or a notebook to an EasyCrypt file."""
    import nbformat

    from jazzlab.cli.notebooks import read_notebook
    from jazzlab.cli.proof_notebooks import to_notebook, to_text
    from jazzlab.prover.theories import SUFFIXES, read_source

    if file.suffix.lower() in SUFFIXES:
        source = read_source(file)
        _refuse_other_encodings(file)
        suffix, text = ".ipynb", nbformat.writes(to_notebook(source)) + "\n"
    elif file.suffix.lower() == ".ipynb":
        suffix, text = ".ec", to_text(read_notebook(file))
    else:
        raise JazzLabError(f"cannot convert {file}", hint="Give a .ec, .eca or .ipynb file.")
    output = output or file.with_suffix(suffix)
    if output.exists() and not force:
        raise JazzLabError(
            f"{output} exists", hint="Choose another name with -o, or replace it with --force."
        )
    output.write_text(text, encoding="utf-8")
    print(f"Wrote {output}")


def _refuse_other_encodings(file: Path) -> None:
    """EasyCrypt skips any byte in a comment, but a notebook would lose the letter that it stands for."""
    try:
        file.read_bytes().decode()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise JazzLabError(f"line {line} of {file} is not UTF-8", hint="Save the file as UTF-8.") from None
