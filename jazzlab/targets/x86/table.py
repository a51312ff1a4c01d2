"""Finds a descriptor by the name written after `#`."""

from __future__ import annotations

import re
from functools import cache
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

from jazzlab.targets.descriptor import Instruction

UNSUPPORTED: frozenset[str] = frozenset()
"""Families that jasminc has and this table does not."""


@cache
def families() -> dict[str, list[Instruction]]:
    """The `instructions()` of every module here, by family. A name with no suffix means the first."""
    found: dict[str, list[Instruction]] = {}
    for module in iter_modules([str(Path(__file__).parent)]):
        for instruction in getattr(import_module(f"{__package__}.{module.name}"), "instructions", tuple)():
            found.setdefault(instruction.family, []).append(instruction)
    return found


@cache
def _by_name() -> dict[str, Instruction]:
    return {instruction.name: instruction for members in families().values() for instruction in members}


def names() -> list[str]:
    """The full name of every instruction."""
    return list(_by_name())


def find(name: str) -> Instruction | None:
    if extreme := re.fullmatch(r"(VPMIN|VPMAX)(?:_(\d+)([us])(\d+))?", name):  # Here the sign does matter.
        family, count, sign, lane = extreme.groups()
        name = f"{family}{sign.upper()}_{count}u{lane}" if sign else f"{family}S"
    if name in families():
        return families()[name][0]
    return next((_by_name()[spelling] for spelling in _spellings(name) if spelling in _by_name()), None)


def _spellings(name: str) -> list[str]:
    """The sign in a suffix means nothing, and a count of lanes may stand for their total width."""
    if conversion := re.fullmatch(r"(\w+)_[us](\d+)[us](\d+)", name):
        family, wide, narrow = conversion.groups()
        return [f"{family}_u{wide}{sign}{narrow}" for sign in "us"]
    name = re.sub(r"(?<=\d)s(?=(8|16|32|64)(_|$))", "u", name)
    if lanes := re.fullmatch(r"(\w+)_([2-9]|16|32)u(8|16|32|64)", name):
        return [name, f"{lanes[1]}_{int(lanes[2]) * int(lanes[3])}"]
    return [name]
