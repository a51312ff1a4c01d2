"""The folder of installed tools.

Each installation is made in a subfolder of its own, and is put into use by replacing the link `current`,
which is atomic. Whatever stops an installation before that leaves the earlier one in use.
"""

from __future__ import annotations

import errno
import json
import os
import re
import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from jazzlab import host
from jazzlab.errors import JazzLabError
from jazzlab.settings import CURRENT, tools_folder
from jazzlab.toolchain.installer.packages import COMPILER, PROVER, release

FORMAT = 1
_RECEIPT = "installed.json"
_SUBFOLDER = re.compile(r"set-[0-9a-f]{8}")
_TITLES = {COMPILER: "Jasmin", PROVER: "EasyCrypt", "why3": "Why3", "z3": "Z3", "cvc5": "CVC5"}


@dataclass(frozen=True)
class Installed:
    folder: Path
    repository: str
    versions: Mapping[str, str]
    """By package."""

    @property
    def summary(self) -> str:
        return ", ".join(f"{title} {release(self.versions[name])}" for name, title in _TITLES.items())

    @property
    def size(self) -> int:
        return sum(path.lstat().st_blocks * 512 for path in self.folder.rglob("*"))


@dataclass(frozen=True)
class Draft:
    folder: Path

    def commit(self, repository: str, versions: Mapping[str, str]) -> Installed:
        receipt = {"format": FORMAT, "repository": repository, "versions": versions}
        host.write_file(self.folder / _RECEIPT, json.dumps(receipt, indent=1))
        (self.folder / CURRENT).symlink_to(self.folder.name)
        (self.folder / CURRENT).replace(self.folder.parent / CURRENT)
        return Installed(self.folder, repository, versions)


def installed() -> Installed | None:
    current = tools_folder() / CURRENT
    if not current.exists():
        return None
    try:
        receipt = json.loads(host.read_text(current / _RECEIPT))
        if receipt["format"] == FORMAT and _TITLES.keys() <= receipt["versions"].keys():
            return Installed(current.resolve(), receipt["repository"], receipt["versions"])
    except (ValueError, LookupError, TypeError, AttributeError):
        pass
    hint = "Run `jazzlab tools install` again."
    raise JazzLabError(f"{current / _RECEIPT} is damaged, or from a newer JazzLab", hint=hint)


@contextmanager
def new_installation() -> Iterator[Draft]:
    """An empty subfolder, which is removed afterwards unless it was committed."""
    if unfit := re.search(r"[:;$\n]", str(tools_folder())):
        message = f"the tools cannot run from {tools_folder()}, because it has {unfit[0]!r} in it"
        raise JazzLabError(message, hint="Set JAZZLAB_TOOLS_FOLDER to another folder.")
    with _locked() as folder:
        _remove_unused(folder)
        draft = Draft(folder / f"set-{secrets.token_hex(4)}")
        draft.folder.mkdir()
        yield draft


def remove() -> bool:
    """Removes the installed tools, and says whether there were any. Other files in the folder stay."""
    if not tools_folder().is_dir():
        return False
    with _locked() as folder:
        if found := (folder / CURRENT).is_symlink():
            (folder / CURRENT).unlink()
        return found


@contextmanager
def _locked() -> Iterator[Path]:
    """The folder, for one process at a time. On leaving, it is tidied, and removed if it is empty."""
    import fcntl  # Not on Windows, where `list` must still work.

    folder = tools_folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            try:
                yield folder
            finally:
                _remove_unused(folder)
                with suppress(OSError):
                    folder.rmdir()
        finally:
            os.close(lock)
    except BlockingIOError:
        raise JazzLabError(f"another `jazzlab tools` is at work in {folder}") from None
    except OSError as error:
        cause = "the disk is full" if error.errno in (errno.ENOSPC, errno.EDQUOT) else error.strerror
        hint = "JAZZLAB_TOOLS_FOLDER names another folder for the tools."
        raise JazzLabError(f"cannot write to {error.filename or folder}: {cause}", hint=hint) from None


def _remove_unused(folder: Path) -> None:
    in_use = (folder / CURRENT).resolve()
    for path in folder.iterdir():
        if _SUBFOLDER.fullmatch(path.name) and path != in_use:
            shutil.rmtree(path, ignore_errors=True)
