"""One descriptor per instruction. The table is built on first use."""

from jazzlab.targets.x86.table import UNSUPPORTED, families, find, names

__all__ = ["UNSUPPORTED", "families", "find", "names"]
