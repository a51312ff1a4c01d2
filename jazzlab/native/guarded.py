"""Runs one call so that any access outside its buffers is caught.

A guard page can touch only one end of a buffer. So a function that has buffers runs twice, on the same
input: with every buffer against the guard at its end, then against the guard at its start.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from jazzlab.errors import JasminError
from jazzlab.native import memory
from jazzlab.native.faults import explain, outside, refused_address
from jazzlab.native.invocation import Invocation
from jazzlab.native.memory import Placement, Region, Slots
from jazzlab.native.script import CALLEE_SAVED, Registers, Script
from jazzlab.native.worker import READ_WRITE, Fault, Worker, shared_worker

_END_ALIGNMENTS = (1, 16, 32)
"""An aligned instruction refuses a buffer that ends at its guard; then the buffer moves back a little."""
_CANARY = 0xC7


@dataclass(frozen=True)
class Outcome:
    registers: Registers
    contents: Mapping[Region, bytes]
    """Of each writable region, at the return."""


class _Misaligned(Exception):
    """A fault that may come only from misaligning a buffer to put it against the guard at its end."""


def call(invocation: Invocation, timeout: float | None = None) -> Outcome:
    """Calls in the shared worker. The caller's own buffers are not changed."""
    for alignment in _END_ALIGNMENTS:
        with shared_worker() as worker:
            try:
                return call_in(worker, invocation, timeout, alignment)
            except _Misaligned:
                continue
    raise AssertionError("the last alignment reports its own fault")


def call_in(worker: Worker, invocation: Invocation, timeout: float | None, alignment: int) -> Outcome:
    function = worker.address(invocation.library, invocation.symbol)
    text = worker.text_start(invocation.library)
    script = Script()
    slots = memory.map_slots(worker, script, invocation.regions)
    placements = [memory.at_start(slots)]
    if not all(region.generated for region in slots):
        placements.insert(0, memory.at_end(slots, alignment))
    if any(region.misalignment for region in slots):
        placements.append(memory.as_asked(slots))

    gaps = _gaps(script, slots, placements[0]) if alignment > 1 else {}
    returns, canaries = [], {}
    for placement in placements:
        memory.place(script, slots, placement)
        entry = invocation.registers(worker, placement)
        returns.append(script.call(function, entry))
        if placement is placements[0]:
            canaries = {region: script.read(gap.start, len(gap)) for region, gap in gaps.items()}
    contents = {
        region: script.read(address, len(region.data))
        for region, address in placements[-1].items()
        if region.writable
    }

    try:
        reply = worker.run(script, timeout)
    except Fault as fault:
        attempt = min(sum(done.stop <= fault.answered for done in returns), len(placements) - 1)
        if attempt == 0 and slots and refused_address(fault) and alignment != _END_ALIGNMENTS[-1]:
            raise _Misaligned from None
        raise explain(fault, invocation, text, placements[attempt], worker.stack, timeout) from None

    for region, canary in canaries.items():
        for distance, byte in enumerate(reply[canary]):
            if byte != _CANARY:
                message, hint = outside(region, len(region.data) + distance, writing=True)
                raise JasminError(message, invocation.span, hint=hint, by=invocation.by)
    registers = Registers.unpack(reply[returns[-1]])
    if lost := [name for name in CALLEE_SAVED if registers.words[name] != entry.words[name]]:
        raise JasminError(
            f"the code returned without restoring {', '.join(lost)}",
            invocation.span,
            hint="A write past the end of a `stack` array can overwrite the saved registers.",
            by=invocation.by,
        )
    return Outcome(registers, {region: reply[where] for region, where in contents.items()})


def _gaps(script: Script, slots: Slots, placement: Placement) -> dict[Region, range]:
    """Marks the bytes between each buffer and its guard, where only a write can be noticed."""
    gaps = {}
    for region, slot in slots.items():
        if region.writable and not region.generated:
            gaps[region] = range(placement[region] + len(region.data), slot.stop)
            script.protect(slot.start, len(slot), READ_WRITE)
            script.fill(gaps[region].start, len(gaps[region]), _CANARY)
    return gaps
