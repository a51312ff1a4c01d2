"""Builds formulas in a normal form, so that two ways of computing one value often give one node.

Shuffles, shifts, rotations and masks dissolve into slices and concatenations. Sums and bitwise operations
forget their order and their brackets, and small logic is known by its truth table. Bitwise operations on
wide words are cut into lanes of `grain` bits, which is what makes vector code and scalar code meet.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from math import gcd

from jazzlab.checks.budget import Budget
from jazzlab.checks.symbolic.node import BITWISE, Form, Node, NodeTable, compute, cone
from jazzlab.checks.symbolic.truth_tables import Table, truth_table
from jazzlab.words import Op, concrete

_MOST_TERMS = 512
"""A longer sum or chain is kept whole inside the next one, so that a long loop takes linear time."""


class Graph(NodeTable):
    def __init__(self, budget: Budget, grain: int = 64, forget_carries: bool = False) -> None:
        """With `forget_carries`, an addition gives the same sum whether or not it yields its carry."""
        super().__init__(budget)
        self.grain = grain
        self.forget_carries = forget_carries
        self._by_truth_table: dict[Table, Node] = {}

    # Moving bits.

    def slice(self, word: Node, low: int, bits: int) -> Node:
        assert bits > 0 and low + bits <= word.bits
        if bits == word.bits:
            return word
        match word.form:
            case Form.CONSTANT:
                return self.constant(word.data >> low, bits)
            case Form.SLICE:
                return self.slice(word.arguments[0], word.data + low, bits)
            case Form.CONCAT:
                return self._slice_parts(word.arguments, low, low + bits)
            case Form.SIGN_EXTEND:
                (narrow,) = word.arguments
                low = min(low, narrow.bits - 1)
                return self.slice(narrow, low, min(bits, narrow.bits - low)).sext(bits)
            case Form.SUM if self.forget_carries and low == 0 and bits == word.bits - 1 and bits % 8 == 0:
                return self.sum(
                    bits, word.data[0], zip((a.low(bits) for a in word.arguments), word.data[1:], strict=True)
                )
        return self.make(Form.SLICE, bits, (word,), low)

    def _slice_parts(self, parts: Sequence[Node], start: int, end: int) -> Node:
        taken = []
        for part in parts:
            if end <= 0:
                break
            if start < part.bits:
                low = max(start, 0)
                taken.append(self.slice(part, low, min(end, part.bits) - low))
            start, end = start - part.bits, end - part.bits
        return self.concat(taken)

    def concat(self, words: Sequence[Node]) -> Node:
        if len(words) == 1:
            return words[0]
        parts: list[Node] = []
        for word in words:
            for part in word.arguments if word.form is Form.CONCAT else (word,):
                if parts and (joined := self._adjoin(parts[-1], part)) is not None:
                    parts[-1] = joined
                else:
                    parts.append(part)
        return (
            parts[0] if len(parts) == 1 else self.make(Form.CONCAT, sum(p.bits for p in parts), tuple(parts))
        )

    def _adjoin(self, low: Node, high: Node) -> Node | None:
        if low.form is high.form is Form.CONSTANT:
            return self.constant(high.data << low.bits | low.data, low.bits + high.bits)
        if (
            low.form is high.form is Form.SLICE
            and low.arguments == high.arguments
            and low.data + low.bits == high.data
        ):
            return self.slice(low.arguments[0], low.data, low.bits + high.bits)
        return None

    def sign_extend(self, word: Node, bits: int) -> Node:
        if bits == word.bits:
            return word
        if (word.zeros | word.ones) >> word.bits - 1:
            return word.concat(self.constant(-(word.ones >> word.bits - 1), bits - word.bits))
        return self.make(Form.SIGN_EXTEND, bits, word.arguments if word.form is Form.SIGN_EXTEND else (word,))

    def _shift(self, op: Op, word: Node, count: int) -> Node:
        if op is Op.ASHR:
            count = min(count, word.bits - 1)
            return word.extract(count, word.bits - count).sext(word.bits)
        if count == 0 or count >= word.bits:
            return word.like(0) if count else word
        if op is Op.SHL:
            return self.constant(0, count).concat(word.low(word.bits - count))
        return word.extract(count, word.bits - count).zext(word.bits)

    # Arithmetic.

    def apply(self, op: Op, a: Node, b: Node) -> Node:
        assert a.bits == b.bits, (op, a, b)
        if a.known is not None and b.known is not None:
            return self.constant(concrete.compute(op, a.known, b.known, a.bits), op.result_bits(a.bits))
        if op in BITWISE:
            return self.bitwise(op, (a, b))
        if op in (Op.ADD, Op.SUB):
            return self.sum(a.bits, 0, ((a, 1), (b, 1 if op is Op.ADD else -1)))
        if op in (Op.MUL, Op.EQ) and (a.known is not None or (b.known is None and a.number > b.number)):
            a, b = b, a
        if op is Op.MUL and b.known is not None:
            return self.sum(a.bits, 0, ((a, b.known),))
        if op in (Op.SHL, Op.LSHR, Op.ASHR) and b.known is not None:
            return self._shift(op, a, b.known)
        if op in (Op.EQ, Op.ULT, Op.SLT) and (answer := self._compare(op, a, b)) is not None:
            return answer
        return self.make(op, op.result_bits(a.bits), (a, b))

    def _compare(self, op: Op, a: Node, b: Node) -> Node | None:
        if a is b:
            return self.true if op is Op.EQ else self.false
        if op is Op.EQ and a.bits == 1:
            return ~(a ^ b)
        if op is Op.EQ and a.zeros & b.ones | a.ones & b.zeros:
            return self.false
        if op is Op.ULT and (a.largest < b.ones or a.ones >= b.largest):
            return self.true if a.largest < b.ones else self.false
        return None

    def sum(self, bits: int, constant: int, terms: Iterable[tuple[Node, int]]) -> Node:
        """`constant` plus each word times its factor."""
        factors: dict[Node, int] = {}
        for word, factor in terms:
            offset, inner = self._terms(word)
            constant += factor * offset
            for term, weight in inner:
                factors[term] = factors.get(term, 0) + factor * weight
        mask = (1 << bits) - 1
        words = sorted((word for word, factor in factors.items() if factor & mask), key=lambda w: w.number)
        weights = [factors[word] & mask for word in words]
        if not words:
            return self.constant(constant, bits)
        if len(words) == 1 and not constant & mask and weights[0].bit_count() == 1:
            return self._shift(Op.SHL, words[0], weights[0].bit_length() - 1)
        node = self.make(Form.SUM, bits, tuple(words), (constant & mask, *weights))
        # Each term is a multiple of the lowest bit that it can have.
        steps = [weight * (word.largest & -word.largest) for word, weight in zip(words, weights, strict=True)]
        multiple = gcd(constant, mask + 1, *steps)
        node.zeros = multiple - 1
        return node

    def _terms(self, word: Node) -> tuple[int, Iterable[tuple[Node, int]]]:
        if word.form is Form.CONSTANT:
            return word.data, ()
        if word.form is Form.SUM and len(word.arguments) <= _MOST_TERMS:
            return word.data[0], zip(word.arguments, word.data[1:], strict=True)
        # Not in an addition with its carry, which is one bit wider: doubling must keep that carry apart.
        if word.form is Form.CONCAT and len(word.arguments) == 2 and word.bits % 8 != 1:
            low, high = word.arguments
            if (
                low.known == 0
                and high.form is Form.SLICE
                and high.data == 0
                and high.arguments[0].bits == word.bits
            ):
                offset, terms = self._terms(high.arguments[0])  # a left shift is a multiplication
                return offset << low.bits, [(term, weight << low.bits) for term, weight in terms]
        return 0, ((word, 1),)

    # Logic.

    def _in_lanes(self, bits: int) -> bool:
        return bits > self.grain and bits % self.grain == 0

    def bitwise(self, op: Op, words: Sequence[Node]) -> Node:
        bits, mask = words[0].bits, words[0].mask
        if self._in_lanes(bits):
            columns = zip(*(word.lanes(self.grain) for word in words), strict=True)
            return self.concat([self.bitwise(op, column) for column in columns])
        if len(words) == 2 and (simple := self._overlay(op, *words)) is not None:
            return simple
        neutral = constant = mask if op is Op.AND else 0
        present: dict[Node, bool] = {}
        for word in words:
            for item in word.arguments if word.form is op and len(word.arguments) <= _MOST_TERMS else (word,):
                if item.known is not None:
                    constant = concrete.compute(op, constant, item.known, bits)
                else:
                    present[item] = not (op is Op.XOR and present.get(item))
        operands = sorted((item for item, kept in present.items() if kept), key=lambda item: item.number)
        if not operands or (op is not Op.XOR and constant == neutral ^ mask):
            return self.constant(constant, bits)
        if constant != neutral:
            operands.append(self.constant(constant, bits))
        if len(operands) == 1:
            return operands[0]
        node = self.make(op, bits, tuple(operands))
        table = truth_table(node)
        return node if table is None else self._by_truth_table.setdefault(table, node)

    def _overlay(self, op: Op, a: Node, b: Node) -> Node | None:
        """The result, if each of its bits is a bit of one word: a mask, or the halves of a rotation."""
        from_a, from_b = (b.ones, a.ones) if op is Op.AND else (b.zeros, a.zeros)
        if op is not Op.XOR:
            from_a |= a.zeros if op is Op.AND else a.ones
            from_b |= b.zeros if op is Op.AND else b.ones
        if from_a | from_b != a.mask:
            used = -(-(a.largest | b.largest).bit_length() // 8) * 8
            return self.bitwise(op, (a.low(used), b.low(used))).zext(a.bits) if used < a.bits else None
        parts, low = [], 0
        while low < a.bits:
            word, run = (a, from_a >> low) if from_a >> low & 1 else (b, ~from_a >> low)
            length = min((~run & run + 1).bit_length() - 1 if run != -1 else a.bits, a.bits - low)
            parts.append(word.extract(low, length))
            low += length
        return self.concat(parts)

    def choose(self, flag: Node, then: Node, otherwise: Node) -> Node:
        if flag.known is not None or then is otherwise:
            return otherwise if flag.known == 0 else then
        if flag.form is Op.XOR and flag.arguments[-1] is self.true:
            flag, then, otherwise = ~flag, otherwise, then
        if self._in_lanes(then.bits):
            pairs = zip(then.lanes(self.grain), otherwise.lanes(self.grain), strict=True)
            return self.concat([self.choose(flag, *pair) for pair in pairs])
        if then.bits == 1 and then.known is not None and otherwise.known is not None:
            return flag if then.known else ~flag
        node = self.make(Form.CHOICE, then.bits, (flag, then, otherwise))
        node.zeros, node.ones = then.zeros & otherwise.zeros, then.ones & otherwise.ones
        return node

    # Copying from another graph.

    def remake(self, node: Node, arguments: Sequence[Node]) -> Node:
        """A node of another graph, on new arguments."""
        self.span = node.span
        if node.form is Form.VARIABLE:
            return self.variable(node.data, node.bits)
        if node.form is Form.SUM:
            return self.sum(node.bits, node.data[0], zip(arguments, node.data[1:], strict=True))
        if isinstance(node.form, Op) and node.form in BITWISE:
            return self.bitwise(node.form, arguments)
        return compute(node, arguments, self.true)

    def adopt(self, roots: Sequence[Node], fixed: Mapping[str, int] | None = None) -> list[Node]:
        """Formulas of another graph in this one's normal form, with the variables in `fixed` replaced."""
        copies: dict[Node, Node] = {}
        for node in cone(roots):
            if fixed and node.form is Form.VARIABLE and node.data in fixed:
                copies[node] = self.constant(fixed[node.data], node.bits)
            else:
                copies[node] = self.remake(node, [copies[argument] for argument in node.arguments])
        return [copies[root] for root in roots]
