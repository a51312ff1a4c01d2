"""Runs one function in every engine, on random inputs that the interpreter finds safe."""

from __future__ import annotations

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from jazzlab.checks.sampling import Sampler, describe, fresh
from jazzlab.engines import Engines
from jazzlab.errors import JasminError, Unavailable
from jazzlab.interpreter import Machine, OutOfTime, observe
from jazzlab.language import ir
from jazzlab.language.arguments import Buffer

_DRAWS_FOR_EACH_INPUT = 4


@dataclass(frozen=True)
class Results:
    function: str
    inputs: int
    """On how many the engines were compared."""
    difference: str = ""
    obstacle: str = ""
    """Why there was no input to compare on."""


def compare_results(
    engines: Engines, function: ir.Function, compilers: Sequence[str], inputs: int, seed: int, timeout: float
) -> Results:
    sampler, compared, obstacle = Sampler(function, random.Random(seed)), 0, ""
    for _ in range(inputs * _DRAWS_FOR_EACH_INPUT if function.parameters else 1):
        arguments = sampler.arguments()
        try:
            expected = _interpret(function, arguments, timeout, variant=0)
            if not compared and expected != _interpret(function, arguments, timeout, variant=1):
                return Results(function.name, 0, obstacle="it depends on addresses or on random bytes")
        except JasminError as error:
            obstacle = error.message
            if isinstance(error, OutOfTime) and not compared:
                break
            continue
        for compiler in compilers:
            values = fresh(arguments)
            try:
                outcome = (engines.run(function.name, values, compiler, timeout).value, values)
            except Unavailable as error:
                return Results(function.name, compared, obstacle=error.message)
            except JasminError as error:
                outcome = (error.message, [])
            if outcome != expected:
                given = ", ".join(f"{name}={describe(value)}" for name, value in arguments.items())
                what = f"{outcome[0]!r}, and the interpreter {expected[0]!r}"
                what = "other memory than the interpreter" if outcome[0] == expected[0] else what
                return Results(function.name, compared + 1, f"({given}): {compiler} gives {what}")
        compared += 1
        if compared == inputs:
            break
    return Results(function.name, compared, obstacle="" if compared else obstacle)


def _interpret(
    function: ir.Function, arguments: dict[str, Any], timeout: float, variant: int
) -> tuple[Any, list[Any]]:
    """Interprets one call. Each variant puts the buffers at other addresses, and draws other random bytes."""
    machine, values = Machine(timeout, random.Random(variant).randbytes), fresh(arguments)
    for _ in range(variant):
        machine.address_of(Buffer(b"", "padding"))
    return observe(function, values, None, machine), values
