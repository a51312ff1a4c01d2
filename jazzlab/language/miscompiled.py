"""Well-typed programs that jasminc would turn into wrong code. Both compilers refuse them here."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations

from jazzlab.errors import JasminError
from jazzlab.language import ir


def check_compilable(exports: Sequence[ir.Function]) -> None:
    for error in filter(None, map(miscompiled, exports)):
        raise error


def miscompiled(function: ir.Function) -> JasminError | None:
    """The error for a statement, here or in a callee, whose instruction does not do what the source means.

    Jasmin assigns destinations from left to right, so `i, t[i] = #XCHG(i, t[i])` stores at the new `i`. A
    processor computes the address once, from the old one.
    """
    for statement in ir.statements(function):
        match statement:
            case ir.Execute() | ir.Builtin(name="swap"):
                for earlier, later in combinations(statement.targets, 2):
                    if any(reads(address, earlier) for address in ir.operands(later)):
                        return _error(statement, earlier, later)
    return None


def reads(node: ir.Expr, target: ir.Target) -> bool:
    match node, target:
        case ir.Element(index=ir.Const(value=i)), ir.Element(index=ir.Const(value=j)) if i != j:
            return False  # Only a register array can be part of an address, and its cells do not overlap.
        case ir.Ref(var=one) | ir.Element(var=one), ir.Ref(var=other) | ir.Element(var=other) if one is other:
            return True
    return any(reads(part, target) for part in ir.operands(node))


def _error(statement: ir.Statement, index: ir.Target, store: ir.Target) -> JasminError:
    first, second = index.span.text, store.span.text
    return JasminError(
        f"Jasmin stores to `{second}` with the new value of `{first}`, but the processor uses the old one",
        statement.span,
        hint=f"To use the old value, put `{second}` before `{first}` on both sides. "
        "To use the new one, store on a line of its own.",
    )
