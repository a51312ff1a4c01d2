"""Makes a command read and write UTF-8, whatever the locale."""

from __future__ import annotations

import io
import os
import sys


def restart_in_utf8_mode() -> None:
    """The encoding of file names and arguments is fixed as Python starts."""
    if sys.getfilesystemencoding() != "utf-8" and os.environ.get("PYTHONUTF8") != "1":
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], {**os.environ, "PYTHONUTF8": "1"})


def print_utf8() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
