"""The registers and the stack as a call leaves them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from jazzlab.native import memory
from jazzlab.native.faults import explain
from jazzlab.native.invocation import Invocation
from jazzlab.native.script import Registers, Script
from jazzlab.native.worker import STACK_SIZE, Fault, shared_worker

PAINT = 0xA5
"""What the stack holds before the call."""
_RETURN_ADDRESS = 8


@dataclass(frozen=True)
class Snapshot:
    registers: Registers
    stack: bytes
    """Up to, and without, the return address."""


def snapshots(invocations: Sequence[Invocation], depth: int) -> list[Snapshot]:
    """Runs each call from the same registers, stack and buffer addresses, and records what it leaves."""
    depth, states = min(depth, STACK_SIZE - _RETURN_ADDRESS), []
    with shared_worker() as worker:
        bottom = worker.stack.stop - _RETURN_ADDRESS - depth
        for call in invocations:
            function, text = worker.address(call.library, call.symbol), worker.text_start(call.library)
            script = Script()
            slots = memory.map_slots(worker, script, call.regions)
            placement = memory.as_asked(slots)
            memory.place(script, slots, placement)
            script.fill(bottom, depth, PAINT)
            registers = script.call(function, call.registers(worker, placement))
            stack = script.read(bottom, depth)
            try:
                reply = worker.run(script)
            except Fault as fault:
                raise explain(fault, call, text, placement, worker.stack) from None
            states.append(Snapshot(Registers.unpack(reply[registers]), reply[stack]))
    return states
