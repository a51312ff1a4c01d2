"""Names that mean something else once `jasmin2ec` has written them in EasyCrypt."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from jazzlab.language import ir
from jazzlab.toolchain.fidelity.difference import Difference
from jazzlab.toolchain.fidelity.values import subexpressions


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


def _in_model(name: str) -> str:
    return (name[0].lower() + name[1:]).replace(":", "_")


def _hidden_instructions(function: ir.Function, globals_: Sequence[ir.Var]) -> Iterator[Difference]:
    """An instruction without arguments is a bare name in the model, which a variable can hide."""
    statements = list(ir.walk(function.body))
    nodes = (node for each in statements for part in ir.parts(each) for node in subexpressions(part))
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
