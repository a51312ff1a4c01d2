"""Runs an official tool on a program, and asks it about itself."""

from __future__ import annotations

import os
import re
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from jazzlab.errors import JazzLabError, Unavailable
from jazzlab.settings import find_tool, need_tool

TOOLS = ("jasminc", "jasmin-ct", "jasmin2ec")
INPUT = "program.jazz"
MOST_MEMORY = 2 << 30


class TimedOut(JazzLabError):
    """A tool was stopped at its time limit."""


@dataclass(frozen=True)
class Finished:
    status: int
    output: str
    errors: str
    files: Mapping[str, str]
    """What it wrote beside its input."""

    @property
    def text(self) -> str:
        return f"{self.output.strip()}\n{self.errors.strip()}".strip()


def run(tool: str, options: Sequence[str], program: str, timeout: float | None = None) -> Finished:
    """Runs a tool in a folder of its own, which is gone afterwards, as is the process."""
    path = os.path.abspath(need_tool(tool))
    with TemporaryDirectory(prefix="jazzlab-") as name:
        folder = Path(name)
        (folder / INPUT).write_text(program, encoding="utf-8")
        try:
            done = _run([path, *options, INPUT], folder, timeout)
        except subprocess.TimeoutExpired:
            raise TimedOut(f"{label(tool)} was stopped after {timeout:g} s") from None
        if done.returncode == -signal.SIGINT:
            raise KeyboardInterrupt
        written = sorted(file for file in folder.iterdir() if file.name != INPUT)
        files = {file.name: file.read_text(encoding="utf-8", errors="replace") for file in written}
    return Finished(done.returncode, done.stdout, done.stderr, files)


def _run(command: list[str], folder: Path | None, timeout: float | None) -> subprocess.CompletedProcess[str]:
    try:
        process = subprocess.Popen(
            command,
            cwd=folder,
            # A copy: NumPy changes the real one while it loads in another thread, and exec then fails.
            env=os.environ.copy(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        )
    except OSError as error:
        raise Unavailable(f"`{command[0]}` could not start: {error.strerror}") from None
    with process:
        try:
            _limit_memory(process.pid)
            output, errors = process.communicate(timeout=timeout)
        except BaseException:
            process.kill()
            process.wait()
            raise
    return subprocess.CompletedProcess(command, process.returncode, output, errors)


def _limit_memory(process: int) -> None:
    if sys.platform == "linux":
        import resource

        with suppress(OSError, ValueError):  # It has ended already, or has a lower limit.
            resource.prlimit(process, resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))


@cache
def _ask(path: str, question: str) -> str:
    done = _run([path, question], None, None)
    return done.stdout + done.stderr


def _version(tool: str, path: str) -> str:
    found = re.search(r"\d+\.\d+\S*", _ask(path, "-version" if tool == "jasminc" else "--version"))
    return found[0] if found else "(unknown version)"


def versions() -> dict[str, str | None]:
    """The version of each tool, or None for one that is absent."""
    return {tool: _version(tool, path) if (path := find_tool(tool)) else None for tool in TOOLS}


def label(tool: str) -> str:
    """How a result names its producer: "jasminc 2026.03.2"."""
    return f"{tool} {_version(tool, need_tool(tool))}"


def supports(tool: str, option: str) -> bool:
    """Whether the tool's own help mentions this option or choice."""
    help_text = _ask(need_tool(tool), "-help" if tool == "jasminc" else "--help=plain")
    return re.search(rf"(?<![\w-]){re.escape(option)}(?![\w-])", help_text) is not None


def require_option(tool: str, option: str) -> None:
    if not supports(tool, option):
        raise Unavailable(
            f"{label(tool)} has no option {option}", hint="JazzLab is written for Jasmin 2026.03."
        )
