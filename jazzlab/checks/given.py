"""Reads `given`: which parameters are fixed, ranged over, buffers of a stated size, or the same pointer."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from types import FunctionType
from typing import Any

from jazzlab.checks.budget import GaveUp
from jazzlab.checks.contracts import Contract, ContractError, python_name
from jazzlab.checks.slips import slip_in_function
from jazzlab.language import ir
from jazzlab.language.types import INT, ArrayType, Type, WordType, width
from jazzlab.words.concrete import signed

MOST_CASES = 10_000
LARGEST_BUFFER = 1 << 20

Given = str | Mapping[str, Any] | None


@dataclass(frozen=True)
class Buffer:
    size: int
    contents: bytes | None = None


@dataclass(frozen=True)
class SameAs:
    name: str


Setting = int | list[int] | Buffer | SameAs
Case = dict[str, Setting]

_HINT = "Write, for example: given inlen=range(65), in=buffer(inlen), out=in"


def entries(given: Given) -> dict[str, Any]:
    """Each parameter's Python text or value, in the order written."""
    if not isinstance(given, str):
        return dict(given or {})
    pieces = re.split(r"(?:^|,)\s*(\w+)\s*=(?!=)", given)
    if pieces[0].strip() or len(set(pieces[1::2])) < len(pieces[1::2]):
        raise ContractError("`given` must be a list of NAME=VALUE, each name once", hint=_HINT)
    return {name: text.strip() for name, text in zip(pieces[1::2], pieces[2::2], strict=True)}


def cases(function: ir.Function, given: Given, where: Mapping[str, Any] | None) -> list[Case]:
    parameters = {parameter.name: parameter for parameter in function.parameters}
    wanted = list(entries(given).items())
    for name, _ in wanted:
        if name not in parameters:
            raise ContractError(
                f"`{function.name}` has no parameter `{name}`",
                hint=f"Its parameters are: {', '.join(parameters)}.",
            )
    contracts = {
        name: _expression(name, value, where or {})
        for name, value in wanted
        if isinstance(value, str) and value not in parameters
    }

    def extend(case: Case) -> Iterator[Case]:
        if len(case) == len(wanted):
            yield case
            return
        name, value = wanted[len(case)]
        if isinstance(value, str) and value in parameters:
            value = _alias(parameters[name], parameters[value], case, dict(wanted))
        elif isinstance(value, str):
            known = {python_name(key): item for key, item in case.items()}
            value = contracts[name].concrete({"buffer": Buffer, **known})
        for setting in settings(parameters[name], value, function.pointer_types):
            yield from extend({**case, name: setting})

    found = list(islice(extend({}), MOST_CASES + 1))
    if not found or len(found) > MOST_CASES:
        count = f"more than {MOST_CASES} cases" if found else "no case at all"
        raise ContractError(f"`given` describes {count}", hint="Leave a word out to cover all its values.")
    return found


def _expression(name: str, text: str, where: Mapping[str, Any]) -> Contract:
    contract = Contract(f"given {name}", text, where)
    for function in map(where.get, sorted(contract.mentions)):
        if isinstance(function, FunctionType) and (slip := slip_in_function(function)):
            raise ContractError(f"in `{function.__name__}`, {slip.message}", hint=slip.hint)
    return contract


def _alias(parameter: ir.Var, other: ir.Var, case: Case, wanted: Mapping[str, Any]) -> Setting:
    if parameter.type != other.type or (other.name in wanted and other.name not in case):
        raise ContractError(
            f"`{parameter.name}={other.name}` needs both to have one type, and `{other.name}` to come first"
        )
    if all(var.storage.is_pointer for var in (parameter, other)) and (parameter.writable or other.writable):
        raise GaveUp(
            f"`{parameter.name}` and `{other.name}` cannot be one array: "
            "Jasmin assumes that a `mut ptr` overlaps no other",
            parameter.span,
            "For work in place, take one array, or take addresses as words.",
        )
    earlier = case.get(other.name)
    return earlier if isinstance(earlier, int | list | SameAs) else SameAs(other.name)


def settings(parameter: ir.Var, value: Any, pointers: Sequence[Type]) -> Iterator[Setting]:
    if isinstance(value, bytes | bytearray) and parameter.type in pointers:
        value = Buffer(len(value), bytes(value))
    if isinstance(value, SameAs):
        yield value
    elif isinstance(value, Buffer):
        if (
            parameter.type not in pointers
            or not isinstance(value.size, int)
            or not 0 <= value.size <= LARGEST_BUFFER
        ):
            raise ContractError(
                f"`{parameter.name}`: a buffer needs a {pointers[0]}, and 0 to {LARGEST_BUFFER} bytes"
            )
        yield value
    elif isinstance(parameter.type, ArrayType):
        if not isinstance(value, list | tuple | bytes) or len(value) != parameter.type.length:
            raise ContractError(
                f"`{parameter.name}` must be given as a list of {parameter.type.length} words"
            )
        yield [_fitting(parameter, item, parameter.type.element.bits) for item in value]
    else:
        bits = None if parameter.type == INT else width(parameter.type)
        for item in value if isinstance(value, range | list | tuple | set) else [value]:
            yield _fitting(parameter, item, bits)


def _fitting(parameter: ir.Var, value: object, bits: int | None) -> int:
    if not isinstance(value, int) or (bits is not None and not -(1 << bits - 1) <= value < 1 << bits):
        raise ContractError(f"{value!r} is not a value for `{parameter.type} {parameter.name}`", hint=_HINT)
    if bits is None:
        return int(value)
    word = value % (1 << bits)
    return signed(word, bits) if is_signed(parameter.type) else word


def is_signed(type_: Type) -> bool:
    return isinstance(type_, WordType) and type_.kind == "si"


def summarise(numbers: list[int]) -> str:
    """`0 to 64`, `16, 32, 48`, or `0 to 512 in steps of 64`."""
    numbers = sorted(set(numbers))
    step = numbers[1] - numbers[0] if len(numbers) > 3 else 0
    if step and numbers == list(range(numbers[0], numbers[-1] + 1, step)[: len(numbers) + 1]):
        return f"{numbers[0]} to {numbers[-1]}" + (f" in steps of {step}" if step > 1 else "")
    return ", ".join(map(str, numbers))
