"""Arrays and buffers as sequences of bytes, some of which may be unset."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from jazzlab.checks.symbolic.integers import Integer
from jazzlab.checks.symbolic.node import Node
from jazzlab.targets.descriptor import Partial


class Byte(NamedTuple):
    """One byte of a word. Keeping the whole word lets a load find what a store left."""

    word: Node
    place: int
    defined: Node


Cell = Byte | None
Value = Node | Partial | Integer | list[Cell] | int
"""What a variable holds: a word or flag, one that is set on some paths only, an `int`, or an array."""


def cells_of(word: Node) -> list[Cell]:
    return [Byte(word, place, word.graph.true) for place in range(word.bits // 8)]


def word_of(cells: Sequence[Cell], domain: Node) -> tuple[Node, Node]:
    """The little-endian word, and the flag that says that all its bytes are set."""
    graph = domain.graph
    runs: list[tuple[Node, int, int]] = []
    conditions = set()
    for cell in cells:
        if cell is None:
            return graph.constant(0, 8 * len(cells)), graph.false
        conditions.add(cell.defined)
        if runs and runs[-1][0] is cell.word and runs[-1][2] == cell.place:
            runs[-1] = (cell.word, runs[-1][1], cell.place + 1)
        else:
            runs.append((cell.word, cell.place, cell.place + 1))
    parts = [word.extract(8 * start, 8 * (end - start)) for word, start, end in runs]
    return graph.concat(parts), conditions.pop() if len(conditions) == 1 else graph.all(conditions)


def merge_cells(flag: Node, then: Cell, otherwise: Cell) -> Cell:
    if then is None:
        return otherwise and otherwise._replace(defined=otherwise.defined & ~flag)
    if otherwise is None:
        return then._replace(defined=then.defined & flag)
    defined = flag.choose(then.defined, otherwise.defined)
    if (then.word.bits, then.place) == (otherwise.word.bits, otherwise.place):
        return Byte(flag.choose(then.word, otherwise.word), then.place, defined)
    return Byte(
        flag.choose(*(cell.word.extract(8 * cell.place, 8) for cell in (then, otherwise))), 0, defined
    )


def merge_values(flag: Node, then: Value | None, otherwise: Value | None) -> Value | None:
    """The value of a variable after a branch. None is an unset variable."""
    if then is otherwise:
        return then
    if isinstance(then, list) or isinstance(otherwise, list):
        size = max(len(side) for side in (then, otherwise) if isinstance(side, list))
        left, right = (side if isinstance(side, list) else [None] * size for side in (then, otherwise))
        return [a if a is b else merge_cells(flag, a, b) for a, b in zip(left, right, strict=True)]
    if isinstance(then, int | Integer) or isinstance(otherwise, int | Integer):
        if not (isinstance(then, int | Integer) and isinstance(otherwise, int | Integer)):
            return None  # A read is then reported, and its replay decides.
        merged = Integer.of(flag).choose(then, otherwise)
        return merged if merged.known is None else merged.known
    (a, a_set), (b, b_set) = (unpack(side, flag) for side in (then, otherwise))
    word = flag.choose(a, b) if a is not None and b is not None else b if a is None else a
    assert word is not None
    defined = flag.choose(a_set, b_set)
    return word if defined.known else Partial(word, defined)


def unpack(value: Value | None, domain: Node) -> tuple[Node | None, Node]:
    """A word, and the flag that says that it is set."""
    if isinstance(value, Partial):
        assert isinstance(value.value, Node) and isinstance(value.defined, Node)
        return value.value, value.defined
    assert value is None or isinstance(value, Node)
    return value, domain.graph.false if value is None else domain.graph.true


@dataclass(eq=False)
class Region:
    """The buffer that a pointer parameter points to the start of."""

    name: str
    base: Node
    accessed: Node
    """The inputs on which `base` is an address: all if the buffer is stated, else those that use it."""
    stated_size: int | None = None
    """If it is not stated, the buffer is as long as the code needs."""
    contents: bytes | None = None
    extent: int = 0
    alignment: int = 1

    @property
    def size(self) -> int:
        return self.extent if self.stated_size is None else self.stated_size

    def byte_name(self, offset: int) -> str:
        return f"{self.name}[{offset}]"

    def initial(self, offset: int) -> Byte:
        graph = self.base.graph
        if self.contents is not None:
            return Byte(graph.constant(self.contents[offset], 8), 0, graph.true)
        return Byte(graph.variable(self.byte_name(offset), 8), 0, graph.true)


@dataclass
class Memory:
    """The bytes written so far."""

    written: dict[tuple[Region, int], Cell] = field(default_factory=dict)

    def read(self, region: Region, offset: int, size: int) -> list[Cell]:
        places = range(offset, offset + size)
        return [self.written.get((region, place)) or region.initial(place) for place in places]

    def write(self, region: Region, offset: int, cells: Sequence[Cell]) -> None:
        self.written.update(((region, offset + place), cell) for place, cell in enumerate(cells))

    def copy(self) -> Memory:
        return Memory(dict(self.written))

    def merge(self, flag: Node, otherwise: Memory) -> Memory:
        merged = {}
        for region, offset in self.written | otherwise.written:
            (a,), (b,) = self.read(region, offset, 1), otherwise.read(region, offset, 1)
            merged[region, offset] = a if a is b else merge_cells(flag, a, b)
        return Memory(merged)
