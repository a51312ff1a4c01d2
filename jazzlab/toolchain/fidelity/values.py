"""Follows the values that the model gets wrong, and reports those that the code goes on to use."""

from __future__ import annotations

from typing import Any

from jazzlab.language import ir
from jazzlab.language.dataflow import Forward
from jazzlab.language.flows import subtree
from jazzlab.toolchain.fidelity.difference import Difference
from jazzlab.toolchain.fidelity.library import faulty_results

_Wrong = set[tuple[ir.Var, Difference]]
"""The variables that may hold a wrong value, each with its cause."""


def differences(function: ir.Function) -> list[Difference]:
    analysis = _WrongValues()
    wrong = analysis.run(function.body, set())
    for result in function.results:
        analysis.read(result, wrong)
    return sorted(analysis.used, key=lambda difference: (difference.span.start, difference.message))


def assigns(block: ir.Block, var: ir.Var) -> bool:
    return any(
        (isinstance(statement, ir.For) and statement.counter is var)
        or any(isinstance(target, ir.Ref) and target.var is var for target in ir.destinations(statement))
        for statement in ir.walk(block)
    )


class _WrongValues(Forward[_Wrong]):
    def __init__(self) -> None:
        super().__init__()
        self.used: set[Difference] = set()

    def read(self, node: ir.Expr, wrong: _Wrong) -> None:
        for part in subtree(node) if wrong else ():
            if isinstance(part, ir.Ref):
                self.used |= {_at_use(cause, part) for var, cause in wrong if var is part.var}

    def step(self, node: Any, state: _Wrong) -> None:
        written = ir.destinations(node)
        parts = ir.parts(node)
        for operand in parts[: len(parts) - len(written)]:
            assert not isinstance(operand, ir.Ignore)
            self.read(operand, state)
        faults = list(faulty_results(node)) if isinstance(node, ir.Execute) else []
        for target in written:
            for address in ir.operands(target):
                self.read(address, state)
            causes = {cause for faulty, cause in faults if faulty is target}
            if isinstance(target, ir.Ref):
                state -= {entry for entry in state if entry[0] is target.var}
                state |= {(target.var, cause) for cause in causes}
            elif not isinstance(target, ir.Ignore):
                self.used |= causes

    def fork(self, state: _Wrong, test: Any, holds: bool) -> _Wrong:
        if not isinstance(test, ir.For):
            return set(state)
        if holds:
            return {entry for entry in state if entry[0] is not test.counter}
        if assigns(test.body, test.counter):  # Then jasmin2ec counts in a copy, and gets it right.
            return set(state)
        return state | {(test.counter, Difference("", test.span))}

    def join(self, first: _Wrong, second: _Wrong, at: Any) -> _Wrong:
        return first | second


def _at_use(cause: Difference, use: ir.Ref) -> Difference:
    """An instruction's fault is reported at the instruction. A counter has no message until it is read."""
    if cause.message:
        return cause
    message = (
        f"`{use.var.name}` is read after its `for` loop, where it keeps its last value, "
        "but in the model it has gone one step further"
    )
    return Difference(message, use.span, f"Assign `{use.var.name}` after the loop, or use the loop's bound.")
