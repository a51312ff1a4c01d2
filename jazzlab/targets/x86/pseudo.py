"""Operations that are written like instructions, and that the compiler expands into real ones."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from jazzlab.targets.arithmetic import add_with_carry, subtract_with_borrow, wide_product
from jazzlab.targets.descriptor import Instruction
from jazzlab.targets.x86.bits import ANY_WORD
from jazzlab.targets.x86.flags import logic_flags
from jazzlab.targets.x86.moves import copy
from jazzlab.targets.x86.notation import ALL_SIZES, FROM_32, VECTOR_SIZES, describe
from jazzlab.words import Word


def _zero(domain: Word = ANY_WORD, *, bits: int, flags: bool) -> list[Word]:
    zero = domain.constant(0, bits)
    return [*logic_flags(zero), zero] if flags else [zero]


def instructions() -> Iterator[Instruction]:
    pseudo = partial(describe, mnemonic="")
    for n in ALL_SIZES + VECTOR_SIZES:
        summary = "Adds two words and a carry, giving the carry and the sum."
        yield pseudo(f"adc_{n}", add_with_carry, summary, n, "CF 0 = 0 1 CF")
        summary = "Subtracts a word and a borrow, giving the borrow and the difference."
        yield pseudo(f"sbb_{n}", subtract_with_borrow, summary, n, "CF 0 = 0 1 CF")
        summary = "Multiplies two unsigned words into a high and a low word."
        yield pseudo(f"mulu_{n}", wide_product, summary, n, "RDX RAX = RAX 0")
        summary, flags = "Gives zero, by an exclusive or of a register with itself.", n <= 64
        yield pseudo(f"set0_{n}", partial(_zero, bits=n, flags=flags), summary, n, "flags " * flags + "0 =")
        summary = "Gives a word unchanged, or all ones under misspeculation."
        yield pseudo(f"protect_{n}", lambda value, _: [value], summary, n, "0 = 0 1:64")
    for n in FROM_32:
        mulx = partial(pseudo, feature="bmi2")
        summary = "Multiplies two unsigned words into a high and a low word, leaving the flags alone."
        yield mulx(f"MULX_{n}", wide_product, summary, n, "0 1 = RDX 2")
        summary = "Gives the high word of an unsigned product, leaving the flags alone."
        yield mulx(f"MULX_hi_{n}", lambda a, b: wide_product(a, b)[:1], summary, n, "0 = RDX 1")
    summary = "Joins a high and a low 128-bit half into one vector."
    yield pseudo("concat_2u128", lambda a, b: [b.concat(a)], summary, 128, "0:256 = 1 2", feature="avx2")
    summary = "Stops speculation and gives a misspeculation flag that is clear."
    yield pseudo("init_msf", partial(_zero, bits=64, flags=False), summary, 64, "0 =", side_effects=True)
    summary = "Sets the misspeculation flag if the condition of the branch just taken is in fact false."
    yield pseudo("update_msf", lambda c, flag: [c.choose(flag, flag.like(-1))], summary, 64, "1 = 0:1 1")
    yield pseudo("mov_msf", copy, "Copies the misspeculation flag.", 64, "0 = 1")
