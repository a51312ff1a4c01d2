"""Plausible random arguments for a function that nobody has described."""

from __future__ import annotations

import random
from collections.abc import Iterator, Mapping
from typing import Any

from jazzlab.language import ir
from jazzlab.language.types import BOOL, ArrayType, WordType

BUFFER_BYTES = 4096
_LENGTHS = (0, 1, 2, 3, 4, 7, 8, 15, 16, 17, 32, 33, 64, 65, 128, 256, 257, 520)


class Sampler:
    def __init__(self, function: ir.Function, generator: random.Random) -> None:
        self.function = function
        self.random = generator
        self.pointers = pointer_parameters(function)
        # A comparison with a constant is only ever true for a value near that constant.
        self.constants = sorted(
            {node.value for node in _expressions(function) if isinstance(node, ir.Const)} | {0}
        )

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
        near = self.random.choice(
            [0, 1 << bits - 1, self.random.choice(self.constants)]
        ) + self.random.randint(-1, 1)
        return self.random.choice(
            [near, self.random.randrange(20), *(self.random.getrandbits(bits) for _ in "ab")]
        )

    def _bytes(self, size: int) -> bytes:
        if self.random.random() < 0.6:
            return self.random.randbytes(size)
        width = self.random.choice([1, 2, 4, 8])
        return ((self._word(8 * width) % (1 << 8 * width)).to_bytes(width, "little") * size)[:size]


def fresh(arguments: Mapping[str, Any]) -> list[Any]:
    """The arguments for one run, with its own copy of each buffer."""
    return [bytearray(value) if isinstance(value, bytearray) else value for value in arguments.values()]


def pointer_parameters(function: ir.Function) -> frozenset[ir.Var]:
    """The parameters that addresses are based on. In `a + b` that is `a`, if it comes from one."""
    sources: dict[ir.Var, set[ir.Var]] = {var: {var} for var in function.parameters}

    def bases(node: ir.Expr | ir.Target) -> set[ir.Var]:
        match node:
            case ir.Ref() | ir.Element():
                return sources.setdefault(node.var, set())
            case ir.Binary(op="+"):
                return bases(node.left) or bases(node.right)
            case ir.Binary(op="-" | "|" | "&"):
                return bases(node.left)
            case ir.Cast():
                return bases(node.operand)
            case ir.Select():
                return bases(node.then) | bases(node.otherwise)
        return set()

    def follow(block: ir.Block, visited: set[ir.Function]) -> None:
        for statement in ir.walk(block):
            copies: list[tuple[ir.Target, ir.Expr]] = []
            match statement:
                case ir.Assign():
                    copies = [(statement.target, statement.value)]
                case ir.Execute() if statement.instruction.family in ("LEA", "MOV", "MOVX", "ADD", "protect"):
                    copies = [(statement.targets[-1], statement.arguments[0])]
                case ir.Call(function=callee):
                    for var, argument in zip(callee.parameters, statement.arguments, strict=True):
                        sources.setdefault(var, set()).update(bases(argument))
                    if callee not in visited:
                        visited.add(callee)
                        follow(callee.body, visited)
                    copies = list(zip(statement.targets, callee.results, strict=True))
            for target, value in copies:
                bases(target).update(bases(value))

    known = -1
    while known != (known := sum(map(len, sources.values()))):
        follow(function.body, set())
    used = [bases(node.address) for node in _expressions(function) if isinstance(node, ir.Memory)]
    return frozenset(
        var for found in used for var in found if isinstance(var.type, WordType) and var.type.bits == 64
    )


def _expressions(function: ir.Function) -> Iterator[ir.Expr | ir.Target]:
    for reached in ir.reachable(function):
        for statement in ir.walk(reached.body):
            stack = list(ir.parts(statement))
            while stack:
                yield (node := stack.pop())
                stack += ir.operands(node)
