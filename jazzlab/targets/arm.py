"""ARM Cortex-M4, with the AAPCS calling convention."""

from jazzlab.targets.target import Target

TARGET = Target(
    names=("arm-m4", "cortex-m4"),
    pointer_bits=32,
    argument_registers=("R0", "R1", "R2", "R3"),
    result_registers=("R0", "R1"),
    callee_saved_registers=tuple(f"R{number}" for number in range(4, 12)),
)
