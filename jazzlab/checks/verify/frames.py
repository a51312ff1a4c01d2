"""The names that the clauses of one call of a function can use."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from jazzlab.checks.contracts import python_name
from jazzlab.checks.symbolic.inputs import concrete_view
from jazzlab.checks.verify.python.values import Group
from jazzlab.language import ir
from jazzlab.language.flows import subtree
from jazzlab.language.types import BOOL, ArrayType


@dataclass(eq=False)
class Frame:
    """Its values are as contracts see them, in a proof or in a run on numbers."""

    function: ir.Function
    entry: dict[str, Any] = field(default_factory=dict)
    """Each parameter on entry: for a buffer, its bytes."""

    def before(self) -> dict[str, Any]:
        return constants(self.function) | self.entry | {"old": Group("old", self.entry)}

    def after(self, results: Sequence[Any], buffers: Mapping[str, Any]) -> dict[str, Any]:
        result = tuple(results) if len(results) > 1 else results[0] if results else None
        return self.before() | {"res": result, "after": Group("after", buffers)}

    def in_loop(self, variables: Mapping[str, Any], buffers: Mapping[str, Any]) -> dict[str, Any]:
        groups = {"old": Group("old", self.entry), "now": Group("now", buffers)}
        return constants(self.function) | dict(variables) | groups


def constants(function: ir.Function) -> dict[str, Any]:
    return {name: _constant(value) for name, value in function.constants.items()}


def _constant(value: ir.Const | ir.Var) -> Any:
    if isinstance(value, ir.Const):
        return bool(value.value) if value.type == BOOL else concrete_view(value.type, value.value)
    return from_bytes(value, value.data or b"")


def from_bytes(var: ir.Var, data: Sequence[int]) -> Any:
    size = var.type.element.size if isinstance(var.type, ArrayType) else len(data)
    words = [int.from_bytes(data[start : start + size], "little") for start in range(0, len(data), size)]
    return concrete_view(var.type, words if isinstance(var.type, ArrayType) else words[0])


def visible(function: ir.Function, loop: ir.While) -> dict[str, ir.Var]:
    """The variables that a loop's clauses may name. Of two with one name, the later before the loop."""
    start = (loop.keyword or loop.span).start
    end = max(start, loop.condition.span.start)
    variables = sorted(_variables(function), key=lambda var: var.span.start)
    return {python_name(var.name): var for var in variables if var.span.start < end and var.data is None}


def _variables(function: ir.Function) -> Iterator[ir.Var]:
    yield from function.parameters
    for statement in ir.walk(function.body):
        yield from [statement.counter] if isinstance(statement, ir.For) else []
        for node in (node for part in ir.parts(statement) for node in subtree(part)):
            if isinstance(node, ir.Ref | ir.Element | ir.Slice):
                yield node.var
