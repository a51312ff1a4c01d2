"""Merges words that are the same XOR of the same bits, however their shifts, masks and XORs are arranged.

Each bit is written as a set of atoms whose XOR it is. An atom is a bit of an input, or of an operation that
is not linear over GF(2). This settles AES's MixColumns and SHA-256's sigma functions with no solver.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import reduce
from operator import xor

from jazzlab.checks.symbolic.graph import Graph
from jazzlab.checks.symbolic.node import Form, Node, cone
from jazzlab.words import Op

Bit = frozenset[int]
Bits = tuple[Bit, ...]

_ZERO: Bit = frozenset()
_ONE: Bit = frozenset([0])
_MOST_ATOMS = 512
"""A longer XOR becomes an atom itself."""


def merge_linear(roots: Sequence[Node]) -> list[Node]:
    """Formulas equivalent to `roots`, in which words with the same bits are one node."""
    old = roots[0].graph
    graph, table = Graph(old.budget, old.grain, old.forget_carries), _Table()
    first_with: dict[Bits, Node] = {}
    copies: dict[Node, Node] = {}
    for node in cone(roots):
        copy = graph.remake(node, [copies[argument] for argument in node.arguments])
        bits = table.bits(copy)
        if copy.form is Op.EQ and table.bits(copy.arguments[0]) == table.bits(copy.arguments[1]):
            copies[node] = graph.true
        else:
            copies[node] = first_with.setdefault(bits, copy)
    return [copies[root] for root in roots]


class _Table:
    def __init__(self) -> None:
        self._bits: dict[Node, Bits] = {}
        self._atoms: dict[Hashable, int] = {}
        self._count = 1

    def bits(self, root: Node) -> Bits:
        for node in cone([root], self._bits.__contains__):
            self._bits[node] = self._read(node, [self._bits[argument] for argument in node.arguments])
        return self._bits[root]

    def _opaque(self, key: Hashable, width: int) -> Bits:
        first = self._atoms.setdefault((key, width), self._count)
        self._count = max(self._count, first + width)
        return tuple(frozenset([first + place]) for place in range(width))

    def _read(self, node: Node, operands: list[Bits]) -> Bits:
        match node.form:
            case Form.CONSTANT:
                return tuple(_ONE if node.data >> place & 1 else _ZERO for place in range(node.bits))
            case Form.SLICE:
                return operands[0][node.data : node.data + node.bits]
            case Form.CONCAT:
                return sum(operands, ())
            case Form.SIGN_EXTEND:
                return operands[0] + operands[0][-1:] * (node.bits - len(operands[0]))
            case Op.XOR:
                sums = (reduce(xor, column) for column in zip(*operands, strict=True))
                return tuple(
                    bit if len(bit) <= _MOST_ATOMS else self._opaque(("sum", bit), 1)[0] for bit in sums
                )
            case Op.AND | Op.OR:
                flip = _ONE if node.form is Op.OR else _ZERO
                columns = zip(*operands, strict=True)
                return tuple(self._product({bit ^ flip for bit in column}) ^ flip for column in columns)
            case Form.SUM if (placed := _placed(node, operands)) is not None:
                return placed
        return self._opaque((node.form, node.data, *operands), node.bits)

    def _product(self, factors: set[Bit]) -> Bit:
        factors.discard(_ONE)
        if _ZERO in factors:
            return _ZERO
        return self._opaque(frozenset(factors), 1)[0] if len(factors) > 1 else next(iter(factors), _ONE)


def _placed(total: Node, operands: Sequence[Bits]) -> Bits | None:
    """The bits of a sum that cannot carry, since no two of its shifted terms share a place."""
    bits = [_ONE if total.data[0] >> place & 1 else _ZERO for place in range(total.bits)]
    for operand, factor in zip(operands, total.data[1:], strict=True):
        for shift in (place for place in range(total.bits) if factor >> place & 1):
            for place, bit in enumerate(operand[: total.bits - shift], shift):
                if bit and bits[place]:
                    return None
                bits[place] = bit or bits[place]
    return tuple(bits)
