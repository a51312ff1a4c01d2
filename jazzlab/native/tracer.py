"""Records which instructions a call executes, and in what order, by running a copy that logs each block."""

from __future__ import annotations

import re
from array import array
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import pairwise

from jazzlab.errors import JazzLabError
from jazzlab.language.assembly import Assembly
from jazzlab.native import guarded, memory
from jazzlab.native.faults import explain
from jazzlab.native.invocation import Invocation
from jazzlab.native.library import Library, assemble, instruction_lines
from jazzlab.native.script import Script
from jazzlab.native.worker import Fault, Worker
from jazzlab.source import Span

MOST_BLOCKS = 1 << 21
_ENTRY_BYTES = 4
_CURSOR = "jazzlab.cursor"
# It changes no flag, no register and nothing on the stack.
_LOG = (
    "movq %rax, .Lkept(%rip); movq .Lcursor(%rip), %rax; movl ${}, (%rax); leaq 4(%rax), %rax; "
    "movq %rax, .Lcursor(%rip); movq .Lkept(%rip), %rax;"
)
_VARIABLES = f".bss; .p2align 3; .globl {_CURSOR}; {_CURSOR}: .Lcursor: .zero 8; .Lkept: .zero 8\n"


class TooLong(JazzLabError):
    """The call executes more blocks than the log holds."""


@dataclass(frozen=True)
class Block:
    """Instructions that always run together: only the first is jumped to, and only the last jumps."""

    lines: tuple[int, ...]
    """Their indices among the lines of the assembly."""
    instructions: tuple[str, ...]
    origins: tuple[Span | None, ...]
    target: int | None
    """The block that the last one jumps to or calls."""

    @cached_property
    def exit(self) -> str:
        """The last mnemonic, with no suffix on a call, a return or a plain jump."""
        return re.sub("^(call|ret|jmp)q$", r"\1", self.instructions[-1].split()[0])


@dataclass(frozen=True, eq=False)
class Trace:
    blocks: tuple[Block, ...]
    """All of them, as they lie in memory."""
    order: array[int]
    """The index of each block that ran."""

    @cached_property
    def runs(self) -> Counter[int]:
        return Counter(self.order)

    @cached_property
    def edges(self) -> Counter[tuple[int, int]]:
        """How often each block led straight to another."""
        return Counter(pairwise(self.order))

    @property
    def code(self) -> list[tuple[str, ...]]:
        return [block.instructions for block in self.blocks]

    @property
    def distinct_instructions(self) -> list[str]:
        """Those that ran, once each."""
        return list(dict.fromkeys(text for block in self.runs for text in self.blocks[block].instructions))

    @property
    def instructions(self) -> int:
        return sum(len(self.blocks[block].lines) * runs for block, runs in self.runs.items())


class Tracer(Worker):
    def __init__(self) -> None:
        super().__init__()
        self._log = self.map_between_guards(MOST_BLOCKS * _ENTRY_BYTES)

    def trace(self, call: Invocation) -> Trace:
        """Runs compiled Jasmin once. The caller's own buffers are not changed."""
        assert call.library.assembly is not None
        blocks, library = _instrumented(call.library.assembly)
        function, cursor = self.address(library, call.symbol), self.address(library, _CURSOR)
        text, script = self.text_start(library), Script()
        slots = memory.map_slots(self, script, call.regions)
        placement = memory.as_asked(slots)
        memory.place(script, slots, placement)
        script.write(cursor, self._log.start.to_bytes(8, "little"))
        script.call(function, call.registers(self, placement))
        end = script.read(cursor, 8)
        try:
            size = int.from_bytes(self.run(script)[end], "little") - self._log.start
        except Fault as fault:
            if fault.address == self._log.stop:
                message = f"the call is too long to follow: it passes over {MOST_BLOCKS:,} jumps and labels"
                raise TooLong(message, hint="Give it a shorter input. Does every loop end?") from None
            guarded.call(call)  # Explains the fault by the real code, not the copy.
            raise explain(fault, call, text, placement, self.stack) from None
        script = Script()
        script.read(self._log.start, size)
        return Trace(blocks, array("I", self.run(script)))


@lru_cache(maxsize=16)
def _instrumented(assembly: Assembly) -> tuple[tuple[Block, ...], Library]:
    blocks, lines = _blocks(assembly), assembly.text.splitlines()
    for number, block in enumerate(blocks):
        lines[block.lines[0]] = f"\t{_LOG.format(number)}{lines[block.lines[0]]}"
    return blocks, assemble(replace(assembly, text="\n".join([*lines, _VARIABLES])))


def _blocks(assembly: Assembly) -> tuple[Block, ...]:
    lines = assembly.text.splitlines()
    code = {number: " ".join(lines[number].split()) for number in instruction_lines(lines)}
    groups: list[list[int]] = []
    labels: dict[str, int] = {}
    ended = True
    for number, line in enumerate(lines):
        if number in code:
            if ended:
                groups.append([])
            groups[-1].append(number)
            ended = code[number].startswith(("j", "call", "ret"))
        elif line.endswith(":"):
            labels[line.strip().removesuffix(":")], ended = len(groups), True

    def target(instruction: str) -> int | None:
        return labels.get(instruction.split()[-1]) if instruction.startswith(("j", "call")) else None

    return tuple(
        Block(
            tuple(group),
            tuple(code[number] for number in group),
            tuple(assembly.origins[number] for number in group),
            target(code[group[-1]]),
        )
        for group in groups
    )
