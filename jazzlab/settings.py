"""Which official tools JazzLab may use, from `JAZZLAB_TOOLCHAIN` and PATH."""

from __future__ import annotations

import os
import shutil

from jazzlab.errors import JazzLabError, Unavailable

MODES = ("auto", "none", "required")

_JASMIN = (
    "Install Jasmin 2026.03 (`opam install jasmin`, Nix's `jasmin-compiler`, or its makers' Debian package "
    "`jasmin-compiler`) and put it on PATH."
)
_EASYCRYPT = (
    "Install EasyCrypt r2026.06 (Nix's `easycrypt`, or the Debian trixie packages `easycrypt` and "
    "`libjasmin-easycrypt` from Jasmin's makers) with Z3 or CVC5, and put it on PATH."
)


def toolchain_mode() -> str:
    mode = os.environ.get("JAZZLAB_TOOLCHAIN", "").strip().lower() or "auto"
    if mode not in MODES:
        raise JazzLabError(f"JAZZLAB_TOOLCHAIN is {mode!r}", hint=f"Set it to one of: {', '.join(MODES)}.")
    return mode


def how_to_get(tool: str) -> str:
    if toolchain_mode() == "none":
        return "JAZZLAB_TOOLCHAIN=none hides the official tools: unset it to use them."
    return _EASYCRYPT if tool == "easycrypt" else _JASMIN


def find_tool(tool: str) -> str | None:
    """The path of an official tool, or None. Its absence is an error when the toolchain is required."""
    mode = toolchain_mode()
    path = None if mode == "none" else shutil.which(tool)
    if path is None and mode == "required":
        raise Unavailable(f"JAZZLAB_TOOLCHAIN=required, but `{tool}` is not on PATH", hint=how_to_get(tool))
    return path


def need_tool(tool: str) -> str:
    path = find_tool(tool)
    if path is None:
        raise Unavailable(f"this needs `{tool}`, which is not available", hint=how_to_get(tool))
    return path
