"""Copies the course into a learner's folder."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from jazzlab import host, resources
from jazzlab.course.output import digest, read_manifest, write_manifest

DEFAULT_FOLDER = Path("jazzlab-course")
MANIFEST = ".jazzlab-course.json"
"""`{"version": 1, "files": {path: SHA-256}}`: each file as it was when JazzLab wrote it."""

_FOLDERS = ("notebooks", "examples")


@dataclass(frozen=True)
class Copied:
    written: tuple[str, ...]
    kept: tuple[str, ...]
    """Files that the learner has edited, and of which the course has a newer version."""


def copy_course(course: Path, folder: Path) -> Copied:
    """Adds what is missing and updates what is untouched. An edited file is never written."""
    digests = read_manifest(folder / MANIFEST)
    written, kept = [], []
    for name in _course_files(course):
        content, target = (course / name).read_bytes(), folder / name
        newest = digest(content)
        present = digest(target.read_bytes()) if target.exists() else None
        if present not in (None, newest, digests.get(name)):
            kept += [name] if digests.get(name) != newest else []
            continue
        if present != newest:
            host.write_file(target, content)
            written.append(name)
        digests[name] = newest
    write_manifest(folder / MANIFEST, digests)
    return Copied(tuple(written), tuple(kept))


def lessons_here() -> Path:
    """The lessons of the copy of the course that we are in or beside, or else the packaged ones."""
    from jazzlab.course.progress import LESSONS, course_root, is_course

    copies = filter(is_course, (course_root(Path.cwd()), DEFAULT_FOLDER.resolve()))
    return next(copies, resources.COURSE) / LESSONS


def _course_files(course: Path) -> Iterator[str]:
    for folder in _FOLDERS:
        for path in sorted((course / folder).rglob("*")):
            name = path.relative_to(course)
            if path.is_file() and not any(part.startswith((".", "__pycache__")) for part in name.parts):
                yield name.as_posix()
