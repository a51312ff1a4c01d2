"""Scalar addition, subtraction, multiplication and division."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from jazzlab.targets.arithmetic import add_with_carry, subtract_with_borrow, wide_product
from jazzlab.targets.descriptor import Instruction, Result
from jazzlab.targets.x86.flags import result_flags
from jazzlab.targets.x86.notation import FROM_16, FROM_32, describe, scalar
from jazzlab.words import Op, Word

TWO_OPERANDS = "r r/m/i | m r/i"


def _add(a: Word, b: Word, carry_in: Word | None = None) -> tuple[Word, ...]:
    carry, total = add_with_carry(a, b, carry_in)
    overflow = ((total ^ a) & (total ^ b)).msb()
    return overflow, carry, *result_flags(total), total


def _subtract(a: Word, b: Word, borrow_in: Word | None = None) -> tuple[Word, ...]:
    borrow, difference = subtract_with_borrow(a, b, borrow_in)
    overflow = ((a ^ b) & (a ^ difference)).msb()
    return overflow, borrow, *result_flags(difference), difference


def _by_one(operation: Callable[[Word, Word], tuple[Word, ...]], a: Word) -> tuple[Word, ...]:
    overflow, _, *rest = operation(a, a.like(1))
    return overflow, *rest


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
    binary = partial(scalar, signature="flags 0 = 0 1", forms=TWO_OPERANDS)
    carrying = partial(scalar, signature="flags 0 = 0 1 CF", forms=TWO_OPERANDS)
    yield from binary("ADD", _add, "Adds two words; CF is the carry out.")
    yield from carrying("ADC", _add, "Adds two words and the carry flag; CF is the carry out.")
    yield from binary("SUB", _subtract, "Subtracts the second word from the first; CF is the borrow.")
    yield from carrying("SBB", _subtract, "Subtracts the second word and the carry flag from the first.")
    summary = "Sets the flags as a subtraction would."
    yield from scalar("CMP", lambda a, b: _subtract(a, b)[:5], summary, "flags = 0 1", TWO_OPERANDS)
    summary = "Negates a word; CF is set unless it is zero."
    yield from scalar("NEG", lambda a: _subtract(a.like(0), a), summary, "flags 0 = 0", "r/m")
    step = partial(scalar, signature="OF SF PF ZF 0 = 0", forms="r/m")
    yield from step("INC", partial(_by_one, _add), "Adds one, leaving CF alone.")
    yield from step("DEC", partial(_by_one, _subtract), "Subtracts one, leaving CF alone.")
    for family, flag in (("ADCX", "CF"), ("ADOX", "OF")):
        summary = f"Adds two words with {flag} as the carry in and out, leaving the other flags alone."
        signature = f"{flag} 0 = 0 1 {flag}"
        yield from scalar(family, add_with_carry, summary, signature, "r r/m", FROM_32, feature="adx")


def _multiplications() -> Iterator[Instruction]:
    for family, signed in (("MUL", False), ("IMUL", True)):
        summary = f"Multiplies two {'signed' if signed else 'unsigned'} words into a high and a low word."
        semantics = partial(_multiply, signed=signed)
        yield from scalar(family, semantics, summary, "flags RDX RAX = RAX 0", "r/m", FROM_16)
    summary = "Multiplies two words and keeps the low word."
    yield from scalar("IMULr", _multiply_low, summary, "flags 0 = 0 1", "r r/m", FROM_16, "imul")
    summary = "Multiplies a word by a constant and keeps the low word."
    yield from scalar("IMULri", _multiply_low, summary, "flags 0 = 1 2", "r r/m i", FROM_16, "imul")
    summary = "Multiplies two unsigned words into a low and a high word, leaving the flags alone."
    yield from scalar(
        "MULX_lo_hi",
        lambda a, b: wide_product(a, b)[::-1],
        summary,
        "1 0 = RDX 2",
        "r r r/m",
        FROM_32,
        "mulx",
        feature="bmi2",
    )


def _divisions() -> Iterator[Instruction]:
    for family, signed in (("DIV", False), ("IDIV", True)):
        yield from scalar(
            family,
            partial(_divide, signed=signed),
            f"Divides {'a signed' if signed else 'an unsigned'} high and low word by a third word, "
            "giving the quotient and the remainder.",
            "flags RAX RDX = RDX RAX 0",
            "r/m",
            FROM_16,
            faults=partial(_division_traps, signed=signed),
            fault_reason="divides by zero, or its quotient does not fit in a word",
            variable_time=True,
            doit=False,
        )
    summary = "Fills a word with the sign of another, as a signed division needs."
    for n, mnemonic in ((64, "cqto"), (32, "cltd"), (16, "cwtd")):
        yield describe(
            f"CQO_{n}", lambda a: [a.ashr(a.bits - 1)], summary, n, "RDX = RAX", "", mnemonic, doit=n == 64
        )
