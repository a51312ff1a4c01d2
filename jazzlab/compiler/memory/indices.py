"""Tracks slice indices as linear sums, to tell whether `a[i:n]` is assigned back to the same place."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable

from jazzlab.compiler.machine import Address, Instr, Operand, Routine, Value, instructions
from jazzlab.compiler.memory.zones import Symbols
from jazzlab.targets.descriptor import Instruction
from jazzlab.words.concrete import signed

Sum = tuple[Symbols, int]
Sums = dict[Value, Sum]


def index_values(routine: Routine) -> set[Value]:
    """The values that the position of some slice depends on."""
    wanted = [
        value
        for instr in instructions(routine.body)
        if instr.op == "alias"
        for operand in (*instr.outs, *instr.ins)
        if isinstance(operand, Address)
        for value, _ in operand.terms
    ]
    if not wanted:
        return set()
    sources: dict[Value, list[Value]] = defaultdict(list)
    for instr in instructions(routine.body):
        if _parts(instr):
            for value in instr.writes:
                sources[value] += instr.reads
    found: set[Value] = set()
    while wanted:
        value = wanted.pop()
        if value not in found and not value.array:
            found.add(value)
            wanted += sources[value]
    return found


def symbol(name: Hashable) -> Sum:
    return frozenset({(name, 1)}), 0


def total(parts: list[tuple[Value | int, int]], sums: Sums) -> Sum:
    factors: dict[Hashable, int] = defaultdict(int)
    offset = 0
    for part, times in parts:
        symbols, constant = ((), part) if isinstance(part, int) else sums.get(part) or symbol(part)
        offset += times * constant
        for name, factor in symbols:
            factors[name] += times * factor
    return frozenset(item for item in factors.items() if item[1]), signed(offset % (1 << 64), 64)


def result(instr: Instr, value: Value, sums: Sums) -> Sum:
    parts = _parts(instr)
    return total(parts, sums) if parts and value is instr.outs[-1] else symbol((instr, value))


def _parts(instr: Instr) -> list[tuple[Value | int, int]] | None:
    """An instruction's result as a sum of its arguments times constants, if it is one."""
    name = instr.op.name if isinstance(instr.op, Instruction) else ""
    first: Operand = instr.ins[0] if instr.ins else None
    second: Operand = instr.ins[1] if len(instr.ins) > 1 else None
    if name == "LEA_64" and isinstance(first, Address):
        return [*first.terms, (first.offset, 1)]
    if not isinstance(first, Value):
        return None
    match name, second:
        case "MOV_64" | "MOVX_64", _:
            return [(first, 1)]
        case "INC_64" | "DEC_64", _:
            return [(first, 1), (1, 1 if name == "INC_64" else -1)]
        case "ADD_64" | "SUB_64", Value() | int() as other:
            return [(first, 1), (other, 1 if name == "ADD_64" else -1)]
        case "IMULri_64", int(factor):
            return [(first, factor)]
    return None
