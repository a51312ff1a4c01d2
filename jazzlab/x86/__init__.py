"""The released name of `jazzlab.targets.x86`, kept for programs that import it."""

from jazzlab.targets.x86 import UNSUPPORTED, families, find, names

__all__ = ["UNSUPPORTED", "families", "find", "names"]
