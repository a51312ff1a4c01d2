"""From here on an array is just memory, and a `ptr` is a word that holds its address."""

from __future__ import annotations

from jazzlab.compiler.machine import Address, Instr, Operand, Routine, Value, instructions, replace
from jazzlab.compiler.moves import descriptor, move, temporary


def lower_pointers(routine: Routine) -> None:
    replacements: dict[Instr, list[Instr]] = {}
    for instr in instructions(routine.body):
        op = instr.op
        if op == "clear":
            replacements[instr] = []
        elif op == "alias":
            replacements[instr] = _point(instr)
        elif op == "swap":
            replacements[instr] = [instr.derive(descriptor("XCHG_64"), instr.outs, instr.ins)]
        elif op == "protect":
            replacements[instr] = [instr.derive(descriptor("OR_64"), [*[None] * 5, *instr.outs], instr.ins)]
        elif op in ("return", "declassify"):
            if routine.exported or op == "declassify":
                instr.set_operands((), [v for v in instr.ins if not (isinstance(v, Value) and v.array)])
        elif any(value.array for value in instr.reads):
            before: list[Instr] = []
            loaded: dict[Value, Value] = {}
            outs, ins = ([_based(o, instr, before, loaded) for o in side] for side in (instr.outs, instr.ins))
            instr.set_operands(outs, ins)
            instr.keep |= any(isinstance(out, Address) for out in outs)
            if before:
                replacements[instr] = [*before, instr]
    replace(routine.body, replacements)


def _based(operand: Operand, instr: Instr, before: list[Instr], loaded: dict[Value, Value]) -> Operand:
    """The same place, with the pointer as one more register in the sum."""
    if not isinstance(operand, Address) or operand.array is None or not operand.array.pointer:
        return operand
    pointer = operand.array
    if pointer.home == "stack":
        if pointer not in loaded:
            _require_plain_move(pointer, instr)
            loaded[pointer] = temporary(64)
            before += move(loaded[pointer], pointer, 64, instr.span, instr.scope)
        pointer = loaded[pointer]
    return operand._replace(array=None, terms=((pointer, 1), *operand.terms))


def _require_plain_move(pointer: Value, instr: Instr) -> None:
    if instr.op != "alias":
        raise instr.error(
            f"{pointer} is a `stack ptr`: the address is itself in memory, so one instruction cannot follow it.",
            f"Load it into a `reg ptr` first, as in `p = {pointer.name};`, and index that.",
        )


def _point(instr: Instr) -> list[Instr]:
    """An assignment of arrays. It is nothing at all unless the target is a pointer."""
    target, source = instr.outs[0], instr.ins[0]
    if not (isinstance(target, Value) and target.pointer):
        return []
    assert isinstance(source, Address) and source.array is not None
    if source.array.pointer and not source.terms and not source.offset:
        code = move(target, source.array, 64, instr.span, instr.scope)
    else:
        code = []
        address = _based(source._replace(size=0), instr, code, {})
        register = target if target.home == "register" else temporary(64)
        code.append(instr.derive(descriptor("LEA_64"), [register], [address]))
        if register is not target:
            code += move(target, register, 64, instr.span, instr.scope)
    code[-1].keep = instr.keep
    return code
