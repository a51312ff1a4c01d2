"""Which values are still needed at each point, and analyses that run forwards through a block."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Generic, TypeVar

from jazzlab.compiler.machine import Block, Branch, Instr, Loop, Value
from jazzlab.errors import TooLarge

Visitor = Callable[[Instr, set[Value]], None]
State = TypeVar("State")

_MOST_ROUNDS = 100_000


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


class Forward(ABC, Generic[State]):
    """Runs `step` over a block, round each loop until nothing changes. Its last visit is the true one."""

    rounds = 0

    @abstractmethod
    def step(self, instr: Instr, state: State) -> None: ...

    @abstractmethod
    def fork(self, state: State, test: Instr, holds: bool) -> State:
        """A copy of the state, for one side of a test."""

    @abstractmethod
    def join(self, first: State, second: State, at: Branch | Loop) -> State:
        """A new state. At a loop, `second` comes from the end of the body."""

    def run(self, block: Block, state: State) -> State:
        for item in block:
            if isinstance(item, Instr):
                self.step(item, state)
            elif isinstance(item, Branch):
                self.step(item.test, state)
                then = self.run(item.then, self.fork(state, item.test, True))
                state = self.join(then, self.run(item.otherwise, self.fork(state, item.test, False)), item)
            else:
                state = self._loop(item, state)
        return state

    def _loop(self, loop: Loop, state: State) -> State:
        head = self.join(state, state, loop)
        while True:
            self.rounds += 1
            if self.rounds > _MOST_ROUNDS:
                message = "the loops around this one are nested too deeply to be analysed"
                raise TooLarge(message, loop.test.span, hint="Move the inner loops into a plain `fn`.")
            state = self.run([*loop.before, loop.test], self.join(head, head, loop))
            wider = self.join(head, self.run(loop.body, self.fork(state, loop.test, True)), loop)
            if wider == head:
                return self.fork(state, loop.test, False)
            head = wider
