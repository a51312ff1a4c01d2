"""Compares outputs before anything is timed, so that wrong code never wins a plot."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from jazzlab.engines.passing import Prepared
from jazzlab.errors import JazzLabError
from jazzlab.native import guarded

BLOCKS_HINT = "If the code is only for whole blocks, say so, as in --multiple-of 16."
_EVERY_LENGTH_TO = 130
_NEAR_LENGTHS_TO = 4096
_MOST_FAULTS = 4


class OutputsDiffer(JazzLabError):
    """Two candidates disagree, and nothing says which is right."""

    def __init__(self, label: str, other: str, difference: str) -> None:
        super().__init__(
            f"nothing was timed, because {label} and {other} give different outputs: {difference}",
            hint=f"Fix the wrong one. {BLOCKS_HINT} "
            "To race functions that compute different things, add --no-compare.",
        )
        self.difference = difference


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


def native_output(call: Prepared, timeout: float | None = None) -> Output:
    """Runs between guard pages, so a memory fault is found here and not while timing."""
    outcome = guarded.call(call.invocation, timeout)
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


def awkward_lengths(timed: Sequence[int], multiple_of: int) -> list[int]:
    """Lengths up to the longest timed one that exercise the code for a message's tail.

    The shortest come last, since code that has a minimum length faults at all of them.
    """
    counts = {*range(_EVERY_LENGTH_TO + 1), timed[-1] // multiple_of - 1}
    for power in (2**exponent for exponent in range(8, _NEAR_LENGTHS_TO.bit_length())):
        counts |= {power - 1, power + 1, power * 3 // 4 + 11}
    lengths = {count * multiple_of for count in counts} - set(timed)
    return sorted((n for n in lengths if 0 <= n < timed[-1]), key=lambda n: (n < 16, n if n >= 16 else -n))


@dataclass
class TailCheck:
    """The outcome of comparing candidates with a judge at lengths that are not timed."""

    differences: dict[str, str] = field(default_factory=dict)
    """By the candidate's label."""
    compared: int = 0
    obstacle: str = ""
    """Why some lengths could not be compared."""

    @classmethod
    def run(
        cls, runners: Mapping[str, Callable[[int], Output]], judge: str, lengths: Sequence[int]
    ) -> TailCheck:
        """A length at which every candidate faults is taken to be outside what they are written for."""
        check, faults = cls(), 0
        for length in lengths:
            left = {label: run for label, run in runners.items() if label not in check.differences}
            if len(left) < 2 or faults == _MOST_FAULTS:
                break
            outputs = {label: _attempt(run, length) for label, run in left.items()}
            expected = outputs.pop(judge)
            if isinstance(expected, str) and all(isinstance(each, str) for each in outputs.values()):
                faults += 1
                check.obstacle = check.obstacle or f"at length {length}, {expected}"
                continue
            check.compared += 1
            for label, output in outputs.items():
                if isinstance(output, Output) and isinstance(expected, Output):
                    found = difference({length: output}, {length: expected})
                else:
                    culprit, fault = (label, output) if isinstance(output, str) else (judge, expected)
                    found = f"at length {length}, {culprit} faults: {fault}"
                if found:
                    check.differences[label] = found
        return check

    @property
    def warnings(self) -> list[str]:
        warning = (
            f"Not every length could be compared, so a tail may be wrong: {self.obstacle}. {BLOCKS_HINT}"
        )
        return [warning] if self.obstacle else []


def _attempt(run: Callable[[int], Output], length: int) -> Output | str:
    try:
        return run(length)
    except JazzLabError as error:
        return error.message


def _describe(name: str, value: object, other: object) -> str:
    if isinstance(value, int) and isinstance(other, int):
        return f"{name} is {value:#x} against {other:#x}"
    if isinstance(value, bytes) and isinstance(other, bytes) and len(value) == len(other):
        at = next(index for index in range(len(value)) if value[index] != other[index])
        return f"{name} from byte {at} is {value[at : at + 8].hex()} against {other[at : at + 8].hex()}"
    return f"{name} differs"
