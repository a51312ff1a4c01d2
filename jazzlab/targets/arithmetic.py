"""Sums and products with their carries and high halves, which every processor's instructions build on."""

from __future__ import annotations

from functools import partial

from jazzlab.words import Op, Word


def add_with_carry(a: Word, b: Word, carry: Word | None = None, op: Op = Op.ADD) -> tuple[Word, Word]:
    """The carry out and the sum, or with `Op.SUB` the borrow and the difference."""
    wide = a.zext(a.bits + 1).apply(op, b.zext(a.bits + 1))
    if carry is not None:
        wide = wide.apply(op, carry.zext(a.bits + 1))
    return wide.msb(), wide.low(a.bits)


subtract_with_borrow = partial(add_with_carry, op=Op.SUB)


def wide_product(a: Word, b: Word, signed: bool = False) -> tuple[Word, Word]:
    """The high and low halves."""
    low, high = (a.resize(2 * a.bits, signed) * b.resize(2 * a.bits, signed)).lanes(a.bits)
    return high, low
