"""Collects the constraints of register allocation: interference, tied operands and fixed registers."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from jazzlab.compiler.liveness import walk_back
from jazzlab.compiler.machine import Address, Block, Branch, Instr, Operand, Routine, Value
from jazzlab.targets.descriptor import FLAGS, Instruction, Port
from jazzlab.targets.x86.registers import ARGUMENTS, BANK_NAMES, BANKS, RESULTS

_ALL_FLAGS = frozenset(FLAGS)
_LOOP_WEIGHT = 8
"""How many moves outside a loop are worth one inside it."""


class _Rules(NamedTuple):
    """A descriptor, as the allocator reads it. Numbers are positions among results and arguments."""

    ties: list[tuple[int, int]]
    fixed_outs: list[tuple[int, str]]
    fixed_ins: list[tuple[int, str]]
    flags: frozenset[str]


@cache
def _rules(op: Instruction) -> _Rules:
    required = {
        n: operand.register for form in op.forms for n, operand in enumerate(form) if operand.register
    }

    def fixed(ports: tuple[Port, ...]) -> list[tuple[int, str]]:
        names = [port.implicit if port.operand is None else required.get(port.operand) for port in ports]
        return [(place, name) for place, name in enumerate(names) if name]

    ties = [
        (result, argument)
        for result, out in enumerate(op.outputs)
        for argument, given in enumerate(op.inputs)
        if out.operand is not None and out.operand == given.operand
    ]
    flags = _ALL_FLAGS & {*op.unlisted_flags, *(port.implicit for port in op.outputs)}
    return _Rules(ties, fixed(op.outputs), fixed(op.inputs), flags)


def _check_exchange(instr: Instr) -> None:
    """x86 could do this, but jasminc finds no register for it."""
    for address, register in (instr.ins, instr.ins[::-1]):
        if isinstance(address, Address) and register in address.values():
            raise instr.error(
                f"this exchange overwrites {register}, which is part of its own address",
                f"Exchange a copy of {register}, and assign that back on a line of its own.",
            )


class Constraints:
    def __init__(self, routines: Sequence[Routine]) -> None:
        self.routines = routines
        self.ties: list[tuple[Value, Value, Instr]] = []
        """Pairs that must share a register."""
        self.demands: list[tuple[str, Value, Instr]] = []
        self.moves: list[tuple[Value, Value, int]] = []
        """Pairs that would save a move by sharing one, and how much that is worth."""
        self.clashes: dict[Value, set[Value]] = defaultdict(set)
        """For each value, those that are live where it is written."""
        self.written: dict[Routine, set[Value]] = {}
        """By each function and all that it calls."""
        self.calling_c: set[Routine] = set()
        self.across_c: dict[Value, Instr] = {}
        """Values that must survive a call to C."""
        self.flags: dict[Value, Instr] = {}
        self.held_flags: list[tuple[Instr, set[Value]]] = []
        """Instructions that some flag has to survive."""
        self.crowded: tuple[Routine, Instr, str] | None = None
        """The first instruction after which more values are live than a bank has registers."""
        self._flags_changed: dict[Routine, frozenset[str]] = {}
        for routine in routines:
            self._add(routine)
            if self.crowded:
                break

    def flags_changed_by(self, instr: Instr) -> frozenset[str]:
        if isinstance(instr.op, Instruction):
            return _rules(instr.op).flags
        if isinstance(instr.op, Routine):
            return self._flags_changed[instr.op]
        return _ALL_FLAGS if instr.op == "randombytes" else frozenset()

    def _add(self, routine: Routine) -> None:
        self._routine = routine
        self._written = self.written[routine] = set()
        self._changed: set[str] = set()
        self._flags: set[Value] = set()
        self._in_bank: dict[str, set[Value]] = {bank: set() for bank in BANKS}
        self._scan(routine.body, 1)
        self._flags_changed[routine] = frozenset(self._changed)
        walk_back(routine.body, self._visit)
        for callee in routine.callees:
            self._written |= self.written[callee]
            if callee in self.calling_c:
                self.calling_c.add(routine)
        if routine.exported:
            for instr, operands, convention in (
                (routine.entry, routine.entry.outs, ARGUMENTS),
                (routine.exit, routine.exit.ins, RESULTS),
            ):
                for bank, registers in convention.items():
                    values = [value for value in operands if isinstance(value, Value) and value.home == bank]
                    self.demands += [
                        (name, value, instr) for name, value in zip(registers, values, strict=False)
                    ]

    # Forwards: what each instruction asks for.

    def _scan(self, block: Block, weight: int) -> None:
        for item in block:
            if isinstance(item, Instr):
                self._instruction(item, weight)
            elif isinstance(item, Branch):
                self._scan([item.test, *item.then, *item.otherwise], weight)
            else:
                self._scan([*item.before, item.test, *item.body], weight * _LOOP_WEIGHT)

    def _instruction(self, instr: Instr, weight: int) -> None:
        op, outs, ins = instr.op, instr.outs, instr.ins
        for value in instr.reads + instr.writes:
            if value not in self.clashes:
                self._meet(value, instr)
        if op != "entry":
            self._written.update(instr.writes)
        if isinstance(op, Instruction):
            ties, fixed_outs, fixed_ins, flags = _rules(op)
            self._changed |= flags
            if len(ties) > 1:
                _check_exchange(instr)
            for result, argument in ties:
                self._tie(outs[result], ins[argument], instr)
            for place, name in fixed_outs:
                if outs[place] is not None:
                    self._demand(name, outs[place], instr)
            for place, name in fixed_ins:
                self._demand(name, ins[place], instr)
            if instr.role == "move" and isinstance(outs[0], Value) and isinstance(ins[0], Value):
                self.moves.append((outs[0], ins[0], weight))
            elif instr.role == "inplace" and ins:
                self._tie(outs[-1], ins[0], instr)
        elif isinstance(op, Routine):
            self._changed |= self._flags_changed[op]
            for one, other in zip((*ins, *outs), (*op.entry.outs, *op.exit.ins), strict=True):
                self._tie(one, other, instr)
        elif op == "randombytes":
            self._changed |= _ALL_FLAGS
            self.calling_c.add(self._routine)
            for name, operand in zip(("RDI", "RSI", "RAX"), (*ins, *outs), strict=True):
                self._demand(name, operand, instr)

    def _meet(self, value: Value, instr: Instr) -> None:
        self.clashes[value] = set()
        if value.home == "flag":
            self.flags[value] = instr
            self._flags.add(value)
        elif value.home in BANKS:
            self._in_bank[value.home].add(value)
        elif value.home == "inline":
            raise instr.error(
                f"{value} is `inline`, but its value here is not known at compile time",
                f"A value that changes at run time needs a register: declare `reg u64 {value.name};`.",
            )

    def _tie(self, one: Operand, other: Operand, instr: Instr) -> None:
        if not (isinstance(one, Value) and isinstance(other, Value)) or "stack" in (one.home, other.home):
            return  # encoding explains what is wrong with such operands, if anything is
        if one.home != other.home:
            raise instr.error(
                f"{one} and {other} must be in the same register here, but one needs "
                f"a {BANK_NAMES[one.home]} register and the other a {BANK_NAMES[other.home]} register",
                "Compute in one kind of register, and move the result on a line of its own.",
            )
        self.ties.append((one, other, instr))

    def _demand(self, name: str, operand: Operand, instr: Instr) -> None:
        if isinstance(operand, Value) and name in BANKS.get(
            operand.home, FLAGS if operand.home == "flag" else ()
        ):
            self.demands.append((name, operand, instr))

    # Backwards: what is live at the same time.

    def _visit(self, instr: Instr, live: set[Value]) -> None:
        writes = instr.writes

        if len(live) + len(writes) > len(BANKS["mmx"]) and writes and writes[-1].home in BANKS:
            bank = writes[-1].home
            if len(self._in_bank[bank] & live.union(writes)) > len(BANKS[bank]):
                self.crowded = self._routine, instr, bank
        if self.crowded:
            return  # it will be refused, and there is no need to build large sets for that
        for value in writes:
            self.clashes[value].update(live, writes)
        if not self._flags.isdisjoint(live) and (held := (self._flags & live).difference(writes)):
            self.held_flags.append((instr, held))
        op = instr.op
        if isinstance(op, Routine) or op == "randombytes":
            for value in live.difference(writes):
                if isinstance(op, Routine) and value.home != "stack":
                    self.clashes[value] |= self.written[op]
                if op == "randombytes" or op in self.calling_c:
                    self.across_c[value] = instr
