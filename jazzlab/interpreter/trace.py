"""A run, statement by statement, as plain data."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from jazzlab.errors import JasminError
from jazzlab.interpreter.machine import Machine, OutOfTime
from jazzlab.interpreter.observer import Access, Observer, Written
from jazzlab.interpreter.run import observe
from jazzlab.language import ir
from jazzlab.language.arguments import bind
from jazzlab.language.show import show
from jazzlab.language.types import BOOL, ArrayType, WordType
from jazzlab.source import Span

MOST_STEPS = 20_000
LAST_STEPS = 2000
STOP_AFTER = 2_000_000
MOST_ELEMENTS = 64
"""Of an array that changes as a whole, only this many elements are listed."""
_MOST_BYTES = MOST_ELEMENTS * 32


@dataclass(frozen=True)
class Change:
    name: str
    bits: int
    """1 for a flag, and 0 for an `int`."""
    value: int | bool | None


@dataclass(frozen=True)
class Step:
    span: Span
    function: str
    depth: int
    changes: tuple[Change, ...] = ()
    branch: bool | None = None
    accesses: tuple[Access, ...] = ()


@dataclass(frozen=True)
class Trace:
    steps: tuple[Step, ...]
    """From the start of the run."""
    value: Any
    error: JasminError | None
    """The fault that ended the run, or `OutOfTime` if it was stopped."""
    truncated: bool
    """The run went on after the last of `steps`."""
    total: int = 0
    """How many steps ran, kept or not."""
    ending: tuple[Step, ...] = ()
    """In a truncated run, the last steps, none of which is in `steps`."""

    @property
    def stopped(self) -> bool:
        """The run was too long to finish, and may be endless."""
        return isinstance(self.error, OutOfTime)


def trace(
    function: ir.Function, *values: object, most_steps: int = MOST_STEPS, stop_after: int = STOP_AFTER
) -> Trace:
    """Keeps the first `most_steps` steps and the last few, and stops a loop after `stop_after` steps."""
    bind(function, values)
    tracer, value, fault = _Tracer(most_steps, stop_after), None, None
    try:
        value = observe(function, values, tracer, Machine())
    except JasminError as error:
        fault = error
    ending = tuple(_step(*event) for event in tracer.ending)
    return Trace(tuple(tracer.steps), value, fault, bool(ending), tracer.total, ending)


class _Tracer(Observer):
    def __init__(self, most_steps: int, stop_after: int) -> None:
        self.most_steps, self.stop_after = most_steps, stop_after
        self.steps: list[Step] = []
        # Arguments for `_step`: making a Step of each would take most of a long run's time.
        self.ending: deque[tuple[Any, ...]] = deque(maxlen=LAST_STEPS)
        self.total = 0
        self.calls: list[str] = []
        self.accesses: list[Access] = []

    def enter(self, function: ir.Function, arguments: Sequence[Any]) -> None:
        self.calls.append(function.name)
        given = zip(function.parameters, arguments, strict=True)
        self._add(function.span, [(ir.Ref(var, var.span), 0, value) for var, value in given])

    def leave(self) -> None:
        self.calls.pop()

    def access(self, node: ir.Expr, access: Access) -> None:
        self.accesses.append(access)

    def branch(self, statement: ir.If | ir.While, taken: bool) -> None:
        self._add(statement.span, [], taken)
        if self.total >= self.stop_after and taken and isinstance(statement, ir.While):
            message = f"this loop was still running after {self.stop_after:,} steps"
            raise OutOfTime(message, statement.span, hint="Check that its condition can become false.")

    def step(self, statement: ir.Statement, written: Sequence[Written]) -> None:
        self._add(statement.span, written)

    def _add(self, span: Span, written: Sequence[Written], branch: bool | None = None) -> None:
        self.total += 1
        # An array is written in place later, so the part that is shown is copied now.
        written = [(*w[:2], w[2][:_MOST_BYTES]) if isinstance(w[2], list) else w for w in written]
        event = (span, self.calls[-1], len(self.calls) - 1, written, branch, tuple(self.accesses))
        self.accesses.clear()
        if self.total <= self.most_steps:
            self.steps.append(_step(*event))
        else:
            self.ending.append(event)


def _step(
    span: Span,
    function: str,
    depth: int,
    written: Sequence[Written],
    branch: bool | None,
    accesses: tuple[Access, ...],
) -> Step:
    changes = tuple(change for entry in written for change in changes_of(*entry))
    return Step(span, function, depth, changes, branch, accesses)


def changes_of(target: ir.Target, offset: int, value: Any) -> Iterator[Change]:
    type_ = target.type
    if isinstance(type_, ArrayType):
        assert isinstance(target, ir.Ref | ir.Slice)
        size = type_.element.size
        for start in range(0, min(type_.size, MOST_ELEMENTS * size), size):
            part = value[start : start + size]
            word = None if None in part else int.from_bytes(part, "little")
            yield Change(_element_name(target.var, offset + start, type_.element), type_.element.bits, word)
    elif isinstance(target, ir.Element):
        yield Change(_element_name(target.var, offset, target.type), target.type.bits, int(value))
    elif type_ == BOOL:
        yield Change(show(target), 1, None if value is None else bool(value))
    else:
        yield Change(show(target), type_.bits if isinstance(type_, WordType) else 0, value and int(value))


def _element_name(array: ir.Var, offset: int, view: WordType) -> str:
    assert isinstance(array.type, ArrayType)
    if view == array.type.element and offset % view.size == 0:
        return f"{array.name}[{offset // view.size}]"
    return f"{array.name}.[:{view} {offset}]"
