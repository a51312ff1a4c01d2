"""Finds Python that does not mean what it seems to: `2^63` is 61, and `x == 0 or 1` is always true."""

from __future__ import annotations

import ast
import inspect
import operator
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from types import FunctionType
from typing import Any, NamedTuple

_LARGEST_EXPONENT = 4096
_LARGEST_POWER_OF_A_WORD = 16
ARITHMETIC: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
}
_SCHOOL_ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.FloorDiv, ast.Mod)
_OPERATORS: dict[type, Callable[..., Any]] = {
    **ARITHMETIC,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
}
_ORDERS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)


class Slip(NamedTuple):
    message: str
    hint: str


def slip_in_text(text: str, constants: Mapping[str, Any]) -> Slip | None:
    """The first such slip. A `^` that has a hexadecimal number on either side is always an XOR."""
    return _first_slip(ast.parse(text), text, constants) if _may_slip(text) else None


def slip_in_function(function: FunctionType) -> Slip | None:
    """The same for a function. Python keeps no source for one that was made by `exec`."""
    code = function.__code__
    with suppress(OSError, SyntaxError):
        # The whole file, since a lambda's own lines need not be a statement.
        text = "".join(inspect.findsource(code)[0])
        cells = (cell.cell_contents for cell in function.__closure__ or ())
        constants = function.__globals__ | dict(zip(code.co_freevars, cells, strict=True))
        for node in ast.walk(ast.parse(text)) if _may_slip(text) else ():
            if isinstance(node, ast.FunctionDef | ast.Lambda):
                first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
                if first == code.co_firstlineno and (slip := _first_slip(node, text, constants)):
                    return slip
    return None


def bare_difference(condition: ast.expr) -> Slip | None:
    """A difference or its remainder where a condition belongs. It is true when the two sides are unequal."""
    match condition:
        case ast.BoolOp(values=parts):
            return next(filter(None, map(bare_difference, parts)), None)
        case ast.Call(
            func=ast.Name(id="all" | "any"), args=[ast.GeneratorExp(elt=part) | ast.ListComp(elt=part)]
        ):
            return bare_difference(part)
        case ast.BinOp(op=ast.Sub()) | ast.BinOp(op=ast.Mod(), left=ast.BinOp(op=ast.Sub())):
            return Slip(
                f"`{ast.unparse(condition)}` is a number, and counts as true when it is not zero",
                "Add `== 0` or `!= 0`.",
            )
    return None


def _may_slip(text: str) -> bool:
    return bool(re.search(r"[\^~]|\bor\b", text))


def _first_slip(tree: ast.AST, text: str, constants: Mapping[str, Any]) -> Slip | None:
    local = {n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    local |= {n.arg for n in ast.walk(tree) if isinstance(n, ast.arg)}
    constants = {**constants, **dict.fromkeys(local)}
    indices = {inner for n in ast.walk(tree) if isinstance(n, ast.Subscript) for inner in ast.walk(n.slice)}
    orders = (n for n in ast.walk(tree) if isinstance(n, ast.Compare) and isinstance(n.ops[-1], _ORDERS))
    bounds = {side for n in orders for side in (n.left, *n.comparators)}
    for node in ast.walk(tree):
        if slip := _always_true(node, constants):
            return slip
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitXor):
            base, exponent = _beside(node, "left", text, constants), _beside(node, "right", text, constants)
            if _is_power(base, exponent, node in indices, node in bounds):
                return Slip(
                    f"`^` is XOR in Python, but `{base.text}^{exponent.text}` looks like a power",
                    f"For a power, write `{base.text}**{exponent.text}`. For an XOR, write the constant in "
                    "hexadecimal, as in `x ^ 0x2`.",
                )
    return None


def _always_true(node: ast.AST, constants: Mapping[str, Any]) -> Slip | None:
    match node:
        case ast.UnaryOp(op=ast.Invert()) if _is_condition(node.operand):
            return Slip(
                f"`{ast.unparse(node)}` is -1 or -2 in Python, and so always true",
                "To negate a condition, write `not`. For the number, write `~int(...)`.",
            )
        case ast.BoolOp(op=ast.Or()) if _is_condition(node):
            for value in node.values:
                names = (part.id for part in ast.walk(value) if isinstance(part, ast.Name))
                if all(constants.get(name) is not None for name in names) and _constant(value, constants):
                    return Slip(
                        f"`{ast.unparse(node)}` is always true, since `{ast.unparse(value)}` is not zero",
                        "Write each comparison in full, as in `x == 0 or x == 1`.",
                    )
    return None


