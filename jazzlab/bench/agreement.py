"""Compares outputs before anything is timed, so that wrong code never wins a plot."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from jazzlab.engines.passing import Prepared
from jazzlab.errors import JazzLabError
from jazzlab.native import guarded


class OutputsDiffer(JazzLabError):
    """Two candidates disagree, and nothing says which is right."""

    def __init__(self, label: str, other: str, difference: str) -> None:
        super().__init__(
            f"nothing was timed, because {label} and {other} give different outputs: {difference}",
            hint="Fix the wrong one. To race functions that compute different things, add --no-compare.",
        )


@dataclass(frozen=True)
class Output:
    """The results of a call and what it left in its bytearrays, each with a name for messages."""

    parts: tuple[tuple[str, object], ...]

    @classmethod
    def of(cls, results: Sequence[object], buffers: Sequence[tuple[str, bytes]]) -> Output:
        named = [(f"result {number}", result) for number, result in enumerate(results, 1)]
        return cls((*named, *((f"`{name}`", contents) for name, contents in buffers)))


Outputs = Mapping[int, Output]
"""By length."""


def native_output(call: Prepared) -> Output:
    """Runs between guard pages, so a memory fault is found here and not while timing."""
    outcome = guarded.call(call.invocation)
    buffers = [
        (region.name, outcome.contents[region]) for region in call.invocation.buffers if region.writable
    ]
    return Output.of(call.results(outcome), buffers)


def difference(outputs: Outputs, expected: Outputs) -> str | None:
    """The first place where they differ."""
    for length, output in outputs.items():
        parts, others = output.parts, expected[length].parts
        if len(parts) != len(others):
            return f"the numbers of results and bytearrays are {len(parts)} and {len(others)}"
        for (name, value), (_, other) in zip(parts, others, strict=True):
            if value != other:
                return f"at length {length}, {_describe(name, value, other)}"
    return None


def _describe(name: str, value: object, other: object) -> str:
    if isinstance(value, int) and isinstance(other, int):
        return f"{name} is {value:#x} against {other:#x}"
    if isinstance(value, bytes) and isinstance(other, bytes) and len(value) == len(other):
        at = next(index for index in range(len(value)) if value[index] != other[index])
        return f"{name} from byte {at} is {value[at : at + 8].hex()} against {other[at : at + 8].hex()}"
    return f"{name} differs"
