"""Results kept in the user's cache folder. A missing, damaged or read-only cache only costs time."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from platformdirs import user_cache_path

from jazzlab.host.files import write_file

_DIGEST_BYTES = 32


def cache_folder() -> Path:
    return user_cache_path("jazzlab")


def recall(key: object) -> bytes | None:
    """What was remembered under this key. The key's `repr` must spell out all that the content depends on."""
    with suppress(OSError):
        stored = _path(key).read_bytes()
        if stored[:_DIGEST_BYTES] == sha256(stored[_DIGEST_BYTES:]).digest():
            return stored[_DIGEST_BYTES:]
    return None


def remember(key: object, content: bytes) -> None:
    with suppress(OSError):
        write_file(_path(key), sha256(content).digest() + content)


def cached(key: object, make: Callable[[], bytes]) -> bytes:
    """What was remembered under this key, or else the result of `make`, which is then remembered."""
    if (content := recall(key)) is None:
        remember(key, content := make())
    return content


def _path(key: object) -> Path:
    return cache_folder() / sha256(repr(key).encode()).hexdigest()[:32]
