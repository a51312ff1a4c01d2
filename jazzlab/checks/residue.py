"""Finds what compiled code leaves behind of its secrets, in registers and on the stack.

The function runs many times from one machine state, with the same public inputs and addresses and with
different secrets. Whatever then differs at the return depends on the secrets. That is certain; that the
rest does not is only tested.
"""

from __future__ import annotations

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from jazzlab.checks.secret_inputs import SecretInputs
from jazzlab.engines import Engines
from jazzlab.engines.passing import Prepared
from jazzlab.language.types import WordType
from jazzlab.native import guarded
from jazzlab.native.script import Registers
from jazzlab.native.snapshot import PAINT, snapshots

RUNS = 34
"""The given secrets, all ones, and random ones: a bit that is set half the time hides once in 2^31."""
_STATUS_FLAGS = 0x8D5
_SPARE_STACK = 16 << 10
"""For return addresses, alignment, and the C code behind `#randombytes`."""


@dataclass(frozen=True)
class Leftovers:
    registers: dict[str, int]
    """How many bytes of each register depend on the secrets. The function's own results do not count."""
    stack: tuple[range, ...]
    """The stretches of such bytes, as distances below the stack pointer at entry."""
    stack_used: int

    @property
    def stack_bytes(self) -> int:
        return sum(map(len, self.stack))


@dataclass(frozen=True)
class Residue:
    function: str
    by: str
    before: Leftovers
    """Compiled without stack zeroisation."""
    after: Leftovers
    """With the function's own `stackzero` strategy, or else `loop`."""
    covers: tuple[str, ...]


def find_residue(engines: Engines, name: str, args: Sequence[Any], *, engine: str | None = None) -> Residue:
    function = engines.function(name)
    inputs, generator = SecretInputs(function, args), random.Random(0)
    runs = [args, inputs.filled(0xFF), *(inputs.drawn(generator) for _ in range(RUNS - 2))]
    before, after = (
        [engines.prepare(name, run, engine, zero_stack=zeroed) for run in runs] for zeroed in (False, True)
    )
    covers = [
        *inputs.covers,
        f"{RUNS} runs with different secrets, compared byte by byte at the return; what is listed does "
        "depend on them, but a dependence that shows only for rare secrets or other lengths is missed",
        "the general, vector and MMX registers, the flags and the stack; not the buffers or the results",
    ]
    if function.kind != "export":
        covers.append(f"{name} is not exported, so this includes what a generated wrapper leaves")
    return Residue(name, before[0].invocation.by, _leftovers(before), _leftovers(after), tuple(covers))


def _leftovers(calls: Sequence[Prepared]) -> Leftovers:
    guarded.call(calls[0].invocation)
    states = snapshots([call.invocation for call in calls], _stack_depth(calls[0]))
    results = _result_sizes(calls[0])
    files = [dict(_contents(state.registers)) for state in states]
    counts = {
        name: sum(_varying([file[name][results.get(name, 0) :] for file in files])) for name in files[0]
    }

    used = max(len(state.stack.lstrip(bytes([PAINT]))) for state in states)
    downwards = _varying([state.stack[::-1][:used] for state in states])
    stretches, depth = [], 1
    for varies, group in groupby(downwards):
        size = len(list(group))
        if varies:
            stretches.append(range(depth, depth + size))
        depth += size
    return Leftovers({name: count for name, count in counts.items() if count}, tuple(stretches), used)


def _varying(versions: Sequence[bytes]) -> list[bool]:
    return [len(set(column)) > 1 for column in zip(*versions, strict=True)]


def _contents(registers: Registers) -> Iterator[tuple[str, bytes]]:
    for name, word in registers.words.items():
        yield name, (word & _STATUS_FLAGS if name == "rflags" else word).to_bytes(8, "little")
    for number in range(16):
        yield f"ymm{number}", registers.vector(number)


def _result_sizes(call: Prepared) -> dict[str, int]:
    """The low bytes of these registers are meant to be seen. A wrapper returns through memory."""
    words = [r.type for r in call.function.results if isinstance(r.type, WordType) and call.wrapper is None]
    general = zip(("rax", "rdx"), (word.size for word in words if word.bits <= 64), strict=False)
    vector = zip(("ymm0", "ymm1"), (word.size for word in words if word.bits > 64), strict=False)
    return dict([*general, *vector])


def _stack_depth(call: Prepared) -> int:
    """An upper bound: Jasmin has no recursion, so at worst every frame is there at once."""
    assembly = call.invocation.library.assembly
    assert assembly is not None
    frames = re.findall(r"(?:leaq\s+-|subq\s+\$|addq\s+\$-)(\w+)(?:\(%rsp\))?,\s*%rsp", assembly.text)
    return _SPARE_STACK + sum(int(size, 0) + 64 for size in frames)
