"""Checks that `#unspill(x)` gives back the value that `x` has anyway, as the semantics says it does."""

from __future__ import annotations

from jazzlab.errors import JasminError
from jazzlab.language import ir
from jazzlab.source import Remark, Span

_Saved = dict[ir.Var, Span | None]
"""Each variable that has been spilled, with the statement that has overwritten it since, if one has."""


def check_spills(function: ir.Function) -> None:
    if any(isinstance(s, ir.Builtin) and s.name == "unspill" for s in ir.walk(function.body)):
        _block(function.body, {})


def _block(block: ir.Block, saved: _Saved) -> _Saved:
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
                saved = _join(_block(statement.then, saved), _block(statement.otherwise, saved))
            case ir.For():
                saved = _loop((), statement.body, saved)
            case ir.While():
                saved = _loop(statement.before, statement.body, saved)
    return saved


def _loop(before: ir.Block, body: ir.Block, head: _Saved) -> _Saved:
    while True:
        at_test = _block(before, head)
        wider = _join(head, _block(body, at_test))
        if wider == head:
            return at_test
        head = wider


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
