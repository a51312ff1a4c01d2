"""Scalar copies, conversions and conditional moves, and the MMX registers."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from jazzlab.targets.descriptor import Instruction
from jazzlab.targets.x86.notation import (
    ALL_SIZES,
    FROM_16,
    FROM_32,
    LANE_LETTER,
    SIZE_LETTER,
    describe,
    scalar,
)
from jazzlab.words import Word


def copy(value: Word) -> list[Word]:
    return [value]


def resized(value: Word, bits: int, signed: bool = False) -> list[Word]:
    return [value.resize(bits, signed)]


def instructions() -> Iterator[Instruction]:
    for n in ALL_SIZES:
        yield from scalar("MOV", copy, "Copies a word.", "0 = 1", f"r r/m/i{n} | m r/i", [n])
    yield from _extensions()
    summary = "Gives the first word if the condition holds and the second if not, without a branch."
    for n in FROM_16:
        yield describe(
            f"CMOVcc_{n}", lambda c, a, b: [c.choose(a, b)], summary, n, "1 = 0:1 2 1", "cc r r/m", "cmov{cc}"
        )
    summary = "Gives the byte 1 if the condition holds and 0 if not."
    yield describe("SETcc", partial(resized, bits=8), summary, 8, "1 = 0:1", "cc r/m", "set{cc}")
    summary = "Exchanges two words."
    yield from scalar("XCHG", lambda a, b: (b, a), summary, "0 1 = 0 1", "r r/m | m r", doit=False)
    summary = "Computes base + scale * index + offset in one step, leaving the flags alone."
    yield from scalar("LEA", copy, summary, "0 = 1", "r a", FROM_16)
    for n in FROM_32:
        summary = "Copies a word to or from an MMX register."
        yield describe(f"MOVX_{n}", copy, summary, n, "0 = 1", "x r/m | r/m x", "mov" + LANE_LETTER[n])
    yield describe("POR", lambda a, b: [a | b], "Bitwise or, in MMX registers.", 64, "0 = 0 1", "x x/m")


def _extensions() -> Iterator[Instruction]:
    widening = [(16, 8), (32, 8), (64, 8), (32, 16), (64, 16)]
    for family, letter, pairs, summary in (
        ("MOVSX", "s", [*widening, (64, 32), (16, 16), (32, 32)], "Widens a word, copying its sign bit."),
        ("MOVZX", "u", widening, "Widens a word with zeros."),
    ):
        for wide, narrow in pairs:
            stem = "mov" if wide == narrow else family[:4].lower() + SIZE_LETTER[narrow]
            yield describe(
                f"{family}_u{wide}{letter}{narrow}",
                partial(resized, bits=wide, signed=letter == "s"),
                summary,
                wide,
                f"0 = 1:{narrow}",
                f"r r{narrow}/m{narrow}",
                stem + SIZE_LETTER[wide],
            )
