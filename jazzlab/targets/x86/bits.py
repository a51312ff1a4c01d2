"""Scalar logic, and instructions that count, test and gather bits."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from jazzlab.targets.descriptor import Instruction, Result
from jazzlab.targets.x86.arithmetic import TWO_OPERANDS
from jazzlab.targets.x86.flags import logic_flags
from jazzlab.targets.x86.notation import FROM_16, FROM_32, describe, scalar
from jazzlab.words import Concrete, Word

ANY_WORD = Concrete(0, 1)
"""The domain of an instruction without arguments, when its caller names none."""


def _logic(value: Word) -> tuple[Word, ...]:
    return *logic_flags(value), value


def _and_not(a: Word, b: Word) -> tuple[Result, ...]:
    overflow, carry, sign, _, zero, value = _logic(~a & b)
    return overflow, carry, sign, None, zero, value


def _ones(value: Word) -> Word:
    """The population count, summed in fields of 2 bits, then of 4, and so on."""
    width = 1
    while width < value.bits:
        low_fields = ((1 << value.bits) - 1) // ((1 << width) + 1)
        value = (value & low_fields) + (value.lshr(width) & low_fields)
        width *= 2
    return value


def _length(value: Word) -> Word:
    """The number of bits up to and including the highest one."""
    for step in range(value.bits.bit_length() - 1):
        value |= value.lshr(1 << step)
    return _ones(value)


def _zero_count(value: Word, count: Word) -> tuple[Result, ...]:
    return None, value.eq(0), None, None, count.eq(0), count


def _population(value: Word) -> tuple[Word, ...]:
    return *[value.constant(0, 1)] * 4, value.eq(0), _ones(value)


def _tested_bit(value: Word, index: Word) -> Word:
    return value.lshr(index & (value.bits - 1)).bit(0)


def _bit_mask(index: Word) -> Word:
    return index.like(1).shl(index & (index.bits - 1))


def _gather(value: Word, mask: Word) -> list[Word]:
    result = value.like(0)
    for index in reversed(range(value.bits)):
        result = mask.bit(index).choose(value.bit(index).concat(result.low(value.bits - 1)), result)
    return [result]


def _scatter(value: Word, mask: Word) -> list[Word]:
    placed = []
    for wanted in mask.lanes(1):
        placed.append(wanted & value.bit(0))
        value = wanted.choose(value.lshr(1), value)
    return [value.join(placed)]


def instructions() -> Iterator[Instruction]:
    yield from _logical()
    yield from _counts()
    yield from _single_bits()
    masked = partial(scalar, signature="0 = 1 2", forms="r r r/m", sizes=FROM_32, feature="bmi2", doit=False)
    yield from masked("PEXT", _gather, "Gathers the bits of a word that a mask selects into the low bits.")
    yield from masked("PDEP", _scatter, "Scatters the low bits of a word to the places that a mask selects.")
    summary = "Reverses the order of a word's bytes."
    yield from scalar("BSWAP", lambda a: [a.join(a.lanes(8)[::-1])], summary, "0 = 0", "r", FROM_32)


def _logical() -> Iterator[Instruction]:
    binary = partial(scalar, signature="flags 0 = 0 1", forms=TWO_OPERANDS)
    yield from binary("AND", lambda a, b: _logic(a & b), "Bitwise and.")
    yield from binary("OR", lambda a, b: _logic(a | b), "Bitwise or.")
    yield from binary("XOR", lambda a, b: _logic(a ^ b), "Bitwise exclusive or.")
    summary = "Sets the flags as a bitwise and would."
    yield from scalar("TEST", lambda a, b: logic_flags(a & b), summary, "flags = 0 1", "r/m r/i")
    yield from scalar("NOT", lambda a: [~a], "Flips every bit, leaving the flags alone.", "0 = 0", "r/m")
    summary = "Bitwise and of the second word with the complement of the first."
    yield from scalar("ANDN", _and_not, summary, "flags 0 = 1 2", "r r r/m", FROM_32, feature="bmi1")


def _counts() -> Iterator[Instruction]:
    count = partial(scalar, signature="flags 0 = 1", forms="r r/m", sizes=FROM_16, doit=False)
    yield from count("POPCNT", _population, "Counts the bits that are set.", feature="popcnt")
    summary = "Counts the zeros above the highest set bit."
    yield from count("LZCNT", lambda a: _zero_count(a, a.like(a.bits) - _length(a)), summary, feature="abm")
    summary = "Counts the zeros below the lowest set bit."
    yield from count("TZCNT", lambda a: _zero_count(a, _ones(~a & (a - 1))), summary, feature="bmi1")
    yield from count(
        "BSR",
        lambda a: (None, None, None, None, a.constant(0, 1), _length(a) - 1),
        "Gives the position of the highest set bit of a word that is not zero.",
        faults=lambda a: a.eq(0),
        fault_reason="has no defined result for zero",
    )


def _single_bits() -> Iterator[Instruction]:
    test = partial(scalar, forms="r r/i8", sizes=FROM_16, unlisted_flags=("OF", "SF", "PF"))
    yield from test("BT", lambda a, i: [_tested_bit(a, i)], "Copies one bit of a word to CF.", "CF = 0 1")
    summary = "Copies one bit of a word to CF, then clears that bit."
    yield from test("BTR", lambda a, i: (_tested_bit(a, i), a & ~_bit_mask(i)), summary, "CF 0 = 0 1")
    summary = "Copies one bit of a word to CF, then sets that bit."
    yield from test("BTS", lambda a, i: (_tested_bit(a, i), a | _bit_mask(i)), summary, "CF 0 = 0 1")
    carry = partial(describe, bits=1, signature="CF =", doit=False)
    yield carry("CLC", lambda domain=ANY_WORD: [domain.constant(0, 1)], "Clears the carry flag.")
    yield carry("STC", lambda domain=ANY_WORD: [domain.constant(1, 1)], "Sets the carry flag.")
