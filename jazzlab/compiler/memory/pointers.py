"""Lowers arrays to addresses in the frame or the data, and each `ptr` to a word that holds an address."""

from __future__ import annotations

from jazzlab.compiler.machine import FRAME, Address, Instr, Operand, Routine, Value, instructions, replace
from jazzlab.compiler.memory.slots import Slots
from jazzlab.compiler.moves import descriptor, move


def lower_pointers(routine: Routine, slots: Slots) -> None:
    replacements: dict[Instr, list[Instr]] = {}
    for instr in instructions(routine.body):
        op = instr.op
        if op == "clear":
            replacements[instr] = []
        elif op == "alias":
            replacements[instr] = _point(instr, slots)
        elif op == "swap":
            replacements[instr] = [instr.derive(descriptor("XCHG_64"), instr.outs, instr.ins)]
        elif op == "protect":
            replacements[instr] = [instr.derive(descriptor("OR_64"), [*[None] * 5, *instr.outs], instr.ins)]
        elif op == "declassify" or (op == "return" and routine.exported):
            instr.set_operands((), [v for v in instr.ins if not (isinstance(v, Value) and v.array)])
        elif any(value.array for value in instr.reads):
            outs, ins = ([_based(item, instr, slots) for item in side] for side in (instr.outs, instr.ins))
            instr.set_operands(outs, ins)
    replace(routine.body, replacements)


def _based(operand: Operand, instr: Instr, slots: Slots) -> Operand:
    """Rewrites an array access as an address relative to the frame, a global or a pointer register."""
    if not isinstance(operand, Address) or operand.array is None:
        return operand
    array = operand.array
    if not array.pointer:
        slot, offset = slots[array]
        base, start = (slot.owner, offset) if slot.kind == "global" else (FRAME, array.place)
        assert isinstance(start, int)
        return Address(base, operand.terms, start + operand.offset, *operand[3:])
    if array.home == "stack":
        raise instr.error(
            f"{array} is a `stack ptr`: the address is itself in memory, so one instruction cannot follow it",
            f"Load it into a `reg ptr` first, as in `p = {array.name};`, and index that.",
        )
    return Address(None, ((array, 1), *operand.terms), *operand[2:])


def _point(instr: Instr, slots: Slots) -> list[Instr]:
    """The code for an assignment of arrays: a move or LEA if the target is a pointer, else none."""
    target, source = instr.outs[0], instr.ins[0]
    if not (isinstance(target, Value) and target.pointer):
        return []
    assert isinstance(source, Address) and source.array is not None
    copies_pointer = source.array.pointer and not source.terms and not source.offset
    if target.home == "stack" and not (copies_pointer and source.array.home != "stack"):
        raise instr.error(
            f"{target} is a `stack ptr`, which can be assigned only a whole `reg ptr`",
            f"Go through one, as in `p = {source.span.text}; {target.name} = p;`.",
        )
    if copies_pointer:
        code = move(target, source.array, 64, instr.span, instr.scope)
    else:
        code = [instr.derive(descriptor("LEA_64"), [target], [_based(source._replace(size=0), instr, slots)])]
    code[-1].keep = instr.keep
    return code
