"""Routine facts that may be invariants of a loop, and numbers that may fall with each iteration.

Those that do not hold are dropped, as in Flanagan and Leino's Houdini.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from jazzlab.checks.symbolic.integers import Integer
from jazzlab.checks.symbolic.node import Form, Node, cone
from jazzlab.checks.verify.heads import Head, Slot
from jazzlab.checks.verify.theory import implies, substitute
from jazzlab.words import Op


class Template(NamedTuple):
    """A formula in some words of the head, which can be asked of any other state."""

    words: Sequence[Node]
    make: Callable[..., Integer]

    def at(self, values: dict[Node, Node]) -> Integer:
        return self.make(*substitute(self.words, values))


def invariants(head: Head, again: Node, tests: Sequence[Node]) -> Iterator[Template]:
    """`again` is the loop's condition, and `tests` are the other comparisons on which its safety depends."""
    count = head.count
    own = {count, *(lane for _, distance in head.free.values() for lane in distance.arguments or (distance,))}
    if own.intersection(cone([again])) == {count}:
        (previous,) = substitute([again], {count: count - 1})
        yield Template([count, previous], lambda k, held: implies(Integer.of(k) >= 1, Integer.of(held)))
    for a, b, is_signed in _comparisons([again, *tests], own):
        for pair in [a, b], [b, a]:
            yield Template(pair, lambda x, y, s=is_signed: Integer.of(x, s) <= Integer.of(y, s))
    counters = _counters(head, [again, *tests])
    signs = {False, any(node.form is Op.SLT for node in cone([again]))}
    for slot in counters:
        word, start = (slot.read(state, head.domain)[0] for state in (head.state, head.entry))
        step = head.shape.steps.get(slot)
        for is_signed in signs:
            first = Integer.of(start, is_signed)
            yield Template([word], lambda x, s=is_signed, first=first: Integer.of(x, s) <= first)
            yield Template([word], lambda x, s=is_signed, first=first: Integer.of(x, s) >= first)
            if step is None:  # An outer loop may end only because this one makes progress.
                yield Template(
                    [word, count],
                    lambda x, k, s=is_signed, first=first: implies(
                        Integer.of(k) >= 1, Integer.of(x, s) != first
                    ),
                )
            elif step.leader is None:
                yield Template(
                    [word, count],
                    lambda x, k, s=is_signed, first=first, by=step.ratio: (
                        Integer.of(x, s) == first + Integer.of(k) * by
                    ),
                )
    yield from _set_bytes(head, counters)


def measures(head: Head, again: Node) -> Iterator[Template]:
    for a, b, is_signed in _comparisons([again], None):
        for pair in [a, b], [b, a]:
            yield Template(pair, lambda x, y, s=is_signed: Integer.of(y, s) - Integer.of(x, s))
    for slot in _counters(head, [again]):
        for sign in (1, -1):
            yield Template([slot.read(head.state, head.domain)[0]], lambda x, sign=sign: Integer.of(x) * sign)


def _comparisons(flags: Sequence[Node], own: set[Node] | None) -> list[tuple[Node, Node, bool]]:
    found = [node for node in cone(flags, _is_data) if node.form in (Op.ULT, Op.SLT, Op.EQ)]
    useful = [node for node in found if own is None or own.intersection(cone([node], _is_data))]
    return [(node.arguments[0], node.arguments[1], node.form is Op.SLT) for node in useful[:8]]


def _is_data(node: Node) -> bool:
    return node.bits > 80 or (node.bits > 1 and node.form in (Op.XOR, Op.MUL, Form.LOOKUP))


def _counters(head: Head, flags: Sequence[Node]) -> list[Slot]:
    """The changing words that these conditions depend on."""
    used = {node for node in cone(flags, _is_data) if node.form is Form.VARIABLE}
    found = []
    for slot in head.shape.changed:
        word, defined = slot.read(head.state, head.domain)
        if 8 <= slot.bits <= 64 and all(flag.known == 1 for flag in defined):
            own = [
                node
                for node in cone([word])
                if node.form is Form.VARIABLE and node.number >= head.count.number
            ]
            found += [slot] * bool(used.intersection(own))
    return found


def _set_bytes(head: Head, counters: Sequence[Slot]) -> Iterator[Template]:
    graph, ran = head.domain.graph, ~head.count.eq(0)
    yield Template([graph.all(~was | flag for (was, _), flag in head.flags.items())], Integer.of)
    arrays: dict[object, list[tuple[int, int, Node]]] = defaultdict(list)
    for (_, now), flag in head.flags.items():
        if now.known == 1:
            yield Template([~ran | flag], Integer.of)
    for (slot, place), key in head.shape.groups.items():
        if slot.element is not None and key[1].known is None:
            arrays[slot.var].append((slot.element, slot.element * slot.bits // 8 + place, head.flags[key]))
    for members in arrays.values():
        for counter in (slot.read(head.state, head.domain)[0] for slot in counters):
            for in_bytes in (False, True):  # The counter is an index, or an offset.
                places = ((offset if in_bytes else index, flag) for index, offset, flag in members)
                below = (
                    ~counter.like(min(place, counter.mask)).ult(counter) | flag for place, flag in places
                )
                yield Template([graph.all(below)], Integer.of)
