"""Times calls in a worker of its own. The clock is read in native code: see c/clock.c."""

from __future__ import annotations

import os
from array import array
from collections.abc import Sequence
from contextlib import suppress
from itertools import zip_longest

import psutil

from jazzlab.native import memory
from jazzlab.native.faults import explain
from jazzlab.native.invocation import Invocation
from jazzlab.native.memory import Placement, Region
from jazzlab.native.script import VECTOR_SIZE, Script, Step
from jazzlab.native.worker import READ_WRITE, Fault, Worker

CORE_CYCLES = "core cycles"
_ADDITIONS = 10_000
"""In the function of that name in c/enter.S."""


class Stopwatch(Worker):
    """Times native calls, on one core.

    All use the same addresses for their buffers, so that the caches treat them alike.
    """

    def __init__(self) -> None:
        super().__init__()
        # The core that the scheduler chose, so that the users of one machine do not all take the same.
        with suppress(OSError):  # Some sandboxes refuse.
            os.sched_setaffinity(self.process.pid, {psutil.Process(self.process.pid).cpu_num()})
        self.unit = CORE_CYCLES if self.ask(Step.COUNT_CYCLES) else "time-stamp ticks"
        self._nothing, self._additions = self.ask(Step.NOTHING), self.ask(Step.ADDITIONS)
        self._starts: list[int] = []
        self._scheduled: list[tuple[int, Invocation, Placement]] = []

    def make_room(self, invocations: Sequence[Invocation]) -> None:
        """Maps memory that is large enough for any of these calls."""
        sizes = zip_longest(
            *([len(region.data) for region in call.regions] for call in invocations), fillvalue=0
        )
        script = Script()
        slots = memory.map_slots(self, script, [Region("", bytes(max(size))) for size in sizes])
        for slot in slots.values():
            script.protect(slot.start, len(slot), READ_WRITE)
        self._starts = [slot.start for slot in slots.values()]
        self.run(script)

    def time(self, script: Script, call: Invocation, repeats: int, samples: int = 1) -> list[slice]:
        """Writes the call's buffers afresh, then takes samples of `repeats` calls each."""
        function = self.address(call.library, call.symbol)
        self.text_start(call.library)  # Cannot be asked after a fault.
        placement = {r: start + r.misalignment for r, start in zip(call.regions, self._starts, strict=False)}
        for region in placement:
            memory.store(script, region, placement)
        # Timed code runs on the process's own stack, which leaves this one free to hold the vectors.
        vectors = self.stack.start if call.vectors else 0
        if vectors:
            script.write(vectors, call.vectors.ljust(8 * VECTOR_SIZE, b"\0"))
        self._scheduled.append((script.reply_size, call, placement))
        return [script.time(function, repeats, call.placed_words(placement), vectors) for _ in range(samples)]

    def time_nothing(self, script: Script, repeats: int, samples: int) -> list[slice]:
        """Times an empty function, to measure the overhead of the timing loop."""
        return [script.time(self._nothing, repeats, ()) for _ in range(samples)]

    def time_additions(self, script: Script) -> slice:
        """Times work that takes a known number of core cycles, for `cycles_per_unit`."""
        return script.time(self._additions, 1, ())

    def cycles_per_unit(self, additions: float, nothing: float) -> float:
        """The core's speed against the clock's, from the readings of `time_additions` and `time_nothing`."""
        return 1.0 if self.unit == CORE_CYCLES else _ADDITIONS / max(1.0, additions - nothing)

    def sample(self, call: Invocation, count: int, nanoseconds: int) -> list[int]:
        """Repeats the call on fresh inputs, and gives the address at each of `count` interruptions."""
        script = Script()
        addresses = script.sample(count, nanoseconds)
        self.time(script, call, 1)
        return [address for address in array("Q", self.read(script)[addresses]) if address]

    def read(self, script: Script) -> bytes:
        """Runs the script, and explains a fault by the call that was being timed."""
        scheduled, self._scheduled = self._scheduled, []
        try:
            return self.run(script)
        except Fault as fault:
            started = [entry for entry in scheduled if entry[0] <= fault.answered]
            _, call, placement = started[-1] if started else scheduled[0]
            error = explain(fault, call, self.text_start(call.library), placement, self.stack)
            error.hint = f"This happened while it was called again and again on its own output. {error.hint}"
            raise error from None
