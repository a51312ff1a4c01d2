"""The description of one native call: its library, its symbol, and the registers and buffers that it is
given.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from jazzlab.native.library import Library
from jazzlab.native.memory import Placement, Region
from jazzlab.native.script import ARGUMENTS, GENERAL, Registers
from jazzlab.native.worker import Worker
from jazzlab.source import Span

# Neither zero nor an address, so that code which relies on an unset register shows it.
_UNSET = {name: 0xBAD0_BAD0_BAD0_BA00 + number for number, name in enumerate(GENERAL)}


@dataclass(frozen=True)
class Invocation:
    library: Library
    symbol: str
    words: tuple[int | Region, ...]
    """For rdi, rsi, rdx, rcx, r8 and r9. A region stands for its address."""
    vectors: bytes = b""
    """For ymm0 onwards, 32 bytes each."""
    by: str = ""
    span: Span | None = None
    """What a fault points at when its own line is not known."""
    buffers: tuple[Region, ...] = ()
    """The regions that are the caller's own bytes and bytearrays. They get the first addresses."""

    @cached_property
    def regions(self) -> list[Region]:
        direct = [word for word in self.words if isinstance(word, Region)]
        return list(dict.fromkeys([*self.buffers, *direct]))

    def placed_words(self, placement: Placement) -> list[int]:
        return [placement[word] if isinstance(word, Region) else word for word in self.words]

    def registers(self, worker: Worker, placement: Placement) -> Registers:
        arguments = dict(zip(ARGUMENTS, self.placed_words(placement), strict=False))
        return Registers({**_UNSET, **arguments, "rsp": worker.stack.stop}, self.vectors)
