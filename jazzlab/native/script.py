"""Builds the requests that the worker process carries out: the Python end of the protocol in c/worker.c."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

GENERAL = ("rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", *(f"r{n}" for n in range(8, 16)))
ARGUMENTS = ("rdi", "rsi", "rdx", "rcx", "r8", "r9")
CALLEE_SAVED = ("rbx", "rsp", "rbp", "r12", "r13", "r14", "r15")
VECTOR_SIZE = 32

_WORD_NAMES = (*GENERAL, *(f"mm{n}" for n in range(8)), "rflags")
_WORDS = struct.Struct(f"<{len(_WORD_NAMES)}Q")
_REGISTERS_SIZE = _WORDS.size + 16 * VECTOR_SIZE
_LOAD_ANSWER_SIZE = 256


class Step(IntEnum):
    LOAD = 0
    SYMBOL = 1
    RESERVE = 2
    PROTECT = 3
    WRITE = 4
    FILL = 5
    READ = 6
    CALL = 7
    TIME = 8
    COUNT_CYCLES = 9
    NOTHING = 10
    ADDITIONS = 11
    SAMPLE = 12


@dataclass(frozen=True)
class Registers:
    words: dict[str, int]
    """The general and MMX registers and the flags, by name."""
    vectors: bytes = b""

    @classmethod
    def unpack(cls, data: bytes) -> Registers:
        return cls(dict(zip(_WORD_NAMES, _WORDS.unpack_from(data), strict=True)), data[_WORDS.size :])

    def pack(self) -> bytes:
        words = _WORDS.pack(*(self.words.get(name, 0) for name in _WORD_NAMES))
        return (words + self.vectors).ljust(_REGISTERS_SIZE, b"\0")

    def vector(self, number: int) -> bytes:
        return self.vectors[number * VECTOR_SIZE : (number + 1) * VECTOR_SIZE]


class Script:
    """Steps to carry out in one exchange. A step that answers returns where its answer is in the reply."""

    def __init__(self) -> None:
        self.steps = bytearray()
        self.reply_size = 0

    def add(self, step: Step, *words: int, data: bytes | bytearray = b"", answer: int = 0) -> slice:
        self.steps += struct.pack(f"<{1 + len(words)}Q", step, *words)
        self.steps += data
        self.reply_size += answer
        return slice(self.reply_size - answer, self.reply_size)

    def load(self, image: bytes) -> slice:
        """Loads a shared library.

        The reply is a handle, which is zero on failure, and then the loader's error.
        """
        return self.add(Step.LOAD, len(image), data=image, answer=_LOAD_ANSWER_SIZE)

    def symbol(self, handle: int, name: str) -> slice:
        encoded = name.encode() + b"\0"
        return self.add(Step.SYMBOL, handle, len(encoded), data=encoded, answer=8)

    def reserve(self, address: int, size: int) -> slice:
        """Reserves address space that faults when touched: anywhere if `address` is zero."""
        return self.add(Step.RESERVE, address, size, answer=8)

    def protect(self, address: int, size: int, protection: int) -> None:
        self.add(Step.PROTECT, address, size, protection)

    def write(self, address: int, data: bytes | bytearray) -> None:
        self.add(Step.WRITE, address, len(data), data=data)

    def fill(self, address: int, size: int, byte: int) -> None:
        self.add(Step.FILL, address, size, byte)

    def read(self, address: int, size: int) -> slice:
        return self.add(Step.READ, address, size, answer=size)

    def call(self, function: int, registers: Registers) -> slice:
        """Calls a function. The reply is the registers when it returns."""
        return self.add(Step.CALL, function, _REGISTERS_SIZE, data=registers.pack(), answer=_REGISTERS_SIZE)

    def sample(self, count: int, nanoseconds: int) -> slice:
        """Repeats all later steps until a timer with this mean interval has interrupted them `count` times.

        The reply is the address of the next instruction at each interruption, or zeros if there is no timer.
        """
        return self.add(Step.SAMPLE, count, nanoseconds, answer=8 * count)

    def time(self, function: int, repeats: int, words: Sequence[int], vectors: int = 0) -> slice:
        """Times repeated calls.

        The reply is the total count. `vectors` is the address of the values of ymm0 to ymm7.
        """
        padding = [0] * (len(ARGUMENTS) - len(words))
        return self.add(Step.TIME, function, repeats, *words, *padding, vectors, answer=8)
