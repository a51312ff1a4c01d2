"""Guesses which arguments are pointers and which are lengths, from how their values are used."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from jazzlab.language import ir
from jazzlab.language.types import WordType

Reader = Callable[[ir.Expr], Iterable[ir.Var]]


def pointers_and_lengths(function: ir.Function) -> tuple[list[str], list[str]]:
    """A pointer reaches the base of an address. A length is no pointer, and reaches an offset or a test."""
    statements = [statement for callee in ir.reachable(function) for statement in ir.walk(callee.body)]
    nodes = [node for statement in statements for root in ir.parts(statement) for node in _nodes(root)]
    addresses = [node.address for node in nodes if isinstance(node, ir.Memory)]
    tests = [statement.condition for statement in statements if isinstance(statement, ir.If | ir.While)]
    pointers = _sources(addresses, statements, _base)
    counted = _sources([*addresses, *tests], statements, _variables)
    words = [parameter for parameter in function.parameters if isinstance(parameter.type, WordType)]
    return [p.name for p in words if p in pointers], [p.name for p in words if p in counted - pointers]


def _nodes(node: ir.Expr | ir.Target) -> Iterator[ir.Expr | ir.Target]:
    yield node
    for operand in ir.operands(node):
        yield from _nodes(operand)


def _variables(node: ir.Expr) -> Iterator[ir.Var]:
    """Those that the value is computed from. What is loaded does not come from its address."""
    if isinstance(node, ir.Ref | ir.Element):
        yield node.var
    elif not isinstance(node, ir.Memory):
        for operand in ir.operands(node):
            yield from _variables(operand)


def _base(node: ir.Expr) -> list[ir.Var]:
    return list(_variables(node))[:1]


def _sources(uses: Iterable[ir.Expr], statements: Iterable[ir.Statement], read: Reader) -> set[ir.Var]:
    """The variables whose values can flow into these expressions."""
    feeds: dict[ir.Var, list[ir.Var]] = defaultdict(list)
    for target, value in (flow for statement in statements for flow in _flows(statement)):
        if isinstance(target, ir.Var | ir.Ref | ir.Element):
            feeds[target if isinstance(target, ir.Var) else target.var] += read(value)
    found, waiting = set(), [var for use in uses for var in read(use)]
    while waiting:
        if (var := waiting.pop()) not in found:
            found.add(var)
            waiting += feeds[var]
    return found


def _flows(statement: ir.Statement) -> Iterator[tuple[ir.Var | ir.Target, ir.Expr]]:
    match statement:
        case ir.Assign():
            yield statement.target, statement.value
        case ir.Call():
            yield from zip(statement.function.parameters, statement.arguments, strict=True)
            yield from zip(statement.targets, statement.function.results, strict=True)
        case ir.Execute():
            yield from ((target, value) for target in statement.targets for value in statement.arguments)
