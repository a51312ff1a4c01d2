"""The values of contracts beyond Python's own, and how any value splits into a shape and its numbers."""

from __future__ import annotations

import ast
from collections import ChainMap
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from jazzlab.checks.budget import GaveUp
from jazzlab.checks.contracts import Number, Unsigned
from jazzlab.checks.symbolic.integers import Integer


class Undefined(Exception):
    """Python would raise here, as for an index out of range."""


class Bytes(tuple[Any, ...]):
    """`bytes` whose items may be unknown."""

    address: Number | None = None
    """Where it is, if it is a buffer."""
    number: Integer | None = None
    """The little-endian number that it was made from."""

    @classmethod
    def of(cls, items: Iterable[Number]) -> Bytes:
        return cls(Unsigned.of(b, 8) if isinstance(b, int) else Integer.sized(b.bits(8)) for b in items)


@dataclass(frozen=True, eq=False)
class Lazy:
    """A sequence whose length is unknown, or too great to spell out."""

    kind: type
    length: Number
    item: Callable[[Number], Any]
    identity: tuple[Any, ...]
    """All that `item` depends on."""
    address: Number | None = None
    pieces: tuple[Lazy, int] | None = None
    """What it was joined from, and the length of each."""


@dataclass(frozen=True, eq=False)
class Stream:
    """A generator or an iterator. Its items are computed at once, so it must be consumed where it is made."""

    items: Any


@dataclass(frozen=True, eq=False)
class Closure:
    """A lambda, with the values that its variables had when it was made."""

    node: ast.Lambda
    names: ChainMap[str, Any]
    identity: tuple[Any, ...]


@dataclass(frozen=True, eq=False)
class Constant:
    """A table of the specification. It is compared as one object, and not item by item."""

    value: Any


@dataclass(frozen=True, eq=False)
class Group:
    """`old`, `now` or `after`."""

    name: str
    members: Mapping[str, Any]


WIDTH_HELPERS = ("lanes", "signed", "address")
"""These see more of a value than its numbers."""
SEQUENCES = (list, tuple, range, Lazy)


def settled(value: Any) -> Any:
    """A plain `int` for an unknown that turns out to be constant."""
    if isinstance(value, Integer) and value.known is not None:
        return Unsigned.of(value.known, value.width) if value.width else value.known
    return value


def kind_of(sequence: Any) -> type:
    return sequence.kind if isinstance(sequence, Lazy) else type(sequence)


def described(value: Any) -> str:
    if isinstance(value, int | Integer):
        return "a number"
    kind = kind_of(value) if isinstance(value, SEQUENCES) else type(value)
    return {Bytes: "bytes", Stream: "a generator", type(None): "None"}.get(kind, f"a {kind.__name__}")


def split(value: Any, numbers: list[Number]) -> Hashable:
    """The shape of a value. Its numbers are added to `numbers`; the two together determine it."""
    sees_more = any(getattr(part, "__name__", None) in WIDTH_HELPERS for part in parts_of(value))
    more = (
        [(getattr(p, "width", None), getattr(p, "address", None)) for p in parts_of(value)]
        if sees_more
        else None
    )
    return _split((value, more), numbers) if sees_more else _split(value, numbers)


def parts_of(value: Any) -> Iterator[Any]:
    yield value
    inside = value.identity if isinstance(value, Lazy | Closure) else value
    for part in inside if isinstance(inside, list | tuple) else ():
        yield from parts_of(part)


def _split(value: Any, numbers: list[Number]) -> Hashable:
    if isinstance(value, int | Integer):
        numbers.append(value)
        return int
    if isinstance(value, Lazy):
        return Lazy, value.kind, _split((value.length, value.identity), numbers)
    if isinstance(value, Closure):
        return Closure, _split(value.identity, numbers)
    if isinstance(value, Group):
        return Group, tuple(value.members), _split(tuple(value.members.values()), numbers)
    if isinstance(value, list | tuple):
        return type(value), *(_split(item, numbers) for item in value)
    return None, value


def numbers_of(value: Any) -> list[Number]:
    numbers: list[Number] = []
    split(value, numbers)
    return numbers


def is_plain(value: Any) -> bool:
    """Whether it is a number, or lists and tuples of numbers."""
    return all(map(is_plain, value)) if isinstance(value, list | tuple) else isinstance(value, int | Integer)


def rebuilt(example: Any, numbers: Iterator[Number]) -> Any:
    """A plain value with the shape of the example."""
    if not isinstance(example, list | tuple):
        return next(numbers)
    items = [rebuilt(item, numbers) for item in example]
    return Bytes.of(items) if isinstance(example, Bytes) else type(example)(items)


def snapshot(value: Any) -> Any:
    """A copy that later changes to lists do not reach."""
    return type(value)(map(snapshot, value)) if type(value) in (list, tuple) else value


def to_python(value: Any) -> Any:
    if isinstance(value, Closure | Lazy | Group):
        raise GaveUp(f"{described(value)} cannot be passed to a function of the specification")
    if isinstance(value, Bytes):
        return bytes(value)
    return type(value)(map(to_python, value)) if isinstance(value, list | tuple) else value


def from_python(value: Any) -> Any:
    if isinstance(value, bytes | bytearray):
        return Bytes.of(value)
    return type(value)(map(from_python, value)) if type(value) in (list, tuple) else value
