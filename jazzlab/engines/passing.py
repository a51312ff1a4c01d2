"""How arguments reach compiled code, and how results come back."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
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
Contents = Mapping[Region, bytes]


class NotCallable(JasminError):
    """The function may be sound, but its generated wrapper cannot run natively."""


@dataclass(frozen=True)
class Passing:
    """The registers and memory of one call, on any processor."""

    function: ir.Function
    wrapper: Wrapper | None
    words: tuple[int | Region, ...]
    vectors: bytes
    buffers: tuple[Region, ...]
    """The caller's own bytes and bytearrays."""
    regions: dict[ir.Var, Region]
    """The memory of each parameter that is passed by address."""

    @property
    def symbol(self) -> str:
        return self.wrapper.name if self.wrapper else self.function.symbol

    @property
    def memory(self) -> list[Region]:
        """Every region, the caller's buffers first."""
        return list(dict.fromkeys([*self.buffers, *(w for w in self.words if isinstance(w, Region))]))

    def update_buffers(self, contents: Contents) -> None:
        for region in self.buffers:
            if isinstance(region.data, bytearray):
                region.data[:] = contents[region]

    def results(
        self, words: Iterable[int], vectors: Iterable[int], contents: Contents, by: str
    ) -> list[int | bytes]:
        """The raw results, from the result registers and the memory at the return."""
        if self.wrapper is None:
            return list(self._returned(iter(words), iter(vectors), contents))
        return list(self._stored(contents, self.wrapper, by))

    def _returned(
        self, words: Iterator[int], vectors: Iterator[int], contents: Contents
    ) -> Iterator[int | bytes]:
        # An array is returned in place. They come in the order of the writable parameters.
        arrays = (r for p, r in self.regions.items() if isinstance(p.type, ArrayType) and r.writable)
        for result in self.function.results:
            if isinstance(result.type, WordType):
                yield next(vectors if result.type.bits > 64 else words) % (1 << result.type.bits)
            else:
                yield contents[next(arrays)]

    def _stored(self, contents: Contents, wrapper: Wrapper, by: str) -> Iterator[int | bytes]:
        frame = next(data for region, data in contents.items() if region.generated)
        for result, place in zip(self.function.results, wrapper.outputs, strict=True):
            if isinstance(place, ir.Var):
                yield contents[self.regions[place]]
                continue
            data = frame[place : place + size_of(result.type)]
            if result.type != INT:
                yield data if isinstance(result.type, ArrayType) else int.from_bytes(data, "little")
            elif data[INT_BYTES]:
                yield int.from_bytes(data[:INT_BYTES], "little", signed=True)
            else:
                message = f"`{result.var.name}` is an int too large for a native call to return"
                raise NotCallable(message, result.span, hint="Use the interpreter.", by=by)


@dataclass(frozen=True)
class Prepared:
    """A native call that is ready to be run, timed or inspected."""

    passing: Passing
    invocation: Invocation

    @property
    def function(self) -> ir.Function:
        return self.passing.function

    @property
    def wrapper(self) -> Wrapper | None:
        return self.passing.wrapper

    @property
    def regions(self) -> dict[ir.Var, Region]:
        return self.passing.regions

    def run(self, timeout: float | None = None) -> list[int | bytes]:
        """The raw results. The caller's bytearrays change only if the call succeeds."""
        outcome = guarded.call(self.invocation, timeout)
        results = self.results(outcome)
        self.passing.update_buffers(outcome.contents)
        return results

    def results(self, outcome: guarded.Outcome) -> list[int | bytes]:
        registers = outcome.registers
        words = (registers.words[name] for name in ("rax", "rdx"))
        vectors = (int.from_bytes(registers.vector(number), "little") for number in (0, 1))
        return self.passing.results(words, vectors, outcome.contents, self.invocation.by)


def prepare(function: ir.Function, wrapper: Wrapper | None, library: Library, bound: Bound) -> Prepared:
    call, by = lay_out(function, wrapper, bound), library.assembly.by if library.assembly else ""
    invocation = Invocation(library, call.symbol, call.words, call.vectors, by, function.span, call.buffers)
    return Prepared(call, invocation)


def lay_out(function: ir.Function, wrapper: Wrapper | None, bound: Bound) -> Passing:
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

    return Passing(function, wrapper, tuple(words), vectors, tuple(buffers.values()), regions)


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
