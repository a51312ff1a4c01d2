"""Guesses which parameters are pointers and which are lengths, from how their values are used."""

from __future__ import annotations

from jazzlab.language import ir
from jazzlab.language.flows import Flows, Node, variables
from jazzlab.language.types import WordType, width

_KEEP_A_POINTER = ("LEA", "MOV", "MOVX", "MV", "ADD", "ADDI", "protect")


def pointer_parameters(function: ir.Function) -> list[ir.Var]:
    """The parameters that addresses are based on. In `a + b` that is `a`, if it comes from a parameter."""
    flows = Flows(function)

    def bases(node: Node) -> list[ir.Var]:
        match node:
            case ir.Binary(op="+") if flows.sources([node.left], variables).isdisjoint(function.parameters):
                return bases(node.right)
            case ir.Binary(op="+" | "-" | "|" | "&"):
                return bases(node.left)
            case ir.Cast():
                return bases(node.operand)
            case ir.Select():
                return bases(node.then) + bases(node.otherwise)
        return [node.var] if isinstance(node, ir.Ref | ir.Element) else []

    def keeps_pointer(statement: ir.Statement, value: ir.Expr) -> bool:
        if not isinstance(statement, ir.Execute):
            return True
        return statement.instruction.family in _KEEP_A_POINTER and value is statement.arguments[0]

    addresses = _addresses(flows)
    found, widths = flows.sources(addresses, bases, keeps_pointer), {width(node.type) for node in addresses}
    return [
        p
        for p in function.parameters
        if p in found and isinstance(p.type, WordType) and p.type.bits in widths
    ]


def length_parameters(function: ir.Function) -> list[ir.Var]:
    """The words that are no pointers, and reach an address or a condition."""
    flows = Flows(function)
    tests = [statement.condition for statement in flows.statements if isinstance(statement, ir.If | ir.While)]
    found = flows.sources([*_addresses(flows), *tests], variables) - set(pointer_parameters(function))
    return [p for p in function.parameters if p in found and isinstance(p.type, WordType)]


def pointers_and_lengths(function: ir.Function) -> tuple[list[str], list[str]]:
    return [p.name for p in pointer_parameters(function)], [p.name for p in length_parameters(function)]


def _addresses(flows: Flows) -> list[ir.Expr]:
    cached = [s.arguments[0] for s in flows.statements if isinstance(s, ir.Execute) and s.touches_cache]
    return [node.address for node in flows.nodes if isinstance(node, ir.Memory)] + cached
