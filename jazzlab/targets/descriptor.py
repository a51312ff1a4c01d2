"""What JazzLab knows about one instruction. The type checker, the engines and the checks all read it."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Flag, auto
from functools import cached_property
from typing import NamedTuple

from jazzlab.words import Word

FLAGS = ("OF", "CF", "SF", "PF", "ZF")

_SUFFIXES = re.compile(r"(_(\d+|\d+u(8|16|32|64)|u\d+[su]\d+|[su]\d+))+$")


@dataclass(frozen=True)
class Port:
    """One argument or result, as Jasmin sees it, and where the machine keeps it."""

    bits: int
    """1 for a flag or a condition."""
    operand: int | None = None
    """The explicit operand, counted in Intel order. A result and an argument may share one."""
    implicit: str | None = None
    """Otherwise, the fixed flag or register: "CF", "RAX"."""


class Kind(Flag):
    """What may stand in an explicit operand."""

    REGISTER = auto()
    VECTOR = auto()
    MMX = auto()
    MEMORY = auto()
    IMMEDIATE = auto()
    CONDITION = auto()
    """Part of the mnemonic, as in CMOVcc."""
    ADDRESS = auto()
    """An address that is computed and not read, as in LEA."""


@dataclass(frozen=True)
class Operand:
    kinds: Kind
    bits: int
    """The width by which a register is named, or that is read from memory."""
    immediate_bits: int = 0
    """The width of an immediate, which the machine sign-extends to the port's width."""
    register: str | None = None
    """The only register allowed, as RCX is for a shift count."""


class Partial(NamedTuple):
    """A result that is defined for some arguments only, like the flags of a shift."""

    value: Word
    defined: Word


Result = Word | Partial | None
"""None is a result that is always undefined."""


@dataclass(frozen=True, eq=False)
class Instruction:
    name: str
    """As written after `#`, with its suffix: "ADD_64", "VPADD_4u64"."""
    summary: str
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    semantics: Callable[..., Sequence[Result]]
    """From one word for each input to one result for each output. With no inputs, see `run`."""
    mnemonic: str = ""
    """In AT&T syntax on x86-64; `{cc}` stands for the condition. Empty for what the compiler expands."""
    forms: tuple[tuple[Operand, ...], ...] = ()
    """The combinations of explicit operands that exist, in Intel order."""
    faults: Callable[..., Word] | None = None
    """From the arguments to a flag that is set when the instruction traps, as a division by zero does."""
    variable_time: bool = False
    """Its timing depends on its arguments."""
    feature: str | None = None
    """The CPU feature it needs, as Linux names it."""
    aligned: bool = False
    """A memory operand must be aligned to its size."""
    fault_reason: str = ""
    """What `faults` means, to follow the instruction's name in a message."""
    side_effects: bool = False
    """It must be kept even if nothing reads its results, as a fence must."""
    doit: bool = True
    """Intel lists it as having data operand independent timing."""
    unlisted_flags: tuple[str, ...] = ()
    """Flags that it leaves undefined, and that are among its results only after Jasmin 2026.03."""
    timed_condition: int | None = None
    """Which argument is a condition that its timing shows, as that of a skipped load does."""
    kept_flag: str | None = None
    """A flag among its results that the processor may leave as an earlier instruction set it."""

    @cached_property
    def with_all_flags(self) -> Instruction:
        """The instruction as later versions of Jasmin see it, with `unlisted_flags` among its results."""
        written = {*self.unlisted_flags, *(port.implicit for port in self.outputs)}
        ports = [Port(1, implicit=flag) for flag in FLAGS if flag in written]
        ports += [port for port in self.outputs if port.bits > 1]

        def semantics(*arguments: Word) -> list[Result]:
            results = dict(zip(self.outputs, self.semantics(*arguments), strict=True))
            return [results.get(port) for port in ports]

        return replace(self, outputs=tuple(ports), semantics=semantics, unlisted_flags=())

    @property
    def family(self) -> str:
        """The name without its size suffixes."""
        return _SUFFIXES.sub("", self.name)

    def run(self, domain: Word, arguments: Sequence[Word]) -> Sequence[Result]:
        """The results. `domain` is any word: an instruction with no arguments makes its constants from it."""
        return self.semantics(*(arguments or [domain]))

    def traps(self, domain: Word, arguments: Sequence[Word]) -> Word | None:
        return self.faults(*(arguments or [domain])) if self.faults else None
