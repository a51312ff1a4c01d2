"""`jazzlab convert`: an EasyCrypt file becomes a notebook, or the other way round."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from jazzlab import host
from jazzlab.errors import JazzLabError
from jazzlab.source import Source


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
    from jazzlab.prover.theories import SUFFIXES

    if file.suffix.lower() in SUFFIXES:
        # Strictly: EasyCrypt skips any byte in a comment, but a notebook would lose its letter.
        source = Source.of(host.read_text(file), file.name, file)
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
    host.write_file(output, text)
    print(f"Wrote {output}")
