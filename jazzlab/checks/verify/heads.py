"""Guesses the general state at the head of a loop: what it leaves alone, and what moves in step.

Nothing here is trusted. `Head.covers` gives the condition that the head describes a given state.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import gcd
from typing import NamedTuple

from jazzlab.checks.budget import GaveUp
from jazzlab.checks.symbolic.executor import State, copied
from jazzlab.checks.symbolic.integers import Integer
from jazzlab.checks.symbolic.node import Form, Node, cone
from jazzlab.checks.symbolic.storage import Byte, Region, unpack, word_of
from jazzlab.checks.verify.buffers import Buffers
from jazzlab.checks.verify.generator import Generator
from jazzlab.checks.verify.theory import Application
from jazzlab.language import ir
from jazzlab.language.types import INT, ArrayType, width
from jazzlab.targets.descriptor import Partial
from jazzlab.words.concrete import signed

_DEEPEST_STEP = 3


class Slot(NamedTuple):
    """A variable, or one element of an array."""

    var: ir.Var
    element: int | None = None

    def __str__(self) -> str:
        return self.var.name if self.element is None else f"{self.var.name}[{self.element}]"

    @property
    def bits(self) -> int:
        return self.var.type.element.bits if isinstance(self.var.type, ArrayType) else width(self.var.type)

    def read(self, state: State, domain: Node) -> tuple[Node, tuple[Node, ...]]:
        """Its word, and whether it is set: for an element, byte by byte."""
        value, graph = state.variables.get(self.var), domain.graph
        if self.element is None:
            word, defined = unpack(value, domain)
            return graph.constant(0, self.bits) if word is None else word, (defined,)
        size = self.bits // 8
        cells = (
            value[self.element * size : (self.element + 1) * size]
            if isinstance(value, list)
            else [None] * size
        )
        filled = [cell or Byte(graph.constant(0, 8), 0, graph.false) for cell in cells]
        return word_of(filled, domain)[0], tuple(cell.defined for cell in filled)

    def write(self, state: State, word: Node, defined: tuple[Node, ...]) -> None:
        if self.element is None:
            state.variables[self.var] = word if defined[0].known == 1 else Partial(word, defined[0])
            return
        cells = state.variables.get(self.var)
        if not isinstance(cells, list):
            cells = state.variables[self.var] = [None] * self.var.type.size  # type: ignore[union-attr]
        start = self.element * len(defined)
        cells[start : start + len(defined)] = [Byte(word, place, flag) for place, flag in enumerate(defined)]


class Step(NamedTuple):
    """A word has moved `ratio` times as far as its leader, or, with no leader, as the count of iterations."""

    leader: Slot | None
    ratio: int


@dataclass
class Shape:
    changed: dict[Slot, None] = field(default_factory=dict)
    integers: set[ir.Var] = field(default_factory=set)
    regions: set[Region] = field(default_factory=set)
    steps: dict[Slot, Step] = field(default_factory=dict)
    groups: dict[tuple[Slot, int], tuple[Node, Node]] = field(default_factory=dict)
    """The bytes that an iteration may set or unset, each with a key shared by those that go together."""


class Head:
    """A state that stands for every state at the head of the loop."""

    def __init__(self, generator: Generator, entry: State, shape: Shape) -> None:
        self.entry, self.shape, self.domain = entry, shape, generator.graph.true
        self.theory = theory = generator.theory
        self.count = theory.fresh("iterations", theory.pointer_bits)
        """How many iterations there have been, in a word as wide as an address."""
        assert isinstance(entry.memory, Buffers)
        memory = entry.memory.copy()
        memory.contents.update(
            {region: generator.unknown_bytes(region) for region in memory.contents if region in shape.regions}
        )
        variables = {
            var: None if var in shape.integers or value is None else copied(value)
            for var, value in entry.variables.items()
        }
        self.state = State(variables, memory)
        self.free: dict[Slot, tuple[Node, Node]] = {}
        """For a word that may have any value, its start and its distance from there."""
        self.flags = {key: theory.fresh("set", 1) for key in dict.fromkeys(shape.groups.values())}
        for slot in sorted(shape.changed, key=shape.steps.__contains__):
            start, defined = slot.read(entry, self.domain)
            if slot in shape.steps:
                word = self._stepped(slot, self.state, self.count)
            else:
                is_pointer = slot.bits == theory.pointer_bits and generator.region_of(start) is not None
                self.free[slot] = (
                    start if is_pointer else start.like(0),
                    theory.fresh_word(str(slot), slot.bits),
                )
                word = self.free[slot][0] + self.free[slot][1] if is_pointer else self.free[slot][1]
            keys = [shape.groups.get((slot, place)) for place in range(len(defined))]
            slot.write(
                self.state,
                word,
                tuple(self.flags[k] if k else old for k, old in zip(keys, defined, strict=True)),
            )

    def _stepped(self, slot: Slot, state: State, count: Node) -> Node:
        leader, ratio = self.shape.steps[slot]
        if leader is None:
            return slot.read(self.entry, self.domain)[0] + count.low(slot.bits) * ratio
        moved = leader.read(state, self.domain)[0] - leader.read(self.entry, self.domain)[0]
        return slot.read(self.entry, self.domain)[0] + moved * ratio

    def determines(self, words: Sequence[Node]) -> bool:
        """Whether `values_for` tells what these words are in another state.

        It does not for a byte that the loop may write, or that is read at a changing offset.
        """
        own = {self.count, *self.flags.values(), *cone(distance for _, distance in self.free.values())}
        return all(node in own or self._is_older(node) for node in cone(words) if node.form is Form.VARIABLE)

    def _is_older(self, variable: Node) -> bool:
        origin = self.theory.origin.get(variable)
        if isinstance(origin, Application) and origin.symbol.is_memory:
            offset = self.theory.variables(origin.arguments[0])
            return origin.symbol.age < self.count.number and all(map(self._is_older, offset))
        return variable.number < self.count.number

    def values_for(self, state: State, count: Node) -> dict[Node, Node]:
        """The values of the head's own variables that make it this state."""
        graph, values = self.domain.graph, {self.count: count}
        for slot, (start, distance) in self.free.items():
            lanes = distance.arguments or (distance,)
            moved = slot.read(state, self.domain)[0] - start
            values.update(zip(lanes, moved.lanes(lanes[0].bits), strict=True))
        members, defined = (
            defaultdict(list),
            {slot: slot.read(state, self.domain)[1] for slot in self.shape.changed},
        )
        for (slot, place), key in self.shape.groups.items():
            members[key].append(defined[slot][place])
        return values | {flag: graph.all(members[key]) for key, flag in self.flags.items()}

    def covers(self, state: State, count: Node) -> Integer:
        graph, flags = self.domain.graph, []
        assert isinstance(state.memory, Buffers) and isinstance(self.state.memory, Buffers)
        for region, contents in self.state.memory.contents.items():
            if region not in self.shape.regions and state.memory.contents[region] is not contents:
                raise GaveUp(f"it is not clear whether this loop changes `{region.name}`", graph.span)
        for slot in self._differences(state):
            if slot.var.type == INT:
                if self.state.variables.get(slot.var) is not None:
                    raise GaveUp(f"it is not clear whether this loop changes `{slot}`", graph.span)
                continue
            (old, was_set), (new, is_set) = slot.read(self.state, self.domain), slot.read(state, self.domain)
            pairs = enumerate(zip(was_set, is_set, strict=True))
            flags += [~was | now for place, (was, now) in pairs if (slot, place) not in self.shape.groups]
            if slot not in self.shape.changed:
                flags.append(new.eq(old))
        flags += [
            slot.read(state, self.domain)[0].eq(self._stepped(slot, state, count))
            for slot in self.shape.steps
        ]
        return Integer.of(graph.all(flags))

    def _differences(self, state: State) -> Iterator[Slot]:
        for var in self.state.variables | state.variables:
            old, new = self.state.variables.get(var), state.variables.get(var)
            if var.type == INT:
                same = old is new or (isinstance(old, int) and isinstance(new, int) and old == new)
                yield from [Slot(var)] * (not same)
            elif old is not new and not (isinstance(old, list) and old == new):
                slots = (
                    [Slot(var, i) for i in range(var.type.length)]
                    if isinstance(var.type, ArrayType)
                    else [Slot(var)]
                )
                yield from (s for s in slots if s.read(self.state, self.domain) != s.read(state, self.domain))

    def widen(self, end: State) -> bool:
        """Adds to the shape whatever an iteration changed. False if it covers that already."""
        shape, before = (
            self.shape,
            (len(self.shape.changed), len(self.shape.integers), len(self.shape.regions)),
        )
        for slot in self._differences(end):
            if slot.var.type == INT:
                shape.integers.update([slot.var] * (self.state.variables.get(slot.var) is not None))
            else:
                shape.changed[slot] = None
        assert isinstance(end.memory, Buffers) and isinstance(self.state.memory, Buffers)
        contents = self.state.memory.contents
        shape.regions |= {
            region for region in contents if end.memory.contents[region] is not contents[region]
        }
        return before != (len(shape.changed), len(shape.integers), len(shape.regions))

    def relate(self, end: State) -> None:
        """Adds to the shape the words that move in step, and the bytes that become set together."""
        directions: dict[tuple[object, ...], list[tuple[int, Slot]]] = defaultdict(list)
        for slot in self.shape.changed:
            (old, was_set), (new, is_set) = slot.read(self.state, self.domain), slot.read(end, self.domain)
            for place, (was, now) in enumerate(zip(was_set, is_set, strict=True)):
                if was is not now:
                    self.shape.groups[slot, place] = was, now
            if (
                slot.element is None
                and 8 <= slot.bits <= self.count.bits
                and all(flag.known == 1 for flag in was_set)
            ):
                if new is old or new is slot.read(self.entry, self.domain)[0]:
                    self.shape.steps[slot] = Step(None, 0)
                elif terms := sorted(_movement(new, old, _DEEPEST_STEP).items(), key=repr):
                    scale = gcd(*(factor for _, factor in terms)) * (1 if terms[0][1] > 0 else -1)
                    directions[slot.bits, *((term, factor // scale) for term, factor in terms)].append(
                        (scale, slot)
                    )
        for (_, *direction), members in directions.items():
            if direction == [((), 1)]:
                self.shape.steps.update({slot: Step(None, scale) for scale, slot in members})
                continue
            unit, leader = min(members, key=lambda m: (abs(m[0]), self.free[m[1]][0].known is None))
            followers = [(scale, slot) for scale, slot in members if slot != leader and scale % unit == 0]
            self.shape.steps.update({slot: Step(leader, scale // unit) for scale, slot in followers})


def _movement(new: Node, old: Node, depth: int) -> dict[tuple[int, ...], int]:
    """`new - old` as a factor for each term, on each side of any branch."""
    if new.form is Form.CHOICE and depth:
        flag, *sides = new.arguments
        moves = enumerate(_movement(side, old, depth - 1) for side in sides)
        return {(flag.number, side, *term): factor for side, move in moves for term, factor in move.items()}
    difference = new - old
    if difference.known is not None:
        return {(): signed(difference.known, new.bits)} if difference.known else {}
    doubled = difference + difference.graph.variable("#", new.bits)  # As a sum, even if it is one term.
    terms = [(), *((term.number,) for term in doubled.arguments)]
    pairs = zip(terms, doubled.data, [None, *doubled.arguments], strict=True)
    return {term: signed(f, new.bits) for term, f, node in pairs if f and (node is None or node.data != "#")}
