"""Which official tools JazzLab may use, and where they are: installed by `jazzlab tools`, or on PATH."""

from __future__ import annotations

import os
import platform
import shlex
import shutil
import sys
from pathlib import Path

from platformdirs import user_data_path

from jazzlab.errors import JazzLabError, Unavailable

MODES = ("auto", "none", "required")
OFFICIAL_TOOLS = ("jasminc", "jasmin-ct", "jasmin2ec", "easycrypt")
CURRENT = "current"
"""The link in `tools_folder()` to the installation that is in use."""
USE_DOCKER = (
    "In JazzLab's clone, run "
    "`docker run --rm --platform linux/amd64 -p 127.0.0.1:8888:8888 -v jazzlab:/home/jovyan "
    "$(docker build -q --platform linux/amd64 .)`."
)


def toolchain_mode() -> str:
    mode = os.environ.get("JAZZLAB_TOOLCHAIN", "").strip().lower() or "auto"
    if mode not in MODES:
        raise JazzLabError(f"JAZZLAB_TOOLCHAIN is {mode!r}", hint=f"Set it to one of: {', '.join(MODES)}.")
    return mode


def how_to_get(tool: str) -> str:
    if toolchain_mode() == "none":
        return "JAZZLAB_TOOLCHAIN=none hides the official tools: unset it to use them."
    name = "EasyCrypt and Jasmin" if tool == "easycrypt" else "Jasmin and EasyCrypt"
    if not can_install_tools():
        return f"Install {name} with Docker, since they are prebuilt only for Linux on x86-64. {USE_DOCKER}"
    return f"Install {name} by running `{_own_command()} tools install` in a terminal."


def can_install_tools() -> bool:
    return platform.system() == "Linux" and platform.machine() == "x86_64"


def _own_command() -> str:
    """`jazzlab`, with its folder if a terminal would not find it, as after `make lab`."""
    script = Path(sys.executable).with_name("jazzlab")
    return "jazzlab" if shutil.which("jazzlab") or not script.is_file() else shlex.quote(str(script))


def tools_folder() -> Path:
    """Where `jazzlab tools install` puts the tools."""
    named = os.environ.get("JAZZLAB_TOOLS_FOLDER")
    return (Path(named).expanduser() if named else user_data_path("jazzlab") / "tools").resolve()


def locate(tool: str) -> str | None:
    """The path of a tool, whatever the mode. Never cached, so that a running kernel sees a new installation.

    Installed tools are a matched set, so where there are any, none is taken from PATH.
    """
    launchers = tools_folder() / CURRENT / "bin"
    return shutil.which(tool, path=launchers.resolve() if os.path.isdir(launchers) else None)


def find_tool(tool: str) -> str | None:
    """The path of an official tool, or None. Its absence is an error when the toolchain is required."""
    mode = toolchain_mode()
    path = None if mode == "none" else locate(tool)
    if path is None and mode == "required":
        raise Unavailable(f"JAZZLAB_TOOLCHAIN=required, but `{tool}` is not on PATH", hint=how_to_get(tool))
    return path


def need_tool(tool: str) -> str:
    path = find_tool(tool)
    if path is None:
        raise Unavailable(f"this needs `{tool}`, which is not available", hint=how_to_get(tool))
    return path
