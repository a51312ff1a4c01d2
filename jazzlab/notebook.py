"""For a notebook's Python cells: its Jasmin program, and the specifications of the examples."""

from __future__ import annotations

import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from IPython.core.getipython import get_ipython

from jazzlab.errors import JazzLabError
from jazzlab.magics import session_of
from jazzlab.workspace.folders import search_path

if TYPE_CHECKING:
    from jazzlab.program import Program


def program(*names: str) -> Program:
    """The named functions and what they need, as they are now; with no names, all that is not broken."""
    shell = get_ipython()
    if shell is None:
        raise JazzLabError("there is no notebook here", hint="Use Program(source) or Program.load(path).")
    return session_of(shell).program(*names)


def spec(primitive: str) -> ModuleType:
    """The module `<primitive>/spec.py`, found as `require` finds files and read afresh at each call."""
    folders = search_path(Path.cwd())
    for folder in folders:
        path = folder / primitive / "spec.py"
        found = spec_from_file_location(f"jazzlab_spec_{primitive}", path)
        if path.is_file() and found and found.loader:
            module = sys.modules[found.name] = module_from_spec(found)
            found.loader.exec_module(module)
            return module
    known = sorted({path.parent.name for folder in folders for path in folder.glob("*/spec.py")})
    raise JazzLabError(f"there is no {primitive}/spec.py", hint=f"Specifications: {', '.join(known)}.")
