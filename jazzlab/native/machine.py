"""Detects whether native code can run here: the system, the C compiler and the CPU's features."""

from __future__ import annotations

import os
import platform
import shlex
import shutil
from collections.abc import Iterable
from functools import cache
from pathlib import Path


@cache
def _cpu_info() -> dict[str, str]:
    try:
        first_cpu = Path("/proc/cpuinfo").read_text().split("\n\n")[0]
    except OSError:
        return {}
    fields = (line.partition(":") for line in first_cpu.splitlines())
    return {key.strip(): value.strip() for key, _, value in fields}


def cpu_features() -> frozenset[str]:
    """Linux's names for what the CPU has, less those in JAZZLAB_HIDE_FEATURES (such as "avx2,adx")."""
    hidden = os.environ.get("JAZZLAB_HIDE_FEATURES", "").lower().replace(",", " ").split()
    return frozenset(_cpu_info().get("flags", "").split()).difference(hidden)


def cpu_name() -> str:
    info = _cpu_info()
    name = info.get("model name") or platform.processor() or platform.machine()
    # Virtual machines often hide the model and leave only the brand.
    if "cpu family" in info and not any(character.isdigit() for character in name):
        return f"{name} (family {info['cpu family']})"
    return name


def c_compiler() -> list[str] | None:
    """The command that assembles and links: $CC, else the first of the usual names on PATH."""
    chosen = shlex.split(os.environ.get("CC", ""))
    for name, *flags in [chosen] if chosen else [["cc"], ["gcc"], ["clang"]]:
        if path := shutil.which(name):
            return [path, *flags]
    return None


def cannot_run(features: Iterable[str] = ()) -> str | None:
    """Why native code that uses these CPU features cannot run here, or None if it can."""
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return f"this machine is {platform.machine()}, not x86-64"
    if platform.system() != "Linux":
        return f"native code runs only on Linux, and this is {platform.system()}"
    if c_compiler() is None:
        return "there is no C compiler on PATH to assemble with"
    if missing := sorted(set(features) - cpu_features()):
        return f"this CPU lacks {', '.join(missing).upper()}"
    return None
