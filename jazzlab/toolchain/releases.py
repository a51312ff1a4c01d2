"""The releases of the official tools with which the course has been checked."""

from __future__ import annotations

import re
from hashlib import sha256
from pathlib import Path

TESTED = (("2026.03.2", "2026.06"),)
"""Pairs of a Jasmin and an EasyCrypt release."""

# Jasmin's EasyCrypt library states no version, so a release's is known by `library_digest`.
_LIBRARIES = {"2026.03.2": "b88616af1dd76d2d"}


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
    if compiler in _LIBRARIES:
        return None if digest == _LIBRARIES[compiler] else f"they are not those of jasminc {compiler}"
    for release, known in _LIBRARIES.items():
        # Releases of one series, such as 2026.03, may share a library.
        if digest == known and not compiler.startswith(release.rpartition(".")[0]):
            return f"they are those of Jasmin {release}, and jasminc is {compiler}"
    return None
