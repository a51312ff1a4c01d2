"""Converts Python values to the arguments of a function, and its results back, for every engine."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from jazzlab.errors import JasminError, TooLarge
from jazzlab.language import ir
from jazzlab.language.types import BOOL, INT, ArrayType, Type, WordType
from jazzlab.words.concrete import signed


@dataclass(frozen=True, eq=False)
class Buffer:
    """Memory that a pointer argument points to. Only a `bytearray` may be written."""

    data: bytes | bytearray
    name: str


Argument = int | Buffer | bytes


def spacing_bits(pointer_bits: int) -> int:
    """Buffers lie 2 to this power apart, so that a stray address still tells which one it strayed from."""
    return min(36, pointer_bits - 6)


def buffer_address(buffer: Buffer, number: int, pointer_bits: int) -> int:
    """Where an interpreter puts each buffer of a call, counted from 0."""
    spacing = 1 << spacing_bits(pointer_bits)
    if len(buffer.data) > spacing // 2 or (number + 2) * spacing > 1 << pointer_bits:
        message = f"there is no room for `{buffer.name}` among {pointer_bits}-bit addresses"
        raise TooLarge(message, hint=f"Pass fewer buffers, of at most {spacing // 2:,} bytes each.")
    return (number + 1) * spacing


def heading(function: ir.Function) -> str:
    return f"{function.name}({', '.join(f'{var.type} {var.name}' for var in function.parameters)})"


def bind(function: ir.Function, values: Sequence[object]) -> list[Argument]:
    """A number for each scalar, a `Buffer` for each pointer, and little-endian bytes for each array."""
    if len(values) != len(function.parameters):
        message = f"`{function.name}` is given {len(values)} arguments, and takes {len(function.parameters)}"
        raise JasminError(message, function.span, hint=f"Call it as {heading(function)}.")
    buffers: dict[int, Buffer] = {}
    bound: list[Argument] = []
    for var, value in zip(function.parameters, values, strict=True):
        if isinstance(var.type, ArrayType):
            bound.append(_array(var, var.type, value))
        elif isinstance(value, bytes | bytearray) and var.type in function.pointer_types:
            bound.append(buffers.setdefault(id(value), Buffer(value, var.name)))
        else:
            bound.append(_scalar(var, var.type, value))
    return bound


def _scalar(var: ir.Var, type_: Type, value: Any) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        hint = "Words are Python integers. A word that is an address takes `bytes` or a `bytearray`."
        raise JasminError(f"`{var.name}` cannot take a {type(value).__name__}", var.span, hint=hint) from None
    if type_ == INT:
        return number
    bits, kind = (type_.bits, type_.kind) if isinstance(type_, WordType) else (1, "ui")
    # A plain word may be given as a signed or as an unsigned number.
    lowest, end = 0 if kind == "ui" else -(1 << bits - 1), 1 << bits - (kind == "si")
    if not lowest <= number < end:
        shown = f"{number:#x}" if number.bit_length() <= 512 else f"a number of {number.bit_length()} bits"
        hint = f"It takes {lowest:#x} to {end - 1:#x}."
        raise JasminError(f"{shown} does not fit in `{var.name}`, a {var.type}", var.span, hint=hint)
    return number % (1 << bits)


def _array(var: ir.Var, type_: ArrayType, value: object) -> bytes:
    hint = f"Give a list of {type_.length} integers, or {type_.size} bytes."
    if isinstance(value, bytes | bytearray):
        data, size = bytes(value), f"{len(value)} bytes"
    elif isinstance(value, Iterable) and not isinstance(value, str):
        words = [_scalar(var, type_.element, element) for element in value]
        data, size = (
            b"".join(word.to_bytes(type_.element.size, "little") for word in words),
            f"{len(words)} words",
        )
    else:
        raise JasminError(
            f"`{var.name}` is a {type_}, and cannot take a {type(value).__name__}", var.span, hint=hint
        )
    if len(data) != type_.size:
        raise JasminError(f"`{var.name}` is a {type_}, and is given {size}", var.span, hint=hint)
    return data


def present(function: ir.Function, results: Sequence[int | bytes]) -> Any:
    """None, one value or a tuple, from a number for each scalar result and bytes for each array."""
    return one_or_tuple([_value(ref.type, raw) for ref, raw in zip(function.results, results, strict=True)])


def one_or_tuple(values: Sequence[Any]) -> Any:
    return tuple(values) if len(values) > 1 else values[0] if values else None


def _value(type_: Type, raw: int | bytes) -> object:
    if not isinstance(raw, int):
        assert isinstance(type_, ArrayType)
        size = type_.element.size
        return [int.from_bytes(raw[start : start + size], "little") for start in range(0, type_.size, size)]
    if isinstance(type_, WordType) and type_.kind == "si":
        return signed(raw, type_.bits)
    return bool(raw) if type_ == BOOL else int(raw)


def write_back(function: ir.Function, values: Sequence[object], results: Sequence[int | bytes]) -> None:
    """Updates each `bytearray` that was given for a `ptr` array which the function returns."""
    given = dict(zip(function.parameters, values, strict=True))
    for ref, raw in zip(function.results, results, strict=True):
        original = given.get(ref.var)
        if ref.var.storage.is_pointer and isinstance(original, bytearray) and not isinstance(raw, int):
            original[:] = raw
