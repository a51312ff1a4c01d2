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


@dataclass(frozen=True, eq=False)
class Target:
    names: tuple[str, ...]
    """JazzLab's name for it, then any other that a version of the official tools uses."""
    pointer_bits: int
    argument_registers: tuple[str, ...]
    """The general-purpose registers in which an export function takes its arguments, in order."""
    result_registers: tuple[str, ...]
    callee_saved_registers: tuple[str, ...]
    instructions: InstructionTable | None = None
    """None if the embedded engine does not support this target, so that only `jasminc` compiles for it."""

    @property
    def name(self) -> str:
        return self.names[0]

    @property
    def embedded(self) -> bool:
        """Whether the embedded engine can compile, run and check code for this target."""
        return self.instructions is not None
