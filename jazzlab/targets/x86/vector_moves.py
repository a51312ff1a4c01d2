"""Vector loads and stores, broadcasts, conversions, and moves to and from single lanes."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from jazzlab.targets.descriptor import Instruction
from jazzlab.targets.x86.lanes import select
from jazzlab.targets.x86.moves import copy, resized
from jazzlab.targets.x86.notation import (
    ALL_LANES,
    ALL_SIZES,
    FROM_32,
    LANE_LETTER,
    VECTOR_SIZES,
    describe,
    shape,
    vector,
)
from jazzlab.words import Word

_AVX_ONLY = ("avx", "avx")


def _broadcast(value: Word, bits: int) -> list[Word]:
    return [value.join([value] * (bits // value.bits))]


def _widen(value: Word, narrow: int, wide: int, signed: bool) -> list[Word]:
    return [value.join([lane.resize(wide, signed) for lane in value.lanes(narrow)])]


def _extract(value: Word, index: Word, lane: int) -> list[Word]:
    return [select(value.lanes(lane), index)]


def _insert(value: Word, item: Word, index: Word) -> list[Word]:
    lanes = value.lanes(item.bits)
    index &= len(lanes) - 1
    return [value.join([index.eq(place).choose(item, lane) for place, lane in enumerate(lanes)])]


def _signs(value: Word, lane: int) -> list[Word]:
    return [value.join([item.msb() for item in value.lanes(lane)]).zext(32)]


def instructions() -> Iterator[Instruction]:
    yield from _copies()
    yield from _broadcasts()
    yield from _widenings()
    yield from _single_lanes()


def _copies() -> Iterator[Instruction]:
    for family, aligned, summary in (
        ("VMOVDQU", False, "Copies a vector; memory may be at any address."),
        ("VMOVDQA", True, "Copies a vector; memory must be aligned to its size."),
    ):
        yield from vector(
            family,
            family.lower(),
            copy,
            summary,
            signature="0 = 1",
            forms="v v/m | m v",
            features=_AVX_ONLY,
            aligned=aligned,
        )
    widen = partial(resized, bits=128)
    for n in FROM_32:
        move = "mov" + LANE_LETTER[n]
        summary = "Copies a word into the low lane of a 128-bit vector and clears the others."
        yield describe(f"MOVD_{n}", move, n, "0:128 = 1", "v128 r/m", widen, summary)
        yield describe(f"VMOV_{n}", "v" + move, n, "0:128 = 1", "v128 r/m", widen, summary, feature="avx")
        yield describe(
            f"MOVV_{n}", move, n, "0 = 1", "r/m v128", copy, "Copies the low lane of a vector to a word."
        )
    for name, half, semantics in (
        ("VMOVLPD", "low", lambda a: [a.low(64)]),
        ("VMOVHPD", "high", lambda a: [a.extract(64, 64)]),
    ):
        summary = f"Stores the {half} 64 bits of a 128-bit vector."
        yield describe(
            name, name.lower(), 64, "0 = 1:128", "m v128", semantics, summary, feature="avx", doit=False
        )


def _broadcasts() -> Iterator[Instruction]:
    for lane in ALL_LANES:
        for bits in VECTOR_SIZES:
            yield describe(
                f"VPBROADCAST_{shape(bits, lane)}",
                "vpbroadcast" + LANE_LETTER[lane],
                bits,
                f"0 = 1:{lane}",
                f"v v128/m{lane}",
                partial(_broadcast, bits=bits),
                "Copies one word, from memory or the low lane of a vector, into every lane.",
                feature="avx2",
            )
    yield describe(
        "VPBROADCAST_2u128",
        "vbroadcasti128",
        256,
        "0 = 1:128",
        "v m128",
        partial(_broadcast, bits=256),
        "Loads 128 bits into both halves of a vector.",
        feature="avx2",
    )


def _widenings() -> Iterator[Instruction]:
    pairs = [(narrow, wide) for narrow in ALL_LANES for wide in ALL_LANES if narrow < wide]
    for family, signed in (("VPMOVSX", True), ("VPMOVZX", False)):
        for bits, feature in ((128, "avx"), (256, "avx2")):
            for narrow, wide in pairs:
                source = bits // wide * narrow
                yield describe(
                    f"{family}_{shape(source, narrow)}_{shape(bits, wide)}",
                    family.lower() + LANE_LETTER[narrow] + LANE_LETTER[wide],
                    bits,
                    f"0 = 1:{source}",
                    f"v v128/m{source}",
                    partial(_widen, narrow=narrow, wide=wide, signed=signed),
                    f"Widens each lane with {'its sign bit' if signed else 'zeros'}.",
                    feature=feature,
                )


def _single_lanes() -> Iterator[Instruction]:
    for lane in ALL_SIZES:
        yield describe(
            f"VPEXTR_{lane}",
            "vpextr" + LANE_LETTER[lane],
            lane,
            "0 = 1:128 2:8",
            f"r{max(lane, 32)}/m v128 i8",
            partial(_extract, lane=lane),
            "Copies one lane of a 128-bit vector to a word.",
            feature="avx",
        )
    for lane in ALL_LANES:
        yield describe(
            f"VPINSR_{shape(128, lane)}",
            "vpinsr" + LANE_LETTER[lane],
            128,
            f"0 = 1 2:{lane} 3:8",
            f"v v r{max(lane, 32)}/m{lane} i8",
            _insert,
            "Replaces one lane of a 128-bit vector by a word.",
            feature="avx",
        )
    half, summary = partial(_extract, lane=128), "Gives the low (0) or high (1) half of a 256-bit vector."
    yield describe(
        "VEXTRACTI128", "vextracti128", 128, "0 = 1:256 2:8", "v/m v256 i8", half, summary, feature="avx2"
    )
    summary = "Replaces the low (0) or high (1) half of a 256-bit vector."
    yield describe(
        "VINSERTI128",
        "vinserti128",
        256,
        "0 = 1 2:128 3:8",
        "v v v128/m128 i8",
        _insert,
        summary,
        feature="avx2",
    )
    for lane, mnemonic in ((8, "vpmovmskb"), (32, "vmovmskps"), (64, "vmovmskpd")):
        yield from vector(
            "MOVEMASK",
            mnemonic,
            partial(_signs, lane=lane),
            "Gathers the top bit of each lane into a word.",
            lane=lane,
            signature="0:32 = 1",
            forms="r32 v",
            doit=lane == 8,
        )
