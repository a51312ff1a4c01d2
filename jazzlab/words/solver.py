"""Words that are terms of the Z3 solver's bit-vector logic."""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import z3  # type: ignore[import-untyped]

from jazzlab.words.concrete import compute, signed
from jazzlab.words.word import Op, Word

_RULES: dict[Op, Callable[[Any, Any], Any]] = {
    Op.ADD: operator.add,
    Op.SUB: operator.sub,
    Op.MUL: operator.mul,
    Op.UDIV: z3.UDiv,
    Op.UREM: z3.URem,
    Op.SDIV: operator.truediv,
    Op.SREM: z3.SRem,
    Op.AND: operator.and_,
    Op.OR: operator.or_,
    Op.XOR: operator.xor,
    Op.SHL: operator.lshift,
    Op.LSHR: z3.LShR,
    Op.ASHR: operator.rshift,
    Op.EQ: operator.eq,
    Op.ULT: z3.ULT,
    Op.SLT: operator.lt,
}


@dataclass(eq=False, repr=False, slots=True)
class Symbolic(Word):
    """`term` is a Z3 bit-vector. Constants are folded, so that a shuffle by a constant only picks lanes."""

    term: Any
    bits: int
    _known: int | None = None

    @staticmethod
    def variable(name: str, bits: int) -> Symbolic:
        return Symbolic(z3.BitVec(name, bits), bits)

    @property
    def known(self) -> int | None:
        return self._known

    @property
    def is_set(self) -> Any:
        """This flag as a Z3 formula."""
        return self.term == 1

    def constant(self, value: int, bits: int) -> Symbolic:
        value &= (1 << bits) - 1
        return Symbolic(z3.BitVecVal(value, bits), bits, value)

    def apply(self, op: Op, other: Symbolic) -> Symbolic:
        bits = op.result_bits(self.bits)
        if self._known is not None and other._known is not None:
            return self.constant(compute(op, self._known, other._known, self.bits), bits)
        term = _RULES[op](self.term, other.term)
        if op in (Op.EQ, Op.ULT, Op.SLT):
            term = z3.If(term, z3.BitVecVal(1, 1), z3.BitVecVal(0, 1))
        return Symbolic(term, bits)

    def extract(self, low: int, bits: int) -> Symbolic:
        if self._known is not None:
            return self.constant(self._known >> low, bits)
        return Symbolic(z3.Extract(low + bits - 1, low, self.term), bits)

    def concat(self, high: Symbolic) -> Symbolic:
        if self._known is not None and high._known is not None:
            return self.constant(high._known << self.bits | self._known, self.bits + high.bits)
        return Symbolic(z3.Concat(high.term, self.term), self.bits + high.bits)

    def sext(self, bits: int) -> Symbolic:
        if self._known is not None:
            return self.constant(signed(self._known, self.bits), bits)
        return Symbolic(z3.SignExt(bits - self.bits, self.term), bits)

    def choose(self, then: Symbolic, otherwise: Symbolic) -> Symbolic:
        if self._known is not None:
            return then if self._known else otherwise
        return Symbolic(z3.If(self.is_set, then.term, otherwise.term), then.bits)

    def __repr__(self) -> str:
        return f"Symbolic({self.term})"
