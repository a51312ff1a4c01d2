"""Refuses names that would share an assembly label. jasminc writes `::` as `__`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from jazzlab.errors import JasminError
from jazzlab.language import ir
from jazzlab.language.flows import subtree
from jazzlab.source import Remark


def check_labels(exports: Sequence[ir.Function], unused: Iterable[ir.Var] = ()) -> None:
    """`unused` are globals that are emitted even if no export reads them."""
    statements = [statement for export in exports for statement in ir.statements(export)]
    called = [s.function for s in statements if isinstance(s, ir.Call) and not s.inlined]
    nodes = (node for statement in statements for part in ir.parts(statement) for node in subtree(part))
    read = (node.var for node in nodes if isinstance(node, ir.Ref | ir.Element | ir.Slice))
    data = [*unused, *(var for var in read if var.data is not None)]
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
