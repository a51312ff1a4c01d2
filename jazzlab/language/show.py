"""Typed expressions back to Jasmin text, for messages."""

from __future__ import annotations

from jazzlab.language import ir
from jazzlab.language.types import BOOL, INT, U64, ArrayType, WordType


def show(node: ir.Expr | ir.Target) -> str:
    match node:
        case ir.Const():
            if node.type == BOOL:
                return "true" if node.value else "false"
            return str(node.value) if abs(node.value) < 4096 else hex(node.value)
        case ir.Bytes():
            return node.span.text
        case ir.Ref():
            return node.var.name
        case ir.Ignore():
            return "_"
        case ir.Element():
            return _access(node, node.type, "")
        case ir.Slice():
            return _access(node, node.type.element, f":{node.type.length}")
        case ir.Memory():
            return f"[{'' if node.type == U64 else f':{node.type} '}{show(node.address)}]"
        case ir.Cast():
            return _cast(node)
        case ir.Unary():
            return f"{node.op}{_operand(node.operand)}"
        case ir.Binary():
            suffix = "s" if node.signed and node.op in ("<", "<=", ">", ">=", ">>", "/", "%") else ""
            if node.lane and isinstance(node.type, WordType):
                suffix = f"{node.type.bits // node.lane}{suffix or 'u'}{node.lane}"
            return f"{_operand(node.left)} {node.op}{suffix} {_operand(node.right)}"
        case ir.Select():
            return f"{_operand(node.condition)} ? {_operand(node.then)} : {_operand(node.otherwise)}"
        case ir.Pack():
            return (
                f"({len(node.parts)}u{node.type.bits // len(node.parts)})[{', '.join(map(show, node.parts))}]"
            )


def _operand(node: ir.Expr) -> str:
    text = show(node)
    while isinstance(node, ir.Cast) and _implicit(node):
        node = node.operand
    return f"({text})" if isinstance(node, ir.Binary | ir.Select) else text


def _implicit(node: ir.Cast) -> bool:
    source, target = node.operand.type, node.type
    return not (isinstance(source, WordType) and isinstance(target, WordType) and target.bits > source.bits)


def _cast(node: ir.Cast) -> str:
    if node.type == INT and node.signed:
        return f"(sint){_operand(node.operand)}"
    if _implicit(node):
        return show(node.operand)
    assert isinstance(node.type, WordType)
    return f"({node.type.bits}{'s' if node.signed else 'u'}){_operand(node.operand)}"


def _access(node: ir.Element | ir.Slice, view: WordType, length: str) -> str:
    declared = node.var.type
    prefix = "" if isinstance(declared, ArrayType) and declared.element == view else f":{view} "
    return f"{node.var.name}{'' if node.scale == view.size else '.'}[{prefix}{show(node.index)}{length}]"
