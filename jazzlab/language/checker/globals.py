"""The contents of top-level globals."""

from __future__ import annotations

from jazzlab.errors import JasminError
from jazzlab.language import ir, syntax
from jazzlab.language.checker.expressions import Expressions, count
from jazzlab.language.simplify import simplify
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
    """Evaluates the initialiser of a global, which may read earlier globals."""
    node = simplify(node, {}, read_globals=True)
    if not isinstance(node, ir.Const):
        hint = (
            "A global is computed from numbers, `param`s and earlier globals, within bounds and "
            "without a fault."
        )
        raise JasminError("this has no value before the program runs", node.span, hint=hint)
    return node
