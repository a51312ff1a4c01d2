"""Vector instructions that compute within each lane."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from operator import add, mul, sub

from jazzlab.targets.descriptor import Instruction
from jazzlab.targets.x86.arithmetic import wide_product
from jazzlab.targets.x86.lanes import lanewise, lanewise_with, saturate
from jazzlab.targets.x86.notation import ALL_LANES, LANE_LETTER, describe, shape, vector
from jazzlab.words import Word

_UP_TO_32 = (8, 16, 32)


def _average(a: Word, b: Word) -> Word:
    return (a.zext(a.bits + 1) + b.zext(a.bits + 1) + 1).extract(1, a.bits)


def _rounded_product(a: Word, b: Word) -> Word:
    return (a.sext(32) * b.sext(32) + (1 << 14)).extract(15, 16)


def _signed_like(a: Word, b: Word) -> Word:
    return b.msb().choose(-a, b.eq(0).choose(b, a))


def _dot_words(a: Word, b: Word) -> Word:
    first, second = (x.sext(32) * y.sext(32) for x, y in zip(a.lanes(16), b.lanes(16), strict=True))
    return first + second


def _dot_bytes(a: Word, b: Word) -> Word:
    first, second = (x.zext(32) * y.sext(32) for x, y in zip(a.lanes(8), b.lanes(8), strict=True))
    return saturate(first + second, 16, signed=True)


def _test(a: Word, b: Word) -> list[Word]:
    clear = a.constant(0, 1)
    return [clear, (~a & b).eq(0), clear, clear, (a & b).eq(0)]


_PER_LANE: tuple[tuple[str, tuple[int, ...], Callable[[Word, Word], Word], str], ...] = (
    ("VPADD", ALL_LANES, add, "Adds lane by lane; carries do not cross lanes."),
    ("VPSUB", ALL_LANES, sub, "Subtracts lane by lane; borrows do not cross lanes."),
    ("VPAVG", (8, 16), _average, "Averages unsigned lanes, rounding up."),
    ("VPMULL", (16, 32), mul, "Multiplies lane by lane and keeps the low half of each product."),
    (
        "VPMULH",
        (16,),
        lambda a, b: wide_product(a, b, signed=True)[0],
        "Multiplies signed lanes and keeps the high half of each product.",
    ),
    (
        "VPMULHU",
        (16,),
        lambda a, b: wide_product(a, b)[0],
        "Multiplies unsigned lanes and keeps the high half of each product.",
    ),
    (
        "VPMULHRS",
        (16,),
        _rounded_product,
        "Multiplies signed lanes and divides by 2^15, rounding to nearest.",
    ),
    (
        "VPMINU",
        _UP_TO_32,
        lambda a, b: a.ult(b).choose(a, b),
        "Keeps the smaller of each pair of unsigned lanes.",
    ),
    (
        "VPMINS",
        _UP_TO_32,
        lambda a, b: a.slt(b).choose(a, b),
        "Keeps the smaller of each pair of signed lanes.",
    ),
    (
        "VPMAXU",
        _UP_TO_32,
        lambda a, b: a.ult(b).choose(b, a),
        "Keeps the larger of each pair of unsigned lanes.",
    ),
    (
        "VPMAXS",
        _UP_TO_32,
        lambda a, b: a.slt(b).choose(b, a),
        "Keeps the larger of each pair of signed lanes.",
    ),
    (
        "VPSIGN",
        _UP_TO_32,
        _signed_like,
        "Multiplies each lane by the sign (-1, 0 or 1) of the second vector's.",
    ),
    ("VPCMPEQ", ALL_LANES, lambda a, b: a.eq(b).sext(a.bits), "Gives all ones in the lanes that are equal."),
    (
        "VPCMPGT",
        ALL_LANES,
        lambda a, b: b.slt(a).sext(a.bits),
        "Gives all ones in the signed lanes where the first vector is greater.",
    ),
)


def instructions() -> Iterator[Instruction]:
    for family, lanes, rule, summary in _PER_LANE:
        for lane in lanes:
            listed = not (family in ("VPMINS", "VPMAXS") and lane == 32)
            mnemonic = family.lower() + LANE_LETTER[lane]
            yield from vector(family, mnemonic, lanewise(lane, rule), summary, lane=lane, doit=listed)
    for lane in _UP_TO_32:
        yield from vector(
            "VPABS",
            "vpabs" + LANE_LETTER[lane],
            lanewise(lane, lambda a: a.msb().choose(-a, a)),
            "Gives the absolute value of each signed lane.",
            lane=lane,
            signature="0 = 1",
            forms="v v/m",
        )
    yield from _legacy_additions()
    yield from _widening_products()
    yield from _logic()
    yield from _shifts()


def _legacy_additions() -> Iterator[Instruction]:
    summary = "Adds lane by lane in place, in MMX or SSE registers."
    for lane in ALL_LANES:
        for bits, forms in ((64, "x x/m"), (128, "v v/m")):
            name, mnemonic = f"PADD_{shape(bits, lane)}", "padd" + LANE_LETTER[lane]
            yield describe(
                name, mnemonic, bits, "0 = 0 1", forms, lanewise(lane, add), summary, aligned=bits == 128
            )


def _widening_products() -> Iterator[Instruction]:
    yield from vector(
        "VPMULU",
        "vpmuludq",
        lanewise(64, lambda a, b: a.low(32).zext(64) * b.low(32).zext(64)),
        "Multiplies the low 32 bits of each 64-bit lane, unsigned, into full 64-bit products.",
    )
    yield from vector(
        "VPMUL",
        "vpmuldq",
        lanewise(64, lambda a, b: a.low(32).sext(64) * b.low(32).sext(64)),
        "Multiplies the low 32 bits of each 64-bit lane, signed, into full 64-bit products.",
    )
    summary = "Multiplies signed 16-bit lanes and adds neighbouring products into 32-bit lanes."
    yield from vector("VPMADDWD", "vpmaddwd", lanewise(32, _dot_words), summary)
    summary = (
        "Multiplies unsigned by signed bytes and adds neighbouring products into saturated 16-bit lanes."
    )
    yield from vector("VPMADDUBSW", "vpmaddubsw", lanewise(16, _dot_bytes), summary)


def _logic() -> Iterator[Instruction]:
    for family, semantics, summary in (
        ("VPAND", lambda a, b: [a & b], "Bitwise and of two vectors."),
        (
            "VPANDN",
            lambda a, b: [~a & b],
            "Bitwise and of the second vector with the complement of the first.",
        ),
        ("VPOR", lambda a, b: [a | b], "Bitwise or of two vectors."),
        ("VPXOR", lambda a, b: [a ^ b], "Bitwise exclusive or of two vectors."),
    ):
        yield from vector(family, family.lower(), semantics, summary)
    yield from vector(
        "VPTEST",
        "vptest",
        _test,
        "Sets ZF if two vectors share no set bit, and CF if the first has every bit of the second.",
        signature="flags = 0 1",
        forms="v v/m",
        features=("avx", "avx"),
    )


def _shifts() -> Iterator[Instruction]:
    for family, lanes, rule, summary in (
        ("VPSLL", (16, 32, 64), lambda a, n: a.shl(n.low(64)), "Shifts every lane left by one count."),
        ("VPSRL", (16, 32, 64), lambda a, n: a.lshr(n.low(64)), "Shifts every lane right by one count."),
        ("VPSRA", (16, 32), lambda a, n: a.ashr(n.low(64)), "Shifts every signed lane right by one count."),
    ):
        for lane in lanes:
            yield from vector(
                family,
                family.lower() + LANE_LETTER[lane],
                lanewise_with(lane, rule),
                summary,
                lane=lane,
                signature="0 = 1 2:128",
                forms="v v v128/m128/i8",
            )
    for family, each, direction in (
        ("VPSLLV", lambda a, n: a.shl(n), "left"),
        ("VPSRLV", lambda a, n: a.lshr(n), "right"),
    ):
        for lane in (16, 32, 64):
            feature = "avx512bw" if lane == 16 else "avx2"
            yield from vector(
                family,
                family.lower() + LANE_LETTER[lane],
                lanewise(lane, each),
                f"Shifts each lane {direction} by the count in the same lane of the second vector.",
                lane=lane,
                features=(feature, feature),
            )
