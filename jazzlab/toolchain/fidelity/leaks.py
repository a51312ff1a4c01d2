"""Branches and addresses that the leakage form of a model fails to record."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from jazzlab.language import ir
from jazzlab.language.miscompiled import reads
from jazzlab.toolchain.fidelity.difference import Difference


def differences(function: ir.Function) -> Iterator[Difference]:
    for statement in ir.walk(function.body):
        match statement:
            case ir.Execute() if statement.touches_cache:
                message = f"the model does not record the address that `{statement.instruction.name}` touches"
                yield Difference(message, statement.span, "Check this function with `%ct`.")
            case ir.While(before=before, body=(_, *_)):
                # jasmin2ec keeps both bodies' leaks in one variable, and the inner loop empties it.
                for inner in ir.walk(before):
                    if isinstance(inner, ir.While) and inner.before:
                        message = (
                            "in the model, this loop erases what the body of the loop round it has leaked"
                        )
                        yield Difference(message, inner.condition.span, "Move it into a function of its own.")
            case ir.Call():
                for earlier, later in combinations(statement.targets, 2):
                    if any(reads(address, earlier) for address in ir.operands(later)):
                        message = (
                            f"the model records the address of `{later.span.text}` "
                            f"with the old value of `{earlier.span.text}`"
                        )
                        yield Difference(message, statement.span, "Store on a line of its own.")
