"""Finds the newest llvm-mca, and runs it."""

from __future__ import annotations

import json
import os
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from jazzlab import host
from jazzlab.errors import JazzLabError, Unavailable

SETTING = "JAZZLAB_LLVM_MCA"
"""The variable that names the llvm-mca to use, or hides them all with `none`."""
INSTALL = (
    "Install LLVM 19 or newer: `sudo apt install llvm-19` on Debian or Ubuntu, "
    "or `conda install -c conda-forge llvm-tools`."
)
BLIND_SPOTS = (
    "llvm-mca sees no cache miss, no mispredicted branch and no load that waits for a store. It overcharges "
    "a chain for operands in memory, and some of its figures for single instructions are wrong."
)
_OLDEST = 14
_LIMITS = host.Limits(seconds=300)


class Missing(Unavailable):
    """This machine has no llvm-mca to use."""


@dataclass(frozen=True)
class Tool:
    path: str
    version: tuple[int, ...]
    host_cpu: str
    """LLVM's name for this machine's processor, or "" if it does not recognise it."""

    def __str__(self) -> str:
        return f"llvm-mca {'.'.join(map(str, self.version))}"

    def report(self, cpu: str, instructions: Sequence[str], *options: str) -> str:
        """What it prints for these instructions, which it takes to run in the order given."""
        command = [self.path, "-mtriple=x86_64-linux-gnu", f"-mcpu={cpu}", *options]
        source = "".join(f"{_simulable(instruction)}\n" for instruction in instructions)
        done = host.run(command, standard_input=source, limits=_LIMITS)
        # Some versions skip a line that they cannot read, and still exit with 0.
        if done.status or re.search("error:|not a recognized processor", done.errors):
            complaint = "\n".join(done.errors.strip().splitlines()[:3])
            raise JazzLabError(f"{self} could not model this code for {cpu}:\n{complaint}")
        return done.output

    def simulate(self, cpu: str, instructions: Sequence[str], *options: str) -> dict[str, Any]:
        """Its views of the instructions by name, and the names of the model's `Resources`."""
        answer = json.loads(self.report(cpu, instructions, "-json", *options))
        return {**answer["CodeRegions"][0], **answer["TargetInfo"]}


def _simulable(instruction: str) -> str:
    """A call or a return becomes a jump, since llvm-mca charges 100 cycles for a callee that it cannot see.

    It follows no jump, so any target will do.
    """
    mnemonic = instruction.split()[0]
    if re.fullmatch("(call|ret|jmp)q?", mnemonic):
        return "jmp elsewhere"
    return f"{mnemonic} elsewhere" if mnemonic.startswith("j") else instruction


def find() -> Tool:
    """The newest llvm-mca on PATH, under that name or one such as llvm-mca-19. Raises `Missing`."""
    chosen = os.environ.get(SETTING, "").strip()
    if chosen == "none":
        raise Missing(f"{SETTING}=none hides llvm-mca", hint="Unset it to use llvm-mca.")
    paths = [shutil.which(chosen)] if chosen else _on_path()
    tools = [tool for path in paths if path and (tool := _identify(path, os.stat(path).st_mtime))]
    if not tools and chosen:
        raise Missing(f"{SETTING} is {chosen!r}, which is not a working llvm-mca", hint=INSTALL)
    if not tools:
        raise Missing("llvm-mca is not installed", hint=INSTALL)
    newest = max(tools, key=lambda tool: tool.version)
    if newest.version < (_OLDEST,):
        raise Missing(f"{newest} is too old", hint=INSTALL)
    return newest


def _on_path() -> list[str | None]:
    files = (file for folder in os.get_exec_path() for file in sorted(Path(folder).glob("llvm-mca*")))
    return [shutil.which(str(file)) for file in files if re.fullmatch(r"llvm-mca(-\d+)?", file.name)]


@cache
def _identify(path: str, modified: float) -> Tool | None:
    with suppress(Unavailable):
        banner = host.run([path, "--version"], limits=_LIMITS).output
        if version := re.search(r"LLVM version (\d+(\.\d+)*)", banner):
            cpu = re.search(r"Host CPU: (?!generic)([\w-]+)", banner)
            return Tool(path, tuple(map(int, version[1].split("."))), cpu[1] if cpu else "")
    return None
