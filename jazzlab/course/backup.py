"""A learner's work as one zip file, and back.

The archive holds the files that differ from the packaged course, the attempts under `progress/`, and
`jazzlab-work.json`: `{"version": 1, "originals": {path: fingerprint of the packaged file}}`.
"""

from __future__ import annotations

import io
import json
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import chain, count
from pathlib import Path, PurePosixPath

from jazzlab import host, resources
from jazzlab.course import attempts
from jazzlab.course.progress import LESSONS
from jazzlab.errors import JazzLabError

FORMAT = 1
INDEX = "jazzlab-work.json"
MOST_BYTES = 200 * 2**20

_FILES, _PROGRESS = "files", "progress"
_SOURCES = (".ipynb", ".jazz", ".jinc", ".ec", ".py")
_CHOOSE = "Choose a file that came from Download in the course panel."


@dataclass
class Restored:
    written: list[str] = field(default_factory=list)
    beside: list[str] = field(default_factory=list)
    """Files given a new name, because other work was there under their own."""
    attempts: int = 0


def pack(root: Path) -> bytes:
    files: dict[str, bytes] = {}
    for name in _own_files(root):
        if sum(map(len, files.values())) + (root / name).stat().st_size > MOST_BYTES:
            raise JazzLabError(f"your files take more than {MOST_BYTES >> 20} MB, counting {name}")
        if (content := (root / name).read_bytes()) != _packaged(root, name):
            files[name] = content
    originals = {name: _fingerprint(name, old) for name in files if (old := _packaged(root, name))}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(INDEX, json.dumps({"version": FORMAT, "originals": originals}, indent=1))
        for name, content in files.items():
            archive.writestr(f"{_FILES}/{name}", content)
        for name, attempt in attempts.read_attempts(root)[0].items():
            archive.writestr(f"{_PROGRESS}/{name}.json", attempt.to_json())
    return buffer.getvalue()


def restore(root: Path, packed: bytes) -> Restored:
    """Adds an archive's work to what is there. Only a course file that nobody has edited is replaced."""
    originals, files, progress = _unpack(packed)
    for name in files:
        path = (root / name).resolve()
        if not path.is_relative_to(root.resolve()) or path.is_dir() or any(map(Path.is_file, path.parents)):
            raise JazzLabError(f"{name} cannot be restored: a link, folder or file is in its way")
    restored = Restored(attempts=len(progress))
    for name, content in files.items():
        _restore_file(root, name, content, originals.get(name), restored)
    for name, attempt in progress.items():
        attempts.merge(root, name, attempt)
    return restored


def _restore_file(root: Path, name: str, content: bytes, original: object, restored: Restored) -> None:
    path = root / name
    present = path.read_bytes() if path.exists() else None
    if present == content:
        return
    packaged = _packaged(root, name)
    unedited = (original, packaged and _fingerprint(name, packaged))
    if present is None or _fingerprint(name, present) in unedited:
        host.write_file(path, content)
        restored.written.append(name)
        return
    wanted = _fingerprint(name, content)
    if wanted in unedited:
        return
    others = (path.with_stem(f"{path.stem}-restored{number or ''}") for number in count())
    for place in chain([path], others):
        if not os.path.lexists(place):
            host.write_file(place, content)
            restored.beside.append(place.relative_to(root).as_posix())
            return
        if place.is_file() and _fingerprint(name, place.read_bytes()) == wanted:
            return


def _unpack(packed: bytes) -> tuple[dict[str, object], dict[str, bytes], dict[str, attempts.Attempt]]:
    """Reads and checks the whole archive, so that a bad one changes nothing."""
    try:
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MOST_BYTES:
                raise JazzLabError(f"this archive unpacks to more than {MOST_BYTES >> 20} MB", hint=_CHOOSE)
            entries = {PurePosixPath(n): archive.read(n) for n in archive.namelist() if not n.endswith("/")}
        # A browser may unpack a download, and zipping that again adds a folder round it.
        index = min((path for path in entries if path.name == INDEX), key=lambda path: len(path.parts))
        data = json.loads(entries[index])
        if data["version"] != FORMAT:
            raise JazzLabError(f"this archive has format {data['version']}, and this JazzLab reads {FORMAT}")
        originals = dict(data["originals"])
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError, KeyError, TypeError):
        raise JazzLabError("this is not an archive of JazzLab work, or it is damaged", hint=_CHOOSE) from None
    files, progress = {}, {}
    for path, content in entries.items():
        if ".." in path.parts:
            raise JazzLabError(f"this archive names a file outside the course: {path}", hint=_CHOOSE)
        parts = path.relative_to(index.parent).parts if path.is_relative_to(index.parent) else ()
        if len(parts) < 2 or any(part.startswith(".") for part in parts):
            continue
        if parts[0] == _FILES:
            files["/".join(parts[1:])] = content
        elif parts[0] == _PROGRESS:
            progress[path.stem] = attempts.Attempt.from_json(content, str(path))
    return originals, files, progress


def _own_files(root: Path) -> Iterator[str]:
    """All but hidden files, links, caches and virtual environments. In a clone, not JazzLab's own source."""
    is_clone = (root / "jazzlab" / "__init__.py").is_file()
    for parent, folders, names in os.walk(root):
        folder = Path(parent)
        if is_clone and folder == root:
            folders[:] = [name for name in folders if name in (LESSONS, resources.EXAMPLES.name)]
            names = [name for name in names if name.endswith(_SOURCES)]
        folders[:] = sorted(
            name
            for name in folders
            if not name.startswith((".", "__pycache__")) and not (folder / name / "pyvenv.cfg").exists()
        )
        for path in (folder / name for name in sorted(names) if not name.startswith(".")):
            if path.is_file() and not path.is_symlink():
                yield path.relative_to(root).as_posix()


def _packaged(root: Path, name: str) -> bytes | None:
    """The file as the course ships it. A clone is the course, so it has nothing to compare with."""
    path = resources.COURSE / name
    return path.read_bytes() if root.resolve() != resources.COURSE and path.is_file() else None


def _fingerprint(name: str, content: bytes) -> str:
    """For a notebook only the text of its cells counts: opening, running and saving it is no edit."""
    if name.endswith(".ipynb"):
        with suppress(ValueError, KeyError, TypeError):
            sources = ["".join(cell["source"]) for cell in json.loads(content)["cells"]]
            content = json.dumps([source for source in sources if source.strip()]).encode()
    return sha256(content).hexdigest()
