"""32-bit RISC-V, with the ILP32 calling convention."""

from jazzlab.targets.target import Target

TARGET = Target(
    names=("riscv",),
    pointer_bits=32,
    argument_registers=tuple(f"X{number}" for number in range(10, 18)),
    result_registers=("X10", "X11"),
    callee_saved_registers=tuple(f"X{number}" for number in (8, 9, *range(18, 28))),
)
