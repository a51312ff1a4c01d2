"""Liveness analysis of machine code, and the base of its forward analyses."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from jazzlab.compiler.machine import Block, Branch, Instr, Loop, Value
from jazzlab.language import dataflow
from jazzlab.language.dataflow import State

Visitor = Callable[[Instr, set[Value]], None]


def walk_back(block: Block, visit: Visitor | None = None) -> set[Value]:
    """Calls `visit`, last instruction first, with the values live after each; notes them on branches too.

    The set is reused, so a visitor must copy what it keeps.
    """
    return _back(block, set(), visit, True)


def _back(block: Block, live: set[Value], visit: Visitor | None, exact: bool) -> set[Value]:
    for item in reversed(block):
        if isinstance(item, Instr):
            if visit:
                visit(item, live)
            live.difference_update(item.writes)
            live.update(item.reads)
        elif isinstance(item, Branch):
            item.live_out = set(live)
            live = _back(item.otherwise, set(live), visit, exact) | _back(item.then, live, visit, exact)
            live = _back([item.test], live, visit, exact)
            item.live_in = set(live)
        else:
            # A second turn of a loop exposes no read that the first did not, so one trial run is enough.
            wanted = live | _back(item.body, set(), None, False)
            head = _back([*item.before, item.test], wanted, None, False)
            item.live_in = set(head)
            if exact:
                live |= _back(item.body, set(head), visit, True)
                _back([*item.before, item.test], live, visit, True)
            live = head
    return live


class Forward(dataflow.Forward[State]):
    """A forward analysis of machine code, whose `step` is given each instruction."""

    resumes = False  # These analyses name values after the path that they came by.

    def run(self, block: Sequence[Instr | Branch | Loop], state: State) -> State:
        for item in block:
            if isinstance(item, Instr):
                self.step(item, state)
            elif isinstance(item, Branch):
                state = self.branch(item, item.test, state)
            else:
                state = self.loop(item, item.test, item.test.span, state)
        return state
