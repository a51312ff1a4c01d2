"""Python's arithmetic on numbers that may be unknown, with the errors that it would raise."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable
from typing import Any

from jazzlab.checks.budget import GaveUp
from jazzlab.checks.contracts import Number
from jazzlab.checks.slips import ARITHMETIC
from jazzlab.checks.symbolic.integers import Integer, exact_width
from jazzlab.checks.verify.python.logic import Logic
from jazzlab.checks.verify.python.recurrences import opaque
from jazzlab.checks.verify.python.values import settled
from jazzlab.words import Op

_LONGEST_SHIFT = 4096
_LARGEST_CONSTANT_BITS = 1 << 24
_LARGEST_EXPANDED_POWER = 4

ORDERS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


def arithmetic(logic: Logic, op: type, a: Number, b: Number) -> Any:
    if op not in ARITHMETIC:
        raise TypeError("contracts are about integers; for a division, write `//`")
    if op in (ast.FloorDiv, ast.Mod):
        logic.require(b != 0, "a division by zero")
    if op in (ast.Pow, ast.LShift, ast.RShift):
        logic.require(b >= 0, "a negative exponent or shift")
    if isinstance(b, Integer) and op in (ast.FloorDiv, ast.Mod, ast.Pow, ast.LShift, ast.RShift):
        return settled(_by_unknown(logic, op, b.like(a), b))
    if op in (ast.Pow, ast.LShift) and isinstance(a, int) and isinstance(b, int):
        bits = b * (a.bit_length() - 1) if op is ast.Pow else b
        if bits > _LARGEST_CONSTANT_BITS:
            raise GaveUp(f"a number has more than {_LARGEST_CONSTANT_BITS} bits")
    return settled(ARITHMETIC[op](a, b))


def _by_unknown(logic: Logic, op: type, a: Integer, b: Integer) -> Any:
    if op in (ast.FloorDiv, ast.Mod) and a.low >= 0 and b.low >= 0:
        width, _ = exact_width(a, b)
        return Integer.of(a.bits(width).apply(Op.UDIV if op is ast.FloorDiv else Op.UREM, b.bits(width)))
    if op is ast.RShift:
        (width, signed), count = exact_width(a), b.bits(exact_width(b)[0])
        word = a.bits(max(width, 8))
        value = Integer.of(word.ashr(count) if signed else word.lshr(count), signed)
        # Opaque, so that two counts need only be equal, and not be spelt alike.
        return opaque(logic.theory, ">>", [a, b], value)
    if op is ast.Pow and a.known is not None and a.low > 1 and a.low.bit_count() == 1:
        return _by_unknown(logic, ast.LShift, a.like(1), b * (a.low.bit_length() - 1))
    if op is ast.LShift and b.high <= _LONGEST_SHIFT:
        one = a.graph.constant(1, max(b.high + 1, 8))
        return a * Integer.of(one.shl(b.bits(exact_width(b)[0])))
    raise GaveUp(
        "a power or a shift needs a small count, and a division by an unknown needs unsigned numbers",
        hint="Bound the count, as in `1 << min(n, 64)`.",
    )


def power(logic: Logic, base: Number, exponent: Number, modulus: Number | None = None) -> Any:
    """`pow`. A large modular power is an application that only `proving.exponents` understands."""
    if modulus is None or (isinstance(exponent, int) and 0 <= exponent <= _LARGEST_EXPANDED_POWER):
        value = arithmetic(logic, ast.Pow, base, exponent)
        return value if modulus is None else arithmetic(logic, ast.Mod, value, modulus)
    if not (isinstance(exponent, int) and isinstance(modulus, int) and modulus > 1):
        raise GaveUp("`pow` needs a known exponent and modulus")
    if isinstance(base, int):
        return pow(base, exponent, modulus)
    if exponent < 0:
        raise GaveUp("`pow` of an unknown number needs an exponent that is not negative")
    symbol = logic.theory.symbol(("pow", exponent, modulus))
    return logic.theory.apply(symbol, [base], [(0, modulus - 1)]).values[0]
