"""How each instruction of Jasmin's EasyCrypt library compares with the processor.

library.json holds what EasyCrypt computed. benchmarks/easycrypt_library.py writes it.
"""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from jazzlab import host
from jazzlab.language import ir
from jazzlab.targets.descriptor import FLAGS, Instruction, Partial, Result
from jazzlab.toolchain.fidelity.difference import Difference
from jazzlab.words.term import Term

TABLE = Path(__file__).with_name("library.json")


@cache
def entries() -> Mapping[str, Mapping[str, Any]]:
    """By instruction: how many "cases" were compared and an example for each result that "differs", or
    why it was "not evaluated". "abstract" marks one that rests on operators which the library leaves open.
    """
    table: dict[str, Mapping[str, Any]] = json.loads(host.read_text(TABLE))["instructions"]
    return table


def result_names(instruction: Instruction) -> list[str]:
    """A flag's name, or the number of a word among the results that are not flags."""
    numbers = iter(range(1, len(instruction.outputs) + 1))
    return [
        port.implicit if port.implicit in FLAGS else f"result {next(numbers)}" for port in instruction.outputs
    ]


def faulty_results(statement: ir.Execute) -> Iterator[tuple[ir.Target, Difference]]:
    """The targets to which the model may give another value than the processor does."""
    instruction = statement.instruction
    entry = entries().get(instruction.name, {})
    results = zip(statement.targets, result_names(instruction), _symbolic_results(statement), strict=True)
    for target, name, result in results:
        defined = result.defined.known if isinstance(result, Partial) else result is not None
        if "cases" not in entry:
            message = f"the library's `{instruction.name}` could not be compared with the processor"
            yield target, Difference(message, statement.span, certain=False)
        elif example := entry.get("differs", {}).get(name):
            hint = "Compute this value with another instruction."
            yield target, Difference(_describe(instruction, name, example), statement.span, hint)
        elif not defined:
            message = (
                f"`{instruction.name}` {'may leave' if defined is None else 'leaves'} {name} undefined here, "
                "but in the model it has one fixed value"
            )
            yield target, Difference(message, statement.span, "Do not read it.", certain=defined is not None)


def _symbolic_results(statement: ir.Execute) -> list[Result]:
    arguments = [
        Term.of(argument.value, port.bits) if isinstance(argument, ir.Const) else Term.symbol("x", port.bits)
        for argument, port in zip(statement.arguments, statement.instruction.inputs, strict=True)
    ]
    return list(statement.instruction.run(Term.of(0, 1), arguments))


def _describe(instruction: Instruction, name: str, example: Mapping[str, Any]) -> str:
    if example["model"] is None:
        return f"the processor computes {name} of `{instruction.name}`, but the library makes it a constant"
    numbers = (example["machine"], example["model"], *example["arguments"])
    machine, model, *arguments = (hex(each) if each > 255 else str(each) for each in numbers)
    call = f"{instruction.name}({', '.join(arguments)})"
    return f"{name} of `{call}` is {machine} on the processor, but {model} in Jasmin's EasyCrypt library"
