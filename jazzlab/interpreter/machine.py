"""The run-time support of translated code: memory, bounds checks, limits and their errors."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Sequence
from typing import Any

from jazzlab.errors import JasminError, TooLarge
from jazzlab.language import ir, limits
from jazzlab.language.arguments import Buffer, buffer_address, spacing_bits
from jazzlab.language.show import show
from jazzlab.language.types import ArrayType

Array = list[Any]
"""The bytes of an array, with None for each one that was never written."""


class OutOfTime(JasminError):
    """The run was stopped, which says nothing about whether it would have ended."""


class Machine:
    def __init__(self, timeout: float | None = None, random: Callable[[int], bytes] = os.urandom) -> None:
        self.buffers: list[Buffer] = []
        self.random = random
        self.timeout = timeout
        self.started = time.monotonic()
        self.unrolled = 0
        self.pointer_bits = 64
        """Set by each run, for its function's target."""

    def address_of(self, buffer: Buffer) -> int:
        if buffer not in self.buffers:
            self.buffers.append(buffer)
        return buffer_address(buffer, self.buffers.index(buffer), self.pointer_bits)

    def nearest(self, address: int) -> tuple[Buffer, int] | None:
        """The buffer that an address is in or has strayed from, and the offset."""
        spacing = spacing_bits(self.pointer_bits)
        number = address + (1 << spacing - 1) >> spacing
        if not 1 <= number <= len(self.buffers):
            return None
        return self.buffers[number - 1], address - (number << spacing)

    def locate(self, address: int, node: ir.Memory) -> tuple[Buffer, int]:
        if (found := self.nearest(address)) is None:
            hint = "For a pointer argument, pass `bytes` or a `bytearray`, not a number."
            raise JasminError(
                f"the address {address:#x} is out of bounds: it is in no buffer", node.span, hint=hint
            )
        (buffer, offset), size = found, node.type.size
        if not 0 <= offset <= len(buffer.data) - size:
            raise JasminError(
                f"out of bounds: {size} byte{'s' * (size > 1)} at offset {offset} of `{buffer.name}`, "
                f"which has {len(buffer.data)}",
                node.span,
                hint="Check the length that was passed, and the bound of the loop.",
            )
        if node.aligned and offset % size:
            message = f"offset {offset} of `{buffer.name}` is not a multiple of {size}"
            raise JasminError(message, node.span, hint="Remove `#aligned`, or align the address.")
        return buffer, offset

    def load(self, address: int, size: int, node: ir.Memory) -> int:
        buffer, offset = self.locate(address, node)
        return int.from_bytes(buffer.data[offset : offset + size], "little")

    def store(self, address: int, size: int, value: int, node: ir.Memory) -> None:
        buffer, offset = self.locate(address, node)
        if not isinstance(buffer.data, bytearray):
            message = f"this writes to `{buffer.name}`, which is read-only `bytes`"
            raise JasminError(message, node.span, hint="Pass a `bytearray` for a buffer that is written.")
        buffer.data[offset : offset + size] = value.to_bytes(size, "little")

    def count_through(self, first: int, last: int, node: ir.For) -> range:
        self.unrolled += max(0, (last - first) * node.step)
        if self.unrolled > limits.UNROLLED_ITERATIONS:
            message = (
                f"`for` loops are unrolled, and here to more than {limits.UNROLLED_ITERATIONS:,} iterations"
            )
            raise TooLarge(message, node.span, hint="Use a `while` loop with a `reg` counter.")
        return range(first, last, node.step)

    def repeat(self, unrolled: int, node: ir.While) -> None:
        """Starts an iteration of a `while` loop, whose body is unrolled once however often it runs."""
        self.unrolled = unrolled
        if self.timeout is not None and time.monotonic() - self.started > self.timeout:
            message = f"this loop was still running after {self.timeout:g} s"
            raise OutOfTime(message, node.span, hint="Check that its condition can become false.")


def offset_in(node: ir.Element | ir.Slice, index: int) -> int:
    array, offset = node.var.type, index * node.scale
    assert isinstance(array, ArrayType)
    if not 0 <= offset <= array.size - node.type.size:
        last = (array.size - node.type.size) // node.scale
        hint = (
            f"Here the index must be from 0 to {last}."
            if last >= 0
            else "The access is larger than the array."
        )
        raise JasminError(
            f"index {index} is out of bounds for `{node.var.name}`, a {array}", node.span, hint=hint
        )
    if isinstance(node, ir.Element) and node.aligned and offset % node.type.size:
        message = f"byte {offset} of `{node.var.name}` is not a multiple of {node.type.size}"
        raise JasminError(message, node.span, hint="Remove `#aligned`, or align the index.")
    return offset


def element(array: Array, offset: int, size: int, node: ir.Element) -> int:
    try:
        return int.from_bytes(array[offset : offset + size], "little")
    except TypeError:
        assert isinstance(node.var.type, ArrayType)
        unset_element = array.index(None, offset) // node.var.type.element.size
        raise _uninitialised(node, f"{node.var.name}[{unset_element}]") from None


def whole(array: Sequence[Any], node: ir.Expr) -> bytes:
    if None in array:
        assert isinstance(node.type, ArrayType)
        raise _uninitialised(node, f"{show(node)}[{array.index(None) // node.type.element.size}]")
    return bytes(array)


def unset(node: ir.Ref) -> JasminError:
    return _uninitialised(node, node.var.name)


def _uninitialised(node: ir.Expr, name: str) -> JasminError:
    hint = "Assign it first, on every path. Some instructions also leave a flag undefined."
    return JasminError(f"`{name}` is read while it is uninitialised", node.span, hint=hint)


def fault(node: ir.Expr | ir.Execute | ir.Assert) -> JasminError:
    match node:
        case ir.Assert():
            return JasminError(
                f'the assertion "{node.label}" is false', node.span, hint="Check the arguments."
            )
        case ir.Execute():
            message = f"`#{node.instruction.name}` {node.instruction.fault_reason}"
            return JasminError(message, node.span, hint="Check its arguments, or run it natively.")
        case ir.Binary(op="/" | "%"):
            message = "division by zero" + ", or a quotient that does not fit" * node.signed
            return JasminError(message, node.span, hint=f"Make sure that `{show(node.right)}` cannot be 0.")
    hint = "Word-sized integers must stay in range. Use a plain word to wrap round."
    return JasminError(f"overflow: the result does not fit in a {node.type}", node.span, hint=hint)
