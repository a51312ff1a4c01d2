"""x86-64: its registers, the System V calling convention, and one descriptor for each instruction.

The table of descriptors is built on first use. This package imports only `targets` and `words`.

    x86.find("VPADD_4u64").feature    # "avx2"
"""

from jazzlab.targets.target import Flags, Target
from jazzlab.targets.x86 import registers, table
from jazzlab.targets.x86.table import UNSUPPORTED, families, find, names

__all__ = ["TARGET", "UNSUPPORTED", "families", "find", "names"]

TARGET = Target(
    names=("x86-64",),
    pointer_bits=64,
    argument_registers=registers.ARGUMENTS["register"],
    result_registers=registers.RESULTS["register"],
    callee_saved_registers=registers.CALLEE_SAVED,
    instructions=table,
    easycrypt_library="JModel_x86",
    flags=Flags(("OF", "CF", "SF", "ZF"), overflow="OF", sign="SF", carry_is_borrow=True),
    embedded=True,
)
