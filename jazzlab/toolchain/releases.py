"""The releases of the official tools with which the course has been checked."""

from __future__ import annotations

import re
from hashlib import sha256
from pathlib import Path

# No tool reports this as its version, so a build from the main branch is always named as untested.
_MAIN = "commit 98272e0 of the main branch"
TESTED = (("2026.03.2", "2026.06"), (_MAIN, "2026.07"))
"""Pairs of a Jasmin and an EasyCrypt version."""

# Jasmin's EasyCrypt library states no version, so a release's is known by `library_digest`.
_LIBRARIES = {"2026.03.2": "b88616af1dd76d2d"}
_MAIN_LIBRARY = "b3e9c2b931610d3b"
_LAST_SERIES_BEFORE_MAIN = "2026.03"


def untested(tool: str, version: str) -> str | None:
    """A warning, unless the course has been checked with this version of the tool."""
    tested = dict.fromkeys(pair[tool == "easycrypt"] for pair in TESTED)
    if re.sub(r"^[rv]", "", version) in tested:
        return None
    return f"{version}; the course has been checked with {' and '.join(tested)}"


def library_digest(folder: Path) -> str:
    return sha256(b"".join(path.read_bytes() for path in sorted(folder.glob("*.ec")))).hexdigest()[:16]


def library_mismatch(folder: Path, compiler: str) -> str | None:
    """Why this copy of Jasmin's EasyCrypt library is not the compiler's own, where that can be told."""
    digest = library_digest(folder)
    series = re.match(r"\d{4}\.\d\d", compiler)
    # A later release may have kept this library unchanged.
    if digest == _MAIN_LIBRARY and series and series[0] <= _LAST_SERIES_BEFORE_MAIN:
        return f"they are those of Jasmin's main branch, and jasminc is {compiler}"
    if compiler in _LIBRARIES:
        return None if digest == _LIBRARIES[compiler] else f"they are not those of jasminc {compiler}"
    for release, known in _LIBRARIES.items():
        # Releases of one series, such as 2026.03, may share a library.
        if digest == known and not compiler.startswith(release.rpartition(".")[0]):
            return f"they are those of Jasmin {release}, and jasminc is {compiler}"
    return None
