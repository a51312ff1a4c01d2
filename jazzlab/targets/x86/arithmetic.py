"""Scalar addition, subtraction, multiplication and division."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from jazzlab.targets.descriptor import Instruction, Result
from jazzlab.targets.x86.flags import result_flags
from jazzlab.targets.x86.notation import ALL_SIZES, FROM_16, FROM_32, describe, scalar
from jazzlab.words import Op, Word

TWO_OPERANDS = "r r/m/i | m r/i"


def add_with_carry(a: Word, b: Word, carry: Word | None = None) -> tuple[Word, Word]:
    """The carry out and the sum."""
    wide = a.zext(a.bits + 1) + b.zext(a.bits + 1)
    if carry is not None:
        wide += carry.zext(a.bits + 1)
    return wide.msb(), wide.low(a.bits)


def subtract_with_borrow(a: Word, b: Word, borrow: Word | None = None) -> tuple[Word, Word]:
    wide = a.zext(a.bits + 1) - b.zext(a.bits + 1)
    if borrow is not None:
        wide -= borrow.zext(a.bits + 1)
    return wide.msb(), wide.low(a.bits)


def wide_product(a: Word, b: Word, signed: bool = False) -> tuple[Word, Word]:
    """The high and low halves."""
    low, high = (a.resize(2 * a.bits, signed) * b.resize(2 * a.bits, signed)).lanes(a.bits)
    return high, low


def _add(a: Word, b: Word, carry_in: Word | None = None) -> tuple[Word, ...]:
    carry, total = add_with_carry(a, b, carry_in)
    overflow = ((total ^ a) & (total ^ b)).msb()
    return overflow, carry, *result_flags(total), total


def _subtract(a: Word, b: Word, borrow_in: Word | None = None) -> tuple[Word, ...]:
    borrow, difference = subtract_with_borrow(a, b, borrow_in)
    overflow = ((a ^ b) & (a ^ difference)).msb()
    return overflow, borrow, *result_flags(difference), difference


def _without_carry(results: tuple[Word, ...]) -> tuple[Word, ...]:
    return results[0], *results[2:]


def _multiply(a: Word, b: Word, signed: bool) -> tuple[Result, ...]:
    high, low = wide_product(a, b, signed)
    lost = ~high.eq(low.ashr(a.bits - 1) if signed else 0)
    return lost, lost, None, None, None, high, low


def _multiply_low(a: Word, b: Word) -> tuple[Result, ...]:
    return *_multiply(a, b, signed=True)[:5], a * b


def _wide_division(high: Word, low: Word, divisor: Word, signed: bool) -> tuple[Word, Word]:
    dividend, divisor = low.concat(high), divisor.resize(2 * low.bits, signed)
    quotient, remainder = (Op.SDIV, Op.SREM) if signed else (Op.UDIV, Op.UREM)
    return dividend.apply(quotient, divisor), dividend.apply(remainder, divisor)


def _divide(high: Word, low: Word, divisor: Word, signed: bool) -> tuple[Result, ...]:
    quotient, remainder = _wide_division(high, low, divisor, signed)
    return *[None] * 5, quotient.low(low.bits), remainder.low(low.bits)


def _division_traps(high: Word, low: Word, divisor: Word, signed: bool) -> Word:
    if not signed:
        return ~high.ult(divisor)
    quotient, _ = _wide_division(high, low, divisor, signed)
    return divisor.eq(0) | ~quotient.eq(quotient.low(low.bits).sext(quotient.bits))


def instructions() -> Iterator[Instruction]:
    yield from _additive()
    yield from _multiplications()
    yield from _divisions()


def _additive() -> Iterator[Instruction]:
    for family, signature, semantics, summary in (
        ("ADD", "flags 0 = 0 1", _add, "Adds two words; CF is the carry out."),
        ("ADC", "flags 0 = 0 1 CF", _add, "Adds two words and the carry flag; CF is the carry out."),
        ("SUB", "flags 0 = 0 1", _subtract, "Subtracts the second word from the first; CF is the borrow."),
        (
            "SBB",
            "flags 0 = 0 1 CF",
            _subtract,
            "Subtracts the second word and the carry flag from the first.",
        ),
        ("CMP", "flags = 0 1", lambda a, b: _subtract(a, b)[:5], "Sets the flags as a subtraction would."),
    ):
        yield from scalar(family, family.lower(), ALL_SIZES, signature, TWO_OPERANDS, semantics, summary)
    for family, flags, step, summary in (
        ("NEG", "flags", lambda a: _subtract(a.like(0), a), "Negates a word; CF is set unless it is zero."),
        ("INC", "OF SF PF ZF", lambda a: _without_carry(_add(a, a.like(1))), "Adds one, leaving CF alone."),
        (
            "DEC",
            "OF SF PF ZF",
            lambda a: _without_carry(_subtract(a, a.like(1))),
            "Subtracts one, leaving CF alone.",
        ),
    ):
        yield from scalar(family, family.lower(), ALL_SIZES, f"{flags} 0 = 0", "r/m", step, summary)
    for family, flag in (("ADCX", "CF"), ("ADOX", "OF")):
        summary = f"Adds two words with {flag} as the carry in and out, leaving the other flags alone."
        signature = f"{flag} 0 = 0 1 {flag}"
        yield from scalar(
            family, family.lower(), FROM_32, signature, "r r/m", add_with_carry, summary, feature="adx"
        )


def _multiplications() -> Iterator[Instruction]:
    for family, signed in (("MUL", False), ("IMUL", True)):
        summary = f"Multiplies two {'signed' if signed else 'unsigned'} words into a high and a low word."
        semantics = partial(_multiply, signed=signed)
        yield from scalar(family, family.lower(), FROM_16, "flags RDX RAX = RAX 0", "r/m", semantics, summary)
    summary = "Multiplies two words and keeps the low word."
    yield from scalar("IMULr", "imul", FROM_16, "flags 0 = 0 1", "r r/m", _multiply_low, summary)
    summary = "Multiplies a word by a constant and keeps the low word."
    yield from scalar("IMULri", "imul", FROM_16, "flags 0 = 1 2", "r r/m i", _multiply_low, summary)
    yield from scalar(
        "MULX_lo_hi",
        "mulx",
        FROM_32,
        "1 0 = RDX 2",
        "r r r/m",
        lambda a, b: wide_product(a, b)[::-1],
        "Multiplies two unsigned words into a low and a high word, leaving the flags alone.",
        feature="bmi2",
    )


def _divisions() -> Iterator[Instruction]:
    for family, signed in (("DIV", False), ("IDIV", True)):
        yield from scalar(
            family,
            family.lower(),
            FROM_16,
            "flags RAX RDX = RDX RAX 0",
            "r/m",
            partial(_divide, signed=signed),
            f"Divides {'a signed' if signed else 'an unsigned'} high and low word by a third word, "
            "giving the quotient and the remainder.",
            faults=partial(_division_traps, signed=signed),
            fault_reason="divides by zero, or its quotient does not fit in a word",
            variable_time=True,
            doit=False,
        )
    for bits, mnemonic in ((64, "cqto"), (32, "cltd"), (16, "cwtd")):
        yield describe(
            f"CQO_{bits}",
            mnemonic,
            bits,
            "RDX = RAX",
            "",
            lambda a: [a.ashr(a.bits - 1)],
            "Fills a word with the sign of another, as a signed division needs.",
            doit=bits == 64,
        )
