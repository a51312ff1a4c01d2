"""Live-range splitting: each assignment starts a new value, so a variable may move between registers.

Where paths meet, the values that a variable has on each are merged again.
"""

from __future__ import annotations

from collections.abc import Container

from jazzlab.compiler.liveness import walk_back
from jazzlab.compiler.machine import (
    Address,
    Block,
    Branch,
    Classes,
    Instr,
    Loop,
    Operand,
    Value,
    renamed,
)


def split_live_ranges(body: Block) -> None:
    walk_back(body)
    splitter = _Splitter()
    splitter.block(body)
    splitter.classes.apply(body)


def _in_order(values: set[Value]) -> list[Value]:
    return sorted(values, key=lambda value: value.serial)


class _Splitter:
    def __init__(self) -> None:
        self.classes = Classes()
        self.current: dict[Value, Value] = {}
        self.unset: list[tuple[Value, Value]] = []
        """Variables that have just been read before anything was assigned to them."""

    def read(self, variable: Value) -> Value:
        value = self.current.get(variable)
        if value is None:
            value = self.current[variable] = variable.twin()
            self.unset.append((variable, value))
        return value

    def start_arrays(self, block: Block, near: Instr, written: Container[Value] | None = None) -> None:
        """Inserts a `clear` before the first use of each stack array, to start its live range there."""
        for variable, value in self.unset:
            if value.array and not value.pointer:
                block.append(near.derive("clear", [value], []))
                if written is not None and self.current[variable] not in written:
                    del self.current[variable]
        self.unset.clear()

    def block(self, block: Block) -> None:
        items, block[:] = list(block), []
        for item in items:
            if isinstance(item, Branch):
                self.branch(item)
            elif isinstance(item, Loop):
                self.loop(item, block)
            elif item.op == "clear":
                self.current.pop(item.writes[0], None)
                continue
            else:
                self.instruction(item)
                if self.unset:
                    self.start_arrays(block, item, item.writes)
            block.append(item)

    def instruction(self, instr: Instr) -> None:
        ins = renamed(instr.ins, self.read)
        outs: list[Operand] = [o.renamed(self.read) if isinstance(o, Address) else o for o in instr.outs]
        for place, out in enumerate(instr.outs):
            if isinstance(out, Value):
                in_place = out.home == "stack" and out in instr.ins
                outs[place] = self.current[out] = self.current[out] if in_place else out.twin()
        instr.set_operands(outs, ins)

    def narrow(self, live: set[Value]) -> dict[Value, Value]:
        return {variable: self.current[variable] for variable in _in_order(live) if variable in self.current}

    def branch(self, branch: Branch) -> None:
        self.instruction(branch.test)
        start = self.narrow(branch.live_in)
        self.current = dict(start)
        self.block(branch.then)
        after_then, self.current = self.narrow(branch.live_out), start
        self.block(branch.otherwise)
        after_otherwise = self.narrow(branch.live_out)
        self.meet(after_then, branch.otherwise, branch.test)
        self.current = dict(after_then)
        self.meet(after_otherwise, branch.then, branch.test)

    def loop(self, loop: Loop, outer: Block) -> None:
        head = {variable: self.read(variable) for variable in _in_order(loop.live_in)}
        self.start_arrays(outer, loop.test)
        self.current = dict(head)
        self.block(loop.before)
        self.instruction(loop.test)
        at_exit = dict(self.current)
        self.block(loop.body)
        self.meet(head, loop.body, loop.test)
        self.current = at_exit

    def meet(self, other: dict[Value, Value], block: Block, near: Instr) -> None:
        """Joins another path to the one that has just run through `block`."""
        for variable, value in other.items():
            if self.current.get(variable) is not value:
                self.classes.merge(value, self.read(variable))
        self.start_arrays(block, near)
