"""Finds where the EasyCrypt model that `jasmin2ec` makes of a function differs from its machine code.

It reads the typed program, so it needs no official tool. docs/trust.md lists the differences. It may import
what `toolchain` may.

    for difference in differences(program.module, ["f"]):
        print(difference.span.place, difference.message)
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from jazzlab.language import ir, needed
from jazzlab.language.checker.operations import NEGATIVE_DIVISOR
from jazzlab.language.miscompiled import miscompiled
from jazzlab.toolchain.fidelity import integers, leaks, names, values
from jazzlab.toolchain.fidelity.difference import Difference

__all__ = ["Difference", "differences", "modelled"]


def modelled(module: ir.Module, roots: Sequence[str]) -> list[ir.Function]:
    """The functions in the model of `roots`, callees first."""
    return list(dict.fromkeys(each for root in roots for each in ir.reachable(module.function(root))))


def differences(module: ir.Module, roots: Sequence[str], leakage: bool = False) -> list[Difference]:
    """The differences in `roots` and all that they call, certain ones first."""
    found = dict.fromkeys(_search(module, roots, leakage))
    return sorted(found, key=lambda difference: not difference.certain)


def _search(module: ir.Module, roots: Sequence[str], leakage: bool) -> Iterator[Difference]:
    definitions = needed(module.definitions, roots)
    unread = [module.errors[name] for each in definitions for name in each.names if name in module.errors]
    for error in unread:
        message = f"the model could not be compared with this code: {error.message}"
        yield Difference(message, error.span or definitions[-1].span, certain=False)
    if unread:
        return
    functions = modelled(module, roots)
    if not module.target.embedded:
        message = f"the library for {module.target.name} has not been compared with the processor"
        yield Difference(message, functions[-1].span, certain=False)
        return
    for function in functions:
        yield from values.differences(function)
        yield from integers.differences(function)
        yield from leaks.differences(function) if leakage else ()
        if fault := miscompiled(function):
            yield Difference(fault.message, fault.span or function.span, fault.hint)
    defined = {name for definition in definitions for name in definition.names}
    yield from names.differences(functions, (var for name, var in module.globals.items() if name in defined))
    # The type checker has already computed a division of constants, and left this warning in its place.
    for message, span in module.warnings:
        inside = span and any(
            d.span.source is span.source and d.span.start <= span.start < d.span.end for d in definitions
        )
        if message == NEGATIVE_DIVISOR and span and inside:
            yield Difference(message, span, integers.DIVISION_HINT)
