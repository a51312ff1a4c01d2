"""The released name of `jazzlab.targets.descriptor`, kept for programs that import it."""

from jazzlab.targets.descriptor import FLAGS, Instruction, Kind, Operand, Partial, Port, Result

__all__ = ["FLAGS", "Instruction", "Kind", "Operand", "Partial", "Port", "Result"]
