"""Looks for two inputs with equal public parts whose leakage differs, by running the interpreter."""

from __future__ import annotations

import random
import time
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any

from jazzlab.checks.sampling import Sampler, describe, fresh
from jazzlab.errors import JasminError
from jazzlab.interpreter import Access, Machine, Observer, observe
from jazzlab.interpreter.observer import Written
from jazzlab.language import ir
from jazzlab.language.security import PUBLIC, Signature
from jazzlab.source import Span

SEARCH_SECONDS = 3.0
_ATTEMPTS = 400


@dataclass(frozen=True)
class Event:
    """One item of leakage: a branch decision, an address, or the operands of a division."""

    span: Span
    what: str


@dataclass(frozen=True)
class Execution:
    arguments: Mapping[str, Any]
    leakage: tuple[Event, ...]


@dataclass(frozen=True)
class LeakWitness:
    first: Execution
    second: Execution
    position: int
    """The index of the first event that differs."""

    def __str__(self) -> str:
        runs = [
            f"{', '.join(f'{name}={describe(value)}' for name, value in run.arguments.items())}: "
            f"{run.leakage[self.position].what}"
            for run in (self.first, self.second)
        ]
        return f"two runs differ at {self.first.leakage[self.position].span.place}\n  " + "\n  ".join(runs)


class _Attacker(Observer):
    def __init__(self) -> None:
        self.events: list[Event] = []
        self.declassified: list[Any] = []
        self.extents: dict[str, int] = {}

    def access(self, node: ir.Expr, access: Access) -> None:
        self.events.append(
            Event(node.span, f"{'writes' if access.write else 'reads'} {access.region} + {access.offset}")
        )
        if isinstance(node, ir.Memory):
            self.extents[access.region] = max(self.extents.get(access.region, 0), access.offset + access.size)

    def slow_operands(self, node: ir.Expr | ir.Execute, operands: Sequence[int]) -> None:
        self.events.append(
            Event(node.span, f"takes a time that depends on {', '.join(map(describe, operands))}")
        )

    def branch(self, statement: ir.If | ir.While, taken: bool) -> None:
        self.events.append(Event(statement.condition.span, f"branch {'taken' if taken else 'not taken'}"))

    def declassify(self, value: Any) -> None:
        self.declassified.append(value)

    def step(self, statement: ir.Statement, written: Sequence[Written]) -> None:
        if "declassify" in statement.annotations:
            self.declassified += [copy(value) for _, _, value in written]


def find_witness(function: ir.Function, signature: Signature) -> LeakWitness | None:
    sampler, deadline = Sampler(function, random.Random(0)), time.monotonic() + SEARCH_SECONDS
    for attempt in range(_ATTEMPTS):
        first = sampler.arguments(plain=attempt < 8)
        second = dict(first)
        # Memory is secret even behind a public pointer.
        secrets = [
            var
            for var, level in zip(function.parameters, signature.parameters, strict=True)
            if level != PUBLIC or var in sampler.pointers
        ]
        for var in sampler.random.sample(secrets, 1) if secrets and attempt % 2 == 0 else secrets:
            second[var.name] = sampler.value(var)
        if witness := _compare(function, signature, first, second, attempt):
            return witness
        if time.monotonic() > deadline:
            break
    return None


def _compare(
    function: ir.Function, signature: Signature, first: dict[str, Any], second: dict[str, Any], seed: int
) -> LeakWitness | None:
    try:
        a, b = _watch(function, signature, first, 2 * seed), _watch(function, signature, second, 2 * seed + 1)
    except JasminError:
        return None
    position = next((n for n, (x, y) in enumerate(zip(a.events, b.events, strict=False)) if x != y), None)
    # Runs that declassify different values are allowed to differ.
    if position is None or any(x != y for x, y in zip(a.declassified, b.declassified, strict=False)):
        return None

    def execution(arguments: dict[str, Any], attacker: _Attacker) -> Execution:
        used = {
            name: value[: max(a.extents.get(name, 0), b.extents.get(name, 0))]
            if isinstance(value, bytearray)
            else value
            for name, value in arguments.items()
        }
        return Execution(used, tuple(attacker.events))

    return LeakWitness(execution(first, a), execution(second, b), position)


def _watch(function: ir.Function, signature: Signature, arguments: dict[str, Any], seed: int) -> _Attacker:
    attacker = _Attacker()
    value = observe(
        function, fresh(arguments), attacker, Machine(SEARCH_SECONDS / 6, random.Random(seed).randbytes)
    )
    values = value if isinstance(value, tuple) else [value][: len(function.results)]
    for result, level, returned in zip(function.results, signature.results, values, strict=True):
        if level == PUBLIC:
            attacker.events.append(Event(result.span, f"returns {returned}"))
    return attacker
