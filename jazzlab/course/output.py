"""Writes a command's results into a folder, without ever replacing a file that someone else wrote."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from jazzlab import host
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
        host.write_file(folder / name, content)
    write_manifest(folder / MANIFEST, {name: digest(content) for name, content in files.items()})


def digest(content: bytes) -> str:
    return sha256(content).hexdigest()


def read_manifest(path: Path) -> dict[str, str]:
    """The digest of each file as JazzLab wrote it. If it cannot be read, no file counts as JazzLab's."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        manifest = json.loads(path.read_bytes())
        if manifest["version"] == 1:
            return dict(manifest["files"])
    return {}


def write_manifest(path: Path, digests: Mapping[str, str]) -> None:
    host.write_file(path, json.dumps({"version": 1, "files": digests}, indent=1))


def _untouched(folder: Path) -> set[str]:
    return {
        name
        for name, written in read_manifest(folder / MANIFEST).items()
        if (path := folder / name).is_file()
        and path.resolve().is_relative_to(folder.resolve())
        and digest(path.read_bytes()) == written
    }