def _is_condition(node: ast.expr) -> bool:
    match node:
        case ast.Compare() | ast.UnaryOp(op=ast.Not()) | ast.Call(func=ast.Name(id="all" | "any")):
            return True
        case ast.BoolOp(op=ast.And()):
            return _is_condition(node.values[-1])
        case ast.BoolOp():
            return any(map(_is_condition, node.values))
        case ast.BinOp(op=ast.BitAnd() | ast.BitOr()):
            return _is_condition(node.left) and _is_condition(node.right)
    return False


class _Side(NamedTuple):
    """The operand that a reader sees next to the `^`: in `x + 2^n - 1`, they are `2` and `n`."""

    text: str
    value: int | None
    """If it is a number, or the name of one."""
    operator: ast.operator | None
    """The operator that Python applies to it first."""
    touches: bool
    """No space separates it from the `^`."""
    computed: int | None
    """If it is any other constant, such as `(1 << 8)` or `sizes[0]`."""


def _beside(caret: ast.BinOp, side: str, text: str, constants: Mapping[str, Any]) -> _Side:
    before, after = _between(caret, text).split("^", 1)
    gap, inward = (before, "right") if side == "left" else (after, "left")
    node, operator, bracketed = getattr(caret, side), None, bool(gap.strip())
    while isinstance(node, ast.BinOp) and not bracketed:
        inner = getattr(node, inward)
        edge = "end_col_offset" if side == "left" else "col_offset"
        node, operator, bracketed = inner, node.op, getattr(inner, edge) != getattr(node, edge)
    while side == "left" and isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub | ast.UAdd):
        node = node.operand  # A reader takes `-2^63` for the negative of a power.
    value, plain = _constant(node, constants), isinstance(node, ast.Constant | ast.Name | ast.Attribute)
    spelling = ast.get_source_segment(text, node) or ""
    return _Side(
        f"({spelling})" if isinstance(node, ast.BinOp) else spelling,
        value if plain else None,
        operator,
        " " not in gap,
        None if plain else value,
    )


def _constant(node: ast.expr, constants: Mapping[str, Any]) -> int | None:
    """Its value, if that needs no call and no variable. `constants` has None for each variable."""
    with suppress(Exception):
        value = _data(node, constants)
        return value if type(value) is int else None
    return None


def _data(node: ast.expr, constants: Mapping[str, Any]) -> Any:
    """Runs no code but that of `int`, `list` and `dict`, since the text may come from anyone."""
    match node:
        case ast.Name():
            return constants[node.id]
        case ast.Attribute():
            return inspect.getattr_static(_data(node.value, constants), node.attr)
        case ast.Subscript() if type(table := _data(node.value, constants)) in (list, tuple, bytes, dict):
            return table[_data(node.slice, constants)]
        case ast.UnaryOp(op=ast.USub() | ast.UAdd() | ast.Invert()):
            return _OPERATORS[type(node.op)](_constant(node.operand, constants))
        case ast.BinOp():
            return _OPERATORS[type(node.op)](
                *(_constant(side, constants) for side in (node.left, node.right))
            )
    return ast.literal_eval(node)


def _between(node: ast.BinOp, text: str) -> str:
    gap = ast.Pass(lineno=node.left.end_lineno or 0, col_offset=node.left.end_col_offset or 0)
    gap.end_lineno, gap.end_col_offset = node.right.lineno, node.right.col_offset
    return ast.get_source_segment(text, gap) or "^"


def _is_power(base: _Side, exponent: _Side, in_index: bool, is_bound: bool) -> bool:
    if any(side.text[:2].lower() in ("0x", "0b", "0o") for side in (base, exponent)):
        return False
    tight = base.touches and exponent.touches
    if is_bound and (base.text.isdigit() or (tight and exponent.text.isdigit())):
        return 1 not in (base.value, exponent.value)
    if tight and base.computed is not None and exponent.value is not None:
        return base.computed > 1 and exponent.value <= _LARGEST_EXPONENT
    if base.value is not None and isinstance(base.operator, ast.LShift | ast.RShift):
        return tight and exponent.value is not None
    if base.value is not None and base.value > 1:
        if exponent.value is not None:
            return exponent.value <= _LARGEST_EXPONENT or (tight and base.value == 2)
        radix = base.value == 10 or (base.value.bit_count() == 1 and base.text.isdigit()) or base.value == 2
        return tight or (radix and (base.value == 2 or not isinstance(base.operator, ast.BitAnd)))
    if exponent.value is None or in_index or not 2 <= exponent.value <= _LARGEST_POWER_OF_A_WORD:
        return False
    beside_arithmetic = any(isinstance(side.operator, _SCHOOL_ARITHMETIC) for side in (base, exponent))
    return tight or exponent.value == 2 or beside_arithmetic
