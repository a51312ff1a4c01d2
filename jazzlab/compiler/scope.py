"""The variables of one function body. Each inlined call has a scope of its own."""

from __future__ import annotations

from collections.abc import Iterable

from jazzlab.errors import JasminError
from jazzlab.language import ir
from jazzlab.source import Remark, Span


class Scope:
    __slots__ = ("call", "caller", "depth", "function", "known")

    def __init__(self, function: ir.Function, call: Span | None = None, caller: Scope | None = None) -> None:
        self.function = function
        self.call = call
        self.caller = caller
        self.depth: int = caller.depth + 1 if caller else 0
        self.known: dict[ir.Var, ir.Expr] = {}
        """During expansion, the values of its `inline` and `global` variables."""

    def error(
        self,
        message: str,
        span: Span,
        hint: str,
        related: Iterable[Remark] = (),
        kind: type[JasminError] = JasminError,
    ) -> JasminError:
        """An error that also shows the calls through which its line was reached."""
        remarks = list(related)
        scope = self
        while scope.caller is not None:
            remarks.append(Remark(f"`{scope.function.name}` is inlined here", scope.call))
            scope = scope.caller
        return kind(message, span, hint=hint, related=remarks)
