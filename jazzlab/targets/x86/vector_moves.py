"""Vector loads and stores, broadcasts, conversions, and moves to and from single lanes."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import combinations, product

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

_avx = partial(describe, feature="avx")
_avx2 = partial(describe, feature="avx2")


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
    whole = partial(vector, signature="0 = 1", forms="v v/m | m v", features=("avx", "avx"))
    yield from whole("VMOVDQU", copy, "Copies a vector; memory may be at any address.")
    yield from whole("VMOVDQA", copy, "Copies a vector; memory must be aligned to its size.", aligned=True)
    widen = partial(resized, bits=128)
    for n in FROM_32:
        move = "mov" + LANE_LETTER[n]
        summary = "Copies a word into the low lane of a 128-bit vector and clears the others."
        yield describe(f"MOVD_{n}", widen, summary, n, "0:128 = 1", "v128 r/m", move)
        yield _avx(f"VMOV_{n}", widen, summary, n, "0:128 = 1", "v128 r/m", f"v{move}")
        summary = "Copies the low lane of a vector to a word."
        yield describe(f"MOVV_{n}", copy, summary, n, "0 = 1", "r/m v128", move)
    store = partial(_avx, bits=64, signature="0 = 1:128", forms="m v128", doit=False)
    yield store("VMOVLPD", lambda a: [a.low(64)], "Stores the low 64 bits of a 128-bit vector.")
    yield store("VMOVHPD", lambda a: [a.extract(64, 64)], "Stores the high 64 bits of a 128-bit vector.")


def _broadcasts() -> Iterator[Instruction]:
    summary = "Copies one word, from memory or the low lane of a vector, into every lane."
    for lane, n in product(ALL_LANES, VECTOR_SIZES):
        name, mnemonic = f"VPBROADCAST_{shape(n, lane)}", "vpbroadcast" + LANE_LETTER[lane]
        yield _avx2(
            name, partial(_broadcast, bits=n), summary, n, f"0 = 1:{lane}", f"v v128/m{lane}", mnemonic
        )
    both, summary = partial(_broadcast, bits=256), "Loads 128 bits into both halves of a vector."
    yield _avx2("VPBROADCAST_2u128", both, summary, 256, "0 = 1:128", "v m128", "vbroadcasti128")


def _widenings() -> Iterator[Instruction]:
    for family, signed in (("VPMOVSX", True), ("VPMOVZX", False)):
        for bits, (narrow, wide) in product(VECTOR_SIZES, combinations(ALL_LANES, 2)):
            source = bits // wide * narrow
            yield (_avx if bits == 128 else _avx2)(
                f"{family}_{shape(source, narrow)}_{shape(bits, wide)}",
                partial(_widen, narrow=narrow, wide=wide, signed=signed),
                f"Widens each lane with {'its sign bit' if signed else 'zeros'}.",
                bits,
                f"0 = 1:{source}",
                f"v v128/m{source}",
                family.lower() + LANE_LETTER[narrow] + LANE_LETTER[wide],
            )


def _single_lanes() -> Iterator[Instruction]:
    summary = "Copies one lane of a 128-bit vector to a word."
    for n in ALL_SIZES:
        forms, mnemonic = f"r{max(n, 32)}/m v128 i8", "vpextr" + LANE_LETTER[n]
        yield _avx(f"VPEXTR_{n}", partial(_extract, lane=n), summary, n, "0 = 1:128 2:8", forms, mnemonic)
    summary = "Replaces one lane of a 128-bit vector by a word."
    for n in ALL_LANES:
        forms, mnemonic = f"v v r{max(n, 32)}/m{n} i8", "vpinsr" + LANE_LETTER[n]
        yield _avx(f"VPINSR_{shape(128, n)}", _insert, summary, 128, f"0 = 1 2:{n} 3:8", forms, mnemonic)
    summary = "Gives the low (0) or high (1) half of a 256-bit vector."
    yield _avx2("VEXTRACTI128", partial(_extract, lane=128), summary, 128, "0 = 1:256 2:8", "v/m v256 i8")
    summary = "Replaces the low (0) or high (1) half of a 256-bit vector."
    yield _avx2("VINSERTI128", _insert, summary, 256, "0 = 1 2:128 3:8", "v v v128/m128 i8")
    summary = "Gathers the top bit of each lane into a word."
    for lane, mnemonic in ((8, "vpmovmskb"), (32, "vmovmskps"), (64, "vmovmskpd")):
        signs = partial(_signs, lane=lane)
        yield from vector("MOVEMASK", signs, summary, "0:32 = 1", "r32 v", lane, mnemonic, doit=lane == 8)
