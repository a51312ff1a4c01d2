"""Recognises small pieces of bitwise logic by what they compute, however they are written."""

from __future__ import annotations

from functools import reduce

from jazzlab.checks.symbolic.node import BITWISE, Node
from jazzlab.words import Op, concrete

# The value of each of three inputs in the eight rows of a truth table.
_COLUMNS = (0b10101010, 0b11001100, 0b11110000)
_MOST_GATES = 8

Table = tuple[tuple[Node, ...], int]


def truth_table(root: Node) -> Table | None:
    """The inputs and the table of nested logic on at most three words. Equal ones mean equal words."""
    if root.bits == 1 or not any(argument.form in BITWISE for argument in root.arguments):
        return None
    gates, inputs, waiting = set(), set(), [root]
    while waiting:
        node = waiting.pop()
        if node.form in BITWISE:
            gates.add(node)
            waiting += node.arguments
        elif node.known != node.mask:
            inputs.add(node)
        if len(gates) > _MOST_GATES or len(inputs) > len(_COLUMNS):
            return None
    ordered = tuple(sorted(inputs, key=lambda node: node.number))
    rows = dict(zip(ordered, _COLUMNS, strict=False))
    for gate in sorted(gates, key=lambda node: node.number):
        rows[gate] = _combine(gate, [rows.get(argument, 0xFF) for argument in gate.arguments])
    return ordered, rows[root]


def _combine(gate: Node, columns: list[int]) -> int:
    op = gate.form
    assert isinstance(op, Op)
    return reduce(lambda a, b: concrete.compute(op, a, b, 8), columns)
