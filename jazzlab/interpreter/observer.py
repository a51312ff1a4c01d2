"""The callbacks through which the interpreter reports values, branches and memory accesses."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from jazzlab.language import ir


@dataclass(frozen=True)
class Access:
    """A read or write of a buffer, or of an array that lives in memory."""

    region: str
    offset: int
    size: int
    write: bool


Written = tuple[ir.Target, int, Any]
"""A target, its byte offset if it is part of an array, and its new value."""


class Observer:
    """A base class whose callbacks do nothing."""

    def enter(self, function: ir.Function, arguments: Sequence[Any]) -> None:
        pass

    def leave(self) -> None:
        pass

    def access(self, node: ir.Expr, access: Access) -> None:
        pass

    def slow_operands(self, node: ir.Expr | ir.Execute, operands: Sequence[int]) -> None:
        """The operands of something whose timing depends on them."""

    def declassify(self, value: Any) -> None:
        pass

    def branch(self, statement: ir.If | ir.While, taken: bool) -> None:
        pass

    def step(self, statement: ir.Statement, written: Sequence[Written]) -> None:
        pass
