"""A run, statement by statement, as plain data."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from jazzlab.errors import JasminError
from jazzlab.interpreter.machine import Machine
from jazzlab.interpreter.observer import Access, Observer, Written
from jazzlab.interpreter.run import observe
from jazzlab.language import ir
from jazzlab.language.arguments import bind
from jazzlab.language.show import show
from jazzlab.language.types import BOOL, ArrayType, WordType
from jazzlab.source import Span

MOST_STEPS = 20_000
MOST_ELEMENTS = 64
"""Of an array that changes as a whole, only this many elements are listed."""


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
    value: Any
    error: JasminError | None
    """The fault that ended the run, if one did."""
    truncated: bool
    """The run went on after the last step that was kept."""


def trace(function: ir.Function, *values: object, most_steps: int = MOST_STEPS) -> Trace:
    bind(function, values)
    tracer, value, fault = _Tracer(most_steps), None, None
    try:
        value = observe(function, values, tracer, Machine())
    except JasminError as error:
        fault = error
    return Trace(tuple(tracer.steps), value, fault, tracer.truncated)


class _Tracer(Observer):
    def __init__(self, most_steps: int) -> None:
        self.most_steps = most_steps
        self.steps: list[Step] = []
        self.calls: list[str] = []
        self.accesses: list[Access] = []
        self.truncated = False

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

    def step(self, statement: ir.Statement, written: Sequence[Written]) -> None:
        self._add(statement.span, written)

    def _add(self, span: Span, written: Sequence[Written], branch: bool | None = None) -> None:
        self.truncated = len(self.steps) >= self.most_steps
        if not self.truncated:
            changes = tuple(change for entry in written for change in _changes(*entry))
            self.steps.append(
                Step(span, self.calls[-1], len(self.calls) - 1, changes, branch, tuple(self.accesses))
            )
        self.accesses.clear()


def _changes(target: ir.Target, offset: int, value: Any) -> Iterator[Change]:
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
