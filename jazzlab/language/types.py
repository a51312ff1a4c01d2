"""Jasmin's types and storage classes."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from typing import Literal


@dataclass(frozen=True)
class BoolType:
    def __str__(self) -> str:
        return "bool"


@dataclass(frozen=True)
class IntType:
    def __str__(self) -> str:
        return "int"


@dataclass(frozen=True)
class WordType:
    bits: int
    kind: Literal["u", "ui", "si"] = "u"
    """`u` wraps round. `ui` and `si` are word-sized integers, for which overflow is a fault."""

    @property
    def size(self) -> int:
        return self.bits // 8

    def __str__(self) -> str:
        return f"{self.kind}{self.bits}"


@dataclass(frozen=True)
class ArrayType:
    """A sequence of bytes; `element` is only the default view of it."""

    element: WordType
    length: int

    @property
    def size(self) -> int:
        return self.element.size * self.length

    def __str__(self) -> str:
        return f"{self.element}[{self.length}]"


Type = BoolType | IntType | WordType | ArrayType

BOOL = BoolType()
INT = IntType()
U8, U16, U32, U64, U128, U256 = (WordType(bits) for bits in (8, 16, 32, 64, 128, 256))


WORD_SIZES = {str(word): word.size for word in (U8, U16, U32, U64, U128, U256)}


def of_width(bits: int) -> BoolType | WordType:
    return BOOL if bits == 1 else WordType(bits)


def width(type_: Type) -> int:
    """The bits of a word, or 1 for a flag."""
    if isinstance(type_, WordType):
        return type_.bits
    assert type_ == BOOL, type_
    return 1


class Storage(Enum):
    REG = "reg"
    STACK = "stack"
    REG_PTR = "reg ptr"
    STACK_PTR = "stack ptr"
    INLINE = "inline"
    GLOBAL = "global"

    @property
    def is_pointer(self) -> bool:
        return self in (Storage.REG_PTR, Storage.STACK_PTR)
