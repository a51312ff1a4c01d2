"""What `given` says of each parameter, where a buffer's size may be any expression in the others."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from jazzlab.checks.contracts import Number, python_name
from jazzlab.checks.given import MOST_CASES, Buffer, Case, SameAs, settings
from jazzlab.checks.symbolic.integers import Integer
from jazzlab.checks.verify.clauses import Clause, ClauseError, contract_of
from jazzlab.checks.verify.python.interpreter import Interpreter
from jazzlab.checks.verify.python.sequences import extreme
from jazzlab.checks.verify.python.values import SEQUENCES, Bytes
from jazzlab.language import ir
from jazzlab.language.types import INT, ArrayType, Type

_MOST_LISTED = 128
"""Up to this many values of a word are proved one by one, which lets a loop on it be unrolled."""


@dataclass(frozen=True, eq=False)
class Layout:
    """One way for the parameters to be buffers, or to be the same as one another."""

    sizes: dict[str, Clause | ir.Expr]
    aliases: dict[str, str]

    def owner(self, name: str) -> str:
        return self.aliases.get(name, name)

    def __str__(self) -> str:
        return ", ".join(f"{name} = {other}" for name, other in self.aliases.items())


def layouts(function: ir.Function) -> list[Layout]:
    contract, found = contract_of(function), [Layout({}, {})]
    names = {python_name(parameter.name): parameter.name for parameter in function.parameters}
    for name, clause in contract.given.items():
        options = _options(clause, names)
        found = [
            Layout(old.sizes, old.aliases | {name: option})
            if isinstance(option, str)
            else Layout(old.sizes | {name: option}, old.aliases)
            for old in found
            for option in options
        ] or found
    if contract.safety:
        actual = dict(zip(contract.safety.parameters, function.parameters, strict=True))
        for pointer, size in contract.safety.buffers:
            if any(actual[pointer].name in layout.sizes for layout in found):
                raise ClauseError(
                    f"the size of `{pointer.name}` is stated twice", size.span, hint="Keep one."
                )
            found = [Layout(old.sizes | {actual[pointer].name: size}, old.aliases) for old in found]
    for layout in found:
        for name, other in layout.aliases.items():
            if other in layout.aliases:
                raise ClauseError(
                    f"`{name}` is the same as `{other}`, which is itself the same as another",
                    contract.given[name].span,
                    hint="Name the first of them each time.",
                )
    return found


def _options(clause: Clause, parameters: Mapping[str, str]) -> list[Clause | str]:
    """The sizes and the other parameters that a pointer is given as. None for a number or an array."""
    nodes = clause.node.elts if isinstance(clause.node, ast.List | ast.Tuple) else [clause.node]
    options: list[Clause | str] = []
    for node in nodes:
        match node:
            case ast.Call(func=ast.Name(id="buffer"), args=[size], keywords=[]):
                options.append(Clause("given", size, clause.span, clause.source))
            case ast.Name(id=name) if name in parameters:
                options.append(parameters[name])
    if options and len(options) < len(nodes):
        message = "a list in `given` holds either numbers, or buffers and names of parameters"
        raise ClauseError(message, clause.span, hint="Write, for example: out=[buffer(n), in_]")
    return options


def value_clauses(function: ir.Function) -> dict[ir.Var, Clause]:
    """The parameters for which `given` lists the values."""
    given = contract_of(function).given
    names = {python_name(parameter.name): parameter.name for parameter in function.parameters}
    by_name = {parameter.name: parameter for parameter in function.parameters}
    return {by_name[name]: clause for name, clause in given.items() if not _options(clause, names)}


def cases(
    function: ir.Function, layout: Layout, python: Interpreter, names: Mapping[str, Any], fixed: Case
) -> list[Case]:
    """Each case fixes the parameters that have few values. The others are held to theirs by `allowed`."""
    parameters = {parameter.name: parameter for parameter in function.parameters}
    found: list[Case] = [dict(fixed)]
    pointers = function.pointer_types
    for var, clause in value_clauses(function).items():
        found = [more for case in found for more in _extended(case, var, clause, python, names, pointers)]
        if len(found) > MOST_CASES:
            raise ClauseError(f"`given` describes more than {MOST_CASES} cases", clause.span)
    for case in found:
        for name in layout.sizes:
            case[name] = next(settings(parameters[name], Buffer(0), pointers))
        for name, other in layout.aliases.items():
            if parameters[name].type != parameters[other].type or isinstance(
                parameters[name].type, ArrayType
            ):
                span = contract_of(function).given[name].span
                raise ClauseError(f"`{name}={other}` needs two words of one type", span)
            case[name] = SameAs(other)
    return found


def _extended(
    case: Case,
    var: ir.Var,
    clause: Clause,
    python: Interpreter,
    names: Mapping[str, Any],
    pointers: Sequence[Type],
) -> Iterator[Case]:
    known = {**names, **{python_name(name): value for name, value in case.items()}}
    mentioned = {node.id for node in ast.walk(clause.node) if isinstance(node, ast.Name)}
    if var.name in case or any(known.get(name, 0) is None for name in mentioned):
        yield case
        return
    value = _listed(var, clause, python, known)[0]
    if var.type != INT and isinstance(value, range) and len(value[: _MOST_LISTED + 1]) > _MOST_LISTED:
        yield case
        return
    yield from ({**case, var.name: setting} for setting in settings(var, value, pointers))


def _listed(
    var: ir.Var, clause: Clause, python: Interpreter, names: Mapping[str, Any]
) -> tuple[Any, Integer]:
    value, defined = python.evaluate(clause, names)
    if isinstance(value, Bytes) and not isinstance(var.type, ArrayType):
        raise ClauseError(
            f"`{var.name}` cannot be given as bytes here",
            clause.span,
            hint=f"Write {var.name}=buffer({len(value)}), and state its contents in `requires`.",
        )
    return value, defined


def allowed(var: ir.Var, clause: Clause, python: Interpreter, names: Mapping[str, Any]) -> tuple[Number, Any]:
    """Whether the parameter has one of its listed values, and that parameter with the range that follows."""
    value, actual = _listed(var, clause, python, names)[0], names[python_name(var.name)]
    if isinstance(var.type, ArrayType):
        assert isinstance(var.type.element.bits, int)
        size = 1 << var.type.element.bits
        same = (word % size == item % size for word, item in zip(actual, value, strict=True))
        return python.theory.all(same), actual
    options = value if isinstance(value, SEQUENCES) else [value]
    # As in `%prove`, -1 stands for the word with all bits set.
    size = 0 if var.type == INT else 1 << getattr(var.type, "bits", 1)
    readings = [python.member(actual + shift, options) for shift in {0, -size, size}]
    inside = python.negation(python.theory.all(map(python.negation, readings)))
    if isinstance(options, range) and options.step > 0 and 0 <= options.start < options.stop <= size // 2:
        width, actual = getattr(actual, "width", None), extreme("min", actual, options[-1])
        if isinstance(actual, Integer):
            actual.width = width
    return inside, actual
