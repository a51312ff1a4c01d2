"""The processors that Jasmin compiles for. Each is a module here with a `TARGET`, looked up by name.

Code is handed a `Target`, and imports a particular one only if it emits or runs that processor's code.
This package imports only `words` and `errors`.

    target = targets.lookup("x86-64")
    target.pointer_bits                          # 64
    target.instructions.find("ADD_32").summary
"""

from functools import cache
from importlib import import_module

from jazzlab.errors import JazzLabError
from jazzlab.targets.target import Target

__all__ = ["DEFAULT", "NAMES", "Target", "lookup"]

_MODULES = {"x86-64": "x86", "arm-m4": "arm", "riscv": "riscv"}
NAMES = tuple(_MODULES)
DEFAULT = "x86-64"


@cache
def lookup(name: str = DEFAULT) -> Target:
    """The target that JazzLab, or some version of the official tools, calls by this name."""
    for module in _MODULES.values():
        target: Target = import_module(f"{__name__}.{module}").TARGET
        if name in target.names:
            return target
    raise JazzLabError(f"there is no architecture {name!r}", hint=f"Choose from: {', '.join(NAMES)}.")
