"""The RV32IM instructions that Jasmin has, from the unprivileged RISC-V specification. There are no flags."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from jazzlab.targets.descriptor import Instruction, Port
from jazzlab.targets.table import BYTE, HALF, WORD, load, single, store
from jazzlab.words import Op, Word

_TWO = (WORD, WORD)
_SIZES = {"w": WORD, "h": HALF, "b": BYTE}


def instructions() -> Iterator[Instruction]:
    for group in (_with_immediates, _on_registers, _products_and_quotients):
        yield from (replace(each, mnemonic=each.name.lower()) for each in group())
    for letter, port in _SIZES.items():
        yield replace(store(f"STORE_{port.bits}", port), mnemonic=f"s{letter}")
    for letter, port in reversed(_SIZES.items()):  # With no suffix, Jasmin loads a signed byte.
        yield replace(load(f"LOAD_s{port.bits}", port, signed=True), mnemonic=f"l{letter}")
        if port is not WORD:
            yield replace(load(f"LOAD_u{port.bits}", port), mnemonic=f"l{letter}u")


def _with_immediates() -> Iterator[Instruction]:
    """Each comes twice: with a register for its second operand, and with a constant."""
    rows: list[tuple[str, str, str, Port, Callable[[Word, Word], Word]]] = [
        ("ADD", "ADDI", "Adds", WORD, operator.add),
        ("AND", "ANDI", "Bitwise and", WORD, operator.and_),
        ("OR", "ORI", "Bitwise or", WORD, operator.or_),
        ("XOR", "XORI", "Bitwise exclusive or", WORD, operator.xor),
        ("SLT", "SLTI", "1 if the first signed word is less, else 0", WORD, lambda a, b: a.slt(b).zext(32)),
        (
            "SLTU",
            "SLTIU",
            "1 if the first unsigned word is less, else 0",
            WORD,
            lambda a, b: a.ult(b).zext(32),
        ),
        ("SLL", "SLLI", "Shifts left", BYTE, lambda a, n: a.shl(n & 31)),
        ("SRL", "SRLI", "Shifts right, filling with zeros", BYTE, lambda a, n: a.lshr(n & 31)),
        ("SRA", "SRAI", "Shifts right, filling with the sign", BYTE, lambda a, n: a.ashr(n & 31)),
    ]
    for name, with_constant, summary, second, compute in rows:
        masked, allowed = (", by the count modulo 32", "0 to 31") if second is BYTE else ("", "-2048 to 2047")
        yield single(name, f"{summary}{masked}.", (WORD, second), compute)
        summary += f". The second operand is a constant from {allowed}."
        yield single(with_constant, summary, (WORD, second), compute)


def _on_registers() -> Iterator[Instruction]:
    yield single("SUB", "Subtracts.", _TWO, operator.sub)
    yield single("NEG", "Subtracts from 0.", [WORD], operator.neg)
    yield single("NOT", "Inverts every bit.", [WORD], operator.invert)
    for name, summary in (("MV", "Copies a word."), ("LI", "Loads a constant."), ("LA", "Loads an address.")):
        yield single(name, summary, [WORD], lambda a: a)


def _high_product(first_signed: bool, second_signed: bool, a: Word, b: Word) -> Word:
    return (a.resize(64, first_signed) * b.resize(64, second_signed)).extract(32, 32)


def _divide(op: Op, a: Word, b: Word) -> Word:
    return b.eq(0).choose(a.like(-1) if op in (Op.SDIV, Op.UDIV) else a, a.apply(op, b))


def _products_and_quotients() -> Iterator[Instruction]:
    yield single("MUL", "Multiplies, and keeps the low word.", _TWO, operator.mul)
    for name, kind, first, second in (
        ("MULH", "two signed words", True, True),
        ("MULHU", "two unsigned words", False, False),
        ("MULHSU", "a signed and an unsigned word", True, False),
    ):
        summary = f"The high word of the product of {kind}."
        yield single(name, summary, _TWO, partial(_high_product, first, second))
    for name, op, summary in (
        ("DIV", Op.SDIV, "Divides signed words. A divisor of 0 gives -1."),
        ("DIVU", Op.UDIV, "Divides unsigned words. A divisor of 0 gives all ones."),
        ("REM", Op.SREM, "The remainder of signed words. A divisor of 0 gives the first word."),
        ("REMU", Op.UREM, "The remainder of unsigned words. A divisor of 0 gives the first word."),
    ):
        yield replace(single(name, summary, _TWO, partial(_divide, op)), variable_time=True)
