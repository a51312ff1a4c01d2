"""Python values as Jasmin text, for generated callers."""

from __future__ import annotations

from jazzlab.language.types import BOOL, ArrayType, Type, WordType


def literal(value: int | bytes, type_: Type) -> str:
    """An array is little-endian bytes, and is written as the value of a global."""
    if isinstance(value, bytes):
        assert isinstance(type_, ArrayType)
        size = type_.element.size
        words = (int.from_bytes(value[at : at + size], "little") for at in range(0, len(value), size))
        return "{" + ", ".join(literal(word, type_.element) for word in words) + "}"
    if type_ == BOOL:
        return "true" if value else "false"
    if isinstance(type_, WordType):
        value %= 1 << type_.bits
        if type_.kind == "si" and value >> (type_.bits - 1):
            value -= 1 << type_.bits
    return hex(value)
