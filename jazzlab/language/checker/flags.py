"""Comparisons read from the flags: `?{ "<u" = b }` and `_uLT(of, cf, sf, zf)`."""

from __future__ import annotations

from jazzlab.language import ir
from jazzlab.language.types import BOOL
from jazzlab.source import Span

COMBINED = ("OF", "CF", "SF", "ZF")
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


def combine(label: str, flags: list[ir.Expr], span: Span) -> ir.Expr:
    """The formula that x86 tests for a condition code."""
    overflow, carry, sign, zero = flags
    if label in ("==", "!="):
        formula = zero
    else:
        formula = carry if label[-1] == "u" else ir.Binary("!=", overflow, sign, BOOL, span)
        if label[:-1] in ("<=", ">"):
            formula = ir.Binary("||", formula, zero, BOOL, span)
    return ir.Unary("!", formula, BOOL, span) if label[0] in "!>" else formula
