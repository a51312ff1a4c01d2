"""Writes one instruction in AT&T syntax, or explains why x86 has no form of it for these operands."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from jazzlab.compiler import truth
from jazzlab.compiler.machine import FRAME, Address, Condition, Instr, Operand, Value
from jazzlab.compiler.moves import kind_of
from jazzlab.errors import JasminError
from jazzlab.targets import descriptor
from jazzlab.targets.descriptor import Instruction, Kind, Port
from jazzlab.targets.x86.registers import BANKS, spelling

Form = tuple[descriptor.Operand, ...]

_KINDS = {
    "register": (Kind.REGISTER, "a register"),
    "vector": (Kind.VECTOR, "a vector register"),
    "mmx": (Kind.MMX, "an MMX register"),
    "memory": (Kind.MEMORY, "memory"),
    "immediate": (Kind.IMMEDIATE, "a constant"),
    "condition": (Kind.CONDITION, "a condition"),
    "address": (Kind.ADDRESS, "an address"),
}
_SCALES = (1, 2, 4, 8)


class Encoder:
    def __init__(self, label_of: Callable[[Value], str]) -> None:
        self.label_of = label_of

    def instruction(self, instr: Instr, op: Instruction) -> str | None:
        """The assembly text, or None for a move of a register to itself."""
        operands, widths = _explicit_operands(instr, op)
        form = _form(op, tuple(map(kind_of, operands)))
        if form is None:
            raise _no_form(instr, op, operands)
        if instr.role == "move" and _same_place(*operands):
            return None
        mnemonic, texts = op.mnemonic, []
        for operand, shape, bits in zip(operands, form, widths, strict=True):
            if isinstance(operand, Value) and operand.home in BANKS:
                texts.append(spelling(operand.place, shape.bits))
            elif isinstance(operand, int):
                texts.append(_immediate(operand, bits, shape.immediate_bits, instr, op))
            elif isinstance(operand, Address):
                texts.append(self.address(operand, instr))
                if op.family == "VMOVDQA" and not operand.aligned:
                    raise instr.error(
                        f"{op.family} faults unless {_name(operand)} is aligned, "
                        "and nothing here says that it is",
                        "Write `#aligned` inside the brackets if it is, or use `#VMOVDQU`.",
                    )
            elif isinstance(operand, Value) and operand.home == "stack":
                texts.append(f"{operand.place or ''}(%rsp)")
            else:
                mnemonic = mnemonic.format(cc=condition_code(operand, instr))
        return f"{mnemonic}\t{', '.join(reversed(texts))}".rstrip()

    def address(self, address: Address, instr: Instr) -> str:
        array, offset = address.array, address.offset
        terms = [
            (spelling(value.place, 64), factor) for value, factor in address.terms if _indexes(value, instr)
        ]
        if array is FRAME:
            terms.insert(0, ("%rsp", 1))
        elif array:
            if terms:
                raise instr.error(
                    f"x86 cannot add a run-time index to the address of the global {array} in one "
                    "instruction",
                    f"Point a `reg ptr` at it first, as in `p = {array.name};`, and index that.",
                )
            return f"{self.label_of(array)}{f'+{offset}' if offset else ''}(%rip)"

        terms.sort(key=lambda term: term[1] != 1)
        _check_address(address, [factor for _, factor in terms], offset, instr)
        base = terms.pop(0)[0] if terms and terms[0][1] == 1 else ""
        index = "".join(f",{register}" + (f",{scale}" if scale > 1 else "") for register, scale in terms)
        return f"{offset or ''}({base}{index})" if base or index else str(offset)


def _indexes(value: Value, instr: Instr) -> bool:
    if value.home != "register":
        raise instr.error(
            f"{value} is in an MMX register, which cannot be part of an address", "Move it to a `reg` first."
        )
    return True


def _check_address(address: Address, factors: list[int], offset: int, instr: Instr) -> None:
    if len(factors) > 2 or (len(factors) == 2 and factors[0] != 1):
        problem, hint = "adds too many registers", "Add two of them on an earlier line."
    elif factors and factors[-1] not in _SCALES:
        problem = f"needs the scale {factors[-1]}"
        hint = "Keep the offset in bytes in a register, and index without scaling, as in `a.[offset]`."
    elif not -(1 << 31) <= offset < 1 << 31:
        problem, hint = (
            f"has the offset {offset:#x}, which does not fit in 32 bits",
            "Put the offset in a register.",
        )
    else:
        return
    raise instr.scope.error(
        "an x86 address is base + scale * index + offset, with a scale of 1, 2, 4 or 8; "
        f"{_name(address)} {problem}",
        address.span,
        hint,
    )


def condition_code(operand: Operand, instr: Instr) -> str:
    assert isinstance(operand, Value | Condition)
    flags, table = truth.of(operand)
    code = truth.code_for(tuple([flag.place for flag in flags]), table)
    if code is None:
        raise instr.error(
            "x86 has no condition code for this combination of flags"
            if flags
            else "this condition is a constant, and x86 has no condition code for that",
            "Use one comparison or one flag at a time: nest two `if`s, "
            "or combine the bytes that `#SETcc` gives.",
        )
    return code


@cache
def _form(op: Instruction, kinds: tuple[str, ...]) -> Form | None:
    for form in op.forms or [()]:
        if all(_KINDS[kind][0] in shape.kinds for kind, shape in zip(kinds, form, strict=True)):
            return form
    return None


def _explicit_operands(instr: Instr, op: Instruction) -> tuple[list[Operand], list[int]]:
    """The operands in Intel order, and the width of each as Jasmin sees it."""
    count = len(op.forms[0]) if op.forms else 0
    operands: list[Operand] = [None] * count
    widths = [0] * count
    for port, operand in zip(op.outputs + op.inputs, (*instr.outs, *instr.ins), strict=True):
        place = port.operand
        if place is None:
            if operand is not None and not (isinstance(operand, Value) and operand.place == port.implicit):
                raise _not_implicit(instr, op, port, operand)
        elif operands[place] is None:
            operands[place], widths[place] = operand, port.bits
        elif not _same_place(operands[place], operand):
            raise instr.error(
                f"x86's {op.family} writes its result over an operand, "
                f"so {_name(operands[place])} and {_name(operand)} would have to be the same place",
                f"First assign {_name(operand)} to a `reg` variable, then update that variable in place, "
                "as in `r += x;`.",
            )
    return [operands[0] if operand is None else operand for operand in operands], widths


def _same_place(a: Operand, b: Operand) -> bool:
    if isinstance(a, Value) and isinstance(b, Value):
        return a.place == b.place
    if isinstance(a, Address) and isinstance(b, Address):
        return _position(a) == _position(b)
    return False


def _position(address: Address) -> object:
    return (
        address.array,
        address.offset,
        sorted((str(value.place), factor) for value, factor in address.terms),
    )


def _immediate(value: int, bits: int, room: int, instr: Instr, op: Instruction) -> str:
    signed = value - (1 << bits) if value >> (bits - 1) else value
    if bits == 8:
        return f"${value}"
    if -(1 << room - 1) <= signed < 1 << room - 1:
        return f"${signed}" if abs(signed) < 1 << 16 else f"${signed:#x}"
    raise instr.error(
        f"the constant {value:#x} does not fit in the {room} bits that {op.family} has for one",
        "Put it in a register on an earlier line.",
    )


def _name(operand: Operand) -> str:
    if isinstance(operand, Address):
        return f"`{operand.span.text}`"
    return "the condition" if isinstance(operand, Condition) else str(operand)


def _not_implicit(instr: Instr, op: Instruction, port: Port, operand: Operand) -> JasminError:
    if port.bits == 1:
        return instr.error(
            f"{op.family} reads the flag {port.implicit} itself, "
            f"and {_name(operand)} is not simply that flag",
            "Pass the carry of an earlier instruction, or set it with `cf = #STC();` or `cf = #CLC();`.",
        )
    return instr.error(
        f"{op.family} has this operand in {port.implicit}, "
        f"and {_name(operand)} is not in a general-purpose register",
        "Go through a `reg` variable.",
    )


def _no_form(instr: Instr, op: Instruction, operands: list[Operand]) -> JasminError:
    kinds = [kind_of(operand) for operand in operands]
    given = ", ".join(
        f"{_KINDS[kind][1]} ({_name(operand)})"
        for kind, operand in zip(kinds, operands, strict=True)
        if kind != "condition"
    )
    if kinds.count("memory") > 1:
        message = f"no x86 instruction has two operands in memory, and this one would take {given}"
    else:
        message = f"x86 has no {op.name} that takes {given}"
    closest = max(
        op.forms, key=lambda form: sum(_KINDS[k][0] in s.kinds for k, s in zip(kinds, form, strict=True))
    )
    place = next(n for n, shape in enumerate(closest) if _KINDS[kinds[n]][0] not in shape.kinds)
    wanted = " or ".join(words for kind, words in _KINDS.values() if kind in closest[place].kinds)
    return instr.error(
        message,
        f"In place of {_name(operands[place])} it needs {wanted}: move the value on a line of its own.",
    )
