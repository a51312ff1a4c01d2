"""The Thumb-2 instructions that Jasmin has, from the ARMv7-M Architecture Reference Manual.

The suffix `S` sets flags, always in the order NF, ZF, CF, VF. The suffix `cc` makes an instruction
conditional. A shifted operand needs no descriptor: in `#ADD(x, y << 3)` it is an ordinary expression.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product

from jazzlab.targets.arithmetic import add_with_carry, subtract_with_borrow, wide_product
from jazzlab.targets.descriptor import Instruction, Partial, Port, Result
from jazzlab.targets.table import BOOL, BYTE, HALF, WORD, Semantics, load, single, store
from jazzlab.words import Op, Word

N, Z, C, V = (Port(1, implicit=flag) for flag in ("NF", "ZF", "CF", "VF"))
_TWO = (WORD, WORD)
_HALVES = {"B": "bottom", "T": "top"}
_SEVERAL_CYCLES = ("LDR", "STR", "MLA", "MLS")
"""A skipped instruction takes one cycle, so the time of these shows whether their condition held."""


def instructions() -> Iterator[Instruction]:
    for group in (_with_flags, _comparisons, _products, _divisions, _bit_fields, _moves):
        for instruction in group():
            yield instruction
            yield _conditional(instruction)


def _conditional(plain: Instruction) -> Instruction:
    """After its own arguments it takes the condition, and the value that each result keeps if that fails."""
    count = len(plain.inputs)

    def semantics(*words: Word) -> list[Result]:
        pairs = zip(plain.semantics(*words[:count]), words[count + 1 :], strict=True)
        return [_either(words[count], new, old) for new, old in pairs]

    faults = plain.faults
    return replace(
        plain,
        name=f"{plain.name}cc",
        summary=f"{plain.summary} If the condition is false, it gives the arguments after that instead.",
        inputs=(*plain.inputs, BOOL, *plain.outputs),
        semantics=semantics,
        mnemonic=f"{plain.mnemonic}{{cc}}",
        faults=faults and (lambda *words: faults(*words[:count])),
        timed_condition=count if plain.name.startswith(_SEVERAL_CYCLES) else None,
    )


def _either(condition: Word, new: Result, old: Word) -> Result:
    if new is None:
        return Partial(old, ~condition)
    if isinstance(new, Partial):
        return Partial(condition.choose(new.value, old), ~condition | new.defined)
    return condition.choose(new, old)


# Instructions that can set flags.


def _add(a: Word, b: Word, carry_in: Word | None = None) -> list[Result]:
    carry, total = add_with_carry(a, b, carry_in)
    return [total.msb(), total.eq(0), carry, ((total ^ a) & (total ^ b)).msb(), total]


def _subtract(a: Word, b: Word, carry_in: Word | None = None) -> list[Result]:
    """The carry is set when there is no borrow."""
    borrow, rest = subtract_with_borrow(a, b, None if carry_in is None else ~carry_in)
    return [rest.msb(), rest.eq(0), ~borrow, ((a ^ b) & (a ^ rest)).msb(), rest]


def _logic(compute: Callable[..., Word], *words: Word) -> list[Result]:
    """The carry depends on how the last operand is encoded, which the source does not say."""
    result = compute(*words)
    return [result.msb(), result.eq(0), None, result]


def _shift(move: Callable[[Word, Word], Word], to_left: bool, a: Word, count: Word) -> list[Result]:
    """The carry is the last bit to leave. Jasmin defines no flag after a shift by 0."""
    result, before_last = move(a, count), move(a, count - 1)
    flags = result.msb(), result.eq(0), before_last.msb() if to_left else before_last.bit(0)
    return [*(Partial(flag, ~count.eq(0)) for flag in flags), result]


def _multiply(a: Word, b: Word) -> list[Result]:
    result = a * b
    return [result.msb(), result.eq(0), result]


def _plain_and_setting(
    name: str, summary: str, inputs: Sequence[Port], flags: Sequence[Port], semantics: Semantics
) -> Iterator[Instruction]:
    yield Instruction(name, summary, tuple(inputs), (WORD,), lambda *words: semantics(*words)[-1:], name)
    summary += " Sets flags."
    yield Instruction(f"{name}S", summary, tuple(inputs), (*flags, WORD), semantics, f"{name}S")


def _with_flags() -> Iterator[Instruction]:
    shifted = " The last word may be shifted or rotated by a constant at no cost, as in `y >>r 7`."
    sums: list[tuple[str, str, Sequence[Port], Semantics]] = [
        ("ADD", "Adds.", _TWO, _add),
        ("ADC", "Adds two words and the carry.", (*_TWO, C), _add),
        ("SUB", "Subtracts. A set carry means no borrow.", _TWO, _subtract),
        ("SBC", "Subtracts, and takes 1 more if the carry is clear.", (*_TWO, C), _subtract),
        ("RSB", "Subtracts the first word from the second.", _TWO, lambda a, b: _subtract(b, a)),
    ]
    for name, summary, inputs, semantics in sums:
        yield from _plain_and_setting(name, summary + shifted, inputs, (N, Z, C, V), semantics)
    bitwise: list[tuple[str, str, Sequence[Port], Callable[..., Word]]] = [
        ("AND", f"Bitwise and.{shifted}", _TWO, operator.and_),
        ("ORR", f"Bitwise or.{shifted}", _TWO, operator.or_),
        ("EOR", f"Bitwise exclusive or.{shifted}", _TWO, operator.xor),
        ("BIC", f"Clears the bits that are set in the second word.{shifted}", _TWO, lambda a, b: a & ~b),
        ("MVN", f"Inverts every bit.{shifted}", [WORD], operator.invert),
        ("MOV", "Copies a word.", [WORD], lambda a: a),
    ]
    for name, summary, inputs, compute in bitwise:
        plain, setting = _plain_and_setting(name, summary, inputs, (N, Z, C), partial(_logic, compute))
        yield from (plain, replace(setting, kept_flag="CF"))
    shifts: list[tuple[str, str, Callable[[Word, Word], Word]]] = [
        ("LSL", "Shifts left. A count of 32 or more gives 0.", lambda a, n: a.shl(n)),
        ("LSR", "Shifts right, filling with zeros. A count of 32 or more gives 0.", lambda a, n: a.lshr(n)),
        ("ASR", "Shifts right, filling with the sign.", lambda a, n: a.ashr(n)),
        ("ROR", "Rotates right.", lambda a, n: a.rotr(n)),
    ]
    for name, summary, move in shifts:
        semantics = partial(_shift, move, name == "LSL")
        yield from _plain_and_setting(name, summary, (WORD, BYTE), (N, Z, C), semantics)
    yield from _plain_and_setting("MUL", "Multiplies, and keeps the low word.", _TWO, (N, Z), _multiply)


def _comparisons() -> Iterator[Instruction]:
    summary = "Sets the flags as a subtraction does."
    yield Instruction("CMP", summary, _TWO, (N, Z, C, V), lambda a, b: _subtract(a, b)[:-1], "CMP")
    summary = "Sets the flags as an addition does."
    yield Instruction("CMN", summary, _TWO, (N, Z, C, V), lambda a, b: _add(a, b)[:-1], "CMN")
    # Jasmin says that this clears the carry. The processor does not, so here it is undefined.
    summary = "Sets the flags as a bitwise and does."
    test = Instruction("TST", summary, _TWO, (N, Z, C), lambda a, b: _logic(operator.and_, a, b)[:-1], "TST")
    yield replace(test, kept_flag="CF")


# Products and quotients.


def _long_product(a: Word, b: Word, signed: bool = False) -> Word:
    return a.resize(64, signed) * b.resize(64, signed)


def _half(word: Word, which: str) -> Word:
    return word.extract(16 * (which == "T"), 16).sext(32)


def _halves_product(halves: str, a: Word, b: Word, addend: Word | int = 0) -> Word:
    return _half(a, halves[0]) * _half(b, halves[1]) + addend


def _word_by_half(which: str, a: Word, b: Word) -> Word:
    return _long_product(a, _half(b, which), True).extract(16, 32)


def _products() -> Iterator[Instruction]:
    yield single("MLA", "Adds a product to the third word.", [WORD] * 3, lambda a, b, c: c + a * b)
    yield single("MLS", "Subtracts a product from the third word.", [WORD] * 3, lambda a, b, c: c - a * b)

    def long(name: str, summary: str, count: int, compute: Callable[..., Word]) -> Instruction:
        summary += " Gives the low word, then the high word."
        return Instruction(name, summary, (WORD,) * count, _TWO, lambda *w: compute(*w).lanes(32), name)

    for letter, kind, signed in (("U", "unsigned", False), ("S", "signed", True)):
        yield long(f"{letter}MULL", f"Multiplies {kind} words.", 2, partial(_long_product, signed=signed))
        yield long(
            f"{letter}MLAL",
            f"Adds the {kind} product of the last two words to a low and a high word.",
            4,
            lambda low, high, a, b, signed=signed: low.concat(high) + _long_product(a, b, signed),
        )
    yield long(
        "UMAAL",
        "Adds the first two words to the unsigned product of the last two, which cannot overflow.",
        4,
        lambda c, d, a, b: _long_product(a, b) + c.zext(64) + d.zext(64),
    )
    yield single(
        "SMMUL", "The high word of a signed product.", _TWO, lambda a, b: wide_product(a, b, True)[0]
    )
    yield single(
        "SMMULR",
        "The high word of a signed product, rounded to the nearest.",
        _TWO,
        lambda a, b: (_long_product(a, b, True) + (1 << 31)).extract(32, 32),
    )
    for x, y in product(_HALVES, repeat=2):
        summary = f"Multiplies the signed {_HALVES[x]} half of one word by the {_HALVES[y]} half of another"
        yield single(f"SMUL{x}{y}", f"{summary}.", _TWO, partial(_halves_product, x + y))
        yield single(
            f"SMLA{x}{y}", f"{summary}, and adds a third.", [WORD] * 3, partial(_halves_product, x + y)
        )
    for y, half in _HALVES.items():
        summary = f"Multiplies a signed word by the {half} half of another, and drops the low 16 bits."
        yield single(f"SMULW{y}", summary, _TWO, partial(_word_by_half, y))


def _quotient(op: Op, a: Word, b: Word) -> Word:
    return b.eq(0).choose(a.like(0), a.apply(op, b))


def _divisions() -> Iterator[Instruction]:
    for name, kind, op in (("UDIV", "unsigned", Op.UDIV), ("SDIV", "signed", Op.SDIV)):
        summary = f"Divides {kind} words. A divisor of 0 gives 0, unless the processor is set to trap."
        yield replace(single(name, summary, _TWO, partial(_quotient, op)), variable_time=True)


# Bits and bytes.


def _insert(a: Word, b: Word, low: Word, width: Word) -> Word:
    mask = (~a.like(-1).shl(width)).shl(low)
    return a & ~mask | b.shl(low) & mask


def _extract(signed: bool, a: Word, low: Word, width: Word) -> Word:
    spare = width.like(32) - width
    at_top = a.shl(spare - low)
    return at_top.ashr(spare) if signed else at_top.lshr(spare)


def _field_is_outside(*words: Word) -> Word:
    low, width = (word.zext(16) for word in words[-2:])
    return width.eq(0) | ~(low + width).ult(33)


def _leading_zeros(a: Word) -> Word:
    count = a.like(32)
    for index in range(32):
        count = a.bit(index).choose(a.like(31 - index), count)
    return count


def _swapped(word: Word) -> Word:
    return word.join(word.lanes(8)[::-1])


def _extend(bits: int, signed: bool, a: Word, count: Word) -> Word:
    return a.rotr(count).low(bits).resize(32, signed)


def _bit_fields() -> Iterator[Instruction]:
    fields: list[tuple[str, str, Sequence[Port], Callable[..., Word]]] = [
        ("BFC", "Clears a field", [WORD], lambda a, *field: _insert(a, a.like(0), *field)),
        ("BFI", "Puts the low bits of the second word into a field of the first", _TWO, _insert),
        ("UBFX", "Extracts an unsigned field", [WORD], partial(_extract, False)),
        ("SBFX", "Extracts a signed field", [WORD], partial(_extract, True)),
    ]
    for name, summary, words, compute in fields:
        plain = single(name, f"{summary}, given its lowest bit and its width.", (*words, BYTE, BYTE), compute)
        yield replace(
            plain, faults=_field_is_outside, fault_reason="needs a field of 1 or more of the 32 bits"
        )
    for (letter, kind), (size, bits) in product((("U", "zeros"), ("S", "their sign")), (("B", 8), ("H", 16))):
        summary = f"Rotates right by 0, 8, 16 or 24, and extends the low {bits} bits with {kind}."
        yield single(f"{letter}XT{size}", summary, (WORD, BYTE), partial(_extend, bits, letter == "S"))
    yield single("CLZ", "Counts the zeros above the highest set bit.", [WORD], _leading_zeros)
    yield single("REV", "Reverses the four bytes.", [WORD], _swapped)
    yield single("REV16", "Swaps the bytes of each half.", [WORD], lambda a: _swapped(a).rotr(16))
    summary = "Swaps the two low bytes, and extends them with their sign."
    yield single("REVSH", summary, [WORD], lambda a: _swapped(a.low(16)).sext(32))


def _moves() -> Iterator[Instruction]:
    summary = "Replaces the top half with a constant."
    yield single("MOVT", summary, (WORD, HALF), lambda a, top: a.low(16).concat(top))
    yield single("ADR", "Computes an address near the code.", [WORD], lambda a: a)
    for size, port in (("", WORD), ("H", HALF), ("B", BYTE)):
        yield load(f"LDR{size}", port)
        yield store(f"STR{size}", port)
        if size:
            yield load(f"LDRS{size}", port, signed=True)
