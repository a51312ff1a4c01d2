"""How arguments reach compiled code, and how results come back."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from jazzlab.engines.wrapper import INT_BYTES, Wrapper, size_of
from jazzlab.errors import JasminError
from jazzlab.language import ir
from jazzlab.language.arguments import Buffer, bind
from jazzlab.language.types import INT, ArrayType, Storage, WordType
from jazzlab.native import guarded
from jazzlab.native.invocation import Invocation
from jazzlab.native.library import Library
from jazzlab.native.memory import Region
from jazzlab.native.script import ARGUMENTS, VECTOR_SIZE

Bound = Sequence[int | Buffer | bytes]
"""What `bind` makes of Python arguments."""


class NotCallable(JasminError):
    """The function may be sound, but its generated wrapper cannot run natively."""


@dataclass(frozen=True)
class Prepared:
    """A call that is ready to be run, timed or inspected."""

    function: ir.Function
    wrapper: Wrapper | None
    invocation: Invocation
    regions: dict[ir.Var, Region]
    """The memory of each parameter that is passed by address."""

    def run(self, timeout: float | None = None) -> list[int | bytes]:
        """The raw results. The caller's bytearrays change only if the call succeeds."""
        outcome = guarded.call(self.invocation, timeout)
        results = self.results(outcome)
        for region in self.invocation.buffers:
            if isinstance(region.data, bytearray):
                region.data[:] = outcome.contents[region]
        return results

    def results(self, outcome: guarded.Outcome) -> list[int | bytes]:
        if self.wrapper is None:
            return list(self._returned(outcome))
        return list(self._stored(outcome, self.wrapper))

    def _returned(self, outcome: guarded.Outcome) -> Iterator[int | bytes]:
        registers = outcome.registers
        words = (registers.words[name] for name in ("rax", "rdx"))
        vectors = (int.from_bytes(registers.vector(number), "little") for number in (0, 1))
        # An array is returned in place. They come in the order of the writable parameters.
        arrays = (r for p, r in self.regions.items() if isinstance(p.type, ArrayType) and r.writable)
        for result in self.function.results:
            if isinstance(result.type, WordType):
                yield next(vectors if result.type.bits > 64 else words) % (1 << result.type.bits)
            else:
                yield outcome.contents[next(arrays)]

    def _stored(self, outcome: guarded.Outcome, wrapper: Wrapper) -> Iterator[int | bytes]:
        frame = next(contents for region, contents in outcome.contents.items() if region.generated)
        for result, place in zip(self.function.results, wrapper.outputs, strict=True):
            if isinstance(place, ir.Var):
                yield outcome.contents[self.regions[place]]
                continue
            data = frame[place : place + size_of(result.type)]
            if result.type != INT:
                yield data if isinstance(result.type, ArrayType) else int.from_bytes(data, "little")
            elif data[INT_BYTES]:
                yield int.from_bytes(data[:INT_BYTES], "little", signed=True)
            else:
                message = f"`{result.var.name}` is an int too large for a native call to return"
                raise NotCallable(message, result.span, hint="Use the interpreter.", by=self.invocation.by)


def prepare(function: ir.Function, wrapper: Wrapper | None, library: Library, bound: Bound) -> Prepared:
    values = dict(zip(function.parameters, bound, strict=True))
    buffers: dict[int, Region] = {}
    regions: dict[ir.Var, Region] = {}
    for parameter, value in values.items():
        if isinstance(value, Buffer):
            regions[parameter] = buffers.setdefault(id(value.data), Region(value.name, value.data))
        elif isinstance(value, bytes) and (wrapper is None or parameter in wrapper.pointers):
            regions[parameter] = Region(parameter.name, bytearray(value) if parameter.writable else value)

    words: list[int | Region] = []
    vectors = b""
    if wrapper is not None:
        words = [*(regions[p] for p in wrapper.pointers), _frame(wrapper, values, regions)]
    else:
        for parameter, value in values.items():
            if not isinstance(value, int):
                words.append(regions[parameter])
            elif size_of(parameter.type) > 8:
                vectors += _little_endian(value, parameter).ljust(VECTOR_SIZE, b"\0")
            else:
                words.append(value % (1 << 8 * size_of(parameter.type)))

    symbol, by = wrapper.name if wrapper else function.symbol, library.assembly.by if library.assembly else ""
    invocation = Invocation(
        library, symbol, tuple(words), vectors, by, function.span, tuple(buffers.values())
    )
    return Prepared(function, wrapper, invocation, regions)


def prepare_foreign(
    model: ir.Function, library: Library, symbol: str, by: str, args: Sequence[Any]
) -> Prepared:
    """A call of C or assembly that takes and returns what `model` would if it were exported."""
    variables = [*model.parameters, *(result.var for result in model.results)]
    fits = all(isinstance(var.type, WordType) or var.storage is Storage.REG_PTR for var in variables)
    general = [p for p in model.parameters if isinstance(p.type, ArrayType) or size_of(p.type) <= 8]
    words = [result for result in model.results if isinstance(result.type, WordType)]
    if model.kind != "export" and not (fits and len(general) <= len(ARGUMENTS) and len(words) <= 2):
        message = f"`{symbol}` cannot stand in for `{model.name}`, whose signature C has no way to write"
        raise JasminError(message, model.span, hint="Name an export function first.")
    call = prepare(model, None, library, bind(model, args))
    return replace(call, invocation=replace(call.invocation, symbol=symbol, by=by, span=None))


def _frame(
    wrapper: Wrapper, values: dict[ir.Var, int | Buffer | bytes], regions: dict[ir.Var, Region]
) -> Region:
    frame, pointers = bytearray(wrapper.frame_size), {}
    for parameter, offset in wrapper.inputs.items():
        value = values[parameter]
        if isinstance(value, Buffer):
            pointers[offset] = regions[parameter]
        else:
            data = value if isinstance(value, bytes) else _little_endian(value, parameter)
            frame[offset : offset + len(data)] = data
    return Region("the generated wrapper's arguments", frame, pointers, generated=True)


def _little_endian(value: int, parameter: ir.Var) -> bytes:
    size = size_of(parameter.type)
    return (value % (1 << 8 * size)).to_bytes(size, "little")
