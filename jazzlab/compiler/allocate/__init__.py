"""Register allocation, for the whole program at once. Nothing is ever spilled.

A local function has no calling convention: its parameters simply share registers with every caller's
arguments. `constraints` finds what must share a register and what must not, and `colouring` solves that. It
may import what `compiler` may.

    allocate_registers(routines)[routine]    # such as {"RAX", "RDI"}
"""

from __future__ import annotations

from collections.abc import Sequence

from jazzlab.compiler.allocate import explain
from jazzlab.compiler.allocate.colouring import Graph, Uncolourable, colour
from jazzlab.compiler.allocate.constraints import Constraints
from jazzlab.compiler.machine import Classes, Instr, Routine, Value
from jazzlab.targets.x86.registers import BANKS, CHANGED_BY_C


def allocate_registers(routines: Sequence[Routine]) -> dict[Routine, set[str]]:
    """Gives each value its register or flag. Returns the registers that each function changes."""
    found = Constraints(routines)
    if found.crowded:
        raise explain.too_many_live(*found.crowded)
    classes = Classes()
    for one, other, _ in found.ties:
        classes.merge(one, other)
    fixed = _fixed(found, classes)
    _place_flags(found, classes, fixed)
    for bank, registers in BANKS.items():
        values = [value for value in found.clashes if value.home == bank]
        if values:
            _allocate_bank(found, classes, fixed, values, registers)
    changed: dict[Routine, set[str]] = {}
    for routine in routines:
        changed[routine] = {value.place for value in found.written[routine] if isinstance(value.place, str)}
        if routine in found.calling_c:
            changed[routine] |= CHANGED_BY_C
    return changed


Fixed = dict[Value, tuple[str, Value, Instr]]
"""For each class, the register that it must have, and the value and instruction that say so."""


def _fixed(found: Constraints, classes: Classes) -> Fixed:
    fixed: Fixed = {}
    for demand in found.demands:
        earlier = fixed.setdefault(classes.find(demand[1]), demand)
        if earlier[0] != demand[0]:
            raise explain.two_registers(earlier, demand)
    return fixed


def _place_flags(found: Constraints, classes: Classes, fixed: Fixed) -> None:
    for flag, instr in found.flags.items():
        if classes.find(flag) not in fixed:
            raise explain.unset_flag(flag, instr)
        flag.place = fixed[classes.find(flag)][0]
    for instr, held in reversed(found.held_flags):
        for flag in held:
            if flag.place in found.flags_changed_by(instr):
                raise explain.overwritten_flag(found, flag, instr)
    for flag in found.flags:
        for other in found.clashes.get(flag, ()):
            if other is not flag and other.place == flag.place:
                raise explain.overwritten_flag(found, other, found.flags[flag])


def _allocate_bank(
    found: Constraints, classes: Classes, fixed: Fixed, values: list[Value], registers: tuple[str, ...]
) -> None:
    numbers: dict[Value, int] = {}
    node = {value: numbers.setdefault(classes.find(value), len(numbers)) for value in values}
    leaders = list(numbers)
    graph = Graph(len(leaders), len(registers))
    in_bank = node.keys()
    for value, number in node.items():
        rivals = in_bank & found.clashes[value]
        rivals.discard(value)
        neighbours = set(map(node.__getitem__, rivals))
        if number in neighbours:
            raise explain.tied_but_both_needed(found, value, [v for v in rivals if node[v] == number])
        graph.neighbours[number] |= neighbours
    graph.make_symmetric()
    for value in in_bank & found.across_c.keys():
        graph.forbidden[node[value]] |= sum(
            1 << n for n, name in enumerate(registers) if name in CHANGED_BY_C
        )
    for one, other, weight in found.moves:
        if one in node and other in node:
            graph.moves.append((node[one], node[other], weight))
    for number, leader in enumerate(leaders):
        if leader in fixed:
            graph.fixed[number] = chosen = registers.index(fixed[leader][0])
            if graph.forbidden[number] >> chosen & 1:
                survivor = next(value for value in found.across_c if node.get(value) == number)
                raise explain.lost_to_c(found, survivor, fixed[leader])
            for rival in graph.neighbours[number]:
                if graph.fixed.get(rival) == chosen:
                    raise explain.register_taken(fixed[leaders[rival]], fixed[leader])
    try:
        colours = colour(graph)
    except Uncolourable as failure:
        stuck = [value for value in values if node[value] == failure.node]
        raise explain.no_register(found, stuck) from None
    for value, number in node.items():
        value.place = registers[colours[number]]
