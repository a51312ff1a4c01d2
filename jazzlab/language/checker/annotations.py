"""`#[key = value]` as plain data, and the values that the well-known keys take."""

from __future__ import annotations

from collections.abc import Callable
from typing import cast

from jazzlab.errors import JasminError
from jazzlab.language import ir, syntax
from jazzlab.language.checker.scope import check_nesting
from jazzlab.language.types import WORD_SIZES

_Rule = tuple[str, Callable[[object], bool]]
_COUNT: _Rule = ("a number, 0 or more", lambda value: isinstance(value, int) and value >= 0)
_WORD: _Rule = ("a word type, such as u64", lambda value: isinstance(value, str) and value in WORD_SIZES)
_NOTHING: _Rule = ("no value", lambda value: value is None)

_RULES: dict[str, _Rule] = {
    "returnaddress": ("`stack` or `reg`", lambda value: value in ("stack", "reg")),
    "stackzero": ("`loop`, `loopSCT` or `unrolled`", lambda value: value in ("loop", "loopSCT", "unrolled")),
    "stackzerosize": _WORD,
    "stackalign": _WORD,
    "stacksize": _COUNT,
    "stackallocsize": _COUNT,
    "calldepth": _COUNT,
    "align": _NOTHING,
    "mmx": _NOTHING,
}


def read_annotations(nodes: syntax.Annotations, depth: int = 0) -> ir.Annotations:
    found: dict[str, object] = {}
    for node in nodes:
        check_nesting(depth, "annotations are", node.key.span)
        key, value = node.key.text, _value(node, depth)
        if depth == 0 and key in ir.CLAUSES:
            quoted = isinstance(node.value, syntax.Literal) and isinstance(value, str)
            end = node.value.span.end if isinstance(node.value, syntax.Literal) else node.key.span.end
            clause = ir.Clause(str(value) if quoted else None, node.key.span._replace(end=end))
            value = (*cast(tuple[ir.Clause, ...], found.get(key, ())), clause)
        if depth == 0 and key in _RULES:
            expected, allows = _RULES[key]
            if _RULES[key] is _COUNT and isinstance(value, str) and value.isdecimal():
                value = int(value)
            if key in found:
                raise JasminError(f"the annotation `{key}` is given twice", node.key.span, hint="Keep one.")
            if not allows(value):
                raise JasminError(
                    f"the annotation `{key}` has a wrong value", node.key.span, hint=f"It takes {expected}."
                )
        if depth == 0 and key in ("ct", "sct") and found.get(key, value) != value:
            raise JasminError(f"there are two different `{key}` signatures", node.key.span, hint="Keep one.")
        found[key] = value
    return found


def _value(node: syntax.Annotation, depth: int) -> object:
    match node.value:
        case None:
            return None
        case tuple():
            return read_annotations(node.value, depth + 1)
        case syntax.Name(text=text):
            return text
        case syntax.Literal(value=bytes(data)):
            return data.decode(errors="replace")
        case syntax.Literal(value=int(number)):
            return number
        case syntax.Prefix(operator=syntax.Operator(symbol="-"), operand=syntax.Literal(value=int(number))):
            return -number
    return node.value.span.text
