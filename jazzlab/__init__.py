"""JazzLab: write, run, compile and check Jasmin from Python or a notebook.

docs/architecture.md lists the packages, and which may import which.

    program = Program("export fn next(reg u64 x) -> reg u64 { x = x + 1; return x; }")
    program.call("next", 41)    # 42
"""

from __future__ import annotations

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from jazzlab import moved
from jazzlab.errors import JasminError, JazzLabError

if TYPE_CHECKING:
    from jazzlab.program import Program as Program

__all__ = ["JasminError", "JazzLabError", "Program", "load_ipython_extension"]


sys.meta_path.insert(0, moved.Finder())


def __getattr__(name: str) -> Any:
    # Imported on first use, so that a kernel starts without loading the compiler.
    if name == "Program":
        return import_module("jazzlab.program").Program
    raise AttributeError(f"module 'jazzlab' has no attribute {name!r}")


def load_ipython_extension(shell: Any) -> None:
    """What `%load_ext jazzlab` runs."""
    import_module("jazzlab.magics").load_ipython_extension(shell)
