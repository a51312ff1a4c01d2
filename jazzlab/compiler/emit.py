"""Writes the assembly: jumps for the structured blocks, stack frames around the bodies, and the data."""

from __future__ import annotations

from collections.abc import Sequence

from jazzlab.compiler import truth
from jazzlab.compiler.encode import Encoder, condition_code
from jazzlab.compiler.frames import clearing, clearing_step
from jazzlab.compiler.machine import Block, Branch, Condition, Instr, Loop, Routine, Value
from jazzlab.compiler.memory.layout import RETURN_ADDRESS, round_up
from jazzlab.errors import EMBEDDED
from jazzlab.language.assembly import Assembly
from jazzlab.source import Span
from jazzlab.targets.descriptor import Instruction
from jazzlab.targets.x86.registers import spelling

RANDOMBYTES = "__jasmin_syscall_randombytes__"

_BYTES_PER_LINE = 16


def emit(routines: Sequence[Routine]) -> Assembly:
    writer = _Writer()
    writer.line("\t.text")
    for routine in sorted(routines, key=lambda routine: not routine.exported):
        writer.routine(routine)
    writer.data()
    writer.line('\t.section\t.note.GNU-stack,"",@progbits')
    return Assembly("\n".join(writer.lines) + "\n", EMBEDDED, tuple(writer.origins))


