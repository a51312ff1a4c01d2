"""Well-typed programs that have no correct assembly. Both compilers refuse them here, with the cause."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from jazzlab.errors import JasminError
from jazzlab.language import ir
from jazzlab.source import Remark


def check_compilable(exports: Sequence[ir.Function], unused: Iterable[ir.Var] = ()) -> None:
    """`unused` are globals that are emitted even if no export reads them."""
    for error in filter(None, map(miscompiled, exports)):
        raise error
    _check_labels(exports, unused)


def miscompiled(function: ir.Function) -> JasminError | None:
    """The error for a statement, here or in a callee, whose instruction does not do what the source means.

    Jasmin assigns destinations from left to right, so `i, t[i] = #XCHG(i, t[i])` stores at the new `i`. A
    processor computes the address once, from the old one.
    """
    statements = (statement for callee in ir.reachable(function) for statement in ir.walk(callee.body))
    for statement in statements:
        match statement:
            case ir.Execute() | ir.Builtin(name="swap"):
                for earlier, later in combinations(statement.targets, 2):
                    if any(_reads(address, earlier) for address in ir.operands(later)):
                        return _error(statement, earlier, later)
    return None


def _reads(node: ir.Expr, target: ir.Target) -> bool:
    match node, target:
        case ir.Element(index=ir.Const(value=i)), ir.Element(index=ir.Const(value=j)) if i != j:
            return False  # Only a register array can be part of an address, and its cells do not overlap.
        case ir.Ref(var=one) | ir.Element(var=one), ir.Ref(var=other) | ir.Element(var=other) if one is other:
            return True
    return any(_reads(part, target) for part in ir.operands(node))


def _error(statement: ir.Statement, index: ir.Target, store: ir.Target) -> JasminError:
    first, second = index.span.text, store.span.text
    return JasminError(
        f"Jasmin stores to `{second}` with the new value of `{first}`, but the processor uses the old one",
        statement.span,
        hint=f"Exchange with another register, and assign that to `{first}` on a line of its own.",
    )


def _check_labels(exports: Sequence[ir.Function], unused: Iterable[ir.Var]) -> None:
    """jasminc writes `::` as `__`, even where that gives two things one label."""
    statements = [s for export in exports for f in ir.reachable(export) for s in ir.walk(f.body)]
    called = [s.function for s in statements if isinstance(s, ir.Call) and not s.inlined]
    data = [*unused, *_globals_in([part for statement in statements for part in ir.parts(statement)])]
    for things in (*called, *exports), data:
        owners: dict[str, ir.Function | ir.Var] = {}
        for thing in things:
            label = thing.name.replace("::", "__")
            if (first := owners.setdefault(label, thing)).name != thing.name:
                raise JasminError(
                    f"`{first.name}` and `{thing.name}` would both have the label `{label}`",
                    thing.span,
                    hint="Rename one of them: in assembly, `::` becomes `__`.",
                    related=[Remark("the other one is here", first.span)],
                )
    for export in exports if data else ():
        if export.name == "glob_data":
            raise JasminError(
                "`glob_data` is jasminc's label for the globals", export.span, hint="Rename it."
            )


def _globals_in(nodes: list[ir.Expr | ir.Target]) -> Iterator[ir.Var]:
    while nodes:
        node = nodes.pop()
        if isinstance(node, ir.Ref | ir.Element | ir.Slice) and node.var.data is not None:
            yield node.var
        nodes += ir.operands(node)
