"""Installs the makers' prebuilt Jasmin and EasyCrypt into a folder of the user's, without root.

apt fetches and verifies Debian trixie packages (`apt`, `sources`, `packages`). They are unpacked and made to
run where they are (`relocate`), tried on a small proof (`trial`), and only then put into use (`folder`). It
may import what `toolchain` may.

    installed = install(Origins(repository="https://tools.example.edu/debian", key="university.asc"))
"""

from __future__ import annotations

import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from jazzlab import host
from jazzlab.errors import JazzLabError
from jazzlab.toolchain.installer.apt import Apt
from jazzlab.toolchain.installer.folder import Installed, installed, new_installation, remove
from jazzlab.toolchain.installer.packages import Package, choose_packages
from jazzlab.toolchain.installer.relocate import relocate
from jazzlab.toolchain.installer.sources import Offline, Origins, check_reachable, find_sources
from jazzlab.toolchain.installer.trial import try_tools

__all__ = ["Installed", "Offline", "Origins", "check_reachable", "install", "installed", "remove"]

Progress = Callable[[str, int, int], None]
"""Is told of a stage, how much of it is done, and how much there is."""


def install(
    origins: Origins,
    say: Callable[[str], None] = lambda line: None,
    progress: Progress = lambda stage, done, total: None,
) -> Installed:
    """Replaces the installed tools, or raises and leaves them as they were."""
    with new_installation() as draft, host.temporary_folder() as scratch:
        say(f"Reading the package lists of {origins.shown} and Debian.")
        apt = Apt(scratch / "apt", find_sources(origins, scratch))
        packages = choose_packages(apt)
        download, unpacked = sum(p.size for p in packages), sum(p.unpacked_size for p in packages)
        versions = {package.name: package.version for package in packages}
        say(f"Installing {Installed(draft.folder, origins.shown, versions).summary}.")
        say(f"{len(packages)} packages: {megabytes(download)} to download, {megabytes(unpacked)} on disk.")
        _check_space(download + unpacked, shutil.disk_usage(draft.folder).free)
        _download(apt, packages, draft.folder, progress)
        for number, archive in enumerate(sorted(draft.folder.glob("*.deb")), 1):
            apt.unpack(archive, draft.folder / "root")
            progress("Unpacking", number, len(packages))
        relocate(draft.folder)
        say("Compiling a function, extracting it and proving a lemma about it.")
        try_tools(draft.folder / "bin")
        return draft.commit(origins.shown, versions)


def megabytes(size: int) -> str:
    return f"{size / 1e6:.0f} MB"


def _check_space(needed: int, free: int) -> None:
    if free < needed:
        raise JazzLabError(
            f"the disk is too full: the tools need {megabytes(needed)}, and {megabytes(free)} is free",
            hint="Free some space, or set JAZZLAB_TOOLS_FOLDER to a folder on another disk.",
        )


def _download(apt: Apt, packages: list[Package], folder: Path, progress: Progress) -> None:
    total = sum(package.size for package in packages)

    def show() -> None:
        with suppress(OSError):  # apt renames a file that fails its check.
            done = sum(archive.stat().st_size for archive in folder.glob("*.deb"))
            progress("Downloading (kB)", done // 1000, total // 1000)

    apt.download([f"{package.name}={package.version}" for package in packages], folder, meanwhile=show)
