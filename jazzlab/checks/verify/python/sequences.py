"""Indexing, slicing, joining and comparing sequences, whose lengths may be unknown."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, Literal

from jazzlab.checks.budget import GaveUp
from jazzlab.checks.contracts import Number, limbs
from jazzlab.checks.symbolic.integers import Integer, exact_width
from jazzlab.checks.verify.python.logic import LONGEST_SPELT_OUT, Logic, length
from jazzlab.checks.verify.python.values import SEQUENCES, Bytes, Lazy, described, kind_of, settled

MOST_SHORT = 128
"""A sequence that is no longer than this is handled item by item, even if its length is unknown."""


def extreme(which: Literal["min", "max"], a: Number, b: Number) -> Number:
    if isinstance(a, int) and isinstance(b, int):
        return min(a, b) if which == "min" else max(a, b)
    a, b = (a, a.like(b)) if isinstance(a, Integer) else (b.like(a), b)  # type: ignore[union-attr]
    assert isinstance(a, Integer) and isinstance(b, Integer)
    if a.high <= b.low or b.high <= a.low:
        return settled(a if (a.high <= b.low) == (which == "min") else b)  # type: ignore[no-any-return]
    return a.pick(which, b)


def make(kind: type, count: Number, item: Callable[[Number], Any], identity: tuple[Any, ...]) -> Any:
    """A sequence, spelt out if its length is known."""
    count = settled(count)
    if not isinstance(count, int) or count > LONGEST_SPELT_OUT:
        return Lazy(kind, count, item, identity)
    items = [item(index) for index in range(count)]
    return Bytes.of(items) if kind is Bytes else tuple(items) if kind is tuple else items


def spelt_out(logic: Logic, sequence: Any) -> list[Any]:
    count = settled(length(sequence))
    if not isinstance(count, int) or count > LONGEST_SPELT_OUT:
        raise GaveUp("this needs a sequence of known length")
    return [logic.item(sequence, index) for index in range(count)]


def exactly(logic: Logic, sequence: Any, count: int) -> list[Any]:
    """The items of a sequence that must have this many."""
    logic.require(length(sequence) == count, f"expected {count} items")
    return [logic.item(sequence, index) for index in range(count)]


def padded(logic: Logic, sequence: Any, filler: Any) -> list[Any] | None:
    """The items of a short sequence, with the filler in the places that it may lack. None for a long one."""
    count = settled(length(sequence))
    if isinstance(count, int):
        return spelt_out(logic, sequence)
    if count.high > MOST_SHORT:
        return None
    item = partial(logic.item, sequence)
    return [logic.branch(count > at, partial(item, at), lambda: filler) for at in range(count.high)]


def index(logic: Logic, sequence: Any, at: Any) -> Any:
    count = length(sequence)
    if not isinstance(at, int | Integer):
        raise TypeError(f"an index must be a number, not {described(at)}")
    at = logic.branch(at < 0, lambda: at + count, lambda: at)
    logic.require(logic.theory.all([at >= 0, at < count]), "an index is out of range")
    return logic.item(sequence, at)


def part(logic: Logic, sequence: Any, start: Number | None, stop: Number | None, step: Any) -> Any:
    count = length(sequence)
    if not isinstance(sequence, Lazy) and not any(isinstance(end, Integer) for end in (start, stop, step)):
        found = sequence[start:stop:step]
        return Bytes(found) if isinstance(sequence, Bytes) else found
    if start is None and stop is None and isinstance(step, int) and step == -1:
        backwards = ("reversed", sequence.identity, count)
        return make(kind_of(sequence), count, lambda at: logic.item(sequence, count - 1 - at), backwards)
    if not (step is None or (isinstance(step, int) and step == 1)):
        raise GaveUp("a slice with a step needs known ends")

    def clamped(end: Number) -> Number:
        from_end = partial(extreme, "max", end + count, 0)
        return logic.branch(end < 0, from_end, partial(extreme, "min", end, count))  # type: ignore[no-any-return]

    first = 0 if start is None else clamped(start)
    size = extreme("max", (count if stop is None else clamped(stop)) - first, 0)
    if stop is not None and (most := _constant(stop if start is None else stop - start)):
        size = extreme("min", size, most) if most > 0 else size
    # Where the slice has any item, a start that is not negative needs no clamping.
    offset = first if start is None else logic.branch(start < 0, lambda: first, lambda: start)
    source = list(sequence) if isinstance(sequence, list) else sequence
    identity = source.identity if isinstance(source, Lazy) else ("items", source, 0)
    if identity[0] in ("buffer", "items", "slice"):
        identity = (*identity[:-1], identity[-1] + offset)
    else:
        identity = ("slice", identity, offset)
    return make(kind_of(sequence), size, lambda at: logic.item(source, offset + at), identity)


def _constant(number: Number) -> int | None:
    if isinstance(number, int):
        return number
    width, signed = exact_width(number)
    return Integer.of(number.bits(width), signed).known


def joined(logic: Logic, a: Any, b: Any) -> Any:
    kind, first = kind_of(a), length(a)
    a, b = (list(side) if isinstance(side, list) else side for side in (a, b))

    def item(at: Number) -> Any:
        found = logic.branch(at < first, lambda: logic.item(a, at), lambda: logic.item(b, at - first))
        return logic.named_choice(("+", a, b), at, found)

    return make(kind if kind is kind_of(b) else list, first + length(b), item, ("+", a, b))


def repeated(logic: Logic, sequence: Any, times: Number) -> Any:
    items = spelt_out(logic, sequence)
    count = extreme("max", times, 0) * len(items)
    return make(kind_of(sequence), count, lambda at: logic.item(items, at % len(items)), ("*", items))


def flattened(logic: Logic, pieces: Any) -> Any:
    """`b"".join(pieces)`. If there is an unknown number of pieces, they must have one known length."""
    if not isinstance(pieces, Lazy):
        whole = Bytes()
        if all(isinstance(piece, Bytes) for piece in pieces):
            return Bytes(byte for piece in pieces for byte in piece)
        for piece in pieces:
            whole = joined(logic, whole, piece)
        return whole
    index = logic.theory.unknown("piece", (0, logic.theory.number(pieces.length).high))
    example, _ = logic.apart(lambda: pieces.item(index))
    if not isinstance(example, Bytes) or not example:
        raise GaveUp("to join an unknown number of pieces, each must be bytes of one known length")
    size = len(example)

    def item(at: Number) -> Any:
        return logic.item(pieces.item(settled(at // size)), at % size)

    return Lazy(Bytes, pieces.length * size, item, ("join", pieces.identity), pieces=(pieces, size))


def equal(logic: Logic, a: Any, b: Any, any_kind: bool) -> Number:
    """`a == b`. With `any_kind`, a list may equal a tuple or bytes."""
    if isinstance(a, int | Integer) and isinstance(b, int | Integer):
        return settled(a == b)  # type: ignore[no-any-return]
    alike = isinstance(a, SEQUENCES) and isinstance(b, SEQUENCES)
    if not alike or not (any_kind or kind_of(a) is kind_of(b) is not object):
        raise TypeError(f"cannot compare {described(a)} with {described(b)}")
    for made, other in (a, b), (b, a):
        if getattr(made, "number", None) is not None and isinstance(other, Bytes) and len(other) == len(made):
            return settled(limbs(other, 8) == made.number)  # type: ignore[no-any-return]
    counts = [logic.theory.number(length(side)) for side in (a, b)]
    shorter = min(counts, key=lambda count: (count.known is None, count.high))

    def same_item(at: Number) -> Number:
        return equal(logic, logic.item(a, at), logic.item(b, at), any_kind)

    def same_items() -> Number:
        for side, other in (a, b), (b, a):
            if isinstance(side, Lazy) and side.pieces:
                return _equal_by_pieces(logic, *side.pieces, other)
        if shorter.known is None and shorter.high <= MOST_SHORT:
            return logic.every(
                shorter.high, lambda at: logic.branch(shorter > at, lambda: same_item(at), lambda: True)
            )
        return logic.every(shorter, same_item)

    return logic.branch(counts[0] == counts[1], same_items, lambda: False)  # type: ignore[no-any-return]


def _equal_by_pieces(logic: Logic, pieces: Lazy, size: int, other: Any) -> Number:
    """This way, the computation of a piece is compared once, and not for each of its bytes."""

    def same_piece(at: Number) -> Number:
        theirs = [logic.item(other, at * size + place) for place in range(size)]
        return equal(logic, pieces.item(at), theirs, any_kind=True)

    return logic.every(pieces.length, same_piece)
