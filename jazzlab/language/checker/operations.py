"""Chooses what an operator means from its suffix and the types of its operands."""

from __future__ import annotations

import re
from typing import NamedTuple

from jazzlab.errors import JasminError
from jazzlab.language import ir, syntax
from jazzlab.language.checker.conversions import common_type, convert, word_type
from jazzlab.language.checker.scope import Scope
from jazzlab.language.constants import fold
from jazzlab.language.operators import COMPARISONS, SHIFTS
from jazzlab.language.types import BOOL, INT, U8, U128, U256, Type, WordType
from jazzlab.source import Span

_BITWISE = frozenset({"&", "|", "^", "!"})
_ROTATIONS = frozenset({"<<r", ">>r"})
_ON_LANES = frozenset({"+", "-", "*", "<<", ">>"})
NEGATIVE_DIVISOR = "with this negative divisor Jasmin rounds the quotient down, but its EasyCrypt model up"


class _Meaning(NamedTuple):
    type: Type
    signed: bool
    lane: int | None = None


def lane_shape(spelling: str) -> tuple[int, bool, int]:
    """`4u64` is 4 lanes, not signed, of 64 bits."""
    count, sign, bits = re.split("([su])", spelling)
    return int(count), sign == "s", int(bits)


def binary(scope: Scope, operator: syntax.Operator, left: ir.Expr, right: ir.Expr, span: Span) -> ir.Expr:
    symbol = operator.symbol
    if symbol in ("&&", "||") or (symbol in ("==", "!=") and left.type == BOOL and not operator.suffix):
        meaning: _Meaning | None = _Meaning(BOOL, False)
    else:
        meaning = _meaning(operator, left.type if symbol in SHIFTS else common_type(left.type, right.type))
    if meaning is None:
        raise _no_such(operator, f"{left.type} and {right.type}")
    type_, signed, lane = meaning
    right_type = type_
    if symbol in SHIFTS and isinstance(type_, WordType):
        right_type = U128 if lane else U8 if type_.kind == "u" else WordType(8, "ui")
    left, right = convert(scope, left, type_), convert(scope, right, right_type)
    match symbol, left, right:
        case "/" | "%", ir.Const(), ir.Const(value=divisor) if divisor < 0 and not signed:
            scope.warn(NEGATIVE_DIVISOR, span)
    return fold(ir.Binary(symbol, left, right, BOOL if symbol in COMPARISONS else type_, span, signed, lane))


def unary(scope: Scope, operator: syntax.Operator, operand: ir.Expr, span: Span) -> ir.Expr:
    if operator.symbol == "!" and operand.type == BOOL and not operator.suffix:
        return fold(ir.Unary("!", operand, BOOL, span))
    meaning = _meaning(operator, operand.type)
    if meaning is None or meaning.lane:
        raise _no_such(operator, str(operand.type))
    operand = convert(scope, operand, meaning.type)
    return fold(ir.Unary("!" if operator.symbol == "!" else "-", operand, meaning.type, span))


def _meaning(operator: syntax.Operator, operands: Type | None) -> _Meaning | None:
    symbol, suffix, signs = operator.symbol, operator.suffix, {operator.sign} - {None}
    if operands != INT and not isinstance(operands, WordType):
        return None
    if suffix and re.fullmatch(r"\d+[su]\d+", suffix):
        count, signed, lane = lane_shape(suffix)
        if count * lane not in (128, 256) or not 8 <= lane <= 64 or symbol not in _ON_LANES | _BITWISE:
            return None
        return _Meaning(WordType(count * lane), signed, None if symbol in _BITWISE else lane)
    # Bitwise operators on integers work on the widest word.
    type_ = word_type(suffix) if suffix else U256 if operands == INT and symbol in _BITWISE else operands
    if suffix:
        signs.add("s" if "s" in suffix else "u")
    if isinstance(type_, WordType) and type_.kind != "u":
        signs.add(type_.kind[0])
    if len(signs) > 1 or (
        symbol in _BITWISE | _ROTATIONS and not (isinstance(type_, WordType) and type_.kind == "u")
    ):
        return None
    return _Meaning(type_, signs == {"s"})


def _no_such(operator: syntax.Operator, operands: str) -> JasminError:
    if "bool" in operands:
        hint = "Flags combine with `&&`, `||`, `!` and `==`. A carry is added as `cf, x += y + cf;`."
    elif "[" in operands:
        hint = "Operators work on words: loop over the elements."
    elif "ui" in operands or "si" in operands:
        hint = "Word-sized integers have arithmetic only, at one size and sign. Cast them, as in `(64u) x`."
    else:
        hint = "Vector suffixes go on + - * << >> and fill 128 or 256 bits, as in `+4u64`. Only words rotate."
    return JasminError(
        f"there is no operator `{operator.span.text}` for {operands}", operator.span, hint=hint
    )
