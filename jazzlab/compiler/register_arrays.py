"""Checks that each register array can be passed to and from an inlined function as a whole, without a copy.

Selection has already split these arrays into cells, and cell by cell more programs could be compiled. But
jasminc keeps the arrays whole until after inlining, so this replays the function on whole arrays alone.
"""

from __future__ import annotations

from jazzlab.compiler.dead_code import remove_dead_code
from jazzlab.compiler.machine import TEST, Block, Branch, Instr, Loop, Routine, Value, instructions, replace
from jazzlab.compiler.moves import whole
from jazzlab.compiler.renames import remove_renames
from jazzlab.compiler.split import split_live_ranges


def check_register_arrays(routine: Routine) -> None:
    marks = [instr for instr in instructions(routine.body) if instr.role == "whole"]
    passed = {array for mark in marks if mark.op == "rename" for array in mark.reads + mark.writes}
    if passed:
        outline = _outline(routine.body, passed)
        remove_dead_code(outline)
        split_live_ranges(outline)
        remove_renames(outline)
    if marks:
        replace(routine.body, dict.fromkeys(marks, ()))


def _outline(block: Block, passed: set[Value]) -> Block:
    """A block with nothing left in it but its reads and writes of these arrays."""
    outline: Block = []
    last = None
    for item in block:
        if isinstance(item, Branch):
            inner = _outline(item.then, passed), _outline(item.otherwise, passed)
            outline.append(Branch(item.test.derive(TEST, [], []), *inner))
        elif isinstance(item, Loop):
            before, body = _outline(item.before, passed), _outline(item.body, passed)
            outline.append(Loop(before, item.test.derive(TEST, [], []), body, False))
        elif item.role == "whole":
            outline.append(Instr(item.op, item.outs, item.ins, item.span, item.scope, role="whole"))
        elif item.role != "cell":
            reads = [cell.cell_of for cell in item.reads if cell.cell_of in passed]
            writes = [cell.cell_of for cell in item.writes if cell.cell_of in passed]
            if (reads or writes) and (reads, writes) != last:
                outline.append(_use(item, reads, writes))
                last = reads, writes
            continue
        last = None
    return outline


def _use(instr: Instr, reads: list[Value], writes: list[Value]) -> Instr:
    replaced = instr.op == "entry" or isinstance(instr.op, Routine)
    outs = [
        array if replaced and 8 * writes.count(array) == array.size else whole(array, instr.span)
        for array in dict.fromkeys(writes)
    ]
    return Instr(TEST, outs, reads, instr.span, instr.scope, keep=True)
