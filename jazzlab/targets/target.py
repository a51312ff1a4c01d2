"""What the rest of JazzLab may know about a processor."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from jazzlab.targets.descriptor import Instruction


class InstructionTable(Protocol):
    """The descriptors of one processor's instructions."""

    UNSUPPORTED: frozenset[str]
    """Families that jasminc has and the table does not."""

    def find(self, name: str) -> Instruction | None:
        """The instruction that is written `#name`."""

    def names(self) -> Sequence[str]:
        """Every instruction's name, with its size suffix."""

    def families(self) -> Mapping[str, Sequence[Instruction]]:
        """The instructions, grouped by their name without a suffix."""


@dataclass(frozen=True)
class Flags:
    """The four flags that comparisons are read from. The carry is always CF, and the zero flag ZF."""

    names: tuple[str, ...]
    """In the order in which `_uLT` and its like take them."""
    overflow: str
    sign: str
    carry_is_borrow: bool
    """Whether a subtraction sets the carry when it borrows, or when it does not."""


@dataclass(frozen=True, eq=False)
class Target:
    names: tuple[str, ...]
    """JazzLab's name for it, then any other that a version of the official tools uses."""
    pointer_bits: int
    argument_registers: tuple[str, ...]
    """The general-purpose registers in which an export function takes its arguments, in order."""
    result_registers: tuple[str, ...]
    callee_saved_registers: tuple[str, ...]
    instructions: InstructionTable
    easycrypt_library: str
    """The theory that its extracted models require."""
    flags: Flags | None = None
    embedded: bool = False
    """Whether the embedded compiler targets it. Otherwise `jasminc` compiles, and an emulator runs."""
    predicated: bool = False
    """`x = e if c` becomes an instruction that is skipped when `c` is false, even a load or a store."""
    timing_assumption: str = ""
    """What a verdict on constant time takes the processor to be."""

    @property
    def name(self) -> str:
        return self.names[0]
