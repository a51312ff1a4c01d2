"""Limits on code size, with estimates that refuse an oversized loop before it has been unrolled."""

from __future__ import annotations

from jazzlab.compiler.scope import Scope
from jazzlab.errors import TooLarge
from jazzlab.language import ir
from jazzlab.source import Span

MOST_STATEMENTS = 150_000
"""In one exported or local function, after inlining and unrolling. A turn of a `for` loop counts as one."""
MOST_IN_PROGRAM = 250_000
DEEPEST_NESTING = 120
"""Of blocks and inlined calls together."""

MOST_CELLS = 1024
"""In a register array that is used whole."""
MOST_LIVE = 256
"""Far more values than there are registers. Past this, allocation is not even tried."""

_SAMPLE = 10_000
"""After this many statements in one loop, its remaining turns are forecast from the earlier ones."""


class Budget:
    def __init__(self, functions: list[ir.Function]) -> None:
        self.spent = 0
        self.limit = MOST_STATEMENTS
        self._least: dict[int, int] = {}
        for function in functions:  # callees first, so that no chain of calls is followed recursively
            self.least(function.body)

    def start_function(self) -> None:
        self.limit = min(self.spent + MOST_STATEMENTS, MOST_IN_PROGRAM)

    def spend(self, statements: int, span: Span, scope: Scope) -> None:
        self.spent += statements
        self.expect(0, span, scope)

    def expect(self, statements: int, span: Span, scope: Scope) -> None:
        if self.spent + statements <= self.limit:
            return
        whole = self.limit == MOST_IN_PROGRAM
        raise scope.error(
            f"unrolling and inlining this would take the {'program' if whole else 'function'} "
            f"past {MOST_IN_PROGRAM if whole else MOST_STATEMENTS:,} statements",
            span,
            "A `for` loop is copied once for each turn, and an `inline fn` once for each call. "
            "Use a `while` loop with a `reg` counter, or a plain `fn`.",
            kind=TooLarge,
        )

    def forecast(self, spent: int, turns_done: int, turns_left: int, span: Span, scope: Scope) -> None:
        """Extrapolates from the iterations so far, and refuses a loop that will far exceed the limit."""
        if spent > _SAMPLE and turns_done > 1:
            self.expect(spent * turns_left // turns_done // 8, span, scope)

    def least(self, block: ir.Block) -> int:
        """The fewest statements that a block can expand to."""
        if id(block) not in self._least:
            self._least[id(block)] = sum(map(self._least_of, block))
        return self._least[id(block)]

    def _least_of(self, statement: ir.Statement) -> int:
        match statement:
            case ir.For(first=ir.Const(value=first), last=ir.Const(value=last)):
                return 1 + max(0, (last - first) * statement.step) * (1 + self.least(statement.body))
            case ir.If():
                return 1 + min(self.least(statement.then), self.least(statement.otherwise))
            case ir.While():
                return 1 + self.least(statement.before)
            case ir.Call() if statement.inlined:
                return 1 + self.least(statement.function.body)
        return 1
