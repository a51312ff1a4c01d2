"""Where a notebook's `require` looks."""

from pathlib import Path

from jazzlab.resources import EXAMPLES


def search_path(folder: Path) -> list[Path]:
    """Beside the notebook, then in the learner's copy of the examples, then in the installed ones."""
    candidates = [folder, folder / "examples", folder.parent / "examples", EXAMPLES]
    return [candidate for candidate in dict.fromkeys(candidates) if candidate.is_dir()]
