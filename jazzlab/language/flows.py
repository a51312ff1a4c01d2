"""Which expressions can give a variable its value, in a function and its callees. Order is ignored."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from jazzlab.language import ir
from jazzlab.language.types import INT, Storage

Node = ir.Expr | ir.Target


class Flows:
    def __init__(self, function: ir.Function) -> None:
        self.statements = ir.statements(function)
        self.nodes = [node for s in self.statements for root in ir.parts(s) for node in subtree(root)]
        self.into: dict[ir.Var, list[tuple[ir.Statement, ir.Expr]]] = defaultdict(list)
        """For each variable, the expressions that it is computed from, each with its statement."""
        for statement in self.statements:
            for target, value in _pairs(statement):
                if isinstance(target, ir.Var | ir.Ref | ir.Element | ir.Slice):
                    self.into[target if isinstance(target, ir.Var) else target.var].append((statement, value))

    def sources(
        self,
        uses: Iterable[Node],
        read: Callable[[Node], Iterable[ir.Var]],
        through: Callable[[ir.Statement, ir.Expr], bool] = lambda *_: True,
    ) -> set[ir.Var]:
        """The variables whose values can reach these expressions, by the flows that `through` accepts.

        `read` picks the variables of one expression.
        """
        found, waiting = set(), [var for use in uses for var in read(use)]
        while waiting:
            if (var := waiting.pop()) not in found:
                found.add(var)
                waiting += [v for at, value in self.into[var] if through(at, value) for v in read(value)]
        return found


def subtree(node: Node) -> Iterator[Node]:
    """A node and every expression inside it."""
    yield node
    for operand in ir.operands(node):
        yield from subtree(operand)


def variables(node: Node) -> Iterator[ir.Var]:
    """The variables that a value is computed from, left to right. A load does not depend on its address."""
    if isinstance(node, ir.Ref | ir.Element | ir.Slice):
        yield node.var
    elif not isinstance(node, ir.Memory):
        for operand in ir.operands(node):
            yield from variables(operand)


def on_constants(node: Node) -> bool:
    """Whether it reads nothing but `inline int` variables, so that the compiler knows its value."""
    reads = (part for part in subtree(node) if isinstance(part, ir.Ref | ir.Element | ir.Memory))
    return all(isinstance(r, ir.Ref) and r.var.storage is Storage.INLINE and r.type == INT for r in reads)


def _pairs(statement: ir.Statement) -> Iterator[tuple[ir.Var | ir.Target, ir.Expr]]:
    match statement:
        case ir.Assign():
            yield statement.target, statement.value
        case ir.Call():
            yield from zip(statement.function.parameters, statement.arguments, strict=True)
            yield from zip(statement.targets, statement.function.results, strict=True)
        case ir.Execute() | ir.Builtin():
            yield from ((target, value) for target in statement.targets for value in statement.arguments)
        case ir.For():
            yield from ((statement.counter, bound) for bound in (statement.first, statement.last))
