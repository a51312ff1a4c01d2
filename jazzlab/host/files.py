"""Text files, atomic writes and temporary folders."""

from __future__ import annotations

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from jazzlab.errors import JazzLabError


def read_text(path: Path, errors: str = "strict") -> str:
    """The text of a UTF-8 file, whatever the locale. `errors` is as for `bytes.decode`."""
    try:
        return path.read_text(encoding="utf-8-sig", errors=errors)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise JazzLabError(f"line {line} of {path} is not UTF-8", hint="Save the file as UTF-8.") from None
    except OSError as error:
        raise JazzLabError(f"cannot read {path}: {error.strerror}") from None


def write_file(path: Path, content: str | bytes) -> None:
    """Writes a file whole or not at all, and makes its folder. Text is written as UTF-8."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        with suppress(FileNotFoundError):
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def csv_cell(text: str) -> str:
    """Text for a CSV file, behind a `'` if a spreadsheet would take it for a formula."""
    is_formula = text.startswith(("\t", "\r")) or text.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{text}" if is_formula else text


@contextmanager
def temporary_folder() -> Iterator[Path]:
    with TemporaryDirectory(prefix="jazzlab-", ignore_cleanup_errors=True) as name:
        yield Path(name)
