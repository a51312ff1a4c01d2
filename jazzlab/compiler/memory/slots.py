"""Decides which arrays share memory: those that are assigned to one another, or to one another's slices."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from jazzlab.compiler.machine import Address, Instr, Operand, Routine, Value, instructions
from jazzlab.compiler.moves import whole

_COPY = "Assigning an array never copies it. To copy, use `#copy`, as in `b = #copy(a);`."


@dataclass(eq=False)
class Slot:
    """A stretch of memory that arrays live in."""

    owner: Value
    kind: Literal["stack", "parameter", "global"]
    size: int
    writable: bool
    needs: int = 1
    """The alignment that some `#aligned` access relies on."""
    needed_by: Instr | None = None
    prefers: int = 1
    """The size of the widest access."""


Slots = dict[Value, tuple[Slot, int]]
"""For each array, its slot and its offset there. For a pointer this is a guess, which `regions` replaces."""


class _Position(NamedTuple):
    array: Value
    offset: int
    exact: bool
    """False if a run-time index is part of the offset."""


def assignments(instr: Instr) -> Iterator[tuple[Operand, Operand]]:
    """The (target, source) pairs of arrays that an instruction assigns."""
    op = instr.op
    if isinstance(op, Routine):
        yield from ((instr.outs[result], instr.ins[parameter]) for result, parameter in op.returned.items())
    elif op == "swap":
        yield from zip(instr.outs, reversed(instr.ins), strict=True)
    elif op in ("alias", "protect", "randombytes"):
        yield instr.outs[0], instr.ins[0]


def as_address(operand: Operand, instr: Instr) -> Address:
    if isinstance(operand, Value):
        return whole(operand, instr.span)
    assert isinstance(operand, Address)
    return operand


def find_slots(routine: Routine) -> Slots:
    nesting = _Nesting({value for value in routine.entry.writes if value.array})
    arrays: dict[Value, Instr] = {}
    for instr in instructions(routine.body):
        for operand in (*instr.ins, *instr.outs):
            array = operand.array if isinstance(operand, Address) else operand
            if isinstance(array, Value) and array.array:
                arrays.setdefault(array, instr)
        for target, source in assignments(instr):
            nesting.merge(as_address(target, instr), as_address(source, instr), instr)
    slots: Slots = {}
    for array, instr in arrays.items():
        root, offset, exact = nesting.position(array)
        if root not in slots:
            slots[root] = nesting.slot_for(root), 0
        slots[array] = slots[root][0], offset
        if array.home == "stack" and not array.pointer:
            _check_stack_array(array, slots[root][0], exact, instr)
    return _overlaid(slots)


class _Nesting:
    """Each array lies at some offset in a larger one: a union-find with offsets."""

    def __init__(self, parameters: set[Value]) -> None:
        self.parameters = parameters
        self.parent: dict[Value, _Position] = {}

    def position(self, array: Value) -> _Position:
        chain = []
        while array in self.parent:
            chain.append(array)
            array = self.parent[array].array
        found = _Position(array, 0, True)
        for inner in reversed(chain):
            _, offset, exact = self.parent[inner]
            found = self.parent[inner] = _Position(array, found.offset + offset, found.exact and exact)
        return found

    def locate(self, address: Address, instr: Instr) -> _Position:
        array = address.array
        assert array is not None
        if not address.terms and not 0 <= address.offset <= array.size - address.size:
            raise instr.error(
                f"this slice is bytes {address.offset} to {address.offset + address.size - 1} of {array}, "
                f"which has only {array.size}: it is out of bounds",
                "A slice is written `a[start:length]`, not `a[start:end]`.",
            )
        root, offset, exact = self.position(array)
        if address.terms:
            return _Position(root, offset, False)
        return _Position(root, offset + address.offset, exact)

    def is_given(self, array: Value) -> bool:
        return array.home == "global" or array in self.parameters

    def describe(self, array: Value) -> str:
        return f"the {'global' if array.home == 'global' else 'parameter'} {array}"

    def merge(self, target: Address, source: Address, instr: Instr) -> None:
        inner, outer = self.locate(target, instr), self.locate(source, instr)
        if inner.array is outer.array:
            if inner.exact and outer.exact and inner.offset != outer.offset:
                message = f"this assigns one part of {outer.array} to a different part of it"
                raise instr.error(message, _COPY)
            return
        if self.is_given(inner.array) and self.is_given(outer.array):
            names = f"{self.describe(inner.array)} and {self.describe(outer.array)}"
            raise instr.error(f"this assignment needs {names} to be the same memory, and they are not", _COPY)
        inner, outer = sorted((inner, outer), key=self.rank)
        if inner.array.size > outer.array.size:
            message = f"this puts {inner.array} inside {self.describe(outer.array)}, which is smaller"
            raise instr.error(message, _COPY)
        offset = outer.offset - inner.offset
        exact = inner.exact == outer.exact  # two run-time indices may be equal, which `regions` checks
        if exact and not 0 <= offset <= outer.array.size - inner.array.size:
            message = (
                f"for these slices to be the same memory, {inner.array} would stick out of {outer.array}"
            )
            raise instr.error(message, _COPY)
        self.parent[inner.array] = _Position(outer.array, offset, exact)

    def rank(self, position: _Position) -> tuple[bool, int, bool]:
        """The array of higher rank contains the other."""
        return self.is_given(position.array), position.array.size, not position.array.pointer

    def slot_for(self, root: Value) -> Slot:
        if root in self.parameters:
            return Slot(root, "parameter", root.size, root.var is not None and root.var.writable)
        return Slot(root, "global" if root.home == "global" else "stack", root.size, root.home != "global")


def _check_stack_array(array: Value, slot: Slot, exact: bool, instr: Instr) -> None:
    if slot.kind == "parameter":
        raise instr.error(
            f"{array} is on this function's stack, so it cannot share memory with the parameter {slot.owner}",
            f"Declare {array} as `reg ptr`. {_COPY}",
        )
    if not exact:
        raise instr.error(
            f"{array} is a `stack` array, with a fixed place, "
            f"but would start at a run-time index of {slot.owner}",
            f"Declare {array} as `reg ptr`, which can point anywhere.",
        )


def _overlaid(slots: Slots) -> Slots:
    """Makes one slot of all those whose arrays have the same `overlay` annotation."""
    named: dict[str, Slot] = {}
    moved: dict[Slot, Slot] = {}
    for array, (slot, _) in slots.items():
        if array.var and "overlay" in array.var.annotations and slot.kind == "stack" and slot not in moved:
            shared = moved[slot] = named.setdefault(str(array.var.annotations["overlay"]), slot)
            shared.size = max(shared.size, slot.size)
    return {array: (moved.get(slot, slot), offset) for array, (slot, offset) in slots.items()}
