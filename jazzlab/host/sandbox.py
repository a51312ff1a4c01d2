"""Confines a child process with bubblewrap: no network, no other process, and only the files named."""

from __future__ import annotations

import os
import shutil
import site
import sys
from collections.abc import Iterable
from pathlib import Path

from jazzlab.host.files import temporary_folder
from jazzlab.host.limits import LimitReached, Limits
from jazzlab.host.process import Command, run

_SYSTEM = ("/usr", "/bin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache", "/nix/store")
_PACKAGE = Path(__file__).resolve().parent.parent


def sandbox(scratch: Path, readable: Iterable[Path] = (), hidden: Iterable[Path] = ()) -> Command:
    """A prefix for a command, which may then write only in `scratch`, its working folder.

    It can read the system's programs, this Python with its libraries, and `readable`. The folders
    `hidden` look empty even if they lie inside those. It gets none of our environment but PATH.
    """
    python = (sys.prefix, sys.base_prefix, site.getusersitepackages(), str(_PACKAGE))
    shown = [path for path in (*map(Path, (*_SYSTEM, *python)), *readable) if path.exists()]
    (temporary := scratch / ".tmp").mkdir(exist_ok=True)
    command: list[str | Path] = ["bwrap", "--unshare-all", "--die-with-parent", "--cap-drop", "ALL"]
    command += ["--proc", "/proc", "--dev", "/dev", "--bind", temporary, "/tmp"]
    for path in shown:
        command += ["--ro-bind", path, path]
    for secret in (each.resolve() for each in hidden if each.is_dir()):
        for path in shown:
            if path.resolve() in secret.parents:
                inside = path / secret.relative_to(path.resolve())
                command += ["--tmpfs", inside]
    command += ["--bind", scratch, scratch, "--chdir", scratch, "--remount-ro", "/", "--clearenv"]
    variables = {"PATH": os.environ.get("PATH", os.defpath), "HOME": "/tmp", "PYTHONUTF8": "1"}
    variables |= {
        "PYTHONPATH": str(_PACKAGE.parent),
        "PYTHONUSERBASE": site.getuserbase(),
        "MPLBACKEND": "agg",
    }
    for name, value in variables.items():
        command += ["--setenv", name, value]
    return [*command, "--"]


def why_no_sandbox() -> str | None:
    """None if JazzLab's Python starts in the sandbox on this system."""
    if shutil.which("bwrap") is None:
        return (
            "bubblewrap (`bwrap`) is not installed" if sys.platform == "linux" else "bubblewrap needs Linux"
        )
    with temporary_folder() as scratch:
        try:
            trial = run([*sandbox(scratch), sys.executable, "-Pc", "import jazzlab.host"], limits=Limits(120))
        except LimitReached as stopped:
            return stopped.message
    last_line = trial.text.rpartition("\n")[2]
    return f"this system does not let bubblewrap run ({last_line})" if trial.status else None
