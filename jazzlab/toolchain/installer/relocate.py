"""Makes packages that were built for Debian trixie's /usr run from another folder, on another system.

Each program gets a launcher script that starts it with trixie's own dynamic loader and libraries, and tells
it where its data is. Nothing is exported that would change how the host's programs are loaded.
"""

from __future__ import annotations

import os
import shlex
from pathlib import Path

from jazzlab import host
from jazzlab.errors import JazzLabError

_PROGRAMS = ("jasminc", "jasmin-ct", "jasmin2ec", "easycrypt", "why3", "z3", "cvc5")
_LIBRARY_FOLDERS = ("usr/lib/x86_64-linux-gnu", "usr/lib", "usr/lib/apron", "usr/local/lib")
_LOADER = "usr/lib/x86_64-linux-gnu/ld-linux-x86-64.so.2"


def relocate(folder: Path) -> None:
    """Writes launchers in `folder/bin` for the packages that are unpacked in `folder/root`."""
    root, launchers = folder / "root", folder / "bin"
    why3_library = _find(root, "usr/lib/**/why3server").parent
    why3_data = root / "usr/share/why3"
    prelude = [
        f'export PATH={_quote(launchers)}:"$PATH"',
        f"export WHY3LIB={_quote(why3_library)} WHY3DATA={_quote(why3_data)}",
    ]
    extras = {
        "easycrypt": [*prelude, _relocate_easycrypt(root)],
        "why3": [*prelude, _relocate_why3(root, why3_library, why3_data)],
    }
    programs = {*(_find(root, f"usr/bin/{name}") for name in _PROGRAMS), *root.glob("usr/bin/jasmin*")}
    for program in programs:
        _write_launcher(launchers / program.name, program, root, extras.get(program.name, []))
    # EasyCrypt starts these by their paths, so their launchers take their places.
    for helper in (why3_library / "why3server", *why3_library.glob("why3cpulimit")):
        _write_launcher(helper, helper.rename(helper.with_suffix(".real")), root, [])


def _relocate_easycrypt(root: Path) -> str:
    """EasyCrypt finds its theories through dune's "sites", to which a variable can add a folder."""
    library = root / "usr/lib/easycrypt"
    # The built-in folder would still win, on a machine that has another EasyCrypt there.
    _replace_in(_find(root, "usr/bin/easycrypt"), ":/usr/lib/easycrypt", ":/no/such/easycrypt")
    theories = _find(root, "usr/**/JModel_x86.ec").parent
    host.write_file(library / "config/jasmin.conf", f"[general]\nidirs=Jasmin:{theories}\n")
    sites = f"easycrypt:lib:{library}:easycrypt:libexec:{library}"
    return f"export DUNE_DIR_LOCATIONS={shlex.quote(sites)}"


def _relocate_why3(root: Path, library: Path, data: Path) -> str:
    """`why3` loads its commands from a built-in path, whatever WHY3LIB says.

    There is no room in the program for a longer path, so it is pointed at a folder that its launcher opens.
    """
    for descriptor, folder in ((8, data), (9, library)):
        built_in = f"/{folder.relative_to(root)}"
        _replace_in(root / "usr/bin/why3", built_in, f"/proc/self/fd/{descriptor}".ljust(len(built_in), "/"))
    return f"exec 8<{_quote(data)} 9<{_quote(library)}"


def _replace_in(program: Path, old: str, new: str) -> None:
    assert len(old) == len(new)
    host.write_file(program, program.read_bytes().replace(old.encode(), new.encode()))


def _write_launcher(launcher: Path, program: Path, root: Path, prelude: list[str]) -> None:
    command = [str(program)]
    with program.open("rb") as file:
        if file.read(4) == b"\x7fELF":
            libraries = os.pathsep.join(str(root / folder) for folder in _LIBRARY_FOLDERS)
            command = [str(_find(root, _LOADER)), "--library-path", libraries, *command]
    host.write_file(launcher, "\n".join(["#!/bin/sh", *prelude, f'exec {shlex.join(command)} "$@"', ""]))
    launcher.chmod(0o755)


def _find(root: Path, pattern: str) -> Path:
    for path in sorted(root.glob(pattern)):
        if path.resolve().is_relative_to(root):
            return path.resolve() if "**" in pattern else path
    raise JazzLabError(f"the packages are not laid out as expected: they have no /{pattern}")


def _quote(path: Path) -> str:
    return shlex.quote(str(path))
