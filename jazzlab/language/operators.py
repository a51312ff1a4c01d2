"""What the operators mean, written once for every domain of words."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from jazzlab.errors import TooLarge
from jazzlab.language import ir, limits
from jazzlab.language.types import WordType, width
from jazzlab.words import Op, Word
from jazzlab.words.concrete import quotient

W = TypeVar("W", bound=Word)

COMPARISONS = frozenset({"==", "!=", "<", "<=", ">", ">="})
SHIFTS = frozenset({"<<", ">>", "<<r", ">>r"})

_PLAIN = {
    "+": Op.ADD,
    "-": Op.SUB,
    "*": Op.MUL,
    "&": Op.AND,
    "&&": Op.AND,
    "|": Op.OR,
    "||": Op.OR,
    "^": Op.XOR,
}


def binary(node: ir.Binary, a: W, b: W) -> W:
    if node.lane is None:
        return _scalar(node.op, node.signed, a, b)
    lanes = a.lanes(node.lane)
    others = [b] * len(lanes) if node.op in SHIFTS else b.lanes(node.lane)
    return a.join([_scalar(node.op, node.signed, x, y) for x, y in zip(lanes, others, strict=True)])


def _scalar(op: str, signed: bool, a: W, b: W) -> W:
    less = Op.SLT if signed else Op.ULT
    match op:
        case "/":
            return a.apply(Op.SDIV if signed else Op.UDIV, b)
        case "%":
            return a.apply(Op.SREM if signed else Op.UREM, b)
        case "<<":
            return a.shl(b)
        case ">>":
            return a.ashr(b) if signed else a.lshr(b)
        case "<<r":
            return a.rotl(b)
        case ">>r":
            return a.rotr(b)
        case "==":
            return a.eq(b)
        case "!=":
            return ~a.eq(b)
        case "<":
            return a.apply(less, b)
        case ">":
            return b.apply(less, a)
        case "<=":
            return ~b.apply(less, a)
        case ">=":
            return ~a.apply(less, b)
    return a.apply(_PLAIN[op], b)


def unary(node: ir.Unary, a: W) -> W:
    return ~a if node.op == "!" else -a


def cast(node: ir.Cast, a: W) -> W:
    """From one word type to another."""
    return a.resize(width(node.type), node.signed)


def pack(node: ir.Pack, parts: Sequence[int]) -> int:
    bits, value = node.type.bits // len(parts), 0
    for part in parts:
        value = value << bits | part % (1 << bits)
    return value


def fault(node: ir.Binary | ir.Unary, *operands: W) -> W | None:
    """A flag that is set when the operation has no meaning for these words, or None if it always has one."""
    if not isinstance(node.type, WordType):
        return None
    a, b = operands[0], operands[-1]
    if node.op in ("/", "%"):
        assert isinstance(node, ir.Binary)
        return b.eq(0) | (a.eq(1 << (a.bits - 1)) & b.eq(-1)) if node.signed else b.eq(0)
    if node.type.kind == "u" or node.op == ">>":
        return None
    # A word-sized integer overflows when the same operation on wider words gives another value.
    signed, wide = node.type.kind == "si", 2 * a.bits + 8
    if isinstance(node, ir.Unary):
        exact = -a.resize(wide, signed)
    elif node.op == "<<":
        count = b.zext(16)
        exact = a.resize(wide, signed).shl(count.ult(a.bits).choose(count, count.like(a.bits)))
    else:
        exact = binary(node, a.resize(wide, signed), b.resize(wide, signed))
    return ~exact.eq(exact.low(a.bits).resize(wide, signed))


def fits(value: int, type_: WordType) -> bool:
    """Whether an `int` may become this type. Plain words wrap round, and take anything."""
    lowest = -(1 << (type_.bits - 1)) if type_.kind == "si" else 0
    return type_.kind == "u" or lowest <= value < lowest + (1 << type_.bits)


IN_PYTHON: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "%": operator.mod,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def integer(node: ir.Binary, a: int, b: int) -> int:
    """An operator on `int`, where division is total: x / 0 is 0 and x % 0 is x."""
    if node.op in ("/", "%"):
        whole = 0 if b == 0 else quotient(a, b) if node.signed else a // b
        return whole if node.op == "/" else a - b * whole
    if node.op in SHIFTS:
        count = b if node.op == "<<" else -b
        result = a << min(count, limits.INTEGER_BITS + 1) if count >= 0 else a >> min(-count, a.bit_length())
    else:
        result = int(IN_PYTHON[node.op](a, b))
    if result.bit_length() > limits.INTEGER_BITS:
        message = f"this integer has more than {limits.INTEGER_BITS} bits"
        raise TooLarge(message, node.span, hint="The widest word has 256 bits: check the operands.")
    return result
