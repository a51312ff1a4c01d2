"""Names that mean something else once `jasmin2ec` has written them in EasyCrypt."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from jazzlab.language import ir
from jazzlab.language.flows import subtree
from jazzlab.language.types import INT, ArrayType, Type, WordType
from jazzlab.toolchain.fidelity.difference import Difference


def differences(functions: Sequence[ir.Function], globals_: Iterable[ir.Var]) -> Iterator[Difference]:
    owners: dict[str, ir.Function] = {}
    shared = list(globals_)
    for function in functions:
        name = _in_model(function.name)
        if (owner := owners.setdefault(name, function)) is not function:
            message = (
                f"`{owner.name}` and `{function.name}` both want the name `M.{name}`, and only one gets it"
            )
            yield Difference(message, function.span, "Rename one of them.")
        yield from _hidden_instructions(function, shared)
        yield from _mistakable([*shared, *function.parameters])


def _mistakable(variables: Sequence[ir.Var]) -> Iterator[Difference]:
    """Of two variables that want one name, the later is renamed, so a lemma that names it gets the other.

    If their types differ, EasyCrypt tells them apart.
    """
    owners: dict[tuple[str, Type | int], ir.Var] = {}
    for var in variables:
        name = _in_model(var.name)
        if (owner := owners.setdefault((name, _type_in_model(var.type)), var)) is not var:
            message = (
                f"`{owner.name}` and `{var.name}` both want the name `{name}` in the model, "
                "so a lemma about one may be about the other"
            )
            yield Difference(message, var.span, "Rename one of them.")


def _type_in_model(type_: Type) -> Type | int:
    """An array is known by its size in bytes, and every word-sized integer is an `int`."""
    if isinstance(type_, ArrayType):
        return type_.size
    return INT if isinstance(type_, WordType) and type_.kind != "u" else type_


def _in_model(name: str) -> str:
    return (name[0].lower() + name[1:]).replace(":", "_")


def _hidden_instructions(function: ir.Function, globals_: Sequence[ir.Var]) -> Iterator[Difference]:
    """An instruction without arguments is a bare name in the model, which a variable can hide."""
    statements = list(ir.walk(function.body))
    nodes = (node for each in statements for part in ir.parts(each) for node in subtree(part))
    variables = [*globals_, *function.parameters, *(node.var for node in nodes if isinstance(node, ir.Ref))]
    taken = {_in_model(var.name): var.name for var in variables}
    for statement in statements:
        if (
            isinstance(statement, ir.Execute)
            and not statement.arguments
            and statement.instruction.name in taken
        ):
            name = statement.instruction.name
            message = f"in the model, the variable `{taken[name]}` hides the instruction `#{name}`"
            yield Difference(message, statement.span, "Rename the variable.")
