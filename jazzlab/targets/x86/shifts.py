"""Scalar shifts and rotations.

The machine reads only the low 5 bits of a count, or 6 for a 64-bit word. A count of zero leaves the flags
as they were, which Jasmin calls undefined, and OF means something only after a count of one.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from jazzlab.targets.descriptor import Instruction, Partial, Result
from jazzlab.targets.x86.flags import result_flags
from jazzlab.targets.x86.notation import FROM_32, scalar
from jazzlab.words import Op, Word

_BY_COUNT = "r/m cl/i8"


def _masked(count: Word, value: Word) -> Word:
    return count & (63 if value.bits == 64 else 31)


def _shifted(result: Word, count: Word, carry: Word, overflow: Word) -> tuple[Result, ...]:
    moved = ~count.eq(0)
    others = [Partial(flag, moved) for flag in (carry, *result_flags(result))]
    return Partial(overflow, count.eq(1)), *others, result


def _left(value: Word, count: Word) -> tuple[Result, ...]:
    count = _masked(count, value)
    result, carry = value.shl(count), value.shl(count - 1).msb()
    return _shifted(result, count, carry, result.msb() ^ carry)


def _right(value: Word, count: Word) -> tuple[Result, ...]:
    count = _masked(count, value)
    return _shifted(value.lshr(count), count, value.lshr(count - 1).bit(0), value.msb())


def _right_signed(value: Word, count: Word) -> tuple[Result, ...]:
    count = _masked(count, value)
    return _shifted(value.ashr(count), count, value.ashr(count - 1).bit(0), value.constant(0, 1))


def _double_left(value: Word, filler: Word, count: Word) -> tuple[Result, ...]:
    count = _masked(count, value)
    result = filler.concat(value).shl(count).extract(value.bits, value.bits)
    return _shifted(result, count, value.shl(count - 1).msb(), (result ^ value).msb())


def _double_right(value: Word, filler: Word, count: Word) -> tuple[Result, ...]:
    count = _masked(count, value)
    result = value.concat(filler).lshr(count).low(value.bits)
    return _shifted(result, count, value.lshr(count - 1).bit(0), (result ^ value).msb())


def _rotate(value: Word, count: Word, left: bool) -> tuple[Result, ...]:
    count = _masked(count, value)
    result = value.rotl(count) if left else value.rotr(count)
    carry = result.bit(0) if left else result.msb()
    return Partial((result ^ value).msb(), count.eq(1)), Partial(carry, ~count.eq(0)), result


def _rotate_with_carry(value: Word, count: Word, carry: Word, left: bool) -> tuple[Result, ...]:
    ring = value.concat(carry)
    count = _masked(count, value).apply(Op.UREM, count.like(ring.bits))
    rest = count.like(ring.bits) - count
    ring = ring.shl(count) | ring.lshr(rest) if left else ring.lshr(count) | ring.shl(rest)
    result = ring.low(value.bits)
    return Partial((result ^ value).msb(), count.eq(1)), ring.msb(), result


def instructions() -> Iterator[Instruction]:
    shift = partial(scalar, signature="flags 0 = 0 1:8", forms=_BY_COUNT)
    yield from shift("SHL", _left, "Shifts left, filling with zeros; CF is the last bit shifted out.")
    yield from shift("SAL", _left, "Shifts left, exactly as SHL does.", doit=False)
    yield from shift("SHR", _right, "Shifts right, filling with zeros; CF is the last bit shifted out.")
    yield from shift("SAR", _right_signed, "Shifts right, filling with the sign bit.")
    for letter, direction in (("L", "left"), ("R", "right")):
        plain, through = (partial(rule, left=letter == "L") for rule in (_rotate, _rotate_with_carry))
        yield from scalar(f"RO{letter}", plain, f"Rotates {direction}.", "OF CF 0 = 0 1:8", _BY_COUNT)
        summary = f"Rotates a word and the carry flag {direction}, as one ring of bits."
        yield from scalar(f"RC{letter}", through, summary, "OF CF 0 = 0 1:8 CF", _BY_COUNT, doit=False)
    yield from _double_shifts()
    yield from _flagless()


def _double_shifts() -> Iterator[Instruction]:
    for family, semantics, summary in (
        ("SHLD", _double_left, "Shifts the first word left, filling with the high bits of the second."),
        ("SHRD", _double_right, "Shifts the first word right, filling with the low bits of the second."),
    ):
        double = partial(scalar, family, semantics, summary, "flags 0 = 0 1 2:8", "r/m r cl/i8")
        yield from double(FROM_32)
        reason = "has no defined result for a count above 16"
        yield from double([16], faults=lambda a, _, count: ~_masked(count, a).ult(17), fault_reason=reason)


def _flagless() -> Iterator[Instruction]:
    bmi2 = partial(scalar, sizes=FROM_32, feature="bmi2")
    for family, semantics, summary in (
        ("SHLX", lambda a, n: [a.shl(_masked(n, a))], "Shifts left"),
        ("SHRX", lambda a, n: [a.lshr(_masked(n, a))], "Shifts right, filling with zeros,"),
        ("SARX", lambda a, n: [a.ashr(_masked(n, a))], "Shifts right, filling with the sign bit,"),
    ):
        summary += " by a count in any register, leaving the flags alone."
        yield from bmi2(family, semantics, summary, "0 = 1 2", "r r/m r", doit=family != "SARX")
    summary = "Rotates right by a constant into another register, leaving the flags alone."
    yield from bmi2("RORX", lambda a, n: [a.rotr(n)], summary, "0 = 1 2:8", "r r/m i8")
