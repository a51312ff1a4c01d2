"""The names that the clauses of one call of a function can use."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from jazzlab.checks.contracts import python_name
from jazzlab.checks.symbolic.inputs import concrete_view
from jazzlab.checks.verify.python.values import Group
from jazzlab.language import ir
from jazzlab.language.types import BOOL, ArrayType


@dataclass(eq=False)
class Frame:
    """Its values are as contracts see them, in a proof or in a run on numbers."""

    function: ir.Function
    entry: dict[str, Any] = field(default_factory=dict)
    """Each parameter on entry: for a buffer, its bytes."""

    def before(self) -> dict[str, Any]:
        return constants(self.function.constants) | self.entry | {"old": Group("old", self.entry)}

    def after(self, results: Sequence[Any], buffers: Mapping[str, Any]) -> dict[str, Any]:
        result = tuple(results) if len(results) > 1 else results[0] if results else None
        return self.before() | {"res": result, "after": Group("after", buffers)}

    def in_loop(
        self, loop: ir.While, variables: Mapping[str, Any], buffers: Mapping[str, Any]
    ) -> dict[str, Any]:
        groups = {"old": Group("old", self.entry), "now": Group("now", buffers)}
        return constants(loop.named) | dict(variables) | groups


def constants(named: Mapping[str, ir.Const | ir.Var]) -> dict[str, Any]:
    return {
        python_name(k): _constant(v)
        for k, v in named.items()
        if isinstance(v, ir.Const) or v.data is not None
    }


def _constant(value: ir.Const | ir.Var) -> Any:
    if isinstance(value, ir.Const):
        return bool(value.value) if value.type == BOOL else concrete_view(value.type, value.value)
    return from_bytes(value, value.data or b"")


def from_bytes(var: ir.Var, data: Sequence[int]) -> Any:
    size = var.type.element.size if isinstance(var.type, ArrayType) else len(data)
    words = [int.from_bytes(data[start : start + size], "little") for start in range(0, len(data), size)]
    return concrete_view(var.type, words if isinstance(var.type, ArrayType) else words[0])


def visible(loop: ir.While) -> dict[str, ir.Var]:
    """The variables that a loop's clauses name."""
    named = loop.named.items()
    return {python_name(name): var for name, var in named if isinstance(var, ir.Var) and var.data is None}
