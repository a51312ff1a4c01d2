"""Tells which runs could exhaust memory or time between two polls of the clock."""

from __future__ import annotations

from functools import lru_cache

from jazzlab.language import ir
from jazzlab.language.flows import Flows
from jazzlab.language.types import ArrayType

MEGABYTES = 1024
"""What such a run may use. The interpreter needs eight bytes for each byte of an array."""

_LIGHT_ARRAY_BYTES = 1 << 23
_LARGEST_LIGHT_ARRAY = 1 << 18
_LIGHT_STATEMENTS = 10**7


@lru_cache(maxsize=1024)
def is_heavy(function: ir.Function) -> bool:
    """Whether its arrays, or its calls if they were all inlined, are far beyond those of real programs."""
    nodes = Flows(function).nodes
    arrays = {node.var for node in nodes if isinstance(node, ir.Element | ir.Slice)}
    # Each use of a whole array may keep a copy of it.
    sizes = [item.type.size for item in (*nodes, *arrays) if isinstance(item.type, ArrayType)]
    statements: dict[ir.Function, int] = {}
    for callee in ir.reachable(function):
        body = ir.walk(callee.body)
        statements[callee] = sum(1 + (statements[s.function] if isinstance(s, ir.Call) else 0) for s in body)
    return (
        sum(sizes) > _LIGHT_ARRAY_BYTES
        or max(sizes, default=0) > _LARGEST_LIGHT_ARRAY
        or statements[function] > _LIGHT_STATEMENTS
    )
