"""Byte ranges within a slot, whose offsets may be symbolic, and how they overlap."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import NamedTuple

Symbols = frozenset[tuple[Hashable, int]]
"""A sum of run-time values, each with its factor."""


class Piece(NamedTuple):
    symbols: Symbols
    offset: int
    size: int

    @property
    def end(self) -> int:
        return self.offset + self.size


Zone = tuple[Piece, ...]
"""A piece of the slot, then a piece of that piece, and so on. Slices are taken to be in bounds."""

NO_SYMBOLS: Symbols = frozenset()


def narrowed(zone: Zone, piece: Piece) -> Zone:
    last = zone[-1]
    if piece.symbols:
        return (*zone, piece)
    if last.symbols:
        return zone if (piece.offset, piece.size) == (0, last.size) else (*zone, piece)
    return (*zone[:-1], Piece(NO_SYMBOLS, last.offset + piece.offset, piece.size))


def _parting(a: Zone, b: Zone) -> int:
    """The first depth at which two zones differ, or else the last that both have."""
    return next(
        (depth for depth, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)) - 1
    )


def overlap(written: Zone, zone: Zone) -> Zone | None:
    """A zone that covers whatever two zones have in common, or None if that is surely nothing."""
    depth = _parting(written, zone)
    a, b = written[depth], zone[depth]
    if a == b:
        return max(written, zone, key=len)
    if a.symbols or b.symbols:
        return written
    start, end = max(a.offset, b.offset), min(a.end, b.end)
    if start >= end:
        return None
    if depth + 1 < len(written):
        return written
    return (
        zone if (start, end) == (b.offset, b.end) else (*zone[:depth], Piece(NO_SYMBOLS, start, end - start))
    )


def without(zone: Zone, restored: Zone) -> Iterable[Zone]:
    """What may be left of a zone once another is taken out of it."""
    depth = _parting(zone, restored)
    a, b = zone[depth], restored[depth]
    if depth + 1 < len(restored) or (a != b and (a.symbols or b.symbols)):
        return [zone]
    if b.offset <= a.offset and a.end <= b.end:
        return []
    if depth + 1 < len(zone):
        return [zone]
    sides = (a.offset, min(a.end, b.offset)), (max(a.offset, b.end), a.end)
    return [(*zone[:depth], Piece(NO_SYMBOLS, start, end - start)) for start, end in sides if start < end]


def symbols(zone: Zone) -> set[Hashable]:
    return {name for piece in zone for name, _ in piece.symbols}


def alignment(zone: Zone) -> int:
    """The largest power of two, up to 32, that surely divides the offset."""
    bits = 32
    for piece in zone:
        bits |= piece.offset
        for _, factor in piece.symbols:
            bits |= factor
    return bits & -bits
