"""Operations that are written like instructions, and that the compiler expands into real ones."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from jazzlab.targets.descriptor import Instruction
from jazzlab.targets.x86.arithmetic import add_with_carry, subtract_with_borrow, wide_product
from jazzlab.targets.x86.bits import ANY_WORD
from jazzlab.targets.x86.flags import logic_flags
from jazzlab.targets.x86.moves import copy
from jazzlab.targets.x86.notation import ALL_SIZES, FROM_32, VECTOR_SIZES, describe
from jazzlab.words import Word


def _zero(domain: Word = ANY_WORD, *, bits: int, flags: bool) -> list[Word]:
    zero = domain.constant(0, bits)
    return [*logic_flags(zero), zero] if flags else [zero]


def instructions() -> Iterator[Instruction]:
    for n in ALL_SIZES + VECTOR_SIZES:
        for family, signature, semantics, summary in (
            (
                "adc",
                "CF 0 = 0 1 CF",
                add_with_carry,
                "Adds two words and a carry, giving the carry and the sum.",
            ),
            (
                "sbb",
                "CF 0 = 0 1 CF",
                subtract_with_borrow,
                "Subtracts a word and a borrow, giving the borrow and the difference.",
            ),
            (
                "mulu",
                "RDX RAX = RAX 0",
                wide_product,
                "Multiplies two unsigned words into a high and a low word.",
            ),
            (
                "set0",
                "flags 0 =" if n <= 64 else "0 =",
                partial(_zero, bits=n, flags=n <= 64),
                "Gives zero, by an exclusive or of a register with itself.",
            ),
            (
                "protect",
                "0 = 0 1:64",
                lambda value, _: [value],
                "Gives a word unchanged, or all ones under misspeculation.",
            ),
        ):
            yield describe(f"{family}_{n}", "", n, signature, "", semantics, summary)
    for n in FROM_32:
        summary = "Multiplies two unsigned words into a high and a low word, leaving the flags alone."
        yield describe(f"MULX_{n}", "", n, "0 1 = RDX 2", "", wide_product, summary, feature="bmi2")
        summary = "Gives the high word of an unsigned product, leaving the flags alone."
        yield describe(
            f"MULX_hi_{n}",
            "",
            n,
            "0 = RDX 1",
            "",
            lambda a, b: wide_product(a, b)[:1],
            summary,
            feature="bmi2",
        )
    summary = "Joins a high and a low 128-bit half into one vector."
    yield describe(
        "concat_2u128",
        "",
        128,
        "0:256 = 1 2",
        "",
        lambda high, low: [low.concat(high)],
        summary,
        feature="avx2",
    )
    yield from _misspeculation_flag()


def _misspeculation_flag() -> Iterator[Instruction]:
    summary = "Stops speculation and gives a misspeculation flag that is clear."
    yield describe(
        "init_msf", "", 64, "0 =", "", partial(_zero, bits=64, flags=False), summary, side_effects=True
    )
    yield describe(
        "update_msf",
        "",
        64,
        "1 = 0:1 1",
        "",
        lambda condition, flag: [condition.choose(flag, flag.like(-1))],
        "Sets the misspeculation flag if the condition of the branch just taken is in fact false.",
    )
    yield describe("mov_msf", "", 64, "0 = 1", "", copy, "Copies the misspeculation flag.")
