"""Removes instructions whose results are never used, and results that no caller uses."""

from __future__ import annotations

from collections.abc import Sequence

from jazzlab.compiler.budget import MOST_LIVE
from jazzlab.compiler.liveness import walk_back
from jazzlab.compiler.machine import Block, Branch, Instr, Loop, Operand, Routine, Value


def remove_dead_code(body: Block) -> None:
    _Sweeper().block(body, set(), True)


def remove_unused_results(routines: Sequence[Routine]) -> None:
    """Drops the results of local functions that no caller reads. `routines` has callees first."""
    calls: dict[Routine, list[Instr]] = {routine: [] for routine in routines}
    wanted: dict[Routine, set[int]] = {routine: set() for routine in routines}

    def note(instr: Instr, live: set[Value]) -> None:
        if isinstance(instr.op, Routine):
            calls[instr.op].append(instr)
            wanted[instr.op].update(place for place, result in enumerate(instr.outs) if result in live)

    for routine in reversed(routines):
        if not routine.exported:
            routine.exit.set_operands((), _only(wanted[routine], routine.exit.ins))
            for call in calls[routine]:
                call.set_operands(_only(wanted[routine], call.outs), call.ins)
        remove_dead_code(routine.body)
        if routine.callees:
            walk_back(routine.body, note)


def _only(places: set[int], results: Sequence[Operand]) -> list[Operand]:
    return [result if place in places else None for place, result in enumerate(results)]


class _Sweeper:
    """A backward analysis of strong liveness: only the reads of a needed instruction count.

    So a dead chain goes at once, even round a loop. Unlike `walk_back`, this has to iterate to a fixpoint.
    """

    def __init__(self) -> None:
        self.heads: dict[Loop, set[Value]] = {}
        self.next_count = MOST_LIVE

    def count(self, live: set[Value], instr: Instr) -> None:
        """Refuses a program with far too many live values, on which the later passes would be slow."""
        self.next_count += MOST_LIVE
        names = sorted(value.name for value in live if value.home != "stack")
        if len(names) > MOST_LIVE:
            raise instr.error(
                f"too many registers: {len(names)} or more values are live here, such as `{names[0]}`",
                "Jasmin never spills by itself. Declare large arrays as `stack`.",
            )

    def block(self, block: Block, live: set[Value], remove: bool) -> set[Value]:
        kept: Block = []
        for item in reversed(block):
            if isinstance(item, Instr):
                if not item.keep and live.isdisjoint(item.writes):
                    continue
                live.difference_update(item.writes)
                live.update(item.reads)
                if len(live) > self.next_count:
                    self.count(live, item)
            elif isinstance(item, Branch):
                live = self.block(item.then, set(live), remove) | self.block(item.otherwise, live, remove)
                live.update(item.test.reads)
            else:
                live = self.loop(item, live, remove)
            kept.append(item)
        if remove:
            block[:] = reversed(kept)
        return live

    def loop(self, loop: Loop, after: set[Value], remove: bool) -> set[Value]:
        def turn(removing: bool) -> set[Value]:
            at_test = self.block(loop.body, set(head), removing).union(after, loop.test.reads)
            return self.block(loop.before, at_test, removing)

        # Starting from the last answer keeps nested loops from costing exponential time.
        head = self.heads.setdefault(loop, set())
        head |= self.block(loop.before, after.union(loop.test.reads), False)
        while not (found := turn(False)) <= head:
            head |= found
        return turn(True) if remove else found
