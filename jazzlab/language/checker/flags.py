"""Comparisons read from the flags: `?{ "<u" = b }` and `_uLT(of, cf, sf, zf)`."""

from __future__ import annotations

from jazzlab.errors import JasminError
from jazzlab.language import ir
from jazzlab.language.types import BOOL
from jazzlab.source import Span
from jazzlab.targets import Target

LABELS = {
    "_EQ": "==",
    "_NEQ": "!=",
    **{
        f"_{sign}{name}": f"{symbol}{sign}"
        for sign in "su"
        for name, symbol in {"LT": "<", "LE": "<=", "GT": ">", "GE": ">="}.items()
    },
}
"""The label in a pattern, by the name of the function with the same meaning."""


def implicit(flag: str) -> str:
    """The name of the variable that holds a flag for a pattern. No declaration can hide it."""
    return f"the flag {flag}"


def combined(target: Target) -> tuple[str, ...]:
    """The flags that a comparison is read from."""
    return target.flags.names if target.flags else ()


def combine(label: str, flags: list[ir.Expr], span: Span, target: Target) -> ir.Expr:
    """The formula that the processor tests for a condition code."""
    if target.flags is None:
        raise JasminError(f"{target.name} has no flags", span, hint="Compare two words, as in `x < y`.")
    named = dict(zip(target.flags.names, flags, strict=True))
    overflow, sign, zero = named[target.flags.overflow], named[target.flags.sign], named["ZF"]
    borrow = named["CF"] if target.flags.carry_is_borrow else ir.Unary("!", named["CF"], BOOL, span)
    if label in ("==", "!="):
        formula = zero
    else:
        formula = borrow if label[-1] == "u" else ir.Binary("!=", overflow, sign, BOOL, span)
        if label[:-1] in ("<=", ">"):
            formula = ir.Binary("||", formula, zero, BOOL, span)
    return ir.Unary("!", formula, BOOL, span) if label[0] in "!>" else formula