class _Writer:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.origins: list[Span | None] = []
        self.encoder = Encoder(self.data_label)
        self.constants: dict[bytes, str] = {}
        self.symbols: dict[Routine, str] = {}
        self.labels = 0

    def line(self, text: str, origin: Span | None = None) -> None:
        self.lines.append(text)
        self.origins.append(origin)

    def code(self, *instructions: str, origin: Span | None = None) -> None:
        for text in instructions:
            self.line("\t" + text.replace(" ", "\t", 1), origin)

    def new_label(self) -> str:
        self.labels += 1
        return f".L{self.labels}"

    def symbol(self, routine: Routine) -> str:
        """A local function's has a dot in it, so that it can be mistaken for no other."""
        name = routine.function.symbol
        return self.symbols.setdefault(routine, name if routine.exported else f"{name}.{len(self.symbols)}")

    # Functions.

    def routine(self, routine: Routine) -> None:
        symbol = self.symbol(routine)
        self.line("\t.p2align\t5")
        if routine.exported:
            self.line(f"\t.globl\t{symbol}")
        self.line(f"\t.type\t{symbol}, @function")
        self.line(f"{symbol}:")
        if routine.exported:
            self.open_frame(routine)
        self.block(routine.body)
        if routine.exported:
            self.close_frame(routine)
            self.clear_stack(routine)
        self.code("ret")
        self.line(f"\t.size\t{symbol}, .-{symbol}")

    def open_frame(self, routine: Routine) -> None:
        frame = routine.frame
        if not (frame.saved or frame.stack_pointer_in):
            return
        old = spelling(frame.stack_pointer_in or "RAX", 64)  # RAX never holds an argument
        self.code(f"movq %rsp, {old}")
        self.move_stack(-frame.allocated)
        if frame.alignment > RETURN_ADDRESS:
            self.code(f"andq ${-frame.alignment}, %rsp")
        for register, offset in frame.saved.items():
            self.code(f"movq {old if register == 'RSP' else spelling(register, 64)}, {offset or ''}(%rsp)")

    def close_frame(self, routine: Routine) -> None:
        frame = routine.frame
        for register, offset in frame.saved.items():
            self.code(f"movq {offset or ''}(%rsp), {spelling(register, 64)}")
        if frame.stack_pointer_in:
            self.code(f"movq {spelling(frame.stack_pointer_in, 64)}, %rsp")

    def move_stack(self, distance: int, origin: Span | None = None) -> None:
        if distance:
            self.code(f"leaq {distance}(%rsp), %rsp", origin=origin)  # LEA leaves the flags alone

    def clear_stack(self, routine: Routine) -> None:
        """Overwrites all the stack that the call used, with registers that hold no result."""
        strategy, frame = clearing(routine), routine.frame
        if not (strategy and frame.deepest):
            return
        step = clearing_step(routine)
        size = round_up(frame.deepest, step)
        self.code("movq %rsp, %rsi", f"andq ${-frame.alignment}, %rsp")
        self.move_stack(-size)
        if step > 8:
            zero = spelling("XMM2", 8 * step)
            self.code(f"vpxor {zero}, {zero}, {zero}")
            store = f"vmovdqu {zero}"
        else:
            store = {1: "movb", 2: "movw", 4: "movl", 8: "movq"}[step] + " $0"
        if strategy == "unrolled":
            self.code(*(f"{store}, {offset or ''}(%rsp)" for offset in range(0, size, step)))
        else:
            again = self.new_label()
            self.code(f"movq ${size}, %rdi")
            self.line(f"{again}:")
            self.code(f"subq ${step}, %rdi", f"{store}, (%rsp,%rdi)", f"jne {again}")
            if strategy == "loopSCT":
                self.code("lfence")  # so that no mispredicted exit from the loop returns early
        self.code("movq %rsi, %rsp")

    # Blocks.

    def block(self, block: Block, following: str | None = None) -> None:
        """`following` is where the block's end jumps to, if it does: a branch there can go straight on."""
        for item in block:
            if isinstance(item, Branch):
                self.branch(item, following if item is block[-1] else None)
            elif isinstance(item, Loop):
                self.loop(item)
            elif isinstance(item.op, Instruction):
                if text := self.encoder.instruction(item, item.op):
                    self.line("\t" + text, item.span)
            elif isinstance(item.op, Routine):
                room = item.op.frame.allocated - RETURN_ADDRESS
                self.move_stack(-room, item.span)
                self.code(f"call {self.symbol(item.op)}", origin=item.span)
                self.move_stack(room, item.span)
            elif item.op == "randombytes":
                self.code(f"call {RANDOMBYTES}@PLT", origin=item.span)

    def jump_if(self, test: Instr, holds: bool, label: str) -> None:
        operand = test.ins[0]
        assert isinstance(operand, Value | Condition)
        condition = truth.of(operand) if holds else truth.negation(truth.of(operand))
        if condition != truth.FALSE:
            mnemonic = "jmp" if condition == truth.TRUE else "j" + condition_code(condition, test)
            self.code(f"{mnemonic} {label}", origin=test.span)

    def branch(self, branch: Branch, following: str | None) -> None:
        end = following or self.new_label()
        if branch.then and branch.otherwise:
            otherwise = self.new_label()
            self.jump_if(branch.test, False, otherwise)
            self.block(branch.then, end)
            self.code(f"jmp {end}", origin=branch.test.span)
            self.line(f"{otherwise}:")
        else:
            self.jump_if(branch.test, not branch.then, end)
        self.block(branch.otherwise or branch.then, end)
        if not following:
            self.line(f"{end}:")

    def loop(self, loop: Loop) -> None:
        """The test comes last, so that each turn takes one jump."""
        again, start = self.new_label(), self.new_label()
        if loop.body and (loop.before or loop.test.ins[0] != truth.TRUE):
            self.code(f"jmp {start}", origin=loop.test.span)
        if loop.aligned:
            self.line("\t.p2align\t5")
        self.line(f"{again}:")
        if loop.body:
            self.block(loop.body)
            self.line(f"{start}:")
        self.block(loop.before)
        self.jump_if(loop.test, True, again)

    # Data.

    def data_label(self, value: Value) -> str:
        assert value.var is not None and value.var.data is not None
        name = "".join(letter if letter.isalnum() else "_" for letter in value.name)
        return self.constants.setdefault(value.var.data, f".L{name}.{len(self.constants)}")

    def data(self) -> None:
        if self.constants:
            self.line("\t.section\t.rodata")
        for data, label in self.constants.items():
            self.line(f"\t.p2align\t{min(5, max(0, len(data).bit_length() - 1))}")
            self.line(f"{label}:")
            for start in range(0, len(data), _BYTES_PER_LINE):
                self.line("\t.byte\t" + ", ".join(map(str, data[start : start + _BYTES_PER_LINE])))
