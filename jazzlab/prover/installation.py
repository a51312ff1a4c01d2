"""How to start this machine's EasyCrypt, with a Why3 configuration of JazzLab's own."""

from __future__ import annotations

import os
import re
import shutil
import sysconfig
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from jazzlab import host
from jazzlab.errors import JazzLabError
from jazzlab.prover.driver import Driver
from jazzlab.prover.errors import ProverCrashed
from jazzlab.prover.theories import digest, project_setting, theory_files

GET_A_SOLVER = "Install Z3 or CVC5, and Why3's `why3` command, put them on PATH and restart the kernel."
SOLVER_SECONDS = 20
"""Solvers are timed by the clock, and EasyCrypt's default of 3 seconds is too short on a busy machine."""
_SOLVERS = ("Z3", "CVC5", "CVC4", "Alt-Ergo", "Eprover", "Yices")
_LINE_WIDTH = 100
_SETUP_SECONDS = 60
# Why3's server puts a socket in TMPDIR, and a socket's whole path must fit in about 100 bytes.
_LONGEST_TMPDIR = 55


class Installation:
    """`scratch` is a folder that the caller removes afterwards. Nothing is written anywhere else."""

    def __init__(self, executable: str, scratch: Path) -> None:
        self.executable = executable
        self._scratch = scratch

    def start(self, folder: Path, include: Sequence[Path] = ()) -> Driver:
        """Starts EasyCrypt in a folder. Of the folders in `include`, it searches the last first."""
        command = [self.executable, "cli", "-emacs", "-pp-width", str(_LINE_WIDTH)]
        command += ["-why3", str(self.why3_configuration), "-pragmas", "Goals:printall"]
        if not project_setting(folder, "provers"):
            # Left to itself, EasyCrypt never tries CVC5.
            command += [word for solver in self.solvers for word in ("-p", solver)]
        if not project_setting(folder, "timeout"):
            command += ["-timeout", str(SOLVER_SECONDS)]
        if self.jasmin_library:
            command += ["-I", f"Jasmin:{self.jasmin_library}"]
        for path in include:
            command += ["-I", str(path)]
        fits = len(os.fsencode(self._scratch)) <= _LONGEST_TMPDIR
        return Driver(command, folder, {"TMPDIR": str(self._scratch)} if fits else {})

    @cached_property
    def why3_configuration(self) -> Path:
        """A Why3 configuration of the solvers on PATH, detected for each session so that it is current."""
        path = self._scratch / "why3.conf"
        # The `z3` that pip puts beside Python is often newer than Why3 knows, so it is the last resort.
        scripts = sysconfig.get_path("scripts")
        search = sorted(os.get_exec_path(), key=lambda entry: entry == scripts)
        self._ask("why3config", "-why3", str(path), PATH=os.pathsep.join(search))
        path.touch()
        return path

    @cached_property
    def _report(self) -> str:
        return self._ask("config", "-why3", str(self.why3_configuration))

    @property
    def version(self) -> str:
        match = re.search(r"^git-hash: (.*)", self._report, re.MULTILINE)
        return match[1].strip() if match else "(version unknown)"

    @property
    def solvers(self) -> dict[str, str]:
        """The version of each solver that Why3 found, without their variants."""
        match = re.search(r"^known provers:(.*)", self._report, re.MULTILINE)
        known = dict(re.findall(r" ([\w-]+)@([^\s,]+)(?=,|$)", match[1] if match else ""))
        return {name: known[name] for name in _SOLVERS if name in known}

    @cached_property
    def jasmin_library(self) -> Path | None:
        """Jasmin's theories, from the user's EasyCrypt configuration or from beside the tools."""
        if configured := re.search(r"^ *Jasmin@(.*)", self._report, re.MULTILINE):
            return Path(configured[1])
        tools = [Path(tool) for tool in (shutil.which("jasminc"), self.executable) if tool]
        prefixes = [place.parent.parent for tool in tools for place in (tool, tool.resolve())]
        folders = (prefix / "lib" / "easycrypt" / "jasmin" for prefix in prefixes)
        return next((folder for folder in folders if (folder / "JModel_x86.ec").is_file()), None)

    @cached_property
    def theories(self) -> dict[str, Path]:
        """The files of the standard library and of Jasmin's."""
        folders = [Path(folder) for folder in re.findall(r"^ *<system>@(.*)", self._report, re.MULTILINE)]
        return theory_files([*folders, self.jasmin_library] if self.jasmin_library else folders)

    @cached_property
    def fingerprint(self) -> str:
        """Changes with the version of EasyCrypt or of a solver, and with the text of the libraries."""
        program = os.stat(self.executable)  # Builds between releases may share a version.
        libraries = (host.read_text(path, errors="replace") for _, path in sorted(self.theories.items()))
        return digest(self.version, str(program.st_size), repr(self.solvers), *libraries)

    def _ask(self, *arguments: str, **variables: str) -> str:
        try:
            command, limits = [self.executable, *arguments], host.Limits(_SETUP_SECONDS)
            return host.run(command, folder=self._scratch, environment=variables, limits=limits).text
        except JazzLabError as error:
            raise ProverCrashed(f"`easycrypt {arguments[0]}` failed: {error}") from None
