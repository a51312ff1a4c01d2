"""Constant folding of one operator."""

from __future__ import annotations

from jazzlab.language import ir, operators
from jazzlab.language.types import INT, WordType, width
from jazzlab.words.concrete import Concrete, signed


def fold(node: ir.Expr) -> ir.Expr:
    """The value of one node whose operands are constants. Any other node, or one that faults, is kept."""
    operands = ir.operands(node)
    if isinstance(node, ir.Select) and isinstance(node.condition, ir.Const):
        return node.then if node.condition.value else node.otherwise
    constants = [operand for operand in operands if isinstance(operand, ir.Const)]
    if not operands or len(constants) < len(operands):
        return node
    value = _value(node, constants)
    return node if value is None else ir.Const(value, node.type, node.span)


def _value(node: ir.Expr, operands: list[ir.Const]) -> int | None:
    first = operands[0]
    match node:
        case ir.Pack():
            return operators.pack(node, [operand.value for operand in operands])
        case ir.Cast(type=WordType() as word) if first.type == INT:
            return first.value % (1 << word.bits) if operators.fits(first.value, word) else None
        case ir.Cast(type=WordType()):
            return operators.cast(node, Concrete(first.value, width(first.type))).value
        case ir.Cast():
            return (
                signed(first.value, width(first.type)) if node.signed and first.type != INT else first.value
            )
        case ir.Unary() if first.type == INT:
            return -first.value
        case ir.Binary() if first.type == INT:
            return operators.integer(node, first.value, operands[1].value)
        case ir.Unary() | ir.Binary():
            words = [Concrete(operand.value, width(operand.type)) for operand in operands]
            fault = operators.fault(node, *words)
            if fault is not None and fault.value:
                return None
            result = (
                operators.unary(node, *words)
                if isinstance(node, ir.Unary)
                else operators.binary(node, *words)
            )
            return result.value
    return None
