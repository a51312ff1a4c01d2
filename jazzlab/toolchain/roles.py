"""Guesses which arguments are pointers and which are lengths, from how their values are used."""

from __future__ import annotations

from itertools import islice

from jazzlab.language import ir
from jazzlab.language.flows import Flows, variables
from jazzlab.language.types import WordType


def pointers_and_lengths(function: ir.Function) -> tuple[list[str], list[str]]:
    """A pointer reaches the base of an address. A length is no pointer, and reaches an offset or a test."""
    flows = Flows(function)
    addresses = [node.address for node in flows.nodes if isinstance(node, ir.Memory)]
    tests = [statement.condition for statement in flows.statements if isinstance(statement, ir.If | ir.While)]
    pointers = flows.sources(addresses, lambda node: islice(variables(node), 1))
    counted = flows.sources([*addresses, *tests], variables)
    words = [parameter for parameter in function.parameters if isinstance(parameter.type, WordType)]
    return [p.name for p in words if p in pointers], [p.name for p in words if p in counted - pointers]
