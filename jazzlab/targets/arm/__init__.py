"""ARM Cortex-M4: the AAPCS calling convention, and one descriptor for each instruction that Jasmin has.

TARGET.instructions.find("ADDScc").summary
"""

from jazzlab.targets.arm.instructions import instructions
from jazzlab.targets.table import Table
from jazzlab.targets.target import Flags, Target

TARGET = Target(
    names=("arm-m4", "cortex-m4"),
    pointer_bits=32,
    argument_registers=("R0", "R1", "R2", "R3"),
    result_registers=("R0", "R1"),
    callee_saved_registers=tuple(f"R{number}" for number in range(4, 12)),
    instructions=Table(instructions),
    easycrypt_library="JModel_m4",
    flags=Flags(("NF", "ZF", "CF", "VF"), overflow="VF", sign="NF", carry_is_borrow=False),
    predicated=True,
    timing_assumption="a Cortex-M4, whose multiplications take a fixed time; those of a Cortex-M3 do not",
)
