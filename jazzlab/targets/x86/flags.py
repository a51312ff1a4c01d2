"""Computes the status flags from an instruction's result. Their order is always OF, CF, SF, PF, ZF."""

from __future__ import annotations

from jazzlab.words import Word


def parity(value: Word) -> Word:
    """Set when the low byte has an even number of ones."""
    folded = value.low(8)
    for distance in (4, 2, 1):
        folded ^= folded.lshr(distance)
    return ~folded.bit(0)


def result_flags(value: Word) -> tuple[Word, Word, Word]:
    """SF, PF and ZF."""
    return value.msb(), parity(value), value.eq(0)


def logic_flags(value: Word) -> tuple[Word, ...]:
    clear = value.constant(0, 1)
    return clear, clear, *result_flags(value)
