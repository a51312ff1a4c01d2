"""Finds and reads the notebooks that a lecturer names on the command line."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import nbformat

from jazzlab import host
from jazzlab.errors import JazzLabError


def notebook_paths(paths: Iterable[Path]) -> list[Path]:
    """A folder stands for the notebooks directly in it, by name."""
    found: dict[Path, Path] = {}
    for path in paths:
        inside = sorted(path.glob("[!.]*.ipynb")) if path.is_dir() else [path]
        if not inside:
            raise JazzLabError(f"there is no notebook in {path}")
        found |= {each.resolve(): each for each in inside}
    return list(found.values())


def read_notebook(path: Path) -> Any:
    try:
        notebook = nbformat.reads(host.read_text(path), as_version=4)
        nbformat.validate(notebook, relax_add_props=True)
    except AssertionError:  # This is how nbformat refuses a version such as "4.0".
        raise JazzLabError(f"{path} is not a notebook: its format's version is not a whole number") from None
    except (ValueError, AttributeError, TypeError, nbformat.ValidationError) as error:
        raise JazzLabError(f"{path} is not a notebook: {str(error).splitlines()[0]}") from None
    return notebook
