"""Checks that `#unspill(x)` gives back the value that `x` has anyway, as the semantics says it does."""

from __future__ import annotations

from jazzlab.errors import JasminError
from jazzlab.language import ir
from jazzlab.source import Remark, Span

_Saved = dict[ir.Var, Span | None]
"""Each variable that has been spilled, with the statement that has overwritten it since, if one has."""


def check_spills(function: ir.Function) -> None:
    if any(isinstance(s, ir.Builtin) and s.name == "unspill" for s in ir.walk(function.body)):
        _block(function.body, {}, {})


def _block(block: ir.Block, saved: _Saved, heads: dict[int, _Saved]) -> _Saved:
    saved = dict(saved)
    for statement in block:
        match statement:
            case ir.Builtin(name="spill"):
                saved |= {node.var: None for node in statement.arguments if isinstance(node, ir.Ref)}
            case ir.Builtin(name="unspill"):
                for node in statement.arguments:
                    _check_saved(node, saved)
            case ir.Assign():
                _overwrite((statement.target,), statement.span, saved)
            case ir.Execute() | ir.Builtin() | ir.Call():
                _overwrite(statement.targets, statement.span, saved)
            case ir.If():
                saved = _join(_block(statement.then, saved, heads), _block(statement.otherwise, saved, heads))
            case ir.For() | ir.While():
                saved = _loop(statement, saved, heads)
    return saved


def _loop(loop: ir.For | ir.While, saved: _Saved, heads: dict[int, _Saved]) -> _Saved:
    """Starts from what an earlier visit found, so that nested loops do not cost exponential time."""
    wider = _join(heads.get(id(loop), saved), saved)
    while True:
        head = heads[id(loop)] = wider
        at_test = _block(loop.before if isinstance(loop, ir.While) else (), head, heads)
        wider = _join(head, _block(loop.body, at_test, heads))
        if wider == head:
            return at_test


def _join(first: _Saved, second: _Saved) -> _Saved:
    return {var: first[var] or second[var] for var in first if var in second}


def _overwrite(targets: tuple[ir.Target, ...], span: Span, saved: _Saved) -> None:
    for target in targets:
        if isinstance(target, ir.Ref | ir.Element | ir.Slice) and target.var in saved:
            saved[target.var] = span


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
