"""Conditional assignments whose time shows their condition, on a processor that skips instructions."""

from __future__ import annotations

from jazzlab.language import ir
from jazzlab.language.flows import Node, subtree
from jazzlab.language.types import INT, Storage


def timed_conditions(statement: ir.Statement) -> list[ir.Expr]:
    """The conditions that guard a load, store, division or multiply-accumulate. A skip takes one cycle."""
    moves: list[tuple[Node, ir.Expr]] = []
    if isinstance(statement, ir.Assign):
        moves = [(statement.target, statement.value)]
    elif isinstance(statement, ir.Call):
        parameters = (ir.Ref(var, var.span) for var in statement.function.parameters)
        moves = list(zip(parameters, statement.arguments, strict=True))
    return [
        choice.condition
        for target, value in moves
        for choice in subtree(value)
        if isinstance(choice, ir.Select) and choice.type != INT
        if any(map(_is_slow, (target, *subtree(choice.then), *subtree(choice.otherwise))))
    ]


def _is_slow(node: Node) -> bool:
    match node:
        case ir.Ref(var=var) | ir.Element(var=var):
            # The compiler puts the definition of an inline word in its place, and that may be a load.
            return var.storage is not Storage.REG and var.type != INT
        case ir.Binary(op="+" | "-") if node.type != INT:
            # The product may stand under a cast, or anything else that the compiler removes.
            products = (part for part in subtree(node) if isinstance(part, ir.Binary) and part.op == "*")
            return any(product.type != INT for product in products)
        case ir.Binary(op="/" | "%"):
            return node.type != INT
    return isinstance(node, ir.Memory)
