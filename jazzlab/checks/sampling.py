"""Random arguments for a function, guessed from its types and from how it uses its parameters."""

from __future__ import annotations

import random
from collections.abc import Mapping
from typing import Any

from jazzlab.language import ir
from jazzlab.language.flows import Flows
from jazzlab.language.operators import COMPARISONS
from jazzlab.language.roles import pointer_parameters
from jazzlab.language.types import BOOL, ArrayType, WordType, width

BUFFER_BYTES = 4096
_LENGTHS = (0, 1, 2, 3, 4, 7, 8, 15, 16, 17, 32, 33, 64, 65, 128, 256, 257, 520)


class Sampler:
    def __init__(self, function: ir.Function, generator: random.Random) -> None:
        self.function = function
        self.random = generator
        self.pointers = frozenset(pointer_parameters(function))
        # A test against a constant turns only at that constant, which no random word hits.
        self.compared = [
            operand
            for node in Flows(function).nodes
            if isinstance(node, ir.Binary) and node.op in COMPARISONS
            for operand in ir.operands(node)
            if isinstance(operand, ir.Const) and isinstance(operand.type, WordType)
        ]

    def arguments(self, plain: bool = False) -> dict[str, Any]:
        """By name. `plain` ones are easy to read: memory is zero, and numbers are 16."""
        return {var.name: self._plain(var) if plain else self.value(var) for var in self.function.parameters}

    def _plain(self, var: ir.Var) -> Any:
        if var in self.pointers:
            return bytearray(BUFFER_BYTES)
        return bytes(var.type.size) if isinstance(var.type, ArrayType) else False if var.type == BOOL else 16

    def value(self, var: ir.Var) -> Any:
        """A `bytearray` for a pointer, `bytes` for an array, and otherwise a number."""
        type_ = var.type
        if var in self.pointers:
            return bytearray(self._bytes(BUFFER_BYTES))
        if isinstance(type_, ArrayType):
            return self._bytes(type_.size)
        if not isinstance(type_, WordType):
            return bool(self.random.getrandbits(1)) if type_ == BOOL else self.random.randrange(4)
        # Beside a pointer, a number is most likely a length.
        likely_length = self.pointers and type_.bits <= 64 and self.random.random() < 0.7
        word = (self.random.choice(_LENGTHS) if likely_length else self._word(type_.bits)) % (1 << type_.bits)
        return word - (1 << type_.bits) if type_.kind == "si" and word >> type_.bits - 1 else word

    def _word(self, bits: int) -> int:
        edge = self.random.choice([0, 1 << bits - 1]) + self.random.randint(-1, 1)
        compared = self.random.choice(self.compared).value if self.compared else edge
        choices = [edge, compared, self.random.randrange(20), self.random.getrandbits(bits)]
        return self.random.choices(choices, weights=[1, 1, 1, 3])[0] % (1 << bits)

    def _bytes(self, size: int) -> bytes:
        if self.random.random() < 0.6:
            return self.random.randbytes(size)
        if self.compared and self.random.random() < 0.5:
            constant = self.random.choice(self.compared)
            return (constant.value.to_bytes(width(constant.type) // 8, "little") * size)[:size]
        return (self._word(64).to_bytes(8, "little") * size)[:size]


def describe(value: Any) -> str:
    if isinstance(value, bytes | bytearray):
        return value[:64].hex() + "..." * (len(value) > 64) or "(empty)"
    return str(value) if isinstance(value, bool) or abs(value) < 1000 else hex(value)


def fresh(arguments: Mapping[str, Any]) -> list[Any]:
    """The arguments for one run, with its own copy of each buffer."""
    return [bytearray(value) if isinstance(value, bytearray) else value for value in arguments.values()]
