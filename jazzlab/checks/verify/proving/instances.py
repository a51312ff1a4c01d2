"""Chooses the indices at which to use a fact about every index."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from jazzlab.checks.symbolic.integers import Integer
from jazzlab.checks.symbolic.node import Form, Node
from jazzlab.checks.verify.proving.rewriting import Rewriter
from jazzlab.checks.verify.theory import Application, Quantifier, Symbol, Theory, substitute
from jazzlab.words.concrete import signed

_LONGEST_LIST = 1024
_LONGEST_STRIDE = 1 << 16


class _Trigger(NamedTuple):
    """The body at j reads the byte at `start + stride * j`."""

    memory: Symbol
    start: Node
    stride: int


def indices(
    rewriter: Rewriter, quantifier: Quantifier, met: Iterable[Application | Quantifier], widely: bool
) -> Iterator[Integer]:
    """Those at which its body reads the youngest buffer where the proof does; `widely`, any that may help."""
    theory = rewriter.theory
    triggers = _triggers(theory, quantifier)
    youngest = max((trigger.memory.age for trigger in triggers), default=0)
    for found in met:
        for memory, start, stride in triggers if isinstance(found, Application) else ():
            if (
                isinstance(found, Application)
                and memory is found.symbol
                and (widely or memory.age == youngest)
            ):
                distance = rewriter.index(found).bits(start.bits) - rewriter.word(start)
                yield _quotient(distance if stride > 0 else -distance, abs(stride))
    if widely:
        yield from map(theory.number, range(min(quantifier.longest_list, _LONGEST_LIST)))
        yield from (theory.number(0), quantifier.count - 1)


@cache
def _triggers(theory: Theory, quantifier: Quantifier) -> list[_Trigger]:
    found: list[_Trigger] = []
    for read in theory.mentioned([quantifier.example]):
        if isinstance(read, Application) and read.symbol.is_memory:
            offset, index = read.arguments[0].bits(theory.pointer_bits), quantifier.index
            start, second = (substitute([offset], {index: index.like(j)})[0] for j in (0, 1))
            if stride := _small(second - start):
                found.append(_Trigger(read.symbol, start, stride))
    # Of the bytes of one block, only the first is needed.
    return [
        trigger
        for trigger in found
        if not any(
            (other.memory, other.stride) == (trigger.memory, trigger.stride)
            and 0 < _small(trigger.start - other.start) < trigger.stride
            for other in found
        )
    ]


def _quotient(distance: Node, stride: int) -> Integer:
    """Taking the stride out of each term where it can, so that all the bytes of a block give one index."""
    if distance.form is Form.SUM and stride > 1:
        constant, *factors = (signed(factor, distance.bits) for factor in distance.data)
        if all(factor % stride == 0 for factor in factors):
            terms = zip(distance.arguments, (factor // stride for factor in factors), strict=True)
            return Integer.of(distance.graph.sum(distance.bits, constant // stride, terms))
        distance -= constant % stride if (distance - constant).zeros % stride == stride - 1 else 0
    return Integer.of(distance) // stride


def _small(difference: Node) -> int:
    value = Integer.of(difference, signed=True).known or 0
    return value if abs(value) <= _LONGEST_STRIDE else 0
