"""Building blocks for vector semantics."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from jazzlab.targets.x86.notation import Semantics
from jazzlab.words import Word


def lanewise(bits: int, rule: Callable[..., Word]) -> Semantics:
    """Applies `rule` to corresponding lanes of every argument."""

    def semantics(*vectors: Word) -> list[Word]:
        columns = zip(*(vector.lanes(bits) for vector in vectors), strict=True)
        return [vectors[0].join([rule(*column) for column in columns])]

    return semantics


def lanewise_with(bits: int, rule: Callable[..., Word]) -> Semantics:
    """Like `lanewise`, but every lane sees the whole of the last argument: a count or an immediate."""
    return lambda *arguments: lanewise(bits, lambda *lanes: rule(*lanes, arguments[-1]))(*arguments[:-1])


def select(choices: Sequence[Word], index: Word) -> Word:
    """`choices[index]`, reading as many low bits of the index as it takes."""
    index = index.low(len(choices).bit_length() - 1)
    if (known := index.known) is not None:
        return choices[known]
    for flag in index.lanes(1):
        choices = [flag.choose(odd, even) for even, odd in zip(choices[::2], choices[1::2], strict=True)]
    return choices[0]


def saturate(value: Word, bits: int, signed: bool) -> Word:
    """A signed value, clamped to the range of a narrower signed or unsigned word."""
    least, most = (-(1 << bits - 1), (1 << bits - 1) - 1) if signed else (0, (1 << bits) - 1)
    value = value.slt(least).choose(value.like(least), value)
    return value.slt(most).choose(value, value.like(most)).low(bits)
