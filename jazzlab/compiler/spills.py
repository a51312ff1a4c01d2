"""Checks that a variable is spilled, and unchanged since, on every path to its `#unspill`."""

from __future__ import annotations

from jazzlab.errors import JasminError
from jazzlab.language import ir
from jazzlab.language.dataflow import Forward
from jazzlab.source import Remark, Span

_Saved = dict[ir.Var, Span | None]
"""Each variable that has been spilled, with the statement that has overwritten it since, if one has."""


def check_spills(function: ir.Function) -> None:
    if any(isinstance(s, ir.Builtin) and s.name == "unspill" for s in ir.walk(function.body)):
        _Spills().run(function.body, {})


class _Spills(Forward[_Saved]):
    def step(self, statement: ir.Statement, saved: _Saved) -> None:
        match statement:
            case ir.Builtin(name="spill"):
                saved |= {node.var: None for node in statement.arguments if isinstance(node, ir.Ref)}
            case ir.Builtin(name="unspill"):
                for node in statement.arguments:
                    _check_saved(node, saved)
            case _:
                for target in ir.destinations(statement):
                    if isinstance(target, ir.Ref | ir.Element | ir.Slice) and target.var in saved:
                        saved[target.var] = statement.span

    def join(self, first: _Saved, second: _Saved, at: ir.Statement) -> _Saved:
        return {var: first[var] or second[var] for var in first if var in second}


def _check_saved(node: ir.Expr, saved: _Saved) -> None:
    if not isinstance(node, ir.Ref):
        return
    name = node.var.name
    if node.var not in saved:
        message = f"`{name}` is unspilled, but it has not been spilled on every path to this line"
        raise JasminError(message, node.span, hint=f"Put `#spill({name});` before it.")
    if overwritten := saved[node.var]:
        raise JasminError(
            f"`{name}` has changed since it was spilled, so unspilling it would bring back an old value",
            node.span,
            hint=f"Put `#spill({name});` after the change, or make the change in another variable.",
            related=[Remark(f"`{name}` changes here", overwritten)],
        )
