"""Where buffers go in the worker: each in pages of its own, between unmapped guards."""

from __future__ import annotations

import mmap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar, cast

from jazzlab.errors import JazzLabError
from jazzlab.native.script import Script
from jazzlab.native.worker import READ_WRITE, Worker

CACHE_LINE = 64
BUFFER_SPACING = 1 << 36
"""As in the interpreter, so that a function which returns a pointer gives one result in every engine."""
_MOST_REGIONS = 256
"""So many stay well below the addresses that Linux hands out by itself."""

Data = TypeVar("Data", bytes, bytearray)


class _UnalignedBytes(bytes):
    misalignment: int


class _UnalignedBytearray(bytearray):
    misalignment: int


def unaligned(data: Data, by: int = 1) -> Data:
    """A copy of `data` that native code will find `by` bytes past a multiple of 64."""
    if not isinstance(data, bytes | bytearray):
        raise JazzLabError(f"unaligned() takes bytes or a bytearray, not {type(data).__name__}")
    if not isinstance(by, int) or not 0 <= by < CACHE_LINE:
        raise JazzLabError(f"a buffer can be unaligned by 0 to {CACHE_LINE - 1} bytes, not by {by!r}")
    copy = _UnalignedBytearray(data) if isinstance(data, bytearray) else _UnalignedBytes(data)
    copy.misalignment = by
    return cast("Data", copy)


@dataclass(frozen=True, eq=False)
class Region:
    """Memory that a call is given. `bytes` are read-only."""

    name: str
    data: bytes | bytearray
    pointers: Mapping[int, Region] = field(default_factory=dict)
    """Offsets at which the address of another region is written."""
    generated: bool = False
    """Only a generated wrapper touches it, so it needs no watching."""

    @property
    def writable(self) -> bool:
        return isinstance(self.data, bytearray)

    @property
    def misalignment(self) -> int:
        return getattr(self.data, "misalignment", 0)


Slots = Mapping[Region, range]
Placement = Mapping[Region, int]


def map_slots(worker: Worker, script: Script, regions: Sequence[Region]) -> Slots:
    """Maps whole pages for each region, with spare room for an unaligned start.

    Nothing is mapped in between.
    """
    if len(regions) > _MOST_REGIONS:
        raise JazzLabError(f"a native call takes at most {_MOST_REGIONS} buffers")
    slots = {}
    for number, region in enumerate(regions, 1):
        size = -(-(len(region.data) + CACHE_LINE) // mmap.PAGESIZE) * mmap.PAGESIZE
        slots[region] = range(number * BUFFER_SPACING, number * BUFFER_SPACING + size)
    if worker.slots != list(slots.values()):
        for slot in (*worker.slots, *slots.values()):
            script.reserve(slot.start, len(slot))
        worker.slots = list(slots.values())
    return slots


def at_start(slots: Slots) -> Placement:
    """Places each region aligned, with a guard page just before its first byte."""
    return {region: slot.start for region, slot in slots.items()}


def at_end(slots: Slots, alignment: int = 1) -> Placement:
    """Places each region with a guard page just after its last byte, or as near as `alignment` allows."""

    def address(region: Region, slot: range) -> int:
        step = alignment if len(region.data) >= alignment else 1
        return slot.start if region.generated else (slot.stop - len(region.data)) // step * step

    return {region: address(region, slot) for region, slot in slots.items()}


def as_asked(slots: Slots) -> Placement:
    return {region: slot.start + region.misalignment for region, slot in slots.items()}


def store(script: Script, region: Region, placement: Placement) -> None:
    script.write(placement[region], region.data)
    for offset, target in region.pointers.items():
        script.write(placement[region] + offset, placement[target].to_bytes(8, "little"))


def place(script: Script, slots: Slots, placement: Placement) -> None:
    for region, slot in slots.items():
        script.protect(slot.start, len(slot), READ_WRITE)
        store(script, region, placement)
        if not region.writable:
            script.protect(slot.start, len(slot), mmap.PROT_READ)
