"""The contents of top-level globals."""

from __future__ import annotations

from dataclasses import replace

from jazzlab.errors import JasminError
from jazzlab.language import ir, syntax
from jazzlab.language.checker.expressions import Expressions, count
from jazzlab.language.constants import fold
from jazzlab.language.types import ArrayType, Storage, WordType


def check_global(checker: Expressions, node: syntax.Global, name: str) -> ir.Var:
    type_, _ = checker.type(node.type)
    if isinstance(type_, WordType) and type_.kind == "u":
        element, length = type_, 1
    elif isinstance(type_, ArrayType):
        element, length = type_.element, type_.length
    else:
        hint = (
            f"Globals are words or arrays of words. For a named constant, write `param {type_} {name} "
            "= ...;`."
        )
        raise JasminError(f"a global cannot have type {type_}", node.type.span, hint=hint)
    parts = node.value
    if isinstance(parts, syntax.Literal) and isinstance(parts.value, bytes) and element.bits == 8:
        parts = tuple(syntax.Literal(byte, parts.span) for byte in parts.value)
    if isinstance(parts, tuple) != isinstance(type_, ArrayType):
        hint = "An array is given as `{1, 2, 3}`, and a word as one expression."
        raise JasminError(f"this value does not suit the type {type_}", node.name.span, hint=hint)
    parts = parts if isinstance(parts, tuple) else (parts,)
    if len(parts) != length:
        message = f"`{name}` has {count(length, 'element')}, and is given {len(parts)}"
        raise JasminError(message, node.name.span, hint="Give exactly one value for each.")
    data = b"".join(
        _value(checker.typed(part, element)).value.to_bytes(element.size, "little") for part in parts
    )
    return ir.Var(name, type_, Storage.GLOBAL, node.name.span, writable=False, data=data)


def _value(node: ir.Expr) -> ir.Const:
    """Unlike a `param`, a global may be computed from earlier globals."""
    match node:
        case ir.Ref(var=ir.Var(data=bytes(data), type=WordType())):
            node = ir.Const(int.from_bytes(data, "little"), node.type, node.span)
        case ir.Element(var=ir.Var(data=bytes(data))):
            start = _value(node.index).value * node.scale
            if 0 <= start <= len(data) - node.type.size:
                node = ir.Const(
                    int.from_bytes(data[start : start + node.type.size], "little"), node.type, node.span
                )
        case ir.Binary():
            node = fold(replace(node, left=_value(node.left), right=_value(node.right)))
        case ir.Unary() | ir.Cast():
            node = fold(replace(node, operand=_value(node.operand)))
        case ir.Pack():
            node = fold(replace(node, parts=tuple(map(_value, node.parts))))
        case ir.Select():
            node = _value(node.then if _value(node.condition).value else node.otherwise)
    if not isinstance(node, ir.Const):
        hint = (
            "A global is computed from numbers, `param`s and earlier globals, within bounds and "
            "without a fault."
        )
        raise JasminError("this has no value before the program runs", node.span, hint=hint)
    return node
