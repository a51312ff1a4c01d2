"""Forward dataflow analysis over structured code: the one place that iterates round a loop to a fixpoint."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from copy import copy
from typing import Any, Generic, TypeVar

from jazzlab.errors import TooLarge
from jazzlab.language import ir
from jazzlab.source import Span

State = TypeVar("State")

_MOST_ROUNDS = 100_000


class Forward(ABC, Generic[State]):
    """An analysis defines `step` and `join`, and may refine `fork`. States are compared with `==`.

    `run` walks a block of the typed program. An analysis of other structured code overrides it, and reuses
    `branch` and `loop`. A statement in a loop is visited several times, last with the final state.
    """

    resumes = True
    """Whether a nested loop may start from its last fixpoint, which avoids exponential time."""

    def __init__(self) -> None:
        self._rounds = 0
        self._fixpoints: dict[int, State] = {}

    @abstractmethod
    def step(self, node: Any, state: State) -> None:
        """Updates the state for one statement. For `if`, `while` and `for`, only the header counts."""

    def fork(self, state: State, test: Any, holds: bool) -> State:
        """A copy of the state, for one outcome of a test."""
        return copy(state)

    @abstractmethod
    def join(self, first: State, second: State, at: Any) -> State:
        """A new state for where two paths meet. At a loop, `second` comes from the end of the body."""

    def run(self, block: Sequence[Any], state: State) -> State:
        for node in block:
            if isinstance(node, ir.While):
                state = self.loop(node, node, node.span, state)
            elif isinstance(node, ir.If):
                state = self.branch(node, node, state)
            else:
                self.step(node, state)
                if isinstance(node, ir.For):
                    state = self.loop(node, node, node.span, state)
        return state

    def branch(self, node: Any, test: Any, state: State) -> State:
        self.step(test, state)
        then = self.run(node.then, self.fork(state, test, True))
        return self.join(then, self.run(node.otherwise, self.fork(state, test, False)), node)

    def loop(self, node: Any, test: Any, span: Span, state: State) -> State:
        head = self.join(state, self._fixpoints.get(id(node), state), node)
        while True:
            self._rounds += 1
            if self._rounds > _MOST_ROUNDS:
                message = "the loops around this one are nested too deeply to be analysed"
                raise TooLarge(message, span, hint="Move the inner loops into a plain `fn`.")
            state = self.join(head, head, node)
            if not isinstance(node, ir.For):
                state = self.run(node.before, state)
                self.step(test, state)
            wider = self.join(head, self.run(node.body, self.fork(state, test, True)), node)
            if wider == head:
                break
            head = wider
        if self.resumes:
            self._fixpoints[id(node)] = head
        return self.fork(state, test, False)
