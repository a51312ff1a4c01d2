"""Writes a command's results into a folder, without ever replacing a file that someone else wrote."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from hashlib import sha256
from pathlib import Path

from jazzlab.errors import JazzLabError

MANIFEST = ".jazzlab-output.json"
"""`{"version": 1, "files": {path: SHA-256}}`: what the last command wrote here."""


def check_output(folder: Path, names: Iterable[str]) -> None:
    """Raises if one of the files exists and is not as JazzLab left it."""
    if any(each.exists() and not each.is_dir() for each in (folder, *folder.parents)):
        raise JazzLabError(f"{folder} is not a folder", hint="Choose another --output.")
    untouched = _untouched(folder)
    for name in names:
        if name not in untouched and (folder / name).exists():
            raise JazzLabError(
                f"{folder / name} would be overwritten, and JazzLab did not write it as it is now",
                hint="Move it, or choose another --output.",
            )


def write_output(folder: Path, files: Mapping[str, bytes]) -> None:
    """Writes the files, and removes an earlier run's other files unless they have been edited since."""
    check_output(folder, files)
    for name in _untouched(folder) - files.keys():
        (folder / name).unlink()
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    digests = {name: sha256(content).hexdigest() for name, content in files.items()}
    (folder / MANIFEST).write_text(json.dumps({"version": 1, "files": digests}, indent=1))


def _untouched(folder: Path) -> set[str]:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        digests = dict(manifest["files"]) if manifest["version"] == 1 else {}
    except (OSError, ValueError, KeyError, TypeError):
        return set()
    return {
        name
        for name, digest in digests.items()
        if (path := folder / name).is_file()
        and path.resolve().is_relative_to(folder.resolve())
        and sha256(path.read_bytes()).hexdigest() == digest
    }
