"""Lays out a function's stack variables. Those of one size share a place if their lives do not overlap."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from heapq import heappop, heappush

from jazzlab.compiler.liveness import walk_back
from jazzlab.compiler.machine import Block, Branch, Instr, Routine, Value, instructions
from jazzlab.compiler.memory.slots import Slot, Slots
from jazzlab.errors import TooLarge

LARGEST_FRAME = 1 << 24
RETURN_ADDRESS = 8


@dataclass(eq=False)
class _Tenant:
    """A stack variable or slot, with its live range as an interval of instruction numbers."""

    size: int
    alignment: int
    first: int
    last: int
    members: list[tuple[Value, int]] = field(default_factory=list)


def lay_out(routine: Routine, slots: Slots) -> None:
    frame = routine.frame
    frame.size = 0 if routine.exported else RETURN_ADDRESS
    frame.alignment = max([frame.size or 1, *(callee.frame.alignment for callee in routine.callees)])
    if any(instr.op == "randombytes" for instr in instructions(routine.body)):
        frame.alignment = max(frame.alignment, 16)  # as C requires at a call
    places = _share(_tenants(routine, slots))
    for place in sorted(places, key=lambda place: -place.alignment):
        start = round_up(frame.size, place.alignment)
        for value, offset in place.members:
            value.place = start + offset
        frame.size, frame.alignment = start + place.size, max(frame.alignment, place.alignment)
    if frame.size > LARGEST_FRAME:
        largest = max(places, key=lambda place: place.size).members[0][0]
        raise TooLarge(
            f"`{routine.name}` needs {frame.size:,} bytes of stack, and the limit is {LARGEST_FRAME:,}",
            largest.var.span if largest.var else routine.function.span,
            hint="Let the caller provide the large arrays, as `reg ptr` parameters.",
        )


def round_up(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment


def _tenants(routine: Routine, slots: Slots) -> Iterable[_Tenant]:
    lives = _Lives()
    if slots or any(
        v.home == "stack" for instr in instructions(routine.body) for v in instr.reads + instr.writes
    ):
        walk_back(routine.body)
        lives.block(routine.body)
    tenants: dict[Slot | Value, _Tenant] = {}
    for value, first in lives.first.items():
        last = lives.last[value]
        if value.home == "stack" and (value.pointer or not value.array):
            size = 8 if value.pointer else value.size
            tenants[value] = _Tenant(size, size, first, last, [(value, 0)])
        if value.array and (slot := slots[value][0]).kind == "stack":
            tenant = tenants.setdefault(slot, _Tenant(slot.size, max(slot.needs, slot.prefers), first, last))
            tenant.first, tenant.last = min(tenant.first, first), max(tenant.last, last)
            if not value.pointer:
                tenant.members.append((value, slots[value][1]))
    return tenants.values()


class _Lives:
    """Computes the live interval of each array and stack variable."""

    def __init__(self) -> None:
        self.now = 0
        self.first: dict[Value, int] = {}
        self.last: dict[Value, int] = {}

    def touch(self, values: Iterable[Value]) -> None:
        self.now += 1
        for value in values:
            if value.array or value.home == "stack":
                self.first.setdefault(value, self.now)
                self.last[value] = self.now

    def block(self, block: Block) -> None:
        for item in block:
            if isinstance(item, Instr):
                self.touch(item.reads + item.writes)
            elif isinstance(item, Branch):
                self.block(item.then)
                self.block(item.otherwise)
            else:
                carried = sorted(item.live_in, key=lambda value: value.serial)
                self.touch(carried)
                self.block(item.before)
                self.block(item.body)
                self.touch(carried)


def _share(tenants: Iterable[_Tenant]) -> list[_Tenant]:
    places: list[_Tenant] = []
    free_from: dict[int, list[tuple[int, int]]] = {}
    for tenant in sorted(tenants, key=lambda tenant: tenant.first):
        queue = free_from.setdefault(tenant.size, [])
        if queue and queue[0][0] < tenant.first:
            _, number = heappop(queue)
            places[number].members += tenant.members
            places[number].alignment = max(places[number].alignment, tenant.alignment)
        else:
            number = len(places)
            places.append(tenant)
        heappush(queue, (tenant.last, number))
    return places
