"""Vector instructions that compute within each lane."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import add, mul, sub
from typing import Any

from jazzlab.targets.arithmetic import wide_product
from jazzlab.targets.descriptor import Instruction
from jazzlab.targets.x86.lanes import lanewise, lanewise_with, saturate
from jazzlab.targets.x86.notation import ALL_LANES, LANE_LETTER, describe, shape, vector
from jazzlab.words import Op, Word

_UP_TO_32 = (8, 16, 32)


def _average(a: Word, b: Word) -> Word:
    return (a.zext(a.bits + 1) + b.zext(a.bits + 1) + 1).extract(1, a.bits)


def _rounded_product(a: Word, b: Word) -> Word:
    return (a.sext(32) * b.sext(32) + (1 << 14)).extract(15, 16)


def _signed_like(a: Word, b: Word) -> Word:
    return b.msb().choose(-a, b.eq(0).choose(b, a))


def _extreme(a: Word, b: Word, less: Op, smaller: bool) -> Word:
    return a.apply(less, b).choose(*((a, b) if smaller else (b, a)))


def _dot_words(a: Word, b: Word) -> Word:
    first, second = (x.sext(32) * y.sext(32) for x, y in zip(a.lanes(16), b.lanes(16), strict=True))
    return first + second


def _dot_bytes(a: Word, b: Word) -> Word:
    first, second = (x.zext(32) * y.sext(32) for x, y in zip(a.lanes(8), b.lanes(8), strict=True))
    return saturate(first + second, 16, signed=True)


def _test(a: Word, b: Word) -> list[Word]:
    clear = a.constant(0, 1)
    return [clear, (~a & b).eq(0), clear, clear, (a & b).eq(0)]


def instructions() -> Iterator[Instruction]:
    yield from _arithmetic()
    yield from _comparisons()
    yield from _widening_products()
    yield from _logic()
    yield from _shifts()


def _per_lane(
    family: str, lanes: Sequence[int], rule: Callable[..., Word], summary: str, **options: Any
) -> Iterator[Instruction]:
    """An instruction that applies `rule` to each lane, for each of these widths of lane."""
    for lane in lanes:
        yield from vector(family, lanewise(lane, rule), summary, lane=lane, **options)


def _arithmetic() -> Iterator[Instruction]:
    yield from _per_lane("VPADD", ALL_LANES, add, "Adds lane by lane; carries do not cross lanes.")
    yield from _per_lane("VPSUB", ALL_LANES, sub, "Subtracts lane by lane; borrows do not cross lanes.")
    yield from _per_lane("VPAVG", (8, 16), _average, "Averages unsigned lanes, rounding up.")
    summary = "Multiplies lane by lane and keeps the low half of each product."
    yield from _per_lane("VPMULL", (16, 32), mul, summary)
    summary = "Multiplies signed lanes and keeps the high half of each product."
    yield from _per_lane("VPMULH", [16], lambda a, b: wide_product(a, b, signed=True)[0], summary)
    summary = "Multiplies unsigned lanes and keeps the high half of each product."
    yield from _per_lane("VPMULHU", [16], lambda a, b: wide_product(a, b)[0], summary)
    summary = "Multiplies signed lanes and divides by 2^15, rounding to nearest."
    yield from _per_lane("VPMULHRS", [16], _rounded_product, summary)
    summary = "Multiplies each lane by the sign (-1, 0 or 1) of the second vector's."
    yield from _per_lane("VPSIGN", _UP_TO_32, _signed_like, summary)
    summary = "Gives the absolute value of each signed lane."
    yield from _per_lane(
        "VPABS", _UP_TO_32, lambda a: a.msb().choose(-a, a), summary, signature="0 = 1", forms="v v/m"
    )
    summary = "Adds lane by lane in place, in MMX or SSE registers."
    for lane in ALL_LANES:
        for n, forms in ((64, "x x/m"), (128, "v v/m")):
            name, mnemonic = f"PADD_{shape(n, lane)}", "padd" + LANE_LETTER[lane]
            yield describe(
                name, lanewise(lane, add), summary, n, "0 = 0 1", forms, mnemonic, aligned=n == 128
            )


def _comparisons() -> Iterator[Instruction]:
    for family, which in (("VPMIN", "smaller"), ("VPMAX", "larger")):
        for sign, kind, less in (("U", "unsigned", Op.ULT), ("S", "signed", Op.SLT)):
            rule = partial(_extreme, less=less, smaller=family == "VPMIN")
            summary = f"Keeps the {which} of each pair of {kind} lanes."
            yield from _per_lane(family + sign, (8, 16), rule, summary)
            yield from _per_lane(family + sign, [32], rule, summary, doit=sign == "U")
    summary = "Gives all ones in the lanes that are equal."
    yield from _per_lane("VPCMPEQ", ALL_LANES, lambda a, b: a.eq(b).sext(a.bits), summary)
    summary = "Gives all ones in the signed lanes where the first vector is greater."
    yield from _per_lane("VPCMPGT", ALL_LANES, lambda a, b: b.slt(a).sext(a.bits), summary)


def _widening_products() -> Iterator[Instruction]:
    for family, mnemonic, kind, rule in (
        ("VPMULU", "vpmuludq", "unsigned", lambda a, b: a.low(32).zext(64) * b.low(32).zext(64)),
        ("VPMUL", "vpmuldq", "signed", lambda a, b: a.low(32).sext(64) * b.low(32).sext(64)),
    ):
        summary = f"Multiplies the low 32 bits of each 64-bit lane, {kind}, into full 64-bit products."
        yield from vector(family, lanewise(64, rule), summary, mnemonic=mnemonic)
    summary = "Multiplies signed 16-bit lanes and adds neighbouring products into 32-bit lanes."
    yield from vector("VPMADDWD", lanewise(32, _dot_words), summary)
    summary = (
        "Multiplies unsigned by signed bytes and adds neighbouring products into saturated 16-bit lanes."
    )
    yield from vector("VPMADDUBSW", lanewise(16, _dot_bytes), summary)


def _logic() -> Iterator[Instruction]:
    yield from vector("VPAND", lambda a, b: [a & b], "Bitwise and of two vectors.")
    summary = "Bitwise and of the second vector with the complement of the first."
    yield from vector("VPANDN", lambda a, b: [~a & b], summary)
    yield from vector("VPOR", lambda a, b: [a | b], "Bitwise or of two vectors.")
    yield from vector("VPXOR", lambda a, b: [a ^ b], "Bitwise exclusive or of two vectors.")
    summary = "Sets ZF if two vectors share no set bit, and CF if the first has every bit of the second."
    yield from vector("VPTEST", _test, summary, "flags = 0 1", "v v/m", features=("avx", "avx"))


def _shifts() -> Iterator[Instruction]:
    for family, lanes, rule, summary in (
        ("VPSLL", (16, 32, 64), lambda a, n: a.shl(n.low(64)), "Shifts every lane left by one count."),
        ("VPSRL", (16, 32, 64), lambda a, n: a.lshr(n.low(64)), "Shifts every lane right by one count."),
        ("VPSRA", (16, 32), lambda a, n: a.ashr(n.low(64)), "Shifts every signed lane right by one count."),
    ):
        for lane in lanes:
            semantics = lanewise_with(lane, rule)
            yield from vector(family, semantics, summary, "0 = 1 2:128", "v v v128/m128/i8", lane)
    for family, each, direction in (
        ("VPSLLV", lambda a, n: a.shl(n), "left"),
        ("VPSRLV", lambda a, n: a.lshr(n), "right"),
    ):
        summary = f"Shifts each lane {direction} by the count in the same lane of the second vector."
        yield from _per_lane(family, [16], each, summary, features=("avx512bw", "avx512bw"))
        yield from _per_lane(family, (32, 64), each, summary, features=("avx2", "avx2"))
