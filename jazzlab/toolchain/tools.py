"""Runs an official tool on a program, and asks it about itself."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from jazzlab import host, targets
from jazzlab.errors import Unavailable
from jazzlab.host import TimedOut as TimedOut
from jazzlab.settings import find_tool, need_tool

TOOLS = ("jasminc", "jasmin-ct", "jasmin2ec")
INPUT = "program.jazz"
MOST_MEMORY = 2 << 30
DEVELOPMENT = "(development)"
"""The version of a build from between releases."""


@dataclass(frozen=True)
class Finished(host.Finished):
    files: Mapping[str, str]
    """What it wrote beside its input."""


def run(tool: str, options: Sequence[str], program: str, timeout: float | None = None) -> Finished:
    """Runs a tool on a program in a temporary folder. Raises `host.LimitReached` if it had to be stopped."""
    command = [os.path.abspath(need_tool(tool)), *options, INPUT]
    with host.temporary_folder() as folder:
        (folder / INPUT).write_text(program, encoding="utf-8")
        done = host.run(command, folder=folder, limits=host.Limits(timeout, MOST_MEMORY >> 20))
        written = sorted(file for file in folder.iterdir() if file.name != INPUT)
        files = {file.name: host.read_text(file, errors="replace") for file in written}
    return Finished(done.status, done.output, done.errors, files)


@cache
def _ask(path: str, question: str) -> str:
    return host.run([path, question]).text


def _version(tool: str, path: str) -> str:
    answer = _ask(path, "-version" if tool == "jasminc" else "--version")
    # Jasmin's version is filled in only when it is packaged.
    if "@VERSION@" in answer or "development version" in answer:
        return DEVELOPMENT
    found = re.search(r"\d+\.\d+\S*", answer)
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


def arch_options(tool: str, arch: str) -> list[str]:
    """The options that choose a target, under the name that this version of the tool has for it."""
    if arch == targets.DEFAULT:
        return []
    name = next((name for name in targets.lookup(arch).names if supports(tool, name)), arch)
    require_option(tool, name)
    return ["-arch" if tool == "jasminc" else "--arch", name]


def require_option(tool: str, option: str) -> None:
    if not supports(tool, option):
        raise Unavailable(
            f"{label(tool)} has no option {option}", hint="JazzLab is written for Jasmin 2026.03."
        )
