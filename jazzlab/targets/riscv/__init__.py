"""RV32IM: the ILP32 calling convention, and one descriptor for each instruction that Jasmin has.

TARGET.instructions.find("MULHU").summary
"""

from jazzlab.targets.riscv.instructions import instructions
from jazzlab.targets.table import Table
from jazzlab.targets.target import Target

TARGET = Target(
    names=("riscv",),
    pointer_bits=32,
    argument_registers=tuple(f"X{number}" for number in range(10, 18)),
    result_registers=("X10", "X11"),
    callee_saved_registers=tuple(f"X{number}" for number in (8, 9, *range(18, 28))),
    instructions=Table(instructions),
    easycrypt_library="JModel_riscv",
    timing_assumption="a core whose multiplications and shifts take a fixed time: RV32IM promises neither",
)
