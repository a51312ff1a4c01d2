"""Installs the makers' prebuilt Jasmin and EasyCrypt into a folder of the user's, without root.

apt fetches and verifies Debian trixie packages (`apt`, `sources`, `packages`). They are unpacked and made to
run where they are (`relocate`), tried on a small proof (`trial`), and only then put into use (`folder`).

    installed = install(Origins(repository="https://tools.example.edu/debian", key="university.asc"))
"""

from __future__ import annotations

import shutil
from collections.abc import Callable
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


def install(
    origins: Origins,
    say: Callable[[str], None] = lambda line: None,
    progress: Callable[[str, int, int], None] = lambda stage, done, total: None,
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
        _check_space(unpacked + max(p.size for p in packages), shutil.disk_usage(draft.folder).free)
        _unpack(apt, packages, draft.folder / "root", progress)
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


def _unpack(apt: Apt, packages: list[Package], root: Path, progress: Callable[[str, int, int], None]) -> None:
    done, total = 0, sum(package.size for package in packages)
    for package in packages:
        progress("Downloading (kB)", done // 1000, total // 1000)
        apt.unpack(f"{package.name}={package.version}", root)
        done += package.size
    progress("Downloading (kB)", total // 1000, total // 1000)
