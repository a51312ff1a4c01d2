"""Lets a module be imported by the name that it had in a release."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

MOVED = {
    "jazzlab.x86": "jazzlab.targets.x86",
    "jazzlab.targets.x86.descriptor": "jazzlab.targets.descriptor",
    "jazzlab.compiler.registers": "jazzlab.targets.x86.registers",
    "jazzlab.compiler.simplify": "jazzlab.language.simplify",
    "jazzlab.toolchain.roles": "jazzlab.language.roles",
}
"""Each old name with its present one. A package takes its modules with it."""


def _present(name: str) -> str:
    for old, new in MOVED.items():
        if f"{name}.".startswith(f"{old}."):
            name = new + name.removeprefix(old)
    return name


class Finder:
    """For `sys.meta_path`. Both names give one module object."""

    def find_spec(self: Any, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return None if _present(name) == name else ModuleSpec(name, self)

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(_present(module.__name__))
