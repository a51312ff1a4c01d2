"""Words as expression trees, with constants folded. The interpreter prints them as Python."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from jazzlab.words.concrete import compute, signed
from jazzlab.words.word import Op, Word

Kind = Op | Literal["constant", "symbol", "extract", "concat", "sext", "choose", "lookup"]
_ZERO_IS_NEUTRAL = frozenset({Op.ADD, Op.SUB, Op.OR, Op.XOR, Op.SHL, Op.LSHR, Op.ASHR})


@dataclass(eq=False, repr=False, slots=True)
class Term(Word):
    kind: Kind
    bits: int
    parts: tuple[Term, ...] = ()
    number: int = 0
    """The value of a constant, or the lowest bit of an extract."""
    name: str = ""
    table: tuple[int, ...] = ()

    @classmethod
    def symbol(cls, name: str, bits: int) -> Term:
        return cls("symbol", bits, name=name)

    @classmethod
    def of(cls, value: int, bits: int) -> Term:
        return cls("constant", bits, number=value & ((1 << bits) - 1))

    @property
    def known(self) -> int | None:
        return self.number if self.kind == "constant" else None

    def constant(self, value: int, bits: int) -> Term:
        return Term.of(value, bits)

    def apply(self, op: Op, other: Term) -> Term:
        assert self.bits == other.bits, (op, self.bits, other.bits)
        if self.known is not None and other.known is not None:
            return Term.of(compute(op, self.known, other.known, self.bits), op.result_bits(self.bits))
        if other.known == 0 and op in _ZERO_IS_NEUTRAL:
            return self
        return Term(op, op.result_bits(self.bits), (self, other))

    def extract(self, low: int, bits: int) -> Term:
        if bits == self.bits:
            return self
        if self.kind == "constant":
            return Term.of(self.number >> low, bits)
        if self.kind == "extract":
            return self.parts[0].extract(self.number + low, bits)
        if self.kind == "concat":
            below, above = self.parts
            if low + bits <= below.bits:
                return below.extract(low, bits)
            if low >= below.bits:
                return above.extract(low - below.bits, bits)
        return Term("extract", bits, (self,), low)

    def concat(self, high: Term) -> Term:
        bits = self.bits + high.bits
        if self.kind == high.kind == "constant":
            return Term.of(high.number << self.bits | self.number, bits)
        adjacent = self.kind == high.kind == "extract" and self.number + self.bits == high.number
        if adjacent and self.parts[0] is high.parts[0]:
            return self.parts[0].extract(self.number, bits)
        return Term("concat", bits, (self, high))

    def sext(self, bits: int) -> Term:
        if self.kind == "constant":
            return Term.of(signed(self.number, self.bits), bits)
        return Term("sext", bits, (self,))

    def choose(self, then: Term, otherwise: Term) -> Term:
        if self.kind == "constant":
            return then if self.number else otherwise
        return Term("choose", then.bits, (self, then, otherwise))

    def lookup(self, table: Sequence[int], bits: int) -> Term:
        if self.kind == "constant":
            return Term.of(table[self.number], bits)
        return Term("lookup", bits, (self,), table=tuple(table))
