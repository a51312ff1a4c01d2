"""Runs a candidate counterexample in the interpreter. A check reports only those that fail there."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from jazzlab.checks.budget import GaveUp
from jazzlab.errors import JasminError, TooLarge, Unsupported
from jazzlab.interpreter import interpret
from jazzlab.interpreter.machine import OutOfTime
from jazzlab.language import ir
from jazzlab.language.types import INT, ArrayType, width

_MOST_SECONDS = 10


@dataclass(frozen=True)
class Outcome:
    """The results, final buffers or fault of one run."""

    function: str
    results: tuple[Any, ...]
    buffers: Mapping[str, bytes]
    """The final contents of each buffer, by the name of the parameter that points to it."""
    error: JasminError | None = None
    word_bits: tuple[int, ...] = ()
    """The width of each result, or of its elements; 0 for an `int`."""


@dataclass(frozen=True)
class Counterexample:
    inputs: Mapping[str, Any]
    """By parameter: an int, a list of ints, or a bytearray. One bytearray may serve two parameters."""
    outcomes: tuple[Outcome, ...]

    @property
    def arguments(self) -> tuple[Any, ...]:
        """Fresh arguments for `Program.call`."""
        return deepcopy(tuple(self.inputs.values()))

    def __str__(self) -> str:
        return ", ".join(f"{name} = {spell(value)}" for name, value in self.inputs.items())


def named(function: ir.Function, arguments: Sequence[Any]) -> dict[str, Any]:
    return {parameter.name: value for parameter, value in zip(function.parameters, arguments, strict=True)}


def replay(
    function: ir.Function, arguments: Sequence[Any], watched: Mapping[str, Any] | None = None
) -> Outcome:
    """Runs a function on copies of `arguments`. `watched` names the buffers, if its parameters do not."""
    arguments, watched = deepcopy((arguments, named(function, arguments) if watched is None else watched))
    try:
        value = interpret(function, *arguments, timeout=_MOST_SECONDS)
    except (OutOfTime, TooLarge, Unsupported) as error:
        raise GaveUp(f"the interpreter could not replay an input: {error.message}", error.span) from None
    except JasminError as error:
        return Outcome(function.name, (), {}, error)
    results = value if isinstance(value, tuple) else () if value is None else (value,)
    buffers = {name: bytes(buffer) for name, buffer in watched.items() if isinstance(buffer, bytearray)}
    types = [r.type.element if isinstance(r.type, ArrayType) else r.type for r in function.results]
    return Outcome(function.name, results, buffers, None, tuple(0 if t == INT else width(t) for t in types))


def spell(value: Any) -> str:
    """A value as Python text, in hexadecimal."""
    if isinstance(value, bytes | bytearray):
        return f'bytearray.fromhex("{value.hex()}")'
    if isinstance(value, list):
        return f"[{', '.join(map(spell, value))}]"
    return str(value) if -10 < value < 10 else hex(value)
