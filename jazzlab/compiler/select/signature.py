"""The first and last instructions of a function: where its parameters arrive and its results leave."""

from __future__ import annotations

from jazzlab.compiler.machine import Value
from jazzlab.compiler.select.builder import Builder, is_register_array
from jazzlab.language import ir
from jazzlab.targets.x86.registers import ARGUMENTS, RESULTS


def enter(builder: Builder) -> None:
    function = builder.scope.function
    parameters = _values(builder, [ir.Ref(var, var.span) for var in function.parameters], "parameter")
    if function.kind != "export":
        builder.emit("entry", parameters, []).keep = True
        return
    # The calling convention fixes registers. A copy on each side frees the body from that, and
    # allocation removes the copies that turn out not to be needed.
    _check_count(builder, parameters, ARGUMENTS, "parameters")
    arrivals = [parameter.twin() for parameter in parameters]
    builder.emit("entry", arrivals, []).keep = True
    for parameter, arrival in zip(parameters, arrivals, strict=True):
        builder.copy(parameter, arrival, builder.span)


def leave(builder: Builder) -> None:
    function = builder.scope.function
    builder.span = (
        function.results[0].span.to(function.results[-1].span) if function.results else function.span
    )
    results = _values(builder, list(function.results), "result")
    if function.kind == "export":
        _check_count(builder, [result for result in results if not result.array], RESULTS, "results")
        leaving = {result: result.twin() for result in results if not result.array}
        for result, copy in leaving.items():
            builder.copy(copy, result, builder.span)
        results = [leaving.get(result, result) for result in results]
    builder.emit("return", [], results).keep = True


def _values(builder: Builder, nodes: list[ir.Ref], role: str) -> list[Value]:
    exported = builder.scope.function.kind == "export"
    homes = ("register", "vector") if exported else ("register", "vector", "mmx", "flag")
    values: list[Value] = []
    for node in nodes:
        var = node.var
        if is_register_array(var) and exported:
            raise builder.error(
                f"`{var.name}` is a register array, which cannot be a {role} of an exported function",
                f"Declare it as `reg ptr {var.type}`, or pass its cells separately.",
                node.span,
            )
        found = builder.cells(node) if is_register_array(var) else [builder.value(var)]
        if any(value.home not in homes for value in found):
            raise builder.error(
                f"the calling convention has no register for the {role} `{var.name}`, "
                f"a{'n MMX' * (found[0].home == 'mmx')} `{var.storage.value} {var.type}`",
                "Pass words as `reg` and arrays as `reg ptr`, or make this an `inline fn`.",
                node.span,
            )
        values += found
    return values


def _check_count(
    builder: Builder, values: list[Value], available: dict[str, tuple[str, ...]], what: str
) -> None:
    for bank, registers in available.items():
        count = sum(value.home == bank for value in values)
        if count > len(registers):
            raise builder.error(
                f"`{builder.scope.function.name}` has {count} {'vector ' * (bank == 'vector')}{what}, "
                f"and the calling convention has registers for only {len(registers)}",
                "Jasmin passes nothing on the stack: put the others in an array and pass a `reg ptr` to it.",
            )
