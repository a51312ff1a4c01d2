"""Conditions: at most one comparison, then a test of the flags."""

from __future__ import annotations

from jazzlab.compiler import truth
from jazzlab.compiler.machine import Condition, Value
from jazzlab.compiler.select.builder import Builder, quote
from jazzlab.language import ir
from jazzlab.language.types import BOOL, WordType

_UNSIGNED = {"==": "e", "!=": "ne", "<": "b", "<=": "be", ">": "nbe", ">=": "nb"}
_SIGNED = {"==": "e", "!=": "ne", "<": "l", "<=": "le", ">": "nle", ">=": "nl"}

_TABLES = {
    "&&": (False, False, False, True),
    "||": (False, True, True, True),
    "==": (True, False, False, True),
    "!=": (False, True, True, False),
}
_CHOICE = (False, False, False, True, True, False, True, True)


def is_comparison(node: ir.Expr) -> bool:
    return isinstance(node, ir.Binary) and isinstance(node.left.type, WordType)


def condition(builder: Builder, node: ir.Expr) -> Value | Condition:
    """The test of the flags for a condition, after emitting its comparison if it has one."""
    if not (isinstance(node, ir.Binary) and isinstance(node.left.type, WordType)):
        return on_flags(builder, node)
    bits = node.left.type.bits
    if bits > 64:
        raise builder.error(
            f"x86 has no instruction that compares two `u{bits}` words",
            "Compare lanes with `#VPCMPEQ`, or set the flags with `#VPTEST`.",
            node.span,
        )
    operands = [builder.operand(node.left), builder.operand(node.right)]
    builder.emit(builder.instruction(f"CMP_{bits}"), list(builder.comparison.values()), operands)
    flags, table = truth.meaning((_SIGNED if node.signed else _UNSIGNED)[node.op])
    return Condition(tuple([builder.comparison[flag] for flag in flags]), table)


def on_flags(builder: Builder, node: ir.Expr) -> Value | Condition:
    """A formula on bool variables."""
    if isinstance(node, ir.Ref):
        return builder.value(node.var)
    if isinstance(node, ir.Const):
        return truth.TRUE if node.value else truth.FALSE
    inner = ir.operands(node)
    if isinstance(node, ir.Unary) and is_comparison(node.operand):
        raise builder.error(
            "a comparison is an instruction of its own, "
            f"so it cannot be negated in place as in {quote(node)}",
            "Use the opposite comparison, such as `>=` for `!(<)`, or compare first: `b = x < y;`, "
            "then test `!b`.",
            node.span,
        )
    if any(part.type != BOOL for part in inner):
        for part in inner:
            builder.operand(part)
        raise builder.error(
            f"the comparison {quote(node)} is an instruction of its own, so it cannot be part of this one",
            f"Compare on an earlier line, as in `b = {node.span.text};`. "
            "A second comparison would overwrite the first, so for `&&` and `||` nest two `if`s.",
            node.span,
        )
    parts = [truth.of(on_flags(builder, part)) for part in inner]
    if len({flag for part in parts for flag in part.flags}) > truth.MOST_FLAGS:
        raise builder.error(f"{quote(node)} combines more flags than x86 has", "Test one thing at a time.")
    if isinstance(node, ir.Unary):
        return truth.negation(parts[0])
    return truth.plain(truth.compose(_TABLES[node.op] if isinstance(node, ir.Binary) else _CHOICE, parts))
